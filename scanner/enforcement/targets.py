"""Each installation as one client knows it, which is all that a rule can go by."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from scanner.decisions import InstallationRef
from scanner.enforcement.clients import enforced_client
from scanner.enforcement.environment import PolicyEnvironment
from scanner.enforcement.names import extension_names, if_matching, is_as_written, tool_type_of
from scanner.enforcement.row import EnforcedClient
from scanner.enforcement.servers.public import public_address
from scanner.report import MAX_LIST_LENGTH, Tool

_PLUGIN = r"[^\W_][\w.-]*@(?!local$|claude-code$)[\w.-]+"
# Besides what a server runs: an option without a value, a word that runners take, and a path of plain words.
_PLAIN_ARGUMENT = r"-[a-zA-Z]|--[a-z-]{1,30}|npx|run|exec|dlx|tool|serve|start|stdio|mcp|\.|(?:/[a-z._-]{1,20})+"


class RuleTarget(NamedTuple):
    """One installation in one client. Its fields are stored in the enforcement record."""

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
    def row(self) -> EnforcedClient:
        return enforced_client(self.client)

    @property
    def tool_type(self) -> str:
        return tool_type_of(self.kind, self.identity)

    @property
    def installation(self) -> InstallationRef:
        return InstallationRef(self.user, self.path, self.label)

    @property
    def namespace(self) -> tuple[str, str]:
        """A key that is shared by the tools that one rule could reach. Claude Code runs a command as a skill."""
        return self.row.file_owner(self.kind).id, "skill" if self.tool_type == "command" else self.tool_type

    @property
    def public_launch(self) -> dict[str, Any] | None:
        """`launch`, if all its parts are plain. Every user can read a managed file, and redaction can miss."""
        if self.launch is None:
            return None
        if "serverUrl" in self.launch:
            is_plain = public_address(self.launch["serverUrl"]) == self.launch["serverUrl"]
        else:
            program = re.escape(self.identity.rpartition("/")[2])
            plain = rf"{_PLAIN_ARGUMENT}|(?:[\w@./-]*/)?{program}(?:(?:@|==|:)[\w.-]{{1,20}})?"
            is_plain = all(re.fullmatch(plain, each) for each in self.launch["serverCommand"][1:])
        return self.launch if is_plain else None

    def spellings(self) -> set[str]:
        """Return its names as the client compares them. Two targets that share one may be the same to a rule."""
        return set(map(self.row.spelling, self.names))


def rule_targets(tools: Iterable[Tool], environment: PolicyEnvironment) -> Iterator[tuple[RuleTarget, Tool]]:
    """Yield each tool's target in each client that reads it.

    Clients that have it switched off count too: our own rule may be why, and the user can switch it on.
    """
    for tool in tools:
        for client in tool.clients or ("",):
            place = tool.user, tool.source.path, tool.name
            names = tuple(dict.fromkeys(_names(tool, enforced_client(client), environment)))
            yield RuleTarget(tool.kind, tool.identity, client, *place, names, _launch(tool)), tool


def _names(tool: Tool, row: EnforcedClient, environment: PolicyEnvironment) -> Iterable[str]:
    tool_type = tool_type_of(tool.kind, tool.identity)
    if tool_type.endswith("_extension"):
        return extension_names(tool.identity, row)
    if tool_type == "plugin":
        return if_matching(_PLUGIN, tool.identity.removeprefix("plugin:"))
    return row.names(tool, row.id, environment)


def _launch(tool: Tool) -> dict[str, Any] | None:
    """Return a server's exact command or address as a deny list's entry, or None if the facts do not give it.

    Facts have `~` for a home, clients expand variables, and an address's query may hold an unnoticed secret.
    """
    if tool.kind != "mcp_server":
        return None
    facts = tool.facts
    if facts.transport == "remote":
        is_exact = re.fullmatch(r"https?://[^\s*?#@$~\\]+", facts.url) and is_as_written(facts.url)
        return {"serverUrl": facts.url} if is_exact else None
    words = [facts.command, *facts.args]
    is_whole = facts.command and len(facts.args) < MAX_LIST_LENGTH
    is_exact = is_whole and all(word and is_as_written(word) and not re.search("[$~]", word) for word in words)
    return {"serverCommand": words} if is_exact else None
