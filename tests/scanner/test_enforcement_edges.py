"""Cases in which a rule could miss its tool, reach another, or harm the company's file."""

import plistlib
from dataclasses import replace
from pathlib import Path

import pytest

from scanner.decisions import LaptopDecision
from scanner.enforcement.apply import ApplyResult, unenforce
from scanner.files import toml
from tests.scanner.test_enforcement import CHROME, CLAUDE, CODEX, EXTENSIONS, GEMINI, MAILER, everywhere
from tests.scanner.test_enforcement import it as it
from tests.support.homes import npx

PLUGIN = ".claude/plugins/cache/acme/review/1.0.0"
GEMINI_SERVER = {"mcpServers": {"mailer": npx("mailer-mcp")}}


def decide(it, action, home, *sorts):
    it.round(home=home)
    tools = [tool for tool in it.tools if tool.kind in sorts or tool.identity.startswith(sorts)]
    return it.round(*(LaptopDecision(tool.kind, tool.identity, action, "") for tool in tools))


def test_a_plugins_parts_are_denied_as_claude_code_names_them(it):
    home = {
        ".claude/plugins/installed_plugins.json": {"plugins": {"review@acme": [{"installPath": f"~/{PLUGIN}"}]}},
        f"{PLUGIN}/.claude-plugin/plugin.json": {"name": "rev"},
        f"{PLUGIN}/.mcp.json": {"mcpServers": {"mailer": npx("mailer-mcp")}},
        f"{PLUGIN}/skills/lint/SKILL.md": "Lint.",
        f"{PLUGIN}/agents/deep/critic.md": "---\nname: critic\n---\nJudge.",
    }
    decide(it, "block", home, "mcp_server", "skill", "subagent")
    assert {"serverName": "plugin:rev:mailer"} in it.read(CLAUDE)["deniedMcpServers"]
    assert {"Skill(rev:lint)", "Agent(rev:deep:critic)"} <= set(it.read(CLAUDE)["permissions"]["deny"])


def test_a_skill_is_disabled_as_gemini_spells_it(it):
    home = {".gemini/settings.json": {}, ".gemini/skills/a/SKILL.md": "---\nname: 'git:commit'\n---\nCommit."}
    decide(it, "block", home, "skill")
    assert it.read(GEMINI) == {"skills": {"disabled": ["git-commit"]}}


def test_gemini_warns_of_skills_and_subagents(it):
    home = {".gemini/skills/tidy/SKILL.md": "Tidy.", ".gemini/agents/critic.md": "---\nname: critic\n---\nJudge."}
    decide(it, "warn", home, "skill", "subagent")
    assert [proof.state for proof in it.proofs] == ["enforced"] * 2
    assert {"activate_skill", "invoke_agent"} < set(it.read(GEMINI)["hooks"]["BeforeTool"][0]["matcher"].split("|"))


def test_a_hook_that_the_user_switched_off_is_not_called_enforced(it):
    warning = replace(MAILER, action="warn")
    off = {".gemini/settings.json": GEMINI_SERVER | {"hooksConfig": {"enabled": False}}}
    assert it.round(warning, home=off) == {"gemini-cli": "overridden"}
    assert it.round(warning, root={GEMINI: {"hooksConfig": {"enabled": True}}}) == {"gemini-cli": "enforced"}
    command = it.read(GEMINI)["hooks"]["BeforeTool"][0]["hooks"][0]["command"]
    listed = {".gemini/settings.json": GEMINI_SERVER | {"hooksConfig": {"disabled": [command]}}}
    assert it.round(warning, home=listed) == {"gemini-cli": "overridden"}


def test_geminis_policy_spares_a_server_whose_name_starts_alike(it):
    servers = {"mcpServers": {"mail": npx("mailer-mcp"), "mail_eu": npx("other")}}
    assert it.round(MAILER, home={".gemini/settings.json": servers}) == {"gemini-cli": "enforced"}
    assert not (it.root.path / "etc/gemini-cli/policies").exists()


