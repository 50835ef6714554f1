"""Decodes a file that a person gives to Fleetlens: a roster, policies, a tool list, answers or a baseline."""

import chardet

from scanner.files.syntax import normalise_text

# Such files have too few accents to tell code pages apart: offered more, the detector takes Muñoz for Polish.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", "cp1252"]


def encoding_of(content: bytes) -> str | None:
    """Return a file's encoding, or None if it does not look like text."""
    return chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)["encoding"]


def read_text(content: bytes) -> str:
    """Return a file's text. Its parser refuses what is none."""
    return normalise_text(content.decode(encoding_of(content) or "utf-8", "replace"))
