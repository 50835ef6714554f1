"""From the bytes that a laptop sent to a report that can be stored. Nothing in them is trusted."""

import json
import marshal
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain
from typing import Annotated, Any, TypeVar

import msgspec

from inventory.list_reader import ListReader
from inventory.origins import SHARED_KINDS
from scanner.facts import FACTS_BY_KIND, FACTS_REVISION, Facts
from scanner.fingerprints import FINGERPRINT_LENGTH
from scanner.host.device import sanitise_device
from scanner.origins.limit import only_origins
from scanner.origins.names import name_from
from scanner.redaction import redact_args, redact_text
from scanner.report import (
    MAX_LIST_LENGTH,
    MAX_PROBLEMS,
    MAX_REPORT_VALUES,
    MAX_TEXT_LENGTH,
    MAX_TOOLS,
    PERSONAL,
    REPORT_VERSION,
    WHOLE_LAPTOP,
    Device,
    Origin,
    Problem,
    Report,
    ScanCoverage,
    Tool,
    count_values,
    storable,
)
from tenants.limits import TooLarge

#: Levels of nesting in a report.
MAX_NESTING = 32
#: Repositories and packs in a report. The files of any more count as personal.
MAX_ORIGINS = 2000

_MAX_LINE = 2**31 - 1
_MAX_FACT = 2**63 - 1
_USUAL_FACTS_LENGTH = 3000
_IDENTITY = re.compile(r"[a-z][a-z0-9+.-]*:.+", re.DOTALL)
_FINGERPRINT = re.compile(f"[0-9a-f]{{{FINGERPRINT_LENGTH}}}")
_TOO_DEEP = f"The report is nested too deeply; the limit is {MAX_NESTING} levels."

T = TypeVar("T")


class InvalidReport(Exception):
    """The report as a whole cannot be read. The message says why."""


@dataclass
class _Envelope:
    """A report with its entries still unchecked, so that one odd entry loses no other."""

    tools: list[Any]
    problems: list[Any]
    facts_revision: Annotated[int, msgspec.Meta(ge=1)] = 1
    scanner_version: str = ""
    os: str = ""
    covered: ScanCoverage | None = None
    device: Device | None = None
    fingerprint_key_id: str = ""
    dependency_sets: list[Any] = field(default_factory=list)
    tool_lists: list[Any] = field(default_factory=list)


def read_report(body: bytes) -> Report:
    """Parse, validate and redact a report. An entry that is invalid becomes one of its problems."""
    envelope = _read_envelope(body)
    entries = [*map(_read_problem, envelope.problems), *map(_read_tool, _unpacked(envelope.tools))]
    lists = ListReader(envelope.dependency_sets, envelope.tool_lists, _cleaned)
    tools = tuple(lists.filled(entry) for entry in entries if isinstance(entry, Tool))
    report = Report(
        version=REPORT_VERSION,
        tools=tools,
        problems=(*(entry for entry in entries if isinstance(entry, Problem)), *lists.problems.values()),
        facts_revision=min(envelope.facts_revision, FACTS_REVISION),
        scanner_version=clean_label(envelope.scanner_version),
        os=clean_label(envelope.os),
        covered=envelope.covered and _read_coverage(envelope.covered),
        device=envelope.device and sanitise_device(envelope.device),
        fingerprint_key_id=envelope.fingerprint_key_id,
    )
    if surplus := set(shared_origins(report.tools)[MAX_ORIGINS:]):
        return only_origins(report, lambda origin: (origin.kind, origin.name) not in surplus)
    return report


def shared_origins(tools: Iterable[Tool]) -> list[tuple[str, str]]:
    """Return the kind and name of each repository and pack that some tools name, in the order of first mention."""
    origins = (origin for tool in tools for origin in tool.origins)
    return list(dict.fromkeys((each.kind, each.name) for each in origins if each.kind in SHARED_KINDS))


def _read_coverage(covered: ScanCoverage) -> ScanCoverage:
    left_out = tuple(map(clean_label, covered.left_out[:MAX_LIST_LENGTH]))
    return replace(covered, users=tuple(map(clean_label, covered.users)), left_out=left_out)


def _read_envelope(body: bytes) -> _Envelope:
    if count_values(body) > MAX_REPORT_VALUES:
        raise TooLarge(f"The report holds more than {MAX_REPORT_VALUES:,} values. Leave out the facts that are false.")
    try:
        document = json.loads(body, object_hook=_packed)
    except RecursionError:
        raise TooLarge(_TOO_DEEP) from None
    except ValueError as error:
        raise InvalidReport(f"The report is not JSON: {error}.") from None
    if not isinstance(document, dict):
        raise InvalidReport("The report must be a JSON object.")
    _check_nesting(document)
    version = document.get("version")
    if type(version) is not int or version != REPORT_VERSION:
        raise InvalidReport(f"The report's `version` must be {REPORT_VERSION}. If it is newer, upgrade this server.")
    try:
        envelope = msgspec.convert(document, _Envelope)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InvalidReport(f"The report is malformed: {error}.") from None
    for name, entries, limit in (("tools", envelope.tools, MAX_TOOLS), ("problems", envelope.problems, MAX_PROBLEMS)):
        if len(entries) > limit:
            raise TooLarge(f"The report lists {len(entries):,} {name}; the limit is {limit:,}.")
    return envelope


