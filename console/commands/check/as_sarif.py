"""The result as SARIF 2.1.0, for code scanning services and editors."""

import json
from collections.abc import Iterator
from itertools import starmap
from typing import Any
from urllib.parse import quote

import scanner
from console.commands.check.gate import HOW_TO_ACCEPT, ExplainedGrowth, Gate, gaps_in
from console.commands.check.results import CheckedLaptop, CheckedTool
from policies.definitions import PolicyDefinition
from reach.graph import AgentGraph
from scanner.report import WHOLE_LAPTOP, Evidence
from scoring.blast.growth import Growth
from scoring.levels import Level, level_of

_SARIF_LEVEL = {Level.CRITICAL: "error", Level.HIGH: "error", Level.MEDIUM: "warning", Level.LOW: "note"}
_NOT_READ, _NO_ANSWER = "fl.check.not-read", "fl.check.no-answer"
_GAP_RULES = {
    _NOT_READ: ("Something was not read", "Mend the file, or leave its folder out with `--exclude`."),
    _NO_ANSWER: ("A policy gave no answer", "Mend the policy's condition."),
}


def as_sarif(laptop: CheckedLaptop, gate: Gate | None) -> str:
    failures = [(checked, term.policy) for checked in laptop.tools for term in checked.risk.terms]
    rules = {policy.key: _rule(policy) for _, policy in failures}
    grown = [(graph, change) for graph, changes in (gate.grown if gate else ()) for change in changes]
    rules |= {_growth_rule_id(change.growth): _growth_rule(change.growth) for _, change in grown}
    gaps = list(_gap_results(laptop))
    rules |= {gap["ruleId"]: _gap_rule(gap["ruleId"]) for gap in gaps}
    notifications = [{"level": "error", "message": {"text": _literal(error)}} for error in _run_errors(laptop, gate)]
    run = {
        "tool": {"driver": {"name": "Fleetlens", "version": scanner.__version__, "rules": list(rules.values())}},
        "originalUriBaseIds": {
            "HOME": {"description": {"text": "The home folder that was scanned."}},
            "PROJECT": {"description": {"text": "The project that was scanned."}},
        },
        "invocations": [
            {
                "executionSuccessful": not notifications,
                "toolExecutionNotifications": notifications,
            }
        ],
        "results": [*gaps, *starmap(_growth_result, grown), *starmap(_result, failures)],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


def _rule(policy: PolicyDefinition) -> dict[str, Any]:
    return {
        "id": policy.key,
        "shortDescription": {"text": policy.title},
        "fullDescription": {"text": policy.why or policy.title},
        "help": {"text": policy.fix or policy.title},
        "properties": {"security-severity": str(policy.score), "tags": ["security", *policy.cwe, *policy.owasp]},
    }


def _result(checked: CheckedTool, policy: PolicyDefinition) -> dict[str, Any]:
    tool = checked.tool
    headline = f"{tool.name}{'' if tool.enabled else ' (switched off)'}: {policy.title}."
    return {
        "ruleId": policy.key,
        "level": _SARIF_LEVEL[level_of(policy.score)] if tool.enabled else "note",
        "message": {"text": _literal(" ".join([headline, *checked.remarks(policy)]))},
        "locations": [_location(checked.evidence(policy)[0])],
    }


def _growth_rule_id(growth: Growth) -> str:
    return f"fl.growth.{growth.kind}"


def _growth_rule(growth: Growth) -> dict[str, Any]:
    return {
        "id": _growth_rule_id(growth),
        "shortDescription": {"text": f"Blast radius grew: {growth.kind}"},
        "fullDescription": {"text": "An agent can reach more than the project's baseline records."},
        "help": {"text": HOW_TO_ACCEPT},
        "properties": {"tags": ["security", "blast-radius"]},
    }


def _growth_result(graph: AgentGraph, change: ExplainedGrowth) -> dict[str, Any]:
    growth, sentence, sources = change
    names = ", ".join(dict.fromkeys(system.name for system, _ in sources))
    first, *others = dict.fromkeys(Evidence(place.path, place.line or 1) for _, place in sources)
    return {
        "ruleId": _growth_rule_id(growth),
        "level": "error",
        "message": {"text": _literal(f"{graph.agent.name}: {sentence}. From: {names}.")},
        "locations": [_location(first)],
        "relatedLocations": [_location(place) for place in others],
    }


def _run_errors(laptop: CheckedLaptop, gate: Gate | None) -> list[str]:
    """List only the errors that spoil the whole run, since GitHub rejects all of a run that did not succeed."""
    gaps = set(gaps_in(laptop))
    return [
        *(problem.message for problem in laptop.report.problems if problem.path == WHOLE_LAPTOP),
        *(error for error in (gate.errors if gate else ()) if error not in gaps),
    ]


def _gap_rule(key: str) -> dict[str, Any]:
    title, fix = _GAP_RULES[key]
    return {
        "id": key,
        "shortDescription": {"text": title},
        "fullDescription": {"text": "The result is incomplete, so the real risk may be higher."},
        "help": {"text": fix},
        "properties": {"tags": ["security"]},
    }


def _gap_results(laptop: CheckedLaptop) -> Iterator[dict[str, Any]]:
    for problem in laptop.report.problems:
        if problem.path != WHOLE_LAPTOP:
            yield _gap_result(_NOT_READ, problem.message, Evidence(problem.path, problem.line))
    for checked in laptop.tools:
        tool = checked.tool
        place = Evidence(tool.source.path, tool.source.line)
        if tool.partial and not laptop.report.problems:
            yield _gap_result(_NOT_READ, f"{tool.name} was not wholly read.", place)
        for verdict in checked.inconclusive:
            message = f"{tool.name}: the policy {verdict.policy.key} gave no answer. {verdict.detail}"
            yield _gap_result(_NO_ANSWER, message, place)


def _gap_result(key: str, message: str, place: Evidence) -> dict[str, Any]:
    return {"ruleId": key, "level": "error", "message": {"text": _literal(message)}, "locations": [_location(place)]}


def _location(place: Evidence) -> dict[str, Any]:
    artifact = {"uri": _uri(place.path)}
    for base, folder in (("HOME", "~"), ("PROJECT", ".")):
        if place.path.startswith(f"{folder}/"):
            artifact = {"uri": _uri(place.path.removeprefix(f"{folder}/")), "uriBaseId": base}
    region = {"region": {"startLine": place.line}} if place.line else {}
    return {"physicalLocation": {"artifactLocation": artifact, **region}}


def _uri(path: str) -> str:
    return ("file://" if path.startswith("/") else "") + quote(path, errors="replace")


def _literal(text: str) -> str:
    """Escape a SARIF message, in which square brackets make a link and braces a placeholder."""
    return text.translate(str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"}))
