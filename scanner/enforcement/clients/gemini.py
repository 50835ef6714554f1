"""Gemini CLI, whose rules go into its system settings, with a policy file as a backstop for servers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from scanner.enforcement.additions import Addition, holds, list_item, value_at
from scanner.enforcement.environment import PolicyEnvironment, settings_in
from scanner.enforcement.guardrails import plugins, safe_settings
from scanner.enforcement.names import if_literal, is_as_written, literal_names
from scanner.enforcement.row import (
    HOOK_TIMEOUT_SECONDS,
    HOOKS_ARE_OFF,
    ON_THE_DENY_LIST,
    SWITCHED_OFF,
    Block,
    EnforcedClient,
    HookProtocol,
    ManagedFile,
    command_hook,
    in_system_folders,
)
from scanner.enforcement.servers import gemini
from scanner.enforcement.sources import GEMINI_FOLDERS

if TYPE_CHECKING:
    from scanner.enforcement.rules import EnforcementRule
    from scanner.enforcement.targets import RuleTarget
    from scanner.report import Tool

_HOOKED_TOOLS = "mcp_.*|activate_skill|invoke_agent"


def _names(tool: Tool, client: str, _environment: PolicyEnvironment) -> list[str]:
    """Name a tool as Gemini does once it is loaded. A name with `$` would be expanded in the settings."""
    if tool.kind == "skill" and is_as_written(tool.name):
        names = if_literal(re.sub(r'[:\\/<>*?"|]', "-", tool.name))
    else:
        names = literal_names(tool, client)
    return [name for name in names if "$" not in name]


def _backstops(
    rule: EnforcementRule, spared: list[RuleTarget], environment: PolicyEnvironment
) -> Iterator[tuple[ManagedFile, Addition]]:
    """Deny a server's tools by policy too: a user can point Gemini at other settings, but not at other policies."""
    if rule.target.kind != "mcp_server":
        return
    name, os = rule.target.names[0], environment.os
    # Any file in the folder of policies would void these paths.
    own_paths = value_at(settings_in(environment.root / GEMINI_CLI.file[os].path), "adminPolicyPaths")
    # A policy may take the tools of `mail_eu` for those of `mail`.
    has_longer = any(each.startswith(f"{name.lower()}_") for other in spared for each in other.spellings())
    if re.fullmatch(r"[A-Za-z0-9-]+", name) and not (own_paths or has_longer):
        policy = {"toolName": "*", "mcpName": name, "decision": "deny", "priority": 999}
        yield GEMINI_CLI.backstop_file[os], list_item("rule", policy)


def _override(rule: EnforcementRule, system: dict[str, Any], environment: PolicyEnvironment) -> str:
    """Say whether the company's settings or the user's switch our hook off, or the user's shell a guardrail."""
    if rule.guardrail and environment.laptop.environment.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH"):
        return "`GEMINI_CLI_SYSTEM_SETTINGS_PATH` points the client at other settings."
    if not rule.hooks:
        return ""
    disabling = list_item("hooksConfig.disabled", environment.hook_command(GEMINI_CLI.id))
    pinned = value_at(system, "hooksConfig", "enabled")
    if pinned is False or holds(system, disabling):
        return HOOKS_ARE_OFF
    home = environment.homes.get(rule.target.user)
    users = settings_in(home / ".gemini/settings.json") if home else {}
    is_off = (pinned is None and value_at(users, "hooksConfig", "enabled") is False) or holds(users, disabling)
    return "The user's settings switch the hook off." if is_off else ""


GEMINI_CLI: EnforcedClient = EnforcedClient(
    "gemini-cli",
    file=in_system_folders(GEMINI_FOLDERS, "settings.json"),
    blocks={
        "mcp_server": Block(ON_THE_DENY_LIST, lambda name: [list_item("mcp.excluded", name)]),
        "skill": Block(SWITCHED_OFF, lambda name: [list_item("skills.disabled", name)]),
        "subagent": Block(SWITCHED_OFF, lambda name: [Addition(("agents", "overrides", name, "enabled"), False)]),
    },
    limits={
        "plugin": (
            "Gemini CLI has no deny list of extensions. Its allow list stops one where plugins are kept to what is "
            "approved."
        )
    },
    hook=HookProtocol(
        registration=lambda command: [command_hook("BeforeTool", _HOOKED_TOOLS, command, HOOK_TIMEOUT_SECONDS * 1000)],
        denial=lambda message: {"systemMessage": message, "decision": "deny", "reason": message},
        warns=("mcp_server", "skill", "subagent"),
        at_start=lambda command: command_hook("SessionStart", "startup", command, HOOK_TIMEOUT_SECONDS * 1000),
    ),
    guardrails={"mcp_server": gemini.GEMINI_CLI, **plugins.GEMINI_CLI, **safe_settings.GEMINI_CLI},
    names=_names,
    backstops=_backstops,
    backstop_file=in_system_folders(GEMINI_FOLDERS, "policies/90-fleetlens.toml", own=True),
    override=_override,
)
