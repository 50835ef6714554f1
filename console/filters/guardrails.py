"""The filters of a guardrail's laptops, and of what it would stop."""

from django.db.models import QuerySet
from django.http import QueryDict
from django_filters import rest_framework as filters

from console.filters.base import ListFilter
from console.filters.fields import ByGroup, ById, TextSearch
from governance.guardrails import unapproved
from governance.guardrails.statuses import STATES
from governance.models import Guardrail
from inventory.models import Installation, Laptop


class GuardedLaptopFilter(ListFilter):
    q = TextSearch("name", "user_names")
    state = filters.ChoiceFilter(label="State", choices=[(state.value, state.label) for state in STATES])
    group = ByGroup(label="Group")

    always_offered = ("state",)


class UnapprovedFilter(ListFilter):
    q = TextSearch("name", "tool__identity", "laptop__name", "user")
    group = ByGroup(
        "laptop__group", label="Group", help_text="Without it, groups that have a mode of their own are left out."
    )
    tool = ById("tool__id", label="Tool")


def unapproved_for(tool_type: str, query: QueryDict) -> QuerySet[Installation]:
    """Return the rows for `UnapprovedFilter` to narrow."""
    for_the_company = unapproved.laptops_in_scope(tool_type, None, Guardrail.objects.modes())
    laptops = Laptop.objects.in_service() if query.get("group") else for_the_company
    return unapproved.by_laptop(unapproved.unapproved_installations(tool_type, laptops))
