"""The built-in policies, one YAML file each. No Django here, so that `fleetlens check` can use it."""

from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

BUILTIN_FOLDER = Path(__file__).parent / "builtin"


class Examples(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    match: list[dict[str, Any]]
    no_match: list[dict[str, Any]]


class Definition(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename={"key": "id"}):
    key: str
    title: str
    kind: str
    group: str
    score: Decimal
    condition: str
    why: str
    fix: str
    tags: list[str]
    cwe: list[str]
    owasp: list[str]
    examples: Examples
    recommends_block: bool = False

    def __post_init__(self) -> None:
        if not 1 <= self.score <= Decimal("9.5"):
            raise ValueError("a policy's score is from 1 to 9.5")


@cache
def builtin_policies() -> tuple[Definition, ...]:
    paths = sorted(BUILTIN_FOLDER.glob("*.yaml"))
    return tuple(msgspec.yaml.decode(path.read_bytes(), type=Definition) for path in paths)
