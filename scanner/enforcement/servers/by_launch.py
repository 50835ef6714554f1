"""The allow list that Claude Code introduced, and that Copilot CLI and VS Code share. It goes by command or address.

Once it has one command, names no longer admit local servers; once it has one address, they no longer admit remote ones.
So a single approved command that may hold a secret has all local servers matched by name. Only VS Code mixes the two.
"""

from __future__ import annotations

import json
import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from scanner.clients.marks import ALLOW_LIST_MARK
from scanner.enforcement import sources
from scanner.enforcement.additions import Addition
from scanner.enforcement.hook import matches
from scanner.enforcement.row import STOPS_APPROVED, Guardrail
from scanner.enforcement.servers.approvals import entries_for
from scanner.enforcement.servers.messages import NOT_ON_THE_LIST, PARTLY_OPEN, THEIR_LIST, WOULD_STOP_APPROVED
from scanner.enforcement.servers.public import WITHHELD
from scanner.enforcement.servers.survey import SERVERS, Server

if TYPE_CHECKING:
    from scanner.enforcement.environment import PolicyEnvironment
    from scanner.enforcement.guardrails.planner import GuardrailPlanner
    from scanner.enforcement.rules import EnforcementRule

Entry = dict[str, Any]

# The clients of each list. Only the first of each cannot mix names with commands or addresses.
_CLAUDE, _COPILOT = ("claude-code",), ("copilot-cli", "vscode")
_LIST, _LOCK = "allowedMcpServers", "allowManagedMcpServersOnly"
_NAME, _COMMAND, _ADDRESS = "serverName", "serverCommand", "serverUrl"
# They admit nothing, but keep names from admitting a server of their kind.
_MARKS: dict[str, Any] = {_COMMAND: [f"/{ALLOW_LIST_MARK}"], _ADDRESS: f"https://{ALLOW_LIST_MARK}.invalid/"}
# Half of what its file may hold. Entries for servers that the laptop does not have get what is left of it.
_BYTES_FOR_COPILOT = 32_768

_BY_LAUNCH = "Only approved servers start, matched by command or address."
_BY_NAME = (
    "Only approved servers start, but some are matched only by name, which another server could borrow: an approved "
    "command or address may hold a secret, or has a variable that the list cannot follow."
)
_UNVERIFIABLE = " An allow list in Copilot's settings on GitHub would replace it, and cannot be read on the laptop."


def _claude(rule: EnforcementRule, planner: GuardrailPlanner) -> EnforcementRule:
    if any(_LIST in source for source in sources.claude_sources(planner.environment)):
        return rule.given_up(THEIR_LIST)
    entries, stops_approved = _installed(planner, *_CLAUDE)
    if stops_approved and not planner.is_shared(*_CLAUDE):
        return rule.given_up(WOULD_STOP_APPROVED)
    entries = _distinct([*entries, *_ahead(planner, *_CLAUDE)])
    if any(_NAME in entry for entry in entries):
        entries = _marked(entries, planner, *_CLAUDE)
    rule = _completed(rule, planner, entries, Addition((_LOCK,), True))
    return rule._replace(detail=rule.detail + STOPS_APPROVED * stops_approved)


def _copilot(rule: EnforcementRule, planner: GuardrailPlanner) -> EnforcementRule:
    """Write no lock. A user's list can only narrow this one, and with the lock Copilot CLI starts no server at all."""
    if _has_company_list(planner):
        return rule.given_up(THEIR_LIST)
    entries, stops_approved = _installed(planner, *_COPILOT)
    if stops_approved and not planner.is_shared(*_COPILOT):
        return rule.given_up(WOULD_STOP_APPROVED)
    ahead = _ahead(planner, *_COPILOT)
    sizes = list(accumulate(len(json.dumps([[entry]], indent=2)) for entry in (*entries, *ahead)))
    entries = _distinct([*entries, *ahead[: max(0, bisect(sizes, _BYTES_FOR_COPILOT) - len(entries))]])
    rule = _completed(rule, planner, _marked(entries, planner, *_COPILOT))
    notes = STOPS_APPROVED * stops_approved + _UNVERIFIABLE * (rule.target.client == "vscode")
    return rule._replace(detail=rule.detail + notes)


def _has_company_list(planner: GuardrailPlanner) -> bool:
    """Copilot's lock counts as an empty list. A list in Copilot's file would also replace VS Code's own policy."""
    copilot, vscode = (sources.company_sources(planner.environment, planner.row(client)) for client in _COPILOT)
    in_copilot = any(_LIST in each or each.get(_LOCK) is True for each in copilot)
    return in_copilot or any("ChatAllowedMcpServers" in each for each in vscode)


def _vscode_override(rule: EnforcementRule, _settings: dict[str, Any], environment: PolicyEnvironment) -> str:
    place = rule.target.row.file_owner(SERVERS).device_policy
    is_replaced = any(_LIST in each for each in environment.user_policies(place, rule.target.user))
    return f"The user's own `{_LIST}` for Copilot replaces the list in the file." if is_replaced else ""


def _installed(planner: GuardrailPlanner, *clients: str) -> tuple[list[Entry], bool]:
    """List the entries for the approved servers of some clients, and tell whether one that is on can have none."""
    survey, named_kinds = planner.servers, _named_kinds(planner, *clients)
    entries: list[Entry] = []
    stops_approved = False
    for server in (server for client in clients for server in survey.approved(client)):
        own = [] if _kind(server) in named_kinds else _by_launch(server)
        if not own and (_kind(server) in named_kinds or server.client == "vscode"):
            own = _by_name(server)
        stops_approved |= server.is_on and not own
        entries += own
    return _distinct(entries), stops_approved


