"""The safe settings that an admin can turn on, and each client's own managed keys for them."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from scanner.clients.row import Client
from scanner.enforcement.row import Guardrail


class SafeSetting(NamedTuple):
    title: str
    # What it does, and what people lose by it. Whole sentences.
    meaning: str
    # Whether a client has the risk at all.
    concerns: Callable[[Client], bool]


def _reads(fact: str) -> Callable[[Client], bool]:
    return lambda client: any(rule.fact == fact for rule in client.agent_rules)


# The names are stored and sent, so they never change.
SAFE_SETTINGS = {
    "no-bypass": SafeSetting(
        "No bypass mode", "An agent cannot be run with all approvals switched off.", _reads("approval_off")
    ),
    "no-blanket-approval": SafeSetting(
        "No blanket approval of projects' servers",
        "An agent asks before it starts a server that a project brings.",
        _reads("approves_project_servers"),
    ),
    "require-sandbox": SafeSetting(
        "A required sandbox",
        "An agent's commands run only inside its sandbox.",
        lambda client: bool(client.default_sandbox),
    ),
    "managed-hooks-only": SafeSetting(
        "Only managed hooks",
        "Hooks from users, projects and plugins do not run.",
        lambda client: any(file.hooks for file in client.files) or bool(client.hook_scripts),
    ),
}

CLAUDE_CODE: dict[str, Guardrail] = {}
COPILOT_CLI: dict[str, Guardrail] = {}
VSCODE: dict[str, Guardrail] = {}
CODEX: dict[str, Guardrail] = {}
GEMINI_CLI: dict[str, Guardrail] = {}
CURSOR: dict[str, Guardrail] = {}
