"""Reading Open Source Vulnerability records into advisories: from a JSON file, a folder, or a ZIP or tar archive."""

import json
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import IO, Annotated, Any, NamedTuple
from urllib.parse import parse_qs

import msgspec
from cvss import CVSS3, CVSS4, CVSSError
from msgspec import Struct
from msgspec.structs import replace

from knowledge.advisories import Advisory, AdvisorySeverity, VersionRange, comparable_version
from knowledge.packages import key_of_purl, package_key
from scanner.report import storable

#: Size of one file of advisories.
MAX_FILE_BYTES = 64 * 1024 * 1024

MAX_SUMMARY_LENGTH = 300
MAX_PACKAGE_LENGTH = 500

_ECOSYSTEMS = {"npm": "npm", "pypi": "pypi", "go": "golang", "nuget": "nuget", "vscode": "vscode-extension"}
# As the fact `marketplace` names them.
_MARKETPLACES = {"open-vsx.org": "open-vsx", "marketplace.visualstudio.com": "visual-studio"}
_ENDS_AND_STARTS = ("fixed", "introduced", "last_affected")
_BEGINNING = ("introduced", "0")
_CVSS = {"CVSS_V3": CVSS3, "CVSS_V4": CVSS4}
_RATINGS = ("critical", "high", "moderate", "medium", "low")
_EMBEDDED_MALICIOUS_CODE = "CWE-506"
# Command and code injection, loading of untrusted data or code, and an exposed dangerous function.
_RUNS_CODE = {"CWE-77", "CWE-78", "CWE-94", "CWE-95", "CWE-502", "CWE-749", "CWE-829"}
_READ_ERRORS = (
    OSError,
    EOFError,
    RuntimeError,
    UnicodeError,
    lzma.LZMAError,
    zlib.error,
    zipfile.BadZipFile,
    tarfile.TarError,
)

_Id = Annotated[str, msgspec.Meta(pattern=r"^[\w.:-]{1,100}\Z")]
_Moment = Annotated[datetime, msgspec.Meta(tz=True)]


class InvalidRecord(Exception):
    """A JSON value is not an OSV record."""


class UnreadableAdvisories(Exception):
    """A file, folder or archive of records cannot be read any further."""


class _Severity(Struct):
    type: str
    score: str


class _Package(Struct):
    ecosystem: str = ""
    name: str = ""
    purl: str = ""


class _Range(Struct):
    events: list[dict[str, str]]
    type: str = "ECOSYSTEM"


class _Affected(Struct):
    package: _Package | None = None
    ranges: list[_Range] | None = None
    versions: list[str] | None = None
    severity: list[_Severity] | None = None
    database_specific: dict[str, Any] | None = None


class OsvRecord(Struct):
    """The fields of an OSV record that Fleetlens reads."""

    id: _Id
    modified: Any = None
    withdrawn: str | None = None
    aliases: list[str] | None = None
    summary: str | None = None
    details: str | None = None
    severity: list[_Severity] | None = None
    affected: list[_Affected] | None = None
    database_specific: dict[str, Any] | None = None


class ParsedRecord(NamedTuple):
    """The advisories of one record, or why a file holds none."""

    place: str
    id: str = ""
    advisories: tuple[Advisory, ...] = ()
    fault: str = ""
    # About parts of a record that is otherwise sound.
    warnings: tuple[str, ...] = ()
    modified: datetime | None = None


def read_records(source: Path) -> Iterator[ParsedRecord]:
    """Yield each record of a file, folder or archive. One that is invalid is yielded with its fault."""
    try:
        for place, file in _json_files(source):
            yield from _parse_file(place, file.read(MAX_FILE_BYTES + 1))
    except _READ_ERRORS as error:
        raise UnreadableAdvisories(f"Cannot read {source}: {getattr(error, 'strerror', None) or error}.") from None


def parse_record(value: object) -> OsvRecord:
    try:
        return msgspec.convert(value, OsvRecord)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InvalidRecord(f"it is not an OSV record: {error}") from None


def advisories_in(record: OsvRecord) -> list[Advisory]:
    """Return an advisory for each of a record's packages that a tool could come from. None if it is withdrawn."""
    return [_advisory(record, package, entries) for package, entries in _by_package(record).items()]


