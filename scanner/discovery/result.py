"""What discovery found on one laptop, from which each kind of tool is listed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from scanner.clients import CLIENTS
from scanner.clients.row import Client
from scanner.discovery.installed import ClientPresence
from scanner.discovery.plugins.plugin import Plugin
from scanner.discovery.projects import Project, Projects
from scanner.discovery.scopes import Scope
from scanner.facts import Facts
from scanner.files.bounds import real
from scanner.files.disk import Disk
from scanner.files.document import Document
from scanner.files.places import Places
from scanner.normalise.paths import Paths
from scanner.report import Evidence, Source, Tool
from scanner.target import ScanTarget


@dataclass(frozen=True)
class FoundPath:
    """A file or folder that rows or plugins name: once, however many clients and links lead to it."""

    path: Path
    # The first pattern that matched it; empty in a plugin.
    pattern: str = ""
    # Those that read it and are on the laptop. It may be none: a client can be installed where no file shows it.
    clients: tuple[str, ...] = ()
    project: Project | None = None
    plugin: Plugin | None = None


@dataclass(frozen=True, eq=False)
class Discovery:
    """All that discovery found for one user, and the means to read more. Each finder is given it."""

    laptop: ScanTarget
    disk: Disk
    paths: Paths
    places: Places
    projects: Projects
    # For each client that is there: the user's scope, then its projects'.
    scopes: list[Scope]
    installed: Mapping[str, ClientPresence]
    plugins: tuple[Plugin, ...] = ()

    @cached_property
    def present(self) -> frozenset[str]:
        return frozenset(scope.client.id for scope in self.scopes)

    def found_paths(
        self, patterns: Callable[[Client], Iterable[str]], in_plugin: Callable[[Plugin], Iterable[Path]] = lambda _: ()
    ) -> list[FoundPath]:
        """Find the files and folders that clients' patterns name, and those that plugins bring."""
        readers: dict[str, list[str]] = {}
        for client in CLIENTS:
            for pattern in patterns(client):
                readers.setdefault(pattern, []).extend({client.id} & self.present)
        # The user's places come first: the home itself, and a repository of linked dotfiles, look like projects.
        ordered = sorted(readers, key=lambda pattern: pattern.startswith("./"))
        named = (
            FoundPath(path, pattern, tuple(readers[pattern]), project)
            for pattern in ordered
            for path, project in self.projects.matching(pattern, self.places)
        )
        brought = (
            FoundPath(path, clients=(plugin.client.id,), plugin=plugin)
            for plugin in self.plugins
            for path in in_plugin(plugin)
        )
        return merge_found_paths([*named, *brought])

    def tool(
        self,
        found_path: FoundPath,
        kind: str,
        name: str,
        identity: str,
        facts: Facts,
        evidence: dict[str, Evidence],
        *,
        enabled: bool = True,
        partial: bool = False,
        read: Iterable[Document] = (),
    ) -> Tool:
        """Make the tool for a found path.

        `read` are the files that led to it or shaped its facts, besides those of its project or plugin.
        """
        project, plugin = found_path.project, found_path.plugin
        documents = [*read, *(plugin.depends_on if plugin else project.found_through if project else ())]
        enabled = enabled and (plugin is None or plugin.enabled)
        return Tool(
            kind=kind,
            name=name,
            identity=identity,
            user=self.laptop.user,
            source=Source(self.disk.label(found_path.path)),
            facts=facts,
            project=plugin.project if plugin else project and project.label,
            clients=tuple(sorted(found_path.clients)),
            enabled_in=tuple(sorted(found_path.clients)) if enabled else (),
            enabled=enabled,
            evidence=evidence,
            depends_on=tuple(sorted({document.path for document in documents})),
            partial=partial or any(document.unread for document in documents),
        )


def merge_found_paths(found_paths: Iterable[FoundPath]) -> list[FoundPath]:
    """Keep the first find of each real path, with the clients of all. A plugin is its own in each project."""
    first: dict[tuple[Path, str | None], FoundPath] = {}
    for found_path in found_paths:
        key = real(found_path.path), found_path.plugin.project if found_path.plugin else None
        known = first.setdefault(key, found_path)
        if known is not found_path:
            first[key] = replace(known, clients=tuple({*known.clients, *found_path.clients}))
    return list(first.values())
