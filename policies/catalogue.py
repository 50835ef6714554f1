"""The built-in policies, one YAML file each in `builtin/`. No Django here."""

from functools import cache
from pathlib import Path

import msgspec

from policies.definitions import PolicyAdjustment, PolicyDefinition, PolicySpec

BUILTIN_FOLDER = Path(__file__).parent / "builtin"


@cache
def builtin_policies() -> tuple[PolicyDefinition, ...]:
    paths = sorted(BUILTIN_FOLDER.glob("*.yaml"))
    return tuple(msgspec.yaml.decode(path.read_bytes(), type=PolicyDefinition) for path in paths)


def effective_policies(specs: list[PolicySpec]) -> list[PolicyDefinition]:
    """Return the policies that are switched on once `specs` are applied to the catalogue."""
    policies = {policy.key: policy for policy in builtin_policies()}
    for spec in specs:
        if isinstance(spec, PolicyAdjustment):
            builtin = policies[spec.key]
            spec = msgspec.structs.replace(builtin, enabled=spec.enabled, score=spec.score or builtin.score)
        policies[spec.key] = spec
    return [policy for policy in policies.values() if policy.enabled]
