from functools import cached_property
from typing import Any, ClassVar, Self

import msgspec
from django.db import models
from django.utils import timezone

from inventory.models import Laptop, Tool, bulky_laptop_fields
from reach.tool_definitions import Definitions, TextChange, changes_between, definition_digest
from scoring.blast.growth import Footprint
from scoring.blast.systems import BlastLevel
from scoring.capabilities import Capability, OfferedTool
from tenants.models import TenantManager, TenantRow

RANKS_PER_LEVEL = 100_000

_NOT_KEPT = "An earlier release kept only the start of its description, and no schema."


class ClassifiedTool(msgspec.Struct):
    """One tool of a supplied list, with the classes that were proposed for it and those that it has now."""

    name: str
    description: str
    free_form: bool
    proposed: list[Capability]
    reasons: dict[str, str]
    classes: list[Capability]
    # Of its whole definition. Empty in a list that the first release stored.
    digest: str = ""

    @property
    def corrected(self) -> bool:
        return self.classes != self.proposed

    @property
    def abridged_definition(self) -> dict[str, str]:
        return {"description": self.description, "note": _NOT_KEPT}


class ToolList(TenantRow):
    """A server's tools as an analyst supplied them, with the classes proposed for each and any correction."""

    tool = models.OneToOneField(Tool, models.CASCADE, related_name="tool_list")
    tools: models.JSONField[list[dict[str, Any]]] = models.JSONField()
    # It can run to megabytes, so it is read only to show a difference. Empty in a list that the first release stored.
    stored_definitions: models.JSONField[Definitions] = models.JSONField(default=dict)
    author = models.TextField()
    updated_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"tools of {self.tool_id}"

    @property
    def classified_tools(self) -> list[ClassifiedTool]:
        return msgspec.convert(self.tools, list[ClassifiedTool])

    @cached_property
    def offered_tools(self) -> list[OfferedTool]:
        return [OfferedTool(each.name, frozenset(each.classes), each.free_form) for each in self.classified_tools]

    @property
    def definitions(self) -> Definitions:
        return self.stored_definitions or {each.name: each.abridged_definition for each in self.classified_tools}

    @cached_property
    def definition_digests(self) -> list[str]:
        tools = self.classified_tools
        return sorted(each.digest or definition_digest(each.name, each.abridged_definition) for each in tools)


class ToolListChange(TenantRow):
    """A server's tools, whole, before and after a list was supplied or removed. The audit log holds it abridged."""

    tool = models.ForeignKey(Tool, models.CASCADE, related_name="tool_list_changes")
    before: models.JSONField[Definitions] = models.JSONField()
    after: models.JSONField[Definitions] = models.JSONField()
    author = models.TextField()
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"change of the tools of {self.tool_id}"

    @cached_property
    def changes(self) -> list[TextChange]:
        return changes_between(self.before, self.after)


class Setup(TenantRow):
    """The blast radius of all agents that are set up alike. It never changes, so it also serves as a baseline."""

    digest = models.CharField(max_length=64)
    # These four are of its worst project.
    level = models.PositiveSmallIntegerField(choices=[(level.value, str(level)) for level in BlastLevel])
    runs_unasked = models.BooleanField()
    total = models.PositiveSmallIntegerField()
    score = models.PositiveSmallIntegerField()
    # The combinations in any of its projects, each name between spaces.
    combinations = models.TextField()
    # How many of its servers nothing identifies.
    unknown_count = models.PositiveIntegerField()
    stored_footprint: models.JSONField[dict[str, Any]] = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organisation", "digest"], name="one_setup_per_digest")]

    def __str__(self) -> str:
        return self.digest[:12]

    @staticmethod
    def columns_for(footprint: Footprint) -> dict[str, Any]:
        """Return the values of the columns that hold a footprint."""
        combinations = f" {' '.join(footprint.combinations)} "
        return {"combinations": combinations, "stored_footprint": msgspec.to_builtins(footprint)}

    @property
    def rank(self) -> int:
        """A number to sort by: the level, then whether a dangerous path runs unasked, then the unclamped sum."""
        return self.level * RANKS_PER_LEVEL + self.runs_unasked * RANKS_PER_LEVEL // 2 + self.total

    @property
    def combination_names(self) -> list[str]:
        return self.combinations.split()

    @cached_property
    def footprint(self) -> Footprint:
        return msgspec.convert(self.stored_footprint, Footprint)


class AgentReachQuerySet(models.QuerySet["AgentReach"]):
    def present(self, *, dormant: bool | None = False) -> Self:
        """Keep the agents that are still on their laptops: those that are not dormant, those that are, or both."""
        present = self.exclude(setup=None)
        return present if dormant is None else present.filter(dormant=dormant)

    def worst_first(self, *, dormant: bool | None = False) -> Self:
        """List the present agents, with all that a row of a list shows."""
        present = self.present(dormant=dormant).select_related("setup", "laptop", "tool")
        return present.defer("setup__stored_footprint", *bulky_laptop_fields("laptop__")).order_by("-rank", "pk")

    def at_level(self, level: BlastLevel) -> Self:
        lowest = level * RANKS_PER_LEVEL
        return self.filter(rank__gte=lowest, rank__lt=lowest + RANKS_PER_LEVEL)

    def grown_like(self, agent: "AgentReach") -> Self:
        """Keep the agents that went from the same baseline to the same set-up as this one, itself among them."""
        return self.filter(tool=agent.tool_id, baseline=agent.baseline_id, setup=agent.setup_id, dormant=agent.dormant)


AgentReachManager = TenantManager.from_queryset(AgentReachQuerySet)


def has_combination(name: str) -> models.Q:
    """Return the condition that an agent has a combination, user-wide or in any one project."""
    return models.Q(setup__combinations__contains=f" {name} ")


class AgentReach(TenantRow):
    """The blast radius and baseline of one agent: one client of one user on one laptop."""

    laptop = models.ForeignKey(Laptop, models.CASCADE, related_name="agents", db_index=False)
    # A digest of the tool and the user's name, which can be too long for an index.
    key = models.CharField(max_length=64)
    tool = models.ForeignKey(Tool, models.CASCADE, related_name="+", db_index=False)
    user = models.TextField()
    # Null while the agent is gone. Its baseline waits, so that removing an agent for a day hides no growth.
    setup = models.ForeignKey(Setup, models.PROTECT, null=True, related_name="agents")
    # Its set-up's rank, kept here so that an index can order the list.
    rank = models.PositiveIntegerField(default=0)
    lower_bound = models.BooleanField()
    # Only projects' files name its client.
    dormant = models.BooleanField(default=False)
    baseline = models.ForeignKey(Setup, models.PROTECT, related_name="+")
    baseline_at = models.DateTimeField()
    # Empty until growth is first accepted.
    accepted_by = models.TextField(blank=True)
    # Null while it has no growth.
    grown_at = models.DateTimeField(null=True)
    # The release and knowledge that `setup` was worked out with.
    computed_with = models.CharField(max_length=100)

    objects: ClassVar[AgentReachManager["AgentReach"]] = AgentReachManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["laptop", "key"], name="one_reach_per_agent")]
        indexes = [models.Index(fields=[by, "-rank", "id"], name=f"reach_of_{by}") for by in ("organisation", "tool")]

    def __str__(self) -> str:
        return f"{self.tool.name} of {self.user} on {self.laptop}"
