"""A managed file's text. It is parsed as strictly as any client does, so that nothing in it is lost by rewriting."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, NoReturn

from scanner.clients.marks import COMMENT
from scanner.enforcement.additions import Addition
from scanner.enforcement.row import ManagedFile
from scanner.enforcement.system_files import LeftAloneError
from scanner.enforcement.toml_lines import with_ours, without_our_lines
from scanner.files.syntax import UnreadableError
from scanner.files.toml import TomlFile

_BOM = "\ufeff"


def parse(file: ManagedFile, text: str) -> dict[str, Any]:
    is_toml, text = file.path.endswith(".toml"), text.removeprefix(_BOM)
    try:
        settings = TomlFile(text).value if is_toml else _strict_json(text)
        if not isinstance(settings, dict):
            raise ValueError("not a map")
        if file.embedded and isinstance(settings.get(file.embedded), str):
            settings[file.embedded] = _strict_json(settings[file.embedded])
    except (ValueError, UnreadableError, RecursionError) as error:
        if isinstance(error, UnreadableError) and error.code == "missing_parser":
            raise LeftAloneError("reading TOML needs the tomli package, or Python 3.11") from None
        syntax = "TOML" if is_toml else "a plain JSON object, without comments or repeated keys"
        raise LeftAloneError(f"it cannot be read as {syntax}") from None
    return settings


def render(file: ManagedFile, text: str, settings: dict[str, Any], ours: Sequence[Addition]) -> str:
    """Rewrite `text` to hold `settings`, of which `ours` are our part, keeping the company's layout."""
    if file.path.endswith(".toml"):
        parse(file, "")  # a missing parser is not the layout's fault
    line_end = "\r\n" if "\r\n" in text else "\n"
    bare = text.removeprefix(_BOM).replace("\r\n", "\n")
    try:
        changed = with_ours(bare, ours) if file.path.endswith(".toml") else _json(file, bare, settings)
        changed.encode()
        is_faithful = parse(file, changed) == settings
    except (ValueError, LeftAloneError, RecursionError):
        is_faithful = False
    if not is_faithful:
        raise LeftAloneError("it is laid out so that our entries cannot be changed without touching the company's")
    changed = _BOM * text.startswith(_BOM) + changed.replace("\n", line_end)
    if ours and file.max_bytes and len(changed.encode()) > file.max_bytes:
        raise LeftAloneError(f"it would pass {file.max_bytes:,} bytes, and its client would then reject all of it")
    return changed


def is_broken_by_ours(file: ManagedFile, text: str) -> bool:
    """Tell whether a file parses only without our lines, as when the company appends a table that we started."""
    is_ours_too = file.path.endswith(".toml") and COMMENT in text
    return is_ours_too and not _parses(file, text) and _parses(file, without_our_lines(text))


def _parses(file: ManagedFile, text: str) -> bool:
    try:
        parse(file, text)
    except LeftAloneError:
        return False
    return True


def _strict_json(text: str) -> Any:
    def members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        return dict(pairs) if len(dict(pairs)) == len(pairs) else refuse("a repeated key")

    def refuse(what: str) -> NoReturn:
        raise ValueError(what)

    return json.loads(text, object_pairs_hook=members, parse_constant=refuse)


def _json(file: ManagedFile, text: str, settings: dict[str, Any]) -> str:
    was_a_map = bool(text) and isinstance(json.loads(text).get(file.embedded), dict)
    if file.embedded and file.embedded in settings and not was_a_map:
        settings = {**settings, file.embedded: json.dumps(settings[file.embedded])}
    indent = re.search(r"(?m)^[ \t]+", text)
    return json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=text.isascii(), allow_nan=False) + "\n"
