"""An installed plugin, and its client's record of it."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from scanner.clients.row import Client, SettingRule
from scanner.discovery.plugins.layouts import LAYOUTS, PluginLayout
from scanner.discovery.plugins.origin import PluginOrigin
from scanner.files.document import Document, Node
from scanner.report import Source

_OWN_FOLDER = re.compile(r"PLUGIN_(?:ROOT|DATA)|extensionPath|__dirname")


class PluginRecord(NamedTuple):
    """What a client's own files say of one installation."""

    label: str
    # Its marketplace, else where it came from, else its client.
    source: str
    # None when it is not on the disk, or is not a folder of parts.
    folder: Path | None
    listed_at: Source
    # What people call it, if the label is an id.
    title: str = ""
    enabled: bool = True
    project: str | None = None
    project_file: bool = False
    version: str = ""
    origin: PluginOrigin = PluginOrigin()
    # The setting by which it takes new versions from a third party.
    auto_update: Node | None = None
    # Its entry in a marketplace, which can name its parts as a manifest does.
    entry: Node | None = None
    depends_on: tuple[Document, ...] = ()
    # It is listed, but its files are not where they should be.
    missing: bool = False
    # It lies among a project's skills, so its own are listed with those.
    skills_listed: bool = False
    # The client's folder of plugins, if it was installed into one from a marketplace.
    store: Path | None = None


@dataclass(frozen=True, eq=False)
class Plugin:
    """A plugin as one client has it installed, for the user or for one project."""

    client: Client
    # The same on every laptop and in every version, such as `review@acme-tools`.
    name: str
    folder: Path
    record: PluginRecord
    version: str = ""
    # The files that list it, switch it on and name its parts.
    depends_on: tuple[Document, ...] = ()
    # As in a client's row: folders that hold skills, and a file for each subagent and command.
    skills: tuple[Path, ...] = ()
    subagents: tuple[Path, ...] = ()
    commands: tuple[Path, ...] = ()

    @property
    def enabled(self) -> bool:
        return self.record.enabled

    @property
    def project(self) -> str | None:
        """The project that it is installed or switched on for, if not for the user."""
        return self.record.project

    @property
    def title(self) -> str:
        return self.record.title or self.record.label

    @property
    def identity(self) -> str:
        return f"plugin:{self.name}"

    @property
    def layout(self) -> PluginLayout:
        return LAYOUTS[self.client.id]

    @property
    def server_rules(self) -> tuple[SettingRule, ...]:
        if self.layout.server_rules is None:
            return self.client.server_rules
        return tuple(replace(rule, key=rule.key.replace("{plugin}", self.name)) for rule in self.layout.server_rules)

    def server_name(self, key: str) -> str:
        return self.layout.server_name.format(plugin=self.record.label, server=key)

    def server_identity(self, plain: str, entry: Node, folder: str) -> str:
        """Return the identity of a server that the plugin brings.

        The plugin's own code moves with each version, so such a server is known by the key that its author gave it.
        `plain` is the identity of the command, run in a working folder named `self.identity`.
        """
        scheme, _, place = plain.partition(":")
        in_folder = scheme == "local" and (self.identity in place or f"{folder}/" in place.replace("#", "/") + "/")
        own_module = scheme == "python" and any(
            leaf.name == "cwd" or _OWN_FOLDER.search(leaf.text) for leaf in entry.leaves()
        )
        if not (in_folder or own_module or scheme == "inline"):
            return plain
        return self.identity if self.layout.sole_server else f"{self.identity}#{entry.name}"
