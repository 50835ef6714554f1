"""The pages on the way to an organisation's provider and back. No transaction is open while the provider is asked."""

import re
from dataclasses import asdict

from allauth.account.utils import get_next_redirect_url
from allauth.core import ratelimit
from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods

from console.sign_in import oidc
from console.sign_in.sessions import grant, memberships
from tenants.context import tenant
from tenants.models import IdentityProvider, Membership, Organisation
from tenants.sign_in import authenticate_member

_PENDING = "single_sign_on_attempt"


class OrganisationForm(forms.Form):
    organisation = forms.SlugField(max_length=50, label="Your organisation's short name")


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def start(request: HttpRequest) -> HttpResponse:
    destination = get_next_redirect_url(request) or ""
    named = re.match(r"/o/([\w-]+)", destination)
    form = OrganisationForm(
        request.POST if request.method == "POST" else None,
        initial={"organisation": named[1] if named else request.GET.get("organisation")},
    )
    if form.is_valid():
        if not ratelimit.consume(request, action="login"):
            return render(request, "429.html", status=429)
        try:
            return _leave_for_provider(request, form.cleaned_data["organisation"], destination)
        except ValidationError as error:
            form.add_error(None, error)
    context = {"form": form, "next": destination, "own_memberships": memberships(request)}
    return render(request, "account/sso.html", context, status=400 if form.errors else 200)


@never_cache
@require_GET
def callback(request: HttpRequest, slug: str) -> HttpResponse:
    try:
        membership, destination = _return_from_provider(request, slug)
    except ValidationError as error:
        return render(request, "account/sso_failed.html", {"reasons": error.messages, "slug": slug}, status=403)
    grant(request, membership)
    home = reverse("overview", args=[slug])
    if destination == reverse("sign_in_rules", args=[slug]):
        messages.success(request, f"The provider works. It signed you in as {membership.user.email}.")
    return redirect(destination if destination.startswith(home) else home)


def _leave_for_provider(request: HttpRequest, name: str, destination: str) -> HttpResponse:
    slug, provider = _provider_of(name)
    url, started = oidc.start_authorisation(provider, oidc.redirect_uri(request, slug))
    request.session[_PENDING] = {"slug": slug, "attempt": asdict(started), "destination": destination}
    # Not a redirect: browsers hold a form's redirects, and the provider's own after them, to our `form-action`.
    response = render(request, "account/sso_leaving.html", {"url": url})
    response["Refresh"] = f"0; url={url}"
    return response


def _return_from_provider(request: HttpRequest, slug: str) -> tuple[Membership, str]:
    pending = request.session.get(_PENDING)
    state = request.GET.get("state", "")
    if not (pending and pending["slug"] == slug and constant_time_compare(pending["attempt"]["state"], state)):
        raise ValidationError("This sign-in did not begin in this browser, or is already over.")
    del request.session[_PENDING]
    if "code" not in request.GET:
        raise ValidationError(f"The provider refused: {request.GET.get('error', 'it gave no reason')[:100]}.")
    _, provider = _provider_of(slug)
    identity = oidc.identify(provider, oidc.AuthorisationRequest(**pending["attempt"]), request.GET["code"])
    with tenant(provider.organisation_id):
        return authenticate_member(provider, identity), pending["destination"]


def _provider_of(name: str) -> tuple[str, IdentityProvider]:
    if organisation := Organisation.objects.filter(slug__iexact=name).first():
        with tenant(organisation.pk):
            if provider := IdentityProvider.objects.first():
                return organisation.slug, provider
    raise ValidationError("No organisation of that name has single sign-on.")
