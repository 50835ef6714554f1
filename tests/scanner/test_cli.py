import errno
import gzip
import json
import os
import shutil
import socket
import stat
import subprocess
import sys
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import ANY

import pytest

import scanner
from scanner import cli
from scanner.checkin import api
from scanner.checkin.state import run_lock
from scanner.cli import main
from scanner.decisions import EnforcementResult
from tests.support.homes import SECRET
from tests.support.network import company_authority, proxy_to, serving, tls_in_front_of

SERVERS = {"mcpServers": {"mail": {"command": "npx", "args": ["mail-mcp"]}}}
ENROL, REPORTS = "/api/v1/enrol", "/api/v1/reports"
SETTINGS, DECISIONS = "/api/v1/laptop/settings", "/api/v1/laptop/decisions"
PROOFS, POLL = "/api/v1/laptop/enforcement", f"{DECISIONS}?since=r1"
LINK = "https://console.test/my/1"
NO_ORDERS = {"revision": "r0", "enforce": True, "link": "", "orders": []}
BLOCK = {"kind": "mcp_server", "identity": "pkg:npm/mail-mcp", "action": "block", "reason": "Copies mail\x1b[2J"}
BLOCKING = {"revision": "r1", "enforce": True, "link": LINK, "orders": [BLOCK]}
STATE = ".local/state/fleetlens/state.json"
HANG_UP = None


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = gzip.decompress(body) if self.headers["Content-Encoding"] == "gzip" else body
        self.server.calls.append((self.path, self.headers["Authorization"], body.decode()))
        mishaps = self.server.mishaps.get(self.path)
        answer = mishaps.pop(0) if mishaps else self.server.answers[self.path]
        if answer is not HANG_UP:
            self.answer(*answer)

    def do_POST(self):
        self.do_GET()

    def answer(self, status, body, headers=()):
        self.send_response(status)
        for header in {"Location": "/moved", **dict(headers)}.items():
            self.send_header(*header)
        self.end_headers()
        if status != 204:
            self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def console():
    """Gives each path's `mishaps` first, and then its usual answer."""
    with serving(HTTPServer(("127.0.0.1", 0), Handler)) as server:
        server.url = f"http://127.0.0.1:{server.port}"
        server.calls, server.mishaps = [], {}
        server.answers = {
            ENROL: (201, {"id": 1, "name": "one", "token": "own"}),
            SETTINGS: (200, {"excerpts": True}),
            REPORTS: (200, {"added": 2, "changed": 0, "removed": 0}),
            DECISIONS: (200, NO_ORDERS),
            PROOFS: (200, {"stored": 0}),
        }
        server.bodies = lambda path: [json.loads(body) for called, _, body in server.calls if called == path]
        yield server


@pytest.fixture
def waits(monkeypatch):
    waits = []
    for module in (cli, api):
        monkeypatch.setattr(module, "time", SimpleNamespace(sleep=waits.append, time=time.time))
    return waits


@pytest.fixture
def run(home, capsys, monkeypatch, waits):
    for name in ("FLEETLENS_ENROL_TOKEN", "FLEETLENS_PROXY"):
        monkeypatch.delenv(name, raising=False)
    home.write({".cursor/mcp.json": SERVERS})

    def run(*args):
        status = main(["--home", str(home.path), "--os", "linux", *map(str, args)])
        out, err = capsys.readouterr()
        assert err.count("\n") == status
        return err or out

    return run


@pytest.fixture
def enrol(run, console):
    return lambda *args: run("--server", console.url, "--enrol-token", "shared", "--name", "one", *args)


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
        (PROOFS, "Bearer own", '{"enforcing": false, "proofs": []}'),
    ]
    assert is_within(*console.bodies(REPORTS), json.loads(run("--print")))
    kept = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (home.path / STATE).parent.iterdir()}
    assert kept == dict.fromkeys(["state.json", "orders.json", "finished", "lock"], 0o600)

    enrol()
    run()
    assert [path for path, *_ in console.calls[5:]] == [SETTINGS, REPORTS, DECISIONS, PROOFS] * 2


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
    assert console.bodies(PROOFS)[0]["enforcing"] is False


