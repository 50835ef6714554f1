"""The digests by which the console tells that a hook, a command or one of their scripts is not what was reviewed."""

from __future__ import annotations

import hashlib
import json
import re

from scanner.finders.content.credentials import credentials_in
from scanner.finders.content.passages import WordIndex
from scanner.finders.content.signals import digest_of

_LENGTH = 32
# Stands for a file that is there but is never read, so that putting one in a script's place is a change.
NOT_READ = "0" * _LENGTH


def digest_of_values(*values: object) -> str:
    return digest_of_bytes(json.dumps(values, sort_keys=True).encode())


def digest_of_bytes(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:_LENGTH]


def digest_of_code(text: str) -> str:
    """Digest a text without its secrets, but so that a command which poses as part of one still shows."""
    secrets = "".join(text[each.start : each.end] for each in credentials_in(WordIndex(text)))
    return digest_of_values(digest_of(text), shell_syntax_in(secrets), secrets.count(" "))


def shell_syntax_in(text: str) -> list[str]:
    return re.findall(r"[;|&`<>(]", text)
