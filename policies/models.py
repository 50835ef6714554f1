from django.db import models
from django.utils import timezone

from inventory.models import Configuration, Kind, Tool
from policies.engine import Outcome
from tenants.models import TenantRow

MAX_REASON_LENGTH = 2000


class Policy(TenantRow):
    key = models.CharField(max_length=100)
    title = models.TextField()
    kind = models.CharField(max_length=30, choices=Kind)
    group = models.CharField(max_length=100)
    score = models.DecimalField(max_digits=3, decimal_places=1)
    recommends_block = models.BooleanField(default=False)
    enabled = models.BooleanField(default=True)
    condition = models.TextField()
    why = models.TextField()
    fix = models.TextField()
    tags: models.JSONField[list[str]] = models.JSONField(default=list)
    cwe: models.JSONField[list[str]] = models.JSONField(default=list)
    owasp: models.JSONField[list[str]] = models.JSONField(default=list)
    examples: models.JSONField[dict[str, list[dict[str, object]]]] = models.JSONField(default=dict)
    # The catalogue's score. Null for an organisation's own policy.
    builtin_score = models.DecimalField(max_digits=3, decimal_places=1, null=True)
    # The organisation chose `score`, so an upgrade leaves it alone.
    rescored = models.BooleanField(default=False)
    # Of the built-in knowledge that its findings rest on, if it reads any.
    knowledge_digest = models.CharField(max_length=64, blank=True)
    # While a new condition is being tried on the stored configurations: the id of the last one done.
    checked_up_to = models.BigIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organisation", "key"], name="one_policy_per_id")]

    def __str__(self) -> str:
        return self.key

    @property
    def is_builtin(self) -> bool:
        return self.builtin_score is not None


class Evaluation(TenantRow):
    """That the policies have run on a configuration, and its score. Until then, no finding means nothing."""

    configuration = models.OneToOneField(Configuration, models.CASCADE, related_name="evaluation")
    score = models.DecimalField(max_digits=3, decimal_places=1, null=True)
    recommends_block = models.BooleanField()
    # No policy ended as unknown or in an error.
    conclusive = models.BooleanField()
    # A `policies.findings` text of the policies that it fails, which spares the rollups a join.
    failed = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.configuration_id}: {self.score}"


class Finding(TenantRow):
    """A policy that did not pass on a configuration."""

    configuration = models.ForeignKey(Configuration, models.CASCADE, related_name="findings", db_index=False)
    policy = models.ForeignKey(Policy, models.CASCADE, related_name="findings", db_index=False)
    outcome = models.CharField(max_length=10, choices=[(outcome.value, outcome.value) for outcome in Outcome])
    detail = models.TextField(blank=True)
    # The name, summary and fixed versions of each that it rests on.
    advisories: models.JSONField[list[dict[str, object]]] = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["configuration", "policy"], name="one_finding_per_policy")]
        indexes = [models.Index(fields=["policy", "outcome"], name="finding_outcome")]

    def __str__(self) -> str:
        return f"{self.policy_id} {self.outcome} on {self.configuration_id}"


class FindingException(TenantRow):
    """That a finding is wrong for a tool. Accepting a real risk is a decision instead."""

    tool = models.ForeignKey(Tool, models.CASCADE, related_name="exceptions")
    policy = models.ForeignKey(Policy, models.CASCADE, related_name="exceptions")
    # Empty for a finding that rests on none.
    advisory = models.CharField(max_length=100, blank=True)
    # The ids of those that were reviewed. Null covers all of the tool's, later ones too.
    configurations: models.JSONField[list[int] | None] = models.JSONField(null=True, blank=True)
    reason = models.TextField()
    author = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["organisation", "expires_at"], condition=models.Q(ended_at=None), name="exception_due")
        ]

    def __str__(self) -> str:
        return f"{self.policy} on {self.tool}"

    def covers(self, configuration_id: int) -> bool:
        return self.configurations is None or configuration_id in self.configurations


class ImportedAdvisory(models.Model):
    """Public knowledge, which the operator imports once for all organisations."""

    record_id = models.CharField(max_length=100)
    package = models.TextField(db_index=True)
    # A `knowledge.advisories.Advisory`. Null for one that is withdrawn, until that has reached the fleets.
    content: models.JSONField[dict[str, object] | None] = models.JSONField(null=True, blank=True)
    # False until its package's configurations are marked, so that the next import finishes one that was killed.
    reached_fleets = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["record_id", "package"], name="one_advisory_per_package")]

    def __str__(self) -> str:
        return f"{self.record_id} on {self.package}"
