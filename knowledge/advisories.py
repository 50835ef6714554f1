"""Advisories, and which releases they apply to."""

import re
from collections.abc import Iterable
from enum import StrEnum
from functools import lru_cache

from msgspec import Struct
from univers.versions import Version

from knowledge.packages import PackageRelease, parse_version


class AdvisorySeverity(StrEnum):
    MALWARE = "malware"
    CRITICAL = "critical"
    SERIOUS = "serious"
    MINOR = "minor"


@lru_cache(maxsize=16_384)
def comparable_version(package: str, written: str) -> Version | None:
    """None for what has no place in the package's order."""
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
    # Where the record stops making a claim. It ends the span as a fix does, but is none.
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


class Advisory(Struct, frozen=True, omit_defaults=True):
    """What one OSV record says of one package."""

    id: str
    # Its CVE if it has one, so that two databases' records of one flaw are one advisory.
    name: str
    package: str
    gravity: AdvisorySeverity
    summary: str = ""
    spans: tuple[VersionRange, ...] = ()
    versions: tuple[str, ...] = ()
    # Other databases' ids for the same flaw.
    aliases: tuple[str, ...] = ()

    @property
    def fixed_in(self) -> list[str]:
        return list(dict.fromkeys(span.fixed for span in self.spans if span.fixed))

    def __str__(self) -> str:
        fixes = " and ".join(self.fixed_in)
        return f"{self.name}: {self.summary.rstrip('.') or 'No summary'}." + (fixes and f" Fixed in {fixes}.")

    def applies_to(self, release: PackageRelease, marketplace: str = "") -> bool:
        """An unknown version is taken to be the newest, which only an advisory without an end reaches.

        An unknown marketplace may be any.
        """
        if release.package != self.package:
            return False
        version = comparable_version(self.package, release.version)
        spans = [span for span in self.spans if not marketplace or span.marketplace in ("", marketplace)]
        if version is None:
            return any(span.is_unending for span in spans) or release.version in self.versions
        listed = (comparable_version(self.package, each) for each in self.versions)
        return any(span.holds(version, self.package) for span in spans) or version in listed


def applicable_advisories(
    advisories: Iterable[Advisory], releases: list[PackageRelease], marketplace: str
) -> list[Advisory]:
    """Gravest first, and each flaw once."""
    matches = [advisory for advisory in advisories if any(advisory.applies_to(each, marketplace) for each in releases)]
    gravest: dict[str, Advisory] = {}
    for advisory in sorted(matches, key=lambda each: (list(AdvisorySeverity).index(each.gravity), each.name, each.id)):
        gravest.setdefault(advisory.name, advisory)
    return list(gravest.values())
