from django.http import HttpResponse
from django.shortcuts import render

from console.filters.causes import CauseFilter
from console.ui.access import MemberRequest, member_view
from console.ui.listing import listing, paginate
from rollups.models import Cause, CompanyRisk
from rollups.queries import selectors
from rollups.queries.causes import by_edit, count_dormant, example_findings
from rollups.queries.guardrails import offers_for_cause
from rollups.queries.review_queue import with_narrower_decisions
from tenants.models import Role


@member_view(get=Role.VIEWER)
def cause_list(request: MemberRequest) -> HttpResponse:
    context = {
        "listing": listing(request, CauseFilter, Cause.objects.worst_first()),
        "company": CompanyRisk.objects.current(),
    }
    return render(request, "causes/list.html", context)


@member_view(get=Role.VIEWER)
def cause_page(request: MemberRequest, pk: int) -> HttpResponse:
    cause = Cause.objects.worst_first().filter(pk=pk).first()
    if cause is None:
        return render(request, "causes/gone.html", status=404)
    tools = selectors.tools().filter(pk__in=cause.findings.values("tool"))
    laptops = selectors.laptops().filter(pk__in=cause.findings.values("laptop"))
    examples = example_findings(cause)
    clients = sorted({client for each in examples for client in each.installation.enabled_in})
    findings = paginate(request, by_edit(cause, examples), "findings", size=5)
    remedies = [(finding.fix, finding.policy.fix) for finding, _ in findings]
    # Switching a server off undoes nothing, so its policy's advice stands too.
    advice = (words for fix, words in remedies if words and (not fix or fix.switches_off))
    context = {
        "cause": cause,
        "findings": findings,
        "fixes": list({(fix.command, fix.line): fix for fix, _ in remedies if fix}.values()),
        "other_advice": list(dict.fromkeys(advice)),
        "offers": offers_for_cause(cause),
        "clients": clients,
        "dormant_count": count_dormant(cause, clients),
        "tools": paginate(request, with_narrower_decisions(tools), "tools", size=10),
        "laptops": paginate(request, laptops, "laptops", size=10),
    }
    return render(request, "causes/detail.html", context)
