"""Cuts a report to the size that the console accepts. Whatever is left out is named in a problem."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, replace
from itertools import takewhile

from scanner.facts.content import ContentFacts
from scanner.report import (
    MAX_OMITTED,
    MAX_PROBLEMS,
    MAX_REPORT_BYTES,
    MAX_REPORT_VALUES,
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


def fit_to_limits(report: Report) -> Report:
    """Drop the tools and problems that do not fit, keeping those with signals. Only a report to be sent is cut."""
    wanted = _most_wanted_first(report.tools)
    count = _how_many_fit([report.tools[at] for at in wanted[:MAX_TOOLS]], _BYTES_FOR_TOOLS)
    kept, omitted = ([report.tools[at] for at in sorted(part)] for part in (wanted[:count], wanted[count:]))
    named = omitted if len(omitted) <= MAX_OMITTED else []
    notes = list(_omission_problems(omitted, TOOLS_OMITTED if named else "report_limit"))
    digests = sorted({place_digest(t.user, t.project, t.identity, t.source.path, t.name) for t in named})
    return replace(
        report,
        tools=tuple(kept),
        problems=_problems_that_fit([*notes, *report.problems]),
        covered=report.covered and replace(report.covered, omitted=tuple(digests)),
    )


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


def _omission_problems(omitted: Iterable[Tool], code: str) -> Iterator[Problem]:
    paths = defaultdict(list)
    for tool in omitted:
        paths[tool.user].append(tool.source.path.split("/"))
    for user, each in paths.items():
        message = f"The report is full. Tools with signals came first, and {len(each):,} here were left out."
        shared = takewhile(lambda names: len(set(names)) == 1, zip(*each))
        yield Problem(code, "/".join(names[0] for names in shared), message, user)


def _problems_that_fit(problems: Sequence[Problem]) -> tuple[Problem, ...]:
    """Keep the problems that fit, and sum up the rest by folder, so that other folders still count as read."""
    count = _how_many_fit(problems[: MAX_PROBLEMS - _FOLDERS_FOR_OTHER_PROBLEMS], _BYTES_FOR_PROBLEMS)
    paths = [problem.path.split("/") for problem in problems[count:]]
    for depth in range(max(map(len, paths), default=0), -1, -1):
        folders = Counter("/".join(path[:depth]) for path in paths)
        if len(folders) <= _FOLDERS_FOR_OTHER_PROBLEMS:
            break
    message = "The report is full, so {:,} more problems here were left out."
    return *problems[:count], *(Problem("report_limit", path, message.format(n)) for path, n in folders.items())


def _how_many_fit(records: Sequence[object], max_bytes: int) -> int:
    size = values = 0
    for count, record in enumerate(records):
        text = to_compact_json(record).encode() + b","
        size, values = size + len(text), values + count_values(text)
        if size > max_bytes or values > _VALUES_FOR_TOOLS:
            return count
    return len(records)
