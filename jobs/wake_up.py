"""Telling the workers that an organisation has jobs. A call may be lost: the sweep finds them all the same."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from celery import current_app
from django.conf import settings
from django.db import transaction
from kombu.exceptions import OperationalError
from redis import Redis, RedisError

from tenants.context import current_organisation_id

FIRST_TASK = "rollups.evaluate"

# Reports that arrive within it are worked through together, which costs each of them far less.
_SECONDS_TO_GATHER = 1
# After this a wake-up call counts as lost, and another may be sent.
_SECONDS_TO_ANSWER = 10

logger = logging.getLogger(__name__)


def wake_pipeline() -> None:
    """Wake a worker once this transaction commits. The embedded worker needs no call, since it polls the jobs."""
    if settings.REDIS_URL:
        organisation_id = current_organisation_id()
        transaction.on_commit(lambda: send_wake_up(organisation_id))


def send_wake_up(organisation_id: int) -> None:
    """Send a wake-up call unless one is waiting, so that one organisation's burst cannot crowd out the others."""
    try:
        with brokers_redis() as redis:
            is_first = redis.set(_key(organisation_id), 1, nx=True, ex=_SECONDS_TO_ANSWER)
        if is_first:
            current_app.send_task(FIRST_TASK, args=[organisation_id], countdown=_SECONDS_TO_GATHER, retry=False)
    except (OperationalError, RedisError) as error:
        logger.warning("The broker is unreachable, so the next sweep will pick this work up: %s", error)


def answer_wake_up(organisation_id: int) -> None:
    """Allow the next wake-up call. Do this before reading the jobs, so that any enqueued later send one."""
    if settings.REDIS_URL:
        with brokers_redis() as redis:
            redis.delete(_key(organisation_id))


@contextmanager
def brokers_redis() -> Iterator[Redis]:
    with current_app.pool.acquire(block=True) as broker:
        yield broker.default_channel.client  # type: ignore[attr-defined]  # the stubs take it for a producer


def _key(organisation_id: int) -> str:
    return f"fleetlens:woken:{organisation_id}"
