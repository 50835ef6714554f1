"""The clients in which decisions are enforced. To add one, write its `EnforcedClient` row and list it here."""

from __future__ import annotations

from collections.abc import Mapping

from scanner.enforcement.clients.browsers import CHROMIUM_FAMILY, FIREFOX, OTHER_BROWSERS
from scanner.enforcement.clients.claude import CLAUDE_CODE
from scanner.enforcement.clients.codex import CODEX
from scanner.enforcement.clients.copilot import COPILOT_CLI, VSCODE
from scanner.enforcement.clients.cursor import CURSOR
from scanner.enforcement.clients.gemini import GEMINI_CLI
from scanner.enforcement.clients.opencode import OPENCODE
from scanner.enforcement.clients.unmanaged import CLAUDE_DESKTOP, CLINE, ZED
from scanner.enforcement.row import EnforcedClient, ManagedFile

ENFORCED_CLIENTS = (
    *(CLAUDE_CODE, COPILOT_CLI, CODEX, GEMINI_CLI, CURSOR, OPENCODE, VSCODE, *CHROMIUM_FAMILY, FIREFOX),
    *(CLAUDE_DESKTOP, CLINE, ZED, *OTHER_BROWSERS),
)


def enforced_client(client_id: str) -> EnforcedClient:
    """Return a client's row, or one that enforces nothing if it has none."""
    return next((client for client in ENFORCED_CLIENTS if client.id == client_id), None) or EnforcedClient(client_id)


def files_of(row: EnforcedClient) -> list[Mapping[str, ManagedFile]]:
    """List the files that a row names, each by operating system."""
    of_guardrails = (file for each in row.guardrails.values() for file in (each.file, each.backstop_file))
    return list(
        filter(None, (row.file, row.backstop_file, *(each.file for each in row.blocks.values()), *of_guardrails))
    )


def managed_files(os: str) -> list[ManagedFile]:
    """List every file that enforcement may write on an operating system."""
    files = (by_os[os] for row in ENFORCED_CLIENTS for by_os in files_of(row) if os in by_os)
    return list({file.path: file for file in files}.values())
