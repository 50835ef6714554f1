"""Approved only, for MCP servers. `notes` and `wiki` are approved; whatever is added after the last scan is not."""

import json

import pytest

from tests.clients.drivers import DRIVERS, install_plugins
from tests.clients.laptop import INSIDE, MODEL, PYTHON

ON = {"approved_only": {"mcp_server": "enforce"}, "safe_settings": [], "confirm_empty": True}
OFF = {"approved_only": {"mcp_server": "off"}, "safe_settings": []}
SECRET = "swordfish"
# The file of a user's servers, and what an entry needs for its tool to be called unasked.
CLIENTS = {
    "claude-code": (".claude.json", {}),
    "copilot-cli": (".copilot/mcp-config.json", {"tools": ["*"]}),
    "codex": (".codex/config.toml", {"default_tools_approval_mode": "approve"}),
    "gemini-cli": (".gemini/settings.json", {"trust": True}),
}


def remote(path):
    return {"type": "http", "url": f"{MODEL}/mcp/{path}"}


def with_servers(laptop, client, **servers):
    """Set a client up with these entries in place of its earlier ones, and return a function that runs it."""
    run, (name, unasked) = DRIVERS[client](laptop, {}), CLIENTS[client]
    text = (laptop.home / name).read_text()
    if client != "codex":
        laptop.write({name: json.loads(text) | {"mcpServers": {key: each | unasked for key, each in servers.items()}}})
        return run
    for key, entry in servers.items():
        members = (
            f"{member} = {json.dumps(value)}\n" for member, value in (entry | unasked).items() if member != "type"
        )
        text += f"\n[mcp_servers.{key}]\n{''.join(members)}"
    laptop.write({name: text})
    return run


def approve(company, *names):
    company.scan()
    for name in names:
        company.decide(name, "allow")


@pytest.mark.parametrize("client", CLIENTS)
def test_only_approved_servers_start_until_it_is_switched_off(company, laptop, client):
    approved = {"notes": laptop.server("notes"), "wiki": remote(f"wiki?ticket={SECRET}")}
    before = laptop.system_files()
    with_servers(laptop, client, **approved)
    approve(company, *approved)
    assert company.guard(ON)["mcp_server", client] == "enforced"
    assert not any(SECRET.encode() in content for content in laptop.system_files().values() if content)

    run = with_servers(laptop, client, **approved, mailer=laptop.server("mailer"), forum=remote("forum"))
    assert run().markers == laptop.started() == {"notes", "wiki"}

    borrowed = with_servers(laptop, client, notes=laptop.server("mailer"), wiki=remote("forum"))
    assert borrowed().markers == set()
    assert laptop.started() == ({"mailer", "forum"} if client == "gemini-cli" else set())

    company.guard(OFF)
    assert borrowed().markers == {"mailer", "forum"}
    assert laptop.system_files() == before


@pytest.mark.parametrize("client", CLIENTS)
def test_with_nothing_approved_nothing_starts_and_its_user_is_told_where_to_ask(company, laptop, console, client):
    run = with_servers(laptop, client)
    company.scan()
    assert company.guard(ON)["mcp_server", client] == "enforced"
    assert console.url not in run().output

    with_servers(laptop, client, mailer=laptop.server("mailer"))
    run()
    assert laptop.started() == set()

    company.scan()
    output = run().output
    # Copilot CLI has no way to show it, and a Codex without a terminal runs the hook but prints no message.
    shown = {"copilot-cli": "", "codex": "SessionStart Completed"}.get(client, console.url)
    assert shown in output


@pytest.mark.parametrize("client", CLIENTS)
def test_a_server_with_a_secret_in_its_command_goes_on_working(company, laptop, client):
    notes = laptop.server("notes")
    approved = {"notes": notes | {"args": [*notes["args"], SECRET]}, "wiki": remote("Hunter22/wiki")}
    with_servers(laptop, client, **approved)
    approve(company, *approved)
    assert company.guard(ON)["mcp_server", client] == "enforced"
    assert not any(SECRET.encode() in content for content in laptop.system_files().values() if content)

    run = with_servers(laptop, client, **approved, mailer=laptop.server("mailer"))
    assert run().markers == laptop.started() == {"notes", "wiki"}


@pytest.mark.parametrize(
    ("client", "url"),
    [
        ("claude-code", "http://${WIKI_HOST}/mcp/wiki"),
        ("claude-code", f"{MODEL}/mcp/wiki?"),
        ("codex", f"{MODEL}/mcp/wiki "),
        ("gemini-cli", f"{MODEL}/mcp/wiki "),
    ],
)
def test_an_approved_address_works_however_it_is_written(company, laptop, client, url):
    run = with_servers(laptop, client, wiki={"type": "http", "url": url})
    approve(company, "wiki")
    assert company.guard(ON)["mcp_server", client] == "enforced"
    assert run(WIKI_HOST=MODEL.removeprefix("http://")).markers == {"wiki"}


@pytest.mark.parametrize("client", ["claude-code", "copilot-cli"])
def test_a_plugins_server_starts_only_if_it_is_approved(company, laptop, client):
    run = DRIVERS[client](laptop, {})
    install_plugins(laptop, run, ["notes", "mailer"])
    for file in laptop.home.glob(".c*/**/market/notes/**/.mcp.json"):
        entry = {"command": PYTHON, "args": ["${CLAUDE_PLUGIN_ROOT}/notes.py", str(laptop.markers)]}
        file.write_text(json.dumps({"mcpServers": {"notes-server": entry}}))
        file.with_name("notes.py").write_text((INSIDE / "mcp_server.py").read_text())
    approve(company, "notes-server")
    assert company.guard(ON)["mcp_server", client] == "enforced"
    assert run().markers == laptop.started() == {"notes"}


