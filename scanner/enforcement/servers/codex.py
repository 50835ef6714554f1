"""Codex's allow list: for each name, the one command or address that a server of that name may have."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from scanner.clients.marks import ALLOW_LIST_MARK
from scanner.decisions import ALLOW, BLOCK
from scanner.enforcement import hook, sources
from scanner.enforcement.additions import Addition, value_at
from scanner.enforcement.environment import PolicyEnvironment, settings_in
from scanner.enforcement.row import STOPS_APPROVED, Guardrail, HookRule, ManagedFile
from scanner.enforcement.servers.messages import NOT_ON_THE_LIST, PARTLY_OPEN, THEIR_LIST, WOULD_STOP_APPROVED, refusal
from scanner.enforcement.servers.public import WITHHELD
from scanner.enforcement.servers.survey import Server

if TYPE_CHECKING:
    from scanner.enforcement.guardrails.planner import GuardrailPlanner
    from scanner.enforcement.rules import EnforcementRule

Identity = dict[str, Any]

_SERVERS, _PLUGINS = "mcp_servers", "plugins"
_BY_LAUNCH = "Only approved servers start, matched by name and by command or address."
_WORKSPACE_CACHE = ".codex/cloud-config-bundle-cache.json"
_WORKSPACE_LIST = (
    f"A user's `~/{_WORKSPACE_CACHE}` has a ChatGPT workspace's allow list of servers. Ours would widen it, so none is "
    "written. The user can edit that file: check that the workspace has such a list."
)
_BY_HOOK = " Any server still starts, but a managed hook refuses the calls of those without an approved name."
# The server through which Codex itself offers an account's apps.
_CONNECTORS = "codex_apps"
_ANY_WORD = {"match": "regex", "expression": "(?s).*"}
_NOWHERE = {"identity": {"url": f"https://{ALLOW_LIST_MARK}.invalid/"}}


def _plan(rule: EnforcementRule, planner: GuardrailPlanner) -> EnforcementRule:
    assert rule.file
    environment, survey = planner.environment, planner.servers
    if _has_company_list(rule.file, environment):
        return rule.given_up(THEIR_LIST)
    if _has_workspace_list(environment):
        return _by_hook_instead(rule, planner, _WORKSPACE_LIST)
    if (identities := _identities(survey.approved("codex"))) is None:
        return _by_hook_instead(rule, planner, WOULD_STOP_APPROVED)

    # Plugins' servers all start unless some plugin has a table of them, and none does if the top table is empty.
    plugins: dict[str, Any] = {"": {_SERVERS: {ALLOW_LIST_MARK: _NOWHERE}}, ALLOW_LIST_MARK: {_SERVERS: {}}}
    for (plugin, name), identity in identities.items():
        plugins.setdefault(plugin, {_SERVERS: {}})[_SERVERS][name] = {"identity": identity}

    def how_stopped(server: Server) -> str:
        identity = identities.get((server.plugin, server.label))
        return "" if identity and _admits(identity, server) else NOT_ON_THE_LIST

    return rule._replace(
        detail=_BY_LAUNCH + PARTLY_OPEN * any(map(_is_open, identities.values())),
        additions=(Addition((_SERVERS,), plugins.pop("")[_SERVERS]), Addition((_PLUGINS,), plugins)),
        stops=survey.stopped("codex", how_stopped),
    )


def _by_hook_instead(rule: EnforcementRule, planner: GuardrailPlanner, why: str) -> EnforcementRule:
    """Refuse calls by name where no list can be written. One user's file can bring that about, for all users."""
    approved, command = planner.servers.approved("codex"), planner.environment.hook_command("codex")
    stops_approved = any(server.is_on and not server.names for server in approved)
    if command is None or (stops_approved and not planner.is_shared("codex")):
        return rule.given_up(why)
    names = (_CONNECTORS, *(name for server in approved for name in server.names))
    unknown = HookRule("codex", hook.UNKNOWN, "", BLOCK, refusal(planner.decisions.link), "mcp__")
    return rule._replace(
        detail=why + _BY_HOOK + STOPS_APPROVED * stops_approved,
        additions=tuple(rule.target.row.hook.registration(command)),
        hooks=(*(HookRule("codex", hook.APPROVED, name, ALLOW, "") for name in names), unknown),
        falls_short=True,
    )


