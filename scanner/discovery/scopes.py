"""The files that each client reads, grouped as it merges them: for the user, and for each project."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from scanner.clients.row import Client, ConfigFile
from scanner.discovery.plugins.plugin import Plugin
from scanner.discovery.settings import Layer, SettingMatch, Settings
from scanner.files.document import Document, Node
from scanner.host.own_files import CLAUDE_DROP_IN
from scanner.report import Evidence
from scanner.target import GuardrailInForce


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
    def is_managed(self) -> bool:
        """Whether the file is an administrator's, in a system folder."""
        system_wide = self.row.shared and not (self.row.own_prefix or self.row.in_project or self.plugin)
        return system_wide and self.document.path.startswith("/")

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
    # Those of all the laptop's clients.
    all_guardrails: tuple[GuardrailInForce, ...] = ()

    @cached_property
    def settings_files(self) -> list[ClientFile]:
        return [config for config in (*self.user_files, *self.own_files) if config.holds_settings]

    @cached_property
    def settings(self) -> Settings:
        return Settings((config.layer for config in self.settings_files), self.client.profile)

    @cached_property
    def agent_matches(self) -> dict[str, list[SettingMatch]]:
        """The matches of the agent's rules, without those that a guardrail overrides."""
        matches = self.settings.matches(self.client.agent_rules)
        for guardrail in self.guardrails:
            for fact in matches.keys() & guardrail.ends:
                matches[fact] = [each for each in matches[fact] if not re.fullmatch(guardrail.ends[fact], each.text)]
        return {fact: left for fact, left in matches.items() if left}

    @cached_property
    def guardrails(self) -> list[GuardrailInForce]:
        """The safe settings that the client obeys here."""
        if self.client.has_unmanaged_build(config.document.path for config in self.settings_files):
            return []
        own = (each for each in self.all_guardrails if each.client == self.client.id)
        return [each for each in own if not self._may_be_outranked(each.path)]

    def override_by(self, guardrail: GuardrailInForce, *facts: str) -> Evidence | None:
        """Show a guardrail with the first setting that it overrides, of those that give one of these facts."""
        for fact in (fact for fact in facts if fact in guardrail.ends):
            for match in self._users_matches.get(fact, ()):
                if not match.by_default and re.fullmatch(guardrail.ends[fact], match.text):
                    return guardrail_evidence(guardrail, match.evidence)
        return None

    @cached_property
    def _users_matches(self) -> dict[str, list[SettingMatch]]:
        layers = (config.layer for config in self.settings_files if not config.is_managed)
        return Settings(layers, self.client.profile).matches(self.client.agent_rules)

    def _may_be_outranked(self, path: str) -> bool:
        """Tell whether a managed file, or a stronger one, could not be read."""
        strengths = [each.layer.strength for each in (*self.user_files, *self.own_files) if each.document.path == path]
        unread = (config for config in self.settings_files if config.document.unread)
        return any(config.layer.strength >= strength for config in unread for strength in strengths)


def guardrail_evidence(guardrail: GuardrailInForce, overridden: Evidence | None = None) -> Evidence:
    """Point at a guardrail's managed file, and name the guardrail and what it overrides."""
    if overridden is None:
        return Evidence(guardrail.path, excerpt=f'The guardrail "{guardrail.title}" is in force')
    place = overridden.path + (f":{overridden.line}" if overridden.line else "")
    return Evidence(
        guardrail.path, excerpt=f'The guardrail "{guardrail.title}" overrides {overridden.excerpt} in {place}'
    )


def shaping_paths(files: Iterable[ClientFile], found_through: Iterable[Document]) -> tuple[str, ...]:
    """Return the paths of the settings files that shaped a tool's facts, and did not also lead to it."""
    settings = {config.document.path for config in files if config.holds_settings}
    return tuple(sorted(settings - {document.path for document in found_through}))
