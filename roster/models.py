from collections import defaultdict
from collections.abc import Collection
from datetime import timedelta
from typing import ClassVar, Self

from django.db import models
from django.db.models import Exists, F, OuterRef, Q, Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from inventory.models import Laptop, bulky_laptop_fields
from roster.normalise import serial_key
from tenants.models import TenantManager, TenantRow

#: Time in which the preview of a roster can be applied.
PREVIEW_LASTS = timedelta(days=1)

# Filters for the rows that would change their laptop.
_IN_SERVICE = Q(laptop__isnull=False, laptop__retired_at=None)
_SAME_OWNER = Q(owner_name=F("laptop__owner_name"), owner_email=F("laptop__owner_email"))
CHANGES_OWNER = _IN_SERVICE & ~Q(owner_name="", owner_email="") & ~_SAME_OWNER
CHANGES_GROUP = _IN_SERVICE & ~Q(group_key="") & ~Q(group_key=Coalesce("laptop__group__key", Value("")))
GROUP_WAITS = Q(group_waits_since__isnull=False) & CHANGES_GROUP


class ClaimQuerySet(models.QuerySet["Claim"]):
    def laptops_sharing_serial(self, laptop: Laptop) -> models.QuerySet[Laptop]:
        """List the other laptops in service that give this one's serial number, the newest first."""
        serial = self.filter(laptop=laptop).exclude(serial_key="").values("serial_key")
        others = Laptop.objects.filter(claim__serial_key__in=serial).exclude(pk=laptop.pk)
        return others.defer(*bulky_laptop_fields()).order_by("-pk")

    def flag_replaced(self, serial_keys: Collection[str]) -> None:
        """Flag as replaced all but the last laptop to enrol with each serial number. The flag takes nothing away."""
        claims = self.filter(serial_key__in=set(serial_keys) - {""}).order_by("-laptop")
        seen, wrong = set(), defaultdict(list)
        for serial, laptop_id, is_flagged in claims.values_list("serial_key", "laptop", "laptop__is_replaced"):
            if is_flagged != (serial in seen):
                wrong[is_flagged].append(laptop_id)
            seen.add(serial)
        for is_flagged, laptop_ids in wrong.items():
            Laptop.objects.filter(pk__in=laptop_ids).update(is_replaced=not is_flagged)


ClaimManager = TenantManager.from_queryset(ClaimQuerySet)


class Claim(TenantRow):
    """The serial number, host name and scanner release that a laptop in service gives, normalised and unverified."""

    laptop = models.OneToOneField(Laptop, models.CASCADE, related_name="claim")
    serial_key = models.TextField(blank=True)
    host_key = models.TextField(blank=True)
    scanner_release = models.BigIntegerField(null=True)
    # When it began to give this serial number.
    since = models.DateTimeField()
    gave_another_serial = models.BooleanField(default=False)

    objects: ClassVar[ClaimManager["Claim"]] = ClaimManager()

    class Meta:
        indexes = [
            models.Index(fields=["organisation", "serial_key"], name="claim_serial"),
            models.Index(fields=["organisation", "scanner_release"], name="claim_release"),
        ]

    def __str__(self) -> str:
        return f"laptop {self.laptop_id}: {self.serial_key or self.host_key}"


class RosterUploadQuerySet(models.QuerySet["RosterUpload"]):
    def previews(self) -> Self:
        """Keep the uploads that can still be applied."""
        return self.filter(applied_at=None, created_at__gt=timezone.now() - PREVIEW_LASTS)

    def prune(self) -> None:
        """Delete expired previews, and uploads whose rows have all been superseded."""
        expired = Q(applied_at=None, created_at__lte=timezone.now() - PREVIEW_LASTS)
        self.filter(expired | ~Exists(RosterRow.objects.filter(upload=OuterRef("pk")))).delete()


RosterUploadManager = TenantManager.from_queryset(RosterUploadQuerySet)


class RosterUpload(TenantRow):
    """A spreadsheet that has been read and matched. It changes nothing until it is applied."""

    file_name = models.TextField(blank=True)
    created_by = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    applied_at = models.DateTimeField(null=True)
    # The headings that were read, by what each was taken for.
    columns: models.JSONField[dict[str, list[str]]] = models.JSONField()
    # How many rows had each outcome, and what applying them would change.
    counts: models.JSONField[dict[str, int]] = models.JSONField(default=dict)
    new_groups: models.JSONField[list[str]] = models.JSONField(default=list)
    # A digest of every change of owner and of group that it would make.
    digest = models.CharField(max_length=64, blank=True)

    objects: ClassVar[RosterUploadManager["RosterUpload"]] = RosterUploadManager()

    class Meta:
        db_table = "roster_upload"

    def __str__(self) -> str:
        return self.file_name or f"upload {self.pk}"


