"""The dependencies of a project on the disk: by its lock file or, without one, by what is installed in it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from scanner.discovery.installed.copies import FolderIndex
from scanner.files.bounds import real
from scanner.files.disk import is_folder
from scanner.files.jsonc import JsonFile
from scanner.files.syntax import Parser, UnreadableError
from scanner.finders.servers.dependencies.bun import BunLock
from scanner.finders.servers.dependencies.graph import Lock, LockFile, reached, table
from scanner.finders.servers.dependencies.indented import IndentedFile
from scanner.finders.servers.dependencies.npm import NodeModules, NpmLock, required_by
from scanner.finders.servers.dependencies.pnpm import PnpmLock
from scanner.finders.servers.dependencies.python import PoetryLock, UvLock, without_downloads
from scanner.finders.servers.dependencies.yarn import YarnLock
from scanner.report import Dependencies

#: Size of a lock file.
MAX_LOCK_BYTES = 16 * 1024 * 1024


class _Format(NamedTuple):
    name: str
    parser: Parser
    read: Callable[[LockFile], Lock]
    # What its package manager leaves in `node_modules`, which decides between the lock files of several.
    marks: tuple[str, ...] = ()


_FORMATS = {
    "npm": (
        _Format("pnpm-lock.yaml", IndentedFile, PnpmLock, (".modules.yaml",)),
        _Format("node_modules/.package-lock.json", JsonFile, NpmLock, (".package-lock.json",)),
        _Format("bun.lock", JsonFile, BunLock),
        _Format("yarn.lock", IndentedFile, YarnLock, (".yarn-integrity", ".yarn-state.yml")),
        _Format("npm-shrinkwrap.json", JsonFile, NpmLock),
        _Format("package-lock.json", JsonFile, NpmLock),
    ),
    "pypi": (_Format("uv.lock", without_downloads, UvLock), _Format("poetry.lock", without_downloads, PoetryLock)),
}
_MANIFESTS = {"npm": "package.json", "pypi": "pyproject.toml"}


class ProjectReader:
    def __init__(self, index: FolderIndex, os: str) -> None:
        self._index, self._disk, self._os = index, index.disk, os
        self._node_modules = NodeModules(index)
        self._lock_in = cache(self._read_lock)

    def of_code(self, ecosystem: str, path: Path) -> Dependencies | None:
        """Return what the package that holds a file needs in production. Its workspace may hold the lock file."""
        folders = list(takewhile(self._disk.bounds.holds, (path := real(path), *path.parents)))
        own = next(self._packages_among(folders, ecosystem), None)
        if own is None:
            return None
        for folder in () if "node_modules" in own.parts else folders[folders.index(own) :]:
            label, lock = self._lock_in(ecosystem, folder)
            if label and not lock:
                return Dependencies("lock_file", label, partial=True)
            if lock and (node := lock.node_of("/".join(own.relative_to(folder).parts))) is not None:
                return Dependencies("lock_file", label, reached(lock, [node]))
        items = reached(self._node_modules, [own]) if ecosystem == "npm" else ()
        holder = own if "node_modules" in own.parts else own / "node_modules"
        return Dependencies("node_modules", self._disk.label(holder), items) if items else None

    def installed(self, folder: Path, name: str) -> Dependencies | None:
        """Return a package that is installed in a folder's `node_modules`, and what it needs."""
        if self._disk.lacks(path := folder / "node_modules" / name) or not self._index.may_enter(path):
            return None
        return Dependencies("node_modules", self._disk.label(path), reached(self._node_modules, (), [real(path)]))

    def of_copy(self, source: str, folder: Path, name: str) -> Dependencies | None:
        """Return all that a launcher has installed in a folder of its own, the named package first."""
        names = [name] * bool(name) + list(required_by(self._index.members(folder / "package.json")))
        members = [f"node_modules/{each}" for each in names]
        if not members or self._disk.lacks(folder / members[0]):
            return None
        label, lock = self._lock_in("npm", folder)
        if lock and lock.node_of(members[0]) is not None:
            items = reached(lock, (), filter(None, map(lock.node_of, members)))
        else:
            items = reached(self._node_modules, (), (real(folder / each) for each in members))
        return Dependencies(source, self._disk.label(folder), items) if items or label else None

    def _packages_among(self, folders: list[Path], ecosystem: str) -> Iterator[Path]:
        for folder in filter(is_folder, folders):
            manifest = folder / _MANIFESTS[ecosystem]
            # A build may leave a manifest in its output that only says what type of module is there.
            if not self._disk.lacks(manifest) and (
                ecosystem != "npm" or self._index.members(manifest).keys() != {"type"}
            ):
                yield folder

    def _read_lock(self, ecosystem: str, folder: Path) -> tuple[str, Lock | None]:
        """Return the path of a folder's lock file, which is empty if it has none, and the lock if it can be read."""
        there = [each for each in _FORMATS[ecosystem] if not self._disk.lacks(folder / each.name)]
        used = [
            each for each in there if not all(self._disk.lacks(folder / "node_modules" / mark) for mark in each.marks)
        ]
        if not there:
            return "", None
        chosen = (used or there)[0]
        label, text = self._disk.label(folder / chosen.name), self._disk.text(folder / chosen.name, MAX_LOCK_BYTES)
        if text is not None:
            try:
                return label, chosen.read(LockFile(table(chosen.parser(text).value), folder, self._index, self._os))
            except UnreadableError as error:
                self._disk.note(error.code, label, str(error), error.line)
            except RecursionError:
                self._disk.note("invalid_syntax", label, "Its values are nested too deeply to read.")
        return label, None
