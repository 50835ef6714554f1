"""Showing text from a laptop safely, whatever standard output turns out to be."""

from __future__ import annotations

import io
import os
import re
import sys

# Unicode calls these letters, marks or symbols, yet they draw nothing.
_BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]")


def printable(text: str) -> str:
    """Reveal control, bidirectional and invisible characters as escapes."""
    if text.isprintable() and not _BLANK.search(text):
        return text
    return "".join(char if char.isprintable() and not _BLANK.match(char) else _escape(char) for char in text)


def escape_unencodable_output() -> None:
    """Escape what standard output cannot encode, as a scheduler's log or an old terminal may not."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def discard_output() -> None:
    """Send further output nowhere, once a reader such as `head` has gone. Else Python complains as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _escape(char: str) -> str:
    return f"\\u{ord(char):04x}" if ord(char) <= 0xFFFF else f"\\U{ord(char):08x}"
