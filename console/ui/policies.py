from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from console.filters import PolicyFilter
from console.ui.access import MemberRequest, member_view
from console.ui.listing import listing, paginate
from rollups import selectors
from tenants.models import Role


@member_view(get=Role.VIEWER)
def policy_list(request: MemberRequest) -> HttpResponse:
    return render(request, "policies/list.html", {"listing": listing(request, PolicyFilter, selectors.policies())})


@member_view(get=Role.VIEWER)
def failed_policy_list(request: MemberRequest) -> HttpResponse:
    context = {
        "listing": listing(request, PolicyFilter, selectors.failed_policies()),
        "company": selectors.company_history().first(),
    }
    return render(request, "policies/failed.html", context)


@member_view(get=Role.VIEWER)
def policy_page(request: MemberRequest, key: str) -> HttpResponse:
    policy = get_object_or_404(selectors.policies(), key=key)
    tools = selectors.tools().filter(failures__policy=policy).annotate(failing_count=F("failures__laptop_count"))
    context = {
        "policy": policy,
        "tools": paginate(request, tools, "tools", size=10),
        "laptops": paginate(request, selectors.laptops().filter(failures__policy=policy), "laptops", size=10),
    }
    return render(request, "policies/detail.html", context)
