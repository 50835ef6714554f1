"""YAML, as plain values with their lines. Nothing is ever constructed from a tag."""

from __future__ import annotations

from typing import Any

from scanner.files.syntax import Keys, UnreadableError

#: Characters of a YAML file.
MAX_LENGTH = 1024 * 1024
# Aliases multiply, so that a few lines could stand for billions of values.
#: Values in a YAML file, with its aliases expanded.
MAX_VALUES = 100_000

_CORE = "tag:yaml.org,2002:"
_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}


class YamlFile:
    """A parsed YAML file. Numbers and dates stay as written, and so do `on` and `off`, which clients use as words."""

    def __init__(self, text: str, first_line: int = 1) -> None:
        self._first_line = first_line
        self._lines: dict[Keys, int] = {}
        self._room = MAX_VALUES
        top = _compose(text, first_line)
        value = None if top is None else self._plain(top, ())
        self.value: object = {} if value is None else value

    def line_of(self, keys: Keys) -> int | None:
        return self._lines.get(keys, 0) + self._first_line

    def show(self, key: str, value: str) -> str:
        return f"{key}: {value}"

    def _plain(self, node: Any, keys: Keys) -> object:
        self._room -= 1
        if self._room < 0:
            raise UnreadableError("too_large", f"With its aliases written out, it has over {MAX_VALUES:,} values.")
        if node.id == "mapping":
            return self._mapping(node, keys)
        if node.id == "sequence":
            return [self._member(item, item, (*keys, index)) for index, item in enumerate(node.value)]
        if node.tag == _CORE + "bool":
            return _BOOLEANS.get(node.value.lower(), node.value)
        return None if node.tag == _CORE + "null" else node.value

    def _mapping(self, node: Any, keys: Keys) -> dict[str, object]:
        members: dict[str, object] = {}
        for key, value in sorted(node.value, key=lambda pair: pair[0].tag != _CORE + "merge"):
            if key.tag == _CORE + "merge":
                for source in reversed(value.value if value.id == "sequence" else [value]):
                    merged = self._plain(source, keys)
                    members.update(merged if isinstance(merged, dict) else {})
            elif key.id == "scalar":
                members[key.value] = self._member(key, value, (*keys, key.value))
        return members

    def _member(self, start: Any, value: Any, keys: Keys) -> object:
        self._lines[keys] = start.start_mark.line
        return self._plain(value, keys)


def _compose(text: str, first_line: int) -> Any:
    if len(text) > MAX_LENGTH:
        raise UnreadableError("too_large", f"It is YAML of more than {MAX_LENGTH // 2**20} MiB.")
    try:
        import yaml  # only now: most laptops have no such file, and it is slow to load
    except ImportError:
        raise UnreadableError("missing_parser", "Reading YAML needs the PyYAML package.") from None
    try:
        return next(yaml.compose_all(text, yaml.SafeLoader), None)
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        # The parser's own message quotes the file, which may hold a secret.
        mark = getattr(error, "problem_mark", None)
        line = mark.line + first_line if mark else None
        where = f" at line {line}, column {mark.column + 1}" if mark else ""
        raise UnreadableError("invalid_syntax", f"It is not valid YAML{where}.", line) from None
