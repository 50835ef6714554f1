"""The feed for a SIEM: events in one order without gaps, so that a reader's cursor skips none and repeats none."""

from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from alerts.models import EventSequence
from tenants.models import Event

BATCH_SIZE = 500


@dataclass(frozen=True)
class FeedPage:
    events: list[Event]
    cursor: int
    # Positions up to the cursor whose events were deleted before this reader came for them.
    missed: int
    has_more: bool


def lock_feed() -> EventSequence:
    """Lock the organisation's feed, and with it all of this app's tables, until the transaction ends."""
    return EventSequence.objects.select_for_update().get_or_create()[0]


def unnumbered() -> QuerySet[Event]:
    """Return the events that have no position in the feed yet."""
    return Event.objects.filter(position=None)


def number_next_batch() -> list[Event]:
    """Give the next events their positions. Call it in a transaction.

    It sees only committed events, so one that commits late gets a later position.
    """
    feed = lock_feed()
    events = list(unnumbered().order_by("pk")[:BATCH_SIZE])
    for event in events:
        feed.last_position += 1
        event.position = feed.last_position
    Event.objects.bulk_update(events, ["position"])
    feed.save()
    return events


def last_position() -> int:
    return EventSequence.objects.values_list("last_position", flat=True).first() or 0


def latest(count: int) -> QuerySet[Event]:
    """List the events at the last so many positions, newest first."""
    return Event.objects.filter(position__gt=last_position() - count).order_by("-position")


def read(after: int | None, size: int) -> FeedPage:
    """Read a page of the feed after a cursor or, without one, from the oldest event that is kept."""
    end = last_position()  # first, so that whatever is numbered meanwhile is left whole for the next page
    if after is not None and after > end:
        raise ValidationError(
            {"after": f"The feed ends at {end}. This cursor is another organisation's, or from before a restore."}
        )
    found = list(Event.objects.filter(position__gt=after or 0, position__lte=end).order_by("position")[: size + 1])
    events, has_more = found[:size], len(found) > size
    cursor = (events[-1].position or 0) if has_more else end
    return FeedPage(events, cursor, missed=0 if after is None else cursor - after - len(events), has_more=has_more)
