"""Which tools have versions, and which version a configuration runs."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from knowledge.packages import key_of_purl, releases_of
from knowledge.version_ranges import MAX_VERSIONS_LENGTH, VersionSpan, one_version, span_of_range, span_of_version

# What is in no registry is numbered freely, as in `1.2.3.4` or `2.0b1`, which PyPI's order can read.
_IN_NO_REGISTRY = "pypi/"


def versioned_package(kind: str, identity: str) -> str | None:
    """Return the package by whose order a tool's versions go, or None if it has no versions."""
    packages = [key for purl in re.findall(r"(?:^|#)(pkg:[^#]+)", identity) if (key := key_of_purl(purl))]
    if kind in ("mcp_server", "ide_extension") and packages:
        return packages[-1]  # any before it is a proxy
    is_plugin = kind == "agent_tool" and identity.startswith("plugin:")
    return _IN_NO_REGISTRY if is_plugin or kind in ("agent", "ide_extension", "browser_extension") else None


def version_columns(kind: str, identity: str, facts: Mapping[str, Any]) -> dict[str, str]:
    """Return a configuration's `version`, `version_start` and `version_end`."""
    version, span = _version_and_span(kind, identity, facts)
    return {"version": version, "version_start": span.start, "version_end": span.end}


def _version_and_span(kind: str, identity: str, facts: Mapping[str, Any]) -> tuple[str, VersionSpan]:
    package, asked = versioned_package(kind, identity), " ".join(facts.get("version", "").split())
    if not package or len(asked) > MAX_VERSIONS_LENGTH or not asked.isprintable():
        return "", VersionSpan()
    if kind == "mcp_server" and not (facts.get("package") and releases_of(identity, facts)[0].package == package):
        return "", VersionSpan()
    if not (version := one_version(package, asked)):
        with suppress(ValueError):
            return asked, span_of_range(package, asked)
    # The cached copy of a floating launch says nothing of what its next start will fetch.
    elif facts.get("pinned") is not False:
        return version, span_of_version(package, version)
    return "", VersionSpan()
