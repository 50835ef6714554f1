"""Which of a tool's names can stand in a rule: those that are known exactly, and hold no wildcard."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from scanner.discovery.plugins.layouts import LAYOUTS
from scanner.redaction import REDACTED

if TYPE_CHECKING:
    from scanner.enforcement.row import EnforcedClient
    from scanner.report import Tool

# What a report has in place of the text that was written.
_ALTERED = (REDACTED, "\u2026", "\ufffd")
# Sandboxed packages, remote servers and other builds, which are not known to read the policy in /etc.
_OTHER_BUILD = r"~/(\.var/app/|snap/(?!firefox/)|\.vscode-(oss|server))"


def tool_type_of(kind: str, identity: str) -> str:
    """Return a tool's kind or, for an agent tool, `subagent`, `plugin`, `command` or `hook`."""
    return identity.partition(":")[0] if kind == "agent_tool" else kind


def literal_names(tool: Tool, client: str, _environment: object = None) -> tuple[str, ...]:
    """Name a tool as most clients do: as it is written, with a plugin's server under the plugin's name."""
    return server_names(tool, client, plugin_label(tool)) if tool.kind == "mcp_server" else if_literal(tool.name)


def server_names(tool: Tool, client: str, plugin: str) -> tuple[str, ...]:
    """Name a server, given what the client calls the plugin that brings it, if one does."""
    return if_literal(LAYOUTS[client].server_name.format(plugin=plugin, server=tool.name) if plugin else tool.name)


def plugin_label(tool: Tool) -> str:
    """Return the marketplace's name for the plugin that brings a tool, or "" if none does."""
    plugin: str = getattr(tool.facts, "plugin", "")
    return plugin.rpartition("@")[0]


def extension_names(identity: str, row: EnforcedClient) -> tuple[str, ...]:
    """Return an extension's id as the client's policy takes it, or nothing if it is not well formed."""
    match = row.extension_id and re.fullmatch(row.extension_id, identity, re.ASCII)
    return (".".join(match.groups()),) if match else ()


def build_obstacle(path: str) -> str:
    """Say why no policy reaches the extension at a path, or return "" if one does."""
    is_other = re.match(_OTHER_BUILD, path)
    return "This build or package of the client is not known to read the laptop's policy." if is_other else ""


def if_matching(pattern: str, name: str) -> tuple[str, ...]:
    return (name,) if re.fullmatch(pattern, name) else ()


def if_literal(name: str) -> tuple[str, ...]:
    return (name,) if name and name == name.strip() and is_as_written(name) else ()


def is_as_written(text: str) -> bool:
    """Tell whether a report's text is the file's own: printable, and not redacted, cut or repaired."""
    return text.isprintable() and not any(mark in text for mark in _ALTERED)
