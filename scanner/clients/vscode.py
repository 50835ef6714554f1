from scanner.clients.conventions import AGENTS_MD, CLAUDE_SKILLS, SHARED_SKILLS
from scanner.clients.copilot import COPILOT_INSTRUCTIONS, COPILOT_SKILLS, COPILOT_SUBAGENTS
from scanner.clients.row import SERVER_FILE_KEYS, Client, ConfigFile, InstallSigns, Memory, SettingRule

_PORTABLE = ("$VSCODE_PORTABLE", "/Applications/code-portable-data", "~/scoop/persist/vscode/data")
_USER_FOLDERS = (
    *(f"APP/{product}/User" for product in ("Code", "Code - Insiders", "Code - OSS", "VSCodium")),
    *(f"~/.{server}/data/User" for server in ("vscode-server", "vscode-server-insiders")),
    *(f"{folder}/user-data/User" for folder in _PORTABLE),
    "~/.var/app/com.visualstudio.code/config/Code/User",
)


def user_files(name: str, folders: tuple[str, ...] = _USER_FOLDERS) -> tuple[str, ...]:
    return tuple(f"{folder}{profile}/{name}" for folder in folders for profile in ("", "/profiles/*"))


def opened_projects(folders: tuple[str, ...]) -> tuple[ConfigFile, ...]:
    paths = tuple(f"{folder}/workspaceStorage/*/workspace.json" for folder in folders)
    return ConfigFile(paths, projects="folder"), ConfigFile(paths, projects="workspace")


# These hold for VS Code's forks too. A workspace cannot set them.
EDITOR_RULES = (
    SettingRule("folder_trust_off", "security.workspace.trust.enabled", "false", only_in="/User/"),
    SettingRule("tls_verification_off", "http.proxyStrictSSL", "false", only_in="/User/"),
)

_TERMINAL = "chat.tools.terminal.autoApprove"
_TERMINAL_RULES_OFF = (("chat.tools.terminal.enableAutoApprove", "false"),)

VSCODE = Client(
    id="vscode",
    name="VS Code",
    files=(
        ConfigFile(user_files("settings.json"), servers=("mcp.servers",), settings=True),
        ConfigFile(user_files("mcp.json"), servers=SERVER_FILE_KEYS),
        ConfigFile(("~/.copilot/mcp-config.json",), servers=("mcpServers",), shared=True),
        *opened_projects(_USER_FOLDERS),
        ConfigFile(
            ("./.devcontainer/devcontainer.json", "./.devcontainer/*/devcontainer.json", "./.devcontainer.json"),
            servers=("customizations.vscode.mcp.servers", "customizations.vscode.settings.mcp.servers"),
            shared=True,
            own_prefix="customizations.vscode.mcp",
        ),
        ConfigFile(("./.github/hooks/*.json",), hooks="hooks", shared=True),
        ConfigFile(("./.mcp.json",), servers=SERVER_FILE_KEYS, shared=True),
        ConfigFile(("./.vscode/mcp.json",), servers=SERVER_FILE_KEYS),
        ConfigFile(("./.vscode/settings.json",), servers=("mcp.servers",), settings=True),
        ConfigFile(("./*.code-workspace",), servers=("settings.mcp.servers", "mcp.servers"), settings=True),
    ),
    installed=InstallSigns(
        apps=("Visual Studio Code", "Microsoft VS Code", "code", "Visual Studio Code - Insiders", "VSCodium"),
    ),
    traces=_USER_FOLDERS,
    skills=(*COPILOT_SKILLS, *CLAUDE_SKILLS, *SHARED_SKILLS),
    subagents=(
        *COPILOT_SUBAGENTS,
        *user_files("prompts/*.agent.md"),
        *user_files("prompts/*.chatmode.md"),
        "./.github/chatmodes/*.chatmode.md",
    ),
    commands=(*user_files("prompts/*.prompt.md"), "./.github/prompts/**/*.prompt.md"),
    memory=(
        AGENTS_MD,
        *COPILOT_INSTRUCTIONS,
        Memory("vscode", "user-instructions", user_files("prompts/*.instructions.md")),
    ),
    extensions=(
        *(f"~/.vscode{product}/extensions" for product in ("", "-insiders", "-oss", "-server", "-server-insiders")),
        *(f"{folder}/extensions" for folder in _PORTABLE),
        "~/.var/app/com.visualstudio.code/data/vscode/extensions",
    ),
    blind_spots=(
        "Servers switched off and tools approved in its interface are kept in `state.vscdb`, which holds logins and "
        "is not opened.",
        "An extension can register MCP servers without writing them to any file.",
        "Agent plugins that the editor installs itself, and device policies, are not read.",
    ),
    # A `.code-workspace` file keeps its settings one level down.
    profile="settings",
    default_sandbox="default-off",
    unmanaged_builds=r"/(VSCodium|Code - OSS|\.var/app)/",
    credentials_in=r"(chat|github\.copilot)(\..*)?",
    agent_rules=(
        SettingRule("approval_mode", "chat.permissions.default", ".+"),
        SettingRule("approval_off", "chat.tools.global.autoApprove"),
        SettingRule("approval_off", "chat.tools.autoApprove", unless=(("chat.tools.global.autoApprove", "false"),)),
        SettingRule("approval_off", "chat.permissions.default", "autoApprove|autopilot"),
        SettingRule("edits_unasked", "chat.tools.edits.autoApprove", r"\*\*/\*|\*+"),
        SettingRule(
            "shell_unasked",
            _TERMINAL,
            r"true|/\^?\(?(?:\.|\[\\s\\S\])[*+]?\)?\$?/[a-z]*|/\^/",
            unless=_TERMINAL_RULES_OFF,
        ),
        SettingRule(
            "open_ended_commands", _TERMINAL, r"(?:/\^)?([\w. -]+)(?:(?:\\b)?(?:\.\*)?/)?", unless=_TERMINAL_RULES_OFF
        ),
        SettingRule("web_unasked", "chat.tools.urls.autoApprove", r"(?:(?:https?|\*)://)?\*+(?:/\*+)?"),
        SettingRule("sandbox", "chat.agent.sandbox.enabled", "on|true|allowNetwork", gives="on"),
        SettingRule("sandboxed_shell_unasked", "chat.agent.sandbox.allowAutoApprove"),
        SettingRule("sandbox_network", "chat.agent.sandbox.enabled", "allowNetwork"),
        SettingRule("sandbox_network", "chat.agent.sandbox.allowNetwork"),
        SettingRule("sandbox_network", "chat.agent.sandbox.network.allowNetwork"),
        SettingRule(
            "sandbox_weakeners", "chat.agent.sandbox.allowUnsandboxedCommands", gives="allowUnsandboxedCommands"
        ),
        *EDITOR_RULES,
    ),
    server_rules=(
        SettingRule("disabled", "chat.mcp.access", "none"),
        SettingRule("disabled", "chat.mcp.enabled", "false"),
    ),
    entry_rules=(SettingRule("tools_unasked", "sandboxEnabled"),),
)
