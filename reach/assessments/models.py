from functools import cached_property
from typing import Any

from django.db import models

from reach.models import AgentReach, Setup
from scoring.assessment.answers import Answers, read_answers
from scoring.assessment.red_flags import AssessmentLevel
from scoring.assessment.result import AssessmentResult
from tenants.models import TenantRow

MAX_NAME_LENGTH = 200
MAX_NOTE_LENGTH = 2000


class AssessmentContent(TenantRow):
    """What one saving holds."""

    revision = models.PositiveIntegerField()
    name = models.CharField(max_length=MAX_NAME_LENGTH)
    owner = models.CharField(max_length=MAX_NAME_LENGTH)
    note = models.TextField(blank=True)
    stored_answers: models.JSONField[dict[str, Any]] = models.JSONField()
    score = models.PositiveSmallIntegerField()
    level = models.PositiveSmallIntegerField(choices=[(level.value, str(level)) for level in AssessmentLevel])
    author = models.TextField()
    saved_at = models.DateTimeField()

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    @cached_property
    def answers(self) -> Answers:
        return read_answers(self.stored_answers)

    @cached_property
    def result(self) -> AssessmentResult:
        return AssessmentResult(self.answers)


class Assessment(AssessmentContent):
    """An entry of the register. It repeats its latest revision, so that the register is one table."""

    agent = models.ForeignKey(AgentReach, models.PROTECT, null=True, related_name="+")
    # The agent's, as it was last answered for. What that already contradicted needs no review.
    setup = models.ForeignKey(Setup, models.PROTECT, null=True, related_name="+")
    archived_at = models.DateTimeField(null=True)


class Revision(AssessmentContent):
    assessment = models.ForeignKey(Assessment, models.CASCADE, related_name="revisions", db_index=False)

    class Meta:
        ordering = ["-revision"]
        constraints = [models.UniqueConstraint(fields=["assessment", "revision"], name="one_revision_per_number")]
