"""Pages outside any organisation: where a sign-in leads, signing out, the second factor, and an invitation's link."""

from typing import Any, cast

from allauth.mfa.base import views as second_factor
from allauth.mfa.recovery_codes import views as recovery_codes
from allauth.mfa.totp import views as totp
from django import forms
from django.contrib import messages
from django.contrib.auth import logout, update_session_auth_hash
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import ValidationError
from django.db import transaction
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_safe

from console.sign_in.sessions import memberships
from inventory.models import Laptop
from tenants.accounts import record_for_account
from tenants.context import tenant
from tenants.events import EventType
from tenants.invitations import find_invitation, join_requirements, join_with_password
from tenants.models import IdentityProvider, Invitation, Organisation, User

_NEW_PASSWORD = forms.PasswordInput({"autocomplete": "new-password"})


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    """Redirect to the first organisation with something to show: a demo only until a real one has a laptop."""
    if organisations := [membership.organisation for membership in memberships(request)]:
        return redirect("overview", next(filter(_has_laptops, organisations), organisations[0]).slug)
    if request.user.is_authenticated:
        return render(request, "account/no_organisation.html", status=403)
    return redirect_to_login(request.get_full_path())


@require_http_methods(["GET", "HEAD", "POST"])
def sign_out(request: HttpRequest) -> HttpResponse:
    """Sign out. allauth's own view would leave alone a session that came through a provider."""
    if request.method == "POST":
        logout(request)
    elif request.user.is_authenticated or memberships(request).exists():
        return render(request, "account/logout.html")
    return redirect("account_login")


class EnterCode(second_factor.AuthenticateView):  # type: ignore[misc]
    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        # allauth takes a form without a code for a security key's, and fails on it.
        return cast(HttpResponse, super().post(request) if "code" in request.POST else redirect("mfa_authenticate"))


class SecondFactor(second_factor.IndexView):  # type: ignore[misc]
    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        own = memberships(self.request)
        required_by = [each.organisation for each in own if each.organisation.requires_totp]
        return {**super().get_context_data(**kwargs), "own_memberships": own, "required_by": required_by}


class ActivateTotp(totp.ActivateTOTPView):  # type: ignore[misc]
    @transaction.atomic
    def form_valid(self, form: Form) -> HttpResponse:
        """Add the second factor and end the other sessions, so that every session of the account has shown it."""
        response: HttpResponse = super().form_valid(form)
        user: User = self.request.user
        user.end_sessions()
        update_session_auth_hash(self.request, user)
        record_for_account(user, user.email, EventType.MEMBER_TOTP_ADDED, before={"totp": False}, after={"totp": True})
        return _show_recovery_codes(self.request) if self.did_generate_recovery_codes else response


class DeactivateTotp(totp.DeactivateTOTPView):  # type: ignore[misc]
    @transaction.atomic
    def form_valid(self, form: Form) -> HttpResponse:
        user: User = self.request.user
        record_for_account(
            user, user.email, EventType.MEMBER_TOTP_REMOVED, before={"totp": True}, after={"totp": False}
        )
        return cast(HttpResponse, super().form_valid(form))


class ReplaceRecoveryCodes(recovery_codes.GenerateRecoveryCodesView):  # type: ignore[misc]
    @transaction.atomic
    def form_valid(self, form: Form) -> HttpResponse:
        record_for_account(self.request.user, self.request.user.email, EventType.MEMBER_RECOVERY_CODES_REPLACED)
        super().form_valid(form)
        return _show_recovery_codes(self.request)


def _show_recovery_codes(request: HttpRequest) -> HttpResponse:
    """Show the codes in this response. After a redirect, a second click could discard their only showing."""
    return cast(HttpResponse, recovery_codes.ViewRecoveryCodesView(request=request).get(request))


def _has_laptops(organisation: Organisation) -> bool:
    with tenant(organisation.pk):
        return Laptop.objects.exists()


class NewPasswordForm(forms.Form):
    password = forms.CharField(strip=False, widget=_NEW_PASSWORD, label="New password (12 characters or more)")
    again = forms.CharField(strip=False, widget=_NEW_PASSWORD, label="The same again")

    def clean_again(self) -> None:
        if self.cleaned_data["again"] != self.data.get("password"):
            raise ValidationError("The two passwords differ.")


@never_cache
@sensitive_post_parameters()
@require_http_methods(["GET", "HEAD", "POST"])
def invitation_page(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = find_invitation(secret)
    if invitation is None:
        message = "This invitation has expired, or was used or revoked. Ask an admin for a new one."
        return render(request, "error.html", {"status": 404, "message": message}, status=404)
    steps = join_requirements(invitation.email)
    must_sign_in = steps.sign_in and request.user.get_username() != invitation.email
    if must_sign_in and request.method == "POST":
        logout(request)
        return redirect_to_login(request.path)
    form_class = NewPasswordForm if steps.choose_password and not must_sign_in else forms.Form
    form = form_class(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            return _join(request, invitation, form.cleaned_data.get("password", ""))
        except ValidationError as error:
            form.add_error(None, error)
    with tenant(invitation.organisation_id):
        has_provider = IdentityProvider.objects.exists()
    context = {
        "invitation": invitation,
        "form": form,
        "steps": steps,
        "must_sign_in": must_sign_in,
        "has_provider": has_provider,
    }
    return render(request, "account/invitation.html", context, status=400 if form.errors else 200)


@transaction.atomic
def _join(request: HttpRequest, invitation: Invitation, new_password: str) -> HttpResponse:
    if new_password and isinstance(request.user, User) and request.user.email == invitation.email:
        # Before joining, so only in the organisations that the old password opened.
        record_for_account(request.user, invitation.email, EventType.MEMBER_PASSWORD_CHANGED)
    with tenant(invitation.organisation_id):
        join_with_password(invitation, signed_in_as=request.user.pk, new_password=new_password)
    overview = reverse("overview", args=[invitation.organisation.slug])
    if not new_password:
        return redirect(overview)
    logout(request)
    messages.success(request, f"You have joined {invitation.organisation}. Sign in with your new password.")
    return redirect_to_login(overview)
