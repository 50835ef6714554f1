"""The second input to policies, `known`. It never comes from a report, and is no part of a configuration's digest."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from knowledge.advisories import Advisory, AdvisorySeverity, applicable_advisories
from knowledge.look_alikes import imitated_by
from knowledge.osv import read_records
from knowledge.packages import marketplace_of, releases_of
from scanner.facts.fact import fact

DATA_FOLDER = Path(__file__).parent / "data"


@dataclass(frozen=True)
class Known:
    """What the server knows of a tool's package. A policy of any kind reads it as `known.NAME`."""

    malware: tuple[str, ...] = fact("Advisories that call its version malicious.", ())
    critical_flaws: tuple[str, ...] = fact("Advisories on it that are rated critical, or high and run code.", ())
    serious_flaws: tuple[str, ...] = fact("Its other advisories that are rated high.", ())
    minor_flaws: tuple[str, ...] = fact("Its advisories that are rated lower, or not at all.", ())
    imitates: str = fact("The well-known package that its name is easily taken for; else empty.", "")


# Where each severity's advisories are listed.
ADVISORY_LISTS = {
    AdvisorySeverity.MALWARE: "malware",
    AdvisorySeverity.CRITICAL: "critical_flaws",
    AdvisorySeverity.SERIOUS: "serious_flaws",
    AdvisorySeverity.MINOR: "minor_flaws",
}


@dataclass(frozen=True)
class PackageKnowledge:
    """The advisories that apply to one configuration, and the package that it imitates."""

    advisories: tuple[Advisory, ...] = ()
    imitates: str = ""

    def as_input(self, without: Iterable[str] = ()) -> dict[str, Any]:
        """Return the fields of `Known`, leaving out the advisories named."""
        lists: dict[str, Any] = {name: [] for name in ADVISORY_LISTS.values()}
        for advisory in self.advisories:
            if advisory.name not in without:
                lists[ADVISORY_LISTS[advisory.severity]].append(advisory.name)
        return lists | {"imitates": self.imitates}


def knowledge_about(
    identity: str, facts: Mapping[str, Any], imported: Mapping[str, list[Advisory]]
) -> PackageKnowledge:
    """Return what is known of a configuration's packages. `imported` adds advisories to the built-in ones."""
    releases = releases_of(identity, facts)
    candidates = [
        each for source in (imported, builtin_advisories()) for key, _ in releases for each in source.get(key, ())
    ]
    imitated = (imitated_by(release.package) for release in releases)
    return PackageKnowledge(
        tuple(applicable_advisories(candidates, releases, marketplace_of(facts))), next(filter(None, imitated), "")
    )


@cache
def builtin_advisories() -> dict[str, list[Advisory]]:
    """Return the advisories that ship with this release, by package."""
    by_package: dict[str, list[Advisory]] = {}
    for record in read_records(DATA_FOLDER / "advisories.json"):
        for advisory in record.advisories:
            by_package.setdefault(advisory.package, []).append(advisory)
    return by_package


@cache
def knowledge_digest() -> str:
    """Return a digest of the built-in data, by which an upgrade knows to evaluate again what depends on it."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(DATA_FOLDER.iterdir()))).hexdigest()
