"""When each periodic task last succeeded. One success shows that the scheduler, the broker and a worker all run."""

import time
from datetime import datetime
from typing import TYPE_CHECKING, Any

from celery.signals import task_success
from django.conf import settings
from django.core.cache import cache
from django.utils import timezone

from jobs.models import OVERDUE_AFTER

if TYPE_CHECKING:
    from celery import Task

# The embedded worker sweeps twice a second, which is not worth a write each time.
_SECONDS_BETWEEN_WRITES = 30

_next_write_at: dict[str, float] = {}


@task_success.connect
def note_success(sender: "Task[..., Any]", **_: Any) -> None:
    if sender.name in settings.PERIODIC_TASKS and _next_write_at.get(sender.name, 0) <= time.monotonic():
        cache.set(_key(sender.name), timezone.now(), timeout=None)
        _next_write_at[sender.name] = time.monotonic() + _SECONDS_BETWEEN_WRITES


def last_successes() -> dict[str, datetime]:
    stored = cache.get_many(map(_key, settings.PERIODIC_TASKS))
    return {task: stored[_key(task)] for task in settings.PERIODIC_TASKS if _key(task) in stored}


def silent_since() -> datetime | None:
    """None while the jobs run, and before the first has."""
    latest = max(last_successes().values(), default=None)
    return latest if latest and latest < timezone.now() - OVERDUE_AFTER else None


def _key(task: str) -> str:
    return f"last-success:{task}"
