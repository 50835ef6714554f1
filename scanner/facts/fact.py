from __future__ import annotations

from dataclasses import field
from typing import Any


def fact(meaning: str, default: object, *, since: int = 1) -> Any:
    """Declare a fact. `since` is the revision that added it; older scanners leave policies that read it unknown."""
    return field(default=default, metadata={"meaning": meaning, "since": since})
