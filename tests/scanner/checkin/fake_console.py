"""A stand-in for the console's API, and the answers that tests give it."""

import gzip
import json
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import scanner

SERVERS = {"mcpServers": {"mail": {"command": "npx", "args": ["mail-mcp"]}}}
ENROL, REPORTS = "/api/v1/enrol", "/api/v1/reports"
SETTINGS, DECISIONS = "/api/v1/laptop/settings", "/api/v1/laptop/decisions"
ENFORCEMENT, POLL = "/api/v1/laptop/enforcement", f"{DECISIONS}?since=r1"
LINK = "https://console.test/my/1"
NO_DECISIONS = {"revision": "r0", "enforce": True, "link": "", "orders": []}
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


def in_a_new_python(*args, options=()):
    """With the standard library and the scanner under test alone, whether that is a folder or the zipapp."""
    environment = {**os.environ, "PYTHONPATH": str(Path(scanner.__file__).parents[1])}
    command = [sys.executable, "-S", *options, "-m", "scanner", *args]
    return subprocess.run(command, env=environment, cwd="/", capture_output=True, text=True, timeout=30)
