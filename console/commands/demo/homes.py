"""The files in a generated laptop's home."""

import json
import plistlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any

from console.commands.demo.tools import PRODUCTION_DATABASE, Files, ServerEntry, choose_servers, extra_files

_HOMES = {"macos": "/Users/{user}", "linux": "/home/{user}", "windows": "C:/Users/{user}"}
_APP_FOLDERS = {"macos": "Library/Application Support", "linux": ".config", "windows": "AppData/Roaming"}
_REPORTS_SERVER = {"command": "bash", "args": ["-c", "cd /opt/reports && ./serve --stdio"]}


@dataclass(frozen=True)
class Habits:
    """How one person sets up their laptop. The same habits always give the same files."""

    seed: int
    os: str
    user: str
    clients: tuple[str, ...]
    carelessness: float
    has_broken_file: bool = False
    reaches_production: bool = False


@dataclass
class _ClientSetup:
    habits: Habits
    random: Random
    servers: dict[str, ServerEntry]

    def careless(self, likelihood: float) -> bool:
        return self.random.random() < self.habits.carelessness * likelihood


def home_files(habits: Habits) -> dict[str, bytes]:
    files: Files = {}
    for client in habits.clients:
        random = Random(f"{habits.seed} {client}")
        servers = choose_servers(random, _HOMES[habits.os].format(user=habits.user), habits.carelessness)
        if habits.reaches_production:
            servers["orders"] = PRODUCTION_DATABASE
        if habits.os == "windows":
            servers = {name: _through_cmd(entry) for name, entry in servers.items()}
        files |= _CLIENTS[client](_ClientSetup(habits, random, servers))
    files |= extra_files(Random(habits.seed), habits.os, habits.clients, habits.carelessness)
    contents = {path: _encoded(content) for path, content in files.items()}
    if habits.has_broken_file and contents:
        first = next(iter(contents))
        contents[first] = contents[first].replace(b"=" if first.endswith(".toml") else b":", b" ", 1)
    return contents


def _encoded(content: Any) -> bytes:
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content, indent=2)).encode()


def _through_cmd(entry: ServerEntry) -> ServerEntry:
    if entry.get("command") != "npx":
        return entry
    return entry | {"command": "cmd", "args": ["/c", "npx", *entry["args"]]}


def _claude_code(setup: _ClientSetup) -> Files:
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


def _claude_desktop(setup: _ClientSetup) -> Files:
    local = {name: entry for name, entry in setup.servers.items() if "command" in entry}
    return {f"{_APP_FOLDERS[setup.habits.os]}/Claude/claude_desktop_config.json": {"mcpServers": local}}


def _cursor(setup: _ClientSetup) -> Files:
    files: Files = {".cursor/mcp.json": {"mcpServers": setup.servers}}
    if setup.careless(0.3):
        files[".cursor/permissions.json"] = {"mcpAllowlist": ["*:*"]}
    return files


def _vscode(setup: _ClientSetup) -> Files:
    folder = f"{_APP_FOLDERS[setup.habits.os]}/Code/User"
    settings = {"editor.formatOnSave": True, "chat.tools.global.autoApprove": setup.careless(0.3)}
    return {f"{folder}/mcp.json": {"servers": setup.servers}, f"{folder}/settings.json": settings}


def _codex(setup: _ClientSetup) -> Files:
    approval, sandbox = ("never", "danger-full-access") if setup.careless(0.4) else ("on-request", "workspace-write")
    lines = [f'approval_policy = "{approval}"', f'sandbox_mode = "{sandbox}"']
    for name, entry in setup.servers.items():
        lines += ["", f"[mcp_servers.{name}]"]
        lines += [f"{key} = {json.dumps(entry[key])}" for key in ("command", "args", "url") if key in entry]
        lines += [f"env.{variable} = {json.dumps(value)}" for variable, value in entry.get("env", {}).items()]
        lines += ["enabled = false"] if setup.random.random() < 0.2 else []
    return {".codex/config.toml": "\n".join(lines)}


def _gemini_cli(setup: _ClientSetup) -> Files:
    servers = {name: entry | {"trust": setup.careless(0.5)} for name, entry in setup.servers.items()}
    return {".gemini/settings.json": {"mcpServers": servers, "tools": {"sandbox": not setup.careless(3)}}}


def _goose(setup: _ClientSetup) -> Files:
    folder = "AppData/Roaming/Block/goose/config" if setup.habits.os == "windows" else ".config/goose"
    return {f"{folder}/config.yaml": f"GOOSE_MODE: {'auto' if setup.careless(1) else 'approve'}\n"}


def _openclaw(setup: _ClientSetup) -> Files:
    return {".openclaw/openclaw.json": {"gateway": {"bind": "lan" if setup.careless(2) else "loopback"}}}


def _ollama(setup: _ClientSetup) -> Files:
    return {".zshrc": "export OLLAMA_HOST=0.0.0.0\n"} if setup.careless(1) and setup.habits.os != "windows" else {}


def _application(name: str, bundle_id: str, setup: _ClientSetup) -> Files:
    bundle = {"CFBundleIdentifier": bundle_id, "CFBundleShortVersionString": "1.4.2"}
    by_os: dict[str, Files] = {
        "macos": {f"Applications/{name}.app/Contents/Info.plist": plistlib.dumps(bundle)},
        "windows": {f"AppData/Local/Programs/{name}/{name}.exe": b""},
    }
    return by_os.get(setup.habits.os, {})


_CLIENTS: dict[str, Callable[[_ClientSetup], Files]] = {
    "claude-code": _claude_code,
    "claude-desktop": _claude_desktop,
    "cursor": _cursor,
    "vscode": _vscode,
    "codex": _codex,
    "gemini-cli": _gemini_cli,
    "goose": _goose,
    "openclaw": _openclaw,
    "ollama": _ollama,
    "comet": partial(_application, "Comet", "ai.perplexity.comet"),
    "glean": partial(_application, "Glean", "com.example.glean"),
}
