"""The filters of a guardrail's laptops, and of what it would stop."""

from django_filters import rest_framework as filters

from console.filters.base import ListFilter
from console.filters.fields import ByGroup, TextSearch
from governance.guardrails.statuses import STATES


class GuardedLaptopFilter(ListFilter):
    q = TextSearch("name", "user_names")
    state = filters.ChoiceFilter(label="State", choices=[(state.value, state.label) for state in STATES])
    group = ByGroup(label="Group")

    always_offered = ("state",)