class TestEnforcing:
    @pytest.fixture(autouse=True)
    def blocked_in_claude_code(self, run, enrol, home, console):
        (home.path / ".cursor/mcp.json").unlink()
        home.write({".claude.json": SERVERS})
        console.answers |= {DECISIONS: (200, BLOCKING), POLL: (204, None)}
        enrol("--enrol-only")

    @pytest.fixture
    def enforce(self, run, root):
        return lambda *args: run("--root", root.path, "--enforce", *args)

    @pytest.fixture
    def denied(self, root):
        return lambda: "".join(path.read_text() for path in (root.path / "etc/claude-code").rglob("*.json"))

    def test_a_block_is_applied_proven_and_told(self, enforce, denied, console):
        assert "    Enforced in claude-code. " in enforce()
        (sent,) = console.bodies(PROOFS)
        assert ("mail" in denied(), sent["enforcing"], sent["proofs"][0]["state"]) == (True, True, "enforced")

    def test_a_dry_run_shows_the_changes_and_makes_none(self, enforce, root, console):
        assert "deniedMcpServers" in enforce("--dry-run")
        assert (list(root.path.iterdir()), console.bodies(PROOFS)) == ([], [])

    def test_unenforce_needs_no_console_or_enrolment(self, enforce, denied, console, tmp_path):
        enforce()
        console.calls.clear()
        assert ("dry run" in enforce("--unenforce", "--dry-run"), "mail" in denied()) == (True, True)
        told = enforce("--unenforce", "--state", tmp_path / "none")
        assert (told.startswith("Changed"), "The console was not told" in told) == (True, True)
        assert (denied(), console.calls, (tmp_path / "none").exists()) == ("", [], False)
        assert enforce("--unenforce") == "Nothing is enforced here.\n"

    def test_unenforce_takes_back_the_proofs_and_sends_no_report(self, enforce, console):
        enforce()
        console.calls.clear()
        enforce("--unenforce")
        assert console.calls == [(PROOFS, "Bearer own", '{"enforcing": false, "proofs": []}')]

    @pytest.mark.parametrize("answer", [HANG_UP, (401, None)])
    def test_unenforce_succeeds_and_says_so_if_the_console_is_not_told(self, enforce, denied, console, answer):
        enforce()
        console.answers[PROOFS] = answer
        told = enforce("--unenforce")
        assert (told.startswith("Changed"), "may still count this laptop as enforced" in told, denied()) == (
            True,
            True,
            "",
        )

    def test_polls_retry_a_write_that_failed(self, enforce, denied, monkeypatch):
        def full(path, *args, write=os.open):
            if "etc/claude-code" in str(path):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return write(path, *args)

        with monkeypatch.context() as patch:
            patch.setattr(os, "open", full)
            assert ["no space left" in told for told in (enforce(), enforce("--poll"))] == [True, True]
        assert ([enforce("--poll")[:8] for _ in range(2)], "mail" in denied()) == (["Reported", ""], True)

    def test_a_file_that_is_left_alone_does_not_make_every_poll_a_scan(self, enforce, home, root):
        home.write({".gemini/settings.json": SERVERS})
        root.write({"etc/gemini-cli/settings.json": "// The company's\n{}"})
        assert ("was left alone" in enforce(), enforce("--poll")) == (True, "")

    def test_a_round_reports_again_if_its_rules_changed_what_runs(self, enforce, console, home):
        hook = '[[hooks.Stop]]\nhooks = [{ type = "command", command = "notify" }]'
        server = '[mcp_servers.mail]\ncommand = "npx"\nargs = ["mail-mcp"]'
        home.write({".codex/config.toml": f"features.hooks = false\n{server}\n{hook}"})
        enforce()
        hooks = [tool for report in console.bodies(REPORTS) for tool in report["tools"] if tool["kind"] == "agent_tool"]
        assert ([tool.get("enabled", True) for tool in hooks], console.calls[-1][0]) == ([False, True], PROOFS)

    @pytest.mark.parametrize(("reasons", "is_on"), [([65536], True), ([1], False)])
    def test_an_extension_that_our_exported_policy_disabled_is_on(self, enrol, run, console, home, reasons, is_on):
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
    def test_a_home_alone_gives_no_place_to_write(self, run, flag, capsys):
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
            (DECISIONS, (200, NO_ORDERS | {"enforce": "no"})),
            (DECISIONS, (200, NO_ORDERS | {"link": "file:///etc"})),
            (DECISIONS, (200, NO_ORDERS | {"orders": [BLOCK | {"action": "destroy"}]})),
            (DECISIONS, (200, NO_ORDERS | {"orders": [BLOCK | {"only": [1]}]})),
        ],
    )
    def test_without_valid_orders_the_last_catch_a_renamed_server(self, enforce, denied, console, home, path, answer):
        enforce()
        console.answers[path] = answer
        home.write({".claude.json": {"mcpServers": {"renamed": SERVERS["mcpServers"]["mail"]}}})
        assert enforce().startswith("fleetlens-scan: ")
        assert "renamed" in denied()

    def test_a_failure_to_write_is_told_and_proven(self, home, root, console, capsys):
        root.write({"etc/claude-code": "a file in the folder's place"})
        assert main(["--home", str(home.path), "--os", "linux", "--root", str(root.path), "--enforce"]) == 1
        assert "claude-code" in capsys.readouterr().err
        assert console.bodies(PROOFS)[0]["proofs"][0]["state"] != "enforced"

    def test_proofs_are_redacted(self, enforce, console, home, monkeypatch):
        proof = EnforcementResult(
            "mcp_server", "pkg:npm/mail-mcp", "block", "", "pending", f"{home.path}/a has API_KEY={SECRET}"
        )
        monkeypatch.setattr("scanner.rounds.verify", lambda *_, **__: (proof,))
        enforce()
        assert console.bodies(PROOFS)[0]["proofs"][0]["detail"] == "~/a has API_KEY=[redacted]"

    def test_a_quiet_poll_is_one_request_and_loads_no_scan(self, enforce, console, home, root):
        enforce()
        console.calls.clear()
        flags = "--home", home.path, "--os", "linux", "--root", root.path, "--enforce", "--poll"
        done = in_a_new_python(*flags, options=["-X", "importtime"])
        assert (done.returncode, done.stdout, console.calls) == (0, "", [(POLL, "Bearer own", "")])
        assert not {"scanner.scanning.scan", "scanner.report", "scanner.enforcement"} & set(done.stderr.split())

    def test_a_poll_finishes_what_the_last_round_did_not(self, run, enforce, console):
        run()
        console.mishaps[PROOFS] = [(400, None)]
        assert "answered 400" in enforce("--poll")
        assert [enforce("--poll")[:8] for _ in range(2)] == ["Reported", ""]

    def test_news_from_a_poll_holds_even_if_the_report_is_refused(self, enforce, denied, console):
        enforce()
        console.answers |= {POLL: (200, NO_ORDERS), REPORTS: (413, None)}
        assert ("answered 413" in enforce("--poll"), denied()) == (True, "")

    def test_a_poll_gives_way_to_a_run_in_progress(self, console, home):
        console.calls.clear()
        with run_lock((home.path / STATE).parent):
            done = in_a_new_python("--home", home.path, "--os", "linux", "--poll")
        assert (done.returncode, console.calls) == (0, [])


