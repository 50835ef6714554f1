import json
import shutil
import socket
import ssl
import stat
import subprocess
import sys
import threading
import zipapp
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import scanner
from scanner.cli import main

SERVERS = {"mcpServers": {"mail": {"command": "npx", "args": ["mail-mcp"]}}}
ENROL, REPORTS, DECISIONS = "/api/v1/enrol", "/api/v1/reports", "/api/v1/laptop/decisions"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.calls.append((self.path, self.headers["Authorization"], body.decode()))
        status, answer = self.server.answers[self.path]
        self.send_response(status)
        self.send_header("Location", "/moved")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def console():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.calls = []
        server.answers = {
            ENROL: (201, {"id": 1, "name": "one", "token": "own"}),
            REPORTS: (200, {"added": 2, "changed": 0, "removed": 0}),
            DECISIONS: (200, {"results": [], "next": None}),
        }
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def run(home, capsys, monkeypatch):
    monkeypatch.delenv("FLEETLENS_ENROL_TOKEN", raising=False)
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


def test_it_enrols_once_and_sends_what_it_prints(run, enrol, console, home):
    assert enrol() == f"Reported 2 tools to {console.url} as one: 2 added, 0 changed, 0 removed.\n"
    assert console.calls == [
        (ENROL, "Bearer shared", '{"name": "one"}'),
        (REPORTS, "Bearer own", run("--print").rstrip()),
        (DECISIONS, "Bearer own", ""),
    ]
    assert stat.S_IMODE((home.path / ".local/state/fleetlens/state.json").stat().st_mode) == 0o600

    enrol()
    run()
    assert [path for path, *_ in console.calls[3:]] == [REPORTS, DECISIONS] * 2


def test_the_enrolment_token_may_come_from_the_environment_and_loopback_takes_no_proxy(run, console, monkeypatch):
    monkeypatch.setenv("FLEETLENS_ENROL_TOKEN", "shared")
    monkeypatch.setenv("http_proxy", console.url)
    monkeypatch.setenv("no_proxy", "")
    run("--server", console.url + "/")
    assert console.calls[0][:2] == (ENROL, "Bearer shared")


def test_decisions_on_this_laptops_tools_are_shown_as_a_notice_and_kept(enrol, console, tmp_path):
    def decision(identity, action):
        return {"kind": "mcp_server", "identity": identity, "action": action, "reason": "Copies mail\x1b[2J"}

    console.answers[DECISIONS] = 200, {"results": [decision("pkg:npm/other", "warn")], "next": f"{DECISIONS}?page=2"}
    console.answers[f"{DECISIONS}?page=2"] = 200, {"results": [decision("pkg:npm/mail-mcp", "block")], "next": None}
    assert enrol("--state", tmp_path).splitlines()[3:] == [
        "  Blocked: mail (~/.cursor/mcp.json)",
        r"    Copies mail\u001b[2J",
        "This is a notice: the scanner does not stop or change any tool.",
    ]
    assert len(json.loads((tmp_path / "state.json").read_text())["decisions"]) == 2


def test_the_token_goes_to_no_other_server(run, enrol, console):
    enrol()
    assert "its token goes nowhere else" in run("--server", f"{console.url}/other")
    assert len(console.calls) == 3


@pytest.mark.parametrize(
    ("path", "answer", "message"),
    [
        (ENROL, (401, {"error": {"code": "expired", "message": "This token has expired."}}), "This token has expired."),
        (ENROL, (200, "<html>"), "did not answer as a Fleetlens console"),
        (REPORTS, (401, {"error": {"code": "revoked", "message": "Revoked."}}), "To enrol again, delete"),
        (REPORTS, (502, None), "answered 502: Bad Gateway"),
        (REPORTS, (302, None), "never follow a redirect"),
        (DECISIONS, (307, None), "never follow a redirect"),
        (DECISIONS, (200, {"results": [1]}), "did not answer as a Fleetlens console"),
    ],
)
def test_a_refusal_is_one_clear_line(enrol, console, path, answer, message):
    console.answers[path] = answer
    assert message in enrol()
    assert console.calls[-1][0] == path


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl, to make a certificate")
def test_https_needs_a_trusted_certificate(run, console, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=console -addext subjectAltName=IP:127.0.0.1"
    command = ["openssl", *request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, capture_output=True, check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    console.socket = context.wrap_socket(console.socket, server_side=True)
    args = "--server", console.url.replace("http", "https"), "--enrol-token", "shared"

    assert "is not trusted: self" in run(*args)
    assert console.calls == []

    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert run(*args).startswith("Reported 2 tools to https://")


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
    home.write({".local/state/fleetlens/state.json": content})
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


def test_it_runs_from_a_zipapp_with_the_standard_library_and_no_network_module(run, home, tmp_path):
    shutil.copytree(Path(scanner.__file__).parent, tmp_path / "app/scanner")
    shutil.copy(tmp_path / "app/scanner/__main__.py", tmp_path / "app")
    zipapp.create_archive(tmp_path / "app", tmp_path / "scan.pyz")
    command = [sys.executable, "-ISX", "importtime", tmp_path / "scan.pyz", "--home", home.path, "--os", "linux"]
    done = subprocess.run([*command, "--print"], capture_output=True, text=True, check=True)
    assert done.stdout == run("--print")
    assert not {"socket", "ssl", "subprocess"} & set(done.stderr.split())
