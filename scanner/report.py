"""The report that a laptop sends. It holds no time, so an unchanged laptop sends the same bytes."""

from __future__ import annotations

import hashlib
import json
import re
from dataclasses import Field, dataclass, field, fields, is_dataclass, replace
from functools import cache
from typing import Any, Literal

from scanner.facts import Facts

REPORT_VERSION = 1

#: Size of a report, as sent and once decompressed.
MAX_REPORT_BYTES = 24 * 1024 * 1024
# Parsed, a few megabytes of empty lists would take hundreds.
#: JSON values in a report, counted as its commas and opening brackets.
MAX_REPORT_VALUES = 1_200_000
#: Tools in a report.
MAX_TOOLS = 20_000
#: Omitted tools that a full report names by digest. Beyond this, their whole folder counts as unread.
MAX_OMITTED = 100_000
#: Problems in a report. The last of them sum up any others by folder.
MAX_PROBLEMS = 1000
#: Characters of any text in a report, after redaction.
MAX_TEXT_LENGTH = 2000
#: Items of a list among a tool's facts.
MAX_LIST_LENGTH = 200
#: Packages among one server's dependencies.
MAX_DEPENDENCIES = 3000
#: Tools in a cached tool list.
MAX_LISTED_TOOLS = 1000
#: Cached tool lists for one server.
MAX_TOOL_LISTS = 20
#: Characters of a tool's or a parameter's description.
MAX_DESCRIPTION_LENGTH = 1000

# The path of a problem that covers everything.
WHOLE_LAPTOP = ""
# The code of a problem that hides no more than the tools in `Coverage.omitted`.
TOOLS_OMITTED = "tools_omitted"
# The code of a problem that hides no tool: only dependencies, cached tool lists or fingerprints were left out.
LISTS_OMITTED = "lists_omitted"

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_LOCAL = {"is_local": True}


@dataclass(frozen=True)
class Source:
    #: The file that defines the tool. A home is written as `~`.
    path: str
    #: The line in that file.
    line: int | None = None


@dataclass(frozen=True)
class Origin:
    """Where a file comes from, and so who can change it."""

    #: `repository`, `pack`, `personal` or `default`.
    kind: Literal["repository", "pack", "personal", "default"]
    #: A repository's git remote without credentials, as `host/owner/name`; a pack's name; or, for a default, the
    #: client's id. An organisation can limit repositories' names to its own hosts and owners.
    name: str = ""
    #: The folder on this laptop that holds the repository, the pack or the client's own skills. Otherwise empty.
    root: str = ""

    def holds(self, path: str) -> bool:
        return bool(self.root) and f"{path}/".startswith(f"{self.root}/")

    def path_within(self, path: str) -> str:
        """Return a path from the root, which is the same in every clone. One that lies elsewhere stays whole."""
        return path.removeprefix(f"{self.root}/") if self.holds(path) else path


PERSONAL = Origin("personal")


@dataclass(frozen=True)
class Evidence:
    #: For each fact, the file that shows it.
    path: str
    #: The line in that file.
    line: int | None = None
    #: A short, redacted quotation from there. An organisation can switch excerpts off.
    excerpt: str = ""
    #: Where that file comes from, if not from where the tool does.
    origin: Origin | None = None


@dataclass(frozen=True)
class Dependency:
    """A package that a server brings along."""

    #: `npm` or `pypi`.
    ecosystem: str
    #: The package's name.
    name: str
    #: The version that is installed or locked.
    version: str
    #: The position, earlier in the same set, of the package that needs it on the shortest path from the server. Null
    #: if the server itself does.
    parent: int | None = None


@dataclass(frozen=True)
class Dependencies:
    """The packages that a server resolves to on this laptop."""

    #: What they were read from, such as `npx`, `bunx`, `uv`, `lock_file` or `node_modules`.
    source: str
    #: That copy's folder, or that lock file.
    path: str
    # Many servers have the same, so they are sent in `Report.dependency_sets`.
    items: tuple[Dependency, ...] = field(default=(), repr=False, metadata=_LOCAL)
    #: Whether some could not be read or did not fit. The server then keeps those that it knew.
    partial: bool = False
    #: Which of the report's `dependency_sets` holds them.
    position: int | None = field(default=None, compare=False)


@dataclass(frozen=True)
class ListedParameter:
    #: The parameter's name.
    name: str
    #: What the server says of it, redacted. Empty if excerpts are off.
    description: str = ""
    #: Its type in JSON Schema, such as `string`, or `enum` if it has fixed choices, which are not sent.
    type: str = ""


