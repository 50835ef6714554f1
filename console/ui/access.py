"""Letting members into their organisation's pages."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.contrib.auth.decorators import login_required
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from rollups.queue import Backlog, backlog
from tenants.context import tenant
from tenants.models import Membership, Role

View = Callable[..., HttpResponse]


class MemberRequest(HttpRequest):
    membership: Membership
    backlog: Backlog


def member_view(*, get: Role | None = None, post: Role | None = None) -> Callable[[View], View]:
    """Runs a view inside the organisation in its address. Each method names the least role that may use it."""
    needed = {method: role for method, role in (("GET", get), ("HEAD", get), ("POST", post)) if role}

    def decorate(view: View) -> View:
        @wraps(view)
        def inside_organisation(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponse:
            request = cast(MemberRequest, request)
            request.membership = get_object_or_404(memberships(request), organisation__slug=slug)
            with tenant(request.membership.organisation_id):
                request.backlog = backlog()
                role = needed[str(request.method)]
                if not Role(request.membership.role).includes(role):
                    return render(request, "forbidden.html", {"role": role}, status=403)
                return view(request, **kwargs)

        return never_cache(login_required(require_http_methods(list(needed))(inside_organisation)))

    return decorate


def memberships(request: HttpRequest) -> QuerySet[Membership]:
    own = Membership.objects.filter(user=request.user.pk).select_related("organisation", "user")
    return own.order_by("organisation__is_demo", "organisation__name")


def address(request: MemberRequest, name: str, *args: object) -> str:
    return reverse(name, args=[request.membership.organisation.slug, *args])


def navigation(request: HttpRequest) -> dict[str, Any]:
    if not hasattr(request, "membership"):
        return {}
    request = cast(MemberRequest, request)
    return {
        "membership": request.membership,
        "org": request.membership.organisation,
        "memberships": memberships(request),
        "backlog": request.backlog,
    }
