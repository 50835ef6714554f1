"""The clients in which decisions are enforced. To add one, write its `EnforcedClient` row and list it here."""

from __future__ import annotations

from scanner.enforcement.clients.browsers import CHROMIUM_FAMILY, FIREFOX
from scanner.enforcement.clients.claude import CLAUDE_CODE
from scanner.enforcement.clients.codex import CODEX
from scanner.enforcement.clients.copilot import COPILOT_CLI, VSCODE
from scanner.enforcement.clients.cursor import CURSOR
from scanner.enforcement.clients.gemini import GEMINI_CLI
from scanner.enforcement.row import EnforcedClient, ManagedFile

ENFORCED_CLIENTS = (CLAUDE_CODE, COPILOT_CLI, CODEX, GEMINI_CLI, CURSOR, VSCODE, *CHROMIUM_FAMILY, FIREFOX)


def enforced_client(client_id: str) -> EnforcedClient:
    """Return a client's row, or one that enforces nothing if it has none."""
    return next((client for client in ENFORCED_CLIENTS if client.id == client_id), None) or EnforcedClient(client_id)


def managed_files(os: str) -> list[ManagedFile]:
    """List every file that enforcement may write on an operating system."""
    return [by_os[os] for client in ENFORCED_CLIENTS for by_os in (client.file, client.backstop_file) if os in by_os]
