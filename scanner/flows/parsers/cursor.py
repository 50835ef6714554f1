from __future__ import annotations

import re
from functools import cache

_compiled = cache(re.compile)


class Cursor:
    """A position in a text that only moves forward."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    @property
    def has_ended(self) -> bool:
        return self.at >= len(self.text)

    def sees(self, pattern: str) -> re.Match[str] | None:
        return _compiled(pattern).match(self.text, self.at)

    def takes(self, pattern: str) -> re.Match[str] | None:
        if match := _compiled(pattern).match(self.text, self.at):
            self.at = match.end()
        return match
