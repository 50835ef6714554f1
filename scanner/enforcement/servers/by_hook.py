"""Where the hook refuses unknown servers: in Cursor, which has no list, and Gemini CLI, whose list has only names."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from scanner.clients.marks import ALLOW_LIST_MARK
from scanner.decisions import ALLOW, BLOCK
from scanner.enforcement import hook
from scanner.enforcement.additions import Addition, value_at
from scanner.enforcement.environment import PolicyEnvironment, settings_in
from scanner.enforcement.row import NO_PYTHON, Guardrail, HookRule
from scanner.enforcement.servers.messages import NOT_ON_THE_LIST, PARTLY_OPEN, THEIR_LIST, WOULD_STOP_APPROVED, refusal
from scanner.enforcement.servers.public import WITHHELD
from scanner.enforcement.servers.survey import Server

if TYPE_CHECKING:
    from scanner.enforcement.guardrails.planner import GuardrailPlanner
    from scanner.enforcement.rules import EnforcementRule

_NAMES = ("mcp", "allowed")
# What a client may have expanded by the time that it calls the hook.
_EXPANDED = re.compile(r"\$\{[^{}]*\}|\$\w+|^~")

_REFUSED = "A managed hook refuses its tool calls, because it is not approved. Its process still starts."
_BY_HOOK = (
    "A managed hook refuses the tool calls of any server without an approved command or address. Its process still "
    "starts."
)
_BY_NAME = (
    "Only servers with an approved name start. This client's list takes nothing but names, so one can be borrowed."
)
_AND_HOOK = " A managed hook then refuses the calls of a server without an approved command or address."


def _by_hook(rule: EnforcementRule, planner: GuardrailPlanner) -> EnforcementRule:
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


def _gemini(rule: EnforcementRule, planner: GuardrailPlanner) -> EnforcementRule:
    """List names. A system definition would tie one down, but give every user that server, without their own keys."""
    environment, approved = planner.environment, planner.servers.approved("gemini-cli")
    file = rule.file
    assert file
    defaults = settings_in((environment.root / file.path).with_name("system-defaults.json"))
    if any(value_at(each, *_NAMES) is not None for each in (environment.company_settings(file), defaults)):
        return rule.given_up(THEIR_LIST)
    if any(server.is_on and not server.names for server in approved):
        return rule.given_up(WOULD_STOP_APPROVED)
    names = sorted({name for server in approved for name in server.names})
    with_hook = _by_hook(rule, planner)
    rule = with_hook if with_hook.file else rule._replace(detail=_BY_NAME)
    unlisted = planner.servers.stopped("gemini-cli", lambda server: NOT_ON_THE_LIST * (server.label not in names))
    # The mark also keeps the list from being empty, which Gemini takes for no list.
    listing = Addition(_NAMES, [*names, ALLOW_LIST_MARK])
    return rule._replace(additions=(listing, *rule.additions), stops={**rule.stops, **unlisted})


def _gemini_override(rule: EnforcementRule, system: dict[str, Any], environment: PolicyEnvironment) -> str:
    """Gemini keeps the names that all lists share, and takes none at all for no list."""
    home = environment.homes.get(rule.target.user)
    theirs = value_at(settings_in(home / ".gemini/settings.json"), *_NAMES) if home else None
    ours = {name.lower() for name in value_at(system, *_NAMES)}
    if isinstance(theirs, list) and ours.isdisjoint(str(name).strip().lower() for name in theirs):
        return "The user's own `mcp.allowed` shares no name with the allow list, and Gemini CLI then applies neither."
    return ""


CURSOR = Guardrail(_BY_HOOK, _by_hook)
GEMINI_CLI = Guardrail(_BY_NAME + _AND_HOOK, _gemini, _gemini_override)