def _ahead(planner: GuardrailPlanner, *clients: str) -> list[Entry]:
    """List the entries for approved servers that someone may add, less any that would admit an unapproved one."""
    survey, named_kinds = planner.servers, _named_kinds(planner, *clients)
    unapproved = [server for client in clients for server in survey.unapproved(client)]
    entries = (entry for approval in survey.approvals for entry in entries_for(approval, planner.environment.os))
    fitting = (entry for entry in entries if named_kinds.isdisjoint(entry))
    return _distinct(entry for entry in fitting if not any(_matches(entry, server) for server in unapproved))


def _distinct(entries: Iterable[Entry]) -> list[Entry]:
    return list({str(entry): entry for entry in sorted(entries, key=str)}.values())


def _named_kinds(planner: GuardrailPlanner, *clients: str) -> set[str]:
    """Return the kinds of entry that the list must do without, since one would stop a server that has only a name.

    Names are no way out for a kind in which another server has none.
    """
    switched_on = [server for server in planner.servers.approved(clients[0]) if server.is_on]
    nameless = {_kind(server) for server in switched_on if not _by_name(server)}
    return {_kind(server) for server in switched_on if not _by_launch(server)} - nameless


def _marked(entries: list[Entry], planner: GuardrailPlanner, *clients: str) -> list[Entry]:
    marks = [{kind: mark} for kind, mark in _MARKS.items() if kind not in _named_kinds(planner, *clients)]
    return [*entries, *(marks or [{_NAME: ALLOW_LIST_MARK}])]


def _completed(
    rule: EnforcementRule, planner: GuardrailPlanner, entries: list[Entry], *others: Addition
) -> EnforcementRule:
    client = rule.target.client
    kinds = {kind for entry in entries for kind in entry}

    def names_count(kind: str) -> bool:
        return _NAME in kinds and (client == "vscode" or kind not in kinds)

    def how_stopped(server: Server) -> str:
        counting = (entry for entry in entries if _NAME not in entry or names_count(_kind(server)))
        # Claude Code does not check the company's own servers against the list.
        is_admitted = server.path.endswith("/managed-mcp.json") or any(_matches(each, server) for each in counting)
        return "" if is_admitted else NOT_ON_THE_LIST

    is_open = any(_is_open(server) for server in planner.servers.approved(client) if server.is_remote)
    return rule._replace(
        detail=_BY_NAME if any(map(names_count, _MARKS)) else _BY_LAUNCH + PARTLY_OPEN * is_open,
        additions=(Addition((_LIST,), entries), *others),
        stops=planner.servers.stopped(client, how_stopped),
    )


def _kind(server: Server) -> str:
    return _ADDRESS if server.is_remote else _COMMAND


def _by_launch(server: Server) -> list[Entry]:
    words = server.launch
    # One empty word makes Copilot reject the whole file, and with it every server.
    is_rejected = "" in words and server.client != "claude-code"
    if WITHHELD in words or is_rejected or _has_unfollowed_variable(server):
        return []
    return [{_ADDRESS: url} for url in _addresses(words[0])] if server.is_remote else [{_COMMAND: list(words)}]


def _has_unfollowed_variable(server: Server) -> bool:
    """VS Code puts in inputs and folders before it compares. Claude Code drops an entry whose host brings a port."""
    if server.client == "claude-code":
        return server.is_remote and bool(re.match(r"\w+://[^/:]*\}(?:[/?#]|$)", server.launch[0]))
    return server.client == "vscode" and any("${" in word for word in server.launch)


def _by_name(server: Server) -> list[Entry]:
    pattern = r"[\w-]+" if server.client == "claude-code" else r"[\w./-]+"
    return [{_NAME: name} for name in server.names if re.fullmatch(pattern, name, re.ASCII)]


def _addresses(url: str) -> Iterator[str]:
    """Spell an address as the clients compare it. One without a path would admit every path."""
    scheme, _, rest = url.removesuffix("#*").replace("://*@", "://").partition("://")
    host, path = re.split(r"(?=[/?]|$)", rest, maxsplit=1)
    place = host if "$" in host else host.lower().removesuffix({"http": ":80", "https": ":443"}.get(scheme, ""))
    spelt = f"{scheme.lower()}://{place}{'' if path.startswith('/') else '/'}{path}"
    yield spelt
    # An empty query is dropped before an address is compared.
    if spelt.endswith("?*"):
        yield spelt.removesuffix("?*")
    if url.endswith("#*"):
        yield f"{spelt}#*"


def _is_open(server: Server) -> bool:
    return any(WITHHELD in url.partition("?")[0] for entry in _by_launch(server) for url in entry.values())


def _matches(entry: Entry, server: Server) -> bool:
    if _NAME in entry:
        return entry[_NAME] in server.names
    if _kind(server) not in entry:
        return False
    if not server.is_remote:
        return bool(entry[_COMMAND] == list(server.launch))
    # VS Code ignores the case of a path.
    [url] = server.launch
    return url != WITHHELD and matches(entry[_ADDRESS].lower(), next(_addresses(url)).lower())


CLAUDE_CODE = Guardrail(_BY_LAUNCH, _claude)
COPILOT_CLI = Guardrail(_BY_LAUNCH, _copilot)
VSCODE = Guardrail(_BY_LAUNCH + _UNVERIFIABLE, _copilot, _vscode_override)
