"""Writing and withdrawing rules, with no harm to the company's files."""

import os
from dataclasses import replace
from pathlib import Path

import pytest

from scanner.decisions import LaptopDecisions
from scanner.enforcement.apply import ApplyResult, enforce, unenforce
from scanner.files import toml
from scanner.target import OPERATING_SYSTEMS
from tests.scanner.enforcement.laptops import (
    CLAUDE,
    CODEX,
    COMPANY,
    COPILOT,
    CURSOR,
    GEMINI,
    GEMINI_SERVER,
    MAILER,
    everywhere,
)
from tests.support.homes import SECRET


@pytest.mark.parametrize("system", OPERATING_SYSTEMS)
def test_a_block_holds_steadily_in_every_client_and_leaves_no_trace(laptop, system):
    laptop.target = replace(laptop.target, os=system)
    umask = os.umask(0o077)
    try:
        states = laptop.check_in(MAILER, home=everywhere())
    finally:
        os.umask(umask)
    assert states == dict.fromkeys(("claude-code", "copilot-cli", "codex", "gemini-cli", "cursor"), "enforced")
    modes = {path.stat().st_mode & 0o777 for path in laptop.root.path.rglob("*") if path.name != "record.json"}
    assert modes == {0o644, 0o755}
    assert not any(b"notes" in content for content in laptop.disk().values() if content)
    assert (laptop.check_in(MAILER), laptop.applied) == (states, ApplyResult())
    assert laptop.check_in(MAILER, on=False) == dict.fromkeys(states, "pending")
    assert laptop.disk() == {}


def test_the_companys_files_survive_and_come_back_byte_for_byte(laptop):
    laptop.root.write(COMPANY)
    before = laptop.disk()
    assert set(laptop.check_in(MAILER, home=everywhere()).values()) == {"enforced"}
    assert laptop.read(CLAUDE) == {"deniedMcpServers": [{"serverName": "mailer"}]}
    assert laptop.read(COPILOT)["deniedMcpServers"] == [{"serverName": "theirs"}, {"serverName": "mailer"}]
    assert laptop.read(CODEX)["features"] == {"apps": False, "hooks": True}
    assert laptop.read(GEMINI) == {"mcp": {"excluded": ["mailer"]}}
    assert laptop.read("etc/gemini-cli/policies/90-fleetlens.toml")["rule"][0]["mcpName"] == "mailer"
    assert laptop.read(CURSOR)["hooks"]["beforeMCPExecution"][0] == {"command": "/opt/audit"}
    assert unenforce(laptop.target).failures == ()
    assert laptop.disk() == before


def test_what_the_company_had_or_adds_later_stays(laptop):
    laptop.check_in(MAILER, home=everywhere(), root={GEMINI: {"mcp": {"excluded": ["mailer"]}}})
    codex = (laptop.root.path / CODEX).read_text().replace("hooks = true", "apps = false\nhooks = true")
    denied = [{"serverName": "mailer"}, {"serverName": "theirs"}]
    laptop.root.write({CODEX: f"# Reviewed\n{codex}", COPILOT: {"deniedMcpServers": denied}})
    assert unenforce(laptop.target).failures == ()
    assert laptop.read(GEMINI) == {"mcp": {"excluded": ["mailer"]}}
    assert laptop.read(COPILOT) == {"deniedMcpServers": denied[1:]}
    assert (laptop.root.path / CODEX).read_text() == "# Reviewed\n[features]\napps = false\n"


def test_a_dry_run_shows_the_changes_and_no_secret(laptop):
    laptop.check_in(home=everywhere(), root={GEMINI: f'{{"env": {{"GITHUB_TOKEN": "{SECRET}"}}}}'})
    before = laptop.disk()
    diffs = dict(
        enforce(laptop.target, laptop.tools, LaptopDecisions(enforce=True, orders=(MAILER,)), dry_run=True).changes
    )
    assert '+      "serverName": "mailer"' in diffs[laptop.root.path / CLAUDE]
    assert SECRET not in "".join(diffs.values())
    assert laptop.disk() == before


@pytest.mark.parametrize(
    "content", ["{broken", "", "[]", '{"a": 1, "a": 2}', "// why\n{}", b"\xff\xfe{\0}\0", Path("x")]
)
def test_a_file_that_cannot_be_parsed_is_left_alone(laptop, content):
    laptop.root.write({COPILOT: content, "x": "{}"})
    before = laptop.disk()
    states = laptop.check_in(MAILER, home=everywhere())
    assert (states["copilot-cli"], states["claude-code"]) == ("not_enforceable", "enforced")
    assert [COPILOT in failure for failure in laptop.applied.failures] == [True]
    assert before.items() <= laptop.disk().items()


def test_only_folders_and_links_that_are_roots_alone_are_written_through(laptop):
    laptop.root.write({"private/etc/hosts": "", "etc": Path("private/etc"), "shared/readme": ""})
    laptop.root.write({"etc/cursor": Path("shared"), "etc/codex": laptop.home.path})
    (laptop.root.path / "shared").chmod(0o777)
    states = laptop.check_in(MAILER, home=everywhere())
    assert {client for client, state in states.items() if state != "enforced"} == {"cursor", "codex"}
    assert not (laptop.root.path / "shared/hooks.json").exists()
    assert not (laptop.home.path / "requirements.toml").exists()


def test_a_table_that_the_company_appends_after_ours_does_not_keep_codex_from_starting(laptop):
    laptop.check_in(MAILER, home=everywhere(), root={CODEX: "# Ours\n"})
    theirs = "[features]\napps = false\n"
    assert laptop.check_in(MAILER, root={CODEX: (laptop.root.path / CODEX).read_text() + theirs})["codex"] == "enforced"
    assert laptop.read(CODEX)["features"] == {"apps": False, "hooks": True}
    unenforce(laptop.target)
    assert (laptop.root.path / CODEX).read_text() == f"# Ours\n{theirs}"


def test_our_lines_are_known_after_a_formatter(laptop):
    laptop.check_in(MAILER, home=everywhere(), root={CODEX: "# Ours\n"})
    laptop.root.write({CODEX: (laptop.root.path / CODEX).read_text().replace("  #", " #")})
    assert unenforce(laptop.target).failures == ()
    assert (laptop.root.path / CODEX).read_text() == "# Ours\n"


def test_a_missing_toml_parser_is_named_and_only_where_it_is_needed(laptop, monkeypatch):
    laptop.check_in(home={".gemini/settings.json": GEMINI_SERVER})
    monkeypatch.setattr(toml, "import_module", lambda name: __import__("no_such_parser"))
    assert unenforce(laptop.target) == ApplyResult()
    assert laptop.check_in(MAILER) == {"gemini-cli": "enforced"}
    assert ["tomli" in failure for failure in laptop.applied.failures] == [True]


def test_a_write_that_fails_is_pending_and_says_so(laptop, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "replace", refuse)
    assert laptop.check_in(MAILER, home={".gemini/settings.json": GEMINI_SERVER}) == {"gemini-cli": "pending"}
    assert "could not be written" in laptop.results[0].detail
    assert "permission denied" in laptop.applied.failures[0]
