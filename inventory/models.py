from collections.abc import Collection
from functools import cached_property
from typing import Any, ClassVar, Self

import msgspec
from django.db import models, transaction
from django.db.models.functions import Coalesce, NullIf
from django.utils import timezone

from jobs.models import Job
from jobs.queue import enqueue
from jobs.wake_up import wake_pipeline
from scanner.report import Dependency, ListedTool
from tenants import audit
from tenants.bulk import insert
from tenants.events import EventType
from tenants.models import Group, TenantManager, TenantRow, Token
from tenants.tokens import revoke_token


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


class LaptopQuerySet(models.QuerySet["Laptop"]):
    def in_service(self) -> Self:
        """Leave out the laptops that have been retired."""
        return self.filter(retired_at=None)


LaptopManager = TenantManager.from_queryset(LaptopQuerySet)


class Laptop(TenantRow):
    """A machine that has enrolled. It is known by its token, never by its name or serial number."""

    name = models.CharField(max_length=200)
    token = models.OneToOneField(Token, models.PROTECT, related_name="+")
    enrolled_with = models.ForeignKey(Token, models.PROTECT, related_name="+")
    # The digest of the random key that its scanner enrolled with, by which a repeated request is known.
    enrolment_digest = models.CharField(max_length=64, blank=True)
    group = models.ForeignKey(Group, models.PROTECT, null=True, blank=True, related_name="laptops")
    enrolled_at = models.DateTimeField()
    last_seen_at = models.DateTimeField()
    retired_at = models.DateTimeField(null=True, blank=True)
    host_name = models.TextField(blank=True)
    serial_number = models.TextField(blank=True)
    # One a line. Not JSON, whose escapes would hide an accented name from a search.
    user_names = models.TextField(blank=True)
    os = models.TextField(blank=True)
    os_version = models.TextField(blank=True)
    scanner_version = models.TextField(blank=True)
    # The revision of the facts in its last report.
    facts_revision = models.PositiveSmallIntegerField(default=1)
    # Its last report was fingerprinted under the organisation's present key.
    sends_fingerprints = models.BooleanField(default=False)
    # From the company's own list, never from a report.
    owner_name = models.TextField(blank=True)
    owner_email = models.EmailField(blank=True)
    # A laptop in service that enrolled later gives the same serial number.
    is_replaced = models.BooleanField(default=False)
    # The digest of its last report, by which an unchanged one is skipped. Empty until the first.
    report_digest = models.CharField(max_length=64, blank=True)
    # For the daily limit: the number of configurations, new to the organisation, that it brought on that day.
    novelty_day = models.DateField(null=True, blank=True)
    novelty_count = models.PositiveIntegerField(default=0)
    # What its last report could not read, each a `scanner.report.Problem`.
    problems: models.JSONField[list[dict[str, Any]]] = models.JSONField(default=list)
    # Folders that its scanner was told to stay out of, or that macOS guards.
    left_out: models.JSONField[list[str]] = models.JSONField(default=list)

    objects: ClassVar[LaptopManager["Laptop"]] = LaptopManager()

    class Meta:
        indexes = [
            models.Index(fields=["organisation", "last_seen_at"], name="laptop_last_seen"),
            models.Index(fields=["organisation", "enrolment_digest"], name="laptop_enrolment"),
            models.Index(fields=["organisation", "enrolled_at"], name="laptop_enrolled"),
            models.Index(fields=["organisation", "name"], name="laptop_name"),
            models.Index(
                fields=["organisation", "retired_at"], condition=~models.Q(retired_at=None), name="laptop_retired"
            ),
            models.Index(fields=["organisation", "serial_number"], name="laptop_serial"),
            models.Index(fields=["organisation", "scanner_version"], name="laptop_scanner"),
            models.Index(fields=["organisation"], condition=models.Q(is_replaced=True), name="laptop_replaced"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def has_reported(self) -> bool:
        return bool(self.report_digest)

    @property
    def users(self) -> list[str]:
        return self.user_names.splitlines()

    @transaction.atomic
    def move_to(self, group: Group | None, *, actor: str) -> None:
        """Put the laptop in a group or, with None, in none."""
        row = Laptop.objects.filter(pk=self.pk)
        before = row.select_for_update(no_key=True).get().group
        if before != group:
            row.update(group=group)
            enqueue({Job.Stage.LAPTOP: [self.pk]})
            wake_pipeline()
            names = {"before": before and before.name, "after": group and group.name}
            audit.record(actor, EventType.LAPTOP_MOVED, self, laptop=self.pk, **names)

    @transaction.atomic
    def retire(self, *, actor: str) -> None:
        """Revoke the laptop's token and take it out of every total. Its changes stay, as its history."""
        now = timezone.now()
        if not Laptop.objects.in_service().filter(pk=self.pk).update(retired_at=now, problems=[]):
            return
        revoke_token(self.token, actor=actor)
        audit.record(actor, EventType.LAPTOP_RETIRED, self, laptop=self.pk)
        retired = {"at": now, "action": Change.Action.RETIRED, "after_id": None, "by_upgrade": False}
        rows = self.installations.values("laptop_id", "tool_id", "name", "path", before_id=models.F("configuration"))
        insert(Change, (retired | row for row in rows))
        self.installations.all().delete()
        self.credential_copies.held().update(removed_at=now, stale=True)
        enqueue({Job.Stage.LAPTOP: [self.pk], Job.Stage.REACH: [self.pk]}, since=now)
        wake_pipeline()


def bulky_laptop_fields(path: str = "") -> list[str]:
    """Return the fields to `defer` when listing or joining laptops, which `path` leads to.

    A laptop's lists of what was not read can run to a megabyte, which a join repeats on every row.
    """
    return [f"{path}problems", f"{path}left_out"]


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


# `Installation.reported_identity`, in a query.
REPORTED_IDENTITY = Coalesce(
    NullIf("configuration__reported_identity", models.Value("")), "tool__identity", output_field=models.TextField()
)


# The first revision of the facts whose scanners read dependencies.
DEPENDENCIES_SINCE = 2


class DependenciesStatus(models.TextChoices):
    READ = "read"
    PARTIAL = "partial", "Not wholly read"
    NO_COPY = "no_copy", "No copy was there to read"
    OLD_SCANNER = "old_scanner", "Its scanner is too old to read them"


class Installation(TenantRow):
    """One place where a laptop has a tool's configuration, with all that is local about it."""

    laptop = models.ForeignKey(Laptop, models.CASCADE, related_name="installations", db_index=False)
    # See `inventory.digests.installation_key`.
    key = models.CharField(max_length=64)
    tool = models.ForeignKey(Tool, models.CASCADE, related_name="installations")
    configuration = models.ForeignKey(Configuration, models.CASCADE, related_name="installations", db_index=False)
    name = models.TextField()
    user = models.TextField()
    project = models.TextField(blank=True)
    path = models.TextField()
    line = models.PositiveIntegerField(null=True, blank=True)
    clients: models.JSONField[list[str]] = models.JSONField()
    enabled_in: models.JSONField[list[str]] = models.JSONField()
    enabled = models.BooleanField()
    # Empty if its scanner is too old to tell, or has never been able to read the clone.
    origin_kind = models.CharField(max_length=10, choices=OriginKind, blank=True)
    # Only for a repository or a pack, with the folder on this laptop that holds it.
    origin = models.ForeignKey(Origin, models.PROTECT, null=True, blank=True, related_name="installations")
    origin_root = models.TextField(blank=True)
    # Each fact's path, line and any other origin. Its excerpt is apart, so that one statement can erase all excerpts.
    places: models.JSONField[dict[str, dict[str, Any]]] = models.JSONField()
    excerpts: models.JSONField[dict[str, str]] = models.JSONField()
    depends_on: models.JSONField[list[str]] = models.JSONField()
    shaped_by: models.JSONField[list[str]] = models.JSONField(default=list)
    # What its configuration's dependencies were read from, and whether some of that was unread.
    dependencies_source = models.TextField(blank=True, default="")
    dependencies_path = models.TextField(blank=True, default="")
    dependencies_partial = models.BooleanField(default=False)
    # The revision of the last report that read all of it.
    facts_revision = models.PositiveSmallIntegerField(default=1)
    # The last report could not read all of it, so what was known of it before still stands.
    stale = models.BooleanField()
    first_seen_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["laptop", "key"], name="one_installation_per_entry")]
        # With all that ranking a tool's installations needs, so that the rows themselves stay unread.
        indexes = [models.Index(fields=["configuration", "organisation", "enabled", "id"], name="installation_ranking")]

    def __str__(self) -> str:
        return f"{self.name} in {self.path}"

    @property
    def origin_name(self) -> str:
        """The name of its repository or pack or, for a default, the client's id."""
        if self.origin_kind == OriginKind.DEFAULT:
            return "".join(self.clients[:1])
        return self.origin.name if self.origin else ""

    @property
    def reported_identity(self) -> str:
        """The identity by which its laptop knows it."""
        return self.configuration.reported_identity or self.tool.identity

    @property
    def evidence(self) -> dict[str, dict[str, Any]]:
        return {fact: place | {"excerpt": self.excerpts.get(fact, "")} for fact, place in self.places.items()}

    @property
    def dependencies_status(self) -> DependenciesStatus:
        if self.dependencies_source:
            return DependenciesStatus.PARTIAL if self.dependencies_partial else DependenciesStatus.READ
        is_old = self.facts_revision < DEPENDENCIES_SINCE
        return DependenciesStatus.OLD_SCANNER if is_old else DependenciesStatus.NO_COPY


