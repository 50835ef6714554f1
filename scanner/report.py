"""The report that a laptop sends. It holds no time, so an unchanged laptop sends the same bytes."""

from __future__ import annotations

import hashlib
import json
import re
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any

from scanner.facts import Facts

REPORT_VERSION = 1

MAX_REPORT_BYTES = 24 * 1024 * 1024
# Parsed, a few megabytes of empty lists would take hundreds.
MAX_REPORT_VALUES = 1_200_000
MAX_TOOLS = 20_000
MAX_OMITTED = 100_000
MAX_PROBLEMS = 1000
MAX_TEXT_LENGTH = 2000
MAX_LIST_LENGTH = 200

# The path of a problem that covers everything.
WHOLE_LAPTOP = ""
# The code of a problem that hides no more than the tools in `Coverage.omitted`.
TOOLS_OMITTED = "tools_omitted"

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class Source:
    path: str
    line: int | None = None


@dataclass(frozen=True)
class Evidence:
    path: str
    line: int | None = None
    excerpt: str = ""


@dataclass(frozen=True)
class Tool:
    """One entry in one file, however many clients read that file; or one agent, for a user or a project."""

    kind: str
    name: str
    identity: str
    user: str
    source: Source
    facts: Facts
    project: str | None = None
    clients: tuple[str, ...] = ()
    enabled_in: tuple[str, ...] = ()
    enabled: bool = True
    evidence: dict[str, Evidence] = field(default_factory=dict)
    # Where the entry sits in its file, when the name alone would not tell it from another. Never a line number.
    entry: str = ""
    # The other files that led to it or shaped its facts. While one is unread, the tool's absence proves nothing.
    depends_on: tuple[str, ...] = ()
    # One of those files could not be read, so the facts may look better than they are.
    partial: bool = False
    # Those of `depends_on` that only shaped its facts. The tool would be found without them.
    shaped_by: tuple[str, ...] = ()


@dataclass(frozen=True)
class Problem:
    """Something that was not read: everything at or beneath `path` or, with `entry`, only the tool of that name."""

    code: str
    path: str
    message: str
    user: str | None = None
    line: int | None = None
    entry: str | None = None


@dataclass(frozen=True)
class Coverage:
    users: tuple[str, ...]
    kinds: tuple[str, ...]
    # Folders that the scanner was told to stay out of, or that macOS guards with a privacy prompt.
    left_out: tuple[str, ...] = ()
    # Every home was looked for, so a user who is not among `users` is gone.
    all_users: bool = False
    # A `place_digest` for each tool that was read and did not fit, so that it is not taken for removed.
    omitted: tuple[str, ...] = ()


@dataclass(frozen=True)
class Device:
    host_name: str = ""
    serial_number: str = ""
    os_version: str = ""


@dataclass(frozen=True)
class Report:
    version: int
    tools: tuple[Tool, ...]
    problems: tuple[Problem, ...]
    facts_revision: int = 1
    scanner_version: str = ""
    os: str = ""
    # None claims the whole laptop: every user and every kind.
    covered: Coverage | None = None
    device: Device | None = None


def without_excerpts(report: Report) -> Report:
    """Return the report with every excerpt removed. Evidence keeps its file and line."""
    tools = (
        replace(tool, evidence={fact: Evidence(place.path, place.line) for fact, place in tool.evidence.items()})
        for tool in report.tools
    )
    return replace(report, tools=tuple(tools))


def storable(text: str) -> str:
    """Replace NUL, which databases refuse, and lone surrogates, which strict JSON parsers refuse even escaped."""
    return _UNSTORABLE.sub("\ufffd", text)


def place_digest(user: str, project: str | None, identity: str, path: str, name: str) -> str:
    """Return a short digest of where a tool is installed, for `Coverage.omitted`."""
    return hashlib.sha256(json.dumps([user, project or "", identity, path, name]).encode()).hexdigest()[:12]


def count_values(text: bytes) -> int:
    """Return an upper bound on the number of values in some JSON, without parsing it."""
    return sum(map(text.count, b",{["))


def to_dict(report: Report) -> dict[str, Any]:
    return {name: _plain(value) for name, value in vars(report).items()}


def to_json(report: Report) -> str:
    return json.dumps(to_dict(report), indent=2)


def to_compact_json(record: object) -> str:
    """Serialise a record as it is sent: without white space, and without the fields that have their default."""
    return json.dumps(record, default=_apart_from_defaults, separators=(",", ":"), sort_keys=True)


def _apart_from_defaults(record: Any) -> dict[str, Any]:
    return {each.name: value for each in fields(record) if (value := getattr(record, each.name)) != each.default}


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, (tuple, list)):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(value[key]) for key in sorted(value)}
    if is_dataclass(value):
        return {name: _plain(item) for name, item in vars(value).items()}
    return value
