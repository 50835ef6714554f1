"""Codex, which has no deny list, so our hook refuses a blocked server's calls."""

from __future__ import annotations

import hashlib
import re
from typing import TYPE_CHECKING, Any

from scanner.enforcement import sources
from scanner.enforcement.additions import Addition, value_at
from scanner.enforcement.guardrails import plugins, safe_settings
from scanner.enforcement.names import literal_names
from scanner.enforcement.row import BLOCK_BY_HOOK, EnforcedClient, HookProtocol, ManagedFile, command_hook
from scanner.enforcement.servers import codex

if TYPE_CHECKING:
    from scanner.enforcement.environment import PolicyEnvironment
    from scanner.enforcement.rules import EnforcementRule
    from scanner.report import Tool

# Codex shortens a longer name in a call, where the hook would not know it.
_LONGEST_SERVER_NAME = 78


def _registration(command: str) -> tuple[Addition, ...]:
    """Register the hook, and pin the feature that runs it: a user could otherwise switch it off."""
    return command_hook("PreToolUse", "mcp__.*", command), Addition(("features", "hooks"), True)


def _spelling(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]", "_", name)


def _tool_prefixes(server: str) -> list[str]:
    """List a server's plain prefix, and the one with a hash that Codex uses when two servers are spelt alike."""
    digest = hashlib.sha1(f"{server}\0{server}\0".encode(errors="replace"), usedforsecurity=False)
    return [f"mcp__{_spelling(server)}__", f"mcp__{_spelling(server)}_{digest.hexdigest()[:12]}__"]


def _names(tool: Tool, client: str, _environment: PolicyEnvironment) -> tuple[str, ...]:
    return literal_names(tool, client) if len(tool.name) <= _LONGEST_SERVER_NAME else ()


def _override(rule: EnforcementRule, _settings: dict[str, Any], environment: PolicyEnvironment) -> str:
    """Say whether a device manager's requirements displace the hook."""
    if (requirements := sources.codex_device_requirements(environment, rule.target.user)) is None:
        return "A device manager's requirements outrank the file, and cannot be read."
    has_own_hooks = value_at(requirements, "hooks", "PreToolUse") is not None
    if rule.hooks and (has_own_hooks or value_at(requirements, "features", "hooks") is False):
        return "A device manager's requirements replace the hooks in the file."
    return ""


CODEX: EnforcedClient = EnforcedClient(
    "codex",
    file={
        **dict.fromkeys(("linux", "macos"), ManagedFile("etc/codex/requirements.toml")),
        "windows": ManagedFile("ProgramData/OpenAI/Codex/requirements.toml"),
    },
    blocks={"mcp_server": BLOCK_BY_HOOK, "plugin": plugins.CODEX_BLOCK},
    limits={"plugin": "On Windows, Codex takes a plugin's switch only from files that the user owns."},
    hook=HookProtocol(
        _registration,
        warns=("mcp_server",),
        at_start=lambda command: command_hook("SessionStart", "startup", command),
        tool_prefixes=_tool_prefixes,
        ambiguous_before="_",
    ),
    guardrails={"mcp_server": codex.CODEX, **plugins.CODEX, **safe_settings.CODEX},
    names=_names,
    spelling=_spelling,
    override=_override,
    device_policy=sources.CODEX_POLICY,
)
