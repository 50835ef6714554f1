"""What the parsers share."""

from __future__ import annotations

import json
from typing import Callable, Protocol, Union

Keys = tuple[Union[str, int], ...]


class UnreadableError(Exception):
    """A file that cannot be read. It becomes a problem with this code, message and line."""

    def __init__(self, code: str, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.line = line


class Parsed(Protocol):
    """What every parser gives: a value, and the means to point into its file."""

    value: object

    def line_of(self, keys: Keys) -> int | None:
        """Return the line of the value at `keys`, or of the nearest one around it."""

    def show(self, key: str, value: str) -> str:
        """Write a key and its value in the file's syntax."""


Parser = Callable[[str], Parsed]


def decode(content: bytes) -> str:
    """Return the text of a file on a laptop. Skills' and hooks' digests are made from it, so it must not change."""
    encoding = json.detect_encoding(content)  # by the byte order mark, else by where the zero bytes fall
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError:
        if not encoding.startswith("utf-8"):
            raise UnreadableError("invalid_encoding", f"It starts as {encoding.upper()} text, but is not.") from None
        text = content.removeprefix(b"\xef\xbb\xbf").decode("cp1252", "replace")
    return normalise_text(text)


def normalise_text(text: str) -> str:
    """Drop what editors put around a text, and end its lines alike."""
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
