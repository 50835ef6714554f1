"""The heartbeat of the periodic tasks, and Prometheus metrics.

One task's success shows that the scheduler, the broker and a worker all run. Metrics are read from the database at each
scrape, so every web server gives the same.
"""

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

from collections.abc import Iterator

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily, InfoMetricFamily, Metric
from prometheus_client.registry import Collector

import scanner
from jobs.models import Job
from tenants.context import tenant
from tenants.models import Organisation

# The embedded worker sweeps twice a second, which is not worth a write each time.
_SECONDS_BETWEEN_WRITES = 30

_next_write_at: dict[str, float] = {}


@task_success.connect
def note_success(sender: "Task[..., Any]", **_: Any) -> None:
    """Record when a periodic task last succeeded."""
    if sender.name in settings.PERIODIC_TASKS and _next_write_at.get(sender.name, 0) <= time.monotonic():
        cache.set(_key(sender.name), timezone.now(), timeout=None)
        _next_write_at[sender.name] = time.monotonic() + _SECONDS_BETWEEN_WRITES


def last_successes() -> dict[str, datetime]:
    stored = cache.get_many(map(_key, settings.PERIODIC_TASKS))
    return {task: stored[_key(task)] for task in settings.PERIODIC_TASKS if _key(task) in stored}


def silent_since() -> datetime | None:
    """Return when a periodic task last succeeded, if that is too long ago. Before the first success, return None."""
    latest = max(last_successes().values(), default=None)
    return latest if latest and latest < timezone.now() - OVERDUE_AFTER else None


def _key(task: str) -> str:
    return f"last-success:{task}"


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    if not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"):
        message = "Send the value of FLEETLENS_METRICS_TOKEN as a bearer token.\n"
        return HttpResponse(message, "text/plain", status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(_DatabaseCollector()), CONTENT_TYPE_PLAIN_0_0_4)


class _DatabaseCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        yield InfoMetricFamily("fleetlens_build", "The version that is running.", {"version": scanner.__version__})
        yield from _backlogs()
        yield _heartbeats()


def _backlogs() -> list[Metric]:
    pending = _gauge("marks_pending", "Jobs that are not in the scores yet, set aside or not.", "organisation")
    set_aside = _gauge("marks_set_aside", "Jobs that failed too often to be tried again.", "organisation")
    age = _gauge("oldest_mark_age_seconds", "How far the scores are behind.", "organisation")
    for organisation in Organisation.objects.order_by("slug"):
        with tenant(organisation.pk):
            work = Job.objects.backlog()
        pending.add_metric([organisation.slug], work.pending)
        set_aside.add_metric([organisation.slug], work.failed)
        age.add_metric([organisation.slug], (timezone.now() - work.computed_at).total_seconds() if work.pending else 0)
    return [pending, set_aside, age]


def _heartbeats() -> Metric:
    gauge = _gauge("task_last_success_timestamp_seconds", "When a periodic task last succeeded; 0 if never.", "task")
    successes = last_successes()
    for task in settings.PERIODIC_TASKS:
        gauge.add_metric([task], successes[task].timestamp() if task in successes else 0)
    return gauge


def _gauge(name: str, meaning: str, label: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"fleetlens_{name}", meaning, labels=[label])
