"""The last step before anything leaves: every text is redacted and cut to length, and keys are unique."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import is_dataclass, replace
from functools import cache, lru_cache
from typing import Any, TypeVar

from scanner.normalise.paths import Paths
from scanner.redaction import redact_args, redact_text
from scanner.report import (
    LISTS_OMITTED,
    MAX_DEPENDENCIES,
    MAX_DESCRIPTION_LENGTH,
    MAX_LIST_LENGTH,
    MAX_LISTED_TOOLS,
    MAX_TEXT_LENGTH,
    MAX_TOOL_LISTS,
    CachedToolList,
    Dependencies,
    ListedTool,
    Problem,
    Tool,
    storable,
)

#: Characters of an excerpt.
MAX_EXCERPT_LENGTH = 240

_LENGTH_OF_A_NUMBER = 10

_Listing = TypeVar("_Listing", Dependencies, CachedToolList)


def sanitise_tools(tools: list[Tool], paths: Paths) -> list[Tool]:
    """Redact and cut every text of some tools, and take home folders out of identities, facts and excerpts."""

    @cache
    def portable(text: str, limit: int = MAX_TEXT_LENGTH) -> str:
        return _cut(paths.without_home(text), limit)

    @cache
    def sanitise_item(item: Any) -> Any:
        return _listed_tool(item, paths) if isinstance(item, ListedTool) else _sanitise_value(item, _cut)

    def listing(record: _Listing, limit: int) -> _Listing:
        items, is_cut = tuple(map(sanitise_item, record.items[:limit])), len(record.items) > limit
        place: _Listing = _sanitise_value(replace(record, items=()), _cut)
        return replace(place, items=items, partial=record.partial or is_cut)

    def sanitise(tool: Tool) -> Tool:
        evidence = {
            fact: replace(
                place,
                path=_cut(place.path),
                excerpt=portable(place.excerpt, MAX_EXCERPT_LENGTH),
                origin=_sanitise_value(place.origin, _cut),
            )
            for fact, place in tool.evidence.items()
        }
        shared = {
            "identity": portable(tool.identity),
            "facts": _sanitise_value(tool.facts, portable),
            "evidence": evidence,
            "dependencies": tool.dependencies and listing(tool.dependencies, MAX_DEPENDENCIES),
            "tool_lists": tuple(listing(each, MAX_LISTED_TOOLS) for each in tool.tool_lists[:MAX_TOOL_LISTS]),
        }
        local = {name: _sanitise_value(value, _cut) for name, value in vars(tool).items() if name not in shared}
        return Tool(**local | shared)

    return list(_with_unique_keys(map(sanitise, tools)))


def lists_cut_from(tool: Tool) -> Iterator[Problem]:
    """Yield a problem for each list that is too long for `sanitise_tools` to keep whole."""
    for what, items, limit in (
        ("credentials", tool.credentials, MAX_LIST_LENGTH),
        ("dependencies", tool.dependencies.items if tool.dependencies else (), MAX_DEPENDENCIES),
    ):
        if len(items) > limit:
            message = f"Only the first {limit:,} {what} of {tool.name} are listed."
            yield Problem(LISTS_OMITTED, tool.source.path, message, tool.user)


def sanitise_problem(problem: Problem) -> Problem:
    return Problem(**{name: _sanitise_value(value, _cut) for name, value in vars(problem).items()})


def _listed_tool(tool: ListedTool, paths: Paths) -> ListedTool:
    """Redact and cut a tool's descriptions. Its digest is taken between the two, so that no secret goes into it."""
    written = (tool.description, *(each.description for each in tool.parameters))
    texts = [redact_text(storable(paths.without_home(text))) for text in written]
    digest = hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:16]
    own, *of_parameters = (_cut(text, MAX_DESCRIPTION_LENGTH) for text in texts)
    parameters = tuple(replace(each, description=text) for each, text in zip(tool.parameters, of_parameters))
    sanitised: ListedTool = _sanitise_value(replace(tool, description=own, parameters=parameters, digest=digest), _cut)
    return sanitised


def _sanitise_value(value: Any, clean: Callable[[str], str], name: str = "") -> Any:
    if not value or isinstance(value, int):
        return value
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, tuple):
        items = tuple(_sanitise_value(item, clean) for item in value[:MAX_LIST_LENGTH])
        return tuple(map(clean, redact_args(items))) if name == "args" else items
    if is_dataclass(value):
        return value.__class__(**{field: _sanitise_value(item, clean, field) for field, item in vars(value).items()})
    raise TypeError(f"A report cannot hold a {type(value).__name__}.")


@lru_cache(maxsize=4096)
def _cut(text: str, limit: int = MAX_TEXT_LENGTH) -> str:
    """Redact a text and cut it to length.

    It redacts before cutting, which could leave half a secret; and after, since the stump may look like one.
    """
    text = redact_text(storable(text))
    length = limit
    while len(text) > limit:
        length = length * 9 // 10
        text = redact_text(text[:length] + "\u2026")
    return text


def _with_unique_keys(tools: Iterable[Tool]) -> Iterator[Tool]:
    """Number the tools that a file names twice: under two keys, or in two spellings of a project's path."""
    taken: Counter[tuple[str | None, ...]] = Counter()
    for tool in tools:
        place = (tool.project, tool.kind, tool.source.path)
        entry = tool.entry
        while taken[(*place, entry or tool.name)]:
            taken[(*place, tool.name)] += 1
            entry = f"{_cut(tool.name, MAX_TEXT_LENGTH - _LENGTH_OF_A_NUMBER)} ({taken[(*place, tool.name)]})"
        taken[(*place, entry or tool.name)] += 1
        yield tool if entry == tool.entry else replace(tool, entry=entry)
