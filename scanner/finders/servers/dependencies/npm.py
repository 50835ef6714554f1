"""npm's lock files, and `node_modules` itself. A package gets the copy that lies in the nearest folder above it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from scanner.discovery.installed.caches import NPM_NAME
from scanner.discovery.installed.copies import FolderIndex
from scanner.files.bounds import real
from scanner.files.syntax import UnreadableError
from scanner.finders.servers.dependencies.graph import LockFile, Package, table, text
from scanner.normalise.versions import as_version

# Each of a package's requirements is looked for in every folder above it.
_MAX_PATH_LENGTH = 1000


def with_short_paths(entries: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    kept = {}
    for path, entry in entries:
        if len(path) > _MAX_PATH_LENGTH:
            raise UnreadableError("too_large", f"A package in it has a path of over {_MAX_PATH_LENGTH:,} characters.")
        kept[path] = entry
    return kept


def required_by(manifest: Mapping[str, Any]) -> dict[str, str]:
    """Return the range of each package that a manifest needs in production, in order of name."""
    optional = table(manifest, "peerDependenciesMeta")
    peers = {name: each for name, each in table(manifest, "peerDependencies").items() if not optional.get(name)}
    ranges = {**peers, **table(manifest, "dependencies"), **table(manifest, "optionalDependencies")}
    return {name: text(ranges[name]) for name in sorted(ranges) if re.fullmatch(NPM_NAME, name)}


class NpmLock:
    """A `package-lock.json`, or the record in `node_modules` of what npm installed. A node is a folder."""

    ecosystem = "npm"

    def __init__(self, file: LockFile) -> None:
        lock = file.content
        if "packages" not in lock and "lockfileVersion" not in lock:
            raise UnreadableError("unexpected_shape", "It is not laid out as npm's lock files are.")
        self._entries = with_short_paths(table(lock, "packages").items() or _flattened(lock))
        if "" not in self._entries:
            self._entries[""] = file.folders.members(file.folder / "package.json")

    def node_of(self, member: str) -> str | None:
        return member if member in self._entries else None

    def package_at(self, node: str) -> Package | None:
        entry = table(self._entries, node)
        if entry.get("link"):
            return Package("", "", filter(None, [text(entry.get("resolved"))]))
        _, is_installed, name = node.rpartition("node_modules/")
        is_published = is_installed and not text(entry.get("resolved")).startswith(("git", "file:"))
        nearest = (self._nearest(node, each) for each in required_by(entry))
        version = as_version(entry.get("version")) if is_published else ""
        return Package(text(entry.get("name")) or name, version, filter(None, nearest))

    def _nearest(self, folder: str, name: str) -> str | None:
        while (path := f"{folder}/node_modules/{name}".lstrip("/")) not in self._entries:
            if not folder:
                return None
            folder = folder.rpartition("/")[0]
        return path


def _flattened(lock: Mapping[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield the nested entries of npm 6 as later versions write them."""
    levels = [("", table(lock, "dependencies"))]
    for above, level in levels:  # grows as it goes
        for name in level:
            entry, folder = table(level, name), f"{above}node_modules/{name}"
            alias, _, version = text(entry.get("version")).rpartition("@")
            known = {"version": version, "dependencies": entry.get("requires")}
            yield folder, known | ({"name": alias[4:]} if alias.startswith("npm:") else {})
            levels.append((f"{folder}/", table(entry, "dependencies")))


class NodeModules:
    """Packages that are installed without a lock file, by their own manifests. A node is a folder's real path."""

    ecosystem = "npm"

    def __init__(self, index: FolderIndex) -> None:
        self._index = index
        self.package_at = cache(self._package_at)

    def nearest(self, folder: Path, name: str) -> Path | None:
        for above in (folder, *folder.parents):
            if not self._index.disk.bounds.holds(above):
                break
            if not self._index.disk.lacks(path := above / "node_modules" / name):
                return real(path)
        return None

    def _package_at(self, node: Path) -> Package | None:
        if not (manifest := self._index.members(node / "package.json")):
            return None
        _, is_installed, name = node.as_posix().rpartition("/node_modules/")
        requires = [found for each in required_by(manifest) if (found := self.nearest(node, each))]
        version = as_version(manifest.get("version")) if is_installed else ""
        return Package(text(manifest.get("name")) or name, version, requires)
