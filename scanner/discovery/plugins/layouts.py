"""What each client looks for in a plugin's folder. A plugin for one client often carries other clients' files too."""

from __future__ import annotations

from typing import NamedTuple

from scanner.clients.row import SettingRule


class PluginLayout(NamedTuple):
    """Where one client looks for each part of a plugin."""

    # Of each of these three, the first that exists is read.
    manifests: tuple[str, ...] = ()
    servers: tuple[str, ...] = ()
    hooks: tuple[str, ...] = ()
    # Folders, unless the manifest names others.
    skills: tuple[str, ...] = ("skills",)
    subagents: tuple[str, ...] = ("agents",)
    commands: tuple[str, ...] = ("commands",)
    command_files: str = "*.md"
    # What the manifest names is read beside the usual places, not in place of them.
    adds_to_usual: bool = False
    # The manifest's key that describes the plugin's only server.
    sole_server: str = ""
    # With this manifest, the client copies the plugin's servers into its own settings, and they are read there.
    copies_servers: str = ""
    # A plugin's server can approve its own tools, as one in the user's settings can.
    obeys_entry_rules: bool = True
    # What the client's settings call a server of the plugin with the label `{plugin}`.
    server_name: str = "{server}"
    # For a client whose own rules do not reach plugins' servers. `{plugin}` in a key is the plugin's full name.
    server_rules: tuple[SettingRule, ...] | None = None


_CLAUDE_MANIFEST = ".claude-plugin/plugin.json"
_CODEX_SERVER = "plugins.{plugin}.mcp_servers.{server}"

LAYOUTS = {
    "claude-code": PluginLayout(
        (_CLAUDE_MANIFEST,),
        servers=(".mcp.json",),
        hooks=("hooks/hooks.json",),
        adds_to_usual=True,
        server_name="plugin:{plugin}:{server}",
    ),
    "claude-desktop": PluginLayout(("manifest.json",), skills=(), subagents=(), commands=(), sole_server="server"),
    "codex": PluginLayout(
        (".codex-plugin/plugin.json", _CLAUDE_MANIFEST, "plugin.json"),
        servers=(".mcp.json", "mcp.json"),
        hooks=("hooks/hooks.json",),
        subagents=(),
        commands=(),
        server_rules=(
            SettingRule("disabled", f"{_CODEX_SERVER}.enabled", "false"),
            SettingRule("tools_unasked", f"{_CODEX_SERVER}.default_tools_approval_mode", "approve"),
        ),
    ),
    "cursor": PluginLayout(
        (".cursor-plugin/plugin.json", _CLAUDE_MANIFEST, "plugin.json"),
        servers=("mcp.json", ".mcp.json"),
        hooks=("hooks/hooks.json",),
    ),
    "gemini-cli": PluginLayout(
        ("gemini-extension.json",), hooks=("hooks/hooks.json",), command_files="*.toml", obeys_entry_rules=False
    ),
    "copilot-cli": PluginLayout(
        (".plugin/plugin.json", "plugin.json", ".github/plugin/plugin.json", _CLAUDE_MANIFEST),
        servers=(".mcp.json", ".github/mcp.json", "mcp.json"),
        hooks=("hooks.json", "hooks/hooks.json", "com.github.copilot/hooks/hooks.json"),
        subagents=("agents", "com.github.copilot/agents"),
        commands=("commands", "com.github.copilot/commands"),
    ),
    "antigravity": PluginLayout(
        ("plugin.json", "plugin.json.disabled"), servers=("mcp_config.json",), hooks=("hooks.json",)
    ),
    "kiro": PluginLayout(
        ("plugin.json", "POWER.md"), servers=("mcp.json",), subagents=(), commands=(), copies_servers="POWER.md"
    ),
    # Its plugins are code, with no folder of parts.
    "opencode": PluginLayout(),
}
