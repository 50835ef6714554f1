from collections.abc import Collection
from functools import cached_property
from typing import Any, ClassVar, Self

import msgspec
from django.db import models

from scanner.report import Dependency, ListedTool
from tenants.models import TenantManager, TenantRow


class Kind(models.TextChoices):
    """The kinds of tool that the scanner reports."""

    AGENT = "agent", "Agent"
    MCP_SERVER = "mcp_server", "MCP server"
    SKILL = "skill", "Skill"
    AGENT_TOOL = "agent_tool", "Agent tool"
    MEMORY_STORE = "memory_store", "Memory store"
    IDE_EXTENSION = "ide_extension", "IDE extension"
    BROWSER_EXTENSION = "browser_extension", "Browser extension"
    MODEL = "model", "Model"


class OriginKind(models.TextChoices):
    """Where a file comes from, which says who can change it."""

    REPOSITORY = "repository"
    PACK = "pack"
    PERSONAL = "personal", "Own file"
    DEFAULT = "default", "Client's default"


class Origin(TenantRow):
    """A repository or a pack: something that many laptops have a copy of, and that is changed in one place."""

    # The digest of kind and name, which together can be too long for an index.
    digest = models.CharField(max_length=64)
    kind = models.CharField(max_length=10, choices=OriginKind.choices[:2])
    name = models.TextField()
    # Who is asked to fix it. An admin sets these, never a report.
    owner_name = models.TextField(blank=True)
    owner_email = models.EmailField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organisation", "digest"], name="one_origin_per_name")]

    def __str__(self) -> str:
        return self.name


class Tool(TenantRow):
    """An agent, server, skill or extension as people decide on it: one identity, across laptops and versions."""

    # The digest of kind and identity, which together can be too long for an index.
    digest = models.CharField(max_length=64)
    kind = models.CharField(max_length=30, choices=Kind)
    identity = models.TextField()
    name = models.TextField()
    # The repository or pack that its identity names.
    origin = models.ForeignKey(Origin, models.PROTECT, null=True, blank=True, related_name="tools")
    # As in its configurations, while they all agree. A repository's server is reported otherwise from each clone.
    reported_identity = models.TextField(blank=True)
    reported_digest = models.CharField(max_length=64, null=True, blank=True)  # noqa: DJ001, null matches no decision
    first_seen_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organisation", "digest"], name="one_tool_per_identity")]
        indexes = [
            models.Index(fields=["organisation", "first_seen_at"], name="tool_first_seen"),
            models.Index(fields=["organisation", "reported_digest"], name="tool_reported"),
        ]

    def __str__(self) -> str:
        return f"{self.name} ({self.identity})"

    def successors(self) -> models.QuerySet["Tool"]:
        """Return the tools of repositories and packs that scanners report under this tool's identity."""
        reported_so = Configuration.objects.filter(reported_digest=self.digest)
        return Tool.objects.filter(pk__in=reported_so.values("tool")).order_by("identity")

    def predecessors(self) -> models.QuerySet["Tool"]:
        """Return the tools that this one is taken for where a scanner does not tell its origin."""
        return Tool.objects.filter(digest__in=self.configurations.values("reported_digest")).order_by("identity")

    def configurations_covered(self) -> models.QuerySet["Configuration"]:
        """Return its configurations, and those of its successors that are reported under its identity."""
        return Configuration.objects.of_identities([self.digest])


class SharedList(TenantRow):
    """A list that many laptops report alike, stored once under its `list_digest`."""

    digest = models.CharField(max_length=64)
    items: models.JSONField[list[dict[str, Any]]] = models.JSONField()

    class Meta:
        abstract = True
        constraints = [models.UniqueConstraint(fields=["organisation", "digest"], name="one_%(class)s_per_digest")]

    def __str__(self) -> str:
        return self.digest[:12]


class DependencySet(SharedList):
    """The packages that an MCP server brings along."""

    @cached_property
    def packages(self) -> tuple[Dependency, ...]:
        return msgspec.convert(self.items, tuple[Dependency, ...])


class CachedTools(SharedList):
    """An MCP server's tools, as a client has cached them on some laptop."""

    @cached_property
    def tools(self) -> tuple[ListedTool, ...]:
        return msgspec.convert(self.items, tuple[ListedTool, ...])


class ConfigurationQuerySet(models.QuerySet["Configuration"]):
    def of_identities(self, tool_digests: Collection[str]) -> Self:
        """Keep the configurations of some tools, and of those that scanners report under their identities."""
        tools = Tool.objects.filter(digest__in=tool_digests)
        return self.filter(models.Q(tool__in=tools) | models.Q(reported_digest__in=tool_digests))


ConfigurationManager = TenantManager.from_queryset(ConfigurationQuerySet)


class Configuration(TenantRow):
    """One set of redacted facts about a tool, stored and evaluated once however many laptops share it."""

    digest = models.CharField(max_length=64)
    tool = models.ForeignKey(Tool, models.CASCADE, related_name="configurations")
    # The scanner's identity and its `tool_digest`, if the tool has another. What is decided on that applies here too.
    reported_identity = models.TextField(blank=True)
    reported_digest = models.CharField(max_length=64, null=True, blank=True)  # noqa: DJ001, null matches no decision
    # The revision of the report that first brought it.
    facts_revision = models.PositiveSmallIntegerField()
    facts: models.JSONField[dict[str, Any]] = models.JSONField()
    # The version that it runs, or the range that it asks for. Empty if it has none, or may run any.
    version = models.TextField(blank=True, default="")
    # The `VersionSpan` that it stays within. Empty for a pre-release, a digest or a commit, too.
    version_start = models.TextField(blank=True, default="")
    version_end = models.TextField(blank=True, default="")
    # Null if none was read. An installation's `dependencies_status` says why.
    dependency_set = models.ForeignKey(
        DependencySet, models.PROTECT, null=True, blank=True, related_name="configurations"
    )

    objects: ClassVar[ConfigurationManager["Configuration"]] = ConfigurationManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organisation", "digest"], name="one_configuration_per_digest")]
        indexes = [models.Index(fields=["organisation", "reported_digest"], name="configuration_reported")]

    def __str__(self) -> str:
        return self.digest[:12]

    @property
    def identity(self) -> str:
        """The identity that the scanner reported."""
        return self.reported_identity or self.tool.identity
