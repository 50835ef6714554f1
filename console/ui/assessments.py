"""The register of assessments, the questionnaire, and an assessment's report."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from console.filters.reach import AssessmentFilter
from console.ui.access import MemberRequest, address, member_view
from console.ui.listing import listing
from reach.assessments.evidence import (
    AnswerFromFiles,
    all_contradictions,
    answers_from_files,
    new_contradictions,
    with_new_contradictions,
)
from reach.assessments.models import MAX_NAME_LENGTH, MAX_NOTE_LENGTH, Assessment, AssessmentContent
from reach.models import AgentReach, Setup
from scoring.assessment.answers import Answer, DraftAnswers, InvalidAnswers, choices_for, read_draft
from scoring.assessment.questions import CAPABILITIES, CAVEAT, CONTROLS, QUESTIONS, Question
from scoring.assessment.result import AssessmentResult
from tenants.models import Role

_SECTIONS = {"capabilities": CAPABILITIES, "controls": CONTROLS}
_HEADINGS = {"What it can do": CAPABILITIES, "What stops it": CONTROLS}


class AssessmentForm(forms.Form):
    """What is saved beside the answers."""

    name = forms.CharField(max_length=MAX_NAME_LENGTH, label="The agent's name")
    owner = forms.CharField(max_length=MAX_NAME_LENGTH, label="Its owner")
    note = forms.CharField(
        max_length=MAX_NOTE_LENGTH, required=False, widget=forms.Textarea({"rows": 2}), label="Note (optional)"
    )
    revision = forms.IntegerField(required=False, widget=forms.HiddenInput)
    seen = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def clean_seen(self) -> Setup | None:
        return Setup.objects.filter(pk=self.cleaned_data["seen"]).first()


class QuestionRow(NamedTuple):
    """One question as the questionnaire and the report show it."""

    question: Question
    choices: tuple[Answer, ...]
    answer: Answer | None
    # For a control that is not counted, the capabilities that would make it count.
    waits_for: list[Question]
    shown: AnswerFromFiles | None


@member_view(get=Role.VIEWER)
def assessment_list(request: MemberRequest) -> HttpResponse:
    register = listing(request, AssessmentFilter, Assessment.objects.worst_first())
    return render(
        request, "assessments/list.html", {"listing": register, "rows": with_new_contradictions(register.page)}
    )


@member_view(get=Role.VIEWER)
def assessment_page(request: MemberRequest, pk: int) -> HttpResponse:
    """Show an assessment or one of its revisions. The page is also the printable report."""
    assessment = get_object_or_404(Assessment.objects.worst_first(), pk=pk)
    history = assessment.history()
    wanted = request.GET.get("revision", str(assessment.revision))
    saved = next((revision for revision, _ in history if str(revision.revision) == wanted), None)
    if saved is None:
        raise Http404
    is_latest = saved.revision == assessment.revision
    review = new_contradictions(assessment) if is_latest else []
    disputed = {each.question.key: each for each in all_contradictions(assessment)} if is_latest else {}
    context = {"assessment": assessment, "saved": saved, "is_latest": is_latest, "history": history, "review": review}
    return render(request, "assessments/report.html", context | _answer_sheet(_draft(_answer_fields(saved)), disputed))


@member_view(get=Role.VIEWER, post=Role.VIEWER)
def new_assessment(request: MemberRequest) -> HttpResponse:
    agent = _agent_in_query(request)
    name = f"{agent.tool.name} on {agent.laptop}"[:MAX_NAME_LENGTH] if agent else ""
    return _questionnaire(request, Assessment(agent=agent, name=name, owner=request.membership.user.email))


@member_view(get=Role.ANALYST, post=Role.ANALYST)
def revise_assessment(request: MemberRequest, pk: int) -> HttpResponse:
    return _questionnaire(request, get_object_or_404(Assessment.objects.worst_first(), pk=pk))


@member_view(post=Role.ANALYST)
def archive(request: MemberRequest, pk: int) -> HttpResponse:
    get_object_or_404(Assessment, pk=pk).archive(actor=request.membership.user.email)
    messages.success(request, "Assessment archived. The filter Archived still finds it.")
    return redirect(address(request, "assessments"))


def _questionnaire(request: MemberRequest, assessment: Assessment) -> HttpResponse:
    """Show the questions. A POST only works out the result, unless it comes from the button that saves."""
    if request.method == "POST" and "HX-Request" in request.headers:
        return render(request, "assessments/update.html", _answer_sheet(_draft(request.POST), {}))
    agent, may_save = assessment.agent, Role(request.membership.role).includes(Role.ANALYST)
    shown = answers_from_files(agent) if agent else {}
    fields = request.POST.dict() if request.method == "POST" else _initial_fields(assessment, shown)
    draft, is_saving = _draft(fields), "save" in fields
    form = AssessmentForm(fields) if is_saving else AssessmentForm(initial=fields)
    if is_saving and not may_save:
        return render(request, "forbidden.html", {"role": Role.ANALYST}, status=403)
    if is_saving and (saved := _save(request, assessment, draft, form)):
        messages.success(request, f"Saved as revision {saved.revision}.")
        return redirect(address(request, "assessment", saved.pk))
    review = new_contradictions(assessment) if assessment.pk else []
    context = {"assessment": assessment, "form": form, "may_save": may_save, "review": review} | _answer_sheet(
        draft, shown
    )
    return render(request, "assessments/questionnaire.html", context, status=400 if is_saving else 200)


def _save(
    request: MemberRequest, assessment: Assessment, draft: DraftAnswers, form: AssessmentForm
) -> Assessment | None:
    try:
        answers = draft.finished()
        if form.is_valid():
            return assessment.save_revision(answers, **form.cleaned_data, actor=request.membership.user.email)
    except InvalidAnswers as error:
        form.add_error(None, ValidationError([f"Unanswered: {QUESTIONS[key].text}" for key in error.faults]))
    except ValidationError as error:
        form.add_error(None, f"{error.messages[0]} Read it first; saving again puts your answers in its place.")
        form.data = {**form.data, "revision": assessment.revision}
    return None


def _agent_in_query(request: MemberRequest) -> AgentReach | None:
    try:
        pk = forms.IntegerField(required=False).clean(request.GET.get("agent"))
    except ValidationError:
        raise Http404 from None
    return None if pk is None else get_object_or_404(AgentReach, pk=pk)


def _initial_fields(assessment: Assessment, shown: Mapping[str, AnswerFromFiles]) -> dict[str, Any]:
    """Return the questionnaire's first values. Files fill in capabilities only, and never replace a saved answer."""
    found = {each.key: shown[each.key].answer for each in CAPABILITIES if each.key in shown}
    return (_answer_fields(assessment) if assessment.pk else found) | {
        "name": assessment.name,
        "owner": assessment.owner,
        "revision": assessment.revision,
        "seen": assessment.agent and assessment.agent.setup_id,
    }


def _answer_fields(saved: AssessmentContent) -> dict[str, Any]:
    return {key: saved.answers.to(question) for key, question in QUESTIONS.items()}


def _draft(fields: Mapping[str, Any]) -> DraftAnswers:
    return read_draft({name: {each.key: fields.get(each.key) for each in wanted} for name, wanted in _SECTIONS.items()})


def _answer_sheet(draft: DraftAnswers, shown: Mapping[str, AnswerFromFiles]) -> dict[str, Any]:
    result = AssessmentResult(draft.so_far)

    def row(question: Question) -> QuestionRow:
        waits_for = [QUESTIONS[key] for key in question.counts_with] if question in result.not_counted else []
        return QuestionRow(
            question, choices_for(question), draft.given.get(question.key), waits_for, shown.get(question.key)
        )

    return {
        "sections": {heading: list(map(row, questions)) for heading, questions in _HEADINGS.items()},
        # Before the first yes, a score of 0 would only say that nothing has been answered.
        "result": result if result.exposure or not draft.unanswered else None,
        "unanswered": draft.unanswered,
        "caveat": CAVEAT,
    }