def test_my_page_is_fresh_or_else_the_last_one_kept(run, enrol, console, waits):
    assert "has not reported" in run("--my-page")
    console.answers[DECISIONS] = 200, BLOCKING
    enrol()
    console.mishaps[DECISIONS] = [(200, BLOCKING | {"link": f"{LINK}/new"}), HANG_UP]
    assert ([run("--my-page"), run("--my-page")], waits) == ([f"{LINK}/new\n", f"{LINK}\n"], [])


@pytest.mark.skipif(os.geteuid() != 0, reason="--all-users is for root")
def test_root_leaves_the_link_where_every_user_finds_it(run, console, root):
    console.answers[DECISIONS] = 200, BLOCKING
    umask = os.umask(0o077)
    try:
        main(["--all-users", "--os", "linux", "--root", str(root.path), "--server", console.url, "--enrol-token", "t"])
    finally:
        os.umask(umask)
    shared = root.path / "opt/fleetlens/my-page.txt"
    assert [stat.S_IMODE(path.stat().st_mode) for path in (shared, shared.parent)] == [0o644, 0o755]
    assert shared.read_text() == f"{LINK}\n"
    assert run("--root", root.path, "--my-page").endswith(f"\n{LINK}\n")


def test_the_token_goes_to_no_other_server(run, enrol, console):
    enrol()
    assert "its token goes nowhere else" in run("--server", f"{console.url}/other")
    assert len(console.calls) == 5


@pytest.mark.parametrize(
    ("path", "answer", "message"),
    [
        (ENROL, (401, {"error": {"code": "expired", "message": "This token has expired."}}), "This token has expired."),
        (ENROL, (200, "<html>"), "did not answer as a Fleetlens console"),
        (REPORTS, (401, {"error": {"code": "revoked", "message": "Revoked."}}), "To enrol again, delete"),
        (SETTINGS, (200, {"excerpts": "no"}), "did not answer as a Fleetlens console"),
        (ENROL, (308, None), "never follow a redirect"),
        (REPORTS, (502, None), "answered 502: Bad Gateway"),
        (REPORTS, (302, None), "never follow a redirect"),
        (DECISIONS, (307, None), "never follow a redirect"),
        (DECISIONS, (200, {"results": [1]}), "did not answer as a Fleetlens console"),
        (PROOFS, (200, "<html>"), "did not answer as a Fleetlens console"),
    ],
)
def test_a_refusal_is_one_clear_line(enrol, console, path, answer, message):
    console.answers[path] = answer
    assert message in enrol()
    assert console.calls[-1][0] == path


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


