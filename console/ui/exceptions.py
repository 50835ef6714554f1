"""Listing, making and withdrawing exceptions to findings."""

from datetime import timedelta

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.utils import timezone

from console.filters.policies import ExceptionFilter
from console.ui.access import MemberRequest, address, member_view
from console.ui.listing import listing
from policies.engine import Outcome, Verdict
from policies.exceptions import current_verdicts, end_exception, make_exception
from policies.explanations import explain
from policies.models import MAX_REASON_LENGTH, Finding, FindingException, Policy
from rollups.queries import selectors
from tenants.models import Role

Verdicts = dict[int, Verdict[Policy]]


class ExceptionForm(forms.Form):
    advisory = forms.ChoiceField(label="The advisory that does not apply")
    scope = forms.ChoiceField(widget=forms.RadioSelect, initial="reviewed", label="It is wrong for")
    reason = forms.CharField(max_length=MAX_REASON_LENGTH, widget=forms.Textarea({"rows": 3}), label="Why it is wrong")
    days = forms.TypedChoiceField(
        choices=[(7, "A week"), (30, "30 days"), (90, "90 days"), (365, "A year")],
        coerce=int,
        initial=90,
        label="It ends by itself after",
    )

    def offer(self, finding: Finding, laptops: int) -> None:
        """Fill in the choices of scope and advisory for a finding whose configuration is on this many laptops."""
        scopes = [
            ("reviewed", f"This configuration, which is on {laptops:,} laptop{'' if laptops == 1 else 's'}"),
            ("all", "Every configuration of this tool, also those that nobody has seen yet"),
        ]
        self.fields["scope"].choices = scopes  # type: ignore[attr-defined]
        self.fields["advisory"].choices = [(name, name) for name in finding.advisory_names]  # type: ignore[attr-defined]
        if not finding.advisories:
            del self.fields["advisory"]


@member_view(get=Role.VIEWER)
def exception_list(request: MemberRequest) -> HttpResponse:
    return render(
        request, "exceptions/list.html", {"listing": listing(request, ExceptionFilter, selectors.exceptions())}
    )


@member_view(get=Role.ANALYST, post=Role.ANALYST)
def new_exception(request: MemberRequest, configuration_id: int, key: str) -> HttpResponse:
    """Make an exception for a configuration, not an installation, whose facts may change while the form is open."""
    findings = Finding.objects.matched().filter(configuration=configuration_id)
    finding = get_object_or_404(findings.select_related("policy", "configuration__tool"), policy__key=key)
    tool, installations = finding.configuration.tool, selectors.installations().filter(configuration=configuration_id)
    form = ExceptionForm(request.POST if request.method == "POST" else None)
    form.offer(finding, installations.order_by().values("laptop").distinct().count())
    if form.is_valid():
        try:
            _make_exception(form, finding, actor=request.membership.user.email)
        except ValidationError as error:
            form.add_error(None, error.messages)
        else:
            effect = _effect_of_making(current_verdicts(tool, finding.policy), configuration_id)
            messages.success(request, f"Exception made. {effect}")
            return redirect(address(request, "tool", tool.pk))
    shown = installations.first()
    terms = [term for term in explain(shown).terms if term.policy == finding.policy] if shown else []
    context = {"tool": tool, "policy": finding.policy, "finding": finding, "form": form, "shown": shown, "terms": terms}
    return render(request, "exceptions/new.html", context, status=400 if form.errors else 200)


@member_view(post=Role.ANALYST)
def withdraw_exception(request: MemberRequest, pk: int) -> HttpResponse:
    exception = get_object_or_404(FindingException, pk=pk)
    before = current_verdicts(exception.tool, exception.policy)
    if end_exception(exception, actor=request.membership.user.email):
        effect = _effect_of_ending(before, current_verdicts(exception.tool, exception.policy))
        messages.success(request, f"Exception ended. {effect}")
    else:
        messages.warning(request, "That exception had already ended, so nothing has changed.")
    return redirect(address(request, "tool", exception.tool_id))


def _make_exception(form: ExceptionForm, finding: Finding, actor: str) -> None:
    answers = form.cleaned_data
    make_exception(
        finding.configuration.tool,
        finding.policy,
        answers["reason"],
        timezone.now() + timedelta(days=answers["days"]),
        actor=actor,
        advisory=answers.get("advisory", ""),
        configurations=[finding.configuration_id],
        all_configurations=answers["scope"] == "all",
    )


def _effect_of_making(verdicts: Verdicts, reviewed: int) -> str:
    failing = _with_outcome(verdicts, Outcome.FAILED)
    if reviewed in failing:
        others = ", ".join(advisory.name for advisory in verdicts[reviewed].advisories)
        return f"The finding still counts, because of {others or 'the facts of the tool itself'}."
    if failing:
        return f"The finding still counts on {_count_configurations(failing)} of this tool, though not on this one."
    return "The finding leaves the score until it ends."


def _effect_of_ending(before: Verdicts, after: Verdicts) -> str:
    failing, excepted = _with_outcome(after, Outcome.FAILED), _with_outcome(after, Outcome.EXCEPTED)
    returned = failing - _with_outcome(before, Outcome.FAILED)
    sentences = [f"The finding counts again on {_count_configurations(returned)}." if returned else "No score changes."]
    if excepted:
        sentences.append(f"Another exception still covers the finding on {_count_configurations(excepted)}.")
    if failing - returned:
        sentences.append(f"It already counted on {_count_configurations(failing - returned)}.")
    if not failing and not excepted:
        sentences.append("No laptop has the finding any more.")
    return " ".join(sentences)


def _with_outcome(verdicts: Verdicts, outcome: Outcome) -> set[int]:
    return {pk for pk, verdict in verdicts.items() if verdict.outcome == outcome}


def _count_configurations(ids: set[int]) -> str:
    return f"{len(ids):,} configuration{pluralize(len(ids))}"
