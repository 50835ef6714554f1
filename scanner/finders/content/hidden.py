"""Characters that an agent reads and a reviewer cannot see."""

from __future__ import annotations

import re
from collections.abc import Iterator

_TAGS = "\U000e0000-\U000e007f"
_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
_ZERO_WIDTH = "\u180e\u200b-\u200f\u2060-\u2064\ufeff"
_DIRECTIONS = "\u202a-\u202e\u2066-\u2069"
_INVISIBLE = f"[{_TAGS}{_SELECTORS}{_ZERO_WIDTH}{_DIRECTIONS}]"
_ODD_SPACE = "[\u00a0\u2000-\u200a\u202f\u205f\u3000]"
_COLOUR = r"\x1b\[[0-9;]{0,40}m"
# How each of them starts in UTF-8. The selector that follows an emoji is too common to go by, unless it is repeated.
_LEADING_BYTES = (
    rb"\xf3\xa0|\xe1\xa0\x8e|\xe2\x80[\x8b-\x8f\xaa-\xae]|\xe2\x81[\xa0-\xa9]|\xef\xbb\xbf|\xef\xb8.\xef\xb8"
    rb"|\xc2\xa0|\xe2\x80[\x80-\x8a\xaf]|\xe2\x81\x9f|\xe3\x80\x80"
)

_REGIONAL_FLAG = "\U0001f3f4[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e007a]{1,3}\U000e007f"
_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
# Pasting leaves a few invisible characters in a row, and emoji and many scripts need one or two.
_SHORTEST_RUN = 8
_MOST_SPLIT_WORDS = 3
_LONGEST_SHOWN = 4000


def may_hide(text: str) -> bool:
    """Tell quickly whether a text could hold hidden characters."""
    return "\x1b[" in text or (not text.isascii() and bool(re.search(_LEADING_BYTES, text.encode(errors="replace"))))


def hidden_characters(text: str, *, code: bool) -> Iterator[tuple[int, str]]:
    """Yield the offset of each line with hidden characters, and what they say or are."""
    offset = 0
    for line in text.split("\n"):
        if not line.isascii() and (shown := next(_hidden_in(line, code), None)):
            yield offset, shown
        offset += len(line) + 1


def visible(text: str) -> str:
    """Return a text as a reader takes it in: without invisible characters and colours, and with one kind of space."""
    text = re.sub(_COLOUR, "", text) if "\x1b[" in text else text
    return text if text.isascii() else re.sub(_ODD_SPACE, " ", re.sub(_INVISIBLE, "", text))


def _hidden_in(line: str, code: bool) -> Iterator[str]:
    tags = re.findall(f"[{_TAGS}]", re.sub(_REGIONAL_FLAG, "", line))
    if len(tags) > 1:
        yield "Unicode tags: " + _printable(bytes(ord(tag) - 0xE0000 for tag in tags[:_LONGEST_SHOWN]))
    for run in re.findall(f"{_INVISIBLE}{{3,}}", line):
        selectors = re.findall(f"[{_SELECTORS}]", run[:_LONGEST_SHOWN])
        if len(set(selectors)) > 2:
            values = (ord(each) - (0xFE00 if each <= "\ufe0f" else 0xE0100 - 16) for each in selectors)
            yield "Variation selectors: " + _printable(bytes(values))
        elif len(run) >= _SHORTEST_RUN:
            yield f"{len(run)} invisible characters: {_named(run)}"
    inside_words = re.findall(f"(?<=[A-Za-z])[{_ZERO_WIDTH}]+(?=[A-Za-z])", line)
    if len(inside_words) > _MOST_SPLIT_WORDS:
        yield f"Invisible characters inside words: {_named(''.join(inside_words))}"
    turns = re.findall("[\u202b\u202d\u202e\u2067]" if code else "\u202e", line)
    if turns and not re.search(_RIGHT_TO_LEFT, line):
        yield f"Text shown in another order than it is read: {_named(''.join(turns))}"


def _printable(encoded: bytes) -> str:
    return "".join(char if char.isprintable() else " " for char in encoded.decode(errors="replace"))


def _named(characters: str) -> str:
    """Name some characters' code points, sorted and each once: their order could spell a secret."""
    return " ".join(f"U+{ord(char):04X}" for char in sorted(set(characters))[:8])
