from django.db.models import OuterRef, Q, QuerySet
from django_filters import rest_framework as filters

from console.filters.fields import LEVELS, ByClient, ByGroup, ByLevel, ByReference, Ordering, ThroughInstallations
from inventory.models import Installation, Kind
from policies.engine import Outcome
from policies.models import Policy
from rollups.queries.search import policies_matching


class PolicyFilter(ThroughInstallations):
    q = filters.CharFilter(
        label="Search", method="by_words", max_length=200, help_text="Words of its title, id, tags or references."
    )
    kind = filters.ChoiceFilter(label="Kind", choices=Kind.choices)
    level = ByLevel(label="Severity", choices=LEVELS)
    group = filters.CharFilter(label="Risk group", help_text="Its risk group. For laptops, see `laptop_group`.")
    client = ByClient()
    laptop_group = ByGroup(
        "laptop__group", label="Group", help_text="Failed on a laptop of the group with this id, or of `none`."
    )
    tag = ByReference("tags")
    cwe = ByReference("cwe")
    owasp = ByReference("owasp")
    state = filters.ChoiceFilter(
        label="State",
        method="by_state",
        choices=[("own", "Own"), ("rescored", "Rescored"), ("off", "Switched off"), ("errors", "With errors")],
    )
    ordering = Ordering("title", "score", "tool_count", "laptop_count", "score_reduction")

    of_installations = ("client", "laptop_group")

    def installations(self) -> QuerySet[Installation]:
        return Installation.objects.filter(
            enabled=True,
            configuration__findings__policy=OuterRef("pk"),
            configuration__findings__outcome=Outcome.FAILED,
        )

    def by_words(self, policies: QuerySet[Policy], name: str, value: str) -> QuerySet[Policy]:
        return policies_matching(policies, value)

    def by_state(self, policies: QuerySet[Policy], name: str, value: str) -> QuerySet[Policy]:
        conditions = {
            "own": Q(builtin_score=None),
            "rescored": Q(rescored=True),
            "off": Q(enabled=False),
            "errors": Q(has_errors=True),
        }
        return policies.filter(conditions[value])