def _packed(member: dict[str, Any]) -> Any:
    """Pack a tool into bytes until it is validated: a full report, parsed, would take three times the memory.

    JSON gives no bytes, so only what was packed here is ever unpacked.
    """
    if "facts" not in member or "identity" not in member:
        return member
    _check_nesting(member)
    return marshal.dumps(member)


def _unpacked(entries: list[Any]) -> Iterator[Any]:
    """Yield the entries unpacked, emptying the list on the way."""
    entries.reverse()
    while entries:
        entry = entries.pop()
        yield marshal.loads(entry) if isinstance(entry, bytes) else entry


def _check_nesting(document: dict[str, Any]) -> None:
    level: list[Any] = [document]
    for _ in range(MAX_NESTING):
        inner = chain.from_iterable(each.values() if type(each) is dict else each for each in level)
        level = [each for each in inner if each and type(each) in (dict, list)]
        if not level:
            return
    raise TooLarge(_TOO_DEEP)


def _read_tool(entry: Any) -> Tool | Problem:
    try:
        tool = msgspec.convert(_with_sound_origins(entry), Tool)
        if tool.kind not in FACTS_BY_KIND:
            return _problem_with(entry, "unknown_kind", f"This server does not know tools of the kind {tool.kind!r}.")
        if not _IDENTITY.fullmatch(tool.identity):
            raise ValueError("its identity is not of the form scheme:value")
        if not all(_FINGERPRINT.fullmatch(each.fingerprint) for each in tool.credentials):
            raise ValueError(f"a fingerprint is not {FINGERPRINT_LENGTH} hexadecimal digits")
        text = json.dumps(tool.facts, default=str)
        facts = (_read_usual_facts if len(text) <= _USUAL_FACTS_LENGTH else _read_facts)(tool.kind, text)
        evidence = {name: place for name, place in tool.evidence.items() if hasattr(facts, name)}
        return replace(_cleaned(replace(tool, facts=None, evidence=evidence)), facts=facts)
    except ValueError as error:
        return _problem_with(entry, "invalid_entry", f"The scanner sent a tool that is not valid: {error}.")


def _with_sound_origins(entry: Any) -> Any:
    """Check the origins in a tool's entry apart from the rest, so that an odd one does not lose the tool."""
    evidence = entry.get("evidence") if isinstance(entry, dict) else None
    for place in (entry, *(evidence.values() if isinstance(evidence, dict) else ())):
        if isinstance(place, dict) and place.get("origin") is not None:
            place["origin"] = vars(_read_origin(place["origin"]))
    return entry


def _read_origin(written: Any) -> Origin:
    """Return an origin as our own scanner would write it. One that names nothing is the laptop's own file."""
    try:
        origin = msgspec.convert(written, Origin)
    except ValueError:
        return PERSONAL
    if origin.kind == "personal" or max(len(origin.name), len(origin.root)) > MAX_TEXT_LENGTH:
        return PERSONAL
    name = _repository_name(origin.name) if origin.kind == "repository" else clean_label(origin.name).strip()
    return Origin(origin.kind, name, clean_label(origin.root)) if name or origin.kind == "default" else PERSONAL


_repository_name = lru_cache(maxsize=1024)(name_from)


def _read_facts(kind: str, text: str) -> Facts:
    facts: Facts = _cleaned(msgspec.convert(json.loads(text), FACTS_BY_KIND[kind]))
    return facts


# Most of a laptop's tools are set up as on many others.
_read_usual_facts = lru_cache(maxsize=2048)(_read_facts)


def _read_problem(entry: Any) -> Problem:
    try:
        return _cleaned(msgspec.convert(entry, Problem))
    except ValueError as error:
        return Problem(
            "invalid_entry", WHOLE_LAPTOP, clean_label(f"The scanner sent a problem that is not valid: {error}.")
        )


def _problem_with(entry: Any, code: str, message: str) -> Problem:
    """Return a problem for an invalid entry, as narrow as can be: nothing under a problem is taken as removed."""
    match entry:
        case {"name": str(name), "source": {"path": str(path)}} if max(len(name), len(path)) <= MAX_TEXT_LENGTH:
            return Problem(code, clean_label(path), clean_label(message), entry=clean_label(name))
        case _:
            return Problem(code, WHOLE_LAPTOP, clean_label(message))


def _cleaned(record: T) -> T:
    return msgspec.convert(_clean(msgspec.to_builtins(record)), type(record))


def _clean(value: Any, name: str = "") -> Any:
    """Return a value bounded, storable and redacted again, in case the scanner was old or was not ours."""
    match value:
        case str() if len(value) > MAX_TEXT_LENGTH:
            raise ValueError(f"`{name}` is longer than {MAX_TEXT_LENGTH} characters")
        case str():
            return _clean_text(value)
        case list() | tuple() if len(value) > MAX_LIST_LENGTH:
            raise ValueError(f"`{name}` has more than {MAX_LIST_LENGTH} items")
        case list() | tuple():
            items = [_clean(item, name) for item in value]
            return redact_args(items) if name == "args" else items
        case dict():
            return {key: item and _clean(item, key) for key, item in value.items()}
        case int() if not 0 <= value <= (_MAX_LINE if name == "line" else _MAX_FACT):
            raise ValueError(f"`{name}` is out of range")
        case _:
            return value


def clean_label(text: str) -> str:
    """Return a text shortened, storable and redacted."""
    return _clean_text(text[: 2 * MAX_TEXT_LENGTH])[:MAX_TEXT_LENGTH]


@lru_cache(maxsize=4096)
def _clean_text(text: str) -> str:
    return redact_text(storable(text))
