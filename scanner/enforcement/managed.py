"""Where each client keeps its managed settings, and how it takes a hook."""

from __future__ import annotations

from typing import Any, NamedTuple

from scanner.enforcement.additions import Addition, Keys, list_item
from scanner.host.own_files import CHROMIUM_DROP_IN, CHROMIUM_POLICIES, CLAUDE_DROP_IN

# The top-level keys that `registration` adds to.
HOOK_KEYS = ("hooks", "features")

_HOOK_SECONDS = 5


class ManagedFile(NamedTuple):
    # Beneath the root.
    path: str
    # A drop-in that is wholly ours. Any other file is the company's, and we only add to it.
    own: bool = False
    seeds: tuple[tuple[Keys, Any], ...] = ()
    # A top-level key whose value may be JSON inside a string.
    embedded: str = ""

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


def _everywhere(folders: tuple[str, str, str], name: str, **details: Any) -> dict[str, ManagedFile]:
    linux, macos, windows = folders
    paths = {"linux": f"etc/{linux}", "macos": f"Library/Application Support/{macos}", "windows": windows}
    return {os: ManagedFile(f"{folder}/{name}", **details) for os, folder in paths.items()}


_CLAUDE = ("claude-code", "ClaudeCode", "Program Files/ClaudeCode")
_COPILOT = ("github-copilot", "GitHubCopilot", "Program Files/GitHubCopilot")
_CURSOR = ("cursor", "Cursor", "ProgramData/Cursor")
_GEMINI = ("gemini-cli", "GeminiCli", "ProgramData/gemini-cli")

# By the name of the settings, then the operating system.
FILES = {
    "claude-code": _everywhere(_CLAUDE, CLAUDE_DROP_IN, own=True),
    "copilot-cli": _everywhere(_COPILOT, "managed-settings.json"),
    "codex": {
        **dict.fromkeys(("linux", "macos"), ManagedFile("etc/codex/requirements.toml")),
        "windows": ManagedFile("ProgramData/OpenAI/Codex/requirements.toml"),
    },
    "gemini-cli": _everywhere(_GEMINI, "settings.json"),
    "gemini-policy": _everywhere(_GEMINI, "policies/90-fleetlens.toml", own=True),
    "cursor": _everywhere(_CURSOR, "hooks.json", seeds=(((), {"version": 1}),)),
    "vscode": {
        # The list blocks whatever it does not name, so one that we start must allow the rest.
        "linux": ManagedFile(
            "etc/vscode/policy.json", seeds=((("AllowedExtensions",), {"*": True}),), embedded="AllowedExtensions"
        )
    },
    **{
        browser: {"linux": ManagedFile(f"{folder}/{CHROMIUM_DROP_IN}", own=True)}
        for browser, folder in CHROMIUM_POLICIES.items()
    },
    "firefox": {"linux": ManagedFile("etc/firefox/policies/policies.json")},
}


def files_on(os: str) -> list[ManagedFile]:
    return [by_os[os] for by_os in FILES.values() if os in by_os]


def settings_for(client: str, kind: str) -> str:
    """VS Code takes all but its list of extensions from Copilot's file."""
    return "copilot-cli" if client == "vscode" and kind != "ide_extension" else client


def registration(client: str, command: str) -> tuple[Addition, ...]:
    if client == "cursor":
        return (list_item("hooks.beforeMCPExecution", {"command": command, "timeout": _HOOK_SECONDS}),)
    event, matcher, timeout = {
        "claude-code": ("PreToolUse", "^(mcp__.*|Skill|Agent|Task)$", _HOOK_SECONDS),
        "codex": ("PreToolUse", "mcp__.*", _HOOK_SECONDS),
        "gemini-cli": ("BeforeTool", "mcp_.*|activate_skill|invoke_agent", _HOOK_SECONDS * 1000),
    }[client]
    hook = list_item(
        f"hooks.{event}", {"matcher": matcher, "hooks": [{"type": "command", "command": command, "timeout": timeout}]}
    )
    # Codex has no deny list, and without this a user could switch the hook off.
    return (hook, Addition(("features", "hooks"), True)) if client == "codex" else (hook,)
