"""The flags that need no console, and what each task imports."""

import json
import os
import socket

import pytest

import scanner
from scanner.cli import main
from tests.scanner.checkin.fake_console import (
    in_a_new_python,
)


def test_jitter_is_a_random_wait(run, waits):
    for _ in range(2):
        run("--print", "--jitter", 300)
    assert 0 <= min(waits) < max(waits) <= 300


def test_the_time_limit_ends_a_run_that_waits_for_ever(home):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}"
        done = in_a_new_python("--home", home.path, "--server", address, "--enrol-token", "t", "--time-limit", "1")
    assert (done.returncode, done.stderr) == (1, "fleetlens-scan: Stopped at the time limit of 1 s.\n")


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


def test_printing_loads_no_network_module(run, home):
    done = in_a_new_python("--home", home.path, "--os", "linux", "--print", options=["-X", "importtime"])
    assert done.stdout == run("--print")
    assert not {"socket", "ssl", "subprocess", "scanner.decisions", "scanner.enforcement"} & set(done.stderr.split())


def test_a_laptop_without_managed_settings_loads_no_enforcement(home, root):
    done = in_a_new_python("--home", home.path, "--root", root.path, "--print", options=["-X", "importtime"])
    assert {"scanner.scanning.home", "scanner.enforcement"} & set(done.stderr.split()) == {"scanner.scanning.home"}


@pytest.mark.skipif("ZIPAPP" not in os.environ, reason="only under `make test-zipapp`")
def test_the_scanner_under_test_is_the_zipapp():
    assert scanner.__file__.startswith(os.environ["ZIPAPP"])
