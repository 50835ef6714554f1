"""`yarn.lock`, of Yarn 1 and later. It does not tell what a workspace needs in production, so its manifest is read."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Union

from scanner.files.syntax import UnreadableError
from scanner.finders.servers.dependencies.graph import LockFile, Package, items, table, text
from scanner.finders.servers.dependencies.npm import required_by
from scanner.normalise.versions import as_version

_REQUEST = re.compile(r"(@?[^@]+)@(?:npm:)?(.*)")
_ALIAS = re.compile(r"((?:@[^/@]+/)?[^/@:]+)(?:@.*)")

_Node = Union[Path, str, tuple[str]]


class YarnLock:
    """A node is a workspace's folder, an entry's key, or a name alone in a tuple for all its entries."""

    ecosystem = "npm"

    def __init__(self, file: LockFile) -> None:
        lock = file.content
        self._lock, self._index, self._folder = lock, file.folders, file.folder
        self._keys: dict[str, dict[str, str]] = {}
        for key in lock:
            for request in filter(None, map(_REQUEST.fullmatch, key.split(", "))):
                self._keys.setdefault(request[1], {})[request[2]] = key
        if not self._keys and lock.keys() - {"__metadata"}:
            raise UnreadableError("unexpected_shape", "It is not laid out as Yarn's lock files are.")

    def node_of(self, member: str) -> Path | None:
        if (manifest := self._manifests.get(self._folder / member)) is None:
            return None
        # One that lacks a package was not what the project was installed from.
        is_current = table(manifest, "dependencies").keys() <= self._keys.keys() | self._workspaces.keys()
        return self._folder / member if is_current else None

    def package_at(self, node: _Node) -> Package | None:
        if isinstance(node, tuple):
            return Package("", "", self._keys.get(node[0], {}).values())
        if isinstance(node, Path):
            return Package("", "", self._required_by(self._manifests[node]))
        entry = table(self._lock, node)
        request = _REQUEST.fullmatch(text(entry.get("resolution")) or node.split(", ")[0])
        name, source = request.groups() if request else ("", "")
        if source.startswith("patch:"):
            source = ""
        elif alias := _ALIAS.fullmatch(source):
            name, source = alias[1], ""
        version = "" if re.search("[:/]", source) else as_version(entry.get("version"))
        # A peer is not installed for it, and is listed by the package that supplies it.
        return Package(name, version, self._required_by({**entry, "peerDependencies": {}}))

    def _required_by(self, manifest: Mapping[str, Any]) -> Iterator[_Node]:
        for name, asked_for in required_by(manifest).items():
            key = self._keys.get(name, {}).get(asked_for.removeprefix("npm:"))
            if name in self._workspaces and (key is None or "@workspace:" in key):
                yield self._workspaces[name]
            else:
                # A catalogue or a `resolutions` field may have replaced the range.
                yield key or (name,)

    @cached_property
    def _manifests(self) -> dict[Path, dict[str, Any]]:
        own = self._index.members(self._folder / "package.json")
        patterns = items(table(own, "workspaces").get("packages", own.get("workspaces")), str)
        within = (each for each in patterns if re.fullmatch(r"[\w@*./ -]{1,200}", each) and ".." not in each)
        found = (path for each in within for path in self._index.matching(f"./{each}/package.json", self._folder))
        return {self._folder: own, **{path.parent: self._index.members(path) for path in found}}

    @cached_property
    def _workspaces(self) -> dict[str, Path]:
        return {text(manifest.get("name")): folder for folder, manifest in self._manifests.items()}
