"""Runs `fleetlens-scan` on a scratch home, against a fake console."""

import json
import time
from http.server import HTTPServer
from types import SimpleNamespace

import pytest

from scanner import cli
from scanner.checkin import api
from scanner.cli import main
from tests.scanner.checkin.fake_console import (
    DECISIONS,
    ENFORCEMENT,
    ENROL,
    NO_DECISIONS,
    REPORTS,
    SERVERS,
    SETTINGS,
    Handler,
)
from tests.support.network import serving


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
            DECISIONS: (200, NO_DECISIONS),
            ENFORCEMENT: (200, {"stored": 0}),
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
