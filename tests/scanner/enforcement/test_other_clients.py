"""OpenCode, and the clients in which nothing can be written."""

import plistlib
from dataclasses import replace

import pytest

from scanner.enforcement.apply import unenforce
from scanner.scanning.scan import scan
from tests.scanner.enforcement.laptops import MAILER, decide
from tests.support.homes import desktop, npx

OPENCODE = "etc/opencode/opencode.json"
SERVER = {"type": "local", "command": ["npx", "-y", "mailer-mcp"]}


def in_opencode(name="mailer"):
    return {".config/opencode/opencode.json": {"mcp": {name: SERVER}}}


def test_opencodes_block_changes_nothing_that_a_scan_finds(laptop):
    assert laptop.check_in(MAILER, home=in_opencode()) == {"opencode": "enforced"}
    assert laptop.read(OPENCODE)["mcp"] == {"mailer": {"enabled": False}}

    before, after = (
        [(each.identity, each.facts, each.enabled) for each in tools]
        for tools in (laptop.tools, scan(laptop.target).tools)
    )
    assert before == after
    unenforce(laptop.target)
    assert laptop.disk() == {}


def test_opencodes_later_managed_file_can_switch_it_on(laptop):
    company = {f"{OPENCODE}c": '// Ours\n{"mcp": {"mailer": {"enabled": true}}}'}
    assert laptop.check_in(MAILER, home=in_opencode(), root=company) == {"opencode": "overridden"}


@pytest.mark.parametrize(
    ("files", "kind"),
    [(in_opencode("{file:/missing}"), "mcp_server"), ({".config/opencode/agents/build.md": "Go"}, "subagent:")],
)
def test_no_rule_breaks_opencode_itself(laptop, files, kind):
    assert decide(laptop, "block", in_opencode() | files, kind) == {"opencode": "not_enforceable"}
    assert laptop.disk() == {}


def test_claude_desktop_is_enforced_only_by_the_companys_own_switch(laptop):
    home, policy = desktop(mailer=npx("mailer-mcp")), "etc/claude-desktop/managed-settings.json"
    assert laptop.check_in(MAILER, home=home) == {"claude-desktop": "not_enforceable"}
    assert "isLocalDevMcpEnabled" in laptop.results[0].detail
    assert laptop.disk() == {}

    for switch, state in (("isDesktopExtensionEnabled", "not_enforceable"), ("isLocalDevMcpEnabled", "enforced")):
        assert laptop.check_in(MAILER, root={policy: {switch: False}}) == {"claude-desktop": state}


def test_claude_desktops_profile_holds_its_switch_as_text(laptop):
    laptop.target = replace(laptop.target, os="macos")
    home = {"Library/Application Support/Claude/claude_desktop_config.json": {"mcpServers": {"m": npx("mailer-mcp")}}}
    profile = "Library/Managed Preferences/ada/com.anthropic.claudefordesktop.plist"
    root = {profile: plistlib.dumps({"isLocalDevMcpEnabled": "false"})}
    assert laptop.check_in(MAILER, home=home, root=root) == {"claude-desktop": "enforced"}
