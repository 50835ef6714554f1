from celery import shared_task
from django.contrib.sessions.models import Session
from django.utils import timezone

from console.operations.retention.daily_pass import is_due, take_turn
from console.operations.retention.rows import BATCH_SIZE
from jobs.sweep import for_each_organisation
from tenants.models import Organisation
from tenants.submissions import prune_submissions


@shared_task(name="retention.sweep")
def sweep() -> None:
    expired = Session.objects.filter(expire_date__lt=timezone.now()).values_list("pk", flat=True)
    Session.objects.filter(pk__in=list(expired[:BATCH_SIZE])).delete()
    prune_submissions()
    for_each_organisation(_sweep_one)


def _sweep_one(organisation_id: int) -> None:
    if is_due(organisation_id):
        forget.delay(organisation_id)


@shared_task(name="retention.forget")
def forget(organisation_id: int) -> None:
    if Organisation.objects.filter(pk=organisation_id).exists():
        take_turn(organisation_id)
