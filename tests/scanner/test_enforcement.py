import json
import os
import plistlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest
import tomli

from scanner.decisions import InstallationRef, LaptopDecision, LaptopDecisions
from scanner.enforcement.apply import ApplyResult, enforce, unenforce
from scanner.enforcement.verification import verify
from scanner.scanning.scan import scan
from scanner.target import OPERATING_SYSTEMS, ScanTarget
from tests.support.homes import SECRET, npx

CLAUDE = "etc/claude-code/managed-settings.d/90-fleetlens.json"
COPILOT = "etc/github-copilot/managed-settings.json"
CODEX = "etc/codex/requirements.toml"
GEMINI = "etc/gemini-cli/settings.json"
CURSOR = "etc/cursor/hooks.json"
VSCODE = "etc/vscode/policy.json"
CHROME = "etc/opt/chrome/policies/managed"
FIREFOX = "etc/firefox/policies/policies.json"
OWN = "var/lib/fleetlens-enforcement"

MAILER = LaptopDecision("mcp_server", "pkg:npm/mailer-mcp", "block", "It leaks mail")
EXTENSION_ID = "kbpdhnefocgjalmiekbpdhnefocgjalm"
EXTENSIONS = (
    LaptopDecision("browser_extension", f"pkg:chrome-extension/{EXTENSION_ID}", "block", ""),
    LaptopDecision("browser_extension", "firefox-addon:helper@acme.test", "block", ""),
    LaptopDecision("ide_extension", "pkg:vscode-extension/acme/helper", "block", ""),
)
HELPER = {"name": "Helper", "publisher": "Acme", "description": "An AI sidebar", "version": "1.0.0", "main": "m.js"}
WITH_EXTENSIONS = {
    f".config/google-chrome/Default/Extensions/{EXTENSION_ID}/1.0_0/manifest.json": HELPER,
    ".mozilla/firefox/a.default/extensions.json": {
        "addons": [{"id": "helper@acme.test", "type": "extension", "defaultLocale": HELPER}]
    },
    ".vscode/extensions/acme.helper-1.0.0/package.json": HELPER,
}
COMPANY = {
    "etc/claude-code/managed-settings.json": '{"cleanupPeriodDays": 7}',
    COPILOT: '{"deniedMcpServers": [{"serverName": "theirs"}], "note": "caf\u00e9"}'.encode(),
    CODEX: '# Ours\r\nallowed_approval_policies = ["on-request"]\r\n\r\n[features]\r\napps = false',
    GEMINI: '\ufeff{\n\t"mcp": {"excluded": []}\n}',
    CURSOR: {"version": 1, "hooks": {"beforeMCPExecution": [{"command": "/opt/audit"}]}},
}


def claude(**servers):
    return {".claude.json": {"mcpServers": servers}}


def everywhere(name="mailer"):
    servers = {"mcpServers": {name: npx("mailer-mcp"), "notes": npx("notes-mcp")}}
    return {
        **dict.fromkeys((".claude.json", ".copilot/mcp-config.json", ".gemini/settings.json"), servers),
        ".cursor/mcp.json": servers,
        ".codex/config.toml": f'[mcp_servers.{json.dumps(name)}]\ncommand = "npx"\nargs = ["-y", "mailer-mcp"]',
    }


class Managed:
    """A laptop that goes through rounds."""

    def __init__(self, home, root):
        self.home, self.root = home, root
        self.laptop = ScanTarget(home.path, "linux", "ada", root=root.path)

    def round(self, *orders, home=None, root=None, on=True):
        """The state in each client. `outcome` and `proofs` hold the rest."""
        self.home.write(home or {})
        self.root.write(root or {})
        self.orders = LaptopDecisions("1", on, "https://console.test/me/abc", orders)
        self.tools = scan(self.laptop).tools
        self.outcome = enforce(self.laptop, self.tools, self.orders)
        return self.states()

    def states(self):
        self.proofs = verify(self.laptop, self.tools, self.orders, enforcing=True)
        return {proof.client: proof.state for proof in self.proofs}

    def read(self, name):
        return (tomli if name.endswith(".toml") else json).loads((self.root.path / name).read_text("utf-8-sig"))

    def disk(self):
        paths = self.root.path.rglob("*")
        return {path.relative_to(self.root.path).as_posix(): path.is_file() and path.read_bytes() for path in paths}


