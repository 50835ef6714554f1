"""What is reported of a rule, when other sources of policy or the disk say otherwise."""

import json
import plistlib
from dataclasses import replace
from pathlib import Path

import pytest

from scanner.enforcement.apply import unenforce
from tests.scanner.enforcement.laptops import (
    CHROME,
    CLAUDE,
    CODEX,
    COPILOT,
    EXTENSION_ID,
    EXTENSIONS,
    GEMINI,
    GEMINI_SERVER,
    MAILER,
    VSCODE,
    WITH_EXTENSIONS,
    claude,
    decide,
    everywhere,
)
from tests.support.homes import npx


@pytest.mark.parametrize(
    ("client", "users", "systems", "state"),
    [
        ("claude-code", {".claude/remote-settings.json": {"model": "x"}}, {}, "overridden"),
        ("claude-code", {".claude/remote-settings.json": {"managedSourcesBehavior": "merge"}}, {}, "enforced"),
        ("claude-code", {".claude/remote-settings.json": {}}, {}, "enforced"),
        ("claude-code", {}, {"etc/claude-code/managed-settings.json": {"policyHelper": {"path": "/p"}}}, "overridden"),
        ("codex", {}, {CODEX: "features.hooks = false"}, "overridden"),
        ("codex", {}, {CODEX: "features.apps = false"}, "enforced"),
        ("codex", {}, {CODEX: "hooks = { PreToolUse = [] }"}, "not_enforceable"),
        ("chrome", {}, {f"{CHROME}/corp.json": {"ExtensionInstallBlocklist": []}}, "enforced"),
        ("chrome", {}, {f"{CHROME}/corp.json": {"ExtensionInstallForcelist": [EXTENSION_ID]}}, "overridden"),
        (
            "chrome",
            {},
            {f"{CHROME}/corp.bak": {"ExtensionInstallBlocklist": [], "PolicyListMultipleSourceMergeList": []}},
            "overridden",
        ),
        ("firefox", {}, {"usr/lib/firefox/distribution/policies.json": {"policies": {}}}, "not_enforceable"),
        ("vscode", {}, {VSCODE: {"AllowedExtensions": '{"acme.helper": true}'}}, "overridden"),
    ],
)
def test_other_sources_of_policy(laptop, client, users, systems, state):
    laptop.check_in(MAILER, *EXTENSIONS, home=everywhere() | WITH_EXTENSIONS | users, root=systems)
    assert laptop.check_in(MAILER, *EXTENSIONS)[client] == state


def test_a_device_manager_outranks_the_files_and_alone_blocks_extensions(laptop):
    laptop.target = replace(laptop.target, os="macos")
    home = WITH_EXTENSIONS | claude(mailer=npx("mailer-mcp"))
    assert laptop.check_in(MAILER, *EXTENSIONS, home=home) == {"claude-code": "enforced", "vscode": "not_enforceable"}
    assert "profile" in laptop.results[0].detail
    profiles = {
        "anthropic.claudecode": {"model": "x"},
        "microsoft.VSCode": {"AllowedExtensions": '{"acme.helper":false}'},
    }
    root = {f"Library/Managed Preferences/com.{name}.plist": plistlib.dumps(each) for name, each in profiles.items()}
    assert laptop.check_in(MAILER, *EXTENSIONS, root=root) == {"claude-code": "overridden", "vscode": "enforced"}


MANAGED_PREFERENCES = "Library/Managed Preferences/com.github.copilot.plist"
PREFERENCES = "Library/Preferences/com.github.copilot.plist"


def denying(*entries):
    return plistlib.dumps({"deniedMcpServers": json.dumps(entries)})


