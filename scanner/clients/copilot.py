from scanner.clients.conventions import AGENTS_MD, SHARED_SKILLS, only_tools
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


def copilot_files(name: str) -> tuple[str, ...]:
    return f"~/.copilot/{name}", f"$COPILOT_HOME/{name}"


_SYSTEM_FOLDERS = ("/etc/github-copilot", "/Library/Application Support/GitHubCopilot", "/Program Files/GitHubCopilot")
_CACHES = (
    *("~/.cache/copilot", "~/Library/Caches/copilot", "~/AppData/Local/copilot"),
    *("$XDG_CACHE_HOME/copilot", "$LOCALAPPDATA/copilot", "$COPILOT_CACHE_HOME"),
)
_PROJECT_SERVERS = (*SERVER_FILE_KEYS, TOP_LEVEL)
_ANY_ADDRESS = r"(?:https?://)?\*"

# VS Code reads these too.
COPILOT_SKILLS = (*copilot_files("skills"), "./.github/skills")
COPILOT_SUBAGENTS = (*copilot_files("agents/*.md"), "./.github/agents/*.md")
COPILOT_INSTRUCTIONS = (
    Memory(
        "copilot",
        "user-instructions",
        (*copilot_files("copilot-instructions.md"), *copilot_files("instructions/**/*.instructions.md")),
    ),
    Memory(
        "copilot",
        "project-instructions",
        ("./.github/copilot-instructions.md", "./.github/instructions/**/*.instructions.md"),
    ),
)

COPILOT_CLI = Client(
    id="copilot-cli",
    name="Copilot CLI",
    files=(
        ConfigFile(copilot_files("mcp-config.json"), servers=SERVER_FILE_KEYS),
        ConfigFile(copilot_files("settings.json"), hooks="hooks", settings=True),
        ConfigFile(
            copilot_files("permissions-config.json"), settings=True, projects="locations", project_sections=True
        ),
        ConfigFile(copilot_files("hooks/*.json"), hooks="hooks"),
        ConfigFile(copilot_files("agents/*.md"), servers=("mcp-servers",), shared=True),
        ConfigFile(("./.mcp.json",), servers=_PROJECT_SERVERS, shared=True),
        ConfigFile(("./.github/mcp.json",), servers=_PROJECT_SERVERS),
        ConfigFile(("./.github/hooks/*.json",), hooks="hooks"),
        ConfigFile(("./.github/agents/*.md",), servers=("mcp-servers",), shared=True),
        ConfigFile(("./.claude/settings.json", "./.claude/settings.local.json"), hooks="hooks", shared=True),
        ConfigFile(("./.github/copilot/settings.json",), hooks="hooks", settings=True),
        ConfigFile(("./.github/copilot/settings.local.json",), hooks="hooks", settings=True),
        ConfigFile(tuple(f"{folder}/managed-settings.json" for folder in _SYSTEM_FOLDERS), settings=True, shared=True),
    ),
    # Another vendor's command is called `copilot` too.
    installed=InstallSigns(npm=("@github/copilot",), paths=("~/.copilot/session-state", "~/.copilot/config.json")),
    traces=("~/.copilot", "$COPILOT_HOME"),
    skills=(*COPILOT_SKILLS, "./.claude/skills", *SHARED_SKILLS),
    subagents=COPILOT_SUBAGENTS,
    memory=(AGENTS_MD, *COPILOT_INSTRUCTIONS),
    tool_lists=ToolListCache(tuple(f"{folder}/mcp-tools/*.json" for folder in _CACHES), name_key="serverName"),
    blind_spots=(
        "Trusted folders, the sources of plugins and some of their switches are kept in `config.json`, which holds "
        "logins and is not opened.",
        "The model providers in `providers.json` and the code in `extensions` are not examined.",
    ),
    default_sandbox="default-off",
    sections=("permissions", "sandbox"),
    credentials_in="statusLine|proxyUrl|allowedUrls|tool_approvals",
    agent_rules=(
        SettingRule("edits_unasked", "tool_approvals.*.kind", "write"),
        SettingRule("open_ended_commands", "tool_approvals.*.commandIdentifiers", r"(.+):\*"),
        SettingRule("web_unasked", "allowedUrls", _ANY_ADDRESS, unless=(("deniedUrls", _ANY_ADDRESS),)),
        SettingRule("folder_scope", "allowed_directories", ".+"),
        SettingRule("sandbox", "sandbox.enabled", gives="on"),
        SettingRule("sandbox_network", "sandbox.userPolicy.network.allowedHosts", r"\*"),
        SettingRule("sandbox_weakeners", "sandbox.allowBypass", gives="allowBypass"),
        SettingRule("sandbox_weakeners", "sandbox.userPolicy.seatbelt.keychainAccess", gives="keychainAccess"),
    ),
    server_rules=(
        SettingRule("disabled", "disabledMcpServers", "{server}"),
        SettingRule("disabled", "deniedMcpServers", "{server}"),
        SettingRule(
            "tools_unasked", "tool_approvals.*.serverName", "{server}", beside=(("kind", "mcp"), ("toolName", ""))
        ),
    ),
    entry_rules=(only_tools("tools"),),
)
