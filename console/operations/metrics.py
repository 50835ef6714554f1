"""Prometheus metrics. They are read from the database at each scrape, so every web server gives the same."""

from collections.abc import Iterator

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily, InfoMetricFamily, Metric
from prometheus_client.registry import Collector

import scanner
from console.operations.heartbeat import last_successes
from jobs.models import Job
from tenants.context import tenant
from tenants.models import Organisation


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    if not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"):
        message = "Send the value of FLEETLENS_METRICS_TOKEN as a bearer token.\n"
        return HttpResponse(message, "text/plain", status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(_Installation()), CONTENT_TYPE_PLAIN_0_0_4)


class _Installation(Collector):
    def collect(self) -> Iterator[Metric]:
        yield InfoMetricFamily("fleetlens_build", "The version that is running.", {"version": scanner.__version__})
        yield from _backlogs()
        yield _heartbeats()


def _backlogs() -> list[Metric]:
    pending = _gauge("marks_pending", "Work that is not in the scores yet, set aside or not.", "organisation")
    set_aside = _gauge("marks_set_aside", "Work that failed too often to be tried again.", "organisation")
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
