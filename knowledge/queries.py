"""Searching for a package or an advisory as people paste it, and telling whether a tool may run an affected version."""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, NamedTuple
from urllib.parse import unquote

from knowledge.advisories import Advisory, comparable_version
from knowledge.dependencies import path_to, releases_in
from knowledge.known import builtin_advisories
from knowledge.packages import PackageRelease, marketplace_of, package_key, releases_of
from scanner.clients import CLIENTS
from scanner.finders.agent_tools.command_lines import started_by
from scanner.finders.servers.entry import MAX_COMMAND_LENGTH
from scanner.launch.packages import purl
from scanner.normalise.paths import Paths
from scanner.report import Dependency

_ANY_HOME = Paths(None)


_REGISTRIES = ("npm", "pypi", "docker", "jsr", "golang", "nuget", "vscode-extension")
# Their ids are in no registry's spelling, and are whole identities.
_EXTENSION_SCHEMES = ("pkg:chrome-extension/", "firefox-addon:", "jetbrains-plugin:")
_SCHEME = re.compile(r"(?i)pkg:(?P<type>[a-z][a-z-]*)/|(?P<short>npm|pypi|jsr):|firefox-addon:|jetbrains-plugin:")
_NAME_AND_VERSION = re.compile(
    r"(?P<name>@?[\w{][\w.~{}-]*(?:/[\w.~-]+)*)(?:\[[\w, -]*\])?"
    r"(?:(?: ?(?:===?|[@:=]) ?| (?=v?\d))(?P<version>.+)| ?(?P<range>[<>~!^].*))?",
    re.ASCII,
)
_EXACT = re.compile(r"v?(\d+(?:\.\d+)+(?:[\w.!+-]*))(?<!\.x)", re.ASCII)
_STORE_ID = re.compile(r"[a-p]{32}|\{[0-9a-f-]{36}\}")
_AGENTS = {
    key: f"client:{client.id}"
    for client in CLIENTS
    for registry, names in (("npm", client.installed.npm), ("pypi", client.installed.pypi))
    for name in names
    if (key := package_key(registry, name))
}


_PUBLIC_ID = re.compile(
    r"(?i)GHSA(-\w{4}){3}|(CVE|MAL|PYSEC|GO|OSV|GSD|BIT-[\w-]{1,50})-\d{4}-\d+|SNYK-[\w-]{1,80}-\d+", re.ASCII
)
# A company's own records may have ids of any form.
_POSSIBLE_ID = re.compile(r"[\w.:-]{1,100}", re.ASCII)


class PackageUse(NamedTuple):
    """A package that a tool runs."""

    package: str
    # Empty when nothing tells. If it is not pinned, the copy that was last seen in the laptop's cache.
    version: str
    pinned: bool
    # For a dependency, whose version is the one that was read: the packages that lead to it, and then itself.
    path: tuple[str, ...] = ()


@dataclass(frozen=True)
class PackageQuery:
    """A package that someone searches for, perhaps in one version."""

    name: str
    # Empty for all versions, and for a range.
    version: str
    # As `package_key` writes them: a bare name is looked for in every registry.
    keys: frozenset[str]
    # The identities that it would have as a browser's or a JetBrains extension.
    extensions: frozenset[str]
    # Its spelling shows that a package is meant, where a plain word could be anything.
    is_explicit: bool
    without_version: str

    @property
    def identities(self) -> set[str]:
        """The identities that a tool has if it is the package itself."""
        keys = [key.split("/", 1) for key in self.keys]
        purls = {purl(registry, name) for registry, lower in keys for name in (lower, self.name)}
        return purls | self.extensions | {_AGENTS[key] for key in self.keys & _AGENTS.keys()}

    def uses_in(self, identity: str, facts: Mapping[str, Any]) -> list[PackageUse]:
        """Return a tool's uses of the package. A version that is unknown, or not pinned, may be the one asked for."""
        return [use for use in self._of_any_version(identity, facts) if not use.pinned or self._admits(use)]

    def covers(self, release: PackageRelease) -> bool:
        return release.package in self.keys and self._admits(PackageUse(*release, pinned=True))

    def _of_any_version(self, identity: str, facts: Mapping[str, Any]) -> list[PackageUse]:
        if identity in self.extensions:
            version = facts.get("version", "")
            return [PackageUse(identity.removeprefix("pkg:"), version, pinned=bool(version))]
        if identity.startswith("client:") and not facts.get("package"):
            # Nothing tells how it was installed.
            return [PackageUse(key, "", pinned=False) for key in sorted(self.keys) if _AGENTS.get(key) == identity]
        uses = [use for use in package_uses(identity, facts) if use.package in self.keys]
        if not uses and facts.get("bridge", "").lower() == self.name.lower():
            return [PackageUse(facts["bridge"], "", pinned=False)]
        return uses

    def _admits(self, use: PackageUse) -> bool:
        shorter, longer = sorted((f"{self.version}.", f"{use.version.removeprefix('v')}."), key=len)
        # npm and Docker read `1.2` as any `1.2.x`, where PyPI reads it as a version.
        if not self.version or (longer.startswith(shorter) and not use.package.startswith("pypi/")):
            return True
        if use.package not in self.keys:
            return False
        asked, found = comparable_version(use.package, self.version), comparable_version(use.package, use.version)
        return asked is None or found is None or asked == found


