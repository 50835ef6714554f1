"""Gemini CLI's allow list, which takes only names. The hook checks the command or address behind each."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from scanner.clients.marks import ALLOW_LIST_MARK
from scanner.enforcement.additions import Addition, list_item, value_at
from scanner.enforcement.environment import PolicyEnvironment, settings_in
from scanner.enforcement.row import STOPS_APPROVED, Guardrail, in_system_folders
from scanner.enforcement.servers.by_hook import with_hook
from scanner.enforcement.servers.messages import NOT_ON_THE_LIST, THEIR_LIST, WOULD_STOP_APPROVED
from scanner.enforcement.sources import GEMINI_FOLDERS, gemini_sources

if TYPE_CHECKING:
    from scanner.enforcement.guardrails.planner import GuardrailPlanner
    from scanner.enforcement.rules import EnforcementRule

_NAMES, _POLICY_PATHS = ("mcp", "allowed"), "policyPaths"
# Not among the administrator's policies, which would outrank a user's denials and approvals alike.
_POLICY_FILE = in_system_folders(GEMINI_FOLDERS, "fleetlens-ask.toml", own=True)
_USERS_POLICIES = "~/.gemini/policies"
# At the priority of the list's own approvals. Of equals the first wins: a user's, then ours, then the list's.
_ANY_SERVER = {"toolName": "*", "mcpName": "*", "priority": 100, "modes": ["default", "autoEdit"]}
_AS_BY_DEFAULT = (
    {**_ANY_SERVER, "decision": "ask_user", "interactive": True},
    {**_ANY_SERVER, "decision": "deny", "interactive": False},
)

_BY_NAME = (
    "Only servers with an approved name start. This client's list takes nothing but names, so one can be borrowed. "
    "A flag sets it aside, and so does a project's own list that shares no name with it. The client runs a listed "
    "server's tools unasked, so a policy makes it ask as before."
)
_AND_HOOK = " A managed hook refuses the calls of a server without an approved command or address."


def _plan(rule: EnforcementRule, planner: GuardrailPlanner) -> EnforcementRule:
    """List names. A system definition would tie one down, but give every user that server, without their own keys."""
    assert rule.file
    approved, theirs = planner.servers.approved("gemini-cli"), gemini_sources(planner.environment, rule.file)
    if any(value_at(each, *_NAMES) is not None for each in theirs):
        return rule.given_up(THEIR_LIST)
    stops_approved = any(server.is_on and not server.names for server in approved)
    if stops_approved and not planner.is_shared("gemini-cli"):
        return rule.given_up(WOULD_STOP_APPROVED)
    names = sorted({name for server in approved for name in server.names})
    hooked = with_hook(rule, planner)
    rule = hooked if hooked.file else rule._replace(detail=_BY_NAME)
    rule = _still_asking(rule, planner.environment, theirs)
    unlisted = planner.servers.stopped("gemini-cli", lambda server: NOT_ON_THE_LIST * (server.label not in names))
    # The mark also keeps the list from being empty, which Gemini takes for no list.
    listing = Addition(_NAMES, [*names, ALLOW_LIST_MARK])
    return rule._replace(
        detail=rule.detail + STOPS_APPROVED * stops_approved,
        additions=(listing, *rule.additions),
        stops={**rule.stops, **unlisted},
    )


def _still_asking(
    rule: EnforcementRule, environment: PolicyEnvironment, theirs: list[dict[str, Any]]
) -> EnforcementRule:
    """Take back the approval that Gemini gives to every tool of a listed server."""
    file = _POLICY_FILE[environment.os]
    # Any path here takes the place of the user's own folder.
    users = () if any(each.get(_POLICY_PATHS) for each in theirs) else (_USERS_POLICIES,)
    paths = (list_item(_POLICY_PATHS, path) for path in (*users, (environment.root / file.path).as_posix()))
    policies = tuple((file, list_item("rule", policy)) for policy in _AS_BY_DEFAULT)
    return rule._replace(additions=(*rule.additions, *paths), backstops=policies)


def _override(rule: EnforcementRule, system: dict[str, Any], environment: PolicyEnvironment) -> str:
    """Gemini keeps the names that all lists share, and takes none at all for no list."""
    home = environment.homes.get(rule.target.user)
    theirs = value_at(settings_in(home / ".gemini/settings.json"), *_NAMES) if home else None
    ours = {name.lower() for name in value_at(system, *_NAMES)}
    if isinstance(theirs, list) and ours.isdisjoint(str(name).strip().lower() for name in theirs):
        return "The user's own `mcp.allowed` shares no name with the allow list, and Gemini CLI then applies neither."
    if file := rule.file_lacking_a_backstop(environment):
        return f"/{file.path} does not make Gemini CLI ask, so it runs the tools of listed servers unasked."
    return ""


GEMINI_CLI = Guardrail(_BY_NAME + _AND_HOOK, _plan, _override, backstop_file=_POLICY_FILE)
