"""Whether a decision can be enforced in a client, as its row tells. The console asks this too, for its previews."""

from __future__ import annotations

from typing import NamedTuple

from scanner.clients import CLIENTS
from scanner.decisions import ALLOW, BLOCK, WARN
from scanner.enforcement.clients import enforced_client
from scanner.enforcement.clients.browsers import CHROMIUM_FAMILY
from scanner.enforcement.guardrails.safe_settings import SAFE_SETTINGS
from scanner.enforcement.names import tool_type_of

CHROMIUM_BROWSERS = tuple(browser.id for browser in CHROMIUM_FAMILY)

_BY_DEVICE_MANAGER = "On {}, only a device manager can set this policy. Deploy the {} that the console exports."
_NO_BLOCK = "No managed setting is known that blocks this kind of tool in this client."
_EXPORTS = {"macos": ("macOS", "profile"), "windows": ("Windows", ".reg file")}


class Support(NamedTuple):
    enforceable: bool
    # How, or why not.
    detail: str


def support(kind: str, client: str, os: str, action: str, identity: str = "") -> Support:
    """Tell whether and how a client enforces an action on a kind of tool.

    `identity` tells an agent tool's type. Without it, the answer is that for the type that fares best.
    """
    if action == ALLOW:
        return Support(True, "An allowed tool needs no rule.")
    row = enforced_client(client)
    tool_types = ("subagent", "plugin") if kind == "agent_tool" and not identity else (tool_type_of(kind, identity),)
    if action == WARN:
        if any(tool_type in row.hook.warns for tool_type in tool_types):
            return Support(True, "A managed hook shows the warning when the agent uses it.")
        return Support(False, "This client has no way to show a warning for this kind of tool.")
    block = next((row.blocks[tool_type] for tool_type in tool_types if tool_type in row.blocks), None)
    if block is None:
        return Support(False, row.limit(tool_types[0]) or _NO_BLOCK)
    if needs_device_manager(kind, client, os):
        return Support(False, _BY_DEVICE_MANAGER.format(*_EXPORTS[os]))
    if block.file and os not in block.file:
        return Support(False, row.limit(tool_types[0]) or _NO_BLOCK)
    return Support(True, block.detail)


def guardrail_support(name: str, client: str, os: str) -> Support:
    """Tell whether and how a client applies a guardrail."""
    row = enforced_client(client)
    guardrail, is_enforceable = row.guardrails.get(name), row.guardrail_file(name, os) is not None
    if guardrail and (is_enforceable or guardrail.plan is None):
        return Support(is_enforceable, guardrail.detail)
    if guardrail and os in _EXPORTS:
        return Support(False, _BY_DEVICE_MANAGER.format(*_EXPORTS[os]))
    return Support(False, row.limit(name) or "No managed setting is known that does this in this client.")


def concerns(name: str, client: str) -> bool:
    """Tell whether a guardrail matters in a client or a browser, even while that has no tool of its type."""
    row = next((each for each in CLIENTS if each.id == client), None)
    if name in SAFE_SETTINGS:
        return row is not None and SAFE_SETTINGS[name].concerns(row)
    takes_servers = name == "mcp_server" and row is not None and any(file.servers for file in row.files)
    return takes_servers or name in enforced_client(client).guardrails


def side_effect(kind: str, client: str, os: str, action: str, identity: str) -> str:
    """Say what else a rule takes from the laptop's user, or return "" if nothing."""
    is_written = action == BLOCK and support(kind, client, os, action, identity).enforceable
    return enforced_client(client).file_owner(kind).side_effect if is_written else ""


def needs_device_manager(kind: str, client: str, os: str) -> bool:
    """Tell whether a block works only through the profile or .reg file that the console exports."""
    return kind.endswith("_extension") and kind in enforced_client(client).blocks and os in _EXPORTS
