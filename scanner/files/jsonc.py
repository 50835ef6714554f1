"""JSON with the comments and trailing commas that editors allow, and JSON5."""

from __future__ import annotations

import json
import re
from bisect import bisect_left
from contextlib import suppress
from functools import cached_property

from scanner.files.syntax import Keys, UnreadableError

_DECODER = json.JSONDecoder(strict=False)
_STRING = r'("[^"\\]*(?:\\.[^"\\]*)*"?)'
_COMMENT_OR_ODD_SPACE = re.compile(_STRING + r"|//[^\n]*|/\*.*?(?:\*/|\Z)|[^\S \t\n]", re.DOTALL)
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*[}\]])", re.DOTALL)
_PUNCTUATION = re.compile(r"[\s,:]*")

_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)"""
    r"""|(?P<quote>["'])(?P<text>(?:(?!(?P=quote))[^\\]|\\.)*)(?P<closed>(?P=quote))?"""
    r"""|(?P<word>[\w$+.-]+)(?P<colon>\s*:)?""",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))", re.DOTALL)
_ESCAPED = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "0": "\0", "\n": ""}
_ODD_NUMBER = re.compile(r"[+-]?(?:0[xX][0-9a-fA-F]+|\.\d+|\d+\.)|\+\d+(?:\.\d+)?")


class JsonFile:
    """A parsed JSON file. Lines are found only for the keys asked for: a client's state file may run to megabytes."""

    def __init__(self, text: str) -> None:
        self._members: dict[int, dict[str | int, tuple[int, int]]] = {}
        try:
            self._load(text)
        except ValueError:
            self._load_leniently(text)

    def line_of(self, keys: Keys) -> int | None:
        start = value_start = self._skip(0)
        with suppress(RecursionError):  # nested to within a few levels of what the parser took
            for key in keys:
                if not self._text.startswith(("{", "["), value_start) or key not in self._members_at(value_start):
                    break
                start, value_start = self._members_at(value_start)[key]
        return bisect_left(self._line_ends, start) + 1

    def show(self, key: str, value: str) -> str:
        return f"{json.dumps(key, ensure_ascii=False)}: {value}"

    def _load(self, text: str) -> None:
        self._text = text
        self.value: object = _DECODER.decode(text) if text and not text.isspace() else {}

    def _load_leniently(self, text: str) -> None:
        try:
            self._load(_TRAILING_COMMA.sub(_blank, _COMMENT_OR_ODD_SPACE.sub(_blank, text)))
        except json.JSONDecodeError as error:
            cause = error.msg.removesuffix(" at").removesuffix(" starting")
            message = f"It is not valid JSON: {cause} at line {error.lineno}, column {error.colno}."
            raise UnreadableError("invalid_syntax", message, error.lineno) from None
        except ValueError:
            raise UnreadableError("invalid_syntax", "It holds a number that is too long to read.") from None

    @cached_property
    def _line_ends(self) -> list[int]:
        return [match.start() for match in re.finditer("\n", self._text)]

    def _members_at(self, opening: int) -> dict[str | int, tuple[int, int]]:
        """Find where each member of an object or array starts, and where its value does."""
        if opening not in self._members:
            members: dict[str | int, tuple[int, int]] = {}
            position = self._skip(opening + 1)
            while self._text[position] not in "}]":
                start = position
                key, position = self._read(start) if self._text[opening] == "{" else (len(members), start)
                members[key] = start, position
                _, position = self._read(position)
            self._members[opening] = members
        return self._members[opening]

    def _read(self, position: int) -> tuple[str, int]:
        value, end = _DECODER.raw_decode(self._text, position)
        return value, self._skip(end)

    def _skip(self, position: int) -> int:
        match = _PUNCTUATION.match(self._text, position)
        return match.end() if match else position


def _blank(match: re.Match[str]) -> str:
    """Turn all but strings into spaces, so that lines and columns stay as they were."""
    return match[1] or re.sub(r"[^\n]", " ", match[0])


def json5_file(text: str) -> JsonFile:
    """Parse JSON5, by rewriting it as JSON with every value on the line where it stood."""
    return JsonFile(_TOKEN.sub(_as_json, text))


def _as_json(token: re.Match[str]) -> str:
    if token["closed"]:
        return json.dumps(_ESCAPE.sub(_unescaped, token["text"])) + "\n" * token["text"].count("\n")
    if token["word"] and (token["colon"] or _ODD_NUMBER.fullmatch(token["word"])):
        return json.dumps(token["word"]) + (token["colon"] or "")
    return token[0]


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1] or escape[2]
    return chr(int(code, 16)) if code else _ESCAPED.get(escape[3], escape[3])
