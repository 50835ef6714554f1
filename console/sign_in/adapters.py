"""This project's adapters and sign-in form for allauth."""

from datetime import timedelta
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.forms import LoginForm
from allauth.mfa.adapter import DefaultMFAAdapter
from django.conf import settings
from django.http import HttpRequest, HttpResponse

from console.sign_in.redirects import warn_of_unsaved_form
from tenants.accounts import record_for_account
from tenants.events import EventType
from tenants.models import User
from tenants.sealing import seal, unseal


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    """Audits sign-ins and changes of password, and counts failed sign-ins by address alone."""

    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        warn_of_unsaved_form(request)
        method = "password and second factor" if user.has_second_factor() else "password"
        record_for_account(user, user.email, EventType.MEMBER_SIGNED_IN, method=method)

    def set_password(self, user: User, password: str) -> None:
        user.set_password(password)
        user.save(update_fields=["password"])
        record_for_account(user, user.email, EventType.MEMBER_PASSWORD_CHANGED)

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        # allauth's own includes the Host header, so each port that a guesser names there would start a fresh count.
        return str(credentials.get("email", "")).lower()


class SecondFactorAdapter(DefaultMFAAdapter):  # type: ignore[misc]
    """Keeps the secrets of second factors encrypted."""

    def encrypt(self, text: str) -> str:
        return seal(text)

    def decrypt(self, encrypted_text: str) -> str:
        return unseal(encrypted_text)


class PasswordForm(LoginForm):  # type: ignore[misc]
    """allauth's sign-in form, for a session that ends at a fixed time."""

    def login(self, request: HttpRequest, redirect_url: str | None = None) -> HttpResponse:
        response: HttpResponse = super().login(request, redirect_url)
        # A fixed end. allauth gives an age, which starts afresh whenever the session is written to.
        request.session.set_expiry(timedelta(seconds=settings.SESSION_COOKIE_AGE))
        return response
