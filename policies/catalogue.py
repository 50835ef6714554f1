"""The built-in policies, one YAML file each. No Django here, so that `fleetlens check` can use it."""

from functools import cache
from pathlib import Path

import msgspec

from policies.definitions import PolicyAdjustment, PolicyDefinition, PolicySpec

BUILTIN_FOLDER = Path(__file__).parent / "builtin"


@cache
def builtin_policies() -> tuple[PolicyDefinition, ...]:
    paths = sorted(BUILTIN_FOLDER.glob("*.yaml"))
    return tuple(msgspec.yaml.decode(path.read_bytes(), type=PolicyDefinition) for path in paths)


def effective_policies(entries: list[PolicySpec]) -> list[PolicyDefinition]:
    """The policies that are on, once these are added to the catalogue."""
    policies = {policy.key: policy for policy in builtin_policies()}
    for entry in entries:
        if isinstance(entry, PolicyAdjustment):
            builtin = policies[entry.key]
            entry = msgspec.structs.replace(builtin, enabled=entry.enabled, score=entry.score or builtin.score)
        policies[entry.key] = entry
    return [policy for policy in policies.values() if policy.enabled]
