"""The company's other sources of managed settings, beside the file that we write."""

from __future__ import annotations

import base64
from pathlib import Path
from typing import Any

from scanner.enforcement.environment import PolicyEnvironment, settings_in
from scanner.enforcement.row import DevicePolicy, EnforcedClient, ManagedFile, in_system_folders
from scanner.files.syntax import UnreadableError
from scanner.files.toml import TomlFile
from scanner.host.own_files import CLAUDE_DROP_IN

CLAUDE_FILE = in_system_folders(("claude-code", "ClaudeCode", "Program Files/ClaudeCode"), CLAUDE_DROP_IN, own=True)
CLAUDE_POLICY = DevicePolicy("com.anthropic.claudecode", "ClaudeCode")
CODEX_POLICY = DevicePolicy("com.openai.codex")
# The older form of Codex's managed settings.
CODEX_MANAGED_CONFIG = ManagedFile("etc/codex/managed_config.toml")
GEMINI_FOLDERS = ("gemini-cli", "GeminiCli", "ProgramData/gemini-cli")


def company_sources(environment: PolicyEnvironment, row: EnforcedClient) -> list[dict[str, Any]]:
    """Read what the company has in a client's managed file, and in its device policy for each user."""
    in_file = [environment.company_settings(file)] if (file := row.file.get(environment.os)) else []
    return in_file + [environment.device_policy(row.device_policy, user) for user in environment.homes]


def claude_sources(environment: PolicyEnvironment) -> list[dict[str, Any]]:
    """Read the managed settings of Claude Code that only an administrator can write, apart from our drop-in.

    A list of ours cannot widen one from Claude's admin console, and any user can forge the cache of those.
    """
    on_devices = (_claude_device_settings(environment, user) for user in environment.homes)
    return [claude_main_file(environment), *claude_drop_ins(environment).values(), *on_devices]


def claude_main_file(environment: PolicyEnvironment) -> dict[str, Any]:
    return settings_in((environment.root / CLAUDE_FILE[environment.os].path).parent.with_name("managed-settings.json"))


def claude_drop_ins(environment: PolicyEnvironment) -> dict[str, dict[str, Any]]:
    return environment.other_drop_ins(CLAUDE_FILE[environment.os], "[!.]*.json")


def claude_stronger_sources(environment: PolicyEnvironment, user: str) -> dict[str, dict[str, Any]]:
    """Read the sources that outrank the files and set anything, strongest first, by what a message calls them."""
    home, moved = environment.homes.get(user), environment.laptop.environment.get("CLAUDE_CONFIG_DIR")
    remote = settings_in((Path(moved) if moved else home / ".claude") / "remote-settings.json") if home else {}
    sources = {
        "Settings from Claude's admin console": remote,
        "A device manager's settings": _claude_device_settings(environment, user),
    }
    return {name: each for name, each in sources.items() if set(each) - {"$schema"}}


def _claude_device_settings(environment: PolicyEnvironment, user: str) -> dict[str, Any]:
    policy = environment.device_policy(CLAUDE_POLICY, user)
    settings = policy.get("Settings") if environment.os == "windows" else policy
    return settings if isinstance(settings, dict) else {}


def codex_device_requirements(environment: PolicyEnvironment, user: str) -> object:
    """Read the requirements that a device manager sets for Codex, or return None if they cannot be read."""
    policy = environment.device_policy(CODEX_POLICY, user)
    try:
        return TomlFile(base64.b64decode(policy.get("requirements_toml_base64", "")).decode()).value
    except (ValueError, TypeError, UnreadableError):
        return None


def gemini_sources(environment: PolicyEnvironment, file: ManagedFile) -> list[dict[str, Any]]:
    """Read what the company has in Gemini CLI's system settings, and in the defaults beside them."""
    defaults = (environment.root / file.path).with_name("system-defaults.json")
    return [environment.company_settings(file), settings_in(defaults)]
