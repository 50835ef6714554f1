"""Values before and after, in words, for `parts/changes.html`."""

import json
from typing import Any, NamedTuple


class FieldChange(NamedTuple):
    name: str
    before: str
    after: str


def changes_between(before: dict[str, Any], after: dict[str, Any]) -> list[FieldChange]:
    changes = [
        FieldChange(name.replace("_", " "), in_words(before.get(name)), in_words(after.get(name)))
        for name in before | after
        if before.get(name) != after.get(name)
    ]
    return [change for change in changes if change.before or change.after]


def in_words(value: Any) -> str:
    match value:
        case None | {} if not value:
            return ""
        case bool():
            return "yes" if value else "no"
        case list():
            return ", ".join(map(in_words, value))
        case dict():
            return json.dumps(value, ensure_ascii=False)
        case _:
            return str(value)
