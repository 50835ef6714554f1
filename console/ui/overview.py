from django.http import HttpResponse
from django.shortcuts import render
from django_htmx.http import HttpResponseClientRefresh

from console.ui import charts
from console.ui.access import MemberRequest, member_view
from console.ui.listing import BoundedPaginator
from governance.enforcement.holds import enforcement_is_on
from governance.models import EnforcementCount
from policies.advisory_sources import advisory_age
from rollups.models import Cause
from rollups.queries import selectors
from rollups.queries.review_queue import awaiting_decision
from rollups.trends.models import Period
from rollups.trends.selectors import trend_over
from roster.models import Coverage
from tenants.models import Role

ROWS_SHOWN = 6
CAUSES_SHOWN = 8


@member_view(get=Role.VIEWER)
def overview(request: MemberRequest) -> HttpResponse:
    status = selectors.company_status(request.backlog)
    awaiting = awaiting_decision(selectors.installed_tools())
    trend = trend_over(Period.MONTH)
    context = {
        "company": status.risk,
        "silent_laptops": status.silent_laptops,
        "levels": charts.segments(status.risk.laptops_by_level),
        "causes": BoundedPaginator(Cause.objects.worst_first().above_remarks(), CAUSES_SHOWN).get_page(1),
        "age": advisory_age(),
        "coverage": Coverage.objects.first(),
        "trend": trend,
        "chart": charts.TrendChart(trend),
        "still_running": EnforcementCount.objects.still_running()[:ROWS_SHOWN],
        "enforcement_is_on": enforcement_is_on(),
        "awaiting": list(awaiting[:ROWS_SHOWN]),
        "failed_policies": selectors.failed_policies()[:ROWS_SHOWN],
        "failed_policy_count": selectors.failed_policies().count(),
    }
    return render(request, "overview.html", context)


@member_view(get=Role.VIEWER)
def freshness(request: MemberRequest) -> HttpResponse:
    """Answer the poll of a page drawn with work pending. An empty page then reloads, and any other offers to."""
    if "reload" in request.GET and not request.backlog.pending:
        return HttpResponseClientRefresh()
    return render(request, "parts/freshness.html", {"polled": True, "reload": "reload" in request.GET})
