"""The daily pass, which prunes each organisation's tables a few seconds at a time."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import NamedTuple

from celery import shared_task
from django.contrib.sessions.models import Session
from django.core.cache import cache
from django.db import IntegrityError
from django.utils import timezone

from alerts.deliveries import delete_deliveries_before
from console.operations.retention.batches import BATCH_SIZE
from console.operations.retention.laptops import delete_long_retired
from console.operations.retention.rules import RETENTION_RULES, history_begins
from jobs.sweep import for_each_organisation, time_slice
from rollups.trends.recording import prune_trends
from tenants.context import tenant
from tenants.models import Organisation, Submission

SECONDS_PER_TURN = 3
BETWEEN_PASSES = timedelta(days=1)

logger = logging.getLogger(__name__)

# Takes when history begins and an id, does one batch, and returns the id to carry on after, or None at its end.
PruningStep = Callable[[datetime, int], int | None]


class PruningCursor(NamedTuple):
    """How far an organisation's daily pass has come. It is kept in the cache: losing it only costs an early pass."""

    due_at: datetime
    step: int = 0
    after: int = 0


def _until_none_left(prune: Callable[[datetime], int]) -> PruningStep:
    return lambda begins, _: 0 if prune(begins) else None


_STEPS: tuple[PruningStep, ...] = (
    delete_long_retired,
    _until_none_left(lambda begins: prune_trends(begins.date())),
    _until_none_left(delete_deliveries_before),
    *RETENTION_RULES,
)


@shared_task(name="retention.sweep")
def sweep() -> None:
    """Delete expired sessions and submissions, and start a turn of each daily pass that is due."""
    expired = Session.objects.filter(expire_date__lt=timezone.now()).values_list("pk", flat=True)
    Session.objects.filter(pk__in=list(expired[:BATCH_SIZE])).delete()
    Submission.objects.expired().delete()
    for_each_organisation(_sweep_one)


def _sweep_one(organisation_id: int) -> None:
    if pruning_is_due(organisation_id):
        prune_history.delay(organisation_id)


@shared_task(name="retention.forget")
def prune_history(organisation_id: int) -> None:
    if Organisation.objects.filter(pk=organisation_id).exists():
        continue_pruning(organisation_id)


def pruning_is_due(organisation_id: int) -> bool:
    return _stored_cursor(organisation_id).due_at <= timezone.now()


def continue_pruning(organisation_id: int) -> None:
    """Take an organisation's daily pass further, for one turn."""
    cursor = _stored_cursor(organisation_id)
    for _ in time_slice(SECONDS_PER_TURN):
        if cursor.due_at > timezone.now():
            break
        try:
            with tenant(organisation_id):
                cursor = _advance(cursor)
        except IntegrityError:
            logger.warning("A row came into use while it was being deleted. The next turn looks again.", exc_info=True)
            break
    cache.set(_key(organisation_id), tuple(cursor), timeout=2 * BETWEEN_PASSES.total_seconds())


def _advance(cursor: PruningCursor) -> PruningCursor:
    if cursor.step >= len(_STEPS):
        return PruningCursor(due_at=timezone.now() + BETWEEN_PASSES)
    after = _STEPS[cursor.step](history_begins(), cursor.after)
    return cursor._replace(step=cursor.step + 1, after=0) if after is None else cursor._replace(after=after)


def _stored_cursor(organisation_id: int) -> PruningCursor:
    return PruningCursor(*cache.get(_key(organisation_id), [timezone.now()]))


def _key(organisation_id: int) -> str:
    return f"retention.place.{organisation_id}"
