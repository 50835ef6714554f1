"""What the laptop's user is told after a round, line by line."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from scanner.checkin.state import ScannerState
from scanner.decisions import (
    BLOCK,
    ENFORCED,
    NOT_ENFORCEABLE,
    OVERRIDDEN,
    PENDING,
    WARN,
    EnforcementReport,
    InstallationRef,
    LaptopDecision,
    LaptopDecisions,
)
from scanner.enforcement.apply import ApplyResult
from scanner.report import Report, Tool

_MAX_PROBLEMS_SHOWN = 10
_VERDICTS = {BLOCK: "Blocked", WARN: "Warning"}
_STATES = {ENFORCED: "Enforced", PENDING: "Not enforced", OVERRIDDEN: "Overridden", NOT_ENFORCEABLE: "Not enforceable"}


def of_report(report: Report, changes: dict[str, int], state: ScannerState) -> Iterator[str]:
    counts = ", ".join(f"{count} {change}" for change, count in changes.items())
    yield f"Reported {_count(len(report.tools), 'tool')} to {state.server} as {state.name}: {counts}."
    yield from _problems(report)


def of_changes(outcome: ApplyResult, *, dry_run: bool) -> Iterator[str]:
    if dry_run:
        yield from ("", f"This is a dry run. It would change {_count(len(outcome.changes), 'managed file')}.")
        for change in outcome.changes:
            yield from ("", *change.diff.expandtabs(4).splitlines())
    elif outcome.changes:
        yield from ("", f"Changed {_count(len(outcome.changes), 'managed file')}:")
        yield from (f"  {change.path}" for change in outcome.changes)


def of_decisions(tools: Iterable[Tool], orders: LaptopDecisions, proofs: EnforcementReport) -> Iterator[str]:
    if notices := list(_notices(tools, orders, proofs)):
        yield from ("", "Your security team has decided about tools on this laptop:", *notices)
        if any(proof.state == ENFORCED for proof in proofs.proofs):
            yield "A session that is already open may still run a blocked tool."
        elif not proofs.enforcing:
            yield "This is a notice: without --enforce, the scanner does not stop or change any tool."
        elif not orders.enforce:
            yield "This is a notice: your security team has enforcement switched off for this laptop."
    if orders.link:
        yield from ("", f"See what is held about this laptop, or ask for access: {orders.link}")


def _problems(report: Report) -> Iterator[str]:
    if report.problems:
        yield from ("", f"{_count(len(report.problems), 'problem')}, so the report is incomplete:")
        yield from (f"  {problem.path}: {problem.message}" for problem in report.problems[:_MAX_PROBLEMS_SHOWN])
    if len(report.problems) > _MAX_PROBLEMS_SHOWN:
        yield "  See the rest with --print."


def _notices(tools: Iterable[Tool], orders: LaptopDecisions, proofs: EnforcementReport) -> Iterator[str]:
    installed, proven = defaultdict(list), defaultdict(list)
    for tool in tools:
        installed[tool.kind, tool.identity].append(tool)
    for proof in proofs.proofs:
        proven[proof.kind, proof.identity, proof.action].append(proof)
    for order in sorted((each for each in orders.orders if each.action in _VERDICTS), key=lambda each: each.action):
        covered = [tool for tool in installed[order.kind, order.identity] if _covers(order, tool)]
        for tool in covered:
            switched_off = "" if tool.enabled else ", switched off"
            yield f"  {_VERDICTS[order.action]}: {tool.name} ({tool.source.path}{switched_off})"
        if covered and order.reason:
            yield f"    {' '.join(order.reason.split())}"
        for proof in proven[order.kind, order.identity, order.action] if covered else ():
            if proofs.enforcing or proof.state == ENFORCED:
                where = f" in {proof.client}" if proof.client else ""
                yield f"    {_STATES[proof.state]}{where}. {proof.detail}"


def _covers(order: LaptopDecision, tool: Tool) -> bool:
    return not order.only or InstallationRef(tool.user, tool.source.path, tool.name) in order.only


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
