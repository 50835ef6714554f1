"""The settings at the top of a Markdown file.

Clients accept much that is not YAML, such as a colon in a description. So each setting is read alone, and one that
the YAML parser refuses is taken as text.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from contextlib import suppress

from scanner.files.syntax import Keys, UnreadableError
from scanner.files.yaml import YamlFile

MAX_LENGTH = 64 * 1024

_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^---[ \t]*$", re.MULTILINE)
_KEY = re.compile(r"""^["']?(\w[\w.-]*)["']?[ \t]*:""", re.MULTILINE)
_PLAIN = re.compile(r"""([^\s"'\[{|>&!#-][^\n#]*)|"([^"\\\n]*)"|'([^'\n]*)'""")
_BOOLEANS = {"true": True, "false": False}


class FrontMatter:
    def __init__(self, text: str, only: Collection[str] | None = None) -> None:
        """Read the front matter. `only` names the settings to read, where the others would cost time unused."""
        self._only = only
        self._settings: dict[str, object] = {}
        self._lines: dict[str | int, int] = {}
        self._nested: dict[str | int, YamlFile] = {}
        self.value: object = self._settings
        opening = _OPENING.match(text)
        if opening and (closing := _CLOSING.search(text, opening.end())):
            self._read(text, opening.end(), closing.start())

    def line_of(self, keys: Keys) -> int | None:
        if keys and keys[0] in self._nested:
            return self._nested[keys[0]].line_of(keys)
        return self._lines.get(keys[0], 1) if keys else 1

    def show(self, key: str, value: str) -> str:
        return f"{key}: {value}"

    def _read(self, text: str, start: int, end: int) -> None:
        keys = list(_KEY.finditer(text, start, end))
        stops = [*(each.start() for each in keys[1:]), end]
        wanted = [(key, stop) for key, stop in zip(keys, stops) if self._only is None or key[1] in self._only]
        if start + sum(stop - key.start() for key, stop in wanted) > MAX_LENGTH:
            raise UnreadableError("too_large", f"Its front matter is longer than {MAX_LENGTH // 1024} KiB.")
        for key, stop in wanted:
            self._lines[key[1]] = text.count("\n", 0, key.start()) + 1
            self._settings[key[1]] = self._setting(key[1], text[key.end() : stop])

    def _setting(self, key: str, written: str) -> object:
        self._nested.pop(key, None)
        if plain := _PLAIN.fullmatch(written.strip(" \t").rstrip()):
            return _BOOLEANS.get(plain[0].lower(), plain[plain.lastindex or 0])
        with suppress(UnreadableError):
            parsed = YamlFile(f"{key}: {written}", self._lines[key])
            if isinstance(parsed.value, dict) and key in parsed.value:
                self._nested[key] = parsed
                return parsed.value[key]
        first_line, _, rest = written.strip().partition("\n")
        if key == "name" and rest:  # it is an identity, so it must not change with the stray lines below it
            return self._setting(key, first_line)
        return " ".join(written.split())
