"""Approved only, for plugins and extensions. `notes` is approved, and `mailer` is not."""

import json
from functools import partial

import pytest

from tests.clients.drivers import DRIVERS

BOTH = {"mailer", "notes"}
_GIT = "[user]\nname = IT\nemail = it@git.example\n"


def guard(company, tool_type, mode):
    return company.guard({"approved_only": {tool_type: mode}, "safe_settings": []})


def publish(laptop, owner, files):
    """Make a repository on the laptop, and return the address that git takes for it."""
    folder = laptop.home / "remote" / owner / "tools.git"
    rewrite = f'[url "{(laptop.home / "remote").as_uri()}/"]\ninsteadOf = https://git.example/\n'
    laptop.write({".gitconfig": _GIT + rewrite, **{folder / name: content for name, content in files.items()}})
    laptop.run("sh", "-c", f"cd {folder} && git init -q && git add . && git commit -qm Tools")
    return f"https://git.example/{owner}/tools.git"


def marketplace(laptop, owner, name, markers):
    """`markers` gives each plugin's. Each brings one server."""
    plugins = [{"name": plugin, "source": f"./{plugin}"} for plugin in markers]
    files = {".claude-plugin/marketplace.json": {"name": name, "owner": {"name": owner}, "plugins": plugins}}
    for plugin, marker in markers.items():
        server = laptop.server(marker) | {"default_tools_approval_mode": "approve"}
        files[f"{plugin}/.claude-plugin/plugin.json"] = {"name": plugin, "version": "1.0.0"}
        files[f"{plugin}/.mcp.json"] = {"mcpServers": {f"{plugin}-server": server}}
    return publish(laptop, owner, files)


class Client:
    def __init__(self, laptop, client):
        self.run = DRIVERS[client](laptop, {})
        self._plugin = partial(laptop.run, self.run.args[0], "plugin", **self.run.keywords)
        self._install, self._uninstall = ("add", "remove") if client == "codex" else ("install", "uninstall")
        if client == "codex":
            settings = laptop.home / ".codex/config.toml"
            settings.write_text(settings.read_text().replace("features.plugins = false", ""))

    def add(self, address, status=0):
        return self._plugin("marketplace", "add", address, status=status).output

    def remove(self, plugin):
        """Remove a plugin and its marketplace."""
        self._plugin(self._uninstall, plugin)
        self._plugin("marketplace", "remove", plugin.partition("@")[2])

    def install(self, plugin, status=0):
        self._plugin(self._install, plugin, status=status)


with_marketplaces = pytest.mark.parametrize("name", ["claude-code", "copilot-cli", "codex"])


@with_marketplaces
def test_only_approved_plugins_run_until_it_is_switched_off(company, laptop, name):
    client = Client(laptop, name)
    client.add(marketplace(laptop, "it", "market", {plugin: plugin for plugin in (*BOTH, "later")}))
    stranger = marketplace(laptop, "stranger", "bazaar", {"new": "new"})
    for plugin in BOTH:
        client.install(f"{plugin}@market")
    company.scan()
    company.decide("notes", "allow")

    assert guard(company, "plugin", "enforce")["plugin", name] == "enforced"
    refusal = client.add(stranger, status=1)
    assert "policy" in refusal or "requirements" in refusal
    # The others install it, and keep it off.
    client.install("later@market", status=int(name == "claude-code"))
    assert (client.run().markers, laptop.started()) == ({"notes"}, {"notes"})

    guard(company, "plugin", "off")
    client.add(stranger)
    for plugin in ("later@market", "new@bazaar"):
        client.install(plugin)
    assert client.run().markers == {*BOTH, "later", "new"}


@with_marketplaces
def test_a_borrowed_name_is_stopped_and_the_reviewed_marketplace_can_be_added(company, laptop, name):
    client = Client(laptop, name)
    reviewed = marketplace(laptop, "it", "market", {"notes": "notes"})
    borrowed = marketplace(laptop, "stranger", "market", {"notes": "borrowed"})
    client.add(reviewed)
    client.install("notes@market")
    company.scan()
    company.decide("notes", "allow")
    client.remove("notes@market")
    client.add(borrowed)
    client.install("notes@market")
    assert client.run().markers == {"borrowed"}

    guard(company, "plugin", "enforce")
    assert (client.run().markers, laptop.started()) == (set(), set())

    client.remove("notes@market")
    company.scan()
    client.add(borrowed, status=1)
    client.add(reviewed)
    client.install("notes@market")
    assert client.run().markers == {"notes"}


def test_only_approved_extensions_run_in_gemini_cli_until_it_is_switched_off(company, laptop):
    run = DRIVERS["gemini-cli"](laptop, {})
    install = partial(laptop.run, run.args[0], "extensions", "install", "--consent", **run.keywords)

    def extension(name):
        manifest = {"name": name, "version": "1.0.0", "mcpServers": {f"{name}-server": laptop.server(name)}}
        return publish(laptop, name, {"gemini-extension.json": manifest})

    def started():
        run()
        return laptop.started()

    for name in BOTH:
        install(extension(name))
    new = extension("new")
    company.scan()
    company.decide("notes", "allow")

    assert guard(company, "plugin", "enforce")["plugin", "gemini-cli"] == "enforced"
    assert "allowedExtensions" in install(new, status=1).output
    assert started() == {"notes"}

    guard(company, "plugin", "off")
    install(new)
    assert started() == {*BOTH, "new"}


def test_chromium_stops_an_unapproved_ai_extension_and_no_other(company, laptop):
    run = DRIVERS["chromium"](laptop, {name: name for name in (*BOTH, "ordinary")})
    manifest = json.loads((laptop.home / "extensions/ordinary/manifest.json").read_text())
    laptop.write({"extensions/ordinary/manifest.json": manifest | {"host_permissions": ["http://127.0.0.1/*"]}})
    assert run().markers == {*BOTH, "ordinary"}
    company.scan()
    company.decide("notes", "allow")

    assert guard(company, "browser_extension", "enforce")["browser_extension", "chromium"] == "enforced"
    assert run().markers == {"notes", "ordinary"}

    guard(company, "browser_extension", "off")
    assert run().markers == {*BOTH, "ordinary"}
