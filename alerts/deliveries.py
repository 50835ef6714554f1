"""The queue of messages and its log. A message is sent at least once: an attempt whose worker dies is made again."""

from datetime import datetime, timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from alerts.feed import lock_feed
from alerts.messages import compose_test
from alerts.models import Delivery, Destination
from tenants import audit
from tenants.events import EventType
from tenants.limits import TooMany

#: Waits between the attempts at delivering an alert.
RETRY_WAITS = [timedelta(minutes=minutes) for minutes in (0.5, 2, 10, 60, 4 * 60, 12 * 60)]
#: Test alerts in an hour.
MAX_TESTS_AN_HOUR = 20
_LEASE = timedelta(minutes=2)
_LONGEST_REST = timedelta(minutes=5)
_DELETED_AT_ONCE = 1000


def claim_due(limit: int) -> list[Delivery]:
    """Lease due deliveries for an attempt: one at most for each destination, so a slow one holds only one sender."""
    now = timezone.now()
    due = Delivery.objects.filter(due_at__lte=now, destination__rests_until__lte=now)
    if not due.exists():
        return []
    with transaction.atomic():
        lock_feed()
        claimed = []
        for destination in Destination.objects.filter(pk__in=due.values("destination")).order_by("rests_until")[:limit]:
            queue = due.filter(destination=destination).select_related("destination").order_by("due_at", "pk")
            delivery = queue.filter(type=Delivery.TEST).first() or queue[0]
            if delivery.attempts >= _most_attempts(delivery):
                record_outcome(delivery, "The worker stopped during the last attempt.")
                continue
            delivery.attempts += 1
            delivery.last_attempt_at, delivery.due_at = now, now + _LEASE
            delivery.save(update_fields=["attempts", "last_attempt_at", "due_at"])
            Destination.objects.filter(pk=destination.pk).update(rests_until=now + _LEASE)
            claimed.append(delivery)
        return claimed


@transaction.atomic
def record_outcome(delivery: Delivery, error: str) -> None:
    """Record how an attempt went, and schedule a retry if it failed.

    It writes by `update`, since the destination may have been paused or deleted during the attempt.
    """
    lock_feed()
    now, row, rest = timezone.now(), Delivery.objects.filter(pk=delivery.pk), timedelta()
    row.update(delivered_to=delivery.delivered_to)
    if not error:
        row.update(state=Delivery.State.DELIVERED, error="", due_at=None)
        if delivery.destination.last_error:
            retry_now(delivery.destination)
    elif delivery.attempts < _most_attempts(delivery):
        wait = timedelta() if _has_changed(delivery.destination) else RETRY_WAITS[delivery.attempts - 1]
        row.filter(state=Delivery.State.PENDING).update(error=error, due_at=now + wait)
        # One refused address must not delay what the others are sent.
        rest = timedelta() if delivery.delivered_to else min(wait, _LONGEST_REST)
    else:
        row.update(state=Delivery.State.FAILED, error=error, due_at=None)
    outcome = {"last_attempt_at": now, "last_error": error, "rests_until": now + rest}
    Destination.objects.filter(pk=delivery.destination_id).update(**outcome)


def retry_now(destination: Destination) -> None:
    """Make a destination's waiting messages due, since it may have been mended. Call it under the feed's lock."""
    now = timezone.now()
    being_sent = Q(due_at=F("last_attempt_at") + _LEASE)
    destination.deliveries.filter(~being_sent, due_at__gt=now).update(due_at=now)


@transaction.atomic
def send_test(destination: Destination, *, actor: str) -> Delivery:
    """Queue a test like any message, so that it also tests the worker and the network that the worker is on."""
    _wake(destination)
    tests = destination.deliveries.filter(type=Delivery.TEST, created_at__gt=timezone.now() - timedelta(hours=1))
    if tests.count() >= MAX_TESTS_AN_HOUR:
        raise TooMany(f"A destination can be tested {MAX_TESTS_AN_HOUR} times in an hour.", retry_after=3600)
    audit.record(actor, EventType.DESTINATION_TESTED, destination, destination=destination.pk)
    return compose_test(destination)


@transaction.atomic
def send_again(delivery: Delivery, *, actor: str) -> None:
    """Queue a failed delivery again, with its attempts counted anew."""
    _wake(delivery.destination)
    delivery.refresh_from_db()
    if delivery.state != Delivery.State.FAILED or delivery.type == Delivery.TEST:
        raise ValidationError("Only an alert or digest that has failed can be sent again.")
    if not delivery.destination.enabled:
        raise ValidationError("Its destination is paused. Resume that first.")
    delivery.state, delivery.attempts, delivery.due_at = Delivery.State.PENDING, 0, timezone.now()
    delivery.save()
    audit.record(actor, EventType.DELIVERY_RETRIED, delivery.destination, delivery=delivery.pk)


def delete_deliveries_before(moment: datetime) -> int:
    """Delete one batch of ended deliveries, and return its size. Call it until that is 0."""
    ended = Delivery.objects.filter(created_at__lt=moment, due_at=None)
    batch = list(ended.values_list("pk", flat=True)[:_DELETED_AT_ONCE])
    return ended.filter(pk__in=batch).delete()[0]


def _has_changed(destination: Destination) -> bool:
    route = {name: getattr(destination, name) for name in ("sealed_url", "sealed_secret", "recipients")}
    return not Destination.objects.filter(pk=destination.pk, **route).exists()


def _most_attempts(delivery: Delivery) -> int:
    return 1 if delivery.type == Delivery.TEST else len(RETRY_WAITS) + 1


def _wake(destination: Destination) -> None:
    lock_feed()
    if not Destination.objects.filter(pk=destination.pk).update(rests_until=timezone.now()):
        raise ValidationError("That destination has just been deleted.")
