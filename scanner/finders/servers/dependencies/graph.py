"""What every format is read into: a graph of packages, of which a server reaches a part."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from scanner.discovery.installed.copies import FolderIndex
from scanner.report import MAX_DEPENDENCIES, Dependency


class Package(NamedTuple):
    name: str
    # Empty for one from a workspace, a folder or git, which only shares its name with any in a registry.
    version: str
    # Nodes of the same graph.
    requires: Iterable[Hashable]


class LockFile(NamedTuple):
    """A parsed lock file, and the means to read the manifests beside it."""

    content: Mapping[str, Any]
    folder: Path
    folders: FolderIndex
    os: str


class Graph(Protocol):
    ecosystem: str

    def package_at(self, node: Any) -> Package | None:
        """Return a node's package, or None if it is not installed."""


class Lock(Graph, Protocol):
    def node_of(self, member: str) -> Hashable | None:
        """Return the node of a folder beneath the lock's, or None if it is not locked here. Its own is empty."""


def reached(graph: Graph, own: Sequence[Hashable], others: Iterable[Hashable] = ()) -> tuple[Dependency, ...]:
    """List what a server's `own` nodes reach, each release once and by its shortest path, and then what `others` add.

    Two more than a report holds are listed, so that it is seen to be cut even once the server itself is left out.
    """
    found: list[Dependency] = []
    positions: dict[tuple[str, str], int] = {}
    seen: set[Hashable] = set()
    for starts in (own, *([each] for each in others)):
        queue: deque[tuple[Hashable, int | None]] = deque((node, None) for node in starts)
        while queue and len(found) < MAX_DEPENDENCIES + 2:
            node, parent = queue.popleft()
            if node in seen or not (package := graph.package_at(node)):
                continue
            seen.add(node)
            if package.version and node not in own:
                position = positions.setdefault((package.name, package.version), len(found))
                if position == len(found):
                    found.append(Dependency(graph.ecosystem, package.name, package.version, parent))
                parent = position
            queue.extend((each, parent) for each in package.requires)
    return tuple(found)


def joined(first: Sequence[Dependency], *others: Sequence[Dependency]) -> tuple[Dependency, ...]:
    """Return a set of dependencies, followed by the releases that only the others have."""
    found = list(first)
    positions = {(each.ecosystem, each.name, each.version): at for at, each in enumerate(first)}
    for other in others:
        moved_to: list[int] = []
        for each in other:
            moved_to.append(positions.setdefault((each.ecosystem, each.name, each.version), len(found)))
            if moved_to[-1] == len(found):
                found.append(replace(each, parent=None if each.parent is None else moved_to[each.parent]))
    return tuple(found)


def table(value: object, *keys: str) -> dict[str, Any]:
    """Return the map that the keys lead to. Anything else reads as empty."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def items(value: object, kind: type) -> list[Any]:
    """Return a list's items of one type. Anything else reads as empty."""
    return [each for each in value if isinstance(each, kind)] if isinstance(value, list) else []


def text(value: object) -> str:
    return value if isinstance(value, str) else ""
