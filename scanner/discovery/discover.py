"""Finds the clients and their files: the user's, the system's, and those of every project."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from scanner.clients import CLIENTS
from scanner.clients.row import Client, ConfigFile
from scanner.discovery.installed import ClientPresence, installed_clients
from scanner.discovery.plugins.layouts import LAYOUTS
from scanner.discovery.plugins.plugin import Plugin
from scanner.discovery.plugins.reader import read_plugins
from scanner.discovery.plugins.search import PluginSearch
from scanner.discovery.projects import Project, Projects, listed_projects, marker_of, walk_for_projects
from scanner.discovery.scopes import ClientFile, Scope
from scanner.discovery.survey import Survey
from scanner.files.bounds import real
from scanner.files.disk import Disk
from scanner.files.document import Document
from scanner.files.places import Places
from scanner.finders.content.memory import SERVER_MEMORY
from scanner.normalise.paths import Paths
from scanner.target import ScanTarget

_ROWS = [(client, row) for client in CLIENTS for row in client.files]
_PLACES = [
    *(place for client in CLIENTS for place in client.places),
    *(p for each in SERVER_MEMORY for p in each.paths),
]
_PROJECT_MARKERS = {marker_of(place) for place in _PLACES if place.startswith("./")}


def discover(laptop: ScanTarget) -> Survey:
    disk, paths = Disk(laptop), Paths(laptop.home)
    places = Places(laptop, disk, paths)
    files = [found for client, row in _ROWS if not row.in_project for found in _files(client, row, disk, places)]
    files = [_without_our_blocks(found, laptop) for found in files]
    listed, sections = _listed(files, disk, places, paths)
    others = [*walk_for_projects(disk, _PROJECT_MARKERS), *map(real, laptop.projects)]
    projects = Projects(disk, listed | dict.fromkeys(others, ()))
    files += list(_project_files(projects, disk, places, files))
    for found in files:
        for odd in found.odd_sections:
            message = f"`{odd.name}` is not a map of settings, so it was not read."
            disk.note("unexpected_shape", found.document.path, message, odd.line, found.client.name)

    installed: dict[str, ClientPresence] = {}
    with disk.containing_faults("installations"):
        installed |= installed_clients(laptop, disk, places) if laptop.home else {}
    files += sections
    present = {*installed, *(found.client.id for found in files if found.shows_client)}
    plugins: list[Plugin] = []
    for client in (client for client in CLIENTS if client.id in LAYOUTS):
        for plugin, brought in read_plugins(
            PluginSearch(client, _settings(client, files), disk, paths, places, projects)
        ):
            if client.id not in present and not plugin.record.project_file:
                present.add(client.id)
                installed[client.id] = ClientPresence(plugin.record.listed_at.path)
            if client.id in present:
                plugins.append(plugin)
                files += brought
    _forgive_unused(files, present, disk)
    scopes = [scope for client in CLIENTS if client.id in present for scope in _scopes(client, files)]
    return Survey(laptop, disk, paths, places, projects, scopes, installed, tuple(plugins))


def _forgive_unused(files: list[ClientFile], present: set[str], disk: Disk) -> None:
    """A broken file hides nothing if only absent clients read it, and it could show none of them."""

    def matters(found: ClientFile) -> bool:
        can_show = not found.row.shared or found.row.own_prefix is not None
        # A runner's files of variables also say where models are.
        return can_show or found.client.id in present or found.client.agent_type == "model_runner"

    unused = {found.document.path for found in files} - {found.document.path for found in filter(matters, files)}
    disk.problems[:] = [problem for problem in disk.problems if problem.path not in unused]


def _files(
    client: Client, row: ConfigFile, disk: Disk, places: Places, project: Project | None = None
) -> Iterator[ClientFile]:
    folder, label, lists = project or (None, None, ())
    for path in dict.fromkeys(path for pattern in row.paths for path in places.matching(pattern, folder, unseen=True)):
        if document := disk.document(path, row.parser):
            yield ClientFile(client, row, document.root, label, lists)


def _without_our_blocks(found: ClientFile, laptop: ScanTarget) -> ClientFile:
    """A block fixes nothing, so the tool must not pass for switched off."""
    share = laptop.shares.get(found.document.real_path)
    return replace(found, node=replace(found.node, value=share.without_denials(found.node.value))) if share else found


def _listed(
    files: list[ClientFile], disk: Disk, places: Places, paths: Paths
) -> tuple[dict[Path, tuple[Document, ...]], list[ClientFile]]:
    """The folders that clients list, each with its lists; and the sections that hold a project's private settings."""
    listings = [(found, *listing) for found in files for listing in listed_projects(found.row, found.node, disk)]
    folders = {written: places.on_disk(written) for written in {written for _, written, _ in listings}}
    listed: dict[Path, tuple[Document, ...]] = {}
    sections = []
    for found, written, section in listings:
        if folder := folders[written]:
            listed[folder] = (*listed.get(folder, ()), found.document)
        if found.row.project_sections:
            label = disk.label(folder) if folder else paths.resolve(written, ".")
            sections.append(replace(found, node=section, project=label))
    return listed, sections


def _project_files(
    projects: Projects, disk: Disk, places: Places, user_files: list[ClientFile]
) -> Iterator[ClientFile]:
    """The home itself, and a repository of linked dotfiles, look like projects."""
    readings = {found.reading for found in user_files}
    of_any_client = {found.document.real_path for found in user_files}
    for client, row in _ROWS:
        if row.in_project:
            for project in dict.fromkeys(each for path in row.paths for each in projects.with_marker_of(path)):
                for found in _files(client, row, disk, places, project):
                    if not (found.reading in readings or (row.shared and found.document.real_path in of_any_client)):
                        yield found


def _settings(client: Client, files: list[ClientFile]) -> dict[str | None, list[ClientFile]]:
    scopes = _scopes(client, files)
    return {scope.project: [found for found in scope.own_files if found.holds_settings] for scope in scopes}


def _scopes(client: Client, files: list[ClientFile]) -> Iterator[Scope]:
    by_project: dict[str | None, list[ClientFile]] = {}
    for found in files:
        if found.client is client:
            by_project.setdefault(found.project, []).append(found)
    user_files = tuple(by_project.pop(None, ()))
    yield Scope(client, None, user_files)
    for project, found_there in by_project.items():
        yield Scope(client, project, tuple(found_there), user_files)