def _has_company_list(file: ManagedFile, environment: PolicyEnvironment) -> bool:
    """Codex merges its sources' tables, so ours would widen a list in any of them."""
    devices = (sources.codex_device_requirements(environment, user) for user in environment.homes)
    theirs = (environment.company_settings(file), *devices)
    return any(value_at(each, key) is not None for each in theirs for key in (_SERVERS, _PLUGINS))


def _has_workspace_list(environment: PolicyEnvironment) -> bool:
    caches = (settings_in(home / _WORKSPACE_CACHE) for home in environment.homes.values())
    return any(_SERVERS in str(value_at(each, "signed_payload", "bundle", "requirements_toml")) for each in caches)


def _identities(approved: list[Server]) -> dict[tuple[str, str], Identity] | None:
    """Give each plugin and name an identity, or return None if an approved server can have none."""
    namesakes = defaultdict(list)
    for server in approved:
        namesakes[server.plugin, server.label].append(server)
    identities = {}
    for key, servers in sorted(namesakes.items()):
        switched_on = [server for server in servers if server.is_on]
        if candidates := list(filter(None, (_identity(servers), _identity(switched_on)))):
            identities[key] = min(candidates, key=_is_open)
        elif switched_on:
            return None
    return identities


def _identity(servers: Sequence[Server]) -> Identity | None:
    """Match all the servers of one name. Codex has no way to offer a choice of programs, or a program or an address."""
    if not (servers and all(server.names for server in servers)):
        return None
    if all(server.is_remote for server in servers):
        return {"url": _any_of(_address_expression(server.launch[0]) for server in servers)}
    program, *others = {WITHHELD if server.is_remote else server.launch[0] for server in servers}
    if others or program == WITHHELD:
        return None
    arguments = [[_as_compared(word, server) for word in server.launch[1:]] for server in servers]
    if len(set(map(len, arguments))) > 1:
        return {"command": program}
    return {"command": {"executable": program, "args": [_word_matcher(set(words)) for words in zip(*arguments)]}}


def _as_compared(word: str, server: Server) -> str:
    """Leave a plugin's variables open: whether Codex expands them depends on the plugin's format."""
    return WITHHELD if server.plugin and "${" in word else word


def _word_matcher(words: set[str]) -> dict[str, str]:
    if WITHHELD in words:
        return _ANY_WORD
    return {"match": "exact", "value": min(words)} if len(words) == 1 else _any_of(map(re.escape, words))


def _any_of(expressions: Iterable[str]) -> dict[str, str]:
    return {"match": "regex", "expression": "|".join(sorted(set(expressions)))}


def _address_expression(url: str) -> str:
    if url == WITHHELD:
        return ".*"
    place, tail = (url[:-2], "[?#].*") if url.endswith(("?*", "#*")) else (url, "")
    expression = "[^/?#]*".join(map(re.escape, place.split(WITHHELD)))
    # Codex compares an address before it drops the spaces that were pasted with it.
    return f" *{expression}{tail} *"


def _is_open(identity: Identity) -> bool:
    if "url" in identity:
        return "*" in identity["url"]["expression"].replace("[?#].*", "").replace("[^/?#]*@", "").replace(" *", "")
    return isinstance(identity["command"], str) or _ANY_WORD in identity["command"]["args"]


def _admits(identity: Identity, server: Server) -> bool:
    (first, *arguments), command = server.launch, identity.get("command")
    if server.is_remote or command is None:
        return server.is_remote and command is None and _accepts(identity["url"], first)
    if isinstance(command, str):
        return command == first
    is_alike = command["executable"] == first and len(command["args"]) == len(arguments)
    return is_alike and all(map(_accepts, command["args"], arguments))


def _accepts(matcher: dict[str, str], word: str) -> bool:
    return matcher["value"] == word if "value" in matcher else bool(re.fullmatch(matcher["expression"], word))


CODEX = Guardrail(_BY_LAUNCH, _plan)
