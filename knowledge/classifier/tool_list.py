"""Reading a `tools/list` answer, however it was saved. Whatever it holds is a stranger's, and of any type."""

import json
import re
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

from knowledge.encodings import read_text
from scanner.report import storable

#: Size of an MCP server's supplied tool list.
MAX_BYTES = 5 * 1024 * 1024
#: Tools in a supplied tool list.
MAX_TOOLS = 2000
_MAX_NAME = 200
_MAX_TEXT = 2000
_MAX_PARAMETER_TEXT = 300
_MAX_DEPTH = 4
_MAX_PARAMETERS = 300
#: Parameters in a supplied tool list.
_MAX_LIST_PARAMETERS = 60_000
_MAX_FORMS = 24
_MAX_CHOICES = 100
_UNORDERED = ("required", "enum", "type", "anyOf", "oneOf", "allOf")


class InvalidToolList(Exception):
    """A file is not a whole `tools/list` answer. The message says why."""


class ToolParameter(NamedTuple):
    """One property of a tool's input schema."""

    name: str
    description: str
    choices: tuple[str, ...]
    # It can hold text of the caller's own: no choice, number or switch.
    is_open: bool
    is_nested: bool


class DeclaredTool(NamedTuple):
    """A tool as its server describes it."""

    name: str
    description: str
    parameters: tuple[ToolParameter, ...]
    hints: frozenset[tuple[str, bool]]
    # All that an agent is told of it, uncut, with each part as text in one order and one layout.
    definition: dict[str, str]


def read_tools(content: bytes) -> list[DeclaredTool]:
    """Return the tools in a `tools/list` answer: a bare list, a result, several pages or an event stream."""
    if len(content) > MAX_BYTES:
        raise InvalidToolList(f"It is larger than {MAX_BYTES // 2**20} MiB.")
    entries = _entries(_documents(read_text(content).strip()))
    if len(entries) > MAX_TOOLS:
        raise InvalidToolList(f"It has more than {MAX_TOOLS:,} tools.")
    tools, size = [], 0.0
    for number, entry in enumerate(entries, 1):
        tools.append(tool := _tool(entry, number))
        # References let a small file describe a great many parameters.
        size += sum(1 + len(each.choices) / 10 + len(each.description) / 200 for each in tool.parameters)
        if size > _MAX_LIST_PARAMETERS:
            raise InvalidToolList("Its tools have too many parameters. Split the list.")
    return tools


def _documents(text: str) -> list[Any]:
    """Return the JSON values in a text: one, one after another, or those of an event stream."""
    if not text:
        raise InvalidToolList("It is empty.")
    lines = text.split("\n")
    if not text.startswith(("{", "[")) and any(line.startswith("data:") for line in lines):
        # Blanking the rest keeps an error's line and column true.
        text = "\n".join(" " * 5 + line[5:] if line.startswith("data:") else "" for line in lines).rstrip()
    decoder, documents, position = json.JSONDecoder(strict=False, parse_int=float), [], 0
    while position < len(text):
        if text[position].isspace():
            position += 1
            continue
        try:
            document, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            cause = error.msg.removesuffix(" at")
            raise InvalidToolList(f"It is not JSON: {cause} at line {error.lineno}, column {error.colno}.") from None
        except RecursionError:
            raise InvalidToolList("It is nested too deeply.") from None
        documents.append(document)
    return documents


def _entries(documents: list[Any]) -> list[Any]:
    if len(documents) == 1 and isinstance(documents[0], list):
        documents = documents[0]
        if documents and not any(_is_message(each) for each in documents):
            return documents
    if any(isinstance(each, dict) and "name" in each and not _is_message(each) for each in documents):
        raise InvalidToolList('It has a tool that is outside a list. Put the tools in {"tools": [...]}.')
    pages = [page for each in documents if (page := _page(each)) is not None]
    if not pages:
        raise InvalidToolList('It has no list of "tools". Give the server\'s answer to tools/list.')
    if pages[-1].get("nextCursor"):
        raise InvalidToolList(
            'It has "nextCursor", so it is only the first page or pages of the tools. '
            "Ask the server for the rest, and give all the pages in order as one JSON list."
        )
    return [entry for page in pages for entry in page["tools"]]


def _is_message(value: Any) -> bool:
    return isinstance(value, dict) and "name" not in value and bool(value.keys() & {"tools", "result", "error"})


def _page(message: Any) -> dict[str, Any] | None:
    """Return the page of tools in a message. None for a session's other messages, such as notifications."""
    if not isinstance(message, dict):
        return None
    if error := message.get("error"):
        cause = _text(error.get("message") if isinstance(error, dict) else error, _MAX_NAME)
        raise InvalidToolList(f"It holds the server's error, not its tools: {cause!r}.")
    page = message.get("result", message)
    if not isinstance(page, dict) or "tools" not in page:
        return None
    if not isinstance(page["tools"], list):
        raise InvalidToolList('Its "tools" is not a list.')
    return page


