"""Assistants, AI browsers and autonomous agents. Most keep their settings in an account, so files show only them."""

from scanner.clients.row import SERVER_FILE_KEYS, Client, ConfigFile, InstallSigns, Memory, SettingRule, ToolListCache
from scanner.clients.runners import NOT_LOOPBACK

_IN_ACCOUNT = "Its memory and permissions belong to an account, and no file shows them."
_IN_DATABASE = "It keeps its model providers and MCP servers in a database, which is not read."
_IN_BROWSER = "It is seen only when it is installed as an app. Use in a browser's tab is not seen."
_SIGNED_IN = "Files do not show which sites its assistant may act on, or where its user is signed in."


def _app(key: str, name: str, agent_type: str, blind_spot: str, *apps: str) -> Client:
    return Client(
        key, name, agent_type=agent_type, installed=InstallSigns(apps=apps or (name,)), blind_spots=(blind_spot,)
    )


_DESKTOP = (
    _app("chatgpt", "ChatGPT", "desktop", _IN_ACCOUNT),
    _app("gemini", "Gemini", "desktop", _IN_ACCOUNT),
    _app("microsoft-copilot", "Microsoft Copilot", "desktop", _IN_ACCOUNT, "Copilot"),
    _app("perplexity", "Perplexity", "desktop", _IN_ACCOUNT),
    _app("cherry-studio", "Cherry Studio", "desktop", _IN_DATABASE),
    _app("msty", "Msty", "desktop", _IN_DATABASE, "Msty", "Msty Studio"),
    Client(
        id="anythingllm",
        name="AnythingLLM",
        agent_type="desktop",
        files=(
            ConfigFile(("APP/anythingllm-desktop/storage/plugins/anythingllm_mcp_servers.json",), SERVER_FILE_KEYS),
        ),
        installed=InstallSigns(apps=("AnythingLLM",)),
    ),
    Client(
        id="boltai",
        name="BoltAI",
        agent_type="desktop",
        files=(ConfigFile(("~/.boltai/mcp.json",), SERVER_FILE_KEYS),),
        installed=InstallSigns(apps=("BoltAI", "BoltAI 2")),
    ),
    Client(
        id="open-webui",
        name="Open WebUI",
        agent_type="desktop",
        installed=InstallSigns(programs=("open-webui",), pypi=("open-webui",)),
        blind_spots=(_IN_DATABASE,),
    ),
)

_SAAS = (
    _app("chatgpt-web", "ChatGPT on the web", "saas", _IN_BROWSER, "chatgpt.com", "chat.openai.com"),
    _app("claude-web", "Claude on the web", "saas", _IN_BROWSER, "claude.ai"),
    _app("devin-web", "Devin on the web", "saas", _IN_BROWSER, "app.devin.ai"),
    _app("gemini-web", "Gemini on the web", "saas", _IN_BROWSER, "gemini.google.com"),
    _app("microsoft-copilot-web", "Microsoft Copilot on the web", "saas", _IN_BROWSER, "copilot.microsoft.com"),
    _app("perplexity-web", "Perplexity on the web", "saas", _IN_BROWSER, "perplexity.ai"),
    _app("glean", "Glean", "saas", _IN_BROWSER, "Glean", "app.glean.com"),
    _app("manus", "Manus", "saas", _IN_BROWSER, "Manus", "manus.im"),
    _app(
        "microsoft-365-copilot",
        "Microsoft 365 Copilot",
        "saas",
        _IN_BROWSER,
        "Microsoft 365 Copilot",
        "m365.cloud.microsoft",
    ),
)

_BROWSERS = (
    _app("browseros", "BrowserOS", "browser", _SIGNED_IN),
    _app("chatgpt-atlas", "ChatGPT Atlas", "browser", _SIGNED_IN),
    _app("comet", "Comet", "browser", _SIGNED_IN),
    _app("dia", "Dia", "browser", _SIGNED_IN),
    _app("opera-neon", "Opera Neon", "browser", _SIGNED_IN),
)

_HERMES_HOMES = ("~/.hermes", "~/AppData/Local/hermes", "$HERMES_HOME")
_AUTONOMOUS = (
    Client(
        id="hermes",
        name="Hermes Agent",
        agent_type="autonomous",
        files=(
            ConfigFile(
                tuple(f"{home}/config.yaml" for home in _HERMES_HOMES),
                ("mcp_servers",),
                settings=True,
            ),
        ),
        installed=InstallSigns(pypi=("hermes-agent",), paths=("~/.hermes/hermes-agent",)),
        memory=(Memory("hermes", "memory", tuple(f"{home}/memories/*.md" for home in _HERMES_HOMES), True),),
        tool_lists=ToolListCache(tuple(f"{home}/cache/mcp_schema_cache.json" for home in _HERMES_HOMES)),
        credentials_in="model|providers|custom_providers|platforms",
        # YAML reads a bare `off` as false.
        agent_rules=(
            SettingRule("approval_off", "approvals.mode", "off|false"),
            SettingRule("approval_mode", "approvals.mode", "off|false", gives="off"),
            SettingRule("approval_mode", "approvals.mode", r"\w+"),
        ),
        entry_rules=(SettingRule("disabled", "enabled", "false"),),
        blind_spots=("Its `.env` file, which can open its API server, and its other profiles are not read.",),
    ),
    Client(
        id="nanobot",
        name="nanobot",
        agent_type="autonomous",
        files=(ConfigFile(("~/.nanobot/config.json",), ("tools.mcpServers",), settings=True),),
        installed=InstallSigns(pypi=("nanobot-ai",)),
        credentials_in="providers|channels",
        blind_spots=("Who may send it messages, and which commands it may run, are not read.",),
    ),
    Client(
        id="zeroclaw",
        name="ZeroClaw",
        agent_type="autonomous",
        files=(
            ConfigFile(
                ("~/.zeroclaw/config.toml", "$ZEROCLAW_CONFIG_DIR/config.toml"),
                ("mcp.servers",),
                settings=True,
                server_lists=True,
            ),
        ),
        installed=InstallSigns(programs=("zeroclaw",)),
        agent_rules=(
            SettingRule("approval_off", "autonomy.level", "full"),
            SettingRule("approval_mode", "autonomy.level", r"\w+"),
            SettingRule("listens_on_network", "gateway.host", NOT_LOOPBACK),
        ),
        blind_spots=("The risk profiles of its newer versions, and its credentials, are not read.",),
    ),
)

APPS = (*_DESKTOP, *_SAAS, *_BROWSERS, *_AUTONOMOUS)
