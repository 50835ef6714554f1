from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import ClassVar, Self

import msgspec
from django.db import models
from django.utils import timezone

from inventory.models import Configuration, DependencySet, Kind, Tool
from knowledge.advisories import Advisory
from policies.definitions import POLICY_FIELDS, PolicyAdjustment, PolicyDefinition, PolicySpec
from policies.engine import Outcome
from scoring.tool_risk import is_remark
from tenants.models import TenantManager, TenantRow

MAX_REASON_LENGTH = 2000

_PACKAGES_PER_QUERY = 5000


def in_batches(packages: Iterable[str]) -> Iterator[list[str]]:
    """Split packages into lists that a query can name."""
    remaining = iter(packages)
    while batch := list(islice(remaining, _PACKAGES_PER_QUERY)):
        yield batch


class PolicyQuerySet(models.QuerySet["Policy"]):
    def own(self) -> Self:
        """Keep the policies that the organisation wrote itself."""
        return self.filter(builtin_score=None)


PolicyManager = TenantManager.from_queryset(PolicyQuerySet)


class Policy(TenantRow):
    """An organisation's copy of a built-in policy, or one of its own. `PolicyDefinition` declares the fields."""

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
    # The digest of the built-in knowledge that its findings rest on, if it reads any.
    knowledge_digest = models.CharField(max_length=64, blank=True)
    # While a new condition is being tried on the stored configurations: the id of the last one done.
    checked_up_to = models.BigIntegerField(null=True)

    objects: ClassVar[PolicyManager["Policy"]] = PolicyManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organisation", "key"], name="one_policy_per_id")]

    def __str__(self) -> str:
        return self.key

    @property
    def is_builtin(self) -> bool:
        return self.builtin_score is not None

    @property
    def is_remark(self) -> bool:
        return is_remark(self.score) and not self.recommends_block

    @property
    def definition(self) -> PolicyDefinition:
        values = {field.name: getattr(self, field.attribute) for field in POLICY_FIELDS}
        return msgspec.convert(values, PolicyDefinition)

    @property
    def spec(self) -> PolicySpec:
        """What the organisation can edit of it, which is also what a file of policies holds."""
        if self.is_builtin:
            return PolicyAdjustment(self.key, self.enabled, self.score if self.rescored else None)
        return self.definition

    def progress(self) -> dict[str, int] | None:
        """Count the configurations that a new condition has `done`, of a `total`. None unless it is being tried."""
        if self.checked_up_to is None:
            return None
        done = models.Count("pk", filter=models.Q(pk__lte=self.checked_up_to))
        return Configuration.objects.filter(tool__kind=self.kind).aggregate(done=done, total=models.Count("pk"))


class Evaluation(TenantRow):
    """A configuration's score, once the policies have run on it. Until then, having no finding means nothing."""

    configuration = models.OneToOneField(Configuration, models.CASCADE, related_name="evaluation")
    score = models.DecimalField(max_digits=3, decimal_places=1, null=True)
    recommends_block = models.BooleanField()
    # No policy ended as unknown or in an error.
    conclusive = models.BooleanField()
    # The `policies.findings.signature_of` the policies that it fails, which spares the rollups a join.
    failed = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.configuration_id}: {self.score}"


class FindingQuerySet(models.QuerySet["Finding"]):
    def failed(self) -> Self:
        """Keep the findings that count towards a score."""
        return self.filter(outcome=Outcome.FAILED)

    def matched(self) -> Self:
        """Keep the findings whose condition was true, whether or not an exception covers them."""
        return self.filter(outcome__in=(Outcome.FAILED, Outcome.EXCEPTED))


FindingManager = TenantManager.from_queryset(FindingQuerySet)


class Finding(TenantRow):
    """A policy that did not pass on a configuration."""

    configuration = models.ForeignKey(Configuration, models.CASCADE, related_name="findings", db_index=False)
    policy = models.ForeignKey(Policy, models.CASCADE, related_name="findings", db_index=False)
    outcome = models.CharField(max_length=10, choices=[(outcome.value, outcome.value) for outcome in Outcome])
    detail = models.TextField(blank=True)
    # The name, summary and fixed versions of each advisory that it rests on, and the `path` to a dependency.
    advisories: models.JSONField[list[dict[str, object]]] = models.JSONField(default=list)

    objects: ClassVar[FindingManager["Finding"]] = FindingManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["configuration", "policy"], name="one_finding_per_policy")]
        indexes = [models.Index(fields=["policy", "outcome"], name="finding_outcome")]

    def __str__(self) -> str:
        return f"{self.policy_id} {self.outcome} on {self.configuration_id}"

    @property
    def advisory_names(self) -> list[str]:
        return [str(advisory["name"]) for advisory in self.advisories]

    @property
    def is_remark_on_dependencies(self) -> bool:
        return bool(self.advisories) and all("path" in each for each in self.advisories) and self.policy.is_remark


