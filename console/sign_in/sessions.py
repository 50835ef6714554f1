"""Which memberships a browser's session has signed in to.

A password signs in to the account: `request.user`. A provider does not. It leaves only a grant to one membership, so
the account's own pages, and every other organisation, see someone who has not signed in.
"""

import time
from typing import TypedDict

from django.conf import settings
from django.contrib.auth import logout
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.middleware.csrf import rotate_token

from console.sign_in.redirects import warn_of_unsaved_form
from tenants.models import Membership

_GRANTS = "single_sign_on"


class _Grant(TypedDict):
    membership: int
    user: int
    subject: str
    until: float  # its own end, since the session's moves with every later sign-in


def grant(request: HttpRequest, membership: Membership) -> None:
    """Sign the session in to the one membership that a provider has vouched for."""
    people = {request.user.pk, *(each["user"] for each in _grants(request))} - {None}
    if people - {membership.user_id}:
        logout(request)
    request.session.cycle_key()
    rotate_token(request)
    others = [each for each in _grants(request) if each["membership"] != membership.pk]
    until = time.time() + settings.SESSION_COOKIE_AGE
    new = _Grant(membership=membership.pk, user=membership.user_id, subject=membership.sso_subject, until=until)
    request.session[_GRANTS] = [*others, new]
    warn_of_unsaved_form(request)


def is_granted(request: HttpRequest, membership: Membership) -> bool:
    wanted = membership.pk, membership.sso_subject
    return any((each["membership"], each["subject"]) == wanted for each in _grants(request))


def memberships(request: HttpRequest) -> QuerySet[Membership]:
    """List the memberships that this session may know of. Some may ask for a further step before they open."""
    known = [Q(pk=each["membership"], sso_subject=each["subject"]) for each in _grants(request)]
    if request.user.is_authenticated:
        known.append(Q(user=request.user) & (Q(accepts_password=True) | Q(user__is_verified=True)))
    own = (
        Membership.objects.filter(Q(*known, _connector=Q.OR), user__is_active=True)
        if known
        else Membership.objects.none()
    )
    return own.select_related("organisation", "user").order_by("organisation__is_demo", "organisation__name")


def _grants(request: HttpRequest) -> list[_Grant]:
    stored: list[_Grant] = request.session.get(_GRANTS, [])
    return [each for each in stored if each["until"] > time.time() and request.user.pk in (None, each["user"])]
