from scanner.clients.conventions import NOT_A_VENDOR
from scanner.clients.row import Client, ConfigFile, InstallSigns, Memory, SettingRule
from scanner.files.jsonc import json5_file


def _state(*names: str) -> tuple[str, ...]:
    """Return some files' places in every state folder. Each profile has one of its own."""
    folders = ("~/.openclaw", "~/.openclaw-*", "$OPENCLAW_HOME/.openclaw", "$OPENCLAW_STATE_DIR")
    return tuple(f"{folder}/{name}" for folder in folders for name in names)


def _workspace(*names: str) -> tuple[str, ...]:
    return tuple(f"{folder}/{name}" for folder in (*_state("workspace*"), "~/clawd") for name in names)


def _config(*paths: str) -> ConfigFile:
    return ConfigFile(paths, servers=("mcp.servers",), settings=True, parser=json5_file)


_SANDBOX = "agents.defaults.sandbox"
_CHANNEL_ON = (("enabled", "(?!false).*"),)

# Earlier called Clawdbot and Moltbot.
OPENCLAW = Client(
    id="openclaw",
    name="OpenClaw",
    agent_type="autonomous",
    files=(
        _config("~/.clawdbot/clawdbot.json", "~/.clawdbot/moltbot.json", "~/.moltbot/moltbot.json"),
        _config(*_state("openclaw.json"), "$OPENCLAW_CONFIG_PATH"),
    ),
    installed=InstallSigns(
        programs=("openclaw", "clawdbot", "moltbot"), npm=("openclaw", "clawdbot", "moltbot"), apps=("OpenClaw",)
    ),
    skills=(*_state("skills"), "~/.clawdbot/skills", *_workspace("skills", ".agents/skills"), "~/.agents/skills"),
    hook_scripts=(*_state("hooks/*/handler.*"), *_workspace("hooks/*/handler.*")),
    memory=(
        Memory(
            "openclaw",
            "user-instructions",
            _workspace("AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "TOOLS.md", "HEARTBEAT.md"),
        ),
        Memory("openclaw", "memory", _workspace("MEMORY.md", "memory/**/*.md"), agent_written=True),
    ),
    blind_spots=(
        "Its approvals file can be stricter than its settings. It holds a token, so it is not opened.",
        "Files pulled in with $include, single agents' own settings, and workspaces or skills in other folders are "
        "not read.",
    ),
    default_sandbox="default-off",
    sections=("agents", "channels", "gateway", "tools"),
    credentials_in="(?!mcp$).*",
    agent_rules=(
        SettingRule("approval_mode", "tools.exec.mode", ".+", otherwise=("tools.exec.security",)),
        SettingRule(
            "approval_off",
            "tools.exec.mode",
            "full",
            otherwise=("tools.exec.security",),
            default="full",
            unless=(
                ("tools.exec.ask", "always"),
                ("tools.deny", r"exec|group:runtime|\*"),
                ("tools.profile", "minimal|messaging"),
            ),
        ),
        SettingRule("sandbox", f"{_SANDBOX}.mode", "all|non-main", gives="on"),
        SettingRule("sandbox_weakeners", f"{_SANDBOX}.mode", "non-main"),
        SettingRule("sandbox_weakeners", "tools.elevated.enabled", gives="tools.elevated"),
        SettingRule("sandbox_network", f"{_SANDBOX}.docker.network", "bridge|host"),
        SettingRule("model_endpoint", "models.providers.*.baseUrl", NOT_A_VENDOR),
        SettingRule("listens_on_network", "gateway.bind", r"lan|tailnet|0\.0\.0\.0"),
        SettingRule("listens_on_network", "gateway.bind", "custom", unless=(("gateway.customBindHost", r"127\..*"),)),
        SettingRule("listens_on_network", "gateway.tailscale.mode", "serve|funnel"),
        SettingRule("any_origin", "gateway.controlUi.allowedOrigins", r"\*"),
        SettingRule("unauthenticated", "gateway.auth.mode", "none"),
        SettingRule("open_to_strangers", "channels.*.dmPolicy", "open", beside=_CHANNEL_ON),
        SettingRule("open_to_strangers", "channels.*.accounts.*.dmPolicy", "open", beside=_CHANNEL_ON),
        SettingRule("open_to_strangers", "channels.*.dm.policy", "open", beside=_CHANNEL_ON),
    ),
)
