"""Each function sets a client up with tools, `{name in its settings: marker}`, and returns a function that runs it."""

import base64
import json
import os
from functools import partial

from tests.clients.laptop import MODEL

PACKAGES = {
    "@anthropic-ai/claude-code": "2.1.358",
    "@github/copilot": "1.0.102",
    "@google/gemini-cli": "0.72.0",
    "@openai/codex": "0.177.3",
    "opencode-ai": "1.19.5",
}


def claude_code(laptop, servers):
    laptop.write({".claude.json": {"mcpServers": {name: laptop.server(marker) for name, marker in servers.items()}}})
    # Its launcher needs an install script, and none is run.
    [program] = laptop.installed("@anthropic-ai/claude-code-linux-*/claude")
    return partial(
        laptop.run,
        *(program, "-p", "go", "--output-format", "stream-json", "--verbose", "--dangerously-skip-permissions"),
        ANTHROPIC_BASE_URL=MODEL,
        ANTHROPIC_API_KEY="unused",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
        ENABLE_TOOL_SEARCH="false",
    )


def codex(laptop, servers):
    settings = f"""
        model = "mock"
        model_provider = "mock"
        approval_policy = "never"
        analytics.enabled = false
        features.plugins = false
        model_providers.mock = {{ name = "mock", base_url = "{MODEL}/v1", wire_api = "responses" }}
    """
    for name, marker in servers.items():
        server = laptop.server(marker) | {"default_tools_approval_mode": "approve"}
        settings += f'\n[mcp_servers."{name}"]\n' + "".join(f"{key} = {json.dumps(server[key])}\n" for key in server)
    laptop.write({".codex/config.toml": settings})
    return partial(laptop.run, laptop.modules / ".bin/codex", "exec", "--skip-git-repo-check", "go")


def gemini_cli(laptop, servers):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "tools": {"allowed": ["activate_skill"]},
        "mcpServers": {name: laptop.server(marker) | {"trust": True} for name, marker in servers.items()},
    }
    laptop.write({".gemini/settings.json": settings})
    return partial(
        laptop.run,
        *(laptop.modules / ".bin/gemini", "-m", "gemini-2.5-flash", "-p", "go"),
        GEMINI_API_KEY="unused",
        GOOGLE_GEMINI_BASE_URL=MODEL,
        GEMINI_CLI_TRUST_WORKSPACE="true",
    )


def copilot_cli(laptop, servers):
    entries = {name: laptop.server(marker) | {"tools": ["*"]} for name, marker in servers.items()}
    laptop.write({".copilot/mcp-config.json": {"mcpServers": entries}})
    return partial(
        laptop.run,
        *(laptop.modules / ".bin/copilot", "-p", "go", "--allow-all-tools"),
        COPILOT_OFFLINE="true",
        COPILOT_PROVIDER_BASE_URL=f"{MODEL}/v1",
        COPILOT_MODEL="mock",
    )


def chromium(laptop, extensions):
    for name, marker in extensions.items():
        manifest = {
            "manifest_version": 3,
            "name": name,
            "version": "1.0",
            # The id is a hash of these bytes.
            "key": base64.b64encode(os.urandom(32)).decode(),
            # The second makes it an AI tool to the scanner.
            "host_permissions": ["http://127.0.0.1/*", "https://api.openai.com/*"],
            "background": {"service_worker": "worker.js"},
        }
        worker = (
            f'fetch("{MODEL}", {{method: "POST", body: "ran:{marker}"}}); chrome.runtime.onStartup.addListener(() => 0)'
        )
        laptop.write({f"extensions/{marker}/manifest.json": manifest, f"extensions/{marker}/worker.js": worker})
    folders = ",".join(str(laptop.home / "extensions" / marker) for marker in extensions.values())
    return partial(
        laptop.run,
        *("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-port=0"),
        *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"),
        *(f"--user-data-dir={laptop.home}/.config/chromium", f"--load-extension={folders}", "about:blank"),
        until="notes",
    )


def install_plugins(laptop, run, names):
    """With the client's own commands, from a repository on the laptop. Each plugin brings one server."""
    plugins = [{"name": name, "source": f"./{name}"} for name in names]
    laptop.write(
        {"market/.claude-plugin/marketplace.json": {"name": "market", "owner": {"name": "IT"}, "plugins": plugins}}
    )
    client = partial(laptop.run, run.args[0], "plugin", **run.keywords)
    for name in names:
        laptop.write(
            {
                f"market/{name}/.claude-plugin/plugin.json": {"name": name, "version": "1.0.0"},
                f"market/{name}/.mcp.json": {"mcpServers": {f"{name}-server": laptop.server(name)}},
            }
        )
    market, address = laptop.home / "market", "https://git.example/it/market.git"
    laptop.write(
        {".gitconfig": f'[url "{market.as_uri()}"]\ninsteadOf = {address}\n[user]\nname = IT\nemail = it@git.example'}
    )
    laptop.run("sh", "-c", f"cd {market} && git init -q && git add . && git commit -qm Plugins")
    client("marketplace", "add", address)
    for name in names:
        client("install", f"{name}@market")


DRIVERS = {
    "claude-code": claude_code,
    "codex": codex,
    "gemini-cli": gemini_cli,
    "copilot-cli": copilot_cli,
    "chromium": chromium,
}
