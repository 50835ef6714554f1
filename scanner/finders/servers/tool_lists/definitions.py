"""What a report says of a cached tool: its description, its parameters, and any signs of poisoning."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from scanner.files.document import Node, node_at, text_at
from scanner.redaction import redact_text
from scanner.report import MAX_LIST_LENGTH, Evidence, ListedParameter, ListedTool

Judge = Callable[[str], frozenset[str]]

# The protocol's key, then Cursor's and Antigravity's.
_SCHEMA_KEYS = ("inputSchema", "arguments", "parameters")
_HINTS = {"read_only": "readOnlyHint", "destructive": "destructiveHint", "open_world": "openWorldHint"}
_MAX_DEPTH = 4
_MAX_FORMS = 24
# Finding where the poison begins judges a text many times over, so a longer one is quoted from its start.
_MAX_SEARCHED_LENGTH = 32_000
# Nothing shorter is a sentence, and every schema is full of `type`, `string` and `object`.
_KEYWORD = re.compile(r"[A-Za-z0-9_$-]{0,24}")
_SENTENCE_END = re.compile(r"[.!?\u3002]\s+|\n\s*")


def listed_tool(tool: Node, judge: Judge) -> ListedTool:
    schema = next(filter(None, (_object(tool.value).get(key) for key in _SCHEMA_KEYS)), None)
    annotations = _object(_object(tool.value).get("annotations"))
    hints: dict[str, Any] = {
        name: annotations[key] for name, key in _HINTS.items() if isinstance(annotations.get(key), bool)
    }
    return ListedTool(
        text_at(tool, "name"),
        text_at(tool, "description") or text_at(tool, "title"),
        tuple(sorted(_parameters(_object(schema)), key=lambda each: each.name)),
        signals=tuple(sorted(judge("\n\n".join(text for text in _texts(tool.value) if not _KEYWORD.fullmatch(text))))),
        **hints,
    )


def poison_in(holder: Node, judge: Judge) -> Evidence:
    """Point at the text that poisons a tool or a server's instructions, and quote it from where that begins."""
    place = next((leaf for leaf in holder.leaves() if judge(leaf.text)), node_at(holder, "description") or holder)
    # Redacted whole, since a secret that is cut off from its name may no longer look like one.
    text = redact_text(place.text)
    start = _latest_start(text, judge) if len(text) <= _MAX_SEARCHED_LENGTH else 0
    if place.document.parsed:
        return place.evidence("\u2026" * bool(start) + text[start:])
    return Evidence(place.document.path, text.count("\n", 0, start) + 1, " ".join(text[start:].split()))


def _latest_start(text: str, judge: Judge) -> int:
    """Return the start of the last sentence from which a text still has all its signals."""
    signals = judge(text)
    starts = [0, *(match.end() for match in _SENTENCE_END.finditer(text) if signals)]
    low, high = 0, len(starts) - 1
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if judge(text[starts[middle] :]) >= signals else (low, middle - 1)
    return starts[low]


def _texts(definition: object) -> Iterator[str]:
    """Yield every text in a definition: an agent reads its keys, defaults and choices as well as its descriptions."""
    pending = [definition]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict):
            pending += reversed([part for member in value.items() for part in member])
        elif isinstance(value, list):
            pending += reversed(value)


def _parameters(root: dict[str, Any]) -> list[ListedParameter]:
    """List a schema's parameters, an inner one as `outer.inner`. The limit costs only the innermost."""
    found: dict[str, ListedParameter] = {}
    pending, seen = deque([("", _forms(root, root), 0)]), set()
    while pending:
        prefix, forms, depth = pending.popleft()
        for form in (each for each in forms if id(each) not in seen):
            seen.add(id(form))
            for name, schema in sorted(_object(form.get("properties")).items()):
                if len(found) == MAX_LIST_LENGTH:
                    return list(found.values())
                inner = _forms(_object(schema), root)
                found.setdefault(prefix + name, _parameter(prefix + name, inner))
                if depth < _MAX_DEPTH:
                    pending.append((f"{prefix}{name}.", inner, depth + 1))
    return list(found.values())


def _parameter(name: str, forms: list[dict[str, Any]]) -> ListedParameter:
    description = next((form["description"] for form in forms if isinstance(form.get("description"), str)), "")
    if any("enum" in form or "const" in form for form in forms):
        # The choices stay on the laptop, since a server may fill them with the user's own data.
        return ListedParameter(name, description, "enum")
    types = (each for form in forms for each in _list(form.get("type")) or [form.get("type")])
    return ListedParameter(name, description, next((each for each in types if isinstance(each, str)), ""))


def _forms(schema: dict[str, Any], root: dict[str, Any]) -> list[dict[str, Any]]:
    """Return a schema with its items, its alternatives and what it refers to."""
    forms = [schema]
    for form in forms:  # grows as it goes
        alternatives = (each for key in ("anyOf", "oneOf", "allOf") for each in _list(form.get(key))[:_MAX_FORMS])
        for each in (form.get("items"), _referred(form.get("$ref"), root), *alternatives):
            if isinstance(each, dict) and len(forms) < _MAX_FORMS and not any(each is known for known in forms):
                forms.append(each)
    return forms


def _referred(reference: object, root: dict[str, Any]) -> object:
    if not (isinstance(reference, str) and reference.startswith("#/")):
        return None
    target: object = root
    for key in reference.split("/", 10)[1:]:
        target = _object(target).get(key)
    return target


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
