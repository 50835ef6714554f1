"""Chooses the copy or the lock file that a server's command would run from, and reads its dependencies."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from scanner.discovery.installed.caches import PackageCaches
from scanner.discovery.plugins.plugin import Plugin
from scanner.discovery.result import Discovery
from scanner.finders.servers.dependencies.copies import CopyReader
from scanner.finders.servers.dependencies.graph import joined
from scanner.finders.servers.dependencies.projects import ProjectReader
from scanner.launch.launch import Launch, PackageRequest
from scanner.launch.packages import purl
from scanner.launch.runners import CODE_RUNNERS
from scanner.report import Dependencies

_IN_PLUGIN = re.compile(r"\$\{?(?:\w{0,20}PLUGIN_ROOT|extensionPath|__dirname)\}?(?=/|$)")
_NOT_LOCAL_CODE = ("pkg:", "git:", "url:", "remote:")


class DependencyReader:
    """Reads each copy and each lock file of a home once, however many entries start it."""

    def __init__(self, discovery: Discovery, caches: PackageCaches) -> None:
        self._discovery, self._index = discovery, caches.index
        projects = ProjectReader(caches.index, discovery.laptop.os)
        self._of_request = self._once(CopyReader(caches, projects, discovery.laptop.os).of)
        self._of_code = self._once(projects.of_code)

    def of(self, launch: Launch, plugin: Plugin | None) -> Dependencies | None:
        """Return a server's dependencies, with those of any bridge or runner before it. None if it has no copy."""
        folder = self._on_disk(launch.cwd, plugin)
        copies = [self._of_request(each, folder) for each in launch.requests]
        if local := next(filter(None, self._of_local_code(launch, plugin)), None):
            return _with_others(local, copies)
        if not (copies and (own := copies[-1])) or _only_starts_it(launch.requests[-1], launch):
            return None
        if len(copies) > 1:
            # Behind a bridge, the facts name only the bridge's version. So the server's own stays in the list.
            return _with_others(own, copies[:-1])
        return _beneath_first(own) if launch.requests[0].package and own.items else own

    def _of_local_code(self, launch: Launch, plugin: Plugin | None) -> Iterator[Dependencies | None]:
        is_fetched = launch.identity.startswith(_NOT_LOCAL_CODE)
        paths = [
            (ecosystem, self._on_disk(written, plugin))
            for ecosystem, written in launch.local_code
            if not is_fetched or "node_modules/" in written
        ]
        if not (launch.ignores_project or any(path and self._lists_own_packages(path) for _, path in paths)):
            yield from (self._of_code(ecosystem, path) for ecosystem, path in paths if path)

    def _lists_own_packages(self, script: Path) -> bool:
        """Tell whether a Python script has inline metadata, for which uv makes an environment apart."""
        return script.suffix == ".py" and bool(re.search(r"(?m)^# /// script$", self._index.text(script)))

    def _on_disk(self, written: str, plugin: Plugin | None) -> Path | None:
        """Find a path that is in a report's form, if the scan may go there. One on a network share is not touched."""
        bounds, (top, _, rest) = self._discovery.disk.bounds, written.partition("/")
        repository = self._discovery.projects.by_label.get(".")
        if "\0" in written or written.startswith("//"):
            return None
        if plugin and (within := _within(plugin, written)) is not None:
            path: Path | None = plugin.folder / within
        elif top == "~":
            path = bounds.home and bounds.home / rest
        elif top in ("", "C:") and bounds.root and bounds.root.name:
            path = bounds.root / rest
        else:
            path = Path(written) if Path(written).is_absolute() else repository and repository.folder / written
        return path if path and self._index.may_enter(path) else None

    def _once(self, read: Callable[..., Dependencies | None]) -> Callable[..., Dependencies | None]:
        """Remember a reader's answers, each marked as partial if a problem was noted on the way to it."""
        disk = self._discovery.disk

        def noting_problems(*arguments: object) -> Dependencies | None:
            before = len(disk.problems)
            found = read(*arguments)
            if found and (disk.out_of_time or disk.problems[before:] or disk.has_problem_within(found.path)):
                return replace(found, partial=True)
            return found

        return cache(noting_problems)


def _within(plugin: Plugin, written: str) -> str | None:
    """Return a path from a plugin's folder, which a variable or its identity stands for."""
    if variable := _IN_PLUGIN.search(written):
        return written[variable.end() :].lstrip("/")
    return written[len(plugin.identity) :].lstrip("/") if f"{written}/".startswith(f"{plugin.identity}/") else None


def _only_starts_it(request: PackageRequest, launch: Launch) -> bool:
    """Tell whether a package, such as `tsx`, is only the means to run code that is somewhere else."""
    if not (package := request.package):
        return False
    is_runner = package.name == launch.bridge or (package.ecosystem == "npm" and package.name in CODE_RUNNERS)
    runs = launch.identity.rpartition("#")[2]
    return is_runner and not runs.startswith(("remote:", "smithery:", purl(package.ecosystem, package.name)))


def _beneath_first(copy: Dependencies) -> Dependencies:
    """Leave out the first package, which is the server itself."""
    items = (replace(each, parent=each.parent - 1 if each.parent else None) for each in copy.items[1:])
    return replace(copy, items=tuple(items))


def _with_others(own: Dependencies, others: list[Dependencies | None]) -> Dependencies:
    copies = [own, *filter(None, others)]
    return replace(own, items=joined(*(each.items for each in copies)), partial=any(each.partial for each in copies))
