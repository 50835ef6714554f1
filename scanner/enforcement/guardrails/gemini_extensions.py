"""The extensions of Gemini CLI, which has no marketplaces and allows each by a pattern for its source."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from scanner.clients.gemini import gemini_files
from scanner.decisions import InstallationRef
from scanner.enforcement.guardrails.homes import Home
from scanner.enforcement.guardrails.marketplaces import is_plain_address, is_plain_folder
from scanner.enforcement.names import tool_type_of
from scanner.files.document import text_at

if TYPE_CHECKING:
    from scanner.enforcement.guardrails.planner import GuardrailPlanner
    from scanner.report import Tool

_FOLDERS = gemini_files("extensions/*")
_SLASH = r"[\\/]"
# Gemini CLI resolves an address as a path before it tests it, which gives `/working/folder/https:/host/repository`.
_BEFORE_THE_HOST = rf"^(?:\w:)?[^:]*{_SLASH}(?:(?:https|ssh):{_SLASH}+(?:[^\\/@]+@)?|git@)"


class GeminiExtensions:
    def __init__(self, planner: GuardrailPlanner) -> None:
        self._environment, self._approvals = planner.environment, planner.decisions.guardrails.approvals
        self._approved = [tool for _, tool in planner.approved("plugin", "gemini-cli")]
        plugins = (tool for tool in planner.tools if tool_type_of(tool.kind, tool.identity) == "plugin")
        self._installed = [tool for tool in plugins if "gemini-cli" in tool.clients]

    def remote_patterns(self) -> set[str]:
        """Return a pattern for each approved repository. An extension's identity ends with its address."""
        ahead = (each.identity for each in self._approvals if not (each.is_prefix or each.version))
        identities = (*ahead, *(tool.identity for tool in self._approved))
        addresses = (identity.partition("@")[2] for identity in identities if identity.startswith("plugin:"))
        return {_address_pattern(address) for address in addresses if is_plain_address(address)}

    def local_patterns(self) -> set[str]:
        """Return a pattern for the folder that each approved extension was copied or linked from."""
        folders = (self._source(tool) for tool in self._approved if tool.facts.side_loaded)
        # Gemini CLI would expand a variable.
        plain = (each for each in folders if is_plain_folder(each, self._environment.os) and "$" not in each)
        return {f"^{re.escape(folder)}$" for folder in plain}

    def admit_all_approved(self, patterns: Collection[str]) -> bool:
        return all(self._is_admitted(tool, patterns) for tool in self._approved if tool.enabled)

    def stopped_by(self, patterns: Collection[str]) -> list[InstallationRef]:
        stopped = (tool for tool in self._installed if not self._is_admitted(tool, patterns))
        return [InstallationRef(tool.user, tool.source.path, tool.name) for tool in stopped]

    def _is_admitted(self, tool: Tool, patterns: Collection[str]) -> bool:
        source = self._source(tool)
        as_tested = (source, f"/{source.rstrip('/')}") if source else ()
        return any(re.search(pattern, path) for pattern in patterns for path in as_tested)

    def _source(self, tool: Tool) -> str:
        """Return the source that an extension records. Without one, it loads under no list."""
        home = Home(self._environment, tool.user)
        folders = (each for each in home.matching(_FOLDERS) if home.disk.label(each) == tool.source.path)
        records = home.read(folder / ".gemini-extension-install.json" for folder in folders)
        source = text_at(records[0], "source") if records else ""
        # Gemini CLI follows links before it tests a folder.
        return os.path.realpath(source) if home.places.on_disk(source) else source


def _address_pattern(address: str) -> str:
    """Match an address with any login, and GitHub's in any case: a pattern there can have no flags."""
    host, _, path = address.partition("/")
    any_case = host == "github.com"
    letters = (f"[{each}{each.upper()}]" if any_case and each.islower() else re.escape(each) for each in path)
    return rf"{_BEFORE_THE_HOST}{re.escape(host)}[:\\/]{''.join(letters).replace('/', _SLASH)}(?:\.git)?$"
