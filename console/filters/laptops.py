from django.db.models import Exists, OuterRef, Q, QuerySet
from django_filters import rest_framework as filters

from console.filters.fields import (
    ByClient,
    ByGroup,
    ByReference,
    ByStoredLevel,
    Ordering,
    Rows,
    WithGroups,
)
from inventory.models import Laptop
from rollups.models import BLOCK_RANK, LaptopFailure
from rollups.search_index import laptops_matching
from roster.states import outdated

# Each has a risk from the moment it enrols. Saying so lets the database read them in the order of its index.
_IN_SERVICE = Q(retired_at=None, risk__isnull=False)


def _failing(policy_ids: list[int]) -> Exists:
    return Exists(LaptopFailure.objects.filter(laptop=OuterRef("pk"), policy__in=policy_ids))


class LaptopFilter(WithGroups):
    q = filters.CharFilter(
        label="Search",
        method="by_words",
        max_length=200,
        help_text="The beginnings of words of its name, host name, serial number, system, users or owner.",
    )
    group = ByGroup(label="Group", help_text="A group's id, or `none`.")
    level = ByStoredLevel()
    state = filters.ChoiceFilter(
        label="State",
        method="by_state",
        choices=[
            ("block_recommended", "Block recommended"),
            ("incomplete", "Incomplete"),
            ("silent", "Silent"),
            ("outdated", "Outdated"),
            ("replaced", "Replaced"),
            ("retired", "Retired"),
        ],
        help_text="Retired laptops are listed only when asked for.",
    )
    client = ByClient("risk__clients")
    tag = ByReference("tags", _failing)
    cwe = ByReference("cwe", _failing)
    owasp = ByReference("owasp", _failing)
    policy = filters.CharFilter("failures__policy__key", label="Fails", help_text="The id of a policy that it fails.")
    ordering = Ordering("score", "tool_count", id="id", name="name", last_seen_at="last_seen_at")

    def filter_queryset(self, queryset: QuerySet[Laptop]) -> Rows:
        in_service = self.form.cleaned_data.get("state") != "retired"
        laptops: Rows = super().filter_queryset(
            queryset.filter(_IN_SERVICE if in_service else Q(retired_at__isnull=False))
        )
        return laptops

    def by_words(self, laptops: QuerySet[Laptop], name: str, value: str) -> QuerySet[Laptop]:
        return laptops_matching(laptops, value)

    def by_state(self, laptops: QuerySet[Laptop], name: str, value: str) -> QuerySet[Laptop]:
        conditions = {
            "block_recommended": Q(risk__rank__gte=BLOCK_RANK),
            "incomplete": Q(risk__incomplete=True),
            "silent": Q(is_silent=True),
            "outdated": outdated(),
            "replaced": Q(is_replaced=True),
            "retired": Q(),
        }
        return laptops.filter(conditions[value])
