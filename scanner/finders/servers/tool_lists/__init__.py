"""The copies that clients keep of MCP servers' tool lists, each tied to its server's entry."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from scanner.discovery.result import Discovery
from scanner.files.document import Node
from scanner.finders.content.descriptions import signals_in_description
from scanner.finders.servers.description import describe
from scanner.finders.servers.tool_lists.caches import Cache, Copy, CopyPlace, copy_of, modified_at
from scanner.finders.servers.tool_lists.definitions import listed_tool, poison_in
from scanner.report import CachedToolList, ListedTool, Tool

if TYPE_CHECKING:
    from scanner.finders.servers.listing import ServerReading

# Stands for a server's instructions among the names of its poisoned tools.
INSTRUCTIONS = "(instructions)"

#: Copies of one server's tool list that are read in one client's cache.
MAX_COPIES_READ = 5
# A copy that is this much older than the newest is of a project that has been closed since.
_CURRENT_FOR_SECONDS = 24 * 60 * 60


class JudgedCopy(NamedTuple):
    listed: CachedToolList
    # The poisoned definitions, by the tool's name.
    poisoned: dict[str, Node]


class ToolListFinder:
    """Finds each entry's tool lists. A cache is first looked at when an entry of its client asks."""

    def __init__(self, discovery: Discovery, entries: Sequence[Sequence[ServerReading]]) -> None:
        self._discovery, self._disk = discovery, discovery.disk
        self._cache = cache(lambda row: Cache(row, discovery.disk, discovery.places))
        # Many projects hold the same texts.
        self._judge = cache(signals_in_description)
        self._judged: dict[int, JudgedCopy] = {}
        self._namesakes: dict[tuple[str, str], list[ServerReading]] = {}
        for reading in (each for readings in entries for each in readings if each.scope.client.tool_lists.paths):
            if reading.entry.is_server:
                self._namesakes.setdefault((reading.scope.client.id, _cached_name(reading)), []).append(reading)
        self._is_one_server = cache(self._namesakes_agree)

    def added_to(self, server: Tool, readings: Sequence[ServerReading]) -> Tool:
        """Return a server with one copy from each client that has any: the newest, unless a current one is poisoned."""
        problems, chosen, has_gaps = len(self._disk.problems), [], False
        for reading in {each.scope.client.id: each for each in readings}.values():
            row = reading.scope.client.tool_lists
            copies = self._cached(reading) if row.paths else self._declared(reading)
            if copies:
                chosen.append(max(copies, key=lambda copy: bool(copy.poisoned)))
            has_gaps |= any(copy.listed.partial for copy in copies) or bool(row.paths and self._cache(row).has_gaps)
        poisoned = {name: node for copy in chosen for name, node in copy.poisoned.items()}
        evidence = {"poisoned_tools": poison_in(poisoned[min(poisoned)], self._judge)} if poisoned else {}
        return replace(
            server,
            facts=replace(server.facts, poisoned_tools=tuple(sorted(poisoned))),
            evidence=server.evidence | evidence,
            tool_lists=tuple(copy.listed for copy in chosen if copy.listed.items or copy.listed.partial),
            partial=server.partial or has_gaps or len(self._disk.problems) > problems,
        )

    def _declared(self, reading: ServerReading) -> list[JudgedCopy]:
        client, manifest = reading.scope.client, reading.config.document.root
        row = client.tool_lists
        if not (row.manifest_tools and reading.config.plugin):
            return []
        lists = [listed for key in row.manifest_tools if (listed := manifest.find(*key.split(".")))]
        instructions = manifest.find(*row.manifest_instructions.split("."))
        return [self._judged_copy(client.id, copy_of(manifest, [*lists], instructions, self._disk))]

    def _cached(self, reading: ServerReading) -> list[JudgedCopy]:
        """Return the entry's current copies, newest first."""
        client, name = reading.scope.client, _cached_name(reading)
        cached = self._cache(client.tool_lists)
        places = [each for each in cached.by_name.get(name, ()) if self._is_for(each, reading, name)]
        newest_first = sorted(places, key=cached.written_at, reverse=True)
        if not newest_first:
            return []
        # One that is older than the entry's file may be of the server that the name stood for before.
        edited_at = modified_at(Path(reading.config.document.real_path))
        since = max(edited_at, cached.written_at(newest_first[0]) - _CURRENT_FOR_SECONDS)
        current = [each for each in newest_first[:MAX_COPIES_READ] if cached.written_at(each) >= since]
        copies = [cached.read(each) for each in current or newest_first[:1]]
        for copy in (each for each in copies if id(each) not in self._judged):
            self._judged[id(copy)] = self._judged_copy(client.id, copy)
        return [self._judged[id(copy)] for copy in copies]

    def _is_for(self, place: CopyPlace, reading: ServerReading, name: str) -> bool:
        client, project = reading.scope.client, reading.config.project
        if project and not reading.config.plugin and "{project}" in client.tool_lists.project_server:
            # The folder is named after the path on the laptop, whose home may be mounted elsewhere for the scan.
            folder = _letters(place.path.parents[1].name)
            alike = (each for each in self._projects_named_like(project) if folder.endswith(_letters(each)))
            return max(alike, key=len, default=None) == project
        return self._is_one_server(client.id, name)

    def _projects_named_like(self, project: str) -> list[str]:
        ending = f"/{posixpath.basename(project)}"
        return [project, *(each for each in self._discovery.projects.by_label if each and each.endswith(ending))]

    def _namesakes_agree(self, client: str, name: str) -> bool:
        """Tell whether the entries of one name are one server. If not, nothing shows whose the copy is."""
        readings, paths = self._namesakes[client, name], self._discovery.paths
        identities = (describe(each.entry, each.config.project, paths).identity for each in readings)
        return len(readings) == 1 or len(set(identities)) == 1

    def _judged_copy(self, client: str, copy: Copy) -> JudgedCopy:
        tools: dict[str, ListedTool] = {}
        poisoned = {}
        for node in copy.tools:
            tool = listed_tool(node, self._judge)
            if tool.signals and tool.name not in poisoned:
                tools[tool.name], poisoned[tool.name] = tool, node
            tools.setdefault(tool.name, tool)
        if copy.instructions and self._judge(copy.instructions.text):
            poisoned[INSTRUCTIONS] = copy.instructions
        items = tuple(tools[name] for name in sorted(tools))
        return JudgedCopy(CachedToolList(client, copy.path, items, copy.partial), poisoned)


def _cached_name(reading: ServerReading) -> str:
    row, plugin, project = reading.scope.client.tool_lists, reading.config.plugin, reading.config.project
    pattern = row.plugin_server if plugin else row.project_server if project else row.user_server
    parts = {"project": posixpath.basename(project or ""), "plugin": plugin.record.label if plugin else ""}
    return pattern.format(server=reading.entry.name, **parts)


def _letters(path: str) -> str:
    """Drop what versions of a client replace in different ways when they name a folder after a path."""
    return re.sub(r"[^a-z0-9]", "", path.lower())
