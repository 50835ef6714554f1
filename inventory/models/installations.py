from typing import Any

from django.db import models
from django.db.models.functions import Coalesce, NullIf

from inventory.models.laptops import Laptop
from inventory.models.tools import CachedTools, Configuration, Origin, OriginKind, Tool
from tenants.models import TenantRow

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