@dataclass(frozen=True)
class ListedTool:
    """One of an MCP server's tools, as the server describes it to a client."""

    #: The tool's name.
    name: str
    #: What the server says of it, redacted. Empty if excerpts are off.
    description: str = ""
    parameters: tuple[ListedParameter, ...] = ()
    #: Its annotation `readOnlyHint`, if it has one.
    read_only: bool | None = None
    #: Likewise `destructiveHint`.
    destructive: bool | None = None
    #: Likewise `openWorldHint`.
    open_world: bool | None = None
    #: The facts about content that hold of its descriptions, judged before they were cut.
    signals: tuple[str, ...] = ()
    #: A short digest of its redacted descriptions, by which a change shows even if they are cut or withheld.
    digest: str = ""


@dataclass(frozen=True)
class CachedToolList:
    """A client's copy of the tools that a server offers."""

    #: The client that keeps it.
    client: str
    #: Its file or folder.
    path: str
    # Many servers have the same, so they are sent in `Report.tool_lists`.
    items: tuple[ListedTool, ...] = field(default=(), repr=False, metadata=_LOCAL)
    #: Whether some tools could not be read or did not fit. The server then keeps those that it knew.
    partial: bool = False
    #: Which of the report's `tool_lists` holds them.
    position: int | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Credential:
    """A literal secret that is too random to guess. An organisation can switch these off."""

    #: The first 128 bits of the secret's HMAC-SHA-256, under the organisation's key.
    fingerprint: str
    #: Who issued it, such as `github`, if its prefix tells. No part of the secret is sent.
    kind: str
    #: The variable, header or option that holds it.
    name: str
    #: The file that holds it.
    path: str
    #: The line in that file.
    line: int | None = None


@dataclass(frozen=True)
class Tool:
    """One entry in one file, however many clients read that file; or one agent, for a user or a project."""

    #: `agent`, `mcp_server`, `skill` and so on.
    kind: str
    #: The tool's name, or the user's label for it.
    name: str
    #: What the tool is, whatever its label: a package, an id, an address or a path.
    identity: str
    #: The account that has it.
    user: str
    source: Source
    #: The facts of its kind, which include redacted commands, arguments and addresses.
    facts: Facts
    #: The path of its project, if any.
    project: str | None = None
    #: The clients that read it.
    clients: tuple[str, ...] = ()
    #: Those of the clients that have it switched on.
    enabled_in: tuple[str, ...] = ()
    #: Whether any client has it switched on.
    enabled: bool = True
    evidence: dict[str, Evidence] = field(default_factory=dict)
    #: Where the entry sits in its file, when the name alone would not tell it from another. Never a line number.
    entry: str = ""
    #: The other files that led to it or shaped its facts. While one is unread, the tool is not taken for removed.
    depends_on: tuple[str, ...] = ()
    #: Whether one of those files could not be read, so that the facts may look better than they are.
    partial: bool = False
    #: Those of `depends_on` that only shaped its facts. The tool would be found without them.
    shaped_by: tuple[str, ...] = ()
    #: Where its file comes from. Null if git's settings could not be read: the server then keeps the last origin.
    origin: Origin | None = None
    #: What a server brings along. Null if there was no copy or lock file to read.
    dependencies: Dependencies | None = None
    #: The copies of a server's tool list that clients keep.
    tool_lists: tuple[CachedToolList, ...] = ()
    #: The fingerprints of the secrets that it holds.
    credentials: tuple[Credential, ...] = ()
    # A server's address, or its command's words, as written. It is for allow lists, and never leaves the laptop.
    launch: tuple[str, ...] = field(default=(), compare=False, repr=False, metadata=_LOCAL)

    @property
    def origins(self) -> list[Origin]:
        """Its own origin, and those of its facts' files."""
        return list(filter(None, (self.origin, *(place.origin for place in self.evidence.values()))))


@dataclass(frozen=True)
class Problem:
    """Something that was not read: everything at or beneath `path` or, with `entry`, only the tool of that name.

    - `invalid_syntax`, `invalid_encoding`: the file is malformed, a damaged archive, or not the text that it starts as.
    - `unexpected_shape`: the file, or a section such as its servers or `permissions`, is not a map.
    - `odd_entry`: one server, hook or part of a plugin cannot be understood. The others are read.
    - `unreadable`: a file or folder cannot be opened, or a link leads out of the home to nothing.
    - `not_a_file`: it is a folder, a pipe or a device.
    - `too_large`: it passes one of the scanner's limits.
    - `link_outside`: a link leads out of the folders that may be read.
    - `folder_not_read`: a folder is on a network share, in WSL, on another drive or behind a privacy prompt.
    - `wsl_not_read`: there is a WSL distribution.
    - `home_not_read`: a home is encrypted and locked, or its scan died or hung.
    - `missing_parser`: the scanner was copied without tomli or PyYAML.
    - `walk_limit`, `time_limit`: a search, or the scan of a home, stopped at its limit.
    - `lists_omitted`: the report, or one tool, has no room for some dependencies, cached tool lists or fingerprints.
    - `tools_omitted`, `report_limit`: the report is full even without those.
    - `scanner_fault`: a reader failed. The other kinds of tool are still reported.
    """

    #: Why something was not read, as a problem code.
    code: str
    #: The file or folder. Empty means the whole laptop.
    path: str
    #: The cause, in a sentence.
    message: str
    #: The account whose file it is.
    user: str | None = None
    #: The line in that file.
    line: int | None = None
    #: The name of the one tool that was not read, if the rest of the file was.
    entry: str | None = None


