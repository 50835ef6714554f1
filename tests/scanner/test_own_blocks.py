"""A block of ours fixes nothing, so a scan must not take it for the laptop's own switch."""

import os
from dataclasses import replace

import pytest

from scanner.decisions import LaptopDecision
from scanner.enforcement.apply import unenforce
from scanner.scanning.scan import scan
from scanner.target import OPERATING_SYSTEMS, ScanTarget
from tests.scanner.test_enforcement import (
    CHROME,
    COPILOT,
    EXTENSION_ID,
    EXTENSIONS,
    GEMINI,
    HELPER,
    MAILER,
    OWN,
    WITH_EXTENSIONS,
    everywhere,
)
from tests.scanner.test_enforcement import it as it
from tests.support.homes import npx

TRUSTED = {"mcpServers": {"mailer": npx("mailer-mcp") | {"trust": True}}}
PROFILE = ".config/google-chrome/Default"
BY_POLICY, BY_USER = 65536, 1


def reading(laptop):
    return [(tool.identity, tool.enabled, tool.enabled_in, tool.facts) for tool in scan(laptop).tools]


def on_in(laptop):
    return {client for tool in scan(laptop).tools if tool.identity == MAILER.identity for client in tool.enabled_in}


@pytest.mark.parametrize("system", OPERATING_SYSTEMS)
def test_blocking_everything_changes_no_tool(it, system):
    it.laptop = replace(it.laptop, os=system)
    plugin = ".copilot/installed-plugins/acme/review"
    local = {"source": {"source": "directory", "path": "~/market"}}
    home = everywhere() | {
        ".gemini/settings.json": TRUSTED,
        ".gemini/skills/tidy/SKILL.md": "Tidy.",
        ".gemini/agents/critic.md": "---\nname: critic\n---\nJudge.",
        ".copilot/settings.json": {"enabledPlugins": {"here@own": True}, "extraKnownMarketplaces": {"own": local}},
        "market/.github/plugin/marketplace.json": {"plugins": [{"name": "here", "source": "here"}]},
        "market/here/plugin.json": {"name": "here"},
        f"{plugin}/plugin.json": {"name": "review"},
        f"{plugin}/skills/lint/SKILL.md": "Lint.",
        f"{plugin}/.mcp.json": {"mcpServers": {"pulls": npx("pulls-mcp")}},
    }
    it.round(home=home)
    before = reading(it.laptop)
    it.round(*(LaptopDecision(tool.kind, tool.identity, "block", "") for tool in it.tools))
    enforced = {proof.identity for proof in it.proofs if proof.state == "enforced"}
    assert {MAILER.identity, "plugin:review@acme", "plugin:here@own"} <= enforced
    assert reading(it.laptop) == before


@pytest.mark.parametrize(
    ("client", "users", "companys"),
    [
        ("gemini-cli", {}, {GEMINI: {"mcp": {"excluded": ["mailer"]}}}),
        ("gemini-cli", {}, {GEMINI: {"mcp": {"allowed": ["notes"]}}}),
        ("gemini-cli", {".gemini/settings.json": TRUSTED | {"mcp": {"excluded": ["mailer"]}}}, {}),
        ("copilot-cli", {}, {COPILOT: {"deniedMcpServers": [{"serverName": "mailer"}]}}),
        ("copilot-cli", {".copilot/settings.json": {"disabledMcpServers": ["mailer"]}}, {}),
    ],
)
def test_anothers_switch_still_counts_beside_our_block(it, client, users, companys):
    assert it.round(MAILER, home=everywhere() | users, root=companys)[client] == "enforced"
    assert {"gemini-cli", "copilot-cli"} - on_in(it.laptop) == {client}


def test_the_company_may_name_the_server_after_us(it):
    it.round(MAILER, home=everywhere())
    it.round(MAILER, root={GEMINI: {"mcp": {"excluded": ["mailer", "mailer"]}}})
    assert "gemini-cli" not in on_in(it.laptop)


def test_a_damaged_record_stops_no_scan(it):
    it.round(MAILER, home=everywhere())
    it.root.write({f"{OWN}/record.json": "{"})
    assert (scan(it.laptop).problems, "claude-code" in on_in(it.laptop)) == ((), True)


@pytest.mark.skipif(os.geteuid() != 0, reason="--all-users is for root")
def test_a_home_that_is_read_with_its_owners_rights_is_read_without_our_block_too(it):
    for folder in list(it.root.path.parents)[:3]:
        folder.chmod(folder.stat().st_mode | 0o001)
    it.laptop = ScanTarget(None, "linux", "root", root=it.root.path, all_users=True)
    it.root.write({"etc/passwd": "ada:x:1500:1500::/home/ada:/bin/sh\n", "home/ada/.gemini/settings.json": TRUSTED})
    os.chown(it.root.path / "home/ada", 1500, 1500)
    assert it.round(MAILER) == {"gemini-cli": "enforced"}
    assert on_in(it.laptop) == {"gemini-cli"}


def extension_is_on(it, reasons):
    record = {"location": 1, "manifest": HELPER, "disable_reasons": reasons}
    it.home.write({f"{PROFILE}/Preferences": {"extensions": {"settings": {EXTENSION_ID: record}}}})
    [extension] = (tool for tool in scan(it.laptop).tools if tool.clients == ("chrome",))
    return extension.enabled


@pytest.mark.parametrize(
    ("reasons", "companys", "is_on"),
    [
        ([BY_POLICY], {}, True),
        (BY_POLICY, {"ExtensionInstallBlocklist": ["a" * 32]}, True),
        ([BY_POLICY], {"ExtensionInstallBlocklist": ["*"], "ExtensionInstallAllowlist": [EXTENSION_ID]}, True),
        ([BY_USER, BY_POLICY], {}, False),
        ([BY_POLICY], {"ExtensionInstallBlocklist": [EXTENSION_ID]}, False),
        ([BY_POLICY], {"ExtensionInstallBlocklist": ["*"]}, False),
        ([BY_POLICY], {"ExtensionSettings": {f"{'a' * 32}, {EXTENSION_ID}": {"installation_mode": "blocked"}}}, False),
    ],
)
def test_an_extension_that_only_our_policy_disabled_is_on_even_once_that_is_withdrawn(it, reasons, companys, is_on):
    it.round(*EXTENSIONS, home=WITH_EXTENSIONS, root={f"{CHROME}/corp.json": companys})
    assert extension_is_on(it, reasons) is is_on
    unenforce(it.laptop)
    assert extension_is_on(it, reasons) is is_on


def test_a_cloud_policy_may_be_why_an_extension_is_off(it):
    it.round(home=WITH_EXTENSIONS | {f"{PROFILE}/Policy/User Policy": ""})
    assert extension_is_on(it, [BY_POLICY]) is False
    it.round(*EXTENSIONS)
    assert extension_is_on(it, [BY_POLICY]) is True
