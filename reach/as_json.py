"""A blast radius as JSON, the same in `fleetlens check` and the API. No Django here.

`most` limits the length of every list. The numbers still count everything.
"""

from collections.abc import Iterable
from typing import Any

from reach.dimensions import Dimension, dimensions_of
from reach.graph import AgentGraph
from reach.reductions import reductions_of
from reach.reductions.steps import Step
from scanner.report import Evidence
from scoring.blast.growth import Growth
from scoring.blast.radius import BlastRadius
from scoring.blast.systems import System
from scoring.capabilities import sort_capabilities

JsonObject = dict[str, Any]


def blast_radius_json(graph: AgentGraph, project: str | None, most: int | None = None) -> JsonObject:
    """Return one project's blast radius with its evidence. The project None is the user-wide set."""
    radius = graph.radii[project]
    return _headline(radius) | {
        "project": project,
        "lower_bound": graph.lower_bound,
        "contributors": [
            {"name": each.name, "points": each.points, "reason": each.reason}
            | {"sources": _sources((system, graph.place_of(system, each.name)) for system in each.systems[:most])}
            for each in radius.contributors
        ],
        "floors": [{"level": str(each.level), "name": each.name, "reason": each.reason} for each in radius.floors],
        "systems": [_system(graph, system) for system in radius.systems[:most]],
        "dimensions": [_dimension(each) for each in dimensions_of(graph, radius, most)],
    }


def projects_json(graph: AgentGraph, most: int | None = None) -> list[JsonObject]:
    """Return the score and level of each of an agent's projects, worst first."""
    worst_first = sorted(graph.radii.items(), key=lambda pair: pair[1].rank, reverse=True)
    return [_headline(radius) | {"project": project} for project, radius in worst_first[:most]]


def reductions_json(graph: AgentGraph, most: int | None = None) -> list[JsonObject]:
    return [
        {"name": each.name, "title": each.title, "effort": each.effort}
        | {"systems": each.names[:most], "steps": list(map(_step, each.steps[:most])), "result": _headline(each.result)}
        for each in reductions_of(graph)
    ]


def growth_json(graph: AgentGraph, growth: Growth, most: int | None = None) -> JsonObject:
    sources = _sources(graph.behind(growth, most))
    return {"kind": growth.kind, "text": growth.text, "capabilities": list(growth.classes), "sources": sources}


def _headline(radius: BlastRadius) -> JsonObject:
    return {
        "score": radius.score,
        "total": radius.total,
        "level": str(radius.level),
        "runs_unasked": radius.runs_unasked,
        "combinations": [each.name for each in radius.combinations],
    }


def _step(step: Step) -> JsonObject:
    return {"path": step.path, "line": step.line, "text": step.text}


def _dimension(dimension: Dimension) -> JsonObject:
    sources = [_source(each.system, each.place) | {"note": each.note} for each in dimension.evidence]
    return {"name": dimension.name, "answer": dimension.answer, "sources": sources}


def _system(graph: AgentGraph, system: System) -> JsonObject:
    profile = graph.tool_of(system).profile
    return _source(system, graph.place_of(system)) | {
        "own": system.own,
        "capabilities": sort_capabilities(system.classes) if system.own or profile.source else None,
        "capabilities_from_copy": sort_capabilities(profile.copied_classes),
        "may_have_more": not system.known,
        "unasked": sort_capabilities(system.unasked),
        "tool_count": system.tool_count if system.own else profile.tool_count,
        "known_from": profile.source,
        "shaped_by": list(profile.shaped_by),
    }


def _sources(places: Iterable[tuple[System, Evidence]]) -> list[JsonObject]:
    return [_source(system, place) for system, place in places]


def _source(system: System, place: Evidence) -> JsonObject:
    return {"name": system.name, "identity": system.identity, "path": place.path, "line": place.line}
