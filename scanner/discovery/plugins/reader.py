"""Reads an installed plugin's folder as its client's layout describes it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from scanner.clients.row import TOP_LEVEL, ConfigFile
from scanner.discovery.plugins.layouts import LAYOUTS
from scanner.discovery.plugins.plugin import Plugin, PluginRecord
from scanner.discovery.plugins.records import RECORDS
from scanner.discovery.plugins.search import PluginSearch, documents_of
from scanner.discovery.scopes import ClientFile
from scanner.files.bounds import real
from scanner.files.disk import exists, may_be_folder
from scanner.files.document import Node, items_of, node_at, text_at
from scanner.redaction import redact_text

_SERVER_KEYS = ("mcpServers", "mcp_servers", "servers", TOP_LEVEL)
_LEADING_ROOT = re.compile(r"^\$\{(?:\w*PLUGIN_ROOT|extensionPath)\}")
_OUTSIDE = re.compile(r"/|\.\.(?:/|$)|[^/]*:")


def read_plugins(search: PluginSearch) -> Iterator[tuple[Plugin, list[ClientFile]]]:
    """Yield each of a client's plugins, with its files of servers and hooks."""
    records: dict[object, PluginRecord] = {}
    with search.disk.containing_faults("plugins"):
        for record in RECORDS[search.client.id](search):
            key = record.label, record.source, real(record.folder) if record.folder else record.listed_at.path
            # The home itself, and a repository of linked dotfiles, look like projects.
            is_users = record.project == "~" or (record.project_file and (*key, None) in records)
            records.setdefault((*key, None if is_users else record.project), record)
        for record in records.values():
            yield _PluginReader(search, record).read()


class _PluginReader:
    def __init__(self, search: PluginSearch, record: PluginRecord) -> None:
        self._search = search
        self._record = record
        self._layout = LAYOUTS[search.client.id]
        self._manifest = search.manifest(record.folder)

    def read(self) -> tuple[Plugin, list[ClientFile]]:
        record, layout, client = self._record, self._layout, self._search.client
        plugin = Plugin(
            client,
            redact_text(f"{record.label}@{record.source}"),
            record.folder or Path(),
            record,
            version=text_at(self._manifest, "version") or record.version,
            depends_on=(*record.depends_on, *documents_of(self._manifest)),
            skills=self._skill_folders(),
            subagents=self._files("agents", layout.subagents, "*.md"),
            commands=self._files("commands", layout.commands, layout.command_files),
        )
        # A row's first path tells whether the file stands in a project.
        place = ("./" if record.project_file else "",)
        parts = [
            *((ConfigFile(place, servers=keys, shared=True), node) for node, keys in self._servers()),
            *((ConfigFile(place, hooks=key, shared=True), node) for node, key in self._hooks()),
        ]
        return plugin, [ClientFile(client, row, node, record.project, plugin.depends_on, plugin) for row, node in parts]

    def _skill_folders(self) -> tuple[Path, ...]:
        """Return the plugin's folders of skills, without those that a project's search lists already."""
        own, listed = self._record.folder, self._record.skills_listed
        if listed and not (own and exists(own / "SKILL.md")):
            return ()
        folders = filter(may_be_folder, self._paths("skills", self._layout.skills))
        return tuple(folder for folder in folders if not (listed and folder == own))

    def _servers(self) -> Iterator[tuple[Node, tuple[str, ...]]]:
        layout, manifest = self._layout, self._manifest.document.path if self._manifest else ""
        if layout.sole_server:
            yield from ((node, (TOP_LEVEL,)) for node in self._sole_server())
        elif not (layout.copies_servers and manifest.endswith(layout.copies_servers)):
            yield from ((node, _SERVER_KEYS) for node in self._settings("mcpServers", layout.servers))

    def _sole_server(self) -> Iterator[Node]:
        server = node_at(self._manifest, self._layout.sole_server)
        if server and (text_at(server, "mcp_config", "command") or text_at(server, "mcp_config", "url")):
            yield server
        elif server and (script := text_at(server, "entry_point")):
            # The application supplies the runtime.
            yield Node(server.document, server.keys, {"entry_point": {"command": ["${__dirname}/" + script]}})

    def _hooks(self) -> Iterator[tuple[Node, str]]:
        for node in self._settings("hooks", self._layout.hooks):
            yield node, "hooks" if node.find("hooks") else TOP_LEVEL

    def _settings(self, key: str, usual: tuple[str, ...]) -> list[Node]:
        """Return the plugin's servers or hooks. A manifest holds them itself, or names their files."""
        first = [name for name in usual if self._record.folder and exists(self._record.folder / name) is not False][:1]
        documents = (self._search.disk.document(path) for path in self._paths(key, tuple(first)))
        inline = [item for item in self._declared(key) if isinstance(item.value, dict)]
        return [*(document.root for document in documents if document), *inline]

    def _files(self, key: str, usual: tuple[str, ...], names: str) -> tuple[Path, ...]:
        found = (
            file
            for path in self._paths(key, usual)
            for file in (self._search.places.matching(f"./**/{names}", path) if may_be_folder(path) else [path])
        )
        return tuple(dict.fromkeys(found))

    def _paths(self, key: str, usual: tuple[str, ...]) -> list[Path]:
        folder = self._record.folder
        if folder is None:
            return []
        declared = self._declared(key)
        # Several plugins of one marketplace can share its whole folder, each naming its own parts.
        shares_folder = text_at(self._record.entry, "source") in (".", "./") and node_at(self._record.entry, key)
        keeps_usual = not declared or (self._layout.adds_to_usual and not shares_folder)
        names = [*(usual if keeps_usual else ()), *filter(None, map(self._inside, _written_paths(key, declared)))]
        paths = (folder / name for name in names)
        return list({real(path): path for path in paths if not self._search.disk.lacks(path)}.values())

    def _declared(self, key: str) -> list[Node]:
        own = items_of(node_at(self._manifest, key))
        known = {repr(item.value) for item in own}
        return own + [item for item in items_of(node_at(self._record.entry, key)) if repr(item.value) not in known]

    def _inside(self, written: Node) -> str | None:
        path = posixpath.normpath(_LEADING_ROOT.sub(".", written.text).replace("\\", "/"))
        if _OUTSIDE.match(path) or path.endswith((".mcpb", ".dxt")):
            message = f"`{written.name}` names a packed bundle or a place outside the plugin, which was not read."
            self._search.disk.note("odd_entry", written.document.path, message, written.line, self._record.label)
            return None
        return path


def _written_paths(key: str, declared: list[Node]) -> Iterator[Node]:
    """Yield the paths that a manifest declares. Commands can also be a map from each name to its `source`."""
    for item in declared:
        paths = item.select("*", "source") if key == "commands" and isinstance(item.value, dict) else [item]
        yield from (path for path in paths if isinstance(path.value, str) and path.value)
