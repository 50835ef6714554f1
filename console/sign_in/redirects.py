"""Redirects that send someone to sign in, and back to the page that they were on."""

import re
from collections.abc import Callable
from functools import wraps

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django_htmx.http import HttpResponseClientRedirect

_UNSAVED = "form_was_not_saved"


def to_sign_in(request: HttpRequest, page: str, url_name: str = "account_login") -> HttpResponse:
    """Redirect to sign in and then to `page`. A form or an htmx request comes back to the page that sent it."""
    is_form = request.method == "POST"
    if is_form:
        messages.warning(request, "You are no longer signed in, so nothing was saved.")
        request.session[_UNSAVED] = True
    # Only its path is taken, and sign-in follows no `next` that leaves this server.
    referrer = re.fullmatch(r"https?://[^/]+(/.*)", request.headers.get("Referer", ""))
    if referrer and (is_form or _is_htmx(request)):
        page = referrer[1]
    return _for_the_whole_page(request, redirect_to_login(page, url_name))


def to_second_factor(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        messages.warning(request, "You need a second factor first, so nothing was saved.")
    return _for_the_whole_page(request, redirect("mfa_index"))


def warn_of_unsaved_form(request: HttpRequest) -> None:
    """Warn, on signing in, that a form was dropped: the next page looks as it would after one that was saved."""
    if request.session.pop(_UNSAVED, False):
        advice = "Send the form again. Your browser's Back button may bring back what you entered."
        messages.warning(request, f"Nothing was saved, because your session had ended. {advice}")


def account_view(view: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Require a sign-in for one of allauth's forms, which would drop a POST silently or keep it to act on later."""

    @wraps(view)
    def signed_in(request: HttpRequest) -> HttpResponse:
        return view(request) if request.user.is_authenticated else to_sign_in(request, request.get_full_path())

    return never_cache(signed_in)


def _for_the_whole_page(request: HttpRequest, response: HttpResponseRedirect) -> HttpResponse:
    """Redirect the whole page: htmx would follow a redirect itself, and put the sign-in page inside a fragment."""
    return HttpResponseClientRedirect(response.url) if _is_htmx(request) else response


def _is_htmx(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers
