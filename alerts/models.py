import uuid
from typing import Any, ClassVar, Self

from django.conf import settings
from django.db import models
from django.utils import timezone

from tenants.events import ALERT_RULES
from tenants.models import TenantManager, TenantRow
from tenants.sealing import unseal

ALERT_CHOICES = [(kind, rule.when) for kind, rule in ALERT_RULES.items()]

_PRUNED_AT_ONCE = 5000


class EventSequence(TenantRow):
    """An organisation's last position in the event feed. It outlives the events, so that none is given twice.

    Its row is also the lock on all of this app's tables.
    """

    last_position = models.BigIntegerField(default=0)

    class Meta:
        db_table = "alerts_feed"
        constraints = [models.UniqueConstraint(fields=["organisation"], name="one_feed_each")]

    def __str__(self) -> str:
        return f"feed at {self.last_position}"


class Destination(TenantRow):
    """A place that alerts are sent to: a signed webhook, a Slack channel or some email addresses."""

    MAX_NAME_LENGTH = 100
    MAX_URL_LENGTH = 2000
    MAX_RECIPIENTS = 20

    class Channel(models.TextChoices):
        WEBHOOK = "webhook"
        SLACK = "slack"
        EMAIL = "email"

    name = models.CharField(max_length=MAX_NAME_LENGTH)
    channel = models.CharField(max_length=10, choices=Channel)
    # Both are secrets: never shown again, audited or logged.
    sealed_url = models.TextField(blank=True)
    sealed_secret = models.TextField(blank=True)
    recipients: models.JSONField[list[str]] = models.JSONField(default=list)
    kinds: models.JSONField[list[str]] = models.JSONField(default=list)
    enabled = models.BooleanField(default=True)
    created_by = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    last_attempt_at = models.DateTimeField(null=True)
    # Empty when the last attempt succeeded.
    last_error = models.TextField(blank=True)
    # Nothing is sent to it before then, because an attempt is under way or has just failed.
    rests_until = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def url(self) -> str:
        return self.sealed_url and unseal(self.sealed_url)

    @property
    def secret(self) -> str:
        return self.sealed_secret and unseal(self.sealed_secret)

    @property
    def status(self) -> str:
        if not self.enabled:
            return "paused"
        if self.channel == self.Channel.EMAIL and not settings.EMAIL_URL:
            return "no_mail_server"
        if not self.last_attempt_at:
            return "untried"
        return "failing" if self.last_error else "working"

    @property
    def kind_names(self) -> list[str]:
        return [rule.heading for kind, rule in ALERT_RULES.items() if kind in self.kinds]


class DedupKeyQuerySet(models.QuerySet["DedupKey"]):
    def prune(self) -> None:
        """Delete one batch of expired keys."""
        expired = self.filter(expires_at__lte=timezone.now())
        if batch := list(expired.values_list("pk", flat=True)[:_PRUNED_AT_ONCE]):
            expired.filter(pk__in=batch).delete()


DedupKeyManager = TenantManager.from_queryset(DedupKeyQuerySet)


class DedupKey(TenantRow):
    """Something that an alert has said, and that raises no other alert until this expires."""

    digest = models.CharField(max_length=64)
    expires_at = models.DateTimeField()

    objects: ClassVar[DedupKeyManager["DedupKey"]] = DedupKeyManager()

    class Meta:
        db_table = "alerts_knownfact"
        constraints = [models.UniqueConstraint(fields=["organisation", "digest"], name="one_row_per_known_fact")]
        indexes = [models.Index(fields=["organisation", "expires_at"], name="known_facts_by_expiry")]

    def __str__(self) -> str:
        return self.digest


class Alert(TenantRow):
    """An alert that waits to be put in a message for one destination, and is deleted then."""

    destination = models.ForeignKey(Destination, models.CASCADE, related_name="alerts", db_index=False)
    topic = models.CharField(max_length=64)
    # The name of an event type that has an alert rule.
    kind = models.CharField(max_length=50)
    urgency = models.PositiveSmallIntegerField()
    content: models.JSONField[dict[str, Any]] = models.JSONField()
    occurrences = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["destination", "topic"], name="one_alert_per_topic")]

    def __str__(self) -> str:
        return str(self.content["title"])


class DeliveryQuerySet(models.QuerySet["Delivery"]):
    def log(self) -> Self:
        """List deliveries newest first, with their destinations."""
        return self.select_related("destination").order_by("-pk")


DeliveryManager = TenantManager.from_queryset(DeliveryQuerySet)


class Delivery(TenantRow):
    """One message for one destination, and how sending it went."""

    DIGEST = "digest"
    TEST = "test"

    class State(models.TextChoices):
        PENDING = "pending"
        DELIVERED = "delivered"
        FAILED = "failed"

    destination = models.ForeignKey(Destination, models.CASCADE, related_name="deliveries", db_index=False)
    # The same in every attempt, so that a receiver can drop repeats.
    message_id = models.UUIDField(default=uuid.uuid4)
    # An alert's kind, DIGEST or TEST.
    type = models.CharField(max_length=50)
    summary = models.TextField()
    data: models.JSONField[dict[str, Any]] = models.JSONField()
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    # Of an email: the recipients whom the mail server has accepted, and whom a retry leaves out.
    delivered_to: models.JSONField[list[str]] = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)
    last_attempt_at = models.DateTimeField(null=True)
    # Null unless it is pending.
    due_at = models.DateTimeField(null=True, default=timezone.now)

    objects: ClassVar[DeliveryManager["Delivery"]] = DeliveryManager()

    class Meta:
        indexes = [
            models.Index(fields=["organisation", "due_at"], name="deliveries_due"),
            models.Index(fields=["organisation", "-id"], name="deliveries_newest_first"),
            models.Index(fields=["destination", "created_at"], name="deliveries_by_destination"),
        ]

    def __str__(self) -> str:
        return self.summary