@pytest.fixture
def it(home, root, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    return Managed(home, root)


@pytest.mark.parametrize("system", OPERATING_SYSTEMS)
def test_a_block_holds_steadily_in_every_client_and_leaves_no_trace(it, system):
    it.laptop = replace(it.laptop, os=system)
    umask = os.umask(0o077)
    try:
        states = it.round(MAILER, home=everywhere())
    finally:
        os.umask(umask)
    assert states == dict.fromkeys(("claude-code", "copilot-cli", "codex", "gemini-cli", "cursor"), "enforced")
    modes = {path.stat().st_mode & 0o777 for path in it.root.path.rglob("*") if path.name != "record.json"}
    assert modes == {0o644, 0o755}
    assert not any(b"notes" in content for content in it.disk().values() if content)
    assert (it.round(MAILER), it.outcome) == (states, ApplyResult())
    assert it.round(MAILER, on=False) == dict.fromkeys(states, "pending")
    assert it.disk() == {}


def test_the_companys_files_survive_and_come_back_byte_for_byte(it):
    it.root.write(COMPANY)
    before = it.disk()
    assert set(it.round(MAILER, home=everywhere()).values()) == {"enforced"}
    assert it.read(CLAUDE) == {"deniedMcpServers": [{"serverName": "mailer"}]}
    assert it.read(COPILOT)["deniedMcpServers"] == [{"serverName": "theirs"}, {"serverName": "mailer"}]
    assert it.read(CODEX)["features"] == {"apps": False, "hooks": True}
    assert it.read(GEMINI) == {"mcp": {"excluded": ["mailer"]}}
    assert it.read("etc/gemini-cli/policies/90-fleetlens.toml")["rule"][0]["mcpName"] == "mailer"
    assert it.read(CURSOR)["hooks"]["beforeMCPExecution"][0] == {"command": "/opt/audit"}
    assert unenforce(it.laptop).failures == ()
    assert it.disk() == before


def test_what_the_company_had_or_adds_later_stays(it):
    it.round(MAILER, home=everywhere(), root={GEMINI: {"mcp": {"excluded": ["mailer"]}}})
    codex = (it.root.path / CODEX).read_text().replace("hooks = true", "apps = false\nhooks = true")
    denied = [{"serverName": "mailer"}, {"serverName": "theirs"}]
    it.root.write({CODEX: f"# Reviewed\n{codex}", COPILOT: {"deniedMcpServers": denied}})
    assert unenforce(it.laptop).failures == ()
    assert it.read(GEMINI) == {"mcp": {"excluded": ["mailer"]}}
    assert it.read(COPILOT) == {"deniedMcpServers": denied[1:]}
    assert (it.root.path / CODEX).read_text() == "# Reviewed\n[features]\napps = false\n"


def test_a_dry_run_shows_the_changes_and_no_secret(it):
    it.round(home=everywhere(), root={GEMINI: f'{{"env": {{"GITHUB_TOKEN": "{SECRET}"}}}}'})
    before = it.disk()
    diffs = dict(enforce(it.laptop, it.tools, LaptopDecisions(enforce=True, orders=(MAILER,)), dry_run=True).changes)
    assert '+      "serverName": "mailer"' in diffs[it.root.path / CLAUDE]
    assert SECRET not in "".join(diffs.values())
    assert it.disk() == before


def test_a_renamed_server_is_caught_and_an_unread_file_drops_nothing(it):
    it.round(MAILER, home=claude(mailer=npx("mailer-mcp")))
    it.round(MAILER, home=claude(post=npx("mailer-mcp@latest")))
    assert it.round(MAILER, home={".claude.json": "{broken"}) == {"claude-code": "enforced"}
    assert it.read(CLAUDE) == {"deniedMcpServers": [{"serverName": "post"}]}
    it.round(MAILER, home=claude(post=npx("another-mcp")))
    assert it.read(CLAUDE) == {"deniedMcpServers": [{"serverCommand": ["npx", "-y", "mailer-mcp@latest"]}]}
    assert it.round() == {}
    assert it.disk() == {}


@pytest.mark.parametrize(
    ("blocked", "other", "denied"),
    [
        (npx("mailer-mcp"), npx("other"), {"serverCommand": ["npx", "-y", "mailer-mcp"]}),
        ({"url": "https://m.test/mcp"}, {"url": "https://m.test/v2"}, {"serverUrl": "https://m.test/mcp"}),
        ({"url": "https://m.test"}, {"url": "https://m.test/v2"}, None),
        ({"command": "npx", "args": ["mailer-mcp", "--token", SECRET]}, npx("other"), None),
        ({"command": "node", "args": ["server.js"]}, {"command": "node", "args": ["server.js"]}, None),
    ],
)
def test_a_namesake_is_never_blocked(it, blocked, other, denied):
    it.round(home={"a/.mcp.json": {"mcpServers": {"m": blocked}}, "b/.mcp.json": {"mcpServers": {"m": other}}})
    [identity] = (tool.identity for tool in it.tools if tool.kind == "mcp_server" and tool.project == "~/a")
    states = it.round(replace(MAILER, identity=identity))
    assert states == {"claude-code": "enforced" if denied else "not_enforceable"}
    assert it.read(CLAUDE) == {"deniedMcpServers": [denied]} if denied else it.disk() == {}


def test_a_default_spares_the_installations_that_it_does_not_name(it):
    servers = {"mcpServers": {"mailer": npx("mailer-mcp")}}
    home = {".gemini/settings.json": servers, "shop/.gemini/settings.json": servers, ".claude.json": servers}
    order = replace(MAILER, only=(InstallationRef("ada", "~/.gemini/settings.json", "mailer"),))
    assert it.round(order, home=home) == {"gemini-cli": "not_enforceable"}
    assert it.disk() == {}


@pytest.mark.parametrize("name", ["*", 'a"] \\ (b), #c', "$HOME", "two\nlines", "caf\u00e9"])
def test_an_odd_name_neither_widens_a_rule_nor_breaks_a_file(it, name):
    states = it.round(MAILER, home=everywhere(name))
    assert (states["claude-code"], it.outcome.failures) == ("enforced", ())
    assert set(states.values()) <= {"enforced", "not_enforceable"}
    assert not (it.root.path / "etc/gemini-cli/policies").exists()
    assert all(tool.enabled for tool in scan(it.laptop).tools if tool.name == "notes")


def test_skills_subagents_and_plugins(it):
    plugin = ".claude/plugins/cache/acme/review/1.0.0"
    home = {
        ".claude/skills/tidy/SKILL.md": "---\nname: tidy\n---\nTidy.",
        ".claude/skills/a) b*/SKILL.md": "Wide.",
        ".claude/agents/critic.md": "---\nname: critic\n---\nJudge.",
        ".claude/plugins/installed_plugins.json": {"plugins": {"review@acme": [{"installPath": f"~/{plugin}"}]}},
        f"{plugin}/skills/lint/SKILL.md": "Lint.",
        ".gemini/skills/tidy/SKILL.md": "Tidy.",
        ".gemini/agents/critic.md": "---\nname: critic\n---\nJudge.",
    }
    it.round(home=home)
    orders = [LaptopDecision(tool.kind, tool.identity, "block", "") for tool in it.tools if tool.kind != "agent"]
    it.round(*orders)
    assert [proof.identity for proof in it.proofs if proof.state != "enforced"] == ["skill:a) b*"]
    skills = [f"Skill({name}{more})" for name in ("review:lint", "tidy") for more in ("", " *")]
    assert it.read(CLAUDE) == {
        "permissions": {"deny": ["Agent(critic)", *skills]},
        "skillOverrides": {"tidy": "off"},
        "enabledPlugins": {"review@acme": False},
    }
    assert it.read(GEMINI) == {
        "agents": {"overrides": {"critic": {"enabled": False}}},
        "skills": {"disabled": ["tidy"]},
    }
    proofs = it.proofs
    it.round(*orders)
    assert (it.proofs, it.outcome.changes) == (proofs, ())


def test_a_warning_is_shown_by_a_hook_that_is_harmless_once_gone(it):
    states = it.round(replace(MAILER, action="warn"), home=everywhere())
    assert {client for client, state in states.items() if state == "enforced"} == {"claude-code", "codex", "gemini-cli"}
    assert not (it.root.path / COPILOT).exists()

    def call():
        command = it.read(CLAUDE)["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        stdin = json.dumps({"tool_name": "mcp__mailer__send"})
        return subprocess.run(["sh", "-c", command], input=stdin, capture_output=True, text=True, check=True).stdout

    assert json.loads(call())["systemMessage"].endswith("It leaks mail. See https://console.test/me/abc")
    (it.root.path / OWN / "hook.py").unlink()
    assert (call(), it.states()["claude-code"]) == ("", "pending")


def test_extensions_are_blocked_even_before_they_are_installed(it):
    it.round(*EXTENSIONS, home={".config/google-chrome/Default/Preferences": {}})
    assert it.read(f"{CHROME}/0-fleetlens.json")["ExtensionInstallBlocklist"] == [EXTENSION_ID]
    assert [change.path.name for change in it.outcome.changes] == ["0-fleetlens.json"]
    assert it.round(*EXTENSIONS, home=WITH_EXTENSIONS) == dict.fromkeys(("chrome", "firefox", "vscode"), "enforced")
    assert json.loads(it.read(VSCODE)["AllowedExtensions"]) == {"*": True, "acme.helper": False}
    assert it.read(FIREFOX)["policies"]["ExtensionSettings"] == {"helper@acme.test": {"installation_mode": "blocked"}}
    unenforce(it.laptop)
    assert it.disk() == {}


@pytest.mark.parametrize("theirs", [{"corp": True}, {"*": True, "bad.one": False}])
def test_the_companys_list_of_extensions_is_neither_opened_nor_closed(it, theirs):
    it.round(*EXTENSIONS, home=WITH_EXTENSIONS)
    it.round(*EXTENSIONS, root={VSCODE: {"AllowedExtensions": theirs}})
    assert it.read(VSCODE) == {"AllowedExtensions": theirs | {"acme.helper": False}}
    unenforce(it.laptop)
    assert it.read(VSCODE) == {"AllowedExtensions": theirs}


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
def test_other_sources_of_policy(it, client, users, systems, state):
    it.round(MAILER, *EXTENSIONS, home=everywhere() | WITH_EXTENSIONS | users, root=systems)
    assert it.round(MAILER, *EXTENSIONS)[client] == state


def test_a_device_manager_outranks_the_files_and_alone_blocks_extensions(it):
    it.laptop = replace(it.laptop, os="macos")
    home = WITH_EXTENSIONS | claude(mailer=npx("mailer-mcp"))
    assert it.round(MAILER, *EXTENSIONS, home=home) == {"claude-code": "enforced", "vscode": "not_enforceable"}
    assert "profile" in it.proofs[0].detail
    profiles = {
        "anthropic.claudecode": {"model": "x"},
        "microsoft.VSCode": {"AllowedExtensions": '{"acme.helper":false}'},
    }
    root = {f"Library/Managed Preferences/com.{name}.plist": plistlib.dumps(each) for name, each in profiles.items()}
    assert it.round(MAILER, *EXTENSIONS, root=root) == {"claude-code": "overridden", "vscode": "enforced"}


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
def test_vs_code_takes_its_deny_list_from_one_source_and_copilot_cli_from_all(it, users, systems, state):
    it.laptop = replace(it.laptop, os="macos")
    states = it.round(
        MAILER, home=everywhere() | {"Library/Application Support/Code/User/mcp.json": {}} | users, root=systems
    )
    assert (states["vscode"], states["copilot-cli"]) == (state, "enforced")
    [detail] = (proof.detail for proof in it.proofs if proof.client == "vscode")
    assert ("on GitHub" if state == "enforced" else "replaces the list") in detail


@pytest.mark.parametrize(
    "content", ["{broken", "", "[]", '{"a": 1, "a": 2}', "// why\n{}", b"\xff\xfe{\0}\0", Path("x")]
)
def test_a_file_that_cannot_be_parsed_is_left_alone(it, content):
    it.root.write({COPILOT: content, "x": "{}"})
    before = it.disk()
    states = it.round(MAILER, home=everywhere())
    assert (states["copilot-cli"], states["claude-code"]) == ("not_enforceable", "enforced")
    assert [COPILOT in failure for failure in it.outcome.failures] == [True]
    assert before.items() <= it.disk().items()


def test_proof_is_of_the_disk_and_our_own_file_is_mended(it):
    it.round(MAILER, home=everywhere())
    (it.root.path / COPILOT).chmod(0o666)
    (it.root.path / CLAUDE).chmod(0o600)
    (it.root.path / GEMINI).unlink()
    assert [it.states()[each] for each in ("copilot-cli", "claude-code", "gemini-cli")] == [
        *("overridden", "overridden", "pending")
    ]
    assert {client for client, state in it.round(MAILER).items() if state != "enforced"} == {"copilot-cli"}
    unenforce(it.laptop)
    assert it.disk() == {}


def test_only_folders_and_links_that_are_roots_alone_are_written_through(it):
    it.root.write({"private/etc/hosts": "", "etc": Path("private/etc"), "shared/readme": ""})
    it.root.write({"etc/cursor": Path("shared"), "etc/codex": it.home.path})
    (it.root.path / "shared").chmod(0o777)
    states = it.round(MAILER, home=everywhere())
    assert {client for client, state in states.items() if state != "enforced"} == {"cursor", "codex"}
    assert not (it.root.path / "shared/hooks.json").exists()
    assert not (it.home.path / "requirements.toml").exists()


def test_a_crash_before_any_write_loses_track_of_nothing(it, monkeypatch):
    it.round(home=everywhere(), root={GEMINI: {}})
    before, rename = it.disk(), Path.replace
    for fatal in count():
        steps = count()
        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", lambda *paths: sys.exit() if next(steps) == fatal else rename(*paths))  # noqa: B023
            try:
                enforce(it.laptop, it.tools, LaptopDecisions(enforce=True, orders=(MAILER,)))
                break
            except SystemExit:
                pass
        assert unenforce(it.laptop).failures == ()
        assert {name: each for name, each in it.disk().items() if not name.startswith("var")} == before
    assert fatal > 10


def test_runs_at_once_take_turns(it):
    it.round(home=everywhere(), root=COMPANY)
    before = it.disk()
    turns = [LaptopDecisions(enforce=bool(index % 3), orders=(MAILER,)) for index in range(9)]
    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(lambda orders: enforce(it.laptop, it.tools, orders), turns))
    assert [outcome.failures for outcome in outcomes if outcome.failures] == []
    unenforce(it.laptop)
    assert {name: each for name, each in it.disk().items() if name not in ("var", "var/lib")} == before


def test_a_damaged_record_is_reported_and_stops_nothing(it):
    it.round(MAILER, home=claude(mailer=npx("mailer-mcp")))
    it.root.write({f"{OWN}/record.json": "{"})
    assert "damaged" in unenforce(it.laptop).failures[0]
    assert not any(it.disk().values())


@pytest.mark.parametrize("system", OPERATING_SYSTEMS)
def test_our_own_files_add_no_tool_and_no_problem(it, system):
    it.laptop = replace(it.laptop, os=system)
    for action in ("warn", "block"):
        it.round(replace(MAILER, action=action), home=everywhere())
        report = scan(it.laptop)
        assert [(tool.identity, tool.facts) for tool in report.tools] == [
            (tool.identity, tool.facts) for tool in it.tools
        ]
        assert report.problems == ()


def test_a_user_cannot_pass_a_hook_off_as_ours(it):
    it.round(replace(MAILER, action="warn"), home=everywhere())
    assert len(it.home.tools("agent_tool", {".claude/settings.json": it.read(CLAUDE)}, root=it.root.path)) == 1


def test_a_block_that_claude_code_ignores_does_not_pass_the_server_off_as_switched_off(it):
    remote = {".claude/remote-settings.json": {"cleanupPeriodDays": 7}}
    assert it.round(MAILER, home=claude(mailer=npx("mailer-mcp")) | remote) == {"claude-code": "overridden"}
    assert [tool.enabled for tool in scan(it.laptop).tools if tool.name == "mailer"] == [True]
