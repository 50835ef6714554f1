"""Gemini CLI's extensions, which are its plugins. It has no marketplaces, and allows each by a pattern for its source."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from scanner.clients.gemini import gemini_files
from scanner.enforcement.guardrails.homes import Home
from scanner.enforcement.guardrails.marketplaces import is_plain_address, is_plain_folder
from scanner.files.document import text_at

if TYPE_CHECKING:
    from scanner.enforcement.guardrails.planner import GuardrailPlanner
    from scanner.report import Tool

_SLASH = r"[\\/]"
# Gemini CLI resolves an address as a path before it tests it, which gives `/working/folder/https:/host/repository`.
_BEFORE_THE_HOST = rf"^(?:\w:)?[^:]*{_SLASH}(?:(?:https|ssh):{_SLASH}+(?:[^\\/@]+@)?|git@)"


def remote_patterns(planner: GuardrailPlanner) -> set[str]:
    """Return a pattern for each approved repository. An extension's identity ends with its address."""
    ahead = (each for each in planner.decisions.guardrails.approvals if not (each.is_prefix or each.version))
    installed = (tool for _, tool in planner.approved("plugin", "gemini-cli"))
    identities = {each.identity for each in (*ahead, *installed) if each.identity.startswith("plugin:")}
    addresses = (identity.partition("@")[2] for identity in identities)
    return {_address_pattern(address) for address in addresses if is_plain_address(address)}


def local_patterns(planner: GuardrailPlanner) -> set[str]:
    """Return a pattern for the folder that each approved extension was copied or linked from."""
    folders = (_source(tool, planner) for _, tool in planner.approved("plugin", "gemini-cli") if tool.facts.side_loaded)
    # Gemini CLI would expand a variable.
    return {
        f"^{re.escape(folder)}$"
        for folder in folders
        if is_plain_folder(folder, planner.environment.os) and "$" not in folder
    }


def sources(planner: GuardrailPlanner) -> list[str]:
    """List where the approved extensions in use come from."""
    return [_source(tool, planner) for _, tool in planner.approved("plugin", "gemini-cli") if tool.enabled]


def admits(patterns: list[str], source: str) -> bool:
    return any(re.search(pattern, path) for pattern in patterns for path in (source, f"/{source.rstrip('/')}"))


def _source(tool: Tool, planner: GuardrailPlanner) -> str:
    """Return the source that an extension records, which is "" if it was put there by hand."""
    if tool.user not in planner.environment.homes:
        return ""
    home = Home(planner.environment, tool.user)
    folders = (
        each for each in home.matching(gemini_files("extensions/*")) if home.disk.label(each) == tool.source.path
    )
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
