"""The filters of tools, the review queue, installations and changes."""

from datetime import timedelta
from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django_filters import rest_framework as filters

from console.filters.base import ListFilter, ThroughInstallations
from console.filters.fields import (
    LEVELS,
    ByClient,
    ByGroup,
    ById,
    ByLevel,
    ByReference,
    ByStoredLevel,
    Ordering,
    Rows,
    TextSearch,
)
from governance.models import Decision, Review
from governance.resolution import decided_tools
from inventory.models import Change, Installation, Kind, Laptop, OriginKind, Tool
from policies.engine import Outcome
from policies.models import Finding
from policies.suggestions import DANGEROUS
from rollups.capabilities.models import CapabilitySet
from rollups.models import UNSCORED, ToolFailure, ToolRisk
from rollups.queries import selectors
from rollups.queries.feed import ChangeFeed
from rollups.queries.review_queue import (
    awaiting_decision,
    awaiting_decision_or_fix,
    awaiting_fix,
    capable_of,
    dangerous_servers,
    of_unknown_capabilities,
    with_narrower_decisions,
)
from rollups.queries.search import search_tools
from scoring.capabilities import Capability

_WAITING = [
    ("findings", "Needed for its findings"),
    ("dangerous", "Needed for its capabilities"),
    ("fix", "Needs a fix instead"),
    ("none", "None for the company"),
    ("partial", "Only for groups or laptops"),
    ("reopened", "Reopened allow"),
]


def _failing(policy_ids: list[int]) -> Exists:
    return Exists(ToolFailure.objects.filter(tool=OuterRef("pk"), policy__in=policy_ids))


class ToolFilter(ThroughInstallations):
    q = filters.CharFilter(
        label="Search",
        method="by_words",
        max_length=200,
        help_text="The beginnings of words of any laptop's label for it, its identity or its packages; or an "
        "advisory's id.",
    )
    kind = filters.ChoiceFilter("risk__kind", label="Kind", choices=Kind.choices)
    level = ByStoredLevel()
    decision = filters.ChoiceFilter(
        label="Decision",
        method="by_decision",
        choices=[("needed", "Needed, or a fix"), *_WAITING, ("any", "Governed"), *Decision.Action.choices],
        help_text="The company's. `needed` is undecided, and Medium or above or recommended for a block; or "
        "`reopened`. Of those, `fix` is the agents and the servers that fail only for their client's settings, and "
        "`findings`, the review queue, is the rest. `dangerous` is the other undecided servers that have a dangerous "
        "capability. `partial` has decisions only for groups or laptops.",
    )
    capability = filters.ChoiceFilter(
        label="Capability",
        method="by_capability",
        choices=[*((each.value, each.title()) for each in DANGEROUS), ("unknown", "Unknown")],
        help_text="A server that has this dangerous capability on some laptop, or one that nothing describes.",
    )
    origin = filters.ChoiceFilter(
        "origin__kind",
        label="Origin",
        choices=OriginKind.choices[:2],
        null_label="Neither",
        null_value="none",
        help_text="It belongs to a repository, to a pack, or to `none`.",
    )
    origin_id = ById("origin__id", label="Repository or pack", help_text="The id of the one that it belongs to.")
    client = ByClient()
    group = ByGroup("laptop__group", label="Group", help_text="On a laptop of the group with this id, or of `none`.")
    tag = ByReference("tags", _failing)
    cwe = ByReference("cwe", _failing)
    owasp = ByReference("owasp", _failing)
    policy = filters.CharFilter(label="Fails", method="by_policy", help_text="The id of a policy that it fails.")
    ordering: Ordering | None = Ordering("name", "score", id="id", laptop_count="risk__laptop_count")

    of_installations = ("client", "group")
    grows_with_fleet = True

    def rows_with(self, name: str, value: str) -> Rows:
        """Look for decisions among the decisions: a prefix would have every tool read to find that none matches."""
        if (name, value) == ("capability", "unknown"):
            # To find one that only some laptops describe takes a pass over its installations.
            servers = ToolRisk.objects.filter(kind=Kind.MCP_SERVER, laptop_count__gt=0)
            return servers.exclude(tool__in=CapabilitySet.objects.switched_on().values("tool"))
        if name != "decision" or value not in ("any", "partial", *Decision.Action.values):
            return super().rows_with(name, value)
        for_company = Q(group=None, laptop=None)
        conditions = {"any": for_company, "partial": ~for_company}
        return Decision.objects.in_force().filter(conditions.get(value, for_company & Q(action=value)))

    def installations(self) -> QuerySet[Installation]:
        return Installation.objects.filter(tool=OuterRef("pk"))

    def narrow(self, rows: Rows, asked: dict[str, Any]) -> Rows:
        if asked.get("group"):
            return super().narrow(rows, asked)
        # A client alone is answered from the tool's totals, without a look at its installations.
        return super().narrow(ByClient("risk__clients").filter(rows, asked.get("client", "")), asked | {"client": ""})

    def by_words(self, tools: QuerySet[Tool], name: str, value: str) -> QuerySet[Tool]:
        return search_tools(tools, value)

    def by_policy(self, tools: QuerySet[Tool], name: str, value: str) -> QuerySet[Tool]:
        return tools.filter(Exists(ToolFailure.objects.filter(tool=OuterRef("pk"), policy__key=value)))

    def by_capability(self, tools: QuerySet[Tool], name: str, value: str) -> QuerySet[Tool]:
        return of_unknown_capabilities(tools) if value == "unknown" else capable_of(tools, Capability(value))

    def by_decision(self, tools: QuerySet[Tool], name: str, value: str) -> QuerySet[Tool]:
        match value:
            case "needed":
                return awaiting_decision_or_fix(tools)
            case "findings":
                return awaiting_decision(tools)
            case "dangerous":
                return dangerous_servers(tools)
            case "fix":
                return awaiting_fix(tools)
            case "any":
                return selectors.governed(tools)
            case "reopened":
                return tools.filter(pk__in=Review.objects.reopened().values("tool"))
            case "partial":
                return with_narrower_decisions(decided_tools(tools)).filter(
                    Q(has_narrower_decisions=True, decision=None)
                )
            case "none":
                return tools.filter(Q(decision=None))
            case _:
                return decided_tools(tools).filter(Q(decision=value))


