from celery import shared_task
from django.utils import timezone

from jobs.sweep import for_each_organisation
from rollups.trends.recording import is_due, record_trends
from tenants.context import tenant


@shared_task(name="trends.sweep")
def sweep() -> None:
    for_each_organisation(_sweep_one)


def _sweep_one(organisation_id: int) -> None:
    if _is_due(organisation_id):
        record.delay(organisation_id)


@shared_task(name="trends.record")
def record(organisation_id: int) -> None:
    # Asked again, since messages that piled up in the queue would each start a pass.
    if _is_due(organisation_id):
        record_trends(organisation_id, timezone.now())


def _is_due(organisation_id: int) -> bool:
    with tenant(organisation_id):
        return is_due(timezone.now())
