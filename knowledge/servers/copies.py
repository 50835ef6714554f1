"""Classifying the copies of a server's tool list that one laptop's clients keep."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from knowledge.classifier import InvalidToolList, classify
from scanner.clients import CLIENTS
from scanner.report import ListedTool
from scoring.capabilities import OfferedTool

# Their lists are what an author wrote into a manifest, and not what the server answered.
DECLARING_CLIENTS = frozenset(client.id for client in CLIENTS if client.tool_lists.manifest_tools)


class CopiedTools(NamedTuple):
    """A server's tools by a laptop's copies, with the classes that are proposed for them."""

    tools: tuple[OfferedTool, ...] = ()
    # Nothing suggests that the server has other tools, or that more could be told of these.
    is_whole: bool = False

    def as_kept_by(self, client: str, *, partial: bool) -> "CopiedTools":
        return self._replace(is_whole=self.is_whole and not partial and client not in DECLARING_CLIENTS)


def classify_copy(listed: Sequence[ListedTool]) -> CopiedTools:
    """Propose classes for a copy's tools. Without descriptions, they rest on names alone."""
    try:
        proposals = classify(json.dumps({"tools": list(map(_as_answered, listed))}).encode())
    except InvalidToolList:
        return CopiedTools()
    return CopiedTools(tuple(each.tool for each in proposals), any(tool.description for tool in listed))


def joined(copies: Iterable[CopiedTools]) -> CopiedTools | None:
    """Return all that some copies of one server's list grant, or None if they name no tool."""
    tools: dict[str, OfferedTool] = {}
    is_whole = False
    for copy in copies:
        is_whole |= copy.is_whole
        for tool in copy.tools:
            known = tools.get(tool.name, tool)
            tools[tool.name] = OfferedTool(tool.name, known.classes | tool.classes, known.free_form or tool.free_form)
    return CopiedTools(tuple(tools[name] for name in sorted(tools)), is_whole) if tools else None


def _as_answered(tool: ListedTool) -> dict[str, Any]:
    schemas: dict[str, dict[str, Any]] = {"": {}}
    for parameter in tool.parameters:
        outer, _, name = parameter.name.rpartition(".")
        typed = {"": {}, "enum": {"type": "string", "enum": []}}.get(parameter.type, {"type": parameter.type})
        schema: dict[str, Any] = {"description": parameter.description, **typed}
        schemas.get(outer, schemas[""]).setdefault("properties", {})[name] = schema
        schemas.setdefault(parameter.name, schema)
    hints = {"readOnlyHint": tool.read_only, "destructiveHint": tool.destructive, "openWorldHint": tool.open_world}
    return {"name": tool.name, "description": tool.description, "inputSchema": schemas[""], "annotations": hints}
