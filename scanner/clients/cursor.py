from scanner.clients.conventions import AGENTS_MD, CLAUDE_SKILLS, SHARED_SKILLS
from scanner.clients.row import SERVER_FILE_KEYS, Client, ConfigFile, InstallSigns, Memory, SettingRule, ToolListCache
from scanner.clients.vscode import EDITOR_RULES, opened_projects, user_files


def _allows(fact: str, pattern: str) -> SettingRule:
    return SettingRule(fact, "permissions.allow", pattern, unless=(("permissions.deny", pattern),))


_USER_FOLDERS = ("APP/Cursor/User",)
_SYSTEM_FOLDERS = ("/etc/cursor", "/Library/Application Support/Cursor", "/ProgramData/Cursor")
_ANY_SHELL = r"Shell\(\*+\)"

CURSOR = Client(
    id="cursor",
    name="Cursor",
    files=(
        ConfigFile(("~/.cursor/mcp.json",), servers=SERVER_FILE_KEYS),
        ConfigFile(
            (
                "~/.cursor/cli-config.json",
                "$CURSOR_CONFIG_DIR/cli-config.json",
                "$XDG_CONFIG_HOME/cursor/cli-config.json",
            ),
            settings=True,
        ),
        ConfigFile(("~/.cursor/permissions.json", "~/.cursor/sandbox.json"), settings=True),
        ConfigFile(user_files("settings.json", _USER_FOLDERS), settings=True),
        *opened_projects(_USER_FOLDERS),
        ConfigFile(("./.cursor/mcp.json",), servers=SERVER_FILE_KEYS),
        ConfigFile(("./.cursor/cli.json", "./.cursor/permissions.json", "./.cursor/sandbox.json"), settings=True),
        ConfigFile(("~/.cursor/hooks.json",), hooks="hooks"),
        ConfigFile(("./.cursor/hooks.json",), hooks="hooks"),
        ConfigFile(tuple(f"{folder}/hooks.json" for folder in _SYSTEM_FOLDERS), hooks="hooks", shared=True),
    ),
    installed=InstallSigns(
        programs=("cursor-agent",), apps=("Cursor", "cursor"), paths=("~/.local/share/cursor-agent/versions",)
    ),
    traces=("~/.cursor", "~/.cursor-server", "$CURSOR_CONFIG_DIR", "APP/Cursor"),
    skills=(
        "~/.cursor/skills-cursor",
        *("~/.cursor/skills", "./.cursor/skills", "~/.codex/skills", "./.codex/skills"),
        *CLAUDE_SKILLS,
        *SHARED_SKILLS,
    ),
    inner_skills=".+",
    subagents=("~/.cursor/agents/*.md", "./.cursor/agents/*.md"),
    commands=("~/.cursor/commands/**/*.md", "./.cursor/commands/**/*.md"),
    memory=(
        AGENTS_MD,
        Memory(
            "cursor", "project-instructions", ("./.cursorrules", "./.cursor/rules/**/*.mdc", "./.cursor/rules/**/*.md")
        ),
    ),
    tool_lists=ToolListCache(
        ("~/.cursor/projects/*/mcps/*",),
        tools_folder="tools",
        instructions_file="INSTRUCTIONS.md",
        name_file="SERVER_METADATA.json",
        name_key="serverIdentifier",
        user_server="user-{server}",
        project_server="project-0-{project}-{server}",
        plugin_server="plugin-{plugin}-{server}",
        own_tools=("mcp_auth",),
    ),
    blind_spots=(
        "Run Everything, user rules, and servers or plugins switched off in its interface are kept in `state.vscdb`, "
        "which holds logins and is not opened.",
        "An extension can register MCP servers without writing them to any file.",
        "Rules, hooks and allow lists from a team's dashboard are not in its files.",
    ),
    extensions=("~/.cursor/extensions", "~/.cursor-server/extensions"),
    sections=("permissions", "sandbox"),
    credentials_in="permissions|terminalAllowlist",
    agent_rules=(
        SettingRule("approval_mode", "approvalMode", ".+"),
        SettingRule("approval_off", "approvalMode", "unrestricted"),
        _allows("edits_unasked", r"Write\(\*+(?:/\*)?\)"),
        _allows("shell_unasked", _ANY_SHELL),
        _allows("web_unasked", r"WebFetch\(\*\)"),
        _allows("mcp_tools_unasked", r"Mcp\(\*(?:[:,] ?\*)?\)"),
        SettingRule("shell_unasked", "terminalAllowlist", r"\*"),
        SettingRule("mcp_tools_unasked", "mcpAllowlist", r"\*(?::\*)?"),
        SettingRule(
            "open_ended_commands",
            "permissions.allow",
            r"Shell\((.+?)(?:[: ]\*)?\)",
            unless=(("permissions.deny", _ANY_SHELL),),
        ),
        SettingRule("open_ended_commands", "terminalAllowlist", r"(.+?)(?:[: ]\*)?"),
        SettingRule("sandbox", "type", "insecure_none", gives="off"),
        # The CLI writes this into every new file.
        SettingRule("sandbox", "sandbox.mode", "disabled", gives="default-off"),
        SettingRule("sandbox", "sandbox.mode", "enabled", gives="on"),
        SettingRule("sandbox", "type", "workspace_read(?:write|only)", gives="on"),
        SettingRule("sandbox_network", "sandbox.networkAccess", "allow_all"),
        SettingRule("sandbox_network", "networkPolicy.default", "allow"),
        SettingRule("folder_scope", "additionalReadwritePaths", ".+"),
        *EDITOR_RULES,
    ),
    server_rules=(
        SettingRule("tools_unasked", "mcpAllowlist", r"(?i:{server}):\*"),
        SettingRule("approved_tools", "mcpAllowlist", r"(?i:{server}):([\w.-]+)"),
        _allows("tools_unasked", r"Mcp\({server}[:,] ?\*\)"),
    ),
)
