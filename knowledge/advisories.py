"""Advisories, and which releases they apply to."""

import re
from collections.abc import Iterable
from enum import StrEnum
from functools import lru_cache

from msgspec import Struct
from univers.versions import Version

from knowledge.packages import PackageRelease, parse_version


class AdvisorySeverity(StrEnum):
    """How bad an advisory is, worst first."""

    MALWARE = "malware"
    CRITICAL = "critical"
    SERIOUS = "serious"
    MINOR = "minor"


@lru_cache(maxsize=16_384)
def comparable_version(package: str, written: str) -> Version | None:
    """Parse a package's version for comparing. Return None if it has no place in the package's order."""
    if package.startswith("docker/"):
        # `1.2.3-alpine` is a build of 1.2.3, not a release before it; and `3f2a1b` is a commit.
        numbered = re.fullmatch(r"(v?\d+(?:\.\d+)*)(-.+)?", written)
        is_early = numbered and re.match(r"-(?:alpha|beta|dev|pre|rc)(?![a-z])", numbered[2] or "")
        written = written if is_early else numbered[1] if numbered else ""
    # The libraries are lenient: NuGet's takes an empty text for a version, which then cannot be compared.
    return parse_version(package, written) if re.fullmatch(r"v?\d[\w.!+-]*", written, re.ASCII) else None


class VersionRange(Struct, frozen=True, omit_defaults=True):
    """Versions from one on, up to another or without end. Empty `introduced` is the beginning."""

    introduced: str = ""
    fixed: str = ""
    last_affected: str = ""
    # Where the record stops making a claim. It ends the range as a fix does, but is none.
    limit: str = ""
    # For an extension, the one marketplace whose package of that name is meant.
    marketplace: str = ""

    @property
    def is_unending(self) -> bool:
        return not (self.fixed or self.last_affected or self.limit)

    def holds(self, version: Version, package: str) -> bool:
        start, last = comparable_version(package, self.introduced), comparable_version(package, self.last_affected)
        ends = (comparable_version(package, bound) for bound in (self.fixed, self.limit))
        return not (
            (start and version < start) or (last and version > last) or any(end and version >= end for end in ends)
        )


class Advisory(Struct, frozen=True, omit_defaults=True, rename={"severity": "gravity", "ranges": "spans"}):
    """What one OSV record says of one package. Imported ones are stored as JSON, under the keys in `rename`."""

    id: str
    # Its CVE if it has one, so that two databases' records of one flaw are one advisory.
    name: str
    package: str
    severity: AdvisorySeverity
    summary: str = ""
    ranges: tuple[VersionRange, ...] = ()
    versions: tuple[str, ...] = ()
    # Other databases' ids for the same flaw.
    aliases: tuple[str, ...] = ()
    # Only once it is found to apply to a server's dependency: the packages that lead there, that one last.
    path: tuple[str, ...] = ()

    @property
    def fixed_in(self) -> list[str]:
        return list(dict.fromkeys(each.fixed for each in self.ranges if each.fixed))

    def __str__(self) -> str:
        fixes = " and ".join(self.fixed_in)
        where = f" in {' > '.join(self.path)}" if self.path else ""
        return f"{self.name}{where}: {self.summary.rstrip('.') or 'No summary'}." + (fixes and f" Fixed in {fixes}.")

    def applies_to(self, release: PackageRelease, marketplace: str = "") -> bool:
        """Return whether a release is affected.

        An unknown version is taken to be the newest, which only a range without an end reaches. An unknown marketplace
        may be any.
        """
        if release.package != self.package:
            return False
        version = comparable_version(self.package, release.version)
        ranges = [each for each in self.ranges if not marketplace or each.marketplace in ("", marketplace)]
        if version is None:
            return any(each.is_unending for each in ranges) or release.version in self.versions
        listed = (comparable_version(self.package, each) for each in self.versions)
        return any(each.holds(version, self.package) for each in ranges) or version in listed


def applicable_advisories(
    advisories: Iterable[Advisory], releases: list[PackageRelease], marketplace: str
) -> list[Advisory]:
    """Return the advisories that apply to any of the releases, the most severe first, and each flaw once."""
    return worst_first(each for each in advisories if any(each.applies_to(one, marketplace) for one in releases))


def worst_first(advisories: Iterable[Advisory]) -> list[Advisory]:
    """Sort advisories, and keep one for each flaw."""
    worst: dict[str, Advisory] = {}
    for advisory in sorted(
        advisories, key=lambda each: (list(AdvisorySeverity).index(each.severity), each.name, each.id)
    ):
        worst.setdefault(advisory.name, advisory)
    return list(worst.values())
