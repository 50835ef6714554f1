"""Adding jobs to the queue, claiming a batch of them, and clearing those that are done."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection, transaction
from django.db.models import F, Min, QuerySet
from django.utils import timezone

from jobs.locks import lock_pipeline_if_free
from jobs.models import Job, JobQuerySet
from jobs.wake_up import wake_pipeline
from tenants.bulk import insert
from tenants.context import current_organisation_id

BATCH_SIZE = 200
MAX_JOBS_PER_BATCH = 10_000
FIRST_RETRY_AFTER = timedelta(seconds=5)

# The ids of the subjects that each stage must compute again.
NewJobs = dict[Job.Stage, Iterable[int]]


@dataclass(frozen=True)
class Batch:
    """The jobs of one stage that a worker has claimed."""

    stage: Job.Stage
    subject_ids: frozenset[int]
    # Exactly the jobs that were there before the work began. One enqueued since then outlives this batch.
    job_ids: tuple[int, ...]
    since: datetime


def enqueue(jobs: NewJobs, *, since: datetime | None = None) -> None:
    """Add a job for each subject, in the transaction that makes it stale. This only inserts, so writers never wait.

    The ids of a `values_list` stay in the database, however many they are.
    """
    now = timezone.now()
    common = {"since": since or now, "due_at": now, "attempts": 0}
    rows = []
    for stage, subject_ids in jobs.items():
        if isinstance(subject_ids, QuerySet):
            _insert_selected(
                subject_ids, {"stage": stage.value, "organisation_id": current_organisation_id(), **common}
            )
        else:
            rows += [{"stage": stage.value, "subject_id": pk, **common} for pk in set(subject_ids)]
    insert(Job, rows)


def enqueue_for_new_rules(jobs: NewJobs) -> None:
    """Enqueue what a changed policy, exception or advisory makes stale. Call it under the pipeline's lock.

    A worker may be evaluating other configurations by the old rules at this moment, so those are enqueued again too.
    """
    claimed = Job.objects.filter(stage=Job.Stage.CONFIGURATION, attempts__gt=0)
    enqueue({Job.Stage.CONFIGURATION: claimed.subject_ids()})
    enqueue(jobs)
    wake_pipeline()


def claim_batch(stage: Job.Stage, made_before: datetime) -> Batch | None:
    """Claim the oldest due jobs of a stage. Return None if there are none, or if the pipeline is locked."""
    due = Job.objects.due().filter(stage=stage, due_at__lte=made_before).order_by("pk")
    return _claim(stage, due) if due.values_list("pk")[:1] else None


def clear(batch: Batch) -> frozenset[int]:
    """Delete a batch's jobs, and return the subjects to store: another worker may have finished some meanwhile."""
    jobs = Job.objects.filter(pk__in=batch.job_ids)
    unfinished = frozenset(jobs.subject_ids())
    jobs.delete()
    return unfinished


def requeue_overtaken(batch: Batch, cleared: frozenset[int]) -> frozenset[int]:
    """Requeue and return the subjects that were enqueued again during the work, whose results are already stale."""
    overtaken = frozenset(Job.objects.filter(stage=batch.stage, subject_id__in=cleared).subject_ids())
    enqueue({batch.stage: overtaken}, since=batch.since)
    return overtaken


def retry_everything() -> None:
    """Give every failed job its attempts back, as after an upgrade. Call it under the pipeline's lock."""
    # Without their attempts, a later edit could not tell which configurations a worker has claimed.
    enqueue_for_new_rules({})
    Job.objects.filter(attempts__gt=0).update(attempts=0, due_at=timezone.now())


@transaction.atomic
def _claim(stage: Job.Stage, due: JobQuerySet) -> Batch | None:
    if not lock_pipeline_if_free():
        return None
    # What has failed before goes alone, so that it cannot take others down with it again.
    subject_ids = frozenset(due.filter(attempts=0).subject_ids()[:BATCH_SIZE] or due.subject_ids()[:1])
    if not subject_ids:
        return None
    jobs = Job.objects.filter(stage=stage, subject_id__in=subject_ids)
    job_ids = tuple(jobs.order_by("pk").values_list("pk", flat=True)[:MAX_JOBS_PER_BATCH])
    least = Job.objects.filter(pk__in=job_ids).aggregate(since=Min("since"), attempts=Min("attempts"))
    retry_at = timezone.now() + FIRST_RETRY_AFTER * 2 ** least["attempts"]
    # The attempt is counted before the work starts, so that a job which kills its worker fails in the end too.
    Job.objects.due().filter(pk__in=job_ids).update(attempts=F("attempts") + 1, due_at=retry_at)
    return Batch(stage, subject_ids, job_ids, least["since"])


def _insert_selected(subject_ids: QuerySet[Any], columns: dict[str, Any]) -> None:
    try:
        select, parameters = subject_ids.order_by().distinct().query.sql_with_params()
    except EmptyResultSet:
        return
    fields = {field.attname: field for field in Job._meta.fields}
    values = [fields[name].get_db_prep_save(value, connection) for name, value in columns.items()]
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {Job._meta.db_table} ({', '.join(columns)}, subject_id) "
            f"SELECT {'%s, ' * len(columns)} subjects.* FROM ({select}) AS subjects",
            [*values, *parameters],
        )