@pytest.mark.parametrize(
    ("users", "systems", "state"),
    [
        ({}, {MANAGED_PREFERENCES: denying({"serverName": "theirs"})}, "overridden"),
        ({}, {MANAGED_PREFERENCES: denying()}, "overridden"),
        ({}, {"Library/Managed Preferences/ada/com.github.copilot.plist": denying()}, "overridden"),
        ({}, {MANAGED_PREFERENCES: denying({"serverName": "mailer"})}, "enforced"),
        ({}, {MANAGED_PREFERENCES: denying({"serverCommand": ["npx", "-y", "mailer-mcp"]})}, "enforced"),
        ({}, {MANAGED_PREFERENCES: plistlib.dumps({"model": "auto"})}, "enforced"),
        ({PREFERENCES: denying()}, {}, "overridden"),
        ({"Library/Preferences/ByHost/com.github.copilot.1A2B.plist": denying()}, {}, "overridden"),
        ({}, {PREFERENCES: denying()}, "overridden"),
        ({PREFERENCES: denying()}, {MANAGED_PREFERENCES: denying({"serverName": "mailer"})}, "enforced"),
        ({PREFERENCES: "not a property list"}, {}, "enforced"),
    ],
)
def test_vs_code_takes_its_deny_list_from_one_source_and_copilot_cli_from_all(laptop, users, systems, state):
    laptop.target = replace(laptop.target, os="macos")
    states = laptop.check_in(
        MAILER, home=everywhere() | {"Library/Application Support/Code/User/mcp.json": {}} | users, root=systems
    )
    assert (states["vscode"], states["copilot-cli"]) == (state, "enforced")
    [detail] = (result.detail for result in laptop.results if result.client == "vscode")
    assert ("on GitHub" if state == "enforced" else "replaces the list") in detail


def test_verification_is_of_the_disk_and_our_own_file_is_mended(laptop):
    laptop.check_in(MAILER, home=everywhere())
    (laptop.root.path / COPILOT).chmod(0o666)
    (laptop.root.path / CLAUDE).chmod(0o600)
    (laptop.root.path / GEMINI).unlink()
    assert [laptop.states()[each] for each in ("copilot-cli", "claude-code", "gemini-cli")] == [
        *("overridden", "overridden", "pending")
    ]
    assert {client for client, state in laptop.check_in(MAILER).items() if state != "enforced"} == {"copilot-cli"}
    unenforce(laptop.target)
    assert laptop.disk() == {}


def test_a_hook_that_the_user_switched_off_is_not_called_enforced(laptop):
    warning = replace(MAILER, action="warn")
    off = {".gemini/settings.json": GEMINI_SERVER | {"hooksConfig": {"enabled": False}}}
    assert laptop.check_in(warning, home=off) == {"gemini-cli": "overridden"}
    assert laptop.check_in(warning, root={GEMINI: {"hooksConfig": {"enabled": True}}}) == {"gemini-cli": "enforced"}
    command = laptop.read(GEMINI)["hooks"]["BeforeTool"][0]["hooks"][0]["command"]
    listed = {".gemini/settings.json": GEMINI_SERVER | {"hooksConfig": {"disabled": [command]}}}
    assert laptop.check_in(warning, home=listed) == {"gemini-cli": "overridden"}


def test_a_linked_source_of_policy_is_read(laptop):
    root = {"store/claude.json": {"policyHelper": {"path": "/p"}}}
    root["etc/claude-code/managed-settings.json"] = Path("store/claude.json")
    assert laptop.check_in(MAILER, home=everywhere(), root=root)["claude-code"] == "overridden"


def test_a_loop_of_links_or_a_deep_file_stops_no_check_in(laptop):
    root = {f"{CHROME}/loop": Path(f"{CHROME}/loop"), GEMINI: '{"a": ' + "[" * 600 + "]" * 600 + "}"}
    home = everywhere() | {".config/google-chrome/Default/Preferences": {}}
    assert laptop.check_in(MAILER, *EXTENSIONS, home=home, root=root)["cursor"] == "enforced"


def test_a_device_manager_can_switch_a_copilot_plugin_back_on(laptop):
    laptop.target = replace(laptop.target, os="macos")
    home = {".copilot/installed-plugins/acme/review/plugin.json": {"name": "review"}}
    assert decide(laptop, "block", home, "plugin") == {"copilot-cli": "enforced"}
    profile = plistlib.dumps({"enabledPlugins": '{"review@acme": true}'})
    laptop.root.write({"Library/Managed Preferences/com.github.copilot.plist": profile})
    assert laptop.states() == {"copilot-cli": "overridden"}
