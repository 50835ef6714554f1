"""Lists MCP servers: one tool for each entry in each file, however many clients read that file."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from scanner.clients.row import TOP_LEVEL
from scanner.discovery import Found, Scope
from scanner.facts import McpServerFacts
from scanner.files.disk import Disk
from scanner.files.document import Document, Node
from scanner.laptop import Laptop
from scanner.paths import Paths
from scanner.report import Evidence, Source, Tool
from scanner.servers.description import describe
from scanner.servers.entry import Entry
from scanner.settings import Layer, Match, Settings


@dataclass(frozen=True)
class _Reading:
    """An entry as one client sees it."""

    entry: Entry
    found: Found
    scope: Scope

    @property
    def enabled(self) -> bool:
        matches = self._server_matches
        off_here = self.found.row.in_project and "disabled_in_project_file" in matches
        return not (self.entry.switched_off or off_here or "disabled" in matches)

    @property
    def approvals(self) -> dict[str, list[Match]]:
        agent = self.scope.agent_matches
        own = self._server_matches.get("tools_unasked", [])
        return {
            "starts_unasked": agent.get("approves_project_servers", []) if self.found.row.in_project else [],
            "tools_unasked": own + agent.get("mcp_tools_unasked", []) + agent.get("approval_off", []),
        }

    @property
    def depends_on(self) -> list[Document]:
        return [*(found.document for found in self.scope.settings_files), *self.found.found_through]

    @cached_property
    def _server_matches(self) -> dict[str, list[Match]]:
        client, node = self.scope.client, self.entry.node
        by_settings = self.scope.settings.matches(client.server_rules, node.name)
        return by_settings | Settings([Layer(node)]).matches(client.entry_rules)


def mcp_servers(scopes: list[Scope], laptop: Laptop, paths: Paths, disk: Disk) -> Iterator[Tool]:
    readings = [
        _Reading(entry, found, scope)
        for scope in scopes
        for found in scope.own_files
        for entry in _entries(found, disk)
    ]
    user_wide = {each.entry.node.name for each in readings if each.entry.is_server and each.found.project is None}
    for of_one_entry in _by_place(readings):
        entry = of_one_entry[0].entry
        node = entry.node
        if entry.is_server:
            yield _server(of_one_entry, laptop, paths)
        elif entry.switched_off or (isinstance(node.value, dict) and node.name in user_wide):
            continue  # it only adjusts a server that another file defines
        if oddity := entry.oddity:
            disk.note("odd_entry", node.document.path, f'The server "{node.name}" {oddity}.', node.line, node.name)


def _by_place(readings: list[_Reading]) -> list[list[_Reading]]:
    groups: dict[object, list[_Reading]] = {}
    for reading in readings:
        place = (reading.found.project, reading.found.document.real_path, reading.entry.node.keys)
        groups.setdefault(place, []).append(reading)
    return list(groups.values())


def _entries(found: Found, disk: Disk) -> Iterator[Entry]:
    for key in found.row.servers:
        if key == TOP_LEVEL:
            yield from (entry for entry in map(Entry, found.node.children()) if entry.is_server)
        elif (servers := found.node.find(*key.split("."))) and servers.value:
            yield from _entries_under(servers, disk)


def _entries_under(servers: Node, disk: Disk) -> Iterator[Entry]:
    if isinstance(servers.value, dict):
        yield from (entry for entry in map(Entry, servers.children()) if not entry.is_comment)
    else:
        message = f"`{servers.name}` is not a map from names to servers."
        disk.note("unexpected_shape", servers.document.path, message, servers.line)


def _server(readings: list[_Reading], laptop: Laptop, paths: Paths) -> Tool:
    entry, found = readings[0].entry, readings[0].found
    enabled = [reading for reading in readings if reading.enabled]
    description = describe(entry, found.project, paths)
    context = _context(entry, found, enabled)
    facts: dict[str, Any] = description.facts | dict.fromkeys(context, True)
    documents = [document for reading in readings for document in reading.depends_on if document is not found.document]
    return Tool(
        kind="mcp_server",
        name=entry.node.name,
        identity=description.identity,
        user=laptop.user,
        source=Source(found.document.path, entry.node.line),
        facts=McpServerFacts(**facts),
        project=found.project,
        clients=tuple(sorted({reading.scope.client.id for reading in readings})),
        enabled_in=tuple(sorted({reading.scope.client.id for reading in enabled})),
        enabled=bool(enabled),
        evidence=description.evidence | context,
        depends_on=tuple(sorted({document.path for document in documents})),
        partial=bool(entry.oddity) or any(document.unread for document in documents),
    )


def _context(entry: Entry, found: Found, enabled: list[_Reading]) -> dict[str, Evidence]:
    """The facts that hold because of where the entry stands and who reads it."""
    context = {"project_file": entry.node.evidence(...)} if found.row.in_project else {}
    for reading in enabled:
        for fact, matches in reading.approvals.items():
            if matches:
                context.setdefault(fact, matches[0].evidence)
    return context
