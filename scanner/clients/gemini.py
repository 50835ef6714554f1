from scanner.clients.conventions import ONE_TOOL, SHARED_SKILLS, only_tools
from scanner.clients.row import TOP_LEVEL, Client, ConfigFile, InstallSigns, Memory, SettingRule


def gemini_files(name: str) -> tuple[str, ...]:
    return f"~/.gemini/{name}", f"$GEMINI_CLI_HOME/.gemini/{name}"


def _system_files(name: str) -> tuple[str, ...]:
    folders = ("/etc/gemini-cli", "/Library/Application Support/GeminiCli", "/ProgramData/gemini-cli")
    return tuple(f"{folder}/{name}" for folder in folders)


def _system(name: str, variable: str) -> ConfigFile:
    return ConfigFile((*_system_files(name), variable), servers=_SERVERS, hooks="hooks", settings=True, shared=True)


def _policy(fact: str, key: str, pattern: str, **beside: str) -> SettingRule:
    """Make a rule for a policy that allows in the usual mode, and that nothing narrows but `key` and `beside`."""
    narrowing = dict.fromkeys((name for name in _POLICY_CONDITIONS if name != key), "")
    conditions = {"decision": "allow", "modes": r"|(?:\w+ )*default(?: \w+)*", **narrowing, **beside}
    return SettingRule(fact, f"rule.*.{key}", pattern, beside=tuple(conditions.items()))


def _allows(fact: str, pattern: str) -> tuple[SettingRule, ...]:
    unless = (("tools.exclude", pattern), ("excludeTools", pattern))
    return tuple(SettingRule(fact, key, pattern, unless=unless) for key in _ALLOW_KEYS)


_SERVERS = ("mcpServers",)
_OWN_NAMES = ("GEMINI.md", "agents", "commands", "extensions", "installation_id", "skills", "tmp")
_SHELL = "(?:run_shell_command|ShellTool)"
# The second key of each pair is the one from before settings were nested.
_ALLOW_KEYS = ("tools.allowed", "allowedTools")
_SANDBOX_KEYS = ("tools.sandbox", "sandbox")
_POLICY_CONDITIONS = ("mcpName", "argsPattern", "commandPrefix", "commandRegex", "toolAnnotations", "subagent")
_SUBAGENT_SERVERS = ("mcpServers", "mcp_servers")

GEMINI_INSTRUCTIONS = (
    # The agent adds what it is asked to remember to the user's file.
    Memory("gemini-cli", "user-instructions", gemini_files("GEMINI.md"), agent_written=True),
    Memory("gemini-cli", "project-instructions", ("./GEMINI.md", "./.gemini/GEMINI.md")),
)

GEMINI_CLI = Client(
    id="gemini-cli",
    name="Gemini CLI",
    files=(
        _system("system-defaults.json", "$GEMINI_CLI_SYSTEM_DEFAULTS_PATH"),
        ConfigFile(gemini_files("settings.json"), servers=_SERVERS, hooks="hooks", settings=True),
        ConfigFile(gemini_files("mcp-server-enablement.json"), settings=True),
        ConfigFile(gemini_files("projects.json"), projects="projects"),
        ConfigFile(gemini_files("trustedFolders.json"), projects=TOP_LEVEL),
        ConfigFile(gemini_files("policies/*.toml"), settings=True),
        ConfigFile(gemini_files("agents/*.md"), servers=_SUBAGENT_SERVERS),
        ConfigFile(("./.gemini/settings.json",), servers=_SERVERS, hooks="hooks", settings=True),
        ConfigFile(("./.gemini/policies/*.toml",), settings=True),
        ConfigFile(("./.gemini/agents/*.md",), servers=_SUBAGENT_SERVERS),
        _system("settings.json", "$GEMINI_CLI_SYSTEM_SETTINGS_PATH"),
        ConfigFile(_system_files("policies/*.toml"), settings=True, shared=True),
    ),
    installed=InstallSigns(
        npm=("@google/gemini-cli",),
        extensions=("google.gemini-cli-vscode-ide-companion",),
        paths=("/opt/homebrew/Cellar/gemini-cli/*", "/usr/local/Cellar/gemini-cli/*"),
    ),
    # Antigravity keeps its files in `~/.gemini` too, so the folder alone shows nothing.
    traces=tuple(path for name in _OWN_NAMES for path in gemini_files(name)),
    skills=(*gemini_files("skills"), "./.gemini/skills", *SHARED_SKILLS),
    subagents=(*gemini_files("agents/*.md"), "./.gemini/agents/*.md"),
    commands=(*gemini_files("commands/**/*.toml"), "./.gemini/commands/**/*.toml"),
    memory=GEMINI_INSTRUCTIONS,
    blind_spots=(
        "Policies are not ranked: one that allows counts even if another with a higher priority denies.",
        "Instruction files renamed with `context.fileName` are not read.",
        "Controls that an administrator sets remotely are not in its files.",
    ),
    default_sandbox="default-off",
    sandbox_programs=("bwrap",),
    sections=("general", "security", "tools"),
    credentials_in="(?!mcpServers|hooks$).*",
    agent_rules=(
        SettingRule("approval_mode", "general.defaultApprovalMode", ".+"),
        SettingRule("edits_unasked", "general.defaultApprovalMode", "auto_edit"),
        *_allows("edits_unasked", "write_file|replace"),
        *_allows("shell_unasked", _SHELL),
        *_allows("web_unasked", "web_fetch"),
        *_allows("mcp_tools_unasked", r"mcp_\*"),
        *(SettingRule("open_ended_commands", key, rf"{_SHELL}\((.+)\)") for key in _ALLOW_KEYS),
        _policy("approval_off", "toolName", r"\*"),
        _policy("edits_unasked", "toolName", "write_file|replace"),
        _policy("shell_unasked", "toolName", _SHELL, commandRegex=r"(?:\^?\.[*+])?"),
        _policy("web_unasked", "toolName", "web_fetch"),
        _policy("mcp_tools_unasked", "toolName", r"mcp_\*|\*__\*"),
        _policy("mcp_tools_unasked", "mcpName", r"\*", toolName=r"\*?"),
        _policy("open_ended_commands", "commandPrefix", ".+"),
        *(
            SettingRule("sandbox", key, "true|docker|podman|sandbox-exec|runsc|lxc", gives="on")
            for key in _SANDBOX_KEYS
        ),
        SettingRule("sandbox", "tools.sandbox.enabled", gives="on"),
        SettingRule("sandbox", "security.toolSandboxing", gives="on"),
        SettingRule("sandbox_network", "tools.sandboxNetworkAccess"),
        SettingRule("folder_trust_off", "security.folderTrust.enabled", "false"),
        SettingRule("folder_scope", "context.includeDirectories", ".+"),
        SettingRule("folder_scope", "includeDirectories", ".+"),
    ),
    server_rules=(
        SettingRule("disabled", "mcp.excluded", "{server}"),
        SettingRule("disabled", "excludeMCPServers", "{server}"),
        SettingRule("disabled", "mcp.allowed", ".+", unless=(("mcp.allowed", "{server}"),)),
        SettingRule("disabled", "{server}.enabled", "false", only_in="mcp-server-enablement.json"),
        _policy("tools_unasked", "mcpName", "{server}", toolName=r"\*?"),
        _policy("tools_unasked", "toolName", r"mcp_{server}_\*|{server}__\*"),
    ),
    entry_rules=(
        SettingRule("tools_unasked", "trust"),
        SettingRule("disabled_tools", "excludeTools", ONE_TOOL),
        only_tools("includeTools"),
    ),
)