class QueueFilter(ToolFilter):
    """The tools with `decision=findings`, unless others that wait are asked for. Always worst first."""

    decision = filters.ChoiceFilter(label="Decision", method="by_decision", choices=_WAITING, widget=forms.HiddenInput)
    ordering = None

    def filter_queryset(self, queryset: Rows) -> Any:
        asked = self.form.cleaned_data
        return self.narrow(queryset, asked | {"decision": asked.get("decision") or "findings"})


def _installation_fails(policy_ids: list[int]) -> Exists:
    findings = Finding.objects.filter(configuration=OuterRef("configuration"), policy__in=policy_ids)
    return Exists(findings.filter(outcome=Outcome.FAILED))


class ToolAndLaptopFilter(ListFilter):
    tool = ById("tool__id", label="Tool")
    laptop = ById("laptop__id", label="Laptop")
    kind = filters.ChoiceFilter("tool__kind", label="Kind", choices=Kind.choices)
    group = ByGroup("laptop__group", label="Group", help_text="The id of its laptop's group, or `none`.")


class InstallationFilter(ToolAndLaptopFilter):
    q = TextSearch("name", "tool__identity", "path", "user")
    level = ByLevel(label="Risk level", choices=[*LEVELS, (UNSCORED, "No score")])
    decision = filters.ChoiceFilter(
        label="Decision",
        method="by_decision",
        choices=[("none", "None"), ("any", "Any"), *Decision.Action.choices],
        help_text="What holds on its laptop, by a decision or a default.",
    )
    client = ByClient()
    tag = ByReference("tags", _installation_fails)
    cwe = ByReference("cwe", _installation_fails)
    owasp = ByReference("owasp", _installation_fails)

    def by_decision(self, installations: QuerySet[Installation], name: str, value: str) -> QuerySet[Installation]:
        undecided = Q(decision__isnull=value == "none")
        return installations.filter(undecided if value in ("none", "any") else Q(decision=value))


class FleetInstallationFilter(InstallationFilter):
    def filter_queryset(self, queryset: QuerySet[Installation]) -> Any:
        # No index can order a whole fleet's by their scores.
        is_narrow = self.form.cleaned_data.get("tool") or self.form.cleaned_data.get("laptop")
        rows = super().filter_queryset(queryset)
        return rows if is_narrow else rows.order_by("-pk")


class ChangeFilter(ToolAndLaptopFilter):
    action = filters.ChoiceFilter(choices=Change.Action.choices)


class FeedFilter(ToolFilter):
    """The filters of the feed: given tools, it gives lines. A filter of tools leaves only the lines about those."""

    days = filters.ChoiceFilter(
        label="Period",
        choices=[("1", "1 day"), ("3", "3 days"), ("7", "7 days"), ("30", "30 days")],
        empty_label=None,
        help_text="How far back to look. Default: 1.",
    )
    group = ByGroup(label="Group", help_text="On the laptops of the group with this id, or of `none`.")
    ordering = None

    always_offered = ("days",)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.form.order_fields(["days"])

    def filter_queryset(self, queryset: Rows) -> Any:
        asked = dict(self.form.cleaned_data)
        days, group = int(asked.pop("days", "") or 1), asked.pop("group", "")
        return ChangeFeed(
            since=timezone.now() - timedelta(days=days),
            tools=self.narrow(queryset, asked) if any(asked.values()) else None,
            laptops=self.filters["group"].filter(Laptop.objects.all(), group) if group else None,
        ).lines()
