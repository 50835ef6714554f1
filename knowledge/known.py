"""The second input to policies, `known`. It never comes from a report, and is no part of a configuration's digest."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from knowledge.advisories import Advisory, AdvisorySeverity, applicable_advisories, worst_first
from knowledge.dependencies import path_to, releases_in
from knowledge.look_alikes import imitated_by
from knowledge.osv import read_records
from knowledge.packages import PackageRelease, marketplace_of, releases_of
from scanner.facts.fact import fact
from scanner.report import Dependency

DATA_FOLDER = Path(__file__).parent / "data"


@dataclass(frozen=True)
class Known:
    """What the server knows of a tool's package. A policy of any kind reads it as `known.NAME`."""

    malware: tuple[str, ...] = fact("Advisories that call its version malicious.", ())
    critical_flaws: tuple[str, ...] = fact("Advisories on it that are rated critical, or high and run code.", ())
    serious_flaws: tuple[str, ...] = fact("Its other advisories that are rated high.", ())
    minor_flaws: tuple[str, ...] = fact("Its advisories that are rated lower, or not at all.", ())
    imitates: str = fact("The well-known package that its name is easily taken for; else empty.", "")
    dependency_malware: tuple[str, ...] = fact(
        "Advisories that call one of a server's dependencies malicious. Empty too if they were not read.", ()
    )
    dependency_flaws: tuple[str, ...] = fact("All other advisories on a server's dependencies.", ())


_OWN_LISTS = {
    AdvisorySeverity.MALWARE: "malware",
    AdvisorySeverity.CRITICAL: "critical_flaws",
    AdvisorySeverity.SERIOUS: "serious_flaws",
    AdvisorySeverity.MINOR: "minor_flaws",
}
_LISTS = (*_OWN_LISTS.values(), "dependency_malware", "dependency_flaws")


def list_of(advisory: Advisory) -> str:
    """Return the field of `Known` that lists an advisory."""
    if advisory.path:
        return "dependency_malware" if advisory.severity is AdvisorySeverity.MALWARE else "dependency_flaws"
    return _OWN_LISTS[advisory.severity]


@dataclass(frozen=True)
class PackageKnowledge:
    """The advisories that apply to one configuration, and the package that it imitates."""

    advisories: tuple[Advisory, ...] = ()
    imitates: str = ""

    def as_input(self, without: Iterable[str] = ()) -> dict[str, Any]:
        """Return the fields of `Known`, leaving out the advisories named."""
        lists: dict[str, Any] = {name: [] for name in _LISTS}
        for advisory in self.advisories:
            if advisory.name not in without:
                lists[list_of(advisory)].append(advisory.name)
        return lists | {"imitates": self.imitates}


def knowledge_about(
    identity: str,
    facts: Mapping[str, Any],
    imported: Mapping[str, list[Advisory]],
    on_dependencies: Iterable[Advisory] = (),
) -> PackageKnowledge:
    """Return what is known of a configuration's packages. `imported` adds advisories to the built-in ones."""
    releases = releases_of(identity, facts)
    candidates = [
        each for source in (imported, builtin_advisories()) for key, _ in releases for each in source.get(key, ())
    ]
    imitated = (imitated_by(release.package) for release in releases)
    own = applicable_advisories(candidates, releases, marketplace_of(facts))
    # A bridge is both the tool's package and among what it brings along.
    named = {each.name for each in own}
    others = (each for each in on_dependencies if each.name not in named)
    return PackageKnowledge((*own, *others), next(filter(None, imitated), ""))


class DependencyMatcher:
    """Finds the advisories on servers' dependencies. Sets overlap, so each release is judged once."""

    def __init__(self, imported: Mapping[str, list[Advisory]]) -> None:
        self._sources = (imported, builtin_advisories())
        self._on = cache(self._applying_to)

    def advisories_on(self, dependencies: Sequence[Dependency]) -> list[Advisory]:
        """Return each flaw once, the most severe first, with the path to the nearest package that has it."""
        return worst_first(
            replace(advisory, path=path_to(dependencies, position))
            for release, position in releases_in(dependencies).items()
            for advisory in self._on(release)
        )

    def _applying_to(self, release: PackageRelease) -> list[Advisory]:
        candidates = (each for source in self._sources for each in source.get(release.package, ()))
        return [each for each in candidates if each.applies_to(release)]


@cache
def builtin_advisories() -> dict[str, list[Advisory]]:
    """Return the advisories that ship with this release, by package."""
    by_package: dict[str, list[Advisory]] = {}
    for record in read_records(DATA_FOLDER / "advisories.json"):
        for advisory in record.advisories:
            by_package.setdefault(advisory.package, []).append(advisory)
    return by_package


@cache
def builtin_advisories_date() -> datetime:
    """Return when the advisories that ship with this release were last changed."""
    return max(record.modified for record in read_records(DATA_FOLDER / "advisories.json") if record.modified)


@cache
def knowledge_digest() -> str:
    """Return a digest of the built-in data, by which an upgrade knows to evaluate again what depends on it."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(DATA_FOLDER.iterdir()))).hexdigest()
