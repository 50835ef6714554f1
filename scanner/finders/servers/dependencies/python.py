"""uv's and Poetry's lock files, and virtual environments. A node is a package with one of its extras, or with none."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from scanner.discovery.installed.caches import PackageCaches
from scanner.discovery.installed.copies import InstalledCopy
from scanner.discovery.installed.packages import normalised
from scanner.files.syntax import UnreadableError
from scanner.files.toml import TomlFile
from scanner.finders.servers.dependencies.graph import LockFile, Package, items, table, text
from scanner.finders.servers.dependencies.requirements import PLATFORMS, Requirement, may_hold
from scanner.normalise.versions import as_version

_FILE_TO_DOWNLOAD = re.compile(r"(?m)^(?: {4}\{ ?(?:url|file) = .*\},|sdist = \{.*\})$")

_MAX_VERSIONS = 50

# An entry's position in the lock file, and an extra.
_Node = tuple[int, str]


def without_downloads(lock: str) -> TomlFile:
    """Parse a lock file without its lists of wheels, which are nine tenths of it."""
    return TomlFile(_FILE_TO_DOWNLOAD.sub("", lock))


class _PythonLock:
    """A lock holds a version for each Python that it supports. The project's environment tells which one is used."""

    ecosystem = "pypi"

    def __init__(self, file: LockFile) -> None:
        lock = file.content
        if not isinstance(lock.get("package"), list):
            raise UnreadableError("unexpected_shape", "It is a lock file without a list of packages.")
        self._index, self._folder, self._os = file.folders, file.folder, file.os
        self._entries = items(lock["package"], dict)
        self._positions: dict[str, list[int]] = {}
        for position, entry in enumerate(self._entries):
            self._positions.setdefault(normalised(text(entry.get("name"))), []).append(position)
        if any(len(each) > _MAX_VERSIONS for each in self._positions.values()):
            raise UnreadableError("too_large", f"It locks more than {_MAX_VERSIONS} versions of one package.")

    @cached_property
    def _known(self) -> dict[str, str]:
        settings = self._index.text(self._folder / ".venv/pyvenv.cfg")
        python = re.search(r"(?m)^version(?:_info)? = ((\d{1,3}\.\d{1,3})(?:\.\d{1,3})?)", settings)
        versions = {"python_full_version": python[1], "python_version": python[2]} if python else {}
        return PLATFORMS[self._os] | versions

    def _release(self, position: int, *, is_published: bool) -> tuple[str, str]:
        entry = self._entries[position]
        return normalised(text(entry.get("name"))), as_version(entry.get("version")) if is_published else ""


class UvLock(_PythonLock):
    def node_of(self, member: str) -> _Node | None:
        for position, entry in enumerate(self._entries):
            source = table(entry, "source")
            if source.get("editable", source.get("virtual")) == (member or "."):
                return position, ""
        return None

    def package_at(self, node: _Node) -> Package | None:
        position, extra = node
        entry = self._entries[position]
        required = table(entry, "optional-dependencies").get(extra) if extra else entry.get("dependencies")
        release = self._release(position, is_published="registry" in table(entry, "source"))
        return Package(*release, self._nodes(items(required, dict)))

    def _nodes(self, required: list[dict[str, Any]]) -> Iterator[_Node]:
        for each in (each for each in required if may_hold(text(each.get("marker")), self._known)):
            for position in self._positions.get(text(each.get("name")), ()):
                if each.get("version") in (None, self._entries[position].get("version")):
                    yield from ((position, extra) for extra in ("", *items(each.get("extra"), str)))


class PoetryLock(_PythonLock):
    """The project itself is not in the file, so its `pyproject.toml` is read."""

    _PROJECT = (-1, "")

    def node_of(self, member: str) -> _Node | None:
        return None if member else self._PROJECT

    def package_at(self, node: _Node) -> Package | None:
        if node == self._PROJECT:
            return Package("", "", self._nodes(self._of_project()))
        position, extra = node
        entry = self._entries[position]
        extras = {normalised(name): listed for name, listed in table(entry, "extras").items()}
        wanted = {Requirement.of(each).name for each in items(extras.get(extra), str)}
        # A `legacy` source is another index.
        release = self._release(position, is_published=table(entry, "source").get("type") in (None, "legacy"))
        return Package(*release, self._nodes(_in_poetry_table(table(entry, "dependencies"), wanted)))

    def _of_project(self) -> Iterable[Requirement]:
        document = self._index.disk.load(self._folder / "pyproject.toml")
        project = document.root.value if document else {}
        if listed := items(table(project, "project").get("dependencies"), str):
            return sorted(map(Requirement.of, listed))
        poetry = table(project, "tool", "poetry")
        return _in_poetry_table(table(poetry, "dependencies") | table(poetry, "group", "main", "dependencies"), set())

    def _nodes(self, required: Iterable[Requirement]) -> Iterator[_Node]:
        for each in (each for each in required if may_hold(each.marker, self._known)):
            for position in self._positions.get(each.name, ()):
                markers = self._entries[position].get("markers")
                if may_hold(text(table(markers).get("main", markers)), self._known):
                    yield from ((position, extra) for extra in each.extras)


def _in_poetry_table(required: Mapping[str, Any], wanted: set[str]) -> Iterator[Requirement]:
    """Yield a table's requirements, of the optional ones only those `wanted`."""
    for name in sorted(required):
        for terms in items(required[name], dict) or [table(required, name)]:
            if not terms.get("optional") or normalised(name) in wanted:
                extras = map(normalised, items(terms.get("extras"), str))
                yield Requirement(normalised(name), ("", *extras), text(terms.get("markers")))


class Environment:
    """The packages in a virtual environment. A node is a name and an extra."""

    ecosystem = "pypi"

    def __init__(self, installed: Mapping[str, InstalledCopy], caches: PackageCaches, os: str) -> None:
        self._installed, self._caches, self._platform = installed, caches, PLATFORMS[os]

    def package_at(self, node: tuple[str, str]) -> Package | None:
        name, extra = node
        if not (copy := self._installed.get(name)):
            return None
        required = sorted(map(Requirement.of, self._caches.requirements(copy.path)))
        holding = (each for each in required if may_hold(each.marker, self._platform | {"extra": extra}))
        return Package(name, copy.version, [(each.name, extra) for each in holding for extra in each.extras])
