from datetime import timedelta

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from console.filters.governance import AccessRequestFilter
from console.ui.access import MemberRequest, address, member_view
from console.ui.listing import listing
from governance.access_requests import answer_request
from governance.guardrails.approvals import guardrails_for
from governance.models import MAX_REASON_LENGTH, AccessRequest
from policies.explanations import explain
from rollups.queries import selectors
from scanner.enforcement.names import tool_type_of
from tenants.models import Role


class AnswerForm(forms.Form):
    grant = forms.TypedChoiceField(choices=[("yes", "Grant"), ("no", "Decline")], coerce=lambda word: word == "yes")
    reason = forms.CharField(
        required=False,
        max_length=MAX_REASON_LENGTH,
        widget=forms.Textarea({"rows": 3}),
        label="Your answer, which the employee reads (needed to decline)",
    )
    days = forms.TypedChoiceField(
        required=False,
        choices=[("", "Until it is withdrawn"), (1, "A day"), (7, "A week"), (30, "30 days"), (90, "90 days")],
        coerce=int,
        label="If granted, access lasts",
    )


@member_view(get=Role.VIEWER)
def request_list(request: MemberRequest) -> HttpResponse:
    return render(
        request,
        "access_requests/list.html",
        {"listing": listing(request, AccessRequestFilter, AccessRequest.objects.queue())},
    )


@member_view(get=Role.VIEWER, post=Role.ANALYST)
def request_page(request: MemberRequest, pk: int) -> HttpResponse:
    access_request = get_object_or_404(AccessRequest.objects.queue(), pk=pk)
    form = AnswerForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        terms = form.cleaned_data
        days = terms.pop("days")
        expires_at = timezone.now() + timedelta(days=days) if days else None
        try:
            answer_request(access_request, **terms, expires_at=expires_at, actor=request.membership.user.email)
        except ValidationError as error:
            form.add_error(None, error.messages)
        else:
            messages.success(request, f"Request {access_request.state}. The employee's page shows your answer.")
            return redirect(address(request, "access_requests"))

    installation = selectors.installations().filter(pk__in=access_request.installations()).first()
    tool = installation.tool if installation else selectors.tools().filter(digest=access_request.tool_digest).first()
    context = {
        "asked": access_request,
        "form": form,
        "tool": tool,
        "shown": installation,
        "terms": explain(installation).terms if installation else (),
        "needs_approval": tool_type_of(access_request.kind, access_request.identity)
        in guardrails_for(access_request.laptop).approved_only,
        "decision": access_request.decisions().first(),
        "replaced": access_request.decisions()
        .filter(laptop=access_request.laptop, tool_digest=access_request.tool_digest)
        .first(),
    }
    return render(request, "access_requests/detail.html", context, status=400 if form.errors else 200)
