"""What a check-in prints for the laptop's user, line by line."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from scanner.checkin.state import ScannerState
from scanner.decisions import (
    BLOCK,
    ENFORCED,
    NOT_ENFORCEABLE,
    OVERRIDDEN,
    PENDING,
    WARN,
    EnforcementReport,
    EnforcementResult,
    GuardrailResult,
    InstallationRef,
    LaptopDecision,
    LaptopDecisions,
)
from scanner.enforcement.apply import ApplyResult
from scanner.enforcement.guardrails.safe_settings import SAFE_SETTINGS
from scanner.report import Report, Tool

_MAX_PROBLEMS_SHOWN = 10
_VERDICTS = {BLOCK: "Blocked", WARN: "Warning"}
_PLURALS = {
    "mcp_server": "MCP servers",
    "plugin": "plugins",
    "ide_extension": "AI extensions in editors",
    "browser_extension": "AI extensions in browsers",
}
_STATES = {ENFORCED: "Enforced", PENDING: "Not enforced", OVERRIDDEN: "Overridden", NOT_ENFORCEABLE: "Not enforceable"}


def of_report(report: Report, changes: dict[str, int], state: ScannerState) -> Iterator[str]:
    counts = ", ".join(f"{count} {change}" for change, count in changes.items())
    yield f"Reported {_count(len(report.tools), 'tool')} to {state.server} as {state.name}: {counts}."
    yield from _problems(report)


def of_changes(applied: ApplyResult, *, dry_run: bool) -> Iterator[str]:
    if dry_run:
        yield from ("", f"This is a dry run. It would change {_count(len(applied.changes), 'managed file')}.")
        for change in applied.changes:
            yield from ("", *change.diff.expandtabs(4).splitlines())
    elif applied.changes:
        yield from ("", f"Changed {_count(len(applied.changes), 'managed file')}:")
        yield from (f"  {change.path}" for change in applied.changes)


def of_decisions(tools: Iterable[Tool], decisions: LaptopDecisions, enforcement: EnforcementReport) -> Iterator[str]:
    if notices := list(_notices(tools, decisions, enforcement)):
        yield from ("", "Your security team has decided about tools on this laptop:", *notices)
        if any(result.state == ENFORCED for result in enforcement.proofs):
            yield "A session that is already open may still run a blocked tool."
        elif not enforcement.enforcing:
            yield "This is a notice: without --enforce, the scanner does not stop or change any tool."
        elif not decisions.enforce:
            yield "This is a notice: your security team has enforcement switched off for this laptop."
    if guardrails := list(_guardrails(decisions, enforcement)):
        yield from ("", "Your security team has set guardrails for this laptop:", *guardrails)
    if decisions.link:
        yield from ("", f"See what is held about this laptop, or ask for access: {decisions.link}")


def _problems(report: Report) -> Iterator[str]:
    if report.problems:
        yield from ("", f"{_count(len(report.problems), 'problem')}, so the report is incomplete:")
        yield from (f"  {problem.path}: {problem.message}" for problem in report.problems[:_MAX_PROBLEMS_SHOWN])
    if len(report.problems) > _MAX_PROBLEMS_SHOWN:
        yield "  See the rest with --print."


def _notices(tools: Iterable[Tool], decisions: LaptopDecisions, enforcement: EnforcementReport) -> Iterator[str]:
    installed, results = defaultdict(list), defaultdict(list)
    for tool in tools:
        installed[tool.kind, tool.identity].append(tool)
    for result in enforcement.proofs:
        results[result.kind, result.identity, result.action].append(result)
    restricting = (each for each in decisions.orders if each.action in _VERDICTS)
    for decision in sorted(restricting, key=lambda each: each.action):
        covered = [tool for tool in installed[decision.kind, decision.identity] if _covers(decision, tool)]
        for tool in covered:
            switched_off = "" if tool.enabled else ", switched off"
            yield f"  {_VERDICTS[decision.action]}: {tool.name} ({tool.source.path}{switched_off})"
        if covered and decision.reason:
            yield f"    {' '.join(decision.reason.split())}"
        own = results[decision.kind, decision.identity, decision.action] if covered else []
        yield from _states(result for result in own if enforcement.enforcing or result.state == ENFORCED)


def _guardrails(decisions: LaptopDecisions, enforcement: EnforcementReport) -> Iterator[str]:
    for name, results in groupby(enforcement.guardrails, key=lambda result: result.guardrail):
        yield f"  {SAFE_SETTINGS[name].title if name in SAFE_SETTINGS else f'Only approved {_PLURALS[name]}'}"
        yield from _states(results)
    if decisions.guardrails.approved_only and decisions.link:
        yield "A tool that is not approved may vanish from its client, or be refused when you add it. Ask below."


def _states(results: Iterable[EnforcementResult | GuardrailResult]) -> Iterator[str]:
    for result in results:
        where = f" in {result.client}" if result.client else ""
        yield f"    {_STATES[result.state]}{where}. {result.detail}"


def _covers(decision: LaptopDecision, tool: Tool) -> bool:
    return not decision.only or InstallationRef(tool.user, tool.source.path, tool.name) in decision.only


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
