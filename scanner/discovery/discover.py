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
from scanner.discovery.result import Discovery
from scanner.discovery.scopes import ClientFile, Scope
from scanner.files.bounds import real
from scanner.files.disk import Disk
from scanner.files.document import Document
from scanner.files.places import Places
from scanner.finders.content.memory import SERVER_MEMORY
from scanner.normalise.paths import Paths
from scanner.target import GuardrailInForce, ScanTarget

_ROWS = [(client, row) for client in CLIENTS for row in client.files]
_PLACES = [
    *(place for client in CLIENTS for place in client.places),
    *(p for each in SERVER_MEMORY for p in each.paths),
]
_PROJECT_MARKERS = {marker_of(place) for place in _PLACES if place.startswith("./")}


def discover(laptop: ScanTarget) -> Discovery:
    """Find the clients on a laptop, with their files, projects and plugins."""
    disk, paths = Disk(laptop), Paths(laptop.home)
    places = Places(laptop, disk, paths)
    files = [config for client, row in _ROWS if not row.in_project for config in _files(client, row, disk, places)]
    files = [_without_our_blocks(config, laptop) for config in files]
    listed, sections = _listed(files, disk, places, paths)
    others = [*walk_for_projects(disk, _PROJECT_MARKERS), *map(real, laptop.projects)]
    projects = Projects(disk, listed | dict.fromkeys(others, ()))
    files += list(_project_files(projects, disk, places, files))
    for config in files:
        for odd in config.odd_sections:
            message = f"`{odd.name}` is not a map of settings, so it was not read."
            disk.note("unexpected_shape", config.document.path, message, odd.line, config.client.name)

    installed: dict[str, ClientPresence] = {}
    with disk.containing_faults("installations"):
        installed |= installed_clients(laptop, disk, places) if laptop.home else {}
    files += sections
    present = {*installed, *(config.client.id for config in files if config.shows_client)}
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
    _drop_harmless_problems(files, present, disk)
    scopes = [
        scope for client in CLIENTS if client.id in present for scope in _scopes(client, files, laptop.guardrails)
    ]
    return Discovery(laptop, disk, paths, places, projects, scopes, installed, tuple(plugins))


def _drop_harmless_problems(files: list[ClientFile], present: set[str], disk: Disk) -> None:
    """Drop the problems of files that hide nothing: only absent clients read them, and they show none."""

    def matters(config: ClientFile) -> bool:
        can_show = not config.row.shared or config.row.own_prefix is not None
        # A runner's files of variables also say where models are.
        return can_show or config.client.id in present or config.client.agent_type == "model_runner"

    unused = {config.document.path for config in files} - {config.document.path for config in filter(matters, files)}
    disk.problems[:] = [problem for problem in disk.problems if problem.path not in unused]


def _files(
    client: Client, row: ConfigFile, disk: Disk, places: Places, project: Project | None = None
) -> Iterator[ClientFile]:
    folder, label, lists = project or (None, None, ())
    for path in dict.fromkeys(path for pattern in row.paths for path in places.matching(pattern, folder, unseen=True)):
        if document := disk.document(path, row.parser):
            yield ClientFile(client, row, document.root, label, lists)


def _without_our_blocks(config: ClientFile, laptop: ScanTarget) -> ClientFile:
    """Take our blocks out of a managed file. A block fixes nothing, so the tool must not pass for off."""
    edits = laptop.managed_edits.get(config.document.real_path)
    return (
        replace(config, node=replace(config.node, value=edits.without_denials(config.node.value))) if edits else config
    )


def _listed(
    files: list[ClientFile], disk: Disk, places: Places, paths: Paths
) -> tuple[dict[Path, tuple[Document, ...]], list[ClientFile]]:
    """Return the folders that clients list, each with its lists, and the sections of projects' private settings."""
    listings = [(config, *listing) for config in files for listing in listed_projects(config.row, config.node, disk)]
    folders = {written: places.on_disk(written) for written in {written for _, written, _ in listings}}
    listed: dict[Path, tuple[Document, ...]] = {}
    sections = []
    for config, written, section in listings:
        if folder := folders[written]:
            listed[folder] = (*listed.get(folder, ()), config.document)
        if config.row.project_sections:
            label = disk.label(folder) if folder else paths.resolve(written, ".")
            sections.append(replace(config, node=section, project=label))
    return listed, sections


def _project_files(
    projects: Projects, disk: Disk, places: Places, user_files: list[ClientFile]
) -> Iterator[ClientFile]:
    """Yield each project's files, but not the user's own: the home, and linked dotfiles, look like projects."""
    readings = {config.reading for config in user_files}
    of_any_client = {config.document.real_path for config in user_files}
    for client, row in _ROWS:
        if row.in_project:
            for project in dict.fromkeys(each for path in row.paths for each in projects.with_marker_of(path)):
                for config in _files(client, row, disk, places, project):
                    if not (config.reading in readings or (row.shared and config.document.real_path in of_any_client)):
                        yield config


def _settings(client: Client, files: list[ClientFile]) -> dict[str | None, list[ClientFile]]:
    scopes = _scopes(client, files)
    return {scope.project: [config for config in scope.own_files if config.holds_settings] for scope in scopes}


def _scopes(client: Client, files: list[ClientFile], guardrails: tuple[GuardrailInForce, ...] = ()) -> Iterator[Scope]:
    by_project: dict[str | None, list[ClientFile]] = {}
    for config in files:
        if config.client is client:
            by_project.setdefault(config.project, []).append(config)
    user_files = tuple(by_project.pop(None, ()))
    yield Scope(client, None, user_files, (), guardrails)
    for project, configs in by_project.items():
        yield Scope(client, project, tuple(configs), user_files, guardrails)
