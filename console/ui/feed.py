from django.http import HttpResponse
from django.shortcuts import render

from console.filters.tools import FeedFilter
from console.ui.access import MemberRequest, member_view
from console.ui.listing import listing
from rollups.models import CompanyRisk
from rollups.queries import selectors
from tenants.models import Role


@member_view(get=Role.VIEWER)
def feed_page(request: MemberRequest) -> HttpResponse:
    context = {
        "listing": listing(request, FeedFilter, selectors.tools()),
        "company": CompanyRisk.objects.current(),
    }
    return render(request, "feed.html", context)