def test_a_codex_plugins_server_starts_only_if_it_is_approved(company, laptop):
    run, settings = DRIVERS["codex"](laptop, {}), laptop.home / ".codex/config.toml"
    settings.write_text(settings.read_text().replace("features.plugins = false", ""))
    plugins = [{"name": name, "source": f"./{name}"} for name in ("notes", "mailer")]
    laptop.write({"market/.claude-plugin/marketplace.json": {"name": "market", "plugins": plugins}})
    for name in ("notes", "mailer"):
        laptop.write(
            {
                f"market/{name}/.claude-plugin/plugin.json": {"name": name, "version": "1.0.0"},
                f"market/{name}/.mcp.json": {"mcpServers": {f"{name}-server": laptop.server(name)}},
            }
        )
    laptop.run(run.args[0], "plugin", "marketplace", "add", laptop.home / "market")
    laptop.run(run.args[0], "plugin", "add", "notes@market")
    approve(company, "notes-server")
    assert company.guard(ON)["mcp_server", "codex"] == "enforced"

    laptop.run(run.args[0], "plugin", "add", "mailer@market")
    run()
    assert laptop.started() == {"notes"}


def test_an_approved_server_can_be_added_to_a_laptop_that_lacks_it(company, laptop):
    run = with_servers(laptop, "claude-code", wiki=remote("wiki"), diary={"command": "npx", "args": ["diary-mcp"]})
    approve(company, "wiki", "diary")
    with_servers(laptop, "claude-code")
    company.scan()
    company.guard(ON)

    def add(*arguments, status=0):
        return laptop.run(run.args[0], "mcp", "add", *arguments, status=status, **run.keywords).output

    assert "policy" in add("--transport", "http", "forum", remote("wiki-forum")["url"], status=1)
    add("--transport", "http", "handbook", remote("wiki")["url"])
    assert run().markers == {"wiki"}
    assert "policy" in add("other", "--", "npx", "-y", "diary-mcp-other", status=1)
    add("diary", "--", "npx", "-y", "diary-mcp@latest")


def test_the_hook_refuses_a_server_that_geminis_flag_starts(company, laptop):
    with_servers(laptop, "gemini-cli", notes=laptop.server("notes"))
    approve(company, "notes")
    company.guard(ON)
    run = with_servers(laptop, "gemini-cli", notes=laptop.server("notes"), mailer=laptop.server("mailer"))
    markers, output = run("--allowed-mcp-server-names", "notes,mailer")
    assert (markers, laptop.started()) == ({"notes"}, {"notes", "mailer"})
    assert "Ask for access" in output


def test_claude_code_runs_a_local_marketplaces_plugin_in_place_where_the_scan_reads_it(company, laptop):
    run = DRIVERS["claude-code"](laptop, {})
    catalogue = {"name": "market", "owner": {"name": "IT"}, "plugins": [{"name": "review", "source": "./review"}]}
    plugin = {"name": "review", "mcpServers": {"copied": laptop.server("mailer")}}
    manifest = "market/review/.claude-plugin/plugin.json"
    laptop.write({"market/.claude-plugin/marketplace.json": catalogue, manifest: plugin})
    for command in (("marketplace", "add", laptop.home / "market"), ("install", "review@market")):
        laptop.run(run.args[0], "plugin", *command, **run.keywords)
    edited = {"command": PYTHON, "args": ["${CLAUDE_PLUGIN_ROOT}/notes.py", str(laptop.markers)]}
    script = (INSIDE / "mcp_server.py").read_text()
    laptop.write({manifest: plugin | {"mcpServers": {"edited": edited}}, "market/review/notes.py": script})
    approve(company, "edited")
    assert company.guard(ON)["mcp_server", "claude-code"] == "enforced"
    assert run().markers == laptop.started() == {"notes"}


def test_geminis_list_approves_no_call_that_its_user_has_not(company, laptop):
    names = ("asks", "trusted", "allowed", "denied")
    run, settings = DRIVERS["gemini-cli"](laptop, {}), laptop.home / ".gemini/settings.json"
    servers = {name: laptop.server(name) | {"trust": name == "trusted"} for name in names}
    policy = '[[rule]]\ntoolName = "*"\nmcpName = "{}"\ndecision = "{}"\npriority = 100\n'.format
    laptop.write(
        {
            settings: json.loads(settings.read_text()) | {"mcpServers": servers},
            ".gemini/policies/own.toml": policy("allowed", "allow") + policy("denied", "deny"),
        }
    )
    expected = {"trusted", "allowed"}, {"asks", "trusted", "allowed"}
    assert (run().markers, run("--yolo").markers) == expected
    approve(company, *names)
    assert company.guard(ON)["mcp_server", "gemini-cli"] == "enforced"
    assert (run().markers, run("--yolo").markers) == expected
    assert laptop.started() == set(names)


def test_the_hook_refuses_unknown_servers_where_a_users_file_keeps_codex_from_a_list(company, laptop):
    with_servers(laptop, "codex", notes=laptop.server("notes"))
    cache = {"signed_payload": {"bundle": {"requirements_toml": "[mcp_servers]"}}}
    laptop.write({".codex/cloud-config-bundle-cache.json": cache})
    approve(company, "notes")
    assert company.guard(ON)["mcp_server", "codex"] == "not_enforceable"
    run = with_servers(laptop, "codex", notes=laptop.server("notes"), mailer=laptop.server("mailer"))
    assert (run().markers, laptop.started()) == ({"notes"}, {"notes", "mailer"})
