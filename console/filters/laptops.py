"""The filters of laptops, exposures to a package and the roster."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef, Q, QuerySet
from django_filters import rest_framework as filters

from console.filters.base import ListFilter
from console.filters.fields import (
    ByClient,
    ByGroup,
    ById,
    ByReference,
    ByStoredLevel,
    Ordering,
    Rows,
    TextSearch,
)
from inventory.models import Laptop
from knowledge.queries import AdvisoryQuery
from rollups.models import BLOCK_RANK, CauseFinding, LaptopFailure
from rollups.queries.dependencies import without_dependencies
from rollups.queries.exposure import ExposureQuery, laptops_exposed, read_exposure_query
from rollups.search_index import laptops_matching
from roster.coverage import outdated
from roster.models import CHANGES_GROUP, CHANGES_OWNER, GROUP_WAITS, RosterRow

# Each has a risk from the moment it enrols. Saying so lets the database read them in the order of its index.
_IN_SERVICE = Q(retired_at=None, risk__isnull=False)
_RETIRED = Q(retired_at__isnull=False)


def _failing(policy_ids: list[int]) -> Exists:
    return Exists(LaptopFailure.objects.filter(laptop=OuterRef("pk"), policy__in=policy_ids))


class LaptopFilter(ListFilter):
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
            ("dependencies_unread", "Dependencies not read"),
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
    cause = ById(label="Cause", method="by_cause")
    origin_id = ById("origins__origin__id", label="Repository or pack")
    ordering = Ordering("score", "tool_count", id="id", name="name", last_seen_at="last_seen_at")

    grows_with_fleet = True

    def rows_with(self, name: str, value: str) -> Rows:
        if value == "dependencies_unread":
            # To look for it takes a pass over installations, so the menu leaves it to the search page's link.
            return Laptop.objects.none()
        return super().rows_with(name, value).filter(_RETIRED if value == "retired" else _IN_SERVICE)

    def filter_queryset(self, queryset: QuerySet[Laptop]) -> Rows:
        in_service = self.form.cleaned_data.get("state") != "retired"
        laptops: Rows = super().filter_queryset(queryset.filter(_IN_SERVICE if in_service else _RETIRED))
        return laptops

    def by_words(self, laptops: QuerySet[Laptop], name: str, value: str) -> QuerySet[Laptop]:
        return laptops_matching(laptops, value)

    def by_cause(self, laptops: QuerySet[Laptop], name: str, value: int) -> QuerySet[Laptop]:
        return laptops.filter(pk__in=CauseFinding.objects.filter(cause__id=value).values("laptop"))

    def by_state(self, laptops: QuerySet[Laptop], name: str, value: str) -> QuerySet[Laptop]:
        conditions = {
            "block_recommended": Q(risk__rank__gte=BLOCK_RANK),
            "incomplete": Q(risk__incomplete=True),
            "dependencies_unread": Q(pk__in=without_dependencies().values("laptop")),
            "silent": Q(is_silent=True),
            "outdated": outdated(),
            "replaced": Q(is_replaced=True),
            "retired": Q(),
        }
        return laptops.filter(conditions[value])


class QueryField(forms.CharField):
    def clean(self, value: Any) -> ExposureQuery:
        """Refuse what it cannot look for, since an empty list would say that nobody has it."""
        query = read_exposure_query(super().clean(value))
        if query is None:
            raise ValidationError(
                "Name one package or advisory: notes, @acme/notes@1.2.3, notes==1.2.3, a purl, an extension's id or "
                "CVE-2025-6514."
            )
        if isinstance(query, AdvisoryQuery) and not query.advisories:
            raise ValidationError(f"No advisory here has the id {query.name}. Import it, or name its package.")
        return query


class ByPackage(filters.CharFilter):
    field_class = QueryField

    def filter(self, qs: QuerySet[Laptop], value: ExposureQuery) -> QuerySet[Laptop]:
        return laptops_exposed(qs, value)


class ExposureFilter(ListFilter):
    q = ByPackage(
        label="Package",
        required=True,
        max_length=200,
        help_text="A name, `name@version`, `name==version`, a purl, an extension's id, or an advisory's id or alias.",
    )
    state = filters.ChoiceFilter(label="State", method="by_state", choices=[("has", "Has it"), ("had", "Had it")])
    group = ByGroup(label="Group", help_text="A group's id, or `none`.")

    always_offered = ("state",)

    def by_state(self, laptops: QuerySet[Laptop], name: str, value: str) -> QuerySet[Laptop]:
        return laptops.filter(Q(has_it=value == "has"))


class RowFilter(ListFilter):
    q = TextSearch("serial_number", "host_name", "owner_name", "owner_email", "group_name")

    grows_with_fleet = True


class ListedRowFilter(RowFilter):
    state = filters.ChoiceFilter(
        label="State",
        method="by_state",
        choices=[("missing", "Missing"), ("reporting", "Reporting"), ("group_waits", "Group to confirm")],
        help_text="`missing` has no laptop in service, or a silent one. `group_waits` needs an admin's confirmation.",
    )

    def by_state(self, rows: QuerySet[RosterRow], name: str, value: str) -> QuerySet[RosterRow]:
        return rows.filter(GROUP_WAITS if value == "group_waits" else Q(is_reporting=value == "reporting"))


class PreviewRowFilter(RowFilter):
    outcome = filters.ChoiceFilter(label="Outcome", choices=RosterRow.Outcome.choices)
    only = filters.ChoiceFilter(
        label="Only",
        method="by_effect",
        choices=[("noted", "With a note"), ("new_owners", "New owners"), ("moves", "Moves to another group")],
    )

    def by_effect(self, rows: QuerySet[RosterRow], name: str, value: str) -> QuerySet[RosterRow]:
        return rows.filter({"noted": ~Q(note=""), "new_owners": CHANGES_OWNER, "moves": CHANGES_GROUP}[value])
