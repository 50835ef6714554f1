"""A scan takes neither our hook for a tool, nor our block for the laptop's own switch."""

import os
from dataclasses import replace

import pytest

from scanner.decisions import LaptopDecision
from scanner.enforcement.apply import unenforce
from scanner.scanning.scan import scan
from scanner.target import OPERATING_SYSTEMS, ScanTarget
from tests.scanner.enforcement.laptops import (
    CHROME,
    CLAUDE,
    COPILOT,
    EXTENSION_ID,
    EXTENSIONS,
    GEMINI,
    HELPER,
    MAILER,
    OWN,
    WITH_EXTENSIONS,
    claude,
    everywhere,
)
from tests.support.homes import npx

TRUSTED = {"mcpServers": {"mailer": npx("mailer-mcp") | {"trust": True}}}
PROFILE = ".config/google-chrome/Default"
BY_POLICY, BY_USER = 65536, 1


def reading(laptop):
    return [(tool.identity, tool.enabled, tool.enabled_in, tool.facts) for tool in scan(laptop).tools]


def on_in(laptop):
    return {client for tool in scan(laptop).tools if tool.identity == MAILER.identity for client in tool.enabled_in}


@pytest.mark.parametrize("system", OPERATING_SYSTEMS)
def test_blocking_everything_changes_no_tool(laptop, system):
    laptop.target = replace(laptop.target, os=system)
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
    laptop.check_in(home=home)
    before = reading(laptop.target)
    laptop.check_in(*(LaptopDecision(tool.kind, tool.identity, "block", "") for tool in laptop.tools))
    enforced = {result.identity for result in laptop.results if result.state == "enforced"}
    assert {MAILER.identity, "plugin:review@acme", "plugin:here@own"} <= enforced
    assert reading(laptop.target) == before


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
def test_anothers_switch_still_counts_beside_our_block(laptop, client, users, companys):
    assert laptop.check_in(MAILER, home=everywhere() | users, root=companys)[client] == "enforced"
    assert {"gemini-cli", "copilot-cli"} - on_in(laptop.target) == {client}


def test_the_company_may_name_the_server_after_us(laptop):
    laptop.check_in(MAILER, home=everywhere())
    laptop.check_in(MAILER, root={GEMINI: {"mcp": {"excluded": ["mailer", "mailer"]}}})
    assert "gemini-cli" not in on_in(laptop.target)


def test_a_damaged_record_stops_no_scan(laptop):
    laptop.check_in(MAILER, home=everywhere())
    laptop.root.write({f"{OWN}/record.json": "{"})
    assert (scan(laptop.target).problems, "claude-code" in on_in(laptop.target)) == ((), True)


@pytest.mark.skipif(os.geteuid() != 0, reason="--all-users is for root")
def test_a_home_that_is_read_with_its_owners_rights_is_read_without_our_block_too(laptop, disk):
    laptop.root.path = disk
    laptop.target = ScanTarget(None, "linux", "root", root=laptop.root.path, all_users=True)
    laptop.root.write({"etc/passwd": "ada:x:1500:1500::/home/ada:/bin/sh\n", "home/ada/.gemini/settings.json": TRUSTED})
    os.chown(laptop.root.path / "home/ada", 1500, 1500)
    assert laptop.check_in(MAILER) == {"gemini-cli": "enforced"}
    assert on_in(laptop.target) == {"gemini-cli"}


def extension_is_on(laptop, reasons):
    record = {"location": 1, "manifest": HELPER, "disable_reasons": reasons}
    laptop.home.write({f"{PROFILE}/Preferences": {"extensions": {"settings": {EXTENSION_ID: record}}}})
    [extension] = (tool for tool in scan(laptop.target).tools if tool.clients == ("chrome",))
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
def test_an_extension_that_only_our_policy_disabled_is_on_even_once_that_is_withdrawn(laptop, reasons, companys, is_on):
    laptop.check_in(*EXTENSIONS, home=WITH_EXTENSIONS, root={f"{CHROME}/corp.json": companys})
    assert extension_is_on(laptop, reasons) is is_on
    unenforce(laptop.target)
    assert extension_is_on(laptop, reasons) is is_on


def test_a_cloud_policy_may_be_why_an_extension_is_off(laptop):
    laptop.check_in(home=WITH_EXTENSIONS | {f"{PROFILE}/Policy/User Policy": ""})
    assert extension_is_on(laptop, [BY_POLICY]) is False
    laptop.check_in(*EXTENSIONS)
    assert extension_is_on(laptop, [BY_POLICY]) is True


@pytest.mark.parametrize("system", OPERATING_SYSTEMS)
def test_our_own_files_add_no_tool_and_no_problem(laptop, system):
    laptop.target = replace(laptop.target, os=system)
    for action in ("warn", "block"):
        laptop.check_in(replace(MAILER, action=action), home=everywhere())
        report = scan(laptop.target)
        assert [(tool.identity, tool.facts) for tool in report.tools] == [
            (tool.identity, tool.facts) for tool in laptop.tools
        ]
        assert report.problems == ()


def test_a_user_cannot_pass_a_hook_off_as_ours(laptop):
    laptop.check_in(replace(MAILER, action="warn"), home=everywhere())
    assert (
        len(laptop.home.tools("agent_tool", {".claude/settings.json": laptop.read(CLAUDE)}, root=laptop.root.path)) == 1
    )


def test_a_block_that_claude_code_ignores_does_not_pass_the_server_off_as_switched_off(laptop):
    remote = {".claude/remote-settings.json": {"cleanupPeriodDays": 7}}
    assert laptop.check_in(MAILER, home=claude(mailer=npx("mailer-mcp")) | remote) == {"claude-code": "overridden"}
    assert [tool.enabled for tool in scan(laptop.target).tools if tool.name == "mailer"] == [True]