class ToolListCopy(TenantRow):
    """That a client on one laptop has cached these tools for an installation of a server."""

    installation = models.ForeignKey(Installation, models.CASCADE, related_name="tool_list_copies")
    cached = models.ForeignKey(CachedTools, models.PROTECT, related_name="copies")
    client = models.TextField()
    path = models.TextField()
    # Some of it was unread, so tools that were known before are still among these.
    partial = models.BooleanField()

    def __str__(self) -> str:
        return self.path


class CopyChange(TenantRow):
    """That a client's copy of a server's tool list has changed on a laptop."""

    laptop = models.ForeignKey(Laptop, models.CASCADE, related_name="copy_changes")
    tool = models.ForeignKey(Tool, models.CASCADE, related_name="copy_changes")
    client = models.TextField()
    before = models.ForeignKey(CachedTools, models.PROTECT, related_name="+")
    after = models.ForeignKey(CachedTools, models.PROTECT, related_name="+")
    at = models.DateTimeField()

    def __str__(self) -> str:
        return f"change of the tools of {self.tool_id} on laptop {self.laptop_id}"


class Credential(TenantRow):
    """One secret, known only by its fingerprint under the organisation's key."""

    fingerprint = models.CharField(max_length=32)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organisation", "fingerprint"], name="one_credential_each")]

    def __str__(self) -> str:
        return self.fingerprint[:8]


