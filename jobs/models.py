from datetime import datetime, timedelta
from typing import ClassVar, NamedTuple, Self

from django.db import models
from django.db.models import Count, Min, Q
from django.utils import timezone

from tenants.models import TenantManager, TenantRow

#: Attempts at a job before it is set aside.
MAX_ATTEMPTS = 5
OVERDUE_AFTER = timedelta(minutes=5)


class Backlog(NamedTuple):
    """How far behind an organisation's scores are. All that was accepted before `computed_at` is in them."""

    pending: int
    failed: int
    computed_at: datetime

    @property
    def is_overdue(self) -> bool:
        return self.computed_at < timezone.now() - OVERDUE_AFTER


class JobQuerySet(models.QuerySet["Job"]):
    def due(self) -> Self:
        return self.filter(due_at__lte=timezone.now(), attempts__lt=MAX_ATTEMPTS)

    def subject_ids(self) -> "models.QuerySet[Job, int]":
        return self.values_list("subject_id", flat=True)

    def backlog(self) -> Backlog:
        """Count the jobs that wait. Call this before reading a total, which is then at least as fresh as it says."""
        now = timezone.now()
        failed = Count("pk", filter=Q(attempts__gte=MAX_ATTEMPTS))
        jobs = self.aggregate(pending=Count("pk"), failed=failed, oldest=Min("since"))
        return Backlog(jobs["pending"], jobs["failed"], computed_at=jobs["oldest"] or now)


JobManager = TenantManager.from_queryset(JobQuerySet)


class Job(TenantRow):
    """One thing that the pipeline must compute again, such as a laptop's score. It is deleted when that is done.

    Jobs are rows of their own, and not flags on their subjects: many laptops share a popular tool, and a flag there
    would make their reports wait for one another.
    """

    class Stage(models.IntegerChoices):
        CONDITION = 0
        CONFIGURATION = 1
        # A configuration's score alone, from the findings that it has.
        RESCORE = 2
        LAPTOP = 3
        COMPANY = 4
        REACH = 5
        REVIEW = 6

    stage = models.PositiveSmallIntegerField(choices=Stage)
    # The id of a policy, configuration, laptop or tool, as the stage needs.
    subject_id = models.BigIntegerField()
    # When the change that led to it was accepted, however many stages ago.
    since = models.DateTimeField()
    due_at = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveSmallIntegerField(default=0)

    objects: ClassVar[JobManager["Job"]] = JobManager()

    class Meta:
        db_table = "inventory_mark"
        indexes = [
            models.Index(fields=["organisation", "stage", "subject_id"], name="mark_subject"),
            models.Index(fields=["organisation", "stage", "id"], name="mark_oldest_first"),
        ]

    def __str__(self) -> str:
        return f"{self.get_stage_display()} {self.subject_id}"
