"""What each client lets an administrator enforce. The server imports this too, so it stays a light table."""

from __future__ import annotations

from typing import NamedTuple

from scanner.decisions import ALLOW, BLOCK, WARN

CHROMIUM_BROWSERS = ("chrome", "chromium", "edge", "brave")
UNSEEN_BY_PROOF = "A deny list in Copilot's settings on GitHub would replace it, and cannot be read on the laptop."

_DENY_LIST = "It is on the deny list in the client's managed settings, so it does not start."
_HOOK = "A managed hook refuses its tool calls. Its process still starts."
_PERMISSION = "The client's managed settings deny it."
_SWITCHED_OFF = "The client's managed settings switch it off."

# By sort of tool, then client.
_BLOCKS = {
    "mcp_server": {
        **dict.fromkeys(("claude-code", "copilot-cli", "gemini-cli"), _DENY_LIST),
        "vscode": f"{_DENY_LIST} {UNSEEN_BY_PROOF}",
        **dict.fromkeys(("codex", "cursor"), _HOOK),
    },
    "skill": {"claude-code": _PERMISSION, "gemini-cli": _SWITCHED_OFF},
    "subagent": {"claude-code": _PERMISSION, "gemini-cli": _SWITCHED_OFF},
    "plugin": dict.fromkeys(("claude-code", "copilot-cli"), _SWITCHED_OFF),
    "ide_extension": {"vscode": "The editor's policy disables it."},
    "browser_extension": {
        **dict.fromkeys(CHROMIUM_BROWSERS, "The browser's policy disables it."),
        "firefox": "The browser's policy uninstalls it.",
    },
}
_WARNINGS = {
    "mcp_server": ("claude-code", "codex", "gemini-cli"),
    "skill": ("claude-code", "gemini-cli"),
    "subagent": ("claude-code", "gemini-cli"),
}
_BY_DEVICE_MANAGER = "On {}, only a device manager can set this policy. Deploy the {} that the console exports."
_COPILOT_SIDE_EFFECT = (
    "This block is written to Copilot's managed settings. Any managed Copilot setting also turns off VS Code's "
    "built-in Claude and Codex agents."
)
_EXPORTS = {"macos": ("macOS", "profile"), "windows": ("Windows", ".reg file")}


class Support(NamedTuple):
    enforceable: bool
    # How, or why not.
    detail: str


def support(kind: str, client: str, os: str, action: str, identity: str = "") -> Support:
    """`identity` tells an agent tool's sort. Without it, the answer is that for the sort that fares best."""
    if action == ALLOW:
        return Support(True, "An allowed tool needs no rule.")
    sorts = ("subagent", "plugin") if kind == "agent_tool" and not identity else (sort_of(kind, identity),)
    if action == WARN:
        if any(client in _WARNINGS.get(sort, ()) for sort in sorts):
            return Support(True, "A managed hook shows the warning when the agent uses it.")
        return Support(False, "This client has no way to show a warning for this kind of tool.")
    how = next((_BLOCKS[sort][client] for sort in sorts if client in _BLOCKS.get(sort, ())), None)
    if how is None:
        return Support(False, "No managed setting is known that blocks this kind of tool in this client.")
    if needs_device_manager(kind, client, os):
        return Support(False, _BY_DEVICE_MANAGER.format(*_EXPORTS[os]))
    return Support(True, how)


def side_effect(kind: str, client: str, os: str, action: str, identity: str) -> str:
    """What else the rule takes from the laptop's user, if anything."""
    is_in_copilots_file = client in ("copilot-cli", "vscode") and kind != "ide_extension" and action == BLOCK
    return (
        _COPILOT_SIDE_EFFECT if is_in_copilots_file and support(kind, client, os, action, identity).enforceable else ""
    )


def needs_device_manager(kind: str, client: str, os: str) -> bool:
    return kind.endswith("_extension") and client in _BLOCKS.get(kind, ()) and os in _EXPORTS


def sort_of(kind: str, identity: str) -> str:
    """The kind or, for an agent tool, `subagent`, `plugin`, `command` or `hook`."""
    return identity.partition(":")[0] if kind == "agent_tool" else kind