def ranges_left_out(record: OsvRecord) -> list[str]:
    """Return a warning for each range that is ignored because a bound is no version.

    Old releases on PyPI have numbers that no longer parse, but most records also list each version.
    """
    return [
        f"{record.id}: a range is left out, since {bound[:50]!r} is not a version of {package}"
        for package, entries in _by_package(record).items()
        for affected in entries
        if not affected.versions
        for each in _numbered_ranges(affected)
        for bound in _unreadable_bounds(each, package)[:1]
    ]


def _by_package(record: OsvRecord) -> dict[str, list[_Affected]]:
    by_package: dict[str, list[_Affected]] = {}
    for affected in () if record.withdrawn else record.affected or ():
        if package := _key(affected.package or _Package()):
            by_package.setdefault(package, []).append(affected)
    return by_package


def _advisory(record: OsvRecord, package: str, entries: list[_Affected]) -> Advisory:
    severity = _severity(record, entries)
    ranges: list[VersionRange] = []
    versions: list[str] = []
    for affected in entries:
        listed = list(map(storable, affected.versions or ()))
        if marketplace := _marketplace(affected, package, severity):
            alone = (VersionRange(each, last_affected=each) for each in listed if comparable_version(package, each))
            ranges += (replace(each, marketplace=marketplace) for each in (*_version_ranges(affected, package), *alone))
        else:
            ranges += _version_ranges(affected, package)
            versions += listed
    cves = sorted(alias for alias in record.aliases or () if re.fullmatch(r"CVE-\d{4}-\d{4,9}", alias))
    return Advisory(
        id=record.id,
        name=cves[0] if cves and not record.id.startswith("CVE-") else record.id,
        aliases=tuple(map(storable, record.aliases or ())),
        package=package,
        severity=severity,
        summary=storable(" ".join((record.summary or record.details or "").split()))[:MAX_SUMMARY_LENGTH],
        ranges=tuple(ranges),
        versions=tuple(versions),
    )


def _marketplace(affected: _Affected, package: str, severity: AdvisorySeverity) -> str:
    """Return the one marketplace that an extension's advisory is about, or an empty text for all.

    A record that names none is about Microsoft's. Its flaw still counts everywhere, as publishers upload the same code
    to both, while malware often takes a name that only another marketplace has given to its owner.
    """
    if affected.package is None or not package.startswith("vscode-extension/"):
        return ""
    qualifiers = parse_qs(affected.package.purl.partition("?")[2])
    address = affected.package.ecosystem.partition(":")[2] or qualifiers.get("repository_url", [""])[0]
    if host := re.sub(r"^\w+://", "", address.strip().lower()).partition("/")[0]:
        return _MARKETPLACES.get(host, "other")
    return "visual-studio" if severity is AdvisorySeverity.MALWARE else ""


def _key(package: _Package) -> str | None:
    ecosystem = _ECOSYSTEMS.get(package.ecosystem.partition(":")[0].strip().lower())
    key = package_key(ecosystem, package.name.strip()) if ecosystem and package.name else key_of_purl(package.purl)
    return key if key and key.isprintable() and len(key) <= MAX_PACKAGE_LENGTH else None


def _severity(record: OsvRecord, entries: list[_Affected]) -> AdvisorySeverity:
    """Rate a record. A flaw that nobody has rated is minor: it is shown, and raises no alarm."""
    extra = record.database_specific or {}
    weaknesses = set(re.findall(r"CWE-\d+", str(extra.get("cwe_ids"))))
    if _EMBEDDED_MALICIOUS_CODE in weaknesses or any(
        each.startswith("MAL-") for each in (record.id, *(record.aliases or ()))
    ):
        return AdvisorySeverity.MALWARE
    vectors = [*(record.severity or ()), *(each for affected in entries for each in affected.severity or ())]
    own = str(extra.get("severity")).lower()
    ratings = {own} if own in _RATINGS else {_rating(each.type, each.score) for each in vectors}
    if "critical" in ratings or ("high" in ratings and weaknesses & _RUNS_CODE):
        return AdvisorySeverity.CRITICAL
    return AdvisorySeverity.SERIOUS if "high" in ratings else AdvisorySeverity.MINOR


@lru_cache(maxsize=4096)
def _rating(standard: str, vector: str) -> str:
    try:
        return str(_CVSS[standard](vector).severities()[0]).lower()
    except (KeyError, CVSSError):
        return ""


