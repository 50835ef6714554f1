"""Claude Code, whose rules go into a drop-in of our own beside the company's managed settings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scanner.enforcement import sources
from scanner.enforcement.additions import Addition, holds, list_item
from scanner.enforcement.clients.conventions import (
    DENY_LAUNCH,
    DENY_SERVER,
    DISABLE_PLUGIN,
    SWITCHED_ON,
    is_switched_on,
)
from scanner.enforcement.environment import PolicyEnvironment
from scanner.enforcement.guardrails import plugins, safe_settings
from scanner.enforcement.names import if_matching, plugin_label, server_names, tool_type_of
from scanner.enforcement.row import (
    HOOKS_ARE_OFF,
    Block,
    EnforcedClient,
    HookProtocol,
    command_hook,
)
from scanner.enforcement.servers import by_launch

if TYPE_CHECKING:
    from scanner.enforcement.rules import EnforcementRule
    from scanner.report import Tool

_DENIED = "The client's managed settings deny it."
# Nothing in these is a wildcard, a separator or a bracket in a permission rule.
_WORD = r"[^\W_][\w.:-]*"
_WORDS = rf"{_WORD}(?: {_WORD})*"


def _deny_skill(name: str) -> Iterator[Addition]:
    """Deny a skill to the model, and hide the user's own `/name`. Hiding does not reach a plugin's skills."""
    yield list_item("permissions.deny", f"Skill({name})")
    yield list_item("permissions.deny", f"Skill({name} *)")
    if ":" not in name:
        yield Addition(("skillOverrides", name), "off")


def _names(tool: Tool, client: str, environment: PolicyEnvironment) -> Iterator[str]:
    """Name a tool under both of its plugin's names: the manifest's need not be the marketplace's."""
    listed = plugin_label(tool)
    declared = listed and _declared_plugin_name(tool, environment)
    for plugin in (declared, listed) if declared else (listed,):
        yield from server_names(tool, client, plugin) if tool.kind == "mcp_server" else _prompt_names(tool, plugin)


def _declared_plugin_name(tool: Tool, environment: PolicyEnvironment) -> str:
    """Return the name in the manifest of the plugin that holds a tool's file."""
    home, path = environment.homes.get(tool.user), tool.source.path
    for folder in (home / path[2:] if home and path.startswith("~/") else Path(path)).parents:
        if folder == home or not folder.is_absolute():
            break
        if isinstance(name := environment.cached_settings(folder / ".claude-plugin/plugin.json").get("name"), str):
            return name if re.fullmatch(r"[^\W_][\w.-]{0,99}", name) else ""
    return ""


def _prompt_names(tool: Tool, plugin: str) -> tuple[str, ...]:
    """Name a skill, subagent or command."""
    tool_type, prefix = tool_type_of(tool.kind, tool.identity), f"{plugin}:" if plugin else ""
    declared = prefix + tool.name
    if plugin and tool_type == "subagent":
        # A plugin's subagent has its subfolders in its name. A marketplace, too, can be called `agents`.
        _, is_beneath, inside = tool.source.path.rpartition("/agents/")
        scoped = ":".join((plugin, *inside.split("/")[:-1], tool.name))
        if is_beneath and scoped != declared:
            by_folders = if_matching(_WORDS, scoped)
            return by_folders and (*by_folders, *if_matching(_WORDS, declared))
    if tool_type != "skill":
        return if_matching(_WORDS, declared)
    # A skill answers to its folder's name and, in some versions, to the one that it declares.
    by_folder = if_matching(_WORD, prefix + tool.source.path.rpartition("/")[0].rpartition("/")[2])
    return by_folder and (*by_folder, *if_matching(_WORD, declared))


def _override(rule: EnforcementRule, _settings: dict[str, Any], environment: PolicyEnvironment) -> str:
    """Say what outranks our drop-in. The strongest source that sets anything is the only one, unless it merges."""
    stronger, file = sources.claude_stronger_sources(environment, rule.target.user), CLAUDE_CODE.file[environment.os]
    for name, top in list(stronger.items())[:1]:
        if top.get("managedSourcesBehavior") != "merge" and not all(holds(top, each) for each in rule.additions):
            return f'{name} replace the managed files. Set "managedSourcesBehavior": "merge" there.'
    drop_ins = sources.claude_drop_ins(environment)
    later = [*(each for name, each in drop_ins.items() if name > file.name), *stronger.values()]
    if any(is_switched_on(rule, each) for each in later):
        return SWITCHED_ON
    weakest_first = (sources.claude_main_file(environment), *drop_ins.values(), *reversed(stronger.values()))
    merged = {key: value for each in weakest_first for key, value in each.items()}
    if merged.get("policyHelper"):
        return "The output of the company's policy helper replaces the managed files."
    return HOOKS_ARE_OFF if rule.hooks and merged.get("disableAllHooks") is True else ""


CLAUDE_CODE: EnforcedClient = EnforcedClient(
    "claude-code",
    file=sources.CLAUDE_FILE,
    blocks={
        "mcp_server": DENY_SERVER,
        "skill": Block(_DENIED, _deny_skill),
        "subagent": Block(_DENIED, lambda name: [list_item("permissions.deny", f"Agent({name})")]),
        "plugin": DISABLE_PLUGIN,
    },
    block_by_launch=DENY_LAUNCH,
    hook=HookProtocol(
        registration=lambda command: [command_hook("PreToolUse", "^(mcp__.*|Skill|Agent|Task)$", command)],
        warns=("mcp_server", "skill", "subagent"),
        at_start=lambda command: command_hook("SessionStart", "startup", command),
        tool_prefixes=lambda server: [f"mcp__{re.sub(r'[^A-Za-z0-9_-]', '_', server)}__"],
    ),
    guardrails={"mcp_server": by_launch.CLAUDE_CODE, **plugins.CLAUDE_CODE, **safe_settings.CLAUDE_CODE},
    names=_names,
    override=_override,
    device_policy=sources.CLAUDE_POLICY,
)
