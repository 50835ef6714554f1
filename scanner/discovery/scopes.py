"""The files that each client reads, grouped as it merges them: for the user, and for each project."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from scanner.clients.row import Client, ConfigFile
from scanner.discovery.plugins.plugin import Plugin
from scanner.discovery.settings import Layer, SettingMatch, Settings
from scanner.files.document import Document, Node
from scanner.host.own_files import CLAUDE_DROP_IN


@dataclass(frozen=True, eq=False)
class ClientFile:
    """A file, or one project's section of it, as one client reads it."""

    client: Client
    row: ConfigFile
    node: Node
    project: str | None = None
    # The lists that led to its project, if nothing else did; or the files that its plugin depends on.
    found_through: tuple[Document, ...] = ()
    plugin: Plugin | None = None

    @property
    def document(self) -> Document:
        return self.node.document

    @property
    def reading(self) -> tuple[str, str]:
        """A key for this client's reading of the file, the same through every link that leads to it."""
        return self.client.id, self.document.real_path

    @property
    def holds_settings(self) -> bool:
        return self.row.settings and not self.document.path.endswith(CLAUDE_DROP_IN)

    @property
    def shows_client(self) -> bool:
        """Whether the file shows that its client is on the laptop."""
        if not self.row.shared:
            return self.document.seen
        prefix = self.row.own_prefix
        if prefix is None:
            return False
        return bool(self.node.find(*prefix.split("."))) or any(
            child.name.startswith(prefix) for child in self.node.children()
        )

    @property
    def odd_sections(self) -> list[Node]:
        """The sections that should be maps and are not. What they allow would pass for not set."""
        sections = (self.node.find(key) for key in self.client.sections if self.row.settings)
        return [section for section in sections if section and section.value and not isinstance(section.value, dict)]

    @property
    def layer(self) -> Layer:
        if self.plugin:
            return Layer(self.node)
        is_section = bool(self.node.keys)
        return Layer(self.node, self.client.files.index(self.row) + (0.25 if is_section else 0))


@dataclass(frozen=True, eq=False)
class Scope:
    """All that one client reads for the user, or in one project."""

    client: Client
    project: str | None
    own_files: tuple[ClientFile, ...]
    user_files: tuple[ClientFile, ...] = ()

    @cached_property
    def settings_files(self) -> list[ClientFile]:
        return [config for config in (*self.user_files, *self.own_files) if config.holds_settings]

    @cached_property
    def settings(self) -> Settings:
        return Settings((config.layer for config in self.settings_files), self.client.profile)

    @cached_property
    def agent_matches(self) -> dict[str, list[SettingMatch]]:
        return self.settings.matches(self.client.agent_rules)


def shaping_paths(files: Iterable[ClientFile], found_through: Iterable[Document]) -> tuple[str, ...]:
    """Return the paths of the settings files that shaped a tool's facts, and did not also lead to it."""
    settings = {config.document.path for config in files if config.holds_settings}
    return tuple(sorted(settings - {document.path for document in found_through}))
