"""The list of blast radii, one agent's page, and accepting its growth."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import urlencode

from console.filters.reach import STATES, ReachFilter, ReachPageFilter, project_asked
from console.ui.access import MemberRequest, address, member_view
from console.ui.listing import PAGE_SIZE, listing, paginate, query_with
from console.ui.reach_picture import picture_of
from reach.baselines import MAX_REASON_LENGTH, accept_growth
from reach.blast_radii import setup_digest
from reach.dimensions import dimensions_of
from reach.graph import MAX_LISTED, AgentGraph
from reach.models import AgentReach, has_combination
from reach.reductions import reductions_of
from reach.stored_graphs import load_graph
from rollups.models import CompanyRisk
from scoring.blast.growth import growth_since
from tenants.models import Role


class AcceptanceForm(forms.Form):
    seen = forms.CharField()
    reason = forms.CharField(max_length=MAX_REASON_LENGTH, error_messages={"required": "Give a reason."})
    alike = forms.BooleanField(required=False)


@member_view(get=Role.VIEWER)
def radius_list(request: MemberRequest) -> HttpResponse:
    agents = AgentReach.objects.worst_first(dormant=None)
    questions = {
        "trifecta": has_combination("lethal-trifecta"),
        "shell": has_combination("production-shell"),
        **{name: condition for name, (_, condition) in STATES.items()},
    }
    counts = AgentReach.objects.present().aggregate(
        all=Count("pk"), **{name: Count("pk", filter=each) for name, each in questions.items()}
    )
    listed = listing(request, ReachPageFilter, agents)
    left_out = 0
    if listed.form.cleaned_data.get("dormant") not in ("any", "true"):
        left_out = ReachFilter(request.GET.dict() | {"dormant": "true"}, queryset=agents).qs.count()
    matched = {name: value for name in ("combination", "state") if (value := listed.form.cleaned_data.get(name))}
    context = {
        "listing": listed,
        "matched": urlencode(matched),
        "counts": counts,
        "left_out": left_out,
        "with_dormant": query_with(request, {"dormant": "any", "page": None}),
        "company": CompanyRisk.objects.current(),
    }
    return render(request, "reach/list.html", context)


@member_view(get=Role.VIEWER)
def radius_page(request: MemberRequest, pk: int) -> HttpResponse:
    agent = get_object_or_404(AgentReach.objects.select_related("laptop", "tool", "baseline"), pk=pk)
    graph = load_graph(agent)
    return render(
        request, "reach/detail.html", {"agent": agent, **(_graph_context(request, agent, graph) if graph else {})}
    )


@member_view(post=Role.ANALYST)
def accept(request: MemberRequest, pk: int) -> HttpResponse:
    agent, form = get_object_or_404(AgentReach, pk=pk), AcceptanceForm(request.POST)
    try:
        if not form.is_valid():
            raise ValidationError([message for errors in form.errors.values() for message in errors])
        count = accept_growth(agent, **form.cleaned_data, actor=request.membership.user.email)
        messages.success(request, f"Accepted. This is now the baseline of {count:,} agent{'s' * (count != 1)}.")
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    return redirect(address(request, "blast_radius", pk))


def _graph_context(request: MemberRequest, agent: AgentReach, graph: AgentGraph) -> dict[str, Any]:
    growth = growth_since(agent.baseline.footprint, graph.footprint)
    project = project_asked(request.GET, graph, growth)
    radius = graph.radii[project]
    worst_first = sorted(graph.radii.items(), key=lambda pair: pair[1].rank, reverse=True)
    grown = paginate(request, growth)
    grown.object_list = [(each, graph.behind(each, PAGE_SIZE)) for each in grown]
    return {
        "graph": graph,
        "project": project,
        "projects": (dict(worst_first[:MAX_LISTED]) | {project: radius}).items(),
        "most_named": PAGE_SIZE,
        "radius": radius,
        "elsewhere": sorted(graph.footprint.combinations.keys() - {each.name for each in radius.combinations}),
        "contributors": [
            (each, [(system, graph.place_of(system, each.name)) for system in each.systems[:PAGE_SIZE]])
            for each in radius.contributors
        ],
        "dimensions": dimensions_of(graph, radius, PAGE_SIZE),
        "picture": picture_of(agent.tool.name, radius),
        "reductions": reductions_of(graph),
        "from_copies": list({each.identity: graph.tool_of(each) for each in graph.known_from_copies}.values()),
        "unknown": list({each.identity: graph.tool_of(each) for each in graph.unknown}.values()),
        "growth": grown,
        "seen": setup_digest(graph),
        "others_alike": AgentReach.objects.grown_like(agent).count() - 1 if growth else 0,
        "reason_length": MAX_REASON_LENGTH,
    }
