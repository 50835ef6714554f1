"""Where the hook refuses unknown servers: in Cursor, which has no list, and Gemini CLI, whose list has only names."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from scanner.decisions import ALLOW, BLOCK
from scanner.enforcement import hook
from scanner.enforcement.row import NO_PYTHON, Guardrail, HookRule
from scanner.enforcement.servers.messages import PARTLY_OPEN, refusal
from scanner.enforcement.servers.public import WITHHELD
from scanner.enforcement.servers.survey import Server

if TYPE_CHECKING:
    from scanner.enforcement.guardrails.planner import GuardrailPlanner
    from scanner.enforcement.rules import EnforcementRule

# What a client may have expanded by the time that it calls the hook.
_EXPANDED = re.compile(r"\$\{[^{}]*\}|\$\w+|^~")

_REFUSED = "A managed hook refuses its tool calls, because it is not approved. Its process still starts."
_BY_HOOK = (
    "A managed hook refuses the tool calls of any server without an approved command or address. Its process still "
    "starts."
)


def with_hook(rule: EnforcementRule, planner: GuardrailPlanner) -> EnforcementRule:
    client, survey = rule.target.client, planner.servers
    if (command := planner.environment.hook_command(client)) is None:
        return rule.given_up(NO_PYTHON)
    approved = [
        HookRule(client, hook.APPROVED, server.label, ALLOW, "", _pattern(server)) for server in survey.approved(client)
    ]

    def how_stopped(server: Server) -> str:
        launch = " ".join(server.launch)
        is_admitted = any(hook.admits(each._asdict(), [server.label], launch) for each in approved)
        return "" if is_admitted else _REFUSED

    is_open = any(WITHHELD in each.pattern.removesuffix(f"?{WITHHELD}") for each in approved)
    return rule._replace(
        detail=rule.detail + PARTLY_OPEN * is_open,
        additions=tuple(rule.target.row.hook.registration(command)),
        hooks=(*approved, HookRule(client, hook.UNKNOWN, "", BLOCK, refusal(planner.decisions.link))),
        stops=survey.stopped(client, how_stopped),
    )


def _pattern(server: Server) -> str:
    return " ".join(_EXPANDED.sub(WITHHELD, word) for word in server.launch)


CURSOR = Guardrail(_BY_HOOK, with_hook)
