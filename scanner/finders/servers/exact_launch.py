"""A server's command or address as its client compares it with an allow list. The facts are too tidy for that."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from scanner.discovery.plugins.plugin import Plugin
from scanner.redaction import REDACTED, redact_args

if TYPE_CHECKING:
    from scanner.finders.servers.listing import ServerReading

_VARIABLE = re.compile(r"\$\{([\w.]+)(?::-[^{}]*)?\}")


def exact_launch(readings: Sequence[ServerReading]) -> tuple[str, ...]:
    """Return the address alone, or the command's words. What cannot be known is redacted, as credentials are."""
    in_claude = [each for each in readings if each.scope.client.id == "claude-code"]
    entry = readings[0].entry
    words = [entry.url.text.strip()] if entry.url else redact_args([word for word, _ in entry.command])
    values = {name: value for reading in in_claude for name, value in _known_to_claude_alone(reading).items()}

    def expand(variable: re.Match[str]) -> str:
        return values.get(variable[1], REDACTED if variable[1].startswith("user_config.") else variable[0])

    return tuple(_VARIABLE.sub(expand, word) for word in words)


def _known_to_claude_alone(reading: ServerReading) -> dict[str, str]:
    """Return the variables that Claude Code expands in a server's entry, but not in its allow list's."""
    sections = filter(None, (config.node.find("env") for config in reading.scope.settings_files))
    values = {variable.name: REDACTED for section in sections for variable in section.children()}
    return values | _plugin_folders(plugin) if (plugin := reading.config.plugin) else values


def _plugin_folders(plugin: Plugin) -> dict[str, str]:
    store = plugin.record.store
    data = store / "data" / re.sub(r"[^\w-]", "-", plugin.name, flags=re.ASCII) if store else None
    return {
        "CLAUDE_PLUGIN_ROOT": REDACTED if plugin.record.missing else plugin.folder.as_posix(),
        "CLAUDE_PLUGIN_DATA": data.as_posix() if data else REDACTED,
        "CLAUDE_PROJECT_DIR": REDACTED,
    }
