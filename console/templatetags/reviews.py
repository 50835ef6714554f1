from django.db.models import QuerySet
from django.template import Library

from governance.models import Review
from inventory.models import Tool
from rollups.queries import selectors

register = Library()


@register.simple_tag
def reopened_allows(tool: Tool) -> QuerySet[Review]:
    return selectors.reviews().filter(tool=tool)
