from typing import Any, ClassVar, Self

from django.db import models, transaction
from django.utils import timezone

from inventory.models.tools import Configuration, Tool
from jobs.models import Job
from jobs.queue import enqueue
from jobs.wake_up import wake_pipeline
from tenants import audit
from tenants.bulk import insert
from tenants.events import EventType
from tenants.models import Group, TenantManager, TenantRow, Token
from tenants.tokens import revoke_token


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
