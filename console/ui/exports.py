"""The downloads that pages offer, and which export holds what a page lists."""

import re
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import urlencode
from django_filters import FilterSet
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.serializers import as_serializer_error

from console.exports.csv_files import csv_response
from console.exports.lists import LISTS
from console.filters.fields import group_asked_for
from console.rollout.device_policies import profile_response, registry_response
from console.ui.access import MemberRequest, View, member_view
from tenants.models import Role

_PARAMETER = r"<\w+:(\w+)>"
# By its name, each page that shows only a part of a list, or has other filters or another address in the API: that
# list, and the values that the page assumes.
_ELSEWHERE: dict[str, tuple[str, dict[str, str]]] = {
    "reviews": ("tools", {"decision": "findings"}),
    "laptop": ("installations", {"laptop": "{pk}"}),
    "blast_radii": ("blast-radii", {"dormant": "false"}),
    "credential": ("credentials/<int:pk>/copies", {}),
    "groups": ("risk/groups", {}),
    "events": ("events", {"ordering": "-position"}),
}


def export_view(list_view: Any) -> View:
    """Return a view that gives a list of the API as CSV, to a member who has the role that the list needs."""

    @member_view(get=list_view.role_to_read)
    def export(request: MemberRequest, **kwargs: Any) -> Any:
        try:
            return csv_response(list_view(request=Request(request), args=(), kwargs=kwargs, format_kwarg=None))
        except ValidationError as error:
            return render(request, "exports/refused.html", {"faults": as_serializer_error(error).items()}, status=400)

    return export


@member_view(get=Role.VIEWER)
def export_profile(request: MemberRequest) -> HttpResponse:
    return profile_response(request.membership.organisation, group_asked_for(request.GET))


@member_view(get=Role.VIEWER)
def export_registry(request: MemberRequest) -> HttpResponse:
    return registry_response(group_asked_for(request.GET))


def export_link(request: HttpRequest, filters: FilterSet | None = None) -> str | None:
    """Return the address that exports this page's list, with the filters that it applied and none that it ignored."""
    match: Any = request.resolver_match
    name, assumed = _ELSEWHERE.get(match.url_name) or (_list_shown_by(match, filters), {})
    if name is None:
        return None
    query = {key: value.format(**match.kwargs) for key, value in assumed.items()}
    if filters:
        query |= {
            key: value for key in request.GET if key in filters.form.cleaned_data and (value := request.GET.get(key))
        }
    filled = re.sub(_PARAMETER, lambda parameter: str(match.kwargs[parameter[1]]), name)
    address = f"/o/{match.kwargs['slug']}/exports/{filled}.csv"
    return f"{address}?{urlencode(query)}" if query else address


def _list_shown_by(match: Any, filters: FilterSet | None) -> str | None:
    """Name the API's list with the same filters: among several, or without filters, the one at the same address."""
    filter_class = filters and type(filters)
    names = [name for name, view in LISTS.items() if getattr(view, "filterset_class", None) is filter_class]
    if len(names) > 1:
        names = [name for name in names if name == match.route.removeprefix("o/<slug:slug>/")]
    # A page about one thing lists only that thing's rows, so it must not offer everybody's.
    return next((name for name in names if ("<int:pk>" in name) == ("pk" in match.kwargs)), None)