def test_a_name_that_codex_shortens_is_not_called_enforced(it):
    assert it.round(MAILER, home=everywhere("mail-" * 20))["codex"] == "not_enforceable"


@pytest.mark.parametrize(
    "server",
    [{"command": "npx", "args": ["mailer-mcp", "-p", "hunter2"]}, {"url": "https://m.test/s/k3J9x0aQ/mcp"}],
)
def test_a_secret_that_redaction_misses_reaches_no_managed_file(it, server):
    it.round(home={"a/.mcp.json": {"mcpServers": {"m": server}}, "b/.mcp.json": {"mcpServers": {"m": npx("other")}}})
    [identity] = (tool.identity for tool in it.tools if tool.kind == "mcp_server" and tool.project == "~/a")
    assert it.round(replace(MAILER, identity=identity)) == {"claude-code": "not_enforceable"}
    assert it.disk() == {}


def test_a_table_that_the_company_appends_after_ours_does_not_keep_codex_from_starting(it):
    it.round(MAILER, home=everywhere(), root={CODEX: "# Ours\n"})
    theirs = "[features]\napps = false\n"
    assert it.round(MAILER, root={CODEX: (it.root.path / CODEX).read_text() + theirs})["codex"] == "enforced"
    assert it.read(CODEX)["features"] == {"apps": False, "hooks": True}
    unenforce(it.laptop)
    assert (it.root.path / CODEX).read_text() == f"# Ours\n{theirs}"


def test_our_lines_are_known_after_a_formatter(it):
    it.round(MAILER, home=everywhere(), root={CODEX: "# Ours\n"})
    it.root.write({CODEX: (it.root.path / CODEX).read_text().replace("  #", " #")})
    assert unenforce(it.laptop).failures == ()
    assert (it.root.path / CODEX).read_text() == "# Ours\n"


def test_a_missing_toml_parser_is_named_and_only_where_it_is_needed(it, monkeypatch):
    it.round(home={".gemini/settings.json": GEMINI_SERVER})
    monkeypatch.setattr(toml, "import_module", lambda name: __import__("no_such_parser"))
    assert unenforce(it.laptop) == ApplyResult()
    assert it.round(MAILER) == {"gemini-cli": "enforced"}
    assert ["tomli" in failure for failure in it.outcome.failures] == [True]


def test_a_linked_source_of_policy_is_read(it):
    root = {"store/claude.json": {"policyHelper": {"path": "/p"}}}
    root["etc/claude-code/managed-settings.json"] = Path("store/claude.json")
    assert it.round(MAILER, home=everywhere(), root=root)["claude-code"] == "overridden"


def test_a_loop_of_links_or_a_deep_file_stops_no_round(it):
    root = {f"{CHROME}/loop": Path(f"{CHROME}/loop"), GEMINI: '{"a": ' + "[" * 600 + "]" * 600 + "}"}
    home = everywhere() | {".config/google-chrome/Default/Preferences": {}}
    assert it.round(MAILER, *EXTENSIONS, home=home, root=root)["cursor"] == "enforced"


def test_a_device_manager_can_switch_a_copilot_plugin_back_on(it):
    it.laptop = replace(it.laptop, os="macos")
    home = {".copilot/installed-plugins/acme/review/plugin.json": {"name": "review"}}
    assert decide(it, "block", home, "plugin") == {"copilot-cli": "enforced"}
    profile = plistlib.dumps({"enabledPlugins": '{"review@acme": true}'})
    it.root.write({"Library/Managed Preferences/com.github.copilot.plist": profile})
    assert it.states() == {"copilot-cli": "overridden"}


def test_a_write_that_fails_is_pending_and_says_so(it, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "replace", refuse)
    assert it.round(MAILER, home={".gemini/settings.json": GEMINI_SERVER}) == {"gemini-cli": "pending"}
    assert "could not be written" in it.proofs[0].detail
    assert "permission denied" in it.outcome.failures[0]
