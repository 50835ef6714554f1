"""The result as JSON: the scanner's report, with scores, findings and blast radii added."""

import json
from dataclasses import asdict
from typing import Any

from console.commands.check.gate import ExplainedGrowth, Gate
from console.commands.check.results import CheckedLaptop, CheckedTool
from inventory.identities import identity_of
from policies.definitions import PolicyDefinition
from reach.as_json import blast_radius_json, growth_json, reductions_json
from reach.graph import AgentGraph
from scanner.report import PERSONAL, Origin, to_dict
from scoring.tool_risk import RiskArithmetic


def as_json(laptop: CheckedLaptop, gate: Gate | None) -> str:
    document = to_dict(laptop.report)
    for tool, checked in zip(document["tools"], laptop.tools, strict=True):
        tool |= (
            _scored(checked)
            | {"console_identity": identity_of(checked.tool)}
            | _origin(checked.tool.origin or PERSONAL)
        )
        if checked.tool.kind == "agent":
            tool["blast_radius"] = _radius(laptop.graph_of(checked.tool))
    document["laptop"] = _arithmetic(laptop.risk) | {"incomplete": laptop.incomplete}
    if gate:
        document["gate"] = _gate(gate)
    return json.dumps(document, indent=2, default=float)


def _origin(origin: Origin) -> dict[str, str]:
    """Spell a tool's origin as the API does."""
    return {"origin": origin.kind, "origin_name": origin.name, "origin_root": origin.root}


def _radius(graph: AgentGraph) -> dict[str, Any]:
    return blast_radius_json(graph, graph.worst_project) | {"reductions": reductions_json(graph)}


def _gate(gate: Gate) -> dict[str, Any]:
    return {
        "outcome": gate.outcome.name.lower(),
        "errors": gate.errors,
        "baseline_recorded": gate.baseline.recorded.isoformat() if gate.baseline else None,
        "growth": [_growth(graph, change) for graph, changes in gate.grown for change in changes],
        "can_tighten": gate.can_tighten,
        "fail_on": gate.fail_on,
        "too_risky": [
            {"name": each.tool.name, "identity": each.tool.identity, "score": each.risk.score, "level": each.risk.level}
            | asdict(each.tool.source)
            for each in gate.too_risky
        ],
    }


def _growth(graph: AgentGraph, change: ExplainedGrowth) -> dict[str, Any]:
    sources = [
        {"name": system.name, "identity": system.identity, "path": place.path, "line": place.line}
        for system, place in change.sources
    ]
    where = {"agent": graph.agent.identity, "project": graph.worst_project}
    return where | growth_json(graph, change.growth) | {"sources": sources}


def _scored(checked: CheckedTool) -> dict[str, Any]:
    inconclusive = [
        {"policy": verdict.policy.key, "outcome": verdict.outcome, "detail": verdict.detail}
        for verdict in checked.inconclusive
    ]
    arithmetic = _arithmetic(checked.risk)
    for finding in arithmetic["findings"]:
        failure = checked.failures[finding["policy"]]
        finding |= {
            "detail": failure.detail,
            "advisories": [advisory.name for advisory in failure.advisories],
            "dependency_paths": {advisory.name: advisory.path for advisory in failure.advisories if advisory.path},
            "evidence": [asdict(place) for place in checked.evidence(failure.policy)],
        }
    suggestion = checked.suggestion
    return arithmetic | {
        "recommends_block": checked.recommends_block,
        "inconclusive": inconclusive,
        "suggestion": suggestion and {name: getattr(suggestion, name) for name in ("step", "reason", "unenforced_in")},
    }


def _arithmetic(risk: RiskArithmetic[PolicyDefinition]) -> dict[str, Any]:
    findings = [
        {
            "policy": term.policy.key,
            "title": term.policy.title,
            "group": term.policy.group,
            "score": term.policy.score,
            "counted": term.counted,
            "weight": term.weight,
        }
        for term in risk.terms
    ]
    return {"score": risk.score, "level": risk.level, "raw": risk.raw, "findings": findings}