@dataclass(frozen=True)
class AdvisoryQuery:
    """An advisory that someone searches for by its id."""

    name: str
    # One for each record and package. Empty for an id that no record has.
    advisories: tuple[Advisory, ...]

    @cached_property
    def packages(self) -> list[PackageQuery]:
        return [query for key in sorted(self.keys) if (query := read_package_query(f"pkg:{key}"))]

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(each.package for each in self.advisories)

    def covers(self, release: PackageRelease) -> bool:
        return release.package in self.keys and self._admits(PackageUse(*release, pinned=True), "")

    def uses_in(self, identity: str, facts: Mapping[str, Any]) -> list[PackageUse]:
        """Return a tool's uses of affected versions. One that is unknown, or not pinned, may be affected."""
        uses = (use for package in self.packages for use in package.uses_in(identity, facts))
        return [use for use in uses if not use.pinned or self._admits(use, marketplace_of(facts))]

    def _admits(self, use: PackageUse, marketplace: str) -> bool:
        release = PackageRelease(use.package, use.version)
        return comparable_version(*release) is None or any(
            each.applies_to(release, marketplace) for each in self.advisories
        )


def dependency_uses(query: PackageQuery | AdvisoryQuery, dependencies: Sequence[Dependency]) -> list[PackageUse]:
    """Return those of a server's dependencies that a query is about."""
    return [
        PackageUse(*release, pinned=True, path=path_to(dependencies, position))
        for release, position in releases_in(dependencies).items()
        if query.covers(release)
    ]


def package_uses(identity: str, facts: Mapping[str, Any]) -> list[PackageUse]:
    """Return the packages that a tool runs: those in its facts, and any others that its command names.

    The command is read here, and not on the laptop, so that the answer is the same for every scanner's reports.
    """
    reported = [
        PackageUse(package, version, pinned=bool(version) and facts.get("pinned") is not False)
        for package, version in releases_of(identity, facts)
    ]
    versioned = [use for use in reported if use.version]
    named = [use for use in _named_in(_command_line(facts)) if use.pinned or not _is_among(use, versioned)]
    return list(dict.fromkeys([*(use for use in reported if use.version or not _is_among(use, named)), *named]))


def read_package_query(text: str) -> PackageQuery | None:
    """Parse a package as advisories and people write it. Return None for what cannot be a package's name."""
    text = " ".join(text.split()).strip("`\"'")
    scheme = _SCHEME.match(text)
    prefix = scheme[0] if scheme else ""
    rest = unquote(re.split(r"[?#]", text.removeprefix(prefix))[0]) if scheme else text
    parts = _NAME_AND_VERSION.fullmatch(rest)
    if parts is None or not rest.isprintable():
        return None
    name, exact = parts["name"], _EXACT.fullmatch(parts["version"] or "")
    registry = scheme and (scheme["type"] or scheme["short"])
    registries = [registry.lower()] if registry else [] if scheme else _REGISTRIES
    keys = (package_key(each, _image_name(name) if each == "docker" else name) for each in registries)
    schemes = [each for each in _EXTENSION_SCHEMES if prefix.lower() in ("", each)]
    # A Firefox add-on's id may look like an email address.
    extensions = {start + each for start in schemes for each in (name, name.lower(), rest)}
    is_explicit = scheme or exact or parts["range"] or re.match("@.+/", name) or _STORE_ID.fullmatch(name)
    return PackageQuery(
        name=name,
        version=exact[1] if exact else "",
        keys=frozenset(filter(None, keys)),
        extensions=frozenset(extensions),
        is_explicit=bool(is_explicit),
        without_version=prefix + name,
    )


def advisory_id_in(text: str) -> str | None:
    """Return a text as an advisory's id, without quotes. None if it cannot be one."""
    name = text.strip().strip("`\"'")
    return name if _POSSIBLE_ID.fullmatch(name) else None


def is_public_id(name: str) -> bool:
    """Return whether a name has the form of a public database's ids, and so is no package's name."""
    return bool(_PUBLIC_ID.fullmatch(name))


def advisory_query(name: str, imported: Iterable[Advisory]) -> AdvisoryQuery | None:
    """Look up an advisory by id or alias. Return None if no record has it and it may be a package's name."""
    found = tuple(
        each
        for each in chain(imported, *builtin_advisories().values())
        if name.lower() in map(str.lower, (each.id, each.name, *each.aliases))
    )
    return AdvisoryQuery(name, found) if found or is_public_id(name) else None


def _is_among(use: PackageUse, others: list[PackageUse]) -> bool:
    return any(other.package == use.package for other in others)


def _command_line(facts: Mapping[str, Any]) -> str:
    """Return a tool's command as one line: a server has a program and arguments, where a hook has the line."""
    command: str = facts.get("command", "")
    return (shlex.join([command, *facts.get("args", ())]) if "transport" in facts else command)[:MAX_COMMAND_LENGTH]


@lru_cache(maxsize=256)
def _named_in(line: str) -> tuple[PackageUse, ...]:
    return tuple(
        PackageUse(key, package.version if package.pinned else "", package.pinned)
        for started in started_by(line, _ANY_HOME)
        for package in started.launch.packages
        if (key := package_key(package.ecosystem, package.name))
    )


def _image_name(name: str) -> str:
    return name.removeprefix("docker.io/").removeprefix("library/")
