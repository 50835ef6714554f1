"""Clients in which Fleetlens can write no rule, each with its reason and what an administrator can do instead."""

from __future__ import annotations

from typing import TYPE_CHECKING

from scanner.enforcement.environment import PolicyEnvironment
from scanner.enforcement.row import DevicePolicy, EnforcedClient, ManagedFile

if TYPE_CHECKING:
    from scanner.enforcement.targets import RuleTarget

_DESKTOP_ON_LINUX = ManagedFile("etc/claude-desktop/managed-settings.json")
_LOCAL_SERVERS, _EXTENSIONS = "isLocalDevMcpEnabled", "isDesktopExtensionEnabled"
_SWITCHES_BY_GUARDRAIL = {"mcp_server": (_LOCAL_SERVERS, _EXTENSIONS), "plugin": (_EXTENSIONS,)}


def _is_off_in_desktop(target: RuleTarget, environment: PolicyEnvironment) -> bool:
    """Tell whether the company has switched off all of a tool's kind. We never do: that stops approved tools too."""
    if environment.os != "linux":
        policy = environment.device_policy(CLAUDE_DESKTOP.device_policy, target.user)
    elif (policy := environment.company_settings(_DESKTOP_ON_LINUX)) and environment.files.flaw(_DESKTOP_ON_LINUX.path):
        return False
    if target.kind == "mcp_server" or target.tool_type == "plugin":
        switches: tuple[str, ...] = (_EXTENSIONS if "/Claude Extensions/" in target.path else _LOCAL_SERVERS,)
    else:
        switches = _SWITCHES_BY_GUARDRAIL.get(target.identity, ())
    # The registry has 0 for false, which is equal to it.
    return bool(switches) and all(policy.get(switch) in (False, "false") for switch in switches)


CLAUDE_DESKTOP: EnforcedClient = EnforcedClient(
    "claude-desktop",
    limits={
        "mcp_server": (
            "Claude Desktop's policy can stop all local servers, but not one. To stop all, approved ones too, set "
            f"`{_LOCAL_SERVERS}` and `{_EXTENSIONS}` to false in its device policy."
        ),
        "plugin": (
            f"Claude Desktop's policy can stop all extensions, but not one. Set `{_EXTENSIONS}` to false in its "
            "device policy, or use the extension allowlist in Claude's admin settings, which the laptop cannot see."
        ),
    },
    is_stopped_by_company=_is_off_in_desktop,
    device_policy=DevicePolicy("com.anthropic.claudefordesktop", "Claude"),
)

_CLINE_IS_REMOTE = "Cline takes no managed settings from the laptop."
CLINE = EnforcedClient(
    "cline",
    limits={
        "mcp_server": (
            f"{_CLINE_IS_REMOTE} List approved servers under `allowedMCPServers` in Cline's remote configuration, "
            "which needs its enterprise plan, or block its editor extension."
        ),
        "no-bypass": (
            f"{_CLINE_IS_REMOTE} Set `yoloModeAllowed` to false in Cline's remote configuration, which needs its "
            "enterprise plan."
        ),
        "*": f"{_CLINE_IS_REMOTE} You can block its editor extension as a whole.",
    },
)

ZED = EnforcedClient(
    "zed",
    limits={
        "*": (
            "Zed has no managed settings: its files are the user's and the project's. Zed Business's admin controls "
            "cover its hosted models, and not servers, skills or permissions."
        )
    },
)
