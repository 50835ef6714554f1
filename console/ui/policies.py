"""The list of policies, Failed Policies, and one policy's page."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from console.filters.policies import PolicyFilter
from console.ui.access import MemberRequest, member_view
from console.ui.listing import listing, paginate
from policies.advisory_sources import advisory_age
from rollups.models import Cause, CompanyRisk
from rollups.queries import selectors
from rollups.queries.guardrails import offers_for_policy
from rollups.queries.review_queue import with_narrower_decisions
from tenants.models import Role


@member_view(get=Role.VIEWER)
def policy_list(request: MemberRequest) -> HttpResponse:
    context = {"listing": listing(request, PolicyFilter, selectors.policies()), "age": advisory_age()}
    return render(request, "policies/list.html", context)


@member_view(get=Role.VIEWER)
def failed_policy_list(request: MemberRequest) -> HttpResponse:
    context = {
        "listing": listing(request, PolicyFilter, selectors.failed_policies()),
        "company": CompanyRisk.objects.current(),
        "ranked": True,
    }
    return render(request, "policies/failed.html", context)


@member_view(get=Role.VIEWER)
def policy_page(request: MemberRequest, key: str) -> HttpResponse:
    policy: Any = get_object_or_404(selectors.policies(), key=key)
    errors = selectors.policy_errors().filter(policy=policy)
    causes = Cause.objects.worst_first().filter(group=policy.group).with_finding(policy=policy)
    context = {
        "policy": policy,
        "progress": policy.progress(),
        "first_error": errors.select_related("configuration__tool").first() if policy.has_errors else None,
        "error_count": errors.count,
        "exception_count": policy.exceptions.in_force().count(),
        "offers": offers_for_policy(policy),
        "causes": paginate(request, causes, "causes", size=10),
        "tools": paginate(request, with_narrower_decisions(selectors.failing_tools(policy)), "tools", size=10),
        "laptops": paginate(request, selectors.failing_laptops(policy), "laptops", size=10),
    }
    return render(request, "policies/detail.html", context)