class CredentialCopyQuerySet(models.QuerySet["CredentialCopy"]):
    def held(self) -> Self:
        return self.filter(removed_at=None)


CredentialCopyManager = TenantManager.from_queryset(CredentialCopyQuerySet)


class CredentialCopy(TenantRow):
    """One place where a laptop has a credential, or had it. It outlives its installation, to say who had it."""

    credential = models.ForeignKey(Credential, models.CASCADE, related_name="copies", db_index=False)
    laptop = models.ForeignKey(Laptop, models.CASCADE, related_name="credential_copies")
    installation_key = models.CharField(max_length=64)
    tool = models.ForeignKey(Tool, models.CASCADE, related_name="+")
    user = models.TextField()
    # Its issuer, if its prefix tells, and the variable, header or option that holds it.
    kind = models.TextField(blank=True)
    name = models.TextField(blank=True)
    path = models.TextField()
    line = models.PositiveIntegerField(null=True, blank=True)
    first_seen_at = models.DateTimeField()
    # The last report could not tell whether it is still there or, with `removed_at`, its laptop was retired with it.
    stale = models.BooleanField(default=False)
    removed_at = models.DateTimeField(null=True, blank=True)

    objects: ClassVar[CredentialCopyManager["CredentialCopy"]] = CredentialCopyManager()

    class Meta:
        indexes = [models.Index(fields=["credential", "organisation", "name", "kind"], name="credential_copy_names")]

    def __str__(self) -> str:
        return f"{self.name} in {self.path}"

    @property
    def state_label(self) -> str:
        if self.removed_at:
            return "Retired with its laptop" if self.stale else "Removed"
        return "There when last read" if self.stale else "Still there"


class ChangeQuerySet(models.QuerySet["Change"]):
    def renames(self) -> Self:
        """Keep the additions in which an upgrade gave an existing entry another tool's identity."""
        return self.filter(action=Change.Action.ADDED, before__isnull=False).exclude(before__tool=models.F("tool"))

    def moves(self) -> Self:
        """Keep the changes in which an entry became another tool, because its origin became known or unknown."""
        of_one_entry = self.exclude(action=Change.Action.ADDED).filter(before__isnull=False, after__isnull=False)
        return of_one_entry.exclude(before__tool=models.F("tool"))


ChangeManager = TenantManager.from_queryset(ChangeQuerySet)


class Change(TenantRow):
    """An entry of a laptop's history: an installation that was added, changed, switched or removed."""

    class Action(models.TextChoices):
        ADDED = "added"
        CHANGED = "changed"
        SWITCHED_ON = "switched_on", "Switched on"
        SWITCHED_OFF = "switched_off", "Switched off"
        REMOVED = "removed"
        RETIRED = "retired", "Retired with its laptop"

    at = models.DateTimeField()
    action = models.CharField(max_length=20, choices=Action)
    laptop = models.ForeignKey(Laptop, models.CASCADE, related_name="changes")
    tool = models.ForeignKey(Tool, models.CASCADE, related_name="changes")
    name = models.TextField()
    path = models.TextField()
    # An addition has one only if an upgrade gave the entry a new identity.
    before = models.ForeignKey(Configuration, models.CASCADE, null=True, related_name="+")
    after = models.ForeignKey(Configuration, models.CASCADE, null=True, related_name="+")
    # Nothing changed on the laptop: another release read the same files otherwise.
    by_upgrade = models.BooleanField(default=False)

    objects: ClassVar[ChangeManager["Change"]] = ChangeManager()

    class Meta:
        indexes = [models.Index(fields=["organisation", "at"], name="change_at")]

    def __str__(self) -> str:
        return f"{self.name} {self.action}"

    @property
    def changed_facts(self) -> list[str]:
        if not (self.before and self.after):
            return []
        before, after = (each.facts | {"dependencies": each.dependency_set_id} for each in (self.before, self.after))
        return sorted(name for name in before.keys() | after.keys() if before.get(name) != after.get(name))
