"""The pages on laptops: what they send, how servers are identified, what is enforced, and the roster's columns."""

import inspect
import json
import shlex
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import is_dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args, get_type_hints

from docs.generate.comments import ROOT, field_comments
from docs.generate.enforcement import enforcement_page
from docs.generate.markdown import code, section, table
from roster.spreadsheet import HEADINGS
from scanner.decisions import EnforcementReport
from scanner.report import Problem, Report, sent_fields

_REPORT = """\
# What a laptop sends

Every field that the scanner sends. [What the scanner reads and sends](../laptops/scanning.md) gives the overview.
`fleetlens-scan --print` shows the report, which is sent compressed and without the fields that have their default.
"""
_IDENTITIES = """\
# Identities of MCP servers

The [identity](../laptops/scanning.md#how-tools-are-identified) that the scanner gives each of these entries in the
project `~/shop`. What follows `#` tells apart the servers of one program or folder.
"""
_ROSTER = """\
# Roster columns

The headings that an [imported roster](../laptops/roster.md) may use, ignoring case, spaces and punctuation. If a file
has several for one field, the first of these that is filled in counts; for the group, the first that exists. Rows whose
`platform` is a phone or tablet are ignored, and other columns are not stored.
"""
_EXAMPLE_SERVERS = (
    "npx -y @acme/notes@1.2.0",
    "mise x npm:@acme/notes@1.2.0 -- notes",
    "deno x @acme/notes",
    "uvx acme-notes==1.2.0",
    "docker run -i ghcr.io/acme/notes:1.2.0",
    "deno run jsr:@acme/notes",
    "go run github.com/acme/notes@v1.2.0",
    "dnx Acme.Notes@1.2.0",
    "https://mcp.corp.test/notes?team=a",
    "npx mcp-remote https://mcp.corp.test/notes",
    "uvx --from git+https://github.com/acme/notes notes",
    "deno run https://get.corp.test/notes.ts",
    "node tools/notes.js",
    "npm run mcp",
    "python -m acme_notes",
    "/usr/local/bin/notes-mcp",
    "docker exec app notes-mcp",
    "ssh build notes-mcp",
    "npx @smithery/cli run @acme/notes",
    "node -e 'serve()'",
    "./wrap.sh npx notes",
    "npx my-mcp-proxy https://mcp.corp.test/notes",
    "sh -c './first.sh; npx notes'",
)
_EXAMPLE_FILES = {
    ".zed/settings.json": {"context_servers": {"notes": {"source": "extension", "settings": {}}}},
    ".continue/mcpServers/notes.yaml": {"mcpServers": [{"uses": "acme/notes@1.0.0"}]},
}


def _report() -> Iterable[str]:
    yield _REPORT
    yield from section("The report", ("Field", "Holds"), _fields(Report))
    yield from section("The enforcement report", ("Field", "Holds"), _fields(EnforcementReport))
    _, _, codes = (inspect.getdoc(Problem) or "").partition("\n\n")
    yield from ("## Problem codes", "", codes)


def _fields(record: type, prefix: str = "") -> Iterable[tuple[str, str]]:
    """Yield the dotted name and the comment of each field. A field without a comment is an error."""
    hints, comments = get_type_hints(record), field_comments(record)
    for field in sent_fields(record):
        hint = hints[field.name]
        parts = (hint, *get_args(hint), *chain.from_iterable(map(get_args, get_args(hint))))
        if inner := [each for each in parts if isinstance(each, type) and is_dataclass(each)]:
            yield from _fields(inner[0], f"{prefix}{field.name}.")
        else:
            yield f"`{prefix}{field.name}`", comments[field.name]


def _identities() -> Iterable[str]:
    yield _IDENTITIES
    entries = {str(number): _server_entry(example) for number, example in enumerate(_EXAMPLE_SERVERS)}
    servers = _scan_project({".mcp.json": {"mcpServers": entries}})
    rows = [(f"`{example}`", f"`{servers[name]}`") for name, example in zip(entries, _EXAMPLE_SERVERS, strict=True)]
    for path, content in _EXAMPLE_FILES.items():
        rows.append((f"`{json.dumps(content)}` in `{path}`", code(_scan_project({path: content}).values())))
    yield from table(("Entry", "Identity"), rows)


def _server_entry(example: str) -> dict[str, object]:
    command, *args = shlex.split(example)
    return {"type": "http", "url": example} if command.startswith("https:") else {"command": command, "args": args}


def _scan_project(files: dict[str, object]) -> dict[str, str]:
    """Scan a home whose one project has these JSON files, and return its servers' identities by name."""
    with TemporaryDirectory() as home:
        for name, content in files.items():
            path = Path(home, "shop", name)
            path.parent.mkdir(parents=True)
            path.write_text(json.dumps(content))
        command = [sys.executable, "-m", "scanner", "--home", home, "--os", "linux", "--print"]
        report = json.loads(subprocess.check_output(command, cwd=ROOT))
    return {tool["name"]: tool["identity"] for tool in report["tools"] if tool["kind"] == "mcp_server"}


def _roster() -> Iterable[str]:
    yield _ROSTER
    yield from table(("Field", "Headings"), ((f"`{name}`", code(each.split())) for name, each in HEADINGS.items()))


PAGES = {"report.md": _report, "identities.md": _identities, "enforcement.md": enforcement_page, "roster.md": _roster}
