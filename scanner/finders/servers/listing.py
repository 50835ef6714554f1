"""Lists MCP servers: one tool for each entry in each file, however many clients read that file."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from scanner.clients.row import TOP_LEVEL
from scanner.discovery.installed.caches import PackageCaches
from scanner.discovery.result import Discovery
from scanner.discovery.scopes import ClientFile, Scope, shaping_paths
from scanner.discovery.settings import Layer, SettingMatch, Settings
from scanner.facts.servers import McpServerFacts
from scanner.files.disk import Disk
from scanner.files.document import Document
from scanner.finders.credentials import Fingerprinter
from scanner.finders.project_approval import ProjectApproval, project_approval
from scanner.finders.servers.dependencies import DependencyFinder
from scanner.finders.servers.description import describe
from scanner.finders.servers.entry import ServerEntry, entries_in
from scanner.finders.servers.exact_launch import exact_launch
from scanner.finders.servers.tool_lists import ToolListFinder
from scanner.launch.words import split_command
from scanner.redaction import redact_text
from scanner.report import MAX_LIST_LENGTH, Credential, Evidence, Source, Tool


@dataclass(frozen=True)
class ServerReading:
    """An entry as one client sees it."""

    entry: ServerEntry
    config: ClientFile
    scope: Scope

    @property
    def enabled(self) -> bool:
        if self.config.plugin and not self.config.plugin.enabled:
            return False
        matches = self._server_matches
        off_here = self._needs_consent and "disabled_in_project_file" in matches
        return not (self.entry.switched_off or off_here or "disabled" in matches)

    @property
    def start_approval(self) -> ProjectApproval | None:
        return project_approval(self.scope) if self._needs_consent else None

    @property
    def tool_approvals(self) -> list[SettingMatch]:
        agent, own = self.scope.agent_matches, self._server_matches.get("tools_unasked", [])
        return own + agent.get("mcp_tools_unasked", []) + agent.get("approval_off", [])

    @property
    def overrides(self) -> dict[str, Evidence]:
        """By its fact, each guardrail that overrides an approval of this server."""
        approvals = ("approval_off", "approves_project_servers") if self._needs_consent else ("approval_off",)
        scope = self.scope
        return {each.fact: shown for each in scope.guardrails if (shown := scope.override_by(each, *approvals))}

    def tools(self, fact: str) -> dict[str, SettingMatch]:
        """Return the tools that the entry or the client's rules name for a fact."""
        return {match.text: match for match in reversed(self._server_matches.get(fact, []))}

    @property
    def depends_on(self) -> list[Document]:
        return [*(config.document for config in self.scope.settings_files), *self.config.found_through]

    @property
    def _needs_consent(self) -> bool:
        """Whether a client asks before starting it, as for a project's own servers but not a plugin's."""
        return self.config.row.in_project and not self.config.plugin and not self.config.document.path.endswith(".md")

    @cached_property
    def _server_matches(self) -> dict[str, list[SettingMatch]]:
        client, plugin, name = self.scope.client, self.config.plugin, self.entry.name
        rules, name = (plugin.server_rules, plugin.server_name(name)) if plugin else (client.server_rules, name)
        entry_rules = client.entry_rules if plugin is None or plugin.layout.obeys_entry_rules else ()
        own, around = Settings([Layer(self.entry.node)]).matches(entry_rules), self.scope.settings.matches(rules, name)
        return {fact: own.get(fact, []) + around.get(fact, []) for fact in (*own, *around)}


def mcp_servers(discovery: Discovery) -> Iterator[Tool]:
    disk, caches = discovery.disk, PackageCaches(discovery.disk, discovery.places)
    by_entry, dependencies = readings_by_entry(discovery), DependencyFinder(discovery, caches)
    tool_lists = ToolListFinder(discovery, by_entry)
    user_wide = {each.entry.name for each, *_ in by_entry if each.entry.is_server and each.config.project is None}
    for of_one_entry in by_entry:
        entry = of_one_entry[0].entry
        node = entry.node
        if entry.is_server:
            yield tool_lists.added_to(_server(of_one_entry, discovery, caches, dependencies), of_one_entry)
        elif entry.switched_off or (isinstance(node.value, dict) and entry.name in user_wide):
            continue  # it only adjusts a server that another file defines
        if oddity := entry.oddity:
            disk.note("odd_entry", node.document.path, f'The server "{entry.name}" {oddity}.', node.line, entry.name)


def _entries(config: ClientFile, disk: Disk) -> Iterator[ServerEntry]:
    """Yield a file's servers. A key that ends in `.*` lists maps of them, among the names of others."""
    plugin = config.plugin
    for entry in entries_in(config, disk):
        yield replace(entry, label=plugin.title) if plugin and plugin.layout.sole_server else entry
    for key in config.row.servers:
        if key.endswith(".*") and (listed := config.node.find(*key.split(".")[:-1])):
            row = replace(config.row, servers=(TOP_LEVEL,))
            for node in listed.children() if isinstance(listed.value, list) else [listed]:
                yield from entries_in(replace(config, row=row, node=node), disk)


def readings_by_entry(discovery: Discovery) -> list[list[ServerReading]]:
    """Return, for each entry in each file, how each client reads it."""
    readings = (
        ServerReading(entry, config, scope)
        for scope in discovery.scopes
        for config in scope.own_files
        for entry in _entries(config, discovery.disk)
    )
    groups: dict[object, list[ServerReading]] = {}
    for reading in readings:
        place = (reading.config.project, reading.config.document.real_path, reading.entry.node.keys)
        groups.setdefault(place, []).append(reading)
    return list(groups.values())