class FindingExceptionQuerySet(models.QuerySet["FindingException"]):
    def in_force(self) -> Self:
        """Keep the exceptions that have not been ended. One that is past its time holds until the sweep ends it."""
        return self.filter(ended_at=None)

    def for_tool(self, tool: Tool) -> Self:
        """Keep the exceptions on a tool, and on the identities that it is reported under."""
        return self.filter(models.Q(tool=tool) | models.Q(tool__in=tool.predecessors()))


FindingExceptionManager = TenantManager.from_queryset(FindingExceptionQuerySet)


class FindingException(TenantRow):
    """An analyst's statement that a finding is wrong for a tool. Accepting a real risk is a decision instead."""

    tool = models.ForeignKey(Tool, models.CASCADE, related_name="exceptions")
    policy = models.ForeignKey(Policy, models.CASCADE, related_name="exceptions")
    # The name of the one advisory that it takes away. Empty for a finding that rests on none.
    advisory = models.CharField(max_length=100, blank=True)
    # The ids of the configurations that were reviewed. Null covers all of the tool's, later ones too.
    configurations: models.JSONField[list[int] | None] = models.JSONField(null=True, blank=True)
    reason = models.TextField()
    author = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True, blank=True)

    objects: ClassVar[FindingExceptionManager["FindingException"]] = FindingExceptionManager()

    class Meta:
        indexes = [
            models.Index(fields=["organisation", "expires_at"], condition=models.Q(ended_at=None), name="exception_due")
        ]

    def __str__(self) -> str:
        return f"{self.policy} on {self.tool}"

    def covers(self, configuration_id: int) -> bool:
        return self.configurations is None or configuration_id in self.configurations


class ImportedAdvisoryQuerySet(models.QuerySet["ImportedAdvisory"]):
    def advisories(self) -> list[Advisory]:
        """Return the advisories in these rows, without those that are withdrawn."""
        contents = self.filter(content__isnull=False).values_list("content", flat=True)
        return msgspec.convert(list(contents), list[Advisory])

    def by_package(self, packages: Collection[str]) -> dict[str, list[Advisory]]:
        """Return the advisories on each of these packages that has any."""
        found = defaultdict(list)
        for batch in in_batches(packages):
            for advisory in self.filter(package__in=batch).advisories():
                found[advisory.package].append(advisory)
        return found


class ImportedAdvisory(models.Model):
    """What one imported OSV record says of one package. The operator imports it once, for all organisations."""

    record_id = models.CharField(max_length=100)
    package = models.TextField(db_index=True)
    # A `knowledge.advisories.Advisory`. Null for one that is withdrawn, until that has reached the fleets.
    content: models.JSONField[dict[str, object] | None] = models.JSONField(null=True, blank=True)
    # False until its package's configurations are enqueued, so that the next import finishes one that was killed.
    reached_fleets = models.BooleanField(default=False)

    objects = ImportedAdvisoryQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["record_id", "package"], name="one_advisory_per_package")]

    def __str__(self) -> str:
        return f"{self.record_id} on {self.package}"


class AdvisorySource(models.Model):
    """Where imported advisories come from, and how that last went: an address to refresh from, or the command line."""

    # The digest of the address, which may hold a password. Empty for the command line.
    key = models.CharField(max_length=64, unique=True, blank=True)
    # When all of it was last stored, or found to be unchanged.
    refreshed_at = models.DateTimeField(null=True, blank=True)
    # The latest date of a change among its records. A mirror that has stopped shows here, though it still answers.
    newest_record_at = models.DateTimeField(null=True, blank=True)
    # What the last attempt could not do.
    error = models.TextField(blank=True)
    due_at = models.DateTimeField(default=timezone.now)
    etag = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.key[:12] or "command line"


class DependencyRelease(TenantRow):
    """One package in a dependency set, by which a search or a new advisory finds the sets that hold it."""

    dependency_set = models.ForeignKey(DependencySet, models.CASCADE, related_name="releases")
    # As `package_key` writes it.
    package = models.TextField()
    version = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["organisation", "package", "version", "dependency_set"], name="one_release_per_set"
            )
        ]

    def __str__(self) -> str:
        return f"{self.package}@{self.version}"
