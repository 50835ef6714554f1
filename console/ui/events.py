from django.http import HttpResponse
from django.shortcuts import render

from alerts import feed
from console.ui.access import MemberRequest, member_view
from console.ui.listing import paginate
from console.web.links import server_url
from tenants.models import Role

_SHOWN = 1000


@member_view(get=Role.ADMIN)
def event_feed(request: MemberRequest) -> HttpResponse:
    context = {
        "events": paginate(request, feed.latest(_SHOWN)),
        "shown": _SHOWN,
        "has_unnumbered": feed.unnumbered().exists(),
        "example": f"curl -H \"Authorization: Bearer $TOKEN\" '{server_url(request)}/api/v1/events?after=0'",
    }
    return render(request, "alerts/events.html", context)
