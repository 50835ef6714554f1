"""OpenCode, whose managed settings are merged over the user's key by key, so that they can switch a name off."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from scanner.enforcement.additions import Addition
from scanner.enforcement.clients.conventions import SWITCHED_ON, is_switched_on
from scanner.enforcement.environment import PolicyEnvironment, settings_in
from scanner.enforcement.names import if_literal
from scanner.enforcement.row import SWITCHED_OFF, Block, DevicePolicy, EnforcedClient, in_system_folders

if TYPE_CHECKING:
    from scanner.enforcement.rules import EnforcementRule
    from scanner.report import Tool

# A file of one of these names adjusts OpenCode's own agent, which a rule would switch off.
_OWN_AGENTS = {"build", "plan", "general", "explore", "compaction", "summary", "title"}
# Without it, OpenCode writes the line into any file that it may.
_SCHEMA = {"$schema": "https://opencode.ai/config.json"}


def _names(tool: Tool, _client: str, _environment: PolicyEnvironment) -> tuple[str, ...]:
    """Name a tool as it is written. OpenCode would expand `{env:…}` and `{file:…}` in the rule."""
    names = {tool.name}
    if tool.kind == "agent_tool":
        names.add(_path_among_agents(tool.source.path) or tool.name)
        if names & _OWN_AGENTS:
            return ()
    return tuple(sorted(names)) if all(if_literal(name) and "{" not in name for name in names) else ()


def _path_among_agents(path: str) -> str:
    """Return what a subagent in a subfolder is called if it declares no name, such as `review/style`."""
    inside = path.replace("/agent/", "/agents/").rpartition("/agents/")[2].removesuffix(".md")
    return inside if "/" in inside and not inside.startswith(("/", "~")) else ""


def _override(rule: EnforcementRule, _settings: dict[str, Any], environment: PolicyEnvironment) -> str:
    with_comments = settings_in(environment.root / f"{OPENCODE.file[environment.os].path}c")
    profile = environment.device_policy(OPENCODE.device_policy, rule.target.user)
    return SWITCHED_ON if any(is_switched_on(rule, each) for each in (with_comments, profile)) else ""


OPENCODE: EnforcedClient = EnforcedClient(
    "opencode",
    file=in_system_folders(("opencode", "opencode", "ProgramData/opencode"), "opencode.json", seeds=(((), _SCHEMA),)),
    blocks={
        "mcp_server": Block(
            "The client's managed settings switch it off, so it does not start.",
            lambda name: [Addition(("mcp", name, "enabled"), False)],
        ),
        "subagent": Block(SWITCHED_OFF, lambda name: [Addition(("agent", name, "disable"), True)]),
    },
    limits={
        "mcp_server": (
            "OpenCode has no allow list of servers. One that is not approved is switched off by name, from the scan "
            "that finds it."
        ),
        "skill": "OpenCode denies a skill only by a permission, and a user's own permissions can outrank managed ones.",
        "plugin": "OpenCode adds managed plugins to the user's, and has no setting that removes or limits them.",
        "no-bypass": "OpenCode cannot forbid `--auto`, and a user's own permissions can outrank managed ones.",
        "*": "OpenCode's managed settings have no key for this.",
    },
    names=_names,
    spelling=str,
    override=_override,
    device_policy=DevicePolicy("ai.opencode.managed"),
)