def _numbered_ranges(affected: _Affected) -> list[_Range]:
    return [each for each in affected.ranges or () if each.type != "GIT"]


def _unreadable_bounds(numbered: _Range, package: str) -> list[str]:
    bounds = (version for event, version in _events(numbered, *_ENDS_AND_STARTS) if (event, version) != _BEGINNING)
    return [bound for bound in (*bounds, *_limits(numbered)) if comparable_version(package, bound) is None]


def _events(numbered: _Range, *kinds: str) -> list[tuple[str, str]]:
    return [(event, version) for each in numbered.events for event, version in each.items() if event in kinds]


def _limits(numbered: _Range) -> list[str]:
    """Return a range's limits. A version must lie below any one of them, and `*` is above all."""
    limits = [version for _, version in _events(numbered, "limit")]
    return [] if any("*" in each for each in limits) else limits


def _version_ranges(affected: _Affected, package: str) -> Iterator[VersionRange]:
    for each in _numbered_ranges(affected):
        if _unreadable_bounds(each, package):
            continue
        limit = max(_limits(each), key=lambda bound: comparable_version(package, bound) or 0, default="")
        start = None
        for event, version in _in_order(each, package):
            if event == "introduced":
                start = version if start is None else start
            elif start is not None:
                yield VersionRange(start, limit=limit, **{event: version})
                start = None
        if start is not None:
            yield VersionRange(start, limit=limit, **_known_end(affected, package))


def _known_end(affected: _Affected, package: str) -> dict[str, str]:
    """Return the end that GitHub states apart, leaving the range open, while no fixed version is published."""
    stated = str((affected.database_specific or {}).get("last_known_affected_version_range"))
    end = re.fullmatch(r"(<=?) ?(\S+)", stated)
    if not end or comparable_version(package, end[2]) is None:
        return {}
    return {"fixed" if end[1] == "<" else "last_affected": end[2]}


def _in_order(numbered: _Range, package: str) -> list[tuple[str, str]]:
    """Sort a range's events. At one version, a fix ends the range before it, and `last_affected` its own."""
    events = _events(numbered, *_ENDS_AND_STARTS)
    beginning = [("introduced", "")] if _BEGINNING in events else []
    parsed = {pair: comparable_version(package, pair[1]) for pair in events if pair != _BEGINNING}
    return beginning + sorted(parsed, key=lambda pair: (parsed[pair], _ENDS_AND_STARTS.index(pair[0])))


def _json_files(source: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if source.is_dir():
        for path in sorted(source.rglob("*.json")):
            if _is_record(path.relative_to(source).as_posix()) and path.is_file():
                yield from _json_files(path)
    elif source.suffix.lower() == ".zip":
        with zipfile.ZipFile(source) as archive:
            for name in filter(_is_record, archive.namelist()):
                with archive.open(name) as member:
                    yield f"{source}: {name}", member
    elif {".tar", ".tgz"} & set(source.suffixes):
        with tarfile.open(source) as archive:
            for entry in archive:
                if entry.isfile() and _is_record(entry.name) and (content := archive.extractfile(entry)):
                    yield f"{source}: {entry.name}", content
    else:
        with source.open("rb") as file:
            yield str(source), file


def _is_record(name: str) -> bool:
    return name.endswith(".json") and not any(part.startswith(".") and part != "." for part in name.split("/"))


def _parse_file(place: str, content: bytes) -> Iterator[ParsedRecord]:
    try:
        if len(content) > MAX_FILE_BYTES:
            raise ValueError(f"it is larger than {MAX_FILE_BYTES // 2**20} MiB")
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        yield ParsedRecord(place, fault=f"it cannot be read as JSON: {error}")
        return
    # One record, a list of them, or an answer of the OSV service.
    listed = document.get("vulns", [document]) if isinstance(document, dict) else document
    for value in listed if isinstance(listed, list) else [listed]:
        try:
            record = parse_record(value)
            advisories, warnings = tuple(advisories_in(record)), tuple(ranges_left_out(record))
            yield ParsedRecord(place, record.id, advisories, warnings=warnings, modified=_modified(record))
        except InvalidRecord as error:
            yield ParsedRecord(place, fault=str(error))


def _modified(record: OsvRecord) -> datetime | None:
    """Return when a record was last changed. One with no such date is still used."""
    try:
        return msgspec.convert(record.modified, _Moment)
    except (msgspec.ValidationError, UnicodeError):
        return None
