from datetime import datetime, timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from console.scanner_download import enrolment_commands
from console.ui.access import MemberRequest, address, member_view
from console.ui.listing import paginate
from tenants.models import Role, Token
from tenants.tokens import MAX_LAPTOP_LIMIT, issue_token, revoke_token, tokens_issued_by_hand

_LIFETIMES = [("1", "In a day"), ("7", "In a week"), ("30", "In 30 days"), ("365", "In a year"), ("", "Never")]


class TokenForm(forms.Form):
    label = forms.CharField(max_length=200, required=False, label="What it is for")
    expires_at = forms.ChoiceField(choices=_LIFETIMES, initial="30", required=False, label="Expires")

    def clean_expires_at(self) -> datetime | None:
        days = self.cleaned_data["expires_at"]
        return timezone.now() + timedelta(days=int(days)) if days else None


class EnrolmentTokenForm(TokenForm):
    laptop_limit = forms.IntegerField(min_value=1, max_value=MAX_LAPTOP_LIMIT, required=False, label="Most laptops")
    laptop_limit.widget.attrs["placeholder"] = "No limit"


class ApiTokenForm(TokenForm):
    role = forms.ChoiceField(choices=Role.choices)


@member_view(get=Role.ADMIN, post=Role.ADMIN)
def enrolment(request: MemberRequest) -> HttpResponse:
    context = _token_page(request, Token.Kind.ENROL, EnrolmentTokenForm)
    if context["secret"]:
        context["commands"] = enrolment_commands(context["server_url"], context["secret"])
    context["only_this_machine"] = not settings.PUBLIC_URL
    return render(request, "tokens/enrolment.html", context, status=400 if context["form"].errors else 200)


@member_view(get=Role.ADMIN, post=Role.ADMIN)
def api_tokens(request: MemberRequest) -> HttpResponse:
    context = _token_page(request, Token.Kind.API, ApiTokenForm)
    return render(request, "tokens/api.html", context, status=400 if context["form"].errors else 200)


@member_view(post=Role.ADMIN)
def revoke(request: MemberRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(tokens_issued_by_hand(), pk=pk)
    revoke_token(token, actor=request.membership.user.email)
    messages.success(request, f"Token {token} revoked.")
    return redirect(address(request, "enrolment" if token.kind == Token.Kind.ENROL else "api_tokens"))


def _token_page(request: MemberRequest, kind: Token.Kind, form_class: type[TokenForm]) -> dict[str, Any]:
    """A new secret is shown in the answer itself: a redirect would have to store it somewhere."""
    form, secret = form_class(request.POST if request.method == "POST" else None), None
    if form.is_valid():
        secret = issue_token(kind, actor=request.membership.user.email, **form.cleaned_data).secret
        form = form_class()
    return {
        "form": form,
        "secret": secret,
        "tokens": paginate(request, tokens_issued_by_hand().filter(kind=kind)),
        "server_url": settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/"),
    }
