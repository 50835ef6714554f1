"""The two locks on an organisation's pipeline.

The database lock keeps totals right: they have one writer at a time. The lease keeps workers fair: an organisation
fills one worker and one place in the queue, however long its burst. Totals stay right without the lease, so it is
only a key in Redis that expires by itself.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from celery.signals import worker_init
from django.conf import settings
from kombu.exceptions import OperationalError
from redis import RedisError

from jobs.wake_up import brokers_redis
from tenants.context import current_organisation_id
from tenants.models import Organisation

# For one task, or its wait in the queue. After this its worker counts as dead.
_LEASE_SECONDS = 30

logger = logging.getLogger(__name__)


def lock_pipeline() -> None:
    """Wait for the organisation's lock, so that this transaction sees all that the last writer of totals stored.

    This kind of lock leaves foreign keys to the organisation free, so reports never wait for it.
    """
    Organisation.objects.select_for_update(no_key=True).get(pk=current_organisation_id())


def lock_pipeline_if_free() -> bool:
    """Take the lock without waiting, so that a worker serves other organisations during one's import or recount."""
    unless_held = Organisation.objects.select_for_update(no_key=True, skip_locked=True)
    return bool(unless_held.filter(pk=current_organisation_id()).values_list("pk"))


def acquire_lease(organisation_id: int) -> bool:
    """Take the organisation's lease, or return False if a worker holds it."""
    return _set_lease(organisation_id, nx=True)


@contextmanager
def renewing_lease(organisation_id: int) -> Iterator[None]:
    """Renew the lease before and after a task's work, and release it if the work fails."""
    _set_lease(organisation_id)
    try:
        yield
    except Exception:
        release_lease(organisation_id)
        raise
    _set_lease(organisation_id)


def release_lease(organisation_id: int) -> None:
    if settings.REDIS_URL:
        with brokers_redis() as redis:
            redis.delete(_key(organisation_id))


@worker_init.connect
def release_all_leases(**_: Any) -> None:
    """Free every lease when a worker starts, since it may replace one that died holding some."""
    try:
        with brokers_redis() as redis:
            for key in redis.scan_iter(_key("*")):
                redis.delete(key)
    except (OperationalError, RedisError) as error:
        logger.warning("The broker is unreachable, so earlier leases are left to expire: %s", error)


def _set_lease(organisation_id: int, *, nx: bool = False) -> bool:
    if not settings.REDIS_URL:
        return True
    with brokers_redis() as redis:
        return bool(redis.set(_key(organisation_id), 1, nx=nx, ex=_LEASE_SECONDS))


def _key(organisation: int | str) -> str:
    return f"fleetlens:turn:{organisation}"
