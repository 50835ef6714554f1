from datetime import timedelta

from celery import shared_task
from django.db import transaction
from django.utils import timezone

from jobs.locks import lock_pipeline_if_free
from jobs.sweep import for_each_organisation, time_slice
from roster.coverage import recount_coverage
from roster.models import Coverage, Retirement, RosterUpload
from roster.retirements import retire_next_batch, run_rule
from tenants.context import tenant

_SECONDS_PER_ORGANISATION = 3
#: Longest delay before a silent laptop shows in the roster's count of those reporting.
_RECOUNT_EVERY = timedelta(minutes=15)


@shared_task(name="roster.sweep")
def sweep() -> None:
    """Prune uploads, recount coverage, run the rule for silent laptops, and carry on with large retirements."""
    for_each_organisation(_sweep_one)


def _sweep_one(organisation_id: int) -> None:
    _tidy(organisation_id)
    _retire_for_a_while(organisation_id)


def _tidy(organisation_id: int) -> None:
    with tenant(organisation_id):
        RosterUpload.objects.prune()
        if Coverage.objects.filter(counted_at__lt=timezone.now() - _RECOUNT_EVERY).exists():
            with transaction.atomic():
                if lock_pipeline_if_free():
                    recount_coverage()
    with tenant(organisation_id):
        run_rule()


def _retire_for_a_while(organisation_id: int) -> None:
    for _ in time_slice(_SECONDS_PER_ORGANISATION):
        with tenant(organisation_id):
            if (retirement := Retirement.objects.unfinished().first()) is None:
                return
            retire_next_batch(retirement.pk)
