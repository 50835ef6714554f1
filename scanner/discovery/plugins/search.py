"""What the search for one client's plugins has to go on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from scanner.clients.row import Client
from scanner.discovery.plugins.layouts import LAYOUTS
from scanner.discovery.plugins.plugin import PluginRecord
from scanner.discovery.projects import Project, Projects
from scanner.discovery.scopes import ClientFile
from scanner.files.disk import Disk, may_be_folder
from scanner.files.document import Document, Node
from scanner.files.places import Places
from scanner.normalise.paths import Paths
from scanner.report import Source


class PluginSearch(NamedTuple):
    client: Client
    # The client's settings files, by project.
    settings: dict[str | None, list[ClientFile]]
    disk: Disk
    paths: Paths
    places: Places
    projects: Projects

    def matching(self, patterns: Iterable[str]) -> Iterator[tuple[Path, Project | None]]:
        return (each for pattern in patterns for each in self.projects.matching(pattern, self.places))

    def folders(self, patterns: Iterable[str]) -> list[Path]:
        return [path for path, _ in self.matching(patterns) if may_be_folder(path) and not path.name.startswith(".")]

    def read(self, folder: Path | None, *names: str) -> Node | None:
        """Read the first of some files that exists."""
        documents = (self.disk.document(folder / name) for name in names if folder)
        return next((document.root for document in documents if document), None)

    def manifest(self, folder: Path | None) -> Node | None:
        return self.read(folder, *LAYOUTS[self.client.id].manifests)

    def record(self, label: str, source: str, folder: Path, *read: Node | None) -> PluginRecord:
        """Make the record of a plugin that is installed by being there. `read` are the files that say more of it."""
        return PluginRecord(label, source, folder, Source(self.disk.label(folder)), depends_on=documents_of(*read))

    def record_in(self, project: Project | None, label: str, source: str, folder: Path) -> PluginRecord:
        record = self.record(label, source, folder)
        if project is None:
            return record
        return record._replace(project=project.label, project_file=True, depends_on=project.found_through)

    def setting(self, project: str | None, *keys: str) -> Node | None:
        return next(filter(None, (config.node.find(*keys) for config in self._layers(project))), None)

    def switched(self, record: PluginRecord, *keys: str) -> Iterator[PluginRecord]:
        """Yield a record as the setting at `keys` switches it.

        If it is off for the user, it comes once more for each project that has it on.
        """
        own = self._in(record, record.project, keys)
        yield own
        if own.project is None and not own.enabled:
            there = (self._in(record, project, keys) for project in self.settings if project)
            yield from (each for each in there if each.enabled)

    def _in(self, record: PluginRecord, project: str | None, keys: tuple[str, ...]) -> PluginRecord:
        switch = self.setting(project, *keys)
        return record._replace(
            project=project,
            enabled=switch.text != "false" if switch else record.enabled,
            depends_on=(*record.depends_on, *(config.document for config in self._layers(project))),
        )

    def _layers(self, project: str | None) -> list[ClientFile]:
        own = self.settings.get(project, []) if project else []
        return sorted([*self.settings.get(None, []), *own], key=lambda config: -config.layer.strength)


def documents_of(*nodes: Node | None) -> tuple[Document, ...]:
    return tuple(node.document for node in nodes if node)
