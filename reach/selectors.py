from django.db.models import QuerySet

from inventory.models import bulky_laptop_fields
from reach.models import AgentReach


def agents() -> QuerySet[AgentReach]:
    present = AgentReach.objects.exclude(setup=None).select_related("setup", "laptop", "tool")
    return present.defer("setup__stored_footprint", *bulky_laptop_fields("laptop__")).order_by("-rank", "pk")
