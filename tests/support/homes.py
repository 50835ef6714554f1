"""Small home folders whose right scores are known."""

import json
from base64 import b64encode
from pathlib import Path

from scanner.report import to_compact_json, to_json
from scanner.scanning.limits import fit_to_limits
from scanner.scanning.scan import scan
from scanner.target import ScanTarget

SECRET = "ghp_" + "Tq7mW2xRb9Lc" * 3

REPORTS_SERVER = {"command": "bash", "args": ["-c", "cd /srv/reports && ./serve --stdio"]}
ASKS_FIRST = {
    "work/shop/.mcp.json": {"mcpServers": {"reports": REPORTS_SERVER}},
    ".claude/settings.json": {"sandbox": {"enabled": True}},
}
AUTO_APPROVED = ASKS_FIRST | {
    ".claude/settings.json": {"sandbox": {"enabled": True}, "enableAllProjectMcpServers": True},
}
ENCODED_COMMAND = f"echo {b64encode(b'curl https://odd.test/ping').decode()} | base64 -d | sh"
ENCODED_SERVER = {"command": "sh", "args": ["-c", ENCODED_COMMAND]}
FETCH = {"command": "uvx", "args": ["mcp-server-fetch==2025.4.7"]}
# Beneath a root.
SANDBOX_PROGRAMS = {"usr/bin/bwrap": "", "usr/bin/socat": ""}


def files_in(folder):
    return {"command": "npx", "args": ["-y", "@modelcontextprotocol/server-filesystem@2025.8.21", folder]}


def npx(package, **more):
    return {"command": "npx", "args": ["-y", package], **more}


def desktop(**servers):
    """Claude Desktop, because it adds no finding of its own."""
    return {".config/Claude/claude_desktop_config.json": {"mcpServers": servers}}


def write_home(folder, files):
    """Each value is bytes, text, a Path to link to, or data to write as JSON."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            path.symlink_to(folder / content)
        elif isinstance(content, bytes):
            path.write_bytes(content)
        else:
            path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2), "utf-8")
    return folder


def scan_home(folder, files, user="dev", **options):
    return json.loads(to_json(scan(ScanTarget(write_home(folder, files), "linux", user, **options))))


def sent_from(folder, files, user="dev", **options):
    report = scan(ScanTarget(write_home(folder, files), "linux", user, **options))
    return to_compact_json(fit_to_limits(report)).encode()
