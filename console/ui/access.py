"""Letting members into their organisation's pages."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from console.sign_in.redirects import to_second_factor, to_sign_in
from console.sign_in.sessions import is_granted, memberships
from console.web.errors import method_not_allowed
from jobs.models import Backlog, Job
from tenants.context import tenant
from tenants.models import Membership, Role

View = Callable[..., HttpResponse]


class MemberRequest(HttpRequest):
    membership: Membership
    backlog: Backlog


def member_view(*, get: Role | None = None, post: Role | None = None) -> Callable[[View], View]:
    """Run a view inside the organisation in its address. Each method names the least role that may use it."""
    needed = {method: role for method, role in (("GET", get), ("HEAD", get), ("POST", post)) if role}

    def decorate(view: View) -> View:
        @wraps(view)
        def inside_organisation(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponse:
            if request.method not in needed:
                return method_not_allowed(request, needed)
            membership = memberships(request).filter(organisation__slug=slug).first()
            page = request.get_full_path() if get else reverse("overview", args=[slug])
            if membership is None:
                if request.user.is_authenticated:
                    raise Http404
                return to_sign_in(request, page)
            if detour := _further_step(request, membership, page):
                return detour
            request = cast(MemberRequest, request)
            request.membership = membership
            with tenant(request.membership.organisation_id):
                request.backlog = Job.objects.backlog()
                role = needed[str(request.method)]
                if not Role(request.membership.role).includes(role):
                    return render(request, "forbidden.html", {"role": role}, status=403)
                return view(request, **kwargs)

        return never_cache(inside_organisation)

    return decorate


def _further_step(request: HttpRequest, membership: Membership, page: str) -> HttpResponse | None:
    if is_granted(request, membership):
        return None
    if membership.organisation.requires_sso or not membership.accepts_password:
        return to_sign_in(request, page, "sso")
    if membership.organisation.requires_totp and not membership.user.has_second_factor():
        return to_second_factor(request)
    return None


def address(request: MemberRequest, name: str, *args: object) -> str:
    """Return the address of a page of the request's organisation."""
    return reverse(name, args=[request.membership.organisation.slug, *args])


def navigation(request: HttpRequest) -> dict[str, Any]:
    """Give every template of a member's page the member, the organisation and its backlog."""
    if not hasattr(request, "membership"):
        return {}
    request = cast(MemberRequest, request)
    return {
        "membership": request.membership,
        "user": request.membership.user,
        "org": request.membership.organisation,
        "memberships": memberships(request),
        "backlog": request.backlog,
    }
