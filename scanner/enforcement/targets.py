"""Each installation as one client knows it, which is all that a rule can go by."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from scanner.decisions import InstallationRef
from scanner.discovery.plugins.layouts import LAYOUTS
from scanner.enforcement.environment import PolicyEnvironment
from scanner.enforcement.managed import settings_for
from scanner.enforcement.support import sort_of
from scanner.redaction import REDACTED
from scanner.report import MAX_LIST_LENGTH, Tool

_EXTENSION_IDS = {
    "vscode": r"pkg:vscode-extension/([a-z0-9][\w-]*)/([a-z0-9][\w.-]*)",
    "firefox": r"firefox-addon:([\w.-]*@[\w.-]+|\{[0-9a-fA-F-]{36}\})",
}
_CHROMIUM_ID = r"pkg:chrome-extension/([a-p]{32})"
# Nothing in these is a wildcard, a separator or a bracket in any client's rules.
_WORD = r"[^\W_][\w.:-]*"
_AGENT = rf"{_WORD}(?: {_WORD})*"
_PLUGIN = r"[^\W_][\w.-]*@(?!local$|claude-code$)[\w.-]+"
# Besides what a server runs: an option without a value, a word that runners take, and a path of plain words.
_PLAIN_SEGMENT = r"[a-z._-]{0,20}|v\d{1,2}"
_PLAIN_ARGUMENT = r"-[a-zA-Z]|--[a-z-]{1,30}|npx|run|exec|dlx|tool|serve|start|stdio|mcp|\.|(?:/[a-z._-]{1,20})+"
# Codex shortens a longer one in a call, where the hook would not know it.
_LONGEST_IN_CODEX = 78
# What a report has in place of the text that was written.
_ALTERED = (REDACTED, "\u2026", "\ufffd")


class RuleTarget(NamedTuple):
    kind: str
    identity: str
    client: str
    # As the report has them.
    user: str = ""
    path: str = ""
    label: str = ""
    # What the client calls it. Empty if no rule could name it and it alone.
    names: tuple[str, ...] = ()
    # An entry of a deny list that matches a server by its command or address, if that is known exactly.
    launch: dict[str, Any] | None = None

    @property
    def sort(self) -> str:
        return sort_of(self.kind, self.identity)

    @property
    def entry(self) -> InstallationRef:
        return InstallationRef(self.user, self.path, self.label)

    @property
    def namespace(self) -> tuple[str, str]:
        """Those that one rule could reach. Claude Code runs a command as it does a skill."""
        return settings_for(self.client, self.kind), "skill" if self.sort == "command" else self.sort

    @property
    def public_launch(self) -> dict[str, Any] | None:
        """Every user can read a managed file, and redaction cannot know every secret: only plain parts will do."""
        if self.launch is None:
            return None
        if "serverUrl" in self.launch:
            is_plain = all(re.fullmatch(_PLAIN_SEGMENT, each) for each in self.launch["serverUrl"].split("/")[3:])
        else:
            program = re.escape(self.identity.rpartition("/")[2])
            plain = rf"{_PLAIN_ARGUMENT}|(?:[\w@./-]*/)?{program}(?:(?:@|==|:)[\w.-]{{1,20}})?"
            is_plain = all(re.fullmatch(plain, each) for each in self.launch["serverCommand"][1:])
        return self.launch if is_plain else None

    def spellings(self) -> set[str]:
        """Two subjects that share one may be the same to a rule."""
        return {re.sub(r"(?a)\W", "_", name) if self.client == "codex" else name.lower() for name in self.names}


def rule_targets(tools: Iterable[Tool], around: PolicyEnvironment) -> Iterator[tuple[RuleTarget, Tool]]:
    """Also in clients that have it switched off: our own rule may be why, and the user can switch it on."""
    for tool in tools:
        for client in tool.clients or ("",):
            place = tool.user, tool.source.path, tool.name
            names = (name for plugin in _plugins(tool, client, around) for name in _names(tool, client, plugin))
            yield RuleTarget(tool.kind, tool.identity, client, *place, tuple(dict.fromkeys(names)), _launch(tool)), tool


def extension_names(identity: str, client: str) -> tuple[str, ...]:
    match = re.fullmatch(_EXTENSION_IDS.get(client, _CHROMIUM_ID), identity, re.ASCII)
    return (".".join(match.groups()),) if match else ()


def _plugins(tool: Tool, client: str, around: PolicyEnvironment) -> tuple[str, ...]:
    """What the client may call the plugin that brings it. With no plugin, there is one name, which is empty."""
    listed = getattr(tool.facts, "plugin", "").rpartition("@")[0]
    declared = listed and client == "claude-code" and around.claude_plugin_name(tool.user, tool.source.path)
    return (declared, listed) if declared else (listed,)


def _names(tool: Tool, client: str, plugin: str) -> tuple[str, ...]:
    sort, name = sort_of(tool.kind, tool.identity), tool.name
    if sort.endswith("_extension"):
        return extension_names(tool.identity, client)
    if sort == "plugin":
        return _if_like(_PLUGIN, tool.identity.removeprefix("plugin:"))
    if sort == "mcp_server":
        if client == "codex" and len(name) > _LONGEST_IN_CODEX:
            return ()
        return _if_literal(LAYOUTS[client].server_name.format(plugin=plugin, server=name) if plugin else name, client)
    if (client, sort) == ("gemini-cli", "skill") and _is_as_written(name):
        name = re.sub(r'[:\\/<>*?"|]', "-", name)  # as Gemini does when it loads the skill
    if client != "claude-code":
        return _if_literal(name, client)
    prefix = f"{plugin}:" if plugin else ""
    if plugin and sort == "subagent":
        # A plugin's subagent has its subfolders in its name. A marketplace, too, can be called `agents`.
        _, is_beneath, inside = tool.source.path.rpartition("/agents/")
        scoped = ":".join((plugin, *inside.split("/")[:-1], name))
        if is_beneath and scoped != prefix + name:
            by_folders = _if_like(_AGENT, scoped)
            return by_folders and (*by_folders, *_if_like(_AGENT, prefix + name))
    if sort != "skill":
        return _if_like(_AGENT, prefix + name)
    # It answers to its folder's name and, in some versions, to the one that it declares.
    by_folder = _if_like(_WORD, prefix + tool.source.path.rpartition("/")[0].rpartition("/")[2])
    return by_folder and tuple(dict.fromkeys((*by_folder, *_if_like(_WORD, prefix + name))))


def _if_like(pattern: str, name: str) -> tuple[str, ...]:
    return (name,) if re.fullmatch(pattern, name) else ()


def _if_literal(name: str, client: str) -> tuple[str, ...]:
    expands = client == "gemini-cli" and "$" in name
    return (name,) if name and name == name.strip() and _is_as_written(name) and not expands else ()


def _launch(tool: Tool) -> dict[str, Any] | None:
    """Facts have `~` for a home, clients expand variables, and an address's query may hold an unnoticed secret."""
    if tool.kind != "mcp_server":
        return None
    facts = tool.facts
    if facts.transport == "remote":
        is_exact = re.fullmatch(r"https?://[^\s*?#@$~\\]+", facts.url) and _is_as_written(facts.url)
        return {"serverUrl": facts.url} if is_exact else None
    words = [facts.command, *facts.args]
    is_whole = facts.command and len(facts.args) < MAX_LIST_LENGTH
    is_exact = is_whole and all(word and _is_as_written(word) and not re.search("[$~]", word) for word in words)
    return {"serverCommand": words} if is_exact else None


def _is_as_written(text: str) -> bool:
    return text.isprintable() and not any(mark in text for mark in _ALTERED)
