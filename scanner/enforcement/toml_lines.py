"""Our part of a TOML file. It is edited line by line, which keeps the company's comments, and each line is marked."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any

from scanner.clients.marks import COMMENT
from scanner.enforcement.additions import Addition, Keys
from scanner.files.toml import KEY, split_key

_MARK = f"  {COMMENT}"
_HEADER = re.compile(rf"\s*\[\[?\s*({KEY})\s*\]\]?\s*(?:#|$)")
_ASSIGNMENT = re.compile(rf"\s*({KEY})\s*=")


def with_ours(text: str, ours: Sequence[Addition]) -> str:
    """Replace our lines. A list of plain values can only be wholly ours, since it is one statement."""
    lines = _without_ours(text.removesuffix("\n").split("\n") if text else [])
    values: dict[Keys, Any] = {}
    repeated: list[str] = []
    for keys, value, listed in ours:
        if not listed:
            values[keys] = value
        elif isinstance(value, dict):
            repeated += _table(f"[[{_dotted(keys)}]]", value)
        else:
            values.setdefault(keys, []).append(value)
    for keys, value in values.items():
        if isinstance(value, dict):
            lines += _table(f"[{_dotted(keys)}]", value)
        else:
            _set(lines, keys, value)
    return "".join(f"{line}\n" for line in lines + repeated)


def without_our_lines(text: str) -> str:
    return "".join(_without_ours(re.findall(r"[^\n]*\n|[^\n]+", text)))


def _without_ours(lines: list[str]) -> list[str]:
    """Drop our lines. A header of ours stays if the company has since put a key under it."""
    kept: list[str] = []
    has_keys = False
    for line in reversed(lines):
        # A formatter may have changed the spaces around the comment.
        is_ours, start = line.rstrip().endswith(COMMENT), line.lstrip()[:1]
        if not is_ours:
            kept.append(line)
        elif start == "[" and has_keys:
            statement, _, line_end = line.rpartition(COMMENT)
            kept.append(statement.rstrip() + line_end)
        has_keys = start != "[" and (has_keys or (not is_ours and start not in ("", "#")))
    return kept[::-1]


def _set(lines: list[str], keys: Keys, value: object) -> None:
    """Put a value where its table is defined already, by a header or by dotted keys, or else under a new header."""
    table, section = keys[:-1], split_key("")
    if not table:
        return lines.insert(0, _statement(keys, value))
    for index, line in enumerate(lines):
        if header := _HEADER.match(line):
            if (section := split_key(header[1])) == table:
                return lines.insert(index + 1, _statement(keys[-1:], value))
        elif assignment := _ASSIGNMENT.match(line):
            parents = (*section, *split_key(assignment[1])[:-1])
            if len(section) < len(table) and parents[: len(table)] == table:
                return lines.insert(index, _statement(keys[len(section) :], value))
    return lines.extend(_table(f"[{_dotted(table)}]", {keys[-1]: value}))


def _table(header: str, members: dict[str, Any]) -> list[str]:
    return [header + _MARK, *(_statement((key,), member) for key, member in members.items())]


def _statement(keys: Keys, value: object) -> str:
    return f"{_dotted(keys)} = {_inline(value)}{_MARK}"


def _dotted(keys: Keys) -> str:
    return ".".join(key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _inline(key) for key in keys)


def _inline(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_dotted((key,))} = {_inline(member)}" for key, member in value.items()) + " }"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    # It is the one control character that JSON leaves bare, and TOML does not.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
