from scanner.clients.conventions import AGENTS_MD, ONE_TOOL, SHARED_SKILLS, only_tools
from scanner.clients.marks import ALLOW_LIST_MARK, COMMENT
from scanner.clients.row import Client, ConfigFile, InstallSigns, Memory, SettingRule
from scanner.files.syntax import Parsed
from scanner.files.toml import TomlFile


def codex_files(name: str) -> tuple[str, ...]:
    return f"~/.codex/{name}", f"$CODEX_HOME/{name}"


def _system(name: str) -> tuple[str, ...]:
    return f"/etc/codex/{name}", f"/ProgramData/OpenAI/Codex/{name}"


def _requirements(text: str) -> Parsed:
    """Parse requirements.toml, and spell out what it forbids.

    An administrator forbids by leaving a value out of a list, and rules can match only what is there.
    """
    parsed = TomlFile(text)
    if isinstance(limits := parsed.value, dict):
        # Our own lists count only once Codex is seen to obey them, as any guardrail does.
        ours = {line.partition("=")[0].strip() for line in text.splitlines() if line.rstrip().endswith(COMMENT)}
        lists = {value: limits.get(key) for value, key in _ALLOWED_BY.items() if key not in ours}
        limits["forbidden"] = [value for value, allowed in lists.items() if _leaves_out(allowed, value)]
        # Our own list fixes nothing, so the servers that it stops must not pass for off.
        if isinstance(servers := limits.pop("mcp_servers", None), dict) and ALLOW_LIST_MARK not in servers:
            limits["server_allow_list"] = {"set": True, "names": list(servers)}
    return parsed


def _leaves_out(allowed: object, value: str) -> bool:
    return not allowed.get(value) if isinstance(allowed, dict) else isinstance(allowed, list) and value not in allowed


def _unless_forbidden(fact: str, key: str, value: str, gives: str = "") -> SettingRule:
    return SettingRule(fact, key, value, gives or None, unless=(("forbidden", value),))


_ALLOWED_BY = {
    "never": "allowed_approval_policies",
    "danger-full-access": "allowed_sandbox_modes",
    ":danger-full-access": "allowed_permission_profiles",
}
_SERVERS = ("mcp_servers",)
_NOT_THE_VENDOR = r"(?!https://api\.openai\.com(?:/|$)).+"

CODEX = Client(
    id="codex",
    name="Codex",
    files=(
        ConfigFile(_system("config.toml"), servers=_SERVERS, hooks="hooks", settings=True, shared=True),
        ConfigFile(codex_files("config.toml"), servers=_SERVERS, hooks="hooks", settings=True, projects="projects"),
        # A profile's file applies only when a launch flag names it, so it says nothing of the usual settings.
        ConfigFile(codex_files("*.config.toml"), servers=_SERVERS, hooks="hooks"),
        ConfigFile(("./.codex/config.toml",), servers=_SERVERS, hooks="hooks", settings=True),
        ConfigFile(
            ("/etc/codex/managed_config.toml", *codex_files("managed_config.toml")),
            servers=_SERVERS,
            hooks="hooks",
            settings=True,
            shared=True,
        ),
        ConfigFile(_system("requirements.toml"), hooks="hooks", settings=True, shared=True, parser=_requirements),
        ConfigFile(codex_files("hooks.json"), hooks="hooks"),
        ConfigFile(("./.codex/hooks.json",), hooks="hooks"),
        ConfigFile(codex_files("agents/*.toml"), servers=_SERVERS),
        ConfigFile(("./.codex/agents/*.toml",), servers=_SERVERS),
    ),
    installed=InstallSigns(
        programs=("codex",), npm=("@openai/codex",), apps=("Codex",), extensions=("openai.chatgpt",)
    ),
    traces=("~/.codex", "$CODEX_HOME"),
    skills=(*SHARED_SKILLS, *codex_files("skills"), "./.codex/skills", "/etc/codex/skills"),
    inner_skills=r"[^.].*",
    subagents=(*codex_files("agents/*.toml"), "./.codex/agents/*.toml"),
    commands=codex_files("prompts/*.md"),
    memory=(
        AGENTS_MD,
        Memory("codex", "user-instructions", (*codex_files("AGENTS.md"), *codex_files("AGENTS.override.md"))),
        Memory("codex", "project-instructions", ("./AGENTS.override.md",)),
        Memory("codex", "memory", codex_files("memories/**/*.md"), agent_written=True),
    ),
    blind_spots=(
        "The approval and sandbox settings of a profile that is chosen at launch are not counted.",
        "Commands allowed in its `.rules` files are not examined.",
        "Requirements from a ChatGPT workspace or a macOS profile are not read.",
    ),
    default_sandbox="default-on",
    profile="profiles.{profile}",
    sections=("profiles", "sandbox_workspace_write"),
    credentials_in="model_providers|shell_environment_policy|otel|env|(?i:.*api_?key)",
    agent_rules=(
        SettingRule("approval_mode", "approval_policy", ".+"),
        _unless_forbidden("approval_off", "approval_policy", "never"),
        SettingRule("bypass_accepted", "notice.hide_full_access_warning"),
        _unless_forbidden("sandbox", "default_permissions", ":danger-full-access", gives="off"),
        _unless_forbidden("sandbox", "sandbox_mode", "danger-full-access", gives="off"),
        SettingRule("sandbox", "sandbox_mode", "read-only|workspace-write", gives="on"),
        SettingRule("sandbox", "default_permissions", ".+", gives="on"),
        SettingRule("sandboxed_shell_unasked", "approval_policy", "on-request|on-failure"),
        _unless_forbidden("sandboxed_shell_unasked", "approval_policy", "never"),
        SettingRule(
            "sandbox_network", "sandbox_workspace_write.network_access", unless=(("sandbox_mode", "read-only"),)
        ),
        SettingRule(
            "folder_scope", "sandbox_workspace_write.writable_roots", ".+", unless=(("sandbox_mode", "read-only"),)
        ),
        SettingRule("model_endpoint", "model_providers.{model_provider}.base_url", _NOT_THE_VENDOR),
        SettingRule("model_endpoint", "openai_base_url", _NOT_THE_VENDOR),
    ),
    server_rules=(
        SettingRule("disabled", "mcp_servers.{server}.enabled", "false"),
        SettingRule("disabled", "server_allow_list.set", unless=(("server_allow_list.names", "{server}"),)),
    ),
    entry_rules=(
        SettingRule("tools_unasked", "default_tools_approval_mode", "approve"),
        SettingRule("disabled_tools", "disabled_tools", ONE_TOOL),
        only_tools("enabled_tools"),
    ),
)
