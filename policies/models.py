from django.db import models

from inventory.models import Configuration, Kind
from policies.engine import Outcome
from tenants.models import TenantRow


class Policy(TenantRow):
    key = models.CharField(max_length=100)
    title = models.TextField()
    kind = models.CharField(max_length=30, choices=Kind)
    group = models.CharField(max_length=100)
    score = models.DecimalField(max_digits=3, decimal_places=1)
    recommends_block = models.BooleanField(default=False)
    condition = models.TextField()
    why = models.TextField()
    fix = models.TextField()
    tags: models.JSONField[list[str]] = models.JSONField(default=list)
    cwe: models.JSONField[list[str]] = models.JSONField(default=list)
    owasp: models.JSONField[list[str]] = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organisation", "key"], name="one_policy_per_id")]

    def __str__(self) -> str:
        return self.key


class Evaluation(TenantRow):
    """That the policies have run on a configuration, and its score. Until then, no finding means nothing."""

    configuration = models.OneToOneField(Configuration, models.CASCADE, related_name="evaluation")
    score = models.DecimalField(max_digits=3, decimal_places=1, null=True)
    recommends_block = models.BooleanField()
    # Every policy either passed or failed.
    conclusive = models.BooleanField()

    def __str__(self) -> str:
        return f"{self.configuration_id}: {self.score}"


class Finding(TenantRow):
    """A policy that did not pass on a configuration."""

    configuration = models.ForeignKey(Configuration, models.CASCADE, related_name="findings", db_index=False)
    policy = models.ForeignKey(Policy, models.CASCADE, related_name="findings")
    outcome = models.CharField(max_length=10, choices=[(outcome.value, outcome.value) for outcome in Outcome])
    detail = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["configuration", "policy"], name="one_finding_per_policy")]

    def __str__(self) -> str:
        return f"{self.policy_id} {self.outcome} on {self.configuration_id}"
