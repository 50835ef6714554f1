"""Packages under one spelling, and their versions in each ecosystem's own order."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from packageurl import PackageURL
from univers.nuget import InvalidNuGetVersion
from univers.versions import NugetVersion, PypiVersion, SemverVersion, Version


def _semantic(version: str) -> Version:
    return SemverVersion(version.partition("+")[0])  # a build's label has no place in the order


_ORDERS: dict[str, Callable[[str], Version]] = {
    "npm": _semantic,
    "jsr": _semantic,
    "golang": _semantic,
    "docker": _semantic,
    "vscode-extension": _semantic,
    "pypi": PypiVersion,
    "nuget": NugetVersion,
}


class PackageRelease(NamedTuple):
    """One version of a package."""

    # As `package_key` writes it.
    package: str
    # Empty when nothing tells which version runs.
    version: str = ""


def package_key(ecosystem: str, name: str) -> str | None:
    """Return a package's one spelling, such as `npm/@acme/notes`. None for an ecosystem that no tool comes from."""
    if ecosystem not in _ORDERS:
        return None
    name = re.sub(r"[-_.]+", "-", name) if ecosystem == "pypi" else name
    name = name.replace(".", "/", 1) if ecosystem == "vscode-extension" and "/" not in name else name
    return f"{ecosystem}/{name.lower()}"


def key_of_purl(purl: str) -> str | None:
    """Return the `package_key` of a package URL, or None."""
    try:
        parsed = PackageURL.from_string(purl)
    except ValueError:
        return None
    return package_key(parsed.type, "/".join(filter(None, (parsed.namespace, parsed.name))))


def parse_version(package: str, version: str) -> Version | None:
    """Parse a version by the rules of its package's ecosystem. Return None if it is none."""
    try:
        return _ORDERS[package.partition("/")[0]](version)
    except (ValueError, InvalidNuGetVersion):
        return None


def releases_of(identity: str, facts: Mapping[str, Any]) -> list[PackageRelease]:
    """Return what a tool runs: the package in its facts, and any other in its identity, as behind a bridge."""
    if "packages" in facts:
        return _releases_of_agent_tool(facts)
    named = [key for purl in re.findall(r"(?:^|#)(pkg:[^#]+)", identity) if (key := key_of_purl(purl))]
    package = facts.get("package") or ""
    own = package_key(facts["ecosystem"], package) if facts.get("ecosystem") else key_of_purl(package)
    version = facts.get("cached_version" if facts.get("pinned") is False else "version", "")
    if "package" not in facts and named:
        own = named[0]
    return [PackageRelease(key, version if key == own else "") for key in dict.fromkeys([own, *named]) if key]


def marketplace_of(facts: Mapping[str, Any]) -> str:
    """Return where an extension came from. Empty when nothing tells, as for one installed from a file."""
    return "" if facts.get("side_loaded") else str(facts.get("marketplace", ""))


def _releases_of_agent_tool(facts: Mapping[str, Any]) -> list[PackageRelease]:
    """Return the packages that a hook or a command fetches, or the one that a plugin is."""
    asked = [purl.partition("@")[::2] for purl in facts["packages"]]
    asked.append((facts["origin"], facts["version"]))
    releases = (PackageRelease(key, _exact(key, version)) for purl, version in asked if (key := key_of_purl(purl)))
    return list(dict.fromkeys(releases))


def _exact(package: str, version: str) -> str:
    """Return a version unless it is a range: npm reads `1` and `1.2` as ranges, where PyPI reads them as versions."""
    pattern = r"\d[\w.!+-]*" if package.startswith("pypi/") else r"v?\d+\.\d+\.\d[\w.+-]*"
    return version.removeprefix("v") if re.fullmatch(pattern, version) else ""
