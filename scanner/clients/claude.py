from scanner.clients.conventions import CLAUDE_SKILLS, TOOL_PERMISSIONS, in_any_editor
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
from scanner.clients.vscode import user_files


def claude_files(name: str) -> tuple[str, ...]:
    return f"~/.claude/{name}", f"$CLAUDE_CONFIG_DIR/{name}"


def desktop_files(name: str) -> tuple[str, ...]:
    """Return a file's places in the usual build, the Microsoft Store's, and the variant for other providers."""
    store = "~/AppData/Local/Packages/Claude_*/LocalCache"
    folders = ("APP/Claude", f"{store}/Roaming/Claude", "APP/Claude-3p", "LOCAL/Claude-3p", f"{store}/*/Claude-3p")
    return tuple(f"{folder}/{name}" for folder in folders)


def _managed(name: str) -> tuple[str, ...]:
    folders = ("/etc/claude-code", "/Library/Application Support/ClaudeCode", "/Program Files/ClaudeCode")
    return tuple(f"{folder}/{name}" for folder in folders)


def _allows(fact: str, pattern: str, taken_back_by: str) -> tuple[SettingRule, ...]:
    """Make the rules for an allow list. A deny or ask rule for the whole tool beats any allow rule."""
    unless = tuple((key, rf"\*|{taken_back_by}") for key in ("permissions.deny", "permissions.ask"))
    return tuple(SettingRule(fact, key, pattern, unless=unless) for key in ("permissions.allow", "allowedTools"))


_ANYTHING = r"(?:\((?:\*+|\*?:\*)?\))?"
_SHELL = rf"(?:Bash|PowerShell){_ANYTHING}"
_WEB = r"WebFetch(?:\((?:domain:)?\*\))?"
_EDIT = r"(?:Edit|Write|MultiEdit)(?:\((?:[.~/]?/)?\*+(?:/\*)?\))?"
_WHOLE_SERVER = r"mcp__{server}(?:__\*)?"
_BYPASS_FORBIDDEN = (("permissions.disableBypassPermissionsMode", "disable"),)
_SHELL_DENIED = (("permissions.deny", rf"\*|Bash{_ANYTHING}"),)
_MODE_KEYS = ("permissions.defaultMode", "claudeCode.initialPermissionMode")
_EDITOR_SETTINGS = tuple(dict.fromkeys((*user_files("settings.json"), *in_any_editor("settings.json"))))
_USER_SUBAGENTS = claude_files("agents/**/*.md")
_PROJECT_SUBAGENTS = ("./.claude/agents/**/*.md",)
_MANAGED_SUBAGENTS = _managed(".claude/agents/**/*.md")
_INLINE_SERVERS = ("mcpServers.*",)

