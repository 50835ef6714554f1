"""The last step before a report leaves: every text is redacted, keys are unique, and the report's limits hold."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import is_dataclass, replace
from functools import lru_cache
from typing import Any

from scanner.paths import Paths
from scanner.redaction import redact_args, redact_text
from scanner.report import (
    MAX_LIST_LENGTH,
    MAX_PROBLEMS,
    MAX_REPORT_BYTES,
    MAX_TEXT_LENGTH,
    MAX_TOOLS,
    Problem,
    Report,
    Tool,
    storable,
    to_json,
)

MAX_EXCERPT_LENGTH = 240

_BYTES_FOR_PROBLEMS = MAX_REPORT_BYTES // 5
_BYTES_FOR_TOOLS = MAX_REPORT_BYTES - _BYTES_FOR_PROBLEMS - 64 * 1024
_ROOM_FOR_A_NUMBER = 10


def seal(report: Report, user: str, paths: Paths) -> Report:
    tools = list(_with_unique_keys(_sealed(_portable(tool, paths)) for tool in report.tools))
    tools.sort(key=lambda tool: (tool.kind, tool.project or "", tool.source.path, tool.name, tool.entry))
    kept = _how_many_fit((Report(0, (tool,), ()) for tool in tools[:MAX_TOOLS]), _BYTES_FOR_TOOLS)
    message = "The report is full, so tools in this file were left out."
    left_out = [Problem("report_limit", tool.source.path, message, user) for tool in tools[kept:]]
    problems = list(dict.fromkeys(map(_sealed, (*report.problems, *left_out))))
    return replace(report, tools=tuple(tools[:kept]), problems=_within_limits(problems, user))


def _portable(tool: Tool, paths: Paths) -> Tool:
    """No fact or excerpt names a home folder."""
    facts = {name: _without_home(value, paths) for name, value in vars(tool.facts).items()}
    evidence = {
        fact: replace(each, excerpt=_cut(paths.without_home(each.excerpt), MAX_EXCERPT_LENGTH))
        for fact, each in tool.evidence.items()
    }
    identity = paths.without_home(tool.identity)
    return replace(tool, identity=identity, facts=replace(tool.facts, **facts), evidence=evidence)


def _without_home(value: object, paths: Paths) -> object:
    if isinstance(value, tuple):
        return tuple(map(paths.without_home, value))
    return paths.without_home(value) if isinstance(value, str) else value


def _sealed(value: Any, name: str = "") -> Any:
    if isinstance(value, str):
        return _cut(value, MAX_TEXT_LENGTH)
    if isinstance(value, tuple):
        items = tuple(map(_sealed, value[:MAX_LIST_LENGTH]))
        return tuple(map(_sealed, redact_args(items))) if name == "args" else items
    if isinstance(value, dict):
        return {key: _sealed(item) for key, item in value.items()}
    if is_dataclass(value):
        return value.__class__(**{field: _sealed(item, field) for field, item in vars(value).items()})
    return value


@lru_cache(maxsize=1024)
def _cut(text: str, limit: int) -> str:
    """Redacts before cutting, which could leave half a secret; and after, since the stump may look like one."""
    text = redact_text(storable(text))
    length = limit
    while len(text) > limit:
        length = length * 9 // 10
        text = redact_text(text[:length] + "\u2026")
    return text


def _with_unique_keys(tools: Iterable[Tool]) -> Iterator[Tool]:
    """A file can name a server twice: under two keys, or in two spellings of one project's path."""
    taken: Counter[tuple[str | None, ...]] = Counter()
    for tool in tools:
        place = (tool.project, tool.kind, tool.source.path)
        entry = ""
        while taken[(*place, entry or tool.name)]:
            taken[(*place, tool.name)] += 1
            entry = f"{_cut(tool.name, MAX_TEXT_LENGTH - _ROOM_FOR_A_NUMBER)} ({taken[(*place, tool.name)]})"
        taken[(*place, entry or tool.name)] += 1
        yield replace(tool, entry=entry)


def _within_limits(problems: list[Problem], user: str) -> tuple[Problem, ...]:
    problems.sort(key=lambda problem: (problem.path, problem.line or 0, problem.code))
    kept = _how_many_fit((Report(0, (), (each,)) for each in problems[: MAX_PROBLEMS - 1]), _BYTES_FOR_PROBLEMS)
    if kept == len(problems):
        return tuple(problems)
    return *problems[:kept], Problem("report_limit", "~", f"{len(problems) - kept} more problems were left out.", user)


def _how_many_fit(pieces: Iterable[Report], room: int) -> int:
    count = 0
    for piece in pieces:
        room -= len(to_json(piece))
        if room < 0:
            break
        count += 1
    return count