@dataclass(frozen=True)
class ScanCoverage:
    #: The accounts whose homes were scanned, with or without AI tools.
    users: tuple[str, ...]
    #: The kinds of tool that this scanner looks for.
    kinds: tuple[str, ...]
    #: Folders that the scanner was told to stay out of, or that macOS guards with a privacy prompt.
    left_out: tuple[str, ...] = ()
    #: Whether every home was looked for, so that a user who is not among `users` is gone.
    all_users: bool = False
    #: A short digest of each tool that was read and did not fit, so that it is not taken for removed.
    omitted: tuple[str, ...] = ()


@dataclass(frozen=True)
class Device:
    #: The laptop's host name.
    host_name: str = ""
    #: The hardware's serial number, which on Linux only root can read. A maker's placeholder is sent as empty.
    serial_number: str = ""
    #: Such as `Ubuntu 24.04.1 LTS`, `15.3` or `10.0.22631`.
    os_version: str = ""


@dataclass(frozen=True)
class Report:
    #: The version of the report's format.
    version: int
    tools: tuple[Tool, ...]
    problems: tuple[Problem, ...]
    #: The revision of the facts that this scanner knows.
    facts_revision: int = 1
    #: The scanner's version.
    scanner_version: str = ""
    #: `linux`, `macos` or `windows`.
    os: str = ""
    # None claims the whole laptop: every user and every kind.
    covered: ScanCoverage | None = None
    device: Device | None = None
    #: Tells which of the organisation's keys made the fingerprints. Empty if none were made.
    fingerprint_key_id: str = ""
    #: Each distinct set of packages that servers bring along.
    dependency_sets: tuple[tuple[Dependency, ...], ...] = ()
    #: Each distinct list of tools that clients have cached.
    tool_lists: tuple[tuple[ListedTool, ...], ...] = ()


def without_excerpts(report: Report) -> Report:
    """Return the report with no text quoted from a file. Evidence keeps its file and line, and tool lists names."""
    undescribed = cache(without_descriptions)
    tools = (
        replace(
            tool,
            evidence={fact: replace(place, excerpt="") for fact, place in tool.evidence.items()},
            tool_lists=tuple(replace(each, items=undescribed(each.items)) for each in tool.tool_lists),
        )
        for tool in report.tools
    )
    return replace(report, tools=tuple(tools))


def without_descriptions(tools: tuple[ListedTool, ...]) -> tuple[ListedTool, ...]:
    return tuple(
        replace(tool, description="", parameters=tuple(replace(each, description="") for each in tool.parameters))
        for tool in tools
    )


def with_lists_gathered(report: Report) -> Report:
    """Return the report as it is sent: each distinct dependency set and tool list once, named by its position."""
    sets: dict[tuple[Dependency, ...], int] = {}
    lists: dict[tuple[ListedTool, ...], int] = {}

    def placed(record: Any, table: dict[Any, int]) -> Any:
        return replace(record, position=table.setdefault(record.items, len(table)))

    def gathered(tool: Tool) -> Tool:
        if not (tool.dependencies or tool.tool_lists):
            return tool
        return replace(
            tool,
            dependencies=tool.dependencies and placed(tool.dependencies, sets),
            tool_lists=tuple(placed(each, lists) for each in tool.tool_lists),
        )

    tools = tuple(map(gathered, report.tools))
    return replace(report, tools=tools, dependency_sets=tuple(sets), tool_lists=tuple(lists))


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
    return {name: _plain(value) for name, value in vars(with_lists_gathered(report)).items()}


def to_json(report: Report) -> str:
    return json.dumps(to_dict(report), indent=2)


def to_compact_json(record: object, *, with_local_fields: bool = False) -> str:
    """Serialise a record as it is sent: without white space, and without the fields that have their default."""

    def apart_from_defaults(inner: Any) -> dict[str, Any]:
        wanted = fields(inner) if with_local_fields else sent_fields(inner.__class__)
        return {each.name: value for each in wanted if (value := getattr(inner, each.name)) != each.default}

    if isinstance(record, Report) and not with_local_fields:
        record = with_lists_gathered(record)
    return json.dumps(record, default=apart_from_defaults, separators=(",", ":"), sort_keys=True)


@cache
def sent_fields(record: type) -> tuple[Field[Any], ...]:
    return tuple(each for each in fields(record) if not each.metadata.get("is_local"))


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, (tuple, list)):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(value[key]) for key in sorted(value)}
    if is_dataclass(value):
        return {each.name: _plain(getattr(value, each.name)) for each in sent_fields(value.__class__)}
    return value
