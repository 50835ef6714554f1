"""The files in a generated laptop's home."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

from console.demo.servers import Entry, choose_servers

_HOMES = {"macos": "/Users/{user}", "linux": "/home/{user}", "windows": "C:/Users/{user}"}
_APP_FOLDERS = {"macos": "Library/Application Support", "linux": ".config", "windows": "AppData/Roaming"}
_REPORTS_SERVER = {"command": "bash", "args": ["-c", "cd /opt/reports && ./serve --stdio"]}

Files = dict[str, Any]


@dataclass(frozen=True)
class Habits:
    """A laptop's files follow from these alone, so the same habits give the same files."""

    seed: int
    os: str
    user: str
    clients: tuple[str, ...]
    carelessness: float
    has_broken_file: bool = False


@dataclass
class _Setup:
    habits: Habits
    random: Random
    servers: dict[str, Entry]

    def careless(self, likelihood: float) -> bool:
        return self.random.random() < self.habits.carelessness * likelihood


def home_files(habits: Habits) -> dict[str, str]:
    files: Files = {}
    for client in habits.clients:
        random = Random(f"{habits.seed} {client}")
        servers = choose_servers(random, _HOMES[habits.os].format(user=habits.user), habits.carelessness)
        if habits.os == "windows":
            servers = {name: _through_cmd(entry) for name, entry in servers.items()}
        files |= _CLIENTS[client](_Setup(habits, random, servers))
    texts = {path: text if isinstance(text, str) else json.dumps(text, indent=2) for path, text in files.items()}
    if habits.has_broken_file and texts:
        first = next(iter(texts))
        texts[first] = texts[first].replace("=" if first.endswith(".toml") else ":", " ", 1)
    return texts


def _through_cmd(entry: Entry) -> Entry:
    if entry.get("command") != "npx":
        return entry
    return entry | {"command": "cmd", "args": ["/c", "npx", *entry["args"]]}


def _claude_code(setup: _Setup) -> Files:
    allowed = ["Bash(npm test)", *(["Bash(python:*)", "WebFetch"] if setup.careless(1) else [])]
    mode = "bypassPermissions" if setup.careless(0.3) else "acceptEdits" if setup.careless(1) else "default"
    settings: dict[str, Any] = {"permissions": {"defaultMode": mode, "allow": allowed, "deny": ["Read(./.env)"]}}
    if setup.careless(0.6):
        settings["enableAllProjectMcpServers"] = True
    if not setup.careless(3):
        settings["sandbox"] = {"enabled": True}
    files: Files = {".claude.json": {"mcpServers": setup.servers}, ".claude/settings.json": settings}
    if setup.random.random() < 0.15:
        files["code/shop/.mcp.json"] = {"mcpServers": {"reports": _REPORTS_SERVER}}
    return files


def _claude_desktop(setup: _Setup) -> Files:
    local = {name: entry for name, entry in setup.servers.items() if "command" in entry}
    return {f"{_APP_FOLDERS[setup.habits.os]}/Claude/claude_desktop_config.json": {"mcpServers": local}}


def _cursor(setup: _Setup) -> Files:
    files: Files = {".cursor/mcp.json": {"mcpServers": setup.servers}}
    if setup.careless(0.3):
        files[".cursor/permissions.json"] = {"mcpAllowlist": ["*:*"]}
    return files


def _vscode(setup: _Setup) -> Files:
    folder = f"{_APP_FOLDERS[setup.habits.os]}/Code/User"
    settings = {"editor.formatOnSave": True, "chat.tools.global.autoApprove": setup.careless(0.3)}
    return {f"{folder}/mcp.json": {"servers": setup.servers}, f"{folder}/settings.json": settings}


def _codex(setup: _Setup) -> Files:
    approval, sandbox = ("never", "danger-full-access") if setup.careless(0.4) else ("on-request", "workspace-write")
    lines = [f'approval_policy = "{approval}"', f'sandbox_mode = "{sandbox}"']
    for name, entry in setup.servers.items():
        lines += ["", f"[mcp_servers.{name}]"]
        lines += [f"{key} = {json.dumps(entry[key])}" for key in ("command", "args", "url") if key in entry]
        lines += [f"env.{variable} = {json.dumps(value)}" for variable, value in entry.get("env", {}).items()]
        lines += ["enabled = false"] if setup.random.random() < 0.2 else []
    return {".codex/config.toml": "\n".join(lines)}


def _gemini_cli(setup: _Setup) -> Files:
    servers = {name: entry | {"trust": setup.careless(0.5)} for name, entry in setup.servers.items()}
    return {".gemini/settings.json": {"mcpServers": servers, "tools": {"sandbox": not setup.careless(3)}}}


_CLIENTS: dict[str, Callable[[_Setup], Files]] = {
    "claude-code": _claude_code,
    "claude-desktop": _claude_desktop,
    "cursor": _cursor,
    "vscode": _vscode,
    "codex": _codex,
    "gemini-cli": _gemini_cli,
}
