"""Working through an organisation's jobs, one stage at a time."""

import logging
from collections.abc import Callable
from functools import partial

from django.db import transaction
from django.utils import timezone

from jobs import queue
from jobs.locks import lock_pipeline
from jobs.models import Job
from jobs.queue import NewJobs, enqueue
from jobs.sweep import time_slice
from rollups.stages import conditions, configurations, laptops
from rollups.totals import company
from tenants.context import tenant

# How long a stage runs before it gives way to later stages and to other organisations.
SECONDS_PER_STAGE = 5
# The stages that run policies before they take the lock.
_RUN_OUTSIDE_LOCK = (Job.Stage.CONDITION, Job.Stage.CONFIGURATION)

logger = logging.getLogger(__name__)

# Takes the subjects that are still to be stored, and returns the jobs that follow from them.
StoreResults = Callable[[frozenset[int]], NewJobs]


def run_stage(organisation_id: int, stage: Job.Stage) -> bool:
    """Work through a stage's due jobs for a few seconds, and return whether time ran out first."""
    started_at = timezone.now()
    for _ in time_slice(SECONDS_PER_STAGE):
        with tenant(organisation_id):
            batch = queue.claim_batch(stage, made_before=started_at)
        if batch is None:
            return False
        try:
            commit_batch(organisation_id, batch, prepare(organisation_id, batch))
        except Exception:
            logger.exception("Stage %s failed for %s", stage.label, sorted(batch.subject_ids))
    return True


def commit_batch(organisation_id: int, batch: queue.Batch, store: StoreResults) -> None:
    """Store a batch's results, delete its jobs and enqueue those that follow, in one transaction."""
    with tenant(organisation_id), transaction.atomic():
        lock_pipeline()
        subject_ids = queue.clear(batch)
        if batch.stage in _RUN_OUTSIDE_LOCK:
            subject_ids -= queue.requeue_overtaken(batch, subject_ids)
        if subject_ids:
            enqueue(store(subject_ids), since=batch.since)


def prepare(organisation_id: int, batch: queue.Batch) -> StoreResults:
    """Run policies, which is slow, outside the lock and any transaction. Return the function that stores the rest."""
    match batch.stage:
        case Job.Stage.CONDITION:
            return partial(conditions.store_policy_runs, conditions.try_conditions(organisation_id, batch.subject_ids))
        case Job.Stage.CONFIGURATION:
            verdicts = configurations.evaluate_configurations(organisation_id, batch.subject_ids)
            return lambda subject_ids: configurations.store_verdicts(
                {pk: verdicts[pk] for pk in subject_ids & verdicts.keys()}
            )
        case Job.Stage.RESCORE:
            return configurations.rescore_configurations
        case Job.Stage.LAPTOP:
            return partial(laptops.process_laptops, since=batch.since)
        case Job.Stage.COMPANY:
            return lambda _: company.score_company(timezone.now().date())
        case Job.Stage.REACH:
            return partial(laptops.measure_blast_radii, since=batch.since)
        case Job.Stage.REVIEW:
            return laptops.review_tools
