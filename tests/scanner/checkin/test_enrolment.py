"""Enrolling, what a check-in sends, and the state that it keeps."""

import json
import stat
from unittest.mock import ANY

import pytest

from tests.scanner.checkin.fake_console import (
    BLOCK,
    BLOCKING,
    DECISIONS,
    ENFORCEMENT,
    ENROL,
    LINK,
    REPORTS,
    SETTINGS,
    STATE,
)
from tests.support.clones import SHOP, clone
from tests.support.homes import FETCH


def is_within(sent, printed):
    """What is sent leaves out the fields that have their default."""
    if isinstance(sent, dict):
        return all(is_within(value, printed[name]) for name, value in sent.items())
    if isinstance(sent, list):
        return len(sent) == len(printed) and all(map(is_within, sent, printed))
    return sent == printed


def test_it_enrols_once_and_sends_what_it_prints(run, enrol, console, home):
    assert enrol() == f"Reported 2 tools to {console.url} as one: 2 added, 0 changed, 0 removed.\n"
    assert console.calls == [
        (ENROL, "Bearer shared", json.dumps({"name": "one", "key": console.bodies(ENROL)[0]["key"]})),
        (SETTINGS, "Bearer own", ""),
        (REPORTS, "Bearer own", ANY),
        (DECISIONS, "Bearer own", ""),
        (ENFORCEMENT, "Bearer own", '{"enforcing": false, "proofs": [], "guardrails": []}'),
    ]
    assert is_within(*console.bodies(REPORTS), json.loads(run("--print")))
    kept = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (home.path / STATE).parent.iterdir()}
    assert kept == dict.fromkeys(["state.json", "orders.json", "finished", "lock"], 0o600)

    enrol()
    run()
    assert [path for path, *_ in console.calls[5:]] == [SETTINGS, REPORTS, DECISIONS, ENFORCEMENT] * 2


def test_enrolling_alone_sends_no_report(run, enrol, console):
    assert enrol("--enrol-only") == f"Enrolled with {console.url} as one.\n"
    assert [path for path, *_ in console.calls] == [ENROL, SETTINGS]
    assert run().startswith("Reported")


def test_the_enrolment_token_may_come_from_the_environment_and_loopback_takes_no_proxy(run, console, monkeypatch):
    monkeypatch.setenv("FLEETLENS_ENROL_TOKEN", "shared")
    monkeypatch.setenv("http_proxy", console.url)
    monkeypatch.setenv("no_proxy", "")
    run("--server", console.url + "/")
    assert console.calls[0][:2] == (ENROL, "Bearer shared")


def test_decisions_on_this_laptops_tools_are_shown_as_a_notice(enrol, console):
    elsewhere = BLOCK | {"action": "warn", "only": [{"user": "another", "path": "~/.cursor/mcp.json", "name": "mail"}]}
    console.answers[DECISIONS] = 200, BLOCKING | {"orders": [BLOCK | {"identity": "pkg:npm/other"}, BLOCK, elsewhere]}
    assert enrol().splitlines()[3:] == [
        "  Blocked: mail (~/.cursor/mcp.json)",
        r"    Copies mail\u001b[2J",
        "This is a notice: without --enforce, the scanner does not stop or change any tool.",
        "",
        f"See what is held about this laptop, or ask for access: {LINK}",
    ]
    assert console.bodies(ENFORCEMENT)[0]["enforcing"] is False


def test_the_token_goes_to_no_other_server(run, enrol, console):
    enrol()
    assert "its token goes nowhere else" in run("--server", f"{console.url}/other")
    assert len(console.calls) == 5


def test_with_excerpts_off_none_is_sent_or_printed_from_the_first_report_on(run, enrol, console):
    def evidence(report):
        return [place for tool in report["tools"] for place in tool["evidence"].values()]

    before = evidence(json.loads(run("--print")))
    console.answers[SETTINGS] = 200, {"excerpts": False}
    enrol()
    (sent,) = console.bodies(REPORTS)
    assert any(place["excerpt"] for place in before)
    assert evidence(sent) == [{"path": place["path"], "line": place["line"]} for place in before]
    assert is_within(sent, printed := json.loads(run("--print")))
    assert not any(place["excerpt"] for place in evidence(printed))


def test_a_repository_outside_the_limit_is_neither_sent_nor_printed(run, enrol, console, home):
    servers = {".mcp.json": {"mcpServers": {"it": FETCH}}}
    home.write(clone("shop", servers) | clone("hobby", servers, remote="git@github.com:acme-ada/secret-plan"))
    console.answers[SETTINGS] = 200, {"excerpts": True, "repository_owners": ["github.com/acme"]}
    enrol()
    for report in (json.dumps(console.bodies(REPORTS)), run("--print")):
        assert SHOP in report
        assert "secret-plan" not in report


def test_it_does_not_enrol_if_it_could_not_keep_the_token(enrol, console, home):
    assert "Cannot write to the state folder" in enrol("--state", home.path / ".cursor/mcp.json/state")
    assert console.calls == []


@pytest.mark.parametrize(("content", "message"), [("{", "is damaged"), ({"version": 2}, "another version")])
def test_a_state_file_that_cannot_be_used_is_named(run, home, content, message):
    assert "not enrolled" in run()
    home.write({STATE: content})
    assert message in run()
