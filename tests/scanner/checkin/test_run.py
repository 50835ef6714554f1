"""A check-in that enforces: applying, verifying, polling and withdrawing."""

import errno
import json
import os

import pytest

from scanner.checkin.state import run_lock
from scanner.cli import main
from scanner.decisions import EnforcementResult
from tests.scanner.checkin.fake_console import (
    BLOCK,
    BLOCKING,
    DECISIONS,
    ENFORCEMENT,
    HANG_UP,
    NO_DECISIONS,
    POLL,
    REPORTS,
    SERVERS,
    SETTINGS,
    STATE,
    in_a_new_python,
)
from tests.support.homes import SECRET


@pytest.fixture(autouse=True)
def blocked_in_claude_code(run, enrol, home, console):
    (home.path / ".cursor/mcp.json").unlink()
    home.write({".claude.json": SERVERS})
    console.answers |= {DECISIONS: (200, BLOCKING), POLL: (204, None)}
    enrol("--enrol-only")


@pytest.fixture
def enforce(run, root):
    return lambda *args: run("--root", root.path, "--enforce", *args)


@pytest.fixture
def denied(root):
    return lambda: "".join(path.read_text() for path in (root.path / "etc/claude-code").rglob("*.json"))


def test_a_block_is_applied_verified_and_told(enforce, denied, console):
    assert "    Enforced in claude-code. " in enforce()
    (sent,) = console.bodies(ENFORCEMENT)
    assert ("mail" in denied(), sent["enforcing"], sent["proofs"][0]["state"]) == (True, True, "enforced")


def test_a_dry_run_shows_the_changes_and_makes_none(enforce, root, console):
    assert "deniedMcpServers" in enforce("--dry-run")
    assert (list(root.path.iterdir()), console.bodies(ENFORCEMENT)) == ([], [])


def test_unenforce_needs_no_console_or_enrolment(enforce, denied, console, tmp_path):
    enforce()
    console.calls.clear()
    assert ("dry run" in enforce("--unenforce", "--dry-run"), "mail" in denied()) == (True, True)
    told = enforce("--unenforce", "--state", tmp_path / "none")
    assert (told.startswith("Changed"), "The console was not told" in told) == (True, True)
    assert (denied(), console.calls, (tmp_path / "none").exists()) == ("", [], False)
    assert enforce("--unenforce") == "Nothing is enforced here.\n"


def test_unenforce_takes_back_its_results_and_sends_no_report(enforce, console):
    enforce()
    console.calls.clear()
    enforce("--unenforce")
    assert console.calls == [(ENFORCEMENT, "Bearer own", '{"enforcing": false, "proofs": [], "guardrails": []}')]


@pytest.mark.parametrize("answer", [HANG_UP, (401, None)])
def test_unenforce_succeeds_and_says_so_if_the_console_is_not_told(enforce, denied, console, answer):
    enforce()
    console.answers[ENFORCEMENT] = answer
    told = enforce("--unenforce")
    assert (told.startswith("Changed"), "may still count this laptop as enforced" in told, denied()) == (
        True,
        True,
        "",
    )


def test_polls_retry_a_write_that_failed(enforce, denied, monkeypatch):
    def full(path, *args, write=os.open):
        if "etc/claude-code" in str(path):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write(path, *args)

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", full)
        assert ["no space left" in told for told in (enforce(), enforce("--poll"))] == [True, True]
    assert ([enforce("--poll")[:8] for _ in range(2)], "mail" in denied()) == (["Reported", ""], True)


def test_a_file_that_is_left_alone_does_not_make_every_poll_a_scan(enforce, home, root):
    home.write({".gemini/settings.json": SERVERS})
    root.write({"etc/gemini-cli/settings.json": "// The company's\n{}"})
    assert ("was left alone" in enforce(), enforce("--poll")) == (True, "")


def test_a_check_in_reports_again_if_its_rules_changed_what_runs(enforce, console, home):
    hook = '[[hooks.Stop]]\nhooks = [{ type = "command", command = "notify" }]'
    server = '[mcp_servers.mail]\ncommand = "npx"\nargs = ["mail-mcp"]'
    home.write({".codex/config.toml": f"features.hooks = false\n{server}\n{hook}"})
    enforce()
    hooks = [tool for report in console.bodies(REPORTS) for tool in report["tools"] if tool["kind"] == "agent_tool"]
    assert ([tool.get("enabled", True) for tool in hooks], console.calls[-1][0]) == ([False, True], ENFORCEMENT)


