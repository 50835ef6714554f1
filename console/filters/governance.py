"""The filters of decisions, enforcement statuses and access requests."""

from django_filters import rest_framework as filters

from console.filters.base import ListFilter
from console.filters.fields import ByGroup, ById, InForce, Rows, TextSearch
from governance.models import AccessRequest, Decision, EnforcementResult
from governance.models.decisions import DecisionQuerySet
from inventory.models import Kind, Tool


class StillInForce(InForce):
    """Whether a decision is in force. One that has expired has no `ended_at`, so that column cannot tell."""

    def filter(self, qs: Rows, value: bool | str) -> Rows:
        if value == "":
            return qs
        in_force = Decision.objects.in_force()
        return qs.filter(pk__in=in_force) if value else qs.exclude(pk__in=in_force)


class ByDecisionGroup(ByGroup):
    def has_ungrouped(self) -> bool:
        return Decision.objects.filter(group=None).exists()


class DecisionFilter(ListFilter):
    q = TextSearch("identity", "versions", "tool_name", "reason", "author")
    action = filters.ChoiceFilter(label="Decision", choices=Decision.Action.choices)
    kind = filters.ChoiceFilter("listed_kind", label="Kind", choices=Kind.choices)
    group = ByDecisionGroup(
        label="Group", help_text="Those made for the group with this id. `none` gives all the others."
    )
    in_force = StillInForce()
    tool = ById(label="Tool", method="by_tool", help_text="Those that cover this tool, alone or among others.")
    origin_id = ById("origin__id", label="Repository or pack", help_text="Those on the whole of it.")
    laptop = ById("laptop__id", label="Laptop", help_text="Those made for this laptop alone.")

    def by_tool(self, decisions: DecisionQuerySet, name: str, value: int) -> DecisionQuerySet:
        tool = Tool.objects.filter(pk=value).first()
        return decisions.for_tool(tool) if tool else decisions.none()


class StatusFilter(ListFilter):
    q = TextSearch("name", "user_names")
    action = filters.ChoiceFilter(label="Decision", choices=Decision.Action.choices[1:])
    state = filters.ChoiceFilter(label="State", choices=EnforcementResult.State.choices)

    # A status is worked out from each installation of the tool.
    always_offered = ("action", "state")


class AccessRequestFilter(ListFilter):
    q = TextSearch("name", "identity", "reason", "laptop__name")
    state = filters.ChoiceFilter(label="State", choices=AccessRequest.State.choices)
    laptop = ById("laptop__id", label="Laptop")
