from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.functional import SimpleLazyObject

from console.filters.laptops import ExposureFilter
from console.ui.access import MemberRequest, member_view
from console.ui.listing import listing
from knowledge.queries import AdvisoryQuery
from policies.advisory_sources import advisory_age
from rollups.queries import selectors
from rollups.queries.dependencies import count_unsearched
from rollups.queries.exposure import exposure_of, read_exposure_query
from rollups.queries.search import search_everything
from tenants.models import Role


class SearchForm(forms.Form):
    q = forms.CharField(required=False, max_length=200)


@member_view(get=Role.VIEWER)
def search_page(request: MemberRequest) -> HttpResponse:
    form = SearchForm(request.GET)
    context: dict[str, Any] = {"form": form}
    if form.is_valid() and (text := form.cleaned_data["q"]):
        status = selectors.company_status(request.backlog)
        context |= {"text": text, "found": search_everything(text), "status": status, **_exposure(request, text)}
        context |= {"unsearched": SimpleLazyObject(count_unsearched), "age": SimpleLazyObject(advisory_age)}
    return render(request, "search/page.html", context, status=400 if form.errors else 200)


def _exposure(request: MemberRequest, text: str) -> dict[str, Any]:
    """A plain word is taken for a package only if a laptop has had one of that name."""
    query = read_exposure_query(text)
    if query is None:
        return {}
    if isinstance(query, AdvisoryQuery) and not query.advisories:
        return {"unknown_advisory": query.name}
    laptops = listing(request, ExposureFilter, selectors.laptops())
    is_filtered = len(laptops.chips) > 1
    if not (laptops.page or is_filtered or isinstance(query, AdvisoryQuery) or query.is_explicit):
        return {}
    exposures = [exposure_of(laptop, query) for laptop in laptops.page]
    return {"query": query, "listing": laptops, "is_filtered": is_filtered, "exposures": exposures}