@pytest.mark.parametrize(("reasons", "is_on"), [([65536], True), ([1], False)])
def test_an_extension_that_our_exported_policy_disabled_is_on(enrol, run, console, home, reasons, is_on):
    manifest = {"name": "Helper", "description": "An AI sidebar", "version": "1"}
    settings = {"a" * 32: {"location": 1, "manifest": manifest, "disable_reasons": reasons}}
    profile = "Library/Application Support/Google/Chrome/Default"
    home.write({f"{profile}/Preferences": {"extensions": {"settings": settings}}})
    block = BLOCK | {"kind": "browser_extension", "identity": f"pkg:chrome-extension/{'a' * 32}"}
    console.answers[DECISIONS] = (200, BLOCKING | {"orders": [block]})
    enrol("--os", "macos")
    enrol("--os", "macos")
    reports = [*console.bodies(REPORTS), json.loads(run("--os", "macos", "--print"))]
    found = [tool for report in reports for tool in report["tools"] if tool["name"] == "Helper"]
    assert [tool.get("enabled", True) for tool in found] == [False] * is_on + [is_on] * 3


@pytest.mark.parametrize("flag", ["--enforce", "--unenforce", "--dry-run"])
def test_a_home_alone_gives_no_place_to_write(run, flag, capsys):
    with pytest.raises(SystemExit, match="2"):
        run(flag)
    assert "with --root" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("path", "answer"),
    [
        (SETTINGS, HANG_UP),
        (SETTINGS, (401, None)),
        (REPORTS, (413, None)),
        (DECISIONS, (204, None)),
        (DECISIONS, (200, {"revision": "r2"})),
        (DECISIONS, (200, NO_DECISIONS | {"enforce": "no"})),
        (DECISIONS, (200, NO_DECISIONS | {"link": "file:///etc"})),
        (DECISIONS, (200, NO_DECISIONS | {"orders": [BLOCK | {"action": "destroy"}]})),
        (DECISIONS, (200, NO_DECISIONS | {"orders": [BLOCK | {"only": [1]}]})),
    ],
)
def test_the_saved_decisions_catch_a_renamed_server(enforce, denied, console, home, path, answer):
    enforce()
    console.answers[path] = answer
    home.write({".claude.json": {"mcpServers": {"renamed": SERVERS["mcpServers"]["mail"]}}})
    assert enforce().startswith("fleetlens-scan: ")
    assert "renamed" in denied()


def test_a_failure_to_write_is_told_and_reported(home, root, console, capsys):
    root.write({"etc/claude-code": "a file in the folder's place"})
    assert main(["--home", str(home.path), "--os", "linux", "--root", str(root.path), "--enforce"]) == 1
    assert "claude-code" in capsys.readouterr().err
    assert console.bodies(ENFORCEMENT)[0]["proofs"][0]["state"] != "enforced"


def test_results_are_redacted(enforce, console, home, monkeypatch):
    result = EnforcementResult(
        "mcp_server", "pkg:npm/mail-mcp", "block", "", "pending", f"{home.path}/a has API_KEY={SECRET}"
    )
    monkeypatch.setattr("scanner.checkin.run.verify", lambda *_, **__: (result,))
    enforce()
    assert console.bodies(ENFORCEMENT)[0]["proofs"][0]["detail"] == "~/a has API_KEY=[redacted]"


def test_a_quiet_poll_is_one_request_and_loads_no_scan(enforce, console, home, root):
    enforce()
    console.calls.clear()
    flags = "--home", home.path, "--os", "linux", "--root", root.path, "--enforce", "--poll"
    done = in_a_new_python(*flags, options=["-X", "importtime"])
    assert (done.returncode, done.stdout, console.calls) == (0, "", [(POLL, "Bearer own", "")])
    assert not {"scanner.scanning.scan", "scanner.report", "scanner.enforcement"} & set(done.stderr.split())


def test_a_poll_finishes_what_the_last_check_in_did_not(run, enforce, console):
    run()
    console.mishaps[ENFORCEMENT] = [(400, None)]
    assert "answered 400" in enforce("--poll")
    assert [enforce("--poll")[:8] for _ in range(2)] == ["Reported", ""]


def test_news_from_a_poll_holds_even_if_the_report_is_refused(enforce, denied, console):
    enforce()
    console.answers |= {POLL: (200, NO_DECISIONS), REPORTS: (413, None)}
    assert ("answered 413" in enforce("--poll"), denied()) == (True, "")


def test_a_poll_gives_way_to_a_run_in_progress(console, home):
    console.calls.clear()
    with run_lock((home.path / STATE).parent):
        done = in_a_new_python("--home", home.path, "--os", "linux", "--poll")
    assert (done.returncode, console.calls) == (0, [])