CLAUDE_CODE = Client(
    id="claude-code",
    name="Claude Code",
    files=(
        ConfigFile(_EDITOR_SETTINGS, settings=True, shared=True, own_prefix="claudeCode."),
        ConfigFile(
            ("~/.claude.json", "$CLAUDE_CONFIG_DIR/.claude.json"),
            servers=("mcpServers",),
            settings=True,
            projects="projects",
            project_sections=True,
        ),
        ConfigFile(claude_files("settings.json"), hooks="hooks", settings=True),
        ConfigFile(claude_files("plugins/installed_plugins.json"), projects="plugins.*.*.projectPath"),
        ConfigFile(_USER_SUBAGENTS, servers=_INLINE_SERVERS),
        ConfigFile(_PROJECT_SUBAGENTS, servers=_INLINE_SERVERS),
        ConfigFile(_MANAGED_SUBAGENTS, servers=_INLINE_SERVERS, shared=True),
        ConfigFile(("./.mcp.json",), servers=(*SERVER_FILE_KEYS, TOP_LEVEL)),
        ConfigFile(("./.claude/settings.json",), hooks="hooks", settings=True),
        ConfigFile(("./.claude/settings.local.json",), hooks="hooks", settings=True),
        ConfigFile(_managed("managed-mcp.json"), servers=("mcpServers",), shared=True),
        ConfigFile(_managed("managed-settings.json"), hooks="hooks", settings=True, shared=True),
        ConfigFile(_managed("managed-settings.d/[!.]*.json"), hooks="hooks", settings=True, shared=True),
        ConfigFile(claude_files("remote-settings.json"), hooks="hooks", settings=True),
    ),
    installed=InstallSigns(
        programs=("claude",),
        npm=("@anthropic-ai/claude-code",),
        extensions=("anthropic.claude-code",),
        paths=("~/.local/share/claude/versions/*",),
    ),
    traces=("~/.claude", "$CLAUDE_CONFIG_DIR"),
    skills=(*CLAUDE_SKILLS, "$CLAUDE_CONFIG_DIR/skills", *_managed(".claude/skills")),
    subagents=(*_USER_SUBAGENTS, *_PROJECT_SUBAGENTS, *_MANAGED_SUBAGENTS),
    commands=(*claude_files("commands/**/*.md"), "./.claude/commands/**/*.md"),
    memory=(
        Memory("claude-code", "managed-instructions", _managed("CLAUDE.md")),
        Memory("claude-code", "user-instructions", (*claude_files("CLAUDE.md"), *claude_files("rules/**/*.md"))),
        Memory(
            "claude-code",
            "project-instructions",
            ("./CLAUDE.md", "./CLAUDE.local.md", "./.claude/CLAUDE.md", "./.claude/rules/**/*.md"),
        ),
        Memory("claude-code", "memory", claude_files("projects/*/memory/**/*.md"), agent_written=True),
        Memory(
            "claude-code",
            "subagent-memory",
            (
                *claude_files("agent-memory/**/*.md"),
                "./.claude/agent-memory/**/*.md",
                "./.claude/agent-memory-local/**/*.md",
            ),
            agent_written=True,
        ),
    ),
    blind_spots=(
        "With no mode set, the account's plan decides whether it asks or lets a classifier approve.",
        "Policy sent through the Windows registry or a macOS profile is not read.",
        "A memory folder moved with `autoMemoryDirectory` is not read.",
    ),
    default_sandbox="default-off",
    sandbox_programs=("bwrap", "socat"),
    sections=("permissions", "sandbox"),
    credentials_in=r"env|permissions|allowedTools|claudeCode\..*",
    agent_rules=(
        *(SettingRule("approval_mode", key, ".+") for key in _MODE_KEYS),
        *(SettingRule("approval_off", key, "bypassPermissions", unless=_BYPASS_FORBIDDEN) for key in _MODE_KEYS),
        *(SettingRule("edits_unasked", key, "acceptEdits") for key in _MODE_KEYS),
        SettingRule("approves_project_servers", "enableAllProjectMcpServers"),
        SettingRule("bypass_accepted", "skipDangerousModePermissionPrompt"),
        SettingRule("bypass_accepted", "bypassPermissionsModeAccepted"),
        *_allows("edits_unasked", _EDIT, "Edit"),
        *_allows("shell_unasked", _SHELL, f"Bash{_ANYTHING}"),
        *_allows("web_unasked", _WEB, _WEB),
        *_allows("open_ended_commands", r"(?:Bash|PowerShell)\((.+?)[: ]?\*\)", f"Bash{_ANYTHING}"),
        SettingRule("sandbox", "sandbox.enabled", "true", gives="on"),
        SettingRule(
            "sandboxed_shell_unasked", "sandbox.autoAllowBashIfSandboxed", default="true", unless=_SHELL_DENIED
        ),
        SettingRule("sandbox_network", "sandbox.network.allowedDomains", r"\*"),
        SettingRule("sandbox_weakeners", "sandbox.excludedCommands", ".+", gives="excludedCommands"),
        SettingRule("sandbox_weakeners", "sandbox.allowUnsandboxedCommands", gives="allowUnsandboxedCommands"),
        SettingRule("sandbox_weakeners", "sandbox.filesystem.disabled", gives="filesystem.disabled"),
        SettingRule("sandbox_weakeners", "sandbox.enableWeakerNestedSandbox", gives="enableWeakerNestedSandbox"),
        SettingRule("sandbox_weakeners", "sandbox.enableWeakerNetworkIsolation", gives="enableWeakerNetworkIsolation"),
        SettingRule("sandbox_weakeners", "sandbox.network.allowAllUnixSockets", gives="network.allowAllUnixSockets"),
        SettingRule("folder_scope", "permissions.additionalDirectories", ".+"),
        SettingRule("model_endpoint", "env.ANTHROPIC_BASE_URL", r"(?!https://api\.anthropic\.com(?:/|$)).+"),
        SettingRule("model_endpoint", "env.ANTHROPIC_BEDROCK_BASE_URL", ".+"),
        SettingRule("model_endpoint", "env.ANTHROPIC_VERTEX_BASE_URL", ".+"),
        SettingRule("tls_verification_off", "env.NODE_TLS_REJECT_UNAUTHORIZED", "0"),
    ),
    server_rules=(
        SettingRule("disabled", "disabledMcpServers", "{server}"),
        SettingRule("disabled", "deniedMcpServers", "{server}"),
        SettingRule("disabled_in_project_file", "disabledMcpjsonServers", "{server}"),
        *_allows("tools_unasked", _WHOLE_SERVER, rf"mcp__\*|{_WHOLE_SERVER}"),
        *TOOL_PERMISSIONS,
    ),
)

_STATIC_RESPONSES = "_meta.com.microsoft.windows.static_responses"

CLAUDE_DESKTOP = Client(
    id="claude-desktop",
    name="Claude Desktop",
    agent_type="desktop",
    files=(ConfigFile(desktop_files("claude_desktop_config.json"), servers=("mcpServers",), settings=True),),
    installed=InstallSigns(
        apps=("Claude", "claude-desktop"),
        paths=("~/AppData/Local/AnthropicClaude/app-*", "~/AppData/Local/Packages/Claude_*/LocalCache"),
    ),
    tool_lists=ToolListCache(
        manifest_tools=(f"{_STATIC_RESPONSES}.tools/list.tools", "tools"),
        manifest_instructions=f"{_STATIC_RESPONSES}.initialize.instructions",
    ),
    blind_spots=(
        "Its files do not show which tools the user has chosen to allow always.",
        "Skills and plugins that come from the account are not listed.",
        "What a user gives to an extension, and the commands that it names for one system only, are not examined.",
        "Its Code tab is listed as Claude Code.",
    ),
    agent_rules=(SettingRule("bypass_accepted", "preferences.bypassPermissionsModeEnabled"),),
)