class TestRetries:
    @pytest.mark.parametrize("mishap", [HANG_UP, (503, None), (429, None), (200, {}, {"Content-Length": "99"})])
    def test_waits_grow_and_differ(self, enrol, console, waits, mishap):
        console.mishaps = {REPORTS: [mishap] * 3, DECISIONS: [mishap]}
        assert enrol().startswith("Reported")
        assert [low <= wait <= 2 * low for wait, low in zip(waits, [1, 2, 4, 1])] == [True] * 4
        assert waits[0] != waits[3]

    @pytest.mark.parametrize(
        ("header", "seconds"),
        [("30", 30), (60, 60), ("86400", 120), (-60, 0), ("-5", 0), ("soon", 0), ("nan", 0), ("9" * 400, 120)],
    )
    def test_retry_after_is_honoured_up_to_a_limit(self, enrol, console, waits, header, seconds):
        header = header if isinstance(header, str) else formatdate(time.time() + header, usegmt=True)
        console.mishaps[REPORTS] = [(429, None, {"Retry-After": header})]
        enrol()
        assert waits == [pytest.approx(seconds, abs=3)]

    @pytest.mark.parametrize(("status", "attempts"), [(503, 4), (400, 1), (401, 1), (413, 1), (302, 1)])
    def test_only_what_may_pass_is_tried_again(self, enrol, console, status, attempts):
        console.answers[REPORTS] = status, None
        enrol()
        assert len(console.bodies(REPORTS)) == attempts

    def test_an_enrolment_is_repeated_under_one_key_even_by_a_later_run(self, enrol, console, tmp_path):
        console.mishaps[ENROL] = [HANG_UP] * 5
        assert "Gave up after 4 attempts" in enrol()
        assert enrol().startswith("Reported")
        enrol("--state", tmp_path / "another")
        *ours, theirs = (body["key"] for body in console.bodies(ENROL))
        assert (len(ours), len(set(ours)), theirs in ours) == (6, 1, False)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl, to make certificates")
class TestCompanyNetwork:
    @pytest.fixture
    def https(self, console, tmp_path):
        with tls_in_front_of(console.port, company_authority(tmp_path)) as front:
            console.url = f"https://127.0.0.1:{front.port}"
            yield front

    @pytest.fixture
    def proxy(self, https):
        with proxy_to(https.port) as proxy:
            proxy.url = f"http://ada:p%40ss@127.0.0.1:{proxy.port}"
            yield proxy

    def test_its_authority_is_trusted_once_named(self, https, run, enrol, console, tmp_path, monkeypatch, waits):
        assert "is not trusted" in enrol()
        assert (console.calls, waits) == ([], [])
        monkeypatch.chdir(tmp_path)
        assert enrol("--ca-file", "ca.pem").startswith("Reported 2 tools to https://")
        monkeypatch.chdir(tmp_path / "home")
        assert run().startswith("Reported")
        assert "is not trusted" in run("--ca-file", "")

    def test_a_certificate_for_another_name_is_refused(self, https, run, console, tmp_path):
        args = "--server", f"https://localhost:{https.port}", "--enrol-token", "shared"
        assert "is not trusted: Hostname mismatch" in run(*args, "--ca-file", tmp_path / "ca.pem")

    @pytest.mark.parametrize(("name", "message"), [("gone.pem", "Cannot read"), ("ca.key", "holds no certificate")])
    def test_an_unfit_authority_file_is_named(self, https, enrol, tmp_path, name, message):
        assert message in enrol("--ca-file", tmp_path / name)

    def test_a_proxy_is_remembered_and_sees_no_token(self, proxy, https, run, enrol, tmp_path, monkeypatch):
        monkeypatch.setenv("no_proxy", "*")
        enrol("--proxy", proxy.url, "--ca-file", tmp_path / "ca.pem")
        assert run().startswith("Reported")
        (head,) = set(proxy.heads)
        assert head.startswith(f"CONNECT 127.0.0.1:{https.port} ")
        assert (len(proxy.heads), "Basic YWRhOnBAc3M=" in head, "Bearer" in head) == (9, True, False)

        run("--proxy", "")
        run()
        assert len(proxy.heads) == 9

    def test_a_proxy_that_refuses_is_asked_once_and_not_remembered(self, proxy, run, enrol, tmp_path):
        enrol("--ca-file", tmp_path / "ca.pem")
        proxy.status = 407
        refusal = run("--proxy", proxy.url)
        assert (f"through the proxy 127.0.0.1:{proxy.port}" in refusal, "ada" in refusal) == (True, False)
        assert (run().startswith("Reported"), len(proxy.heads)) == (True, 1)


