from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple, Self

from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.utils import timezone

from inventory.models import bulky_laptop_fields
from reach.models import AgentReach, Setup
from scoring.assessment.answers import Answers, read_answers
from scoring.assessment.questions import QUESTIONS
from scoring.assessment.red_flags import AssessmentLevel
from scoring.assessment.result import AssessmentResult
from tenants import audit
from tenants.events import EventType
from tenants.models import TenantManager, TenantRow

MAX_NAME_LENGTH = 200
MAX_NOTE_LENGTH = 2000


class RevisionChange(NamedTuple):
    """An answer, name or owner that a revision changed."""

    subject: str
    before: str
    after: str


class AssessmentContent(TenantRow):
    """The answers and score that an assessment shares with each of its revisions."""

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


class AssessmentQuerySet(models.QuerySet["Assessment"]):
    def worst_first(self) -> Self:
        """List the assessments with their agents, which is all that the register shows."""
        rows = self.select_related("setup", "agent__setup", "agent__tool", "agent__laptop")
        return rows.defer(*bulky_laptop_fields("agent__laptop__")).order_by("-level", "-score", "pk")


AssessmentManager = TenantManager.from_queryset(AssessmentQuerySet)


class Assessment(AssessmentContent):
    """An agent's entry in the register. It repeats its latest revision, so that the register is one table."""

    agent = models.ForeignKey(AgentReach, models.PROTECT, null=True, related_name="+")
    # The agent's set-up when it was last answered for. What that already contradicted needs no review.
    setup = models.ForeignKey(Setup, models.PROTECT, null=True, related_name="+")
    archived_at = models.DateTimeField(null=True)

    objects: ClassVar[AssessmentManager["Assessment"]] = AssessmentManager()

    @transaction.atomic
    def save_revision(
        self,
        answers: Answers,
        *,
        name: str,
        owner: str,
        actor: str,
        note: str = "",
        revision: int | None = None,
        seen: Setup | None = None,
    ) -> "Assessment":
        """Save the first or next revision, which also ends an archiving, and return the assessment as saved.

        `revision` is the one that its author started from, and `seen` the agent's set-up that they were shown, so that
        neither a colleague's work nor a scan in between is passed over unseen. Both default to the present.
        """
        latest = Assessment.objects.select_for_update().get(pk=self.pk) if self.pk else None
        if latest and revision not in (None, latest.revision):
            message = f"{latest.author} has saved revision {latest.revision} in the meantime."
            raise ValidationError({"revision": message})
        result = AssessmentResult(answers)
        content = {
            "revision": latest.revision + 1 if latest else 1,
            "name": name,
            "owner": owner,
            "note": note,
            "stored_answers": answers.as_json(),
            "score": result.score,
            "level": result.level,
            "author": actor,
            "saved_at": timezone.now(),
        }
        setup = (seen or self.agent.setup or self.setup) if self.agent else None
        saved = Assessment(pk=self.pk, agent=self.agent, setup=setup, **content)
        saved.save()
        Revision.objects.create(assessment=saved, **content)
        details = {"revision": saved.revision, "owner": owner, "score": str(result.score), "level": str(result.level)}
        if latest and latest.archived_at:
            details |= {"before": {"archived": True}, "after": {"archived": False}}
        action = EventType.ASSESSMENT_REVISED if latest else EventType.ASSESSMENT_SAVED
        audit.record(actor, action, saved, assessment=saved.pk, **details)
        return saved

    @transaction.atomic
    def archive(self, *, actor: str) -> None:
        """Take the assessment out of the register, unless it already is. Its revisions are kept."""
        if Assessment.objects.filter(pk=self.pk, archived_at=None).update(archived_at=timezone.now()):
            audit.record(actor, EventType.ASSESSMENT_ARCHIVED, self, assessment=self.pk, revision=self.revision)
        self.refresh_from_db(fields=["archived_at"])

    def history(self) -> list[tuple["Revision", list[RevisionChange]]]:
        """Return the revisions, newest first, each with what it changed."""
        revisions = list(self.revisions.all())
        return [*((later, later.changes_since(earlier)) for later, earlier in pairwise(revisions)), (revisions[-1], [])]


class Revision(AssessmentContent):
    """One saved version of an assessment. It never changes."""

    assessment = models.ForeignKey(Assessment, models.CASCADE, related_name="revisions", db_index=False)

    class Meta:
        ordering = ["-revision"]
        constraints = [models.UniqueConstraint(fields=["assessment", "revision"], name="one_revision_per_number")]

    def changes_since(self, earlier: "Revision") -> list[RevisionChange]:
        before, after = earlier._by_title(), self._by_title()
        return [RevisionChange(title, before[title], now) for title, now in after.items() if now != before[title]]

    def _by_title(self) -> dict[str, str]:
        answers = {each.title: str(self.answers.to(each) or "not counted") for each in QUESTIONS.values()}
        return {"Name": self.name, "Owner": self.owner, **answers}
