"""Cuts a report to the size that the console accepts. Whatever is left out is named in a problem."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, replace
from functools import cache
from itertools import takewhile
from typing import Any

from scanner.facts.content import ContentFacts
from scanner.fingerprints import without_fingerprints
from scanner.report import (
    LISTS_OMITTED,
    MAX_OMITTED,
    MAX_PROBLEMS,
    MAX_REPORT_BYTES,
    MAX_REPORT_VALUES,
    MAX_TOOL_LISTS,
    MAX_TOOLS,
    TOOLS_OMITTED,
    Problem,
    Report,
    Tool,
    count_values,
    place_digest,
    to_compact_json,
)

_BYTES_FOR_PROBLEMS = 1024 * 1024
# The rest is for problems, omitted tools and the report's own fields.
_BYTES_FOR_TOOLS = MAX_REPORT_BYTES - 4 * 1024 * 1024
_VALUES_FOR_TOOLS = MAX_REPORT_VALUES - 2 * MAX_OMITTED
_FOLDERS_FOR_OTHER_PROBLEMS = 50
# So many of each kind stay even without a signal, since a server or an extension can be bad by its name alone.
#: Tools of each sort that a full report keeps for each user, before it favours those with signals.
_FIRST_OF_EACH_GROUP = 1000

_GRAVE_SIGNALS = {fact.name for fact in fields(ContentFacts)} - {"install_line"}
_NO_SIGNALS = {"project_file", "built_in", "managed", "pinned", "folder_in_project", "has_scripts", "agent_written"}


class _Room:
    """What is left of the bytes and JSON values that one part of a report may take."""

    def __init__(self, size: int) -> None:
        self._size, self._values = size, _VALUES_FOR_TOOLS

    def take(self, record: object) -> bool:
        text = to_compact_json(record).encode() + b","
        size, values = self._size - len(text), self._values - count_values(text)
        if fits := size >= 0 and values >= 0:
            self._size, self._values = size, values
        return fits

    def take_first(self, records: Iterable[object]) -> int:
        """Take records until one does not fit, and return how many did."""
        return sum(1 for _ in takewhile(self.take, records))


def fit_to_limits(report: Report) -> Report:
    """Drop what does not fit: tool lists first, then dependencies, fingerprints, and the tools without signals.

    Only a report to be sent is cut.
    """
    wanted, room = _most_wanted_first(report.tools), _Room(_BYTES_FOR_TOOLS)
    count = room.take_first(_bare(report.tools[at]) for at in wanted[:MAX_TOOLS])
    kept, omitted = ([report.tools[at] for at in sorted(part)] for part in (wanted[:count], wanted[count:]))
    named = omitted if len(omitted) <= MAX_OMITTED else []
    message = "The report is full. Tools with signals came first, and {:,} here were left out."
    notes = list(_omission_problems(omitted, TOOLS_OMITTED if named else "report_limit", message))
    report, shortened = _with_what_fits(replace(report, tools=tuple(kept)), room)
    message = "The report is full, so {:,} tools here lack their dependencies, cached tool lists or fingerprints."
    notes += _omission_problems(shortened, LISTS_OMITTED, message)
    digests = sorted({place_digest(t.user, t.project, t.identity, t.source.path, t.name) for t in named})
    return replace(
        report,
        problems=_problems_that_fit([*notes, *report.problems]),
        covered=report.covered and replace(report.covered, omitted=tuple(digests)),
    )


def _bare(tool: Tool) -> Tool:
    """Return a tool without its fingerprints, and with the longest reference to each of its lists."""

    def reference(record: Any) -> Any:
        return replace(record, partial=True, position=MAX_TOOLS * MAX_TOOL_LISTS)

    if not (tool.dependencies or tool.tool_lists or tool.credentials):
        return tool
    lists = tuple(map(reference, tool.tool_lists))
    return replace(
        tool, dependencies=tool.dependencies and reference(tool.dependencies), tool_lists=lists, credentials=()
    )


def _with_what_fits(report: Report, room: _Room) -> tuple[Report, list[Tool]]:
    """Return the report with the fingerprints and lists that there is room for, and the tools that lost any."""
    whole = report.tools
    held = [{"credentials": tool.credentials} for tool in whole if tool.credentials]
    # All or none, since a credential that a fingerprinted report leaves out is taken for gone.
    report = report if not held or room.take(held) else without_fingerprints(report)
    fits = cache(room.take)

    def fitted(record: Any) -> Any:
        return record if not record.items or fits(record.items) else replace(record, items=(), partial=True)

    tools = [replace(t, dependencies=fitted(t.dependencies)) if t.dependencies else t for t in report.tools]
    tools = [replace(t, tool_lists=tuple(map(fitted, t.tool_lists))) if t.tool_lists else t for t in tools]
    shortened = [tool for tool, before in zip(tools, whole) if tool is not before and tool != before]
    return replace(report, tools=tuple(tools)), shortened


def _most_wanted_first(tools: Sequence[Tool]) -> list[int]:
    """Rank the tools' positions. Each user's kinds take turns, so thousands of skills crowd out nothing else."""
    weights = [_weight(tool) for tool in tools]
    groups = defaultdict(list)
    for at in sorted(range(len(tools)), key=lambda at: -weights[at]):
        groups[tools[at].user, tools[at].kind, getattr(tools[at].facts, "tool_type", "")].append(at)
    ranks = {
        at: (0, 0, turn) if turn < _FIRST_OF_EACH_GROUP else (1, -weights[at], turn)
        for positions in groups.values()
        for turn, at in enumerate(positions)
    }
    return sorted(ranks, key=ranks.__getitem__)


def _weight(tool: Tool) -> int:
    signals = {name for name, value in vars(tool.facts).items() if value is True} - _NO_SIGNALS
    return 2 if signals & _GRAVE_SIGNALS else int(bool(signals))


def _omission_problems(omitted: Iterable[Tool], code: str, message: str) -> Iterator[Problem]:
    paths = defaultdict(list)
    for tool in omitted:
        paths[tool.user].append(tool.source.path.split("/"))
    for user, each in paths.items():
        shared = takewhile(lambda names: len(set(names)) == 1, zip(*each))
        yield Problem(code, "/".join(names[0] for names in shared), message.format(len(each)), user)


def _problems_that_fit(problems: Sequence[Problem]) -> tuple[Problem, ...]:
    """Keep the problems that fit, and sum up the rest by folder, so that other folders still count as read."""
    count = _Room(_BYTES_FOR_PROBLEMS).take_first(problems[: MAX_PROBLEMS - _FOLDERS_FOR_OTHER_PROBLEMS])
    paths = [problem.path.split("/") for problem in problems[count:]]
    for depth in range(max(map(len, paths), default=0), -1, -1):
        folders = Counter("/".join(path[:depth]) for path in paths)
        if len(folders) <= _FOLDERS_FOR_OTHER_PROBLEMS:
            break
    message = "The report is full, so {:,} more problems here were left out."
    return *problems[:count], *(Problem("report_limit", path, message.format(n)) for path, n in folders.items())
