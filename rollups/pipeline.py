"""Working through an organisation's marks, one stage at a time."""

import logging
from collections.abc import Callable
from datetime import datetime
from functools import partial

from django.db import transaction
from django.utils import timezone

from governance.reviews import compare_with_allows, cover_upgrades, tools_to_compare
from inventory.upgrades import recent_changes
from jobs import queue
from jobs.locks import lock_pipeline
from jobs.models import Job
from jobs.queue import NewJobs, enqueue
from jobs.sweep import time_slice
from reach.blast_radii import update_blast_radii
from rollups.stages import conditions, configurations, laptops
from rollups.totals import company
from tenants.context import tenant

# Then it gives way, to later stages and to other organisations.
SECONDS_PER_STAGE = 5
# These run policies before they take the lock.
_PREPARED = (Job.Stage.CONDITION, Job.Stage.CONFIGURATION)

logger = logging.getLogger(__name__)

Store = Callable[[frozenset[int]], NewJobs]


def _update_radii(laptop_ids: frozenset[int], since: datetime) -> NewJobs:
    changes = recent_changes(laptop_ids, since)
    update_blast_radii(laptop_ids, changes)
    cover_upgrades(changes.by_upgrade)
    # A supplied tool list changes capabilities and no finding, so only this stage hears of it.
    return {Job.Stage.REVIEW: tools_to_compare(laptop_ids)}


def _review(tool_ids: frozenset[int]) -> NewJobs:
    compare_with_allows(tool_ids)
    return {}


def run_stage(organisation_id: int, stage: Job.Stage) -> bool:
    """True if it gave way before it was done."""
    started_at = timezone.now()
    for _ in time_slice(SECONDS_PER_STAGE):
        with tenant(organisation_id):
            batch = queue.claim_batch(stage, made_before=started_at)
        if batch is None:
            return False
        try:
            finish(organisation_id, batch, prepare(organisation_id, batch))
        except Exception:
            logger.exception("Stage %s failed for %s", stage.label, sorted(batch.subject_ids))
    return True


def finish(organisation_id: int, batch: queue.Batch, store: Store) -> None:
    with tenant(organisation_id), transaction.atomic():
        lock_pipeline()
        subject_ids = queue.clear(batch)
        if batch.stage in _PREPARED:
            subject_ids -= queue.requeue_overtaken(batch, subject_ids)
        if subject_ids:
            enqueue(store(subject_ids), since=batch.since)


def prepare(organisation_id: int, batch: queue.Batch) -> Store:
    """Does the slow work, which is running policies, before the lock and outside any transaction."""
    match batch.stage:
        case Job.Stage.CONDITION:
            return partial(conditions.store_trials, conditions.try_conditions(organisation_id, batch.subject_ids))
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
            return partial(_update_radii, since=batch.since)
        case Job.Stage.REVIEW:
            return _review
