"""Undoes the encodings that hide a command from a reader, so that what it says can be judged."""

from __future__ import annotations

import base64
import codecs
import re
import zlib
from collections.abc import Callable
from contextlib import suppress

from scanner.flows.values import CARRIED, Data, Source, Value

_LONGEST = 100_000


def decoded(value: Value, encoding: str, at: int) -> Value:
    """Decode a value. Bytes are kept as Latin-1 text. What cannot be decoded is carried as unknown data."""
    text = CARRIED
    if not value.is_unknown and CARRIED not in value.text:
        with suppress(ValueError, OverflowError, zlib.error):
            text = _DECODERS[encoding](value.text[:_LONGEST])
    return Value(text, (*value.without(Data.DECODED).sources, Source(Data.DECODED, at)))


def readable(text: str) -> str:
    """Return decoded text as a program would take it, or "" if it is no text. UTF-16 only adds zero bytes."""
    text = text.replace("\0", "")
    return "" if re.search(r"[\x01-\x08\x0e-\x1a\x80-\x9f]", text) else text


def _base64(text: str) -> str:
    letters = "".join(text.split()).replace("-", "+").replace("_", "/").rstrip("=")
    return base64.b64decode(letters + "=" * (-len(letters) % 4), validate=True).decode("latin-1")


def _hex(text: str) -> str:
    return bytes.fromhex(text.replace("\\x", "")).decode("latin-1")


def _compressed(text: str) -> str:
    either_header = 32 + zlib.MAX_WBITS
    return zlib.decompressobj(either_header).decompress(text.encode("latin-1"), _LONGEST).decode("latin-1")


def _character_codes(text: str) -> str:
    return "".join(chr(int(code, 0)) for code in text.split())


_DECODERS: dict[str, Callable[[str], str]] = {
    "base64": _base64,
    "hex": _hex,
    "compressed": _compressed,
    "codes": _character_codes,
    "rot13": lambda text: codecs.decode(text, "rot13"),
    "reversed": lambda text: text[::-1],
}
