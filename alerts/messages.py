"""Turning events into alerts, and alerts into messages.

Anything new alerts once, for each destination that wants its type of event. Waiting alerts get a message each while
they are few, and one digest when they are many.
"""

import logging
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import msgspec
from django.conf import settings
from django.db import transaction
from django.db.models import Count
from django.utils import timezone

from alerts.feed import lock_feed, number_next_batch
from alerts.models import Alert, DedupKey, Delivery, Destination
from tenants.events import ALERT_RULES
from tenants.events.alert_rules import CRITICAL_URGENCY, AlertDraft
from tenants.mail import one_line
from tenants.models import Event

# Long enough for a rollout to show as one, and for a tool that passes High on its way to Critical to alert once.
#: Time that alerts gather before they are sent.
GATHERING_TIME = timedelta(seconds=30)
#: Usual wait after a digest of alerts.
TIME_BETWEEN_DIGESTS = timedelta(minutes=15)
#: Separate alerts sent to a destination at once. More become a digest.
MAX_SINGLES_AT_ONCE = 3
#: Separate alerts sent to a destination in an hour. More become a digest.
MAX_SINGLES_AN_HOUR = 10
# A Critical alert ends the wait after a digest, until a destination has had this many messages in an hour.
MAX_MESSAGES_TO_HURRY = 20
#: Alerts listed in one digest.
MAX_LISTED = 20

# Together, and with every character escaped, they fit the 3,000 of a section in Slack.
_MAX_TITLE_LENGTH, _MAX_TEXT_LENGTH = 160, 400
_KEYS_AT_ONCE = 5000

logger = logging.getLogger(__name__)


@transaction.atomic
def process_next_events() -> None:
    """Number a batch of events and raise their alerts, in one transaction, so that each does both exactly once."""
    events = number_next_batch()
    destinations = list(Destination.objects.filter(enabled=True))
    wanted = {kind for destination in destinations for kind in destination.kinds}
    found = list(_drafts([event for event in events if event.kind in wanted]))
    seen = _seen_among([digest for _, draft in found for digest in draft.dedup_keys])
    stored = Alert.objects.filter(destination__in=destinations, topic__in={draft.topic for _, draft in found})
    waiting = {(alert.destination_id, alert.topic): alert for alert in stored}
    new_keys: dict[str, DedupKey] = {}
    for event, draft in found:
        is_new = not draft.dedup_keys <= seen
        if is_new:
            seen |= draft.dedup_keys
            expires_at = timezone.now() + draft.suppress_for
            new_keys |= {digest: DedupKey(digest=digest, expires_at=expires_at) for digest in draft.dedup_keys}
        for destination in (each for each in destinations if event.kind in each.kinds):
            key = (destination.pk, draft.topic)
            if is_new:
                alert = waiting.setdefault(key, Alert(destination=destination, topic=draft.topic, kind=event.kind))
                alert.urgency, alert.content = draft.urgency, _content(event, draft)
            if key in waiting:
                waiting[key].occurrences += 1
    stored.delete()
    Alert.objects.bulk_create(waiting.values())
    DedupKey.objects.bulk_create(
        new_keys.values(), update_conflicts=True, unique_fields=["organisation", "digest"], update_fields=["expires_at"]
    )


def _drafts(events: list[Event]) -> Iterator[tuple[Event, AlertDraft]]:
    for event in events:
        try:
            yield event, msgspec.convert(event.details, ALERT_RULES[event.kind]).draft(event.subject)
        except msgspec.ValidationError as error:
            # Raising would hold up the feed, and every later alert, for good.
            logger.error("Event %s (%s) raises no alert: %s", event.pk, event.kind, error)


def _seen_among(dedup_keys: list[str]) -> set[str]:
    current = DedupKey.objects.filter(expires_at__gt=timezone.now()).values_list("digest", flat=True)
    starts = range(0, len(dedup_keys), _KEYS_AT_ONCE)
    return {key for start in starts for key in current.filter(digest__in=dedup_keys[start : start + _KEYS_AT_ONCE])}


def _content(event: Event, draft: AlertDraft) -> dict[str, Any]:
    return {
        "title": _shortened(draft.title, _MAX_TITLE_LENGTH),
        "text": _shortened(draft.text, _MAX_TEXT_LENGTH),
        "page": draft.page,
        "event": {
            "position": event.position,
            "at": event.at.isoformat(),
            "kind": event.kind,
            "actor": event.actor,
            "subject": event.subject,
            "details": event.details,
        },
    }


def _shortened(text: str, length: int) -> str:
    line = one_line(text)
    return line if len(line) <= length else line[: length - 1] + "…"


def compose_due_messages() -> None:
    """Put each destination's waiting alerts into messages, once they have had time to gather."""
    for destination in Destination.objects.filter(enabled=True):
        if _is_due(destination):
            _compose(destination)


def compose_test(destination: Destination) -> Delivery:
    """Queue a test message for a destination."""
    summary = "A test from Fleetlens"
    return _message(destination, Delivery.TEST, summary, alerts=[], counts={}, page="alerts")


def _is_due(destination: Destination) -> bool:
    now = timezone.now()
    gathered = destination.alerts.filter(created_at__lte=now - GATHERING_TIME)
    if not gathered.exists():
        return False
    if not destination.deliveries.filter(type=Delivery.DIGEST, created_at__gt=now - TIME_BETWEEN_DIGESTS).exists():
        return True
    return (
        gathered.filter(urgency__gte=CRITICAL_URGENCY).exists()
        and _messages_this_hour(destination) < MAX_MESSAGES_TO_HURRY
    )


def _messages_this_hour(destination: Destination) -> int:
    this_hour = destination.deliveries.filter(created_at__gt=timezone.now() - timedelta(hours=1))
    return this_hour.exclude(type=Delivery.TEST).count()


@transaction.atomic
def _compose(destination: Destination) -> None:
    lock_feed()
    waiting = destination.alerts.all()
    counts = dict(waiting.values_list("kind").annotate(Count("pk")).order_by("kind"))
    total, worst = sum(counts.values()), list(waiting.order_by("-urgency", "pk")[:MAX_LISTED])
    singles_left = MAX_SINGLES_AN_HOUR - _messages_this_hour(destination)
    if total > max(0, min(MAX_SINGLES_AT_ONCE, singles_left)):
        summary = f"Digest of {total:,} alert{'' if total == 1 else 's'}"
        if critical := waiting.filter(urgency__gte=CRITICAL_URGENCY).count():
            summary += f", {critical:,} Critical"
        _message(destination, Delivery.DIGEST, summary, worst, counts, page="")
    else:
        for alert in worst:
            _message(destination, alert.kind, str(alert), [alert], {alert.kind: 1}, alert.content["page"])
    waiting.delete()


def _message(
    destination: Destination, type: str, summary: str, alerts: list[Alert], counts: dict[str, int], page: str
) -> Delivery:
    slug = destination.organisation.slug

    def link(page: str) -> str | None:
        return f"{settings.PUBLIC_URL}/o/{slug}/{page}" if settings.PUBLIC_URL else None

    def listed(alert: Alert) -> dict[str, Any]:
        content = {name: alert.content[name] for name in ("title", "text", "event")}
        return content | {"url": link(alert.content["page"]), "occurrences": alert.occurrences}

    data = {"organisation": slug, "url": link(page), "counts": counts, "alerts": [listed(each) for each in alerts]}
    return destination.deliveries.create(type=type, summary=summary, data=data)
