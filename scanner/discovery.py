"""Finds the clients' files: the user's, the system's, and those of every project."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from scanner.clients import CLIENTS
from scanner.clients.row import Client, ConfigFile
from scanner.files.disk import Disk, real
from scanner.files.document import Document, Node
from scanner.files.places import Places
from scanner.laptop import Laptop
from scanner.paths import Paths
from scanner.projects import listed_projects, walk_for_projects
from scanner.settings import Layer, Match, Settings

_ROWS = [(client, row) for client in CLIENTS for row in client.files]
_PROJECT_MARKERS = frozenset(path.split("/")[1] for _, row in _ROWS if row.in_project for path in row.paths)


@dataclass(frozen=True, eq=False)
class Found:
    """A file, or one project's section of it, as one client reads it."""

    client: Client
    row: ConfigFile
    node: Node
    project: str | None = None
    # The lists that led to its project, if nothing else did.
    found_through: tuple[Document, ...] = ()

    @property
    def document(self) -> Document:
        return self.node.document

    @property
    def reading(self) -> tuple[str, str]:
        """The same for every link by which the client reaches the file."""
        return self.client.id, self.document.real_path

    @property
    def shows_client(self) -> bool:
        if not self.row.shared:
            return self.document.seen
        prefix = self.row.own_prefix
        return prefix is not None and any(child.name.startswith(prefix) for child in self.node.children())

    @property
    def odd_sections(self) -> list[Node]:
        """No rule can see into these, so what they were meant to allow would pass for not set."""
        sections = (self.node.find(key) for key in self.client.sections if self.row.settings)
        return [section for section in sections if section and section.value and not isinstance(section.value, dict)]

    @property
    def layer(self) -> Layer:
        is_section = bool(self.node.keys)
        return Layer(self.node, self.client.files.index(self.row) + (0.25 if is_section else 0))


@dataclass(frozen=True, eq=False)
class Scope:
    """All that one client reads for the user, or in one project."""

    client: Client
    project: str | None
    own_files: tuple[Found, ...]
    user_files: tuple[Found, ...] = ()

    @cached_property
    def settings_files(self) -> list[Found]:
        return [found for found in (*self.user_files, *self.own_files) if found.row.settings]

    @cached_property
    def settings(self) -> Settings:
        return Settings((found.layer for found in self.settings_files), self.client.profile)

    @cached_property
    def agent_matches(self) -> dict[str, list[Match]]:
        return self.settings.matches(self.client.agent_rules)


def discover(laptop: Laptop, disk: Disk, paths: Paths) -> list[Scope]:
    """For each client that is there: the user's scope, then its projects'."""
    places = Places(laptop, disk, paths)
    files = list(_files(disk, places, None))
    listed = [(found, *listing) for found in files for listing in listed_projects(found.row, found.node, disk)]
    folders = {written: places.on_disk(written) for written in {written for _, written, _ in listed}}

    projects: dict[Path, tuple[Document, ...]] = {}
    sections = []
    for found, written, section in listed:
        folder = folders[written]
        if folder:
            projects[folder] = (*projects.get(folder, ()), found.document)
        if found.row.project_sections:
            label = disk.label(folder) if folder else paths.resolve(written, ".")
            sections.append(replace(found, node=section, project=label))
    projects.update(dict.fromkeys([*walk_for_projects(disk, _PROJECT_MARKERS), *map(real, laptop.projects)], ()))

    files += _project_files(disk, places, projects, {found.reading for found in files})
    for found in files:
        for odd in found.odd_sections:
            message = f"`{odd.name}` is not a map of settings, so it was not read."
            disk.note("unexpected_shape", found.document.path, message, odd.line, found.client.name)
    return [scope for client in CLIENTS for scope in _scopes(client, [*files, *sections])]


def _files(disk: Disk, places: Places, project: Path | None) -> Iterator[Found]:
    for client, row in _ROWS:
        if row.in_project == (project is not None):
            for path in dict.fromkeys(path for pattern in row.paths for path in places.matching(pattern, project)):
                if document := disk.document(path):
                    yield Found(client, row, document.root, disk.label(project) if project else None)


def _project_files(
    disk: Disk, places: Places, projects: dict[Path, tuple[Document, ...]], user_files: set[tuple[str, str]]
) -> Iterator[Found]:
    for folder, lists in sorted(projects.items()):
        if any(entry.name in _PROJECT_MARKERS for entry in disk.entries(folder)):
            for found in _files(disk, places, folder):
                # The home itself, and a repository of linked dotfiles, look like projects.
                if found.reading not in user_files:
                    yield replace(found, found_through=lists)


def _scopes(client: Client, files: list[Found]) -> Iterator[Scope]:
    own = [found for found in files if found.client is client]
    if not any(found.shows_client for found in own):
        return
    by_project: dict[str | None, list[Found]] = {}
    for found in own:
        by_project.setdefault(found.project, []).append(found)
    user_files = tuple(by_project.pop(None, ()))
    yield Scope(client, None, user_files)
    for project, found_there in by_project.items():
        yield Scope(client, project, tuple(found_there), user_files)
