"""The Celery tasks. A message says only which organisation to look at; the jobs say what to do."""

from celery import shared_task
from django.conf import settings
from django.utils import timezone

from governance.enforcement.statuses import process_expired_decisions
from jobs.locks import acquire_lease, release_lease, renewing_lease
from jobs.models import Job
from jobs.queue import enqueue
from jobs.sweep import for_each_organisation
from jobs.wake_up import FIRST_TASK, answer_wake_up, send_wake_up, wake_pipeline
from policies.exceptions import end_expired_exceptions
from rollups.models import CompanyRisk
from rollups.pipeline import run_stage
from rollups.totals.company import THE_COMPANY
from tenants.context import tenant


@shared_task(name=FIRST_TASK)
def evaluate(organisation_id: int) -> None:
    answer_wake_up(organisation_id)
    # The worker that holds the lease ends by looking for more work.
    if acquire_lease(organisation_id):
        _run_stages(organisation_id, Job.Stage.CONDITION, Job.Stage.CONFIGURATION)
        score.delay(organisation_id)


@shared_task(name="rollups.score")
def score(organisation_id: int) -> None:
    _run_stages(organisation_id, Job.Stage.RESCORE, Job.Stage.LAPTOP)
    roll_up.delay(organisation_id)


@shared_task(name="rollups.roll_up")
def roll_up(organisation_id: int) -> None:
    _run_stages(organisation_id, Job.Stage.COMPANY, Job.Stage.REACH, Job.Stage.REVIEW)
    release_lease(organisation_id)
    with tenant(organisation_id):
        if Job.objects.due().exists():
            wake_pipeline()


@shared_task(name="rollups.sweep")
def sweep() -> None:
    """Pick up retries and what a lost message left, act on expiries, and give each new day its row of history."""
    for_each_organisation(_sweep_one)


def _sweep_one(organisation_id: int) -> None:
    with tenant(organisation_id):
        end_expired_exceptions()
        process_expired_decisions()
        _enqueue_new_day()
        has_work = Job.objects.due().exists()
    if has_work:
        (send_wake_up if settings.REDIS_URL else evaluate.delay)(organisation_id)


def _run_stages(organisation_id: int, *stages: Job.Stage) -> None:
    with renewing_lease(organisation_id):
        for stage in stages:
            run_stage(organisation_id, stage)


def _enqueue_new_day() -> None:
    last_day = CompanyRisk.objects.history().values_list("day", flat=True).first()
    if last_day and last_day < timezone.now().date() and not Job.objects.filter(stage=Job.Stage.COMPANY).exists():
        enqueue({Job.Stage.COMPANY: [THE_COMPANY]})