def _server(
    readings: list[ServerReading], discovery: Discovery, caches: PackageCaches, dependencies: DependencyFinder
) -> Tool:
    entry, config = readings[0].entry, readings[0].config
    enabled = [reading for reading in readings if reading.enabled]
    plugin = config.plugin
    description = describe(entry, plugin.identity if plugin else config.project, discovery.paths)
    identity = description.identity
    approvals = _approvals(enabled)
    context = {fact: match.evidence for fact, match in approvals.items()}
    for reading in enabled:
        context |= reading.overrides
    if config.row.in_project:
        context["project_file"] = entry.node.evidence(...)
    facts: dict[str, Any] = description.facts | dict.fromkeys(context, True)
    facts["by_default"] = tuple(fact for fact, match in approvals.items() if match.by_default)
    if "tools_unasked" in context and (asking := _asking_clients(enabled)):
        facts["asks_in"], context["asks_in"] = asking, context["tools_unasked"]
    for fact, named in _tool_lists(enabled or readings).items():
        if named:
            facts[fact] = tuple(sorted({redact_text(name) for name in named}))
            context[fact] = min(named.values(), key=lambda match: match.node.line or 0).evidence
    if plugin:
        facts["plugin"] = plugin.name
        identity = plugin.server_identity(identity, entry.node, discovery.disk.label(plugin.folder))
    if facts.get("pinned") is False and facts["launcher"] != "mise":  # which uses none of these caches
        facts["cached_version"] = caches.version_of(facts["ecosystem"], facts["package"], facts["version"])
    documents = [document for reading in readings for document in reading.depends_on if document is not config.document]
    evidence = description.evidence | context
    return Tool(
        kind="mcp_server",
        name=entry.name,
        identity=identity,
        user=discovery.laptop.user,
        source=Source(config.document.path, entry.node.line),
        facts=McpServerFacts(**facts),
        project=config.project,
        clients=tuple(sorted({reading.scope.client.id for reading in readings})),
        enabled_in=tuple(sorted({reading.scope.client.id for reading in enabled})),
        enabled=bool(enabled),
        evidence={fact: replace(each, path=each.path or config.document.path) for fact, each in evidence.items()},
        depends_on=tuple(sorted({document.path for document in documents})),
        shaped_by=shaping_paths(
            (
                each
                for reading in readings
                for each in reading.scope.settings_files
                if each.document is not config.document
            ),
            (document for reading in readings for document in reading.config.found_through),
        ),
        partial=bool(entry.oddity) or any(document.unread for document in documents),
        credentials=_fingerprints(entry, discovery.laptop.fingerprint_key),
        launch=exact_launch(readings),
        dependencies=dependencies.of(description.launch, plugin),
    )


def _fingerprints(entry: ServerEntry, key: str) -> tuple[Credential, ...]:
    fingerprinter, command = Fingerprinter(key), entry.command
    for setting in entry.other_values:
        fingerprinter.add_setting(setting)
    # The first may be a whole command line.
    fingerprinter.add_command(
        [(word, node) for text, node in command[:1] for word in split_command(text)] + command[1:]
    )
    return fingerprinter.credentials


def _tool_lists(readings: list[ServerReading]) -> dict[str, dict[str, SettingMatch]]:
    """Merge the clients' lists of tools. One runs unasked if any client lets it, and is denied only if all deny it."""
    approved = {
        name: match
        for each in readings
        for name, match in each.tools("approved_tools").items()
        if name not in each.tools("disabled_tools") and name not in each.tools("asked_tools")
    }
    denials = [each.tools("disabled_tools") for each in readings]
    denied = {name: match for denial in denials for name, match in denial.items()}
    by_all = {name: match for name, match in denied.items() if all(name in each or "*" in each for each in denials)}
    by_some = {
        f"{reading.scope.client.id}/{name}": match
        for reading, denial in zip(readings, denials)
        for name, match in denial.items()
        if name not in by_all
    }
    allow_lists = [each.tools("only_tools") for each in readings]
    kept = {name: match for allowed in allow_lists for name, match in allowed.items()}
    # A list that would be cut short in the report would hide tools that are there.
    is_whole = all(allow_lists) and len(kept) <= MAX_LIST_LENGTH and not any("*" in name for name in kept)
    return {
        "approved_tools": approved,
        "disabled_tools": by_all,
        "disabled_by_client": by_some,
        "only_tools": kept if is_whole else {},
    }


def _asking_clients(enabled: list[ServerReading]) -> tuple[str, ...]:
    """Return the clients that surely do not approve all of a server's tools."""
    in_doubt = {
        each.scope.client.id
        for each in enabled
        if each.tool_approvals or any(document.unread for document in each.depends_on)
    }
    return tuple(sorted({each.scope.client.id for each in enabled} - in_doubt))


def _approvals(enabled: list[ServerReading]) -> dict[str, SettingMatch]:
    """Return the setting behind each approval that any client gives. The widest, or a chosen one, comes first."""
    approvals = {}
    if starts := [approval for reading in enabled if (approval := reading.start_approval)]:
        widest = min(starts, key=lambda approval: approval.in_project)
        approvals["starts_unasked"] = widest.match
        if widest.in_project:
            approvals["approval_in_project"] = widest.match
    if of_tools := [match for reading in enabled for match in reading.tool_approvals]:
        approvals["tools_unasked"] = min(of_tools, key=lambda match: match.by_default)
    return approvals
