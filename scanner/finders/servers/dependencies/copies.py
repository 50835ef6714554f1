"""The dependencies in a copy that npx, bunx or uv has installed. The package that was asked for is the first."""

from __future__ import annotations

import re
from pathlib import Path

from scanner.discovery.installed.caches import NPM_NAME, Distributions, PackageCaches, has_upper_bound
from scanner.files.disk import exists
from scanner.finders.servers.dependencies.graph import reached
from scanner.finders.servers.dependencies.projects import ProjectReader
from scanner.finders.servers.dependencies.python import Environment
from scanner.finders.servers.dependencies.requirements import Requirement
from scanner.launch.launch import PackageRequest
from scanner.report import Dependencies

_NPM_LAUNCHERS = {"npx": "npx", "npm exec": "npx", "npm x": "npx", "bunx": "bunx", "bun x": "bunx"}


class CopyReader:
    def __init__(self, caches: PackageCaches, projects: ProjectReader, os: str) -> None:
        self._caches, self._projects, self._os = caches, projects, os
        self._disk = caches.index.disk

    def of(self, request: PackageRequest, working_folder: Path | None) -> Dependencies | None:
        if request.launcher in ("uvx", "uv"):
            return self._in_uv_cache(request)
        source, package = _NPM_LAUNCHERS.get(request.launcher), request.package
        if not source or (package and not re.fullmatch(NPM_NAME, package.name)):
            return None
        if package and working_folder and len(request.specs) == 1 and (package.pinned or not package.version):
            # Both launchers run a project's own copy rather than fetch one.
            local = self._projects.installed(working_folder, package.name)
            if local and local.items and package.version in ("", local.items[0].version):
                return local
        if source == "npx":
            folders = self._caches.npx_projects(request.specs)
        else:
            folders = list(self._caches.bunx_projects(package.name, package.version)) if package else []
        copies = (self._projects.of_copy(source, folder, package.name if package else "") for folder in folders)
        return next(filter(None, copies), None)

    def _in_uv_cache(self, request: PackageRequest) -> Dependencies | None:
        wanted = [Requirement.of(spec) for spec in request.specs]
        terms = {each.name: re.sub(r"^[\w.-]* ?(\[[^\]]*\])? ?", "", spec) for each, spec in zip(wanted, request.specs)}
        first = wanted[0].name
        environments = self._caches.uv_environments(first, terms[first].lstrip("@"), as_tool=request.launcher == "uvx")
        installed = next((each for each in environments if self._was_made_for(terms, each)), None)
        if installed is None:
            return None
        nodes = [(each.name, extra) for each in wanted for extra in each.extras]
        graph = Environment(installed, self._caches, self._os)
        items = reached(graph, (), [*nodes, *((name, "") for name in sorted(installed))])
        return Dependencies("uv", self._disk.label(installed[first].path.parent), items)

    def _was_made_for(self, terms: dict[str, str], installed: Distributions) -> bool:
        if not all(name in installed and _admits(each, installed[name].version) for name, each in terms.items()):
            return False
        requested = {name for name, copy in installed.items() if exists(copy.path / "REQUESTED")}
        if requested and requested != installed.keys():  # older releases of uv mark every package
            return requested <= terms.keys()
        return not all(self._caches.is_only_required(name, installed) for name in terms)


def _admits(terms: str, version: str) -> bool:
    if exact := re.fullmatch(r"(?:===?|@) ?v?(\d[\w.!+-]{0,63})", terms.strip()):
        return re.sub(r"(\.0)+$", "", exact[1]) == re.sub(r"(\.0)+$", "", version)
    return not has_upper_bound(terms)
