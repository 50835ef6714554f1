from __future__ import annotations

from typing import NamedTuple


class Secret(NamedTuple):
    """A stretch of text to hide. Hiding is generous; only what is `certain` raises an alarm."""

    start: int
    end: int
    certain: bool
    name: str = ""