def _tool(entry: Any, number: int) -> DeclaredTool:
    if not isinstance(entry, dict):
        raise InvalidToolList(f"Tool {number} is not a JSON object.")
    name = _text(entry.get("name"), _MAX_NAME)
    if not name:
        raise InvalidToolList(f'Tool {number} has no "name" that is text.')
    annotations = _object(entry.get("annotations"))
    texts = (entry.get("description"), entry.get("title"), annotations.get("title"))
    schema = _object(entry.get("inputSchema") or entry.get("input_schema") or entry.get("parameters"))
    return DeclaredTool(
        name,
        next(filter(None, (_text(each, _MAX_TEXT) for each in texts)), ""),
        tuple(_parameters(schema)),
        frozenset((hint, value) for hint, value in annotations.items() if isinstance(value, bool)),
        _definition(entry, schema),
    )


def _definition(entry: dict[str, Any], schema: dict[str, Any]) -> dict[str, str]:
    parts = {
        "title": entry.get("title"),
        "description": entry.get("description"),
        "input schema": schema,
        "output schema": entry.get("outputSchema"),
        "annotations": entry.get("annotations"),
    }
    try:
        tidy = {name: _canonical(part) for name, part in parts.items()}
        texts = {name: part if isinstance(part, str) else _json(part) for name, part in tidy.items() if part}
    except RecursionError:
        raise InvalidToolList("It is nested too deeply.") from None
    return {name: storable(text) for name, text in texts.items()}


def _canonical(value: Any, key: str = "") -> Any:
    """Return a JSON value with its texts on one line, and the lists whose order means nothing sorted."""
    match value:
        case str():
            return re.sub(r"[ \t\r\n]+", " ", value).strip(" ")
        case float() if value.is_integer() and abs(value) < 2**53:
            return int(value)
        case dict():
            return {name: _canonical(inner, name) for name, inner in value.items()}
        case list():
            items = [_canonical(each) for each in value]
            return sorted(items, key=_json) if key in _UNORDERED else items
        case _:
            return value


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def _parameters(root: dict[str, Any]) -> Iterator[ToolParameter]:
    """Yield a schema's parameters breadth first, so that a limit costs only the innermost."""
    waiting, seen, count = deque([(root, 0)]), set(), 0
    while waiting:
        schema, depth = waiting.popleft()
        for form in _forms(schema, root):
            if id(form) in seen:
                continue
            seen.add(id(form))
            for name, inner in _object(form.get("properties")).items():
                if (count := count + 1) > _MAX_PARAMETERS:
                    return
                yield _parameter(name, _forms(_object(inner), root), is_nested=depth > 0)
                if depth < _MAX_DEPTH:
                    waiting.append((_object(inner), depth + 1))


def _forms(schema: dict[str, Any], root: dict[str, Any]) -> list[dict[str, Any]]:
    """Return a schema with what it refers to, its alternatives and its items."""
    forms = [schema]
    for form in forms:
        inner = [form.get("items"), _referred(form.get("$ref"), root)]
        for key in ("anyOf", "oneOf", "allOf"):
            inner += _list(form.get(key))
        for each in inner:
            if len(forms) == _MAX_FORMS:
                return forms
            if isinstance(each, dict) and not any(each is known for known in forms):
                forms.append(each)
    return forms


def _referred(reference: Any, root: dict[str, Any]) -> Any:
    if not isinstance(reference, str) or not reference.startswith("#/"):
        return None
    target: Any = root
    for key in unquote(reference[2:_MAX_NAME]).split("/"):
        target = _object(target).get(key.replace("~1", "/").replace("~0", "~"))
    return target


def _parameter(name: str, forms: list[dict[str, Any]], is_nested: bool) -> ToolParameter:
    values = [value for form in forms for value in [*_list(form.get("enum")), form.get("const")] if value]
    choices = tuple(filter(None, (_text(value, _MAX_NAME) for value in values[:_MAX_CHOICES])))
    typed = [form for form in forms if "type" in form]
    is_open = any(map(_holds_text, typed)) if typed else not choices
    description = next(filter(None, (_text(form.get("description"), _MAX_PARAMETER_TEXT) for form in forms)), "")
    return ToolParameter(_text(name, _MAX_NAME), description, choices, is_open, is_nested)


def _holds_text(form: dict[str, Any]) -> bool:
    if "enum" in form or "const" in form or "items" in form:
        return False
    return any(kind not in ("boolean", "integer", "number", "null") for kind in _list(form["type"]) or [form["type"]])


def _text(value: Any, limit: int) -> str:
    return storable(value.strip()[:limit]) if isinstance(value, str) else ""


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: Any) -> list[Any]:
    return value[:_MAX_CHOICES] if isinstance(value, list) else []
