"""The exact change and the command that end a stored finding, for pages."""

from collections.abc import Iterator
from typing import Any, Literal, cast

import msgspec

from inventory.models import Installation
from policies.models import Policy
from policies.remedies import Fix, fix_of
from scanner.facts import FACTS_BY_KIND
from scanner.fixes.remedies import REMEDIES_BY_KIND
from scanner.report import Evidence, Origin, Source, Tool


def fix_for(installation: Installation, policy: Policy) -> Fix | None:
    """Return what `fleetlens-scan --fix` would do about a policy that an installation fails, or None if nothing.

    It reads the installation's `laptop`, `configuration` and `origin`. Show it with `parts/fix.html`.
    """
    # A scanner that is too old to tell origins has no --fix either.
    if policy.kind not in REMEDIES_BY_KIND or not installation.origin_kind:
        return None
    return fix_of(_as_reported(installation, policy.kind), policy, installation.laptop.os, _fixed_in(installation))


def _fixed_in(installation: Installation) -> Iterator[list[str]]:
    for finding in installation.configuration.findings.all():
        # A dependency's versions say nothing of the server's.
        yield from (cast(list[str], each["fixed_in"]) for each in finding.advisories if "path" not in each)


def _as_reported(installation: Installation, kind: str) -> Tool:
    origin_kind = cast(Literal["repository", "pack", "personal", "default"], installation.origin_kind)
    facts: Any = msgspec.convert(installation.configuration.facts, FACTS_BY_KIND[kind])
    return Tool(
        kind=kind,
        name=installation.name,
        identity="",
        user=installation.user,
        source=Source(installation.path, installation.line),
        facts=facts,
        project=installation.project or None,
        clients=tuple(installation.clients),
        enabled_in=tuple(installation.enabled_in),
        enabled=installation.enabled,
        evidence=msgspec.convert(installation.evidence, dict[str, Evidence]),
        depends_on=tuple(installation.depends_on),
        origin=Origin(origin_kind, installation.origin.name if installation.origin else "", installation.origin_root),
    )