class RosterRowQuerySet(models.QuerySet["RosterRow"]):
    def listed(self) -> Self:
        """Keep the rows that are on the roster now."""
        return self.filter(is_listed=True)

    def fitting(self) -> Self:
        """Keep the rows that can be imported."""
        return self.filter(outcome__in=RosterRow.FITTING)

    def for_laptop(self, laptop: Laptop) -> Self:
        """Keep the listed row that a laptop holds or else the one with its serial number, which may yet pass to it."""
        held = self.listed().filter(laptop=laptop)
        if held.exists() or not (serial := serial_key(laptop.serial_number)):
            return held
        named = self.listed().filter(serial_key=serial)
        return named.filter(laptop=None) if laptop.retired_at else named

    def with_laptops(self) -> Self:
        return self.select_related("laptop__group").defer(*bulky_laptop_fields("laptop__"))


RosterRowManager = TenantManager.from_queryset(RosterRowQuerySet)


class RosterRow(TenantRow):
    """One line of an uploaded spreadsheet. The listed rows are the roster: the laptops that the company says it has."""

    class Outcome(models.TextChoices):
        SERIAL = "by_serial", "Matched by serial"
        HOST_NAME = "by_host_name", "Matched by host name"
        UNMATCHED = "unmatched", "No laptop yet"
        IGNORED = "ignored", "Ignored"
        UNFIT = "unfit", "Does not fit"

    FITTING = (Outcome.SERIAL, Outcome.HOST_NAME, Outcome.UNMATCHED)

    upload = models.ForeignKey(RosterUpload, models.CASCADE, related_name="rows", db_index=False)
    line = models.PositiveIntegerField()
    serial_number = models.TextField(blank=True)
    host_name = models.TextField(blank=True)
    owner_name = models.TextField(blank=True)
    owner_email = models.TextField(blank=True)
    group_name = models.TextField(blank=True)
    serial_key = models.TextField(blank=True)
    host_key = models.TextField(blank=True)
    group_key = models.TextField(blank=True)
    outcome = models.CharField(max_length=20, choices=Outcome)
    note = models.TextField(blank=True)
    # Until it is applied: the owner's name, the address and the note before matching added to them.
    as_read: models.JSONField[list[str] | None] = models.JSONField(null=True)
    laptop = models.ForeignKey(Laptop, models.SET_NULL, null=True, related_name="roster_rows")
    is_listed = models.BooleanField(default=False)
    is_reporting = models.BooleanField(default=False)
    # Its laptop was matched with no admin looking, so it has not been put in the row's group.
    group_waits_since = models.DateTimeField(null=True)

    objects: ClassVar[RosterRowManager["RosterRow"]] = RosterRowManager()

    class Meta:
        db_table = "roster_row"
        indexes = [
            models.Index(fields=["upload", "line"], name="row_of_upload"),
            models.Index(fields=["upload", "outcome", "line"], name="row_outcome"),
            models.Index(fields=["organisation", "serial_key"], name="row_serial"),
            models.Index(fields=["organisation", "host_key"], name="row_host"),
            models.Index(fields=["organisation", "is_listed", "is_reporting", "id"], name="row_reporting"),
            models.Index(
                fields=["organisation", "id"], condition=models.Q(group_waits_since__isnull=False), name="row_waiting"
            ),
        ]

    def __str__(self) -> str:
        return f"line {self.line}: {self.serial_number or self.host_name}"


class Coverage(TenantRow):
    """How many of the roster's laptops are reporting. An organisation with no roster has no row here."""

    expected = models.PositiveIntegerField()
    reporting = models.IntegerField()
    counted_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organisation"], name="one_coverage_each")]

    def __str__(self) -> str:
        return f"{self.reporting} of {self.expected}"

    @property
    def missing(self) -> int:
        return self.expected - self.reporting


class RetirementQuerySet(models.QuerySet["Retirement"]):
    def unfinished(self) -> Self:
        return self.filter(finished_at=None).order_by("pk")


RetirementManager = TenantManager.from_queryset(RetirementQuerySet)


class Retirement(TenantRow):
    """A set of laptops retired together. Their tokens were all revoked at `created_at`, by which they are found."""

    created_by = models.TextField()
    created_at = models.DateTimeField()
    finished_at = models.DateTimeField(null=True)
    description = models.TextField()
    laptop_count = models.PositiveIntegerField()
    retired_count = models.PositiveIntegerField(default=0)
    last_laptop_id = models.BigIntegerField(default=0)

    objects: ClassVar[RetirementManager["Retirement"]] = RetirementManager()

    def __str__(self) -> str:
        return self.description


class RetirementRule(TenantRow):
    """An organisation's rule that retires laptops after so many silent days. It has one at most."""

    silent_days = models.PositiveSmallIntegerField()
    due_at = models.DateTimeField()
    # How many laptops it last found, if that was too many to retire with nobody looking.
    held_count = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organisation"], name="one_retirement_rule_each")]

    def __str__(self) -> str:
        return f"after {self.silent_days} silent days"
