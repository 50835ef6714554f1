"""Going through an organisation's tables once a day, a few seconds at a time."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import NamedTuple

from django.core.cache import cache
from django.db import IntegrityError
from django.utils import timezone

from alerts.deliveries import delete_deliveries_before
from console.operations.retention.laptops import delete_long_retired
from console.operations.retention.period import history_begins
from console.operations.retention.rules import RULES
from jobs.sweep import time_slice
from rollups.trends.recording import prune_trends
from tenants.context import tenant

SECONDS_PER_TURN = 3
BETWEEN_PASSES = timedelta(days=1)

logger = logging.getLogger(__name__)

# Takes when history begins and an id, does one batch, and returns the id to carry on after, or None at its end.
Step = Callable[[datetime, int], int | None]


class Place(NamedTuple):
    """It is kept in the cache, since all that losing it costs is an early pass."""

    due_at: datetime
    step: int = 0
    after: int = 0


def _until_none_left(forget: Callable[[datetime], int]) -> Step:
    return lambda begins, _: 0 if forget(begins) else None


_STEPS: tuple[Step, ...] = (
    delete_long_retired,
    _until_none_left(lambda begins: prune_trends(begins.date())),
    _until_none_left(delete_deliveries_before),
    *RULES,
)


def is_due(organisation_id: int) -> bool:
    return _place(organisation_id).due_at <= timezone.now()


def take_turn(organisation_id: int) -> None:
    place = _place(organisation_id)
    for _ in time_slice(SECONDS_PER_TURN):
        if place.due_at > timezone.now():
            break
        try:
            with tenant(organisation_id):
                place = _advance(place)
        except IntegrityError:
            logger.warning("A row came into use while it was being deleted. The next turn looks again.", exc_info=True)
            break
    cache.set(_key(organisation_id), tuple(place), timeout=2 * BETWEEN_PASSES.total_seconds())


def _advance(place: Place) -> Place:
    if place.step >= len(_STEPS):
        return Place(due_at=timezone.now() + BETWEEN_PASSES)
    after = _STEPS[place.step](history_begins(), place.after)
    return Place(place.due_at, place.step + 1) if after is None else Place(place.due_at, place.step, after)


def _place(organisation_id: int) -> Place:
    return Place(*cache.get(_key(organisation_id), [timezone.now()]))


def _key(organisation_id: int) -> str:
    return f"retention.place.{organisation_id}"
