"""The nested maps that pnpm and Yarn write, a key to a line. PyYAML takes seconds for them, and Yarn 1's is no YAML."""

from __future__ import annotations

import re
from typing import Any

from scanner.files.syntax import Keys, UnreadableError

_QUOTED = r""""[^"]*"|'[^']*'"""
_MEMBER = re.compile(rf"({_QUOTED}|[^\s\"']\S*?):?(?: +(\S.*))?")
# YAML puts a long key on a line of its own, and begins its value with a colon.
_LONG_KEY = re.compile(r"(?m)^( *)\? (.+)\n *: ")


class IndentedFile:
    """Only maps are read. A list's items are left out, and a value in brackets stays text."""

    def __init__(self, text: str) -> None:
        # pnpm may lock its own version in a document before the project's.
        text = _LONG_KEY.sub(r"\1\2:\n\1  ", text.rpartition("\n---\n")[2])
        top: dict[str, Any] = {}
        levels = [(-1, top)]
        for line in text.split("\n"):
            content = line.strip()
            if not content or content.startswith(("#", "- ", "---")):
                continue
            if content.startswith(("<<<<<<<", ">>>>>>>")):
                raise UnreadableError("invalid_syntax", "It holds a merge conflict.")
            depth = len(line) - len(line.lstrip())
            while levels[-1][0] >= depth:
                levels.pop()
            if content.endswith(":"):
                inner: dict[str, Any] = {}
                levels[-1][1][_unquoted(content[:-1])] = inner
                levels.append((depth, inner))
            elif member := _MEMBER.fullmatch(content):
                levels[-1][1][_unquoted(member[1])] = _unquoted(member[2] or "")
        self.value: object = top

    def line_of(self, keys: Keys) -> int | None:
        return None

    def show(self, key: str, value: str) -> str:
        return f"{key}: {value}"


def _unquoted(written: str) -> str:
    return written.replace('"', "").strip("'")