def test_plain_http_goes_through_no_proxy(enrol, console):
    with proxy_to(console.port) as proxy:
        assert enrol("--proxy", f"http://127.0.0.1:{proxy.port}").startswith("Reported")
    assert proxy.heads == []


@pytest.mark.parametrize(
    "proxy",
    [
        *("socks5://127.0.0.1:1", "127.0.0.1:1", "http://", "http://127.0.0.1", "http://u:hunter2@127.0.0.1:x"),
        *(f"http://hunter2:12{mark}3@127.0.0.1:1" for mark in "/?#"),
    ],
)
def test_an_unfit_proxy_is_refused_without_showing_it(enrol, console, proxy):
    refusal = enrol("--proxy", proxy)
    assert ("A proxy's address looks like" in refusal, "hunter2" in refusal, console.calls) == (True, False, [])


def test_jitter_is_a_random_wait(run, waits):
    for _ in range(2):
        run("--print", "--jitter", 300)
    assert 0 <= min(waits) < max(waits) <= 300


def test_the_time_limit_ends_a_run_that_waits_for_ever(home):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}"
        done = in_a_new_python("--home", home.path, "--server", address, "--enrol-token", "t", "--time-limit", "1")
    assert (done.returncode, done.stderr) == (1, "fleetlens-scan: Stopped at the time limit of 1 s.\n")


def test_a_server_that_is_down_is_one_clear_line(run):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert f"Cannot reach {address}" in run("--server", address, "--enrol-token", "shared")


@pytest.mark.parametrize(
    ("address", "message"),
    [("http://console.invalid", "Use https"), ("console.invalid", "such as"), ("https://console.invalid:x", "such as")],
)
def test_an_unfit_address_is_refused_before_any_connection(run, monkeypatch, address, message):
    monkeypatch.delattr(socket, "create_connection")
    assert message in run("--server", address, "--enrol-token", "shared")


def test_it_does_not_enrol_if_it_could_not_keep_the_token(enrol, console, home):
    assert "Cannot write to the state folder" in enrol("--state", home.path / ".cursor/mcp.json/state")
    assert console.calls == []


@pytest.mark.parametrize(("content", "message"), [("{", "is damaged"), ({"version": 2}, "another version")])
def test_a_state_file_that_cannot_be_used_is_named(run, home, content, message):
    assert "not enrolled" in run()
    home.write({STATE: content})
    assert message in run()


def test_a_missing_folder_is_a_usage_error(capsys, tmp_path):
    with pytest.raises(SystemExit, match="2"):
        main(["--home", str(tmp_path / "gone"), "--print"])
    assert "is not a folder" in capsys.readouterr().err


def test_overrides_count_only_without_home(run, home, root, monkeypatch, capsys):
    root.write({"work/config.toml": '[mcp_servers.work]\ncommand = "work"'})
    for name in ("CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME", "GEMINI_CLI_HOME", "CURSOR_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.setenv(name, str(root.path / "work"))
    monkeypatch.setenv("HOME", str(home.path))
    assert "program:work" not in run("--print")

    main(["--root", str(root.path), "--print"])
    tools = json.loads(capsys.readouterr().out)["tools"]
    assert {"program:work", "pkg:npm/mail-mcp"} < {tool["identity"] for tool in tools}
    assert {tool["user"] for tool in tools} == {home.path.owner()}


def in_a_new_python(*args, options=()):
    """With the standard library and the scanner under test alone, whether that is a folder or the zipapp."""
    environment = {**os.environ, "PYTHONPATH": str(Path(scanner.__file__).parents[1])}
    command = [sys.executable, "-S", *options, "-m", "scanner", *args]
    return subprocess.run(command, env=environment, cwd="/", capture_output=True, text=True, timeout=30)


def test_printing_loads_no_network_module(run, home):
    done = in_a_new_python("--home", home.path, "--os", "linux", "--print", options=["-X", "importtime"])
    assert done.stdout == run("--print")
    assert not {"socket", "ssl", "subprocess", "scanner.decisions", "scanner.enforcement"} & set(done.stderr.split())


@pytest.mark.skipif("ZIPAPP" not in os.environ, reason="only under `make test-zipapp`")
def test_the_scanner_under_test_is_the_zipapp():
    assert scanner.__file__.startswith(os.environ["ZIPAPP"])
