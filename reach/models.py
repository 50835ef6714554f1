from functools import cached_property
from typing import Any

import msgspec
from django.db import models

from inventory.models import Laptop, Tool
from scoring.blast.growth import Footprint
from scoring.blast.systems import BlastLevel
from tenants.models import TenantRow

RANKS_PER_LEVEL = 100_000


class ToolList(TenantRow):
    """A server's tools as an analyst supplied them, with the classes proposed for each and any correction."""

    tool = models.OneToOneField(Tool, models.CASCADE, related_name="tool_list")
    # Each is a `reach.tool_lists.ClassifiedTool`.
    tools: models.JSONField[list[dict[str, Any]]] = models.JSONField()
    author = models.TextField()
    updated_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"tools of {self.tool_id}"


class Setup(TenantRow):
    """The radius of all agents that are set up alike, worked out once. It never changes, so it serves as a baseline."""

    digest = models.CharField(max_length=64)
    # Of its worst project.
    level = models.PositiveSmallIntegerField(choices=[(level.value, str(level)) for level in BlastLevel])
    runs_unasked = models.BooleanField()
    total = models.PositiveSmallIntegerField()
    score = models.PositiveSmallIntegerField()
    # Of any project, each name between spaces.
    combinations = models.TextField()
    unknown_count = models.PositiveIntegerField()
    stored_footprint: models.JSONField[dict[str, Any]] = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organisation", "digest"], name="one_setup_per_digest")]

    def __str__(self) -> str:
        return self.digest[:12]

    @staticmethod
    def columns_for(footprint: Footprint) -> dict[str, Any]:
        combinations = f" {' '.join(footprint.combinations)} "
        return {"combinations": combinations, "stored_footprint": msgspec.to_builtins(footprint)}

    @property
    def rank(self) -> int:
        """By level, then by whether a dangerous path runs unasked, then by the sum before it is clamped."""
        return self.level * RANKS_PER_LEVEL + self.runs_unasked * RANKS_PER_LEVEL // 2 + self.total

    @property
    def combination_names(self) -> list[str]:
        return self.combinations.split()

    @cached_property
    def footprint(self) -> Footprint:
        return msgspec.convert(self.stored_footprint, Footprint)


class AgentReach(TenantRow):
    """One client of one user on one laptop."""

    laptop = models.ForeignKey(Laptop, models.CASCADE, related_name="agents", db_index=False)
    # Of the user's name, which can be too long for an index.
    key = models.CharField(max_length=64)
    tool = models.ForeignKey(Tool, models.CASCADE, related_name="+", db_index=False)
    user = models.TextField()
    # Null while the agent is gone. Its baseline waits, so that removing an agent for a day hides no growth.
    setup = models.ForeignKey(Setup, models.PROTECT, null=True, related_name="agents")
    # Of its set-up, kept here so that an index can order the list.
    rank = models.PositiveIntegerField(default=0)
    lower_bound = models.BooleanField()
    baseline = models.ForeignKey(Setup, models.PROTECT, related_name="+")
    baseline_at = models.DateTimeField()
    # Empty until growth is first accepted.
    accepted_by = models.TextField(blank=True)
    # Null while it has no growth.
    grown_at = models.DateTimeField(null=True)
    # The release and knowledge that `setup` was worked out with.
    computed_with = models.CharField(max_length=100)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["laptop", "key"], name="one_reach_per_agent")]
        indexes = [models.Index(fields=[by, "-rank", "id"], name=f"reach_of_{by}") for by in ("organisation", "tool")]

    def __str__(self) -> str:
        return f"{self.tool.name} of {self.user} on {self.laptop}"
