"""What the laptop's user is told after a report."""

from __future__ import annotations

from collections.abc import Iterator

from scanner.report import Report
from scanner.state import State
from scanner.terminal import printable

_MAX_PROBLEMS_SHOWN = 10
_VERDICTS = {"block": "Blocked", "warn": "Warning"}


def summary(report: Report, changes: dict[str, int], state: State) -> str:
    counts = ", ".join(f"{count} {change}" for change, count in changes.items())
    headline = f"Reported {_count(len(report.tools), 'tool')} to {state.server} as {state.name}: {counts}."
    return "\n".join(map(printable, [headline, *_problems(report), *_notices(report, state)]))


def _problems(report: Report) -> Iterator[str]:
    if report.problems:
        yield from ("", f"{_count(len(report.problems), 'problem')}, so the report is incomplete:")
        yield from (f"  {problem.path}: {problem.message}" for problem in report.problems[:_MAX_PROBLEMS_SHOWN])
    if len(report.problems) > _MAX_PROBLEMS_SHOWN:
        yield "  See the rest with --print."


def _notices(report: Report, state: State) -> Iterator[str]:
    decisions = {(each.kind, each.identity): each for each in state.decisions if each.action in _VERDICTS}
    decided = [(decisions[key], tool) for tool in report.tools if (key := (tool.kind, tool.identity)) in decisions]
    if not decided:
        return
    yield from ("", "Your security team has decided about tools on this laptop:")
    for decision, tool in sorted(decided, key=lambda pair: pair[0].action):
        switched_off = "" if tool.enabled else ", switched off"
        yield f"  {_VERDICTS[decision.action]}: {tool.name} ({tool.source.path}{switched_off})"
        if decision.reason:
            yield f"    {' '.join(decision.reason.split())}"
    yield "This is a notice: the scanner does not stop or change any tool."


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
