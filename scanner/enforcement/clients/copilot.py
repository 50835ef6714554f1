"""Copilot CLI, and VS Code, which takes all but its list of extensions from Copilot's managed settings."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from scanner.enforcement.additions import Addition, holds, list_item, value_at
from scanner.enforcement.clients.conventions import (
    DENY_LAUNCH,
    DENY_LIST,
    DENY_SERVER,
    DISABLE_PLUGIN,
    SWITCHED_ON,
    is_switched_on,
)
from scanner.enforcement.guardrails import extensions, plugins, safe_settings
from scanner.enforcement.row import (
    Block,
    DevicePolicy,
    EnforcedClient,
    HookProtocol,
    ManagedFile,
    in_system_folders,
    permission_denial,
)
from scanner.enforcement.servers import by_launch

if TYPE_CHECKING:
    from scanner.enforcement.environment import PolicyEnvironment
    from scanner.enforcement.rules import EnforcementRule
    from scanner.enforcement.targets import RuleTarget

_UNVERIFIABLE = "A deny list in Copilot's settings on GitHub would replace it, and cannot be read on the laptop."


def _tool_prefixes(server: str) -> list[str]:
    ascii_name = server if server.isascii() else f"xn--{server.encode('punycode').decode()}"
    return [f"{re.sub(r'[^A-Za-z0-9_-]', '-', ascii_name)}-"]


def _cli_override(rule: EnforcementRule, _settings: dict[str, Any], environment: PolicyEnvironment) -> str:
    device = environment.device_policy(COPILOT_CLI.device_policy, rule.target.user)
    return SWITCHED_ON if is_switched_on(rule, device) else ""


def _vscode_override(rule: EnforcementRule, _settings: dict[str, Any], environment: PolicyEnvironment) -> str:
    """Say what replaces the file's deny list. VS Code takes each key whole from the strongest source that has it."""
    if rule.target.kind != "mcp_server" or rule.guardrail:
        return ""
    place, user = COPILOT_CLI.device_policy, rule.target.user
    if DENY_LIST in (device := environment.device_policy(place, user)):
        source, policies = "A device manager's", [device]
    else:
        source, policies = "The user's own", environment.user_policies(place, user)
    if all(_denies(policy, rule.target) for policy in policies if DENY_LIST in policy):
        return ""
    return (
        f"{source} `{DENY_LIST}` for Copilot replaces the list in the file. Add the server there, or remove that key."
    )


def _denies(policy: dict[str, Any], target: RuleTarget) -> bool:
    entries = [*({"serverName": name} for name in target.names), *filter(None, [target.launch])]
    return any(holds(policy, list_item(DENY_LIST, entry)) for entry in entries)


COPILOT_CLI: EnforcedClient = EnforcedClient(
    "copilot-cli",
    file=in_system_folders(
        ("github-copilot", "GitHubCopilot", "Program Files/GitHubCopilot"), "managed-settings.json", max_bytes=65_536
    ),
    blocks={"mcp_server": DENY_SERVER, "plugin": DISABLE_PLUGIN},
    block_by_launch=DENY_LAUNCH,
    hook=HookProtocol(denial=permission_denial, tool_prefixes=_tool_prefixes),
    guardrails={"mcp_server": by_launch.COPILOT_CLI, **plugins.COPILOT_CLI, **safe_settings.COPILOT_CLI},
    side_effect=(
        "This takes a rule in Copilot's managed settings, and any rule there also turns off VS Code's built-in Claude "
        "and Codex agents."
    ),
    override=_cli_override,
    device_policy=DevicePolicy("com.github.copilot", "GitHubCopilot"),
)

VSCODE = EnforcedClient(
    "vscode",
    file={
        # The list blocks whatever it does not name, so one that we start must allow the rest.
        "linux": ManagedFile(
            "etc/vscode/policy.json", seeds=((("AllowedExtensions",), {"*": True}),), embedded="AllowedExtensions"
        )
    },
    blocks={
        "mcp_server": DENY_SERVER._replace(detail=f"{DENY_SERVER.detail} {_UNVERIFIABLE}"),
        "ide_extension": Block(
            "The editor's policy disables it.", lambda name: [Addition(("AllowedExtensions", name), False)]
        ),
    },
    block_by_launch=DENY_LAUNCH._replace(detail=f"{DENY_LAUNCH.detail} {_UNVERIFIABLE}"),
    guardrails={"mcp_server": by_launch.VSCODE, **extensions.VSCODE, **plugins.VSCODE, **safe_settings.VSCODE},
    shares_file_of=COPILOT_CLI,
    extension_id=r"pkg:vscode-extension/([a-z0-9][\w-]*)/([a-z0-9][\w.-]*)",
    override=_vscode_override,
    device_policy=DevicePolicy(
        "com.microsoft.VSCode",
        r"Microsoft\VSCode",
        blocks_extension=lambda policy, name, os: value_at(policy, "AllowedExtensions", name) is False,
    ),
)
