from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import F, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from console.filters.tools import QueueFilter, ToolFilter
from console.ui.access import MemberRequest, address, member_view
from console.ui.decision_form import DecisionForm
from console.ui.decisions import queue_filters
from console.ui.folded_tools import can_fold, folded
from console.ui.listing import listing, paginate
from governance.models import Decision
from inventory.models import Installation, Kind, Origin, Tool
from knowledge.blind_spots import blind_spots
from policies.explanations import explain, scores_if_fixed
from policies.models import Policy
from reach.models import AgentReach
from reach.tool_lists import widest_profile
from rollups.models import CompanyRisk
from rollups.queries import selectors
from rollups.queries.copies import copies_of
from rollups.queries.dependencies import dependencies_of
from rollups.queries.folds import Fold
from rollups.queries.review_queue import next_after, suggestion_for, with_narrower_decisions, with_reasons
from tenants.models import Role

DECISIONS_SHOWN = 5
INSTALLATIONS_SHOWN = 15


class EvidenceForm(forms.Form):
    installation = forms.IntegerField(required=False)
    fails = forms.CharField(required=False)


@member_view(get=Role.VIEWER)
def tool_list(request: MemberRequest) -> HttpResponse:
    tools = listing(request, ToolFilter, with_narrower_decisions(selectors.installed_tools()).select_related("origin"))
    is_folded = can_fold(tools) and request.GET.get("folded") != "no"
    origin_id = tools.form.cleaned_data.get("origin_id")
    rows = folded(request, tools) if is_folded else tools
    context = {
        "listing": rows,
        "has_folds": any(isinstance(row, Fold) for row in rows.page),
        "tool_paginator": tools.page.paginator,
        "can_fold": can_fold(tools),
        "origin": origin_id and Origin.objects.filter(pk=origin_id).first(),
        "company": CompanyRisk.objects.current(),
    }
    return render(request, "tools/list.html", context)


@member_view(get=Role.VIEWER, post=Role.ANALYST)
def tool_page(request: MemberRequest, pk: int) -> HttpResponse:
    tools = selectors.tools()
    tool: Any = get_object_or_404(with_reasons(with_narrower_decisions(tools)), pk=pk)
    form = DecisionForm(request.POST if request.method == "POST" else None, [tool])
    if made := form.save(request.membership.user.email):
        messages.success(request, f"Decision saved: {made[0].action} for {made[0].scope}. The score stays as it is.")
        return redirect(tool_address(request, pk))

    context = {
        **_evidence(request, tool),
        **_decisions(tool),
        **_place_in_queue(request, tool, tools),
        "tool": tool,
        "fixes": scores_if_fixed(tool).items(),
        "exceptions": selectors.exceptions().for_tool(tool).filter(ended_at=None),
        "profile": widest_profile(tool) if tool.kind == Kind.MCP_SERVER else None,
        **(_about_agent(tool) if tool.kind == Kind.AGENT else {}),
        "suggestion": suggestion_for(tool),
        "form": form,
    }
    return render(request, "tools/detail.html", context, status=400 if form.errors else 200)


def tool_address(request: MemberRequest, pk: int) -> str:
    """Return the address of a tool's page, within the queue that the request came from."""
    return address(request, "tool", pk) + _from_queue(request)


def _from_queue(request: MemberRequest) -> str:
    return "?" + urlencode({"queue": request.GET["queue"]}) if "queue" in request.GET else ""


def _place_in_queue(request: MemberRequest, tool: Tool, tools: QuerySet[Tool]) -> dict[str, Any]:
    """Find the next tool in the queue that the address names. Whoever came another way is offered the worst."""
    asked = queue_filters(request)
    queue = QueueFilter(asked, queryset=tools.filter(risk__isnull=False)).qs
    return {
        "queue_query": asked.urlencode(),
        "from_queue": _from_queue(request),
        "is_waiting": queue.filter(pk=tool.pk).exists(),
        "next_tool": next_after(tool, queue) if "queue" in request.GET else queue.exclude(pk=tool.pk).first(),
    }


def _about_agent(tool: Tool) -> dict[str, Any]:
    return {
        "blind_spots": blind_spots(tool.identity),
        "worst_agent": AgentReach.objects.worst_first().filter(tool=tool).first(),
        "dormant_count": AgentReach.objects.present(dormant=True).filter(tool=tool).count(),
    }


def _decisions(tool: Any) -> dict[str, Any]:
    """List a tool's decisions, widest first, so that many for single laptops cannot hide the company's."""
    on_it = Decision.objects.history().for_tool(tool)
    widest_first = (
        "-overrides",
        F("laptop").asc(nulls_first=True),
        F("group").asc(nulls_first=True),
        "is_prefix",
        F("origin").asc(nulls_first=True),
    )
    in_force = on_it.filter(pk__in=Decision.objects.in_force()).order_by(*widest_first, "-pk")
    return {
        "decisions": Paginator(in_force, DECISIONS_SHOWN).page(1),
        "undecided_versions": sorted({each.version for each in tool.other_versions})[:DECISIONS_SHOWN],
        "earlier": on_it.exclude(pk__in=Decision.objects.in_force())[:DECISIONS_SHOWN],
    }


def _evidence(request: MemberRequest, tool: Any) -> dict[str, Any]:
    """Explain the installation in the address, else the worst that fails the policy in the address, else the worst."""
    form = EvidenceForm(request.GET)
    asked = form.cleaned_data if form.is_valid() else {}
    installations, in_full = selectors.ranked_installations(tool), selectors.installations()
    shown = worst = selectors.worst_installation(in_full, tool)
    fails = Policy.objects.filter(key=asked["fails"]).first() if asked.get("fails") else None
    if fails:
        installations = selectors.failing(installations, fails)
        shown = in_full.filter(pk__in=installations.values("pk")[:1]).first() or shown
    if asked.get("installation"):
        shown = in_full.filter(pk__in=installations.filter(pk=asked["installation"]).values("pk")).first() or shown
    explanation = explain(shown) if shown else None
    explained = [term.policy.pk for term in explanation.terms] if explanation else []
    return {
        "fails": fails,
        "shown": shown,
        "shown_is_worst": shown == worst,
        "explanation": explanation,
        "dependencies": dependencies_of(shown) if shown else None,
        "copies": copies_of(shown) if shown else None,
        "other_failures": [each for each in tool.failing if each.policy_id not in explained],
        "installations": _page_of(request, installations, in_full),
    }


def _page_of(request: MemberRequest, ranked: QuerySet[Installation], in_full: QuerySet[Installation]) -> Page[Any]:
    page = paginate(request, ranked.values("pk"), size=INSTALLATIONS_SHOWN)
    # The table shows no findings.
    page.object_list = in_full.filter(pk__in=page.object_list).prefetch_related(None)
    return page
