from django.db import models
from django.utils import timezone

from inventory.models import Kind, Laptop
from policies.models import Policy
from tenants.models import Group, TenantRow

MAX_NOTE_LENGTH = 2000


class TargetState(models.TextChoices):
    OPEN = "open"
    OVERDUE = "overdue"
    FIXED = "fixed"
    SET_ASIDE = "set_aside", "Set aside"


class TargetStanding(models.IntegerChoices):
    """Why a laptop is in its state. Lists sort by these numbers."""

    FAILING = 10, "It still fails"
    UNREAD = 11, "Something on it could not be read or judged"
    SILENT = 12, "It has stopped reporting"
    EXCEPTED = 20, "An exception covers the finding"
    BLOCKED = 21, "The tool is off only because it is blocked"
    NOT_FLAGGED = 22, "Unchanged, but the policy no longer flags it"
    POLICY_OFF = 23, "The policy was switched off or deleted"
    RETIRED = 24, "It was retired"
    FIXED = 30, "A report showed the fix"


UNFIXED = (TargetStanding.FAILING, TargetStanding.UNREAD, TargetStanding.SILENT)
SET_ASIDE = tuple(each for each in TargetStanding if each not in (*UNFIXED, TargetStanding.FIXED))


class ProgressCounts(models.Model):
    unfixed = models.PositiveIntegerField(default=0)
    fixed = models.PositiveIntegerField(default=0)
    set_aside = models.PositiveIntegerField(default=0)
    # Of the unfixed.
    without_owner = models.PositiveIntegerField(default=0)

    class Meta:
        abstract = True

    @property
    def is_past_due(self) -> bool:
        raise NotImplementedError

    @property
    def laptop_count(self) -> int:
        return self.unfixed + self.fixed + self.set_aside

    @property
    def overdue(self) -> int:
        return self.unfixed if self.is_past_due else 0

    @property
    def open(self) -> int:
        return self.unfixed - self.overdue


class Campaign(TenantRow, ProgressCounts):
    """That the owners of the laptops which failed a policy were asked to fix it by a day."""

    policy = models.ForeignKey(Policy, models.SET_NULL, null=True, related_name="campaigns")
    # As the policy stood, so that every owner is asked the same, and the record outlives it.
    policy_key = models.CharField(max_length=100)
    kind = models.CharField(max_length=30, choices=Kind)
    title = models.TextField()
    why = models.TextField()
    fix = models.TextField()
    note = models.TextField(blank=True)
    due_on = models.DateField()
    author = models.TextField()
    reply_to = models.EmailField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True, blank=True)
    # A round judges each of its laptops, in the order of their ids. The first round also gathers them.
    round_due_at = models.DateTimeField(default=timezone.now)
    round_reached = models.BigIntegerField(default=0)
    checked_at = models.DateTimeField(null=True, blank=True)
    # Until they are gathered: the ids of the laptops that failed when it was sent. No other is taken in.
    to_gather: models.JSONField[list[int] | None] = models.JSONField(null=True, blank=True)
    emails_waiting = models.PositiveIntegerField(default=0)
    emails_sent = models.PositiveIntegerField(default=0)
    emails_failed = models.PositiveIntegerField(default=0)
    # A fault of the mail server is no email's own, so it pauses them all.
    mail_error = models.TextField(blank=True)
    mail_due_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["policy"], condition=models.Q(closed_at=None), name="one_open_campaign")
        ]

    def __str__(self) -> str:
        return f"{self.policy_key} by {self.due_on}"

    @property
    def is_past_due(self) -> bool:
        return (self.closed_at or timezone.now()).date() > self.due_on


class GroupTally(TenantRow, ProgressCounts):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="tallies")
    group = models.ForeignKey(Group, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return f"campaign {self.campaign_id} in group {self.group_id}"

    @property
    def is_past_due(self) -> bool:
        return self.campaign.is_past_due


class Target(TenantRow):
    """One laptop in a campaign."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="targets", db_index=False)
    laptop = models.ForeignKey(Laptop, models.CASCADE, related_name="campaign_targets")
    # The laptop's owner at the last round, in lower case.
    owner_email = models.EmailField(blank=True)
    standing = models.PositiveSmallIntegerField(choices=TargetStanding, default=TargetStanding.FAILING)
    # The ids of a tool and its configuration, for each that was seen to fail. While one is in use, nothing is fixed.
    failed: models.JSONField[list[list[int]]] = models.JSONField(default=list)
    # What was already unread or left out when it was asked, and so cannot be where the fault has gone.
    unread_before: models.JSONField[list[str]] = models.JSONField(default=list)
    # When an email that named this laptop left for that owner.
    emailed_at = models.DateTimeField(null=True, blank=True)
    fixed_at = models.DateTimeField(null=True, blank=True)
    reopened_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "laptop"], name="one_target_per_laptop")]
        indexes = [
            models.Index(fields=["campaign", "standing", "laptop"], name="target_standing"),
            models.Index(fields=["campaign", "owner_email", "standing"], name="target_owner"),
        ]

    def __str__(self) -> str:
        return f"laptop {self.laptop_id} in campaign {self.campaign_id}"

    @property
    def state(self) -> TargetState:
        if self.standing in UNFIXED:
            return TargetState.OVERDUE if self.campaign.is_past_due else TargetState.OPEN
        return TargetState.FIXED if self.standing == TargetStanding.FIXED else TargetState.SET_ASIDE

    @property
    def reason(self) -> str:
        return TargetStanding(self.standing).name.lower()


class Email(TenantRow):
    """The one email of a campaign to one owner. Its text is made as it is sent, so no link is stored."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        SENT = "sent"
        FAILED = "failed"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="emails", db_index=False)
    address = models.EmailField()
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    # Null until the round that found its owner has ended, and with it the search for their other laptops.
    due_at = models.DateTimeField(null=True, blank=True)
    sent_at = models.DateTimeField(null=True, blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "address"], name="one_email_per_owner")]
        indexes = [models.Index(fields=["campaign", "status", "due_at"], name="campaign_email_due")]

    def __str__(self) -> str:
        return f"campaign {self.campaign_id} to {self.address}"
