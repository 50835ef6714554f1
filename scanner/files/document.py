"""A parsed file, whose values remember where they stand."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass

from scanner.files.syntax import Keys, Parsed
from scanner.report import Evidence


@dataclass(frozen=True, eq=False)
class Document:
    path: str
    real_path: str
    # None when it could not be read; a problem then says why.
    parsed: Parsed | None = None
    # False when a folder above it is closed, so that it may not exist at all.
    seen: bool = True

    @property
    def unread(self) -> bool:
        return self.parsed is None

    @property
    def root(self) -> Node:
        return Node(self, (), self.parsed.value if self.parsed else {})


@dataclass(frozen=True, eq=False)
class Node:
    """One value in a document, with the keys that lead to it."""

    document: Document
    keys: Keys
    value: object

    @property
    def name(self) -> str:
        """Its key or, for an item of a list, the list's."""
        return next((key for key in reversed(self.keys) if isinstance(key, str)), "")

    @property
    def text(self) -> str:
        """A plain value as text; empty for anything else."""
        if isinstance(self.value, bool):
            return str(self.value).lower()
        return str(self.value) if isinstance(self.value, (str, int, float)) else ""

    @property
    def line(self) -> int | None:
        return self.document.parsed.line_of(self.keys) if self.document.parsed else None

    def children(self) -> list[Node]:
        if isinstance(self.value, dict):
            return [Node(self.document, (*self.keys, key), value) for key, value in self.value.items()]
        if isinstance(self.value, list):
            return [Node(self.document, (*self.keys, index), value) for index, value in enumerate(self.value)]
        return []

    def leaves(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            node = pending.pop()
            pending += reversed(node.children())
            if node.text:
                yield node

    def find(self, *keys: str) -> Node | None:
        """Follow keys that may be nested, dotted (`"a.b": 1`) or a mix of both. Null counts as not set."""
        if not keys:
            return None if self.value is None else self
        if isinstance(self.value, dict):
            for depth in range(len(keys), 0, -1):
                key = ".".join(keys[:depth])
                if key in self.value:
                    found = Node(self.document, (*self.keys, key), self.value[key]).find(*keys[depth:])
                    if found:
                        return found
        return None

    def select(self, *keys: str) -> list[Node]:
        """Follow keys as `find` does, with `*` for each item of a list or member of a map."""
        if "*" not in keys:
            return list(filter(None, [self.find(*keys)]))
        star = keys.index("*")
        parent = self.find(*keys[:star])
        return [found for child in (parent.children() if parent else ()) for found in child.select(*keys[star + 1 :])]

    def beside(self, key: str) -> Node | None:
        """Find another member of the nearest object around this value."""
        around = self.document.root
        holder = max((depth for depth, step in enumerate(self.keys) if isinstance(step, str)), default=0)
        for step in self.keys[:holder]:
            around = Node(self.document, (*around.keys, step), around.value[step])  # type: ignore[index]
        return around.find(key)

    def excerpt(self, shown: object) -> str:
        """Write this value's key with `shown` as its value, or with `...` for an object without its members.

        It is written afresh: in a minified file, the line itself holds everything else too.
        """
        written = "{\u2026}" if shown is ... else json.dumps(shown, ensure_ascii=False, default=str)
        if self.keys and isinstance(self.keys[-1], int):
            written = f"[{written}]"
        return self.document.parsed.show(self.name, written) if self.document.parsed else ""

    def evidence(self, shown: object) -> Evidence:
        return Evidence(self.document.path, self.line, self.excerpt(shown))


def node_at(node: Node | None, *keys: str) -> Node | None:
    return node and node.find(*keys)


def text_at(node: Node | None, *keys: str) -> str:
    member = node_at(node, *keys)
    return member.text if member else ""


def items_of(node: Node | None) -> list[Node]:
    """Return a list's items, or the one value that stands in its place."""
    if node is None:
        return []
    return node.children() if isinstance(node.value, list) else [node]


def items_by_name(node: Node | None) -> dict[str, Node]:
    return {text_at(item, "name"): item for item in reversed(items_of(node))}
