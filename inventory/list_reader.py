"""Gives each server in a report the dependency set and tool lists that it names by position."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

import msgspec

from scanner.report import (
    LISTS_OMITTED,
    MAX_DEPENDENCIES,
    MAX_LISTED_TOOLS,
    MAX_TOOL_LISTS,
    CachedToolList,
    Dependencies,
    Dependency,
    ListedTool,
    Problem,
    Tool,
)

#: Packages, listed tools and their parameters in a report, counted once for each server that has them.
MAX_LISTED_ITEMS = 500_000

_Listing = TypeVar("_Listing", Dependencies, CachedToolList)
# A list's items, its size, and what is wrong with it.
_Validated = tuple[tuple[Any, ...], int, str]


class ListReader:
    """Validates each list once. One that is invalid counts as unread and is a problem, but its server is kept."""

    def __init__(self, dependency_sets: list[Any], tool_lists: list[Any], clean: Callable[[Any], Any]) -> None:
        self._sent = {Dependencies: dependency_sets, CachedToolList: tool_lists}
        self._clean = clean
        self._room = MAX_LISTED_ITEMS
        self._read: Callable[[type, int | None], _Validated] = cache(self._validate)
        self.problems: dict[str, Problem] = {}

    def filled(self, tool: Tool) -> Tool:
        if not (tool.dependencies or tool.tool_lists):
            return tool
        if tool.kind != "mcp_server":
            return replace(tool, dependencies=None, tool_lists=())
        return replace(
            tool,
            dependencies=tool.dependencies and self._filled(tool.dependencies, tool),
            tool_lists=tuple(self._filled(each, tool) for each in tool.tool_lists[:MAX_TOOL_LISTS]),
        )

    def _filled(self, record: _Listing, tool: Tool) -> _Listing:
        items, size, fault = self._read(type(record), record.position)
        if size > self._room:
            fault = f"the report's lists hold more than {MAX_LISTED_ITEMS:,} items"
        if fault:
            message = f"A server's dependencies or cached tools were not stored: {fault}."
            self.problems.setdefault(fault, Problem(LISTS_OMITTED, record.path, message, tool.user))
            return replace(record, items=(), partial=True)
        self._room -= size
        return replace(record, items=items)

    def _validate(self, kind: type, position: int | None) -> _Validated:
        if position is None or position >= len(self._sent[kind]):
            return (), 0, "the report does not hold the list that it names"
        try:
            sent = self._sent[kind][position]
            items = tuple(map(self._clean, _packages(sent) if kind is Dependencies else _tools(sent)))
        except msgspec.ValidationError as error:
            # Without the place, so that a report has few such problems.
            return (), 0, str(error).partition(" - at ")[0]
        except UnicodeError:
            return (), 0, "a text is not valid Unicode"
        except ValueError as error:
            return (), 0, str(error)
        return items, sum(1 + len(getattr(item, "parameters", ())) for item in items), ""


def _packages(sent: Any) -> list[Dependency]:
    packages = msgspec.convert(sent, list[Dependency])
    if len(packages) > MAX_DEPENDENCIES:
        raise ValueError(f"a set has more than {MAX_DEPENDENCIES:,} packages")
    if any(each.parent is not None and each.parent >= at for at, each in enumerate(packages)):
        raise ValueError("a package's `parent` does not come before it")
    return packages


def _tools(sent: Any) -> list[ListedTool]:
    tools = msgspec.convert(sent, list[ListedTool])
    if len(tools) > MAX_LISTED_TOOLS:
        raise ValueError(f"a list has more than {MAX_LISTED_TOOLS:,} tools")
    return tools
