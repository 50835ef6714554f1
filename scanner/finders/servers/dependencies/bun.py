"""Bun's `bun.lock`. A key names the packages that a copy is nested in, and then its own: `express/debug`."""

from __future__ import annotations

import re
from typing import Any

from scanner.files.syntax import UnreadableError
from scanner.finders.servers.dependencies.graph import LockFile, Package, items, table, text
from scanner.finders.servers.dependencies.npm import required_by, with_short_paths
from scanner.normalise.versions import as_version


class BunLock:
    ecosystem = "npm"

    def __init__(self, file: LockFile) -> None:
        lock = file.content
        self._workspaces, self._packages = table(lock, "workspaces"), with_short_paths(table(lock, "packages").items())
        if "" not in self._workspaces:
            raise UnreadableError("unexpected_shape", "It is not laid out as Bun's lock files are.")

    def node_of(self, member: str) -> str | None:
        key = text(table(self._workspaces, member).get("name")) or member.removeprefix("node_modules/")
        return "" if not member else key if key in self._packages else None

    def package_at(self, node: str) -> Package | None:
        entry = self._packages.get(node)
        resolution = re.fullmatch(r"(@?[^@]+)@(.*)", "".join(items(entry, str)[:1]))
        name, source = resolution.groups() if resolution else ("", "")
        manifest: dict[str, Any] = next(iter(items(entry, dict)), {})
        if not node or source.startswith("workspace:"):
            manifest = table(self._workspaces, source.removeprefix("workspace:"))
        optional = dict.fromkeys(items(manifest.get("optionalPeers"), str), True)
        nearest = (self._nearest(node, each) for each in required_by({**manifest, "peerDependenciesMeta": optional}))
        return Package(name, as_version(source), filter(None, nearest))

    def _nearest(self, key: str, name: str) -> str | None:
        above = re.findall(r"(?:@[^/]+/)?[^/]+", key)
        keys = ("/".join([*above[:depth], name]) for depth in range(len(above), -1, -1))
        return next((each for each in keys if each in self._packages), None)
