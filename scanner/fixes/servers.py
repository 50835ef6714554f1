"""The fixes for an MCP server's entry."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from scanner.discovery.installed.caches import PackageCaches
from scanner.discovery.plugins.plugin import Plugin
from scanner.discovery.result import Discovery
from scanner.finders.servers.dependencies import DependencyFinder
from scanner.finders.servers.entry import ServerEntry
from scanner.finders.servers.listing import ServerReading, readings_by_entry
from scanner.fixes.changes import Change, Request
from scanner.fixes.clients import Vocabulary, vocabulary_of
from scanner.fixes.credentials import CredentialMover
from scanner.fixes.drafts import Draft
from scanner.fixes.editing import Remove, Set
from scanner.fixes.malware import is_malware
from scanner.fixes.remedies import FOLDER, PIN, SECRET, SERVER_TOOLS, SWITCH_OFF, Remedy, is_unsafe
from scanner.fixes.settings import undo
from scanner.fixes.values import pinned, project_folder
from scanner.normalise.paths import folder_scope

# A path within an option, a list or a container's mount.
_PART = re.compile(r"(?:(?<![^=,:\s])[A-Za-z]:(?=[\\/])|\$\{[^}]*\}|[^=,:])+")
_MOST_WIDE_FOLDERS = 10
_ATTACKS = {"download_and_run": "it downloads a script and runs it", "encoded_command": "its command is encoded"}
_PINNED_FLAWS = "A pinned version gets no updates, and keeps any flaw that it has. Your laptop's page lists known ones."


class ServerFixer:
    def __init__(
        self, discovery: Discovery, request: Request, mover: CredentialMover, ask_folder: Callable[[ServerEntry], str]
    ) -> None:
        self._discovery = discovery
        self._request = request
        self._mover = mover
        self._ask_folder = ask_folder
        self._caches = PackageCaches(discovery.disk, discovery.places)
        self._dependencies = DependencyFinder(discovery, self._caches)

    def changes(self) -> Iterator[Change]:
        for readings in readings_by_entry(self._discovery):
            entry, config = readings[0].entry, readings[0].config
            draft = Draft(entry, config.project, self._discovery.paths)
            if (
                entry.is_server
                and any(reading.enabled for reading in readings)
                and _is_called(self._request.server, draft)
            ):
                yield from self._of_server(draft, readings)

    def _of_server(self, draft: Draft, readings: list[ServerReading]) -> Iterator[Change]:
        request, config = self._request, readings[0].config
        clients = sorted({reading.scope.client.id for reading in readings})
        vocabulary = vocabulary_of(clients, config.document.path)
        if request.wants(SWITCH_OFF) and (reason := self._reason_to_switch_off(draft, config.plugin)):
            yield replace(_switch_off(draft.entry, vocabulary), reason=reason)
            return
        if request.wants(SERVER_TOOLS):
            yield from (change for reading in readings if reading.enabled for change in self._approvals(reading))
        if self._calls_for(SECRET, draft):
            draft, change = self._mover.in_entry(draft, vocabulary)
            yield change
        if self._calls_for(PIN, draft) or (request.to and request.names(PIN) and draft.launch.package):
            draft, change = self._pin(draft)
            yield change
        if self._calls_for(FOLDER, draft):
            usual = project_folder(clients) if config.row.in_project else None
            yield _narrow(draft, request.to or usual or self._ask_folder(draft.entry))

    def _calls_for(self, remedy: Remedy, draft: Draft) -> bool:
        return self._request.wants(remedy) and bool(remedy.cause_among(draft.facts))

    def _reason_to_switch_off(self, draft: Draft, plugin: Plugin | None) -> str:
        facts = draft.facts
        if facts.get("package") and is_malware(facts["ecosystem"], facts["package"], self._running_version(facts)):
            return "it is known malware"
        dependencies = self._dependencies.of(draft.launch, plugin) if draft.words else None
        for each in dependencies.items if dependencies else ():
            if is_malware(each.ecosystem, each.name, each.version):
                return f"it depends on {each.name} {each.version}, which is known malware"
        if cause := SWITCH_OFF.cause_among(facts):
            return _ATTACKS[cause]
        return "as asked" if self._request.server and self._request.names(SWITCH_OFF) else ""

    def _running_version(self, facts: Mapping[str, Any]) -> str:
        version: str = facts.get("version", "")
        return (
            version if facts.get("pinned") else self._caches.version_of(facts["ecosystem"], facts["package"], version)
        )

    def _approvals(self, reading: ServerReading) -> Iterator[Change]:
        name, of_agent = reading.entry.name, reading.scope.agent_matches
        # Unless this server is asked for, what approves all servers' tools is left to the agent's own remedies.
        covered = [] if self._request.names(SERVER_TOOLS) else [match for each in of_agent.values() for match in each]
        for match in reading.tool_approvals:
            if match.node.name == "sandboxEnabled":
                obstacle = "VS Code approves the tools of a sandboxed server. To be asked, give up its sandbox."
                yield Change(SERVER_TOOLS, match.node, server=name, obstacle=obstacle)
            elif not (match.by_default or match in covered):
                yield Change(SERVER_TOOLS, match.node, (undo(match.node, reading.scope.client.id),), name)

    def _pin(self, draft: Draft) -> tuple[Draft, Change]:
        facts, package = draft.facts, draft.launch.package
        version = self._request.to or self._running_version(facts)
        if not (package and version):
            why = "no cache tells which one runs" if self._discovery.laptop.home else "only --home reads your caches"
            return draft, _left(PIN, draft, f"It needs a version, and {why}. {_how_to_choose(PIN)}")
        exact = pinned(package.ecosystem, package.written, version)
        for each in draft.with_word(package.written, exact) if exact else ():
            if each.facts.get("pinned") and each.facts["package"] == facts["package"]:
                advice = "" if self._request.to else _PINNED_FLAWS
                return each, Change(PIN, draft.entry.node, each.edits_since(draft), draft.entry.name, advice=advice)
        return draft, _left(PIN, draft, f"{version} cannot be written into its command as an exact version.")


def has_server(discovery: Discovery, name: str) -> bool:
    drafts = (Draft(each.entry, each.config.project, discovery.paths) for each, *_ in readings_by_entry(discovery))
    return any(draft.entry.is_server and _is_called(name, draft) for draft in drafts)


def _is_called(name: str, draft: Draft) -> bool:
    return name in ("", draft.entry.name) or name == draft.facts.get("package")


def _switch_off(entry: ServerEntry, vocabulary: Vocabulary) -> Change:
    advice = f"If {entry.name} has run, switching it off undoes nothing that it did. Tell your security team."
    if vocabulary.off:
        key, value = vocabulary.off
        return Change(SWITCH_OFF, entry.node, (Set((*entry.node.keys, key), value),), entry.name, advice=advice)
    if not entry.node.keys:
        return Change(SWITCH_OFF, entry.node, server=entry.name, obstacle="The whole file is the server. Delete it.")
    return Change(SWITCH_OFF, entry.node, (Remove(entry.node.keys),), entry.name, advice=advice)


def _narrow(draft: Draft, folder: str) -> Change:
    if not folder:
        return _left(FOLDER, draft, f"It needs a choice of folder. {_how_to_choose(FOLDER)}")
    if _is_wide(draft.launch.resolve(folder)):
        return _left(FOLDER, draft, f"{folder} is no narrower than a home.")
    narrowed = draft
    for _ in range(_MOST_WIDE_FOLDERS):
        narrowed = next(_narrowed_once(narrowed, folder), narrowed)
        if not FOLDER.cause_among(narrowed.facts):
            return Change(FOLDER, draft.entry.node, narrowed.edits_since(draft), draft.entry.name)
    return _left(FOLDER, draft, "The folder cannot be written into its command. Edit it by hand.")


def _narrowed_once(draft: Draft, folder: str) -> Iterator[Draft]:
    launch, variables = draft.launch, {each.name: each for each in draft.entry.env}
    for wide, word in ((wide, word) for wide, word in launch.folders.items() if _is_wide(wide)):
        text = variables[word].text if word in variables else word
        for part in (part for part in _PART.finditer(text) if launch.resolve(part[0].strip()) == wide):
            new = text[: part.start()] + folder + text[part.end() :]
            yield from [draft.with_text(variables[word], new)] if word in variables else draft.with_word(word, new)


def _is_wide(folder: str) -> bool:
    return is_unsafe(FOLDER.fact, folder_scope(folder))


def _left(remedy: Remedy, draft: Draft, obstacle: str) -> Change:
    return Change(remedy, draft.entry.node, server=draft.entry.name, obstacle=obstacle)


def _how_to_choose(remedy: Remedy) -> str:
    return f"Add --only {remedy.name} --mcp-server NAME --to {'VERSION' if remedy is PIN else 'FOLDER'}."
