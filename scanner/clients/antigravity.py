from scanner.clients.conventions import AGENTS_MD, DISABLED_TOOLS
from scanner.clients.gemini import GEMINI_INSTRUCTIONS
from scanner.clients.row import (
    SERVER_FILE_KEYS,
    TOP_LEVEL,
    Client,
    ConfigFile,
    InstallSigns,
    Memory,
    SettingRule,
    ToolListCache,
)
from scanner.clients.vscode import EDITOR_RULES, opened_projects, user_files


def _user(name: str) -> tuple[str, ...]:
    """Return a file's places: the shared folder, then the older ones of the editor and the command line."""
    return tuple(f"~/.gemini/{folder}/{name}" for folder in ("config", "antigravity", "antigravity-cli"))


def _project(name: str) -> tuple[str, ...]:
    return f"./.agents/{name}", f"./.agent/{name}"


def _allows(fact: str, pattern: str) -> SettingRule:
    return SettingRule(fact, "permissions.allow", pattern, unless=_taken_back(pattern))


def _taken_back(pattern: str) -> tuple[tuple[str, str], ...]:
    return ("permissions.deny", pattern), ("permissions.ask", pattern)


_USER_FOLDERS = ("APP/Antigravity/User", "APP/Antigravity IDE/User")
_ANY_COMMAND = r"command\(\*\)"

ANTIGRAVITY = Client(
    id="antigravity",
    name="Antigravity",
    files=(
        ConfigFile(_user("mcp_config.json"), servers=SERVER_FILE_KEYS),
        ConfigFile(_user("hooks.json"), hooks=TOP_LEVEL),
        ConfigFile(("~/.gemini/antigravity-cli/settings.json",), settings=True, projects="trustedWorkspaces"),
        ConfigFile(user_files("settings.json", _USER_FOLDERS), settings=True),
        *opened_projects(_USER_FOLDERS),
        ConfigFile(_project("mcp_config.json"), servers=SERVER_FILE_KEYS),
        ConfigFile(_project("hooks.json"), hooks=TOP_LEVEL, shared=True),
    ),
    installed=InstallSigns(programs=("agy",), apps=("Antigravity", "Antigravity IDE", "antigravity")),
    traces=("~/.gemini/antigravity*", "~/.gemini/config", "~/.antigravity", "APP/Antigravity*"),
    skills=(*_user("skills"), *_project("skills")),
    subagents=("~/.gemini/config/agents/**/*.md", *_project("agents/**/*.md")),
    commands=(*_user("global_workflows/*.md"), *_project("workflows/*.md")),
    memory=(AGENTS_MD, *GEMINI_INSTRUCTIONS, Memory("antigravity", "project-instructions", _project("rules/**/*.md"))),
    tool_lists=ToolListCache(
        tuple(f"~/.gemini/{folder}/mcp/*" for folder in ("antigravity", "antigravity-ide", "antigravity-cli")),
        tools_folder=".",
        instructions_file="instructions.md",
        plugin_server="{plugin}_{server}",
    ),
    extensions=("~/.antigravity/extensions", "~/.antigravity-ide/extensions", "~/.antigravity-server/extensions"),
    blind_spots=(
        "Only the command line's approval and sandbox settings are read. The editor keeps its own in `state.vscdb`, "
        "which holds logins and is not opened.",
        "A plugin counts as on unless its manifest has been renamed, and its files do not say where it came from.",
    ),
    sections=("permissions",),
    credentials_in="permissions",
    agent_rules=(
        SettingRule("approval_mode", "toolPermission", ".+"),
        SettingRule("approval_off", "toolPermission", "always-proceed"),
        _allows("edits_unasked", r"write_file\(\*\)"),
        _allows("shell_unasked", _ANY_COMMAND),
        _allows("web_unasked", r"read_url\(\*\)"),
        _allows("mcp_tools_unasked", r"mcp\(\*\)"),
        SettingRule("open_ended_commands", "permissions.allow", r"command\((.+)\)", unless=_taken_back(_ANY_COMMAND)),
        SettingRule("sandbox", "enableTerminalSandbox", gives="on"),
        SettingRule("sandbox", "enableTerminalSandbox", "false", gives="default-off"),
        *EDITOR_RULES,
    ),
    server_rules=(_allows("tools_unasked", r"mcp\({server}/\*\)"),),
    entry_rules=(DISABLED_TOOLS,),
)
