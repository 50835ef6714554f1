from __future__ import annotations

from dataclasses import field
from typing import Any


def fact(meaning: str, default: object, *, since: int = 1, refines: bool = False) -> Any:
    """Declare a fact. `since` is the revision that added it; older scanners leave policies that read it unknown.

    A fact that `refines` lessens a finding, or sees more in what older scanners judge too. Their reports are judged
    without it, as before.
    """
    return field(default=default, metadata={"meaning": meaning, "since": since, "refines": refines})
