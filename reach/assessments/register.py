"""Saving assessments, and reading them back with their history."""

from itertools import pairwise
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from inventory.models import bulky_laptop_fields
from reach.assessments.models import Assessment, Revision
from reach.models import Setup
from scoring.assessment.answers import Answers
from scoring.assessment.questions import QUESTIONS
from scoring.assessment.result import AssessmentResult
from tenants import audit


class RevisionChange(NamedTuple):
    subject: str
    before: str
    after: str


def assessments() -> QuerySet[Assessment]:
    """Worst first."""
    rows = Assessment.objects.select_related("setup", "agent__setup", "agent__tool", "agent__laptop")
    return rows.defer(*bulky_laptop_fields("agent__laptop__")).order_by("-level", "-score", "pk")


@transaction.atomic
def save_assessment(
    assessment: Assessment,
    answers: Answers,
    *,
    name: str,
    owner: str,
    actor: str,
    note: str = "",
    revision: int | None = None,
    seen: Setup | None = None,
) -> Assessment:
    """A new one, or its next revision, which also brings it back from the archive.

    `revision` is the one that its author started from, and `seen` the agent's set-up that they were shown, so that
    neither a colleague's work nor a scan in between is passed over unseen. Both default to the present.
    """
    latest = Assessment.objects.select_for_update().get(pk=assessment.pk) if assessment.pk else None
    if latest and revision not in (None, latest.revision):
        raise ValidationError({"revision": f"{latest.author} has saved revision {latest.revision} in the meantime."})
    result = AssessmentResult(answers)
    content = {
        "revision": latest.revision + 1 if latest else 1,
        "name": name,
        "owner": owner,
        "note": note,
        "stored_answers": answers.plain(),
        "score": result.score,
        "level": result.level,
        "author": actor,
        "saved_at": timezone.now(),
    }
    agent = assessment.agent
    setup = (seen or agent.setup or assessment.setup) if agent else None
    saved = Assessment(pk=assessment.pk, agent=agent, setup=setup, **content)
    saved.save()
    Revision.objects.create(assessment=saved, **content)
    details = {"revision": saved.revision, "owner": owner, "score": str(result.score), "level": str(result.level)}
    if latest and latest.archived_at:
        details |= {"before": {"archived": True}, "after": {"archived": False}}
    audit.record(actor, "assessment.revised" if latest else "assessment.saved", saved, assessment=saved.pk, **details)
    return saved


@transaction.atomic
def archive_assessment(assessment: Assessment, *, actor: str) -> None:
    """Takes it out of the register, and keeps its revisions. One that is already archived stays as it is."""
    if Assessment.objects.filter(pk=assessment.pk, archived_at=None).update(archived_at=timezone.now()):
        audit.record(actor, "assessment.archived", assessment, assessment=assessment.pk, revision=assessment.revision)
    assessment.refresh_from_db(fields=["archived_at"])


def revision_history(assessment: Assessment) -> list[tuple[Revision, list[RevisionChange]]]:
    """Newest first, each with what it changed."""
    revisions = list(assessment.revisions.all())
    return [*((later, _changes(earlier, later)) for later, earlier in pairwise(revisions)), (revisions[-1], [])]


def _changes(earlier: Revision, later: Revision) -> list[RevisionChange]:
    before, after = _stated(earlier), _stated(later)
    return [RevisionChange(subject, before[subject], now) for subject, now in after.items() if now != before[subject]]


def _stated(revision: Revision) -> dict[str, str]:
    answers = {each.title: str(revision.answers.to(each) or "not counted") for each in QUESTIONS.values()}
    return {"Name": revision.name, "Owner": revision.owner, **answers}
