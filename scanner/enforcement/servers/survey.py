"""A laptop's servers as an allow list sees them: the approved ones, and the rest."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from scanner.decisions import ALLOW, InstallationRef, LaptopDecisions
from scanner.enforcement.servers.public import public_launch

if TYPE_CHECKING:
    from scanner.enforcement.targets import RuleTarget
    from scanner.report import Tool

SERVERS = "mcp_server"


class Server(NamedTuple):
    """One installation in one client. The approved ones are stored in the enforcement record."""

    client: str
    # As the report has them.
    user: str
    path: str
    label: str
    project: str
    plugin: str
    is_on: bool
    # Of its identity, which can hold an address's path.
    digest: str
    # What the client calls it. Empty if no list could name it.
    names: tuple[str, ...]
    is_remote: bool
    # Its address alone, or its command's words, as far as they are public.
    launch: tuple[str, ...]

    @property
    def installation(self) -> InstallationRef:
        return InstallationRef(self.user, self.path, self.label)


class ServerSurvey:
    """Sorts the servers that a scan found, and keeps the approved ones from files in which it found none.

    Such a file may be unreadable for a moment, or its project out of reach. The console goes on sending their allows
    until it knows that they are gone.
    """

    def __init__(
        self, found: Iterable[tuple[RuleTarget, Tool]], remembered: Iterable[Server], decisions: LaptopDecisions
    ) -> None:
        self._allows = [
            (_digest(each.identity), each.only)
            for each in decisions.orders
            if (each.kind, each.action) == (SERVERS, ALLOW)
        ]
        self.approvals = [each for each in decisions.guardrails.approvals if each.kind == SERVERS]
        self._seen = [_server(target, tool) for target, tool in found]
        read = {(server.user, server.path) for server in self._seen}
        unread = (server for server in remembered if (server.user, server.path) not in read)
        self.unseen = [server for server in unread if self._is_allowed(server)]
        self.all_approved = sorted([*filter(self._is_allowed, self._seen), *self.unseen])

    def approved(self, client: str) -> list[Server]:
        return [server for server in self.all_approved if server.client == client]

    def unapproved(self, client: str) -> list[Server]:
        return [server for server in self._seen if server.client == client and not self._is_allowed(server)]

    def stopped(self, client: str, how: Callable[[Server], str]) -> dict[InstallationRef, str]:
        """Say how a list stops each unapproved installation that it does. One file can hold several of one name."""
        details = [(server.installation, how(server)) for server in self.unapproved(client)]
        admitted = {installation for installation, detail in details if not detail}
        return {installation: detail for installation, detail in details if installation not in admitted}

    def _is_allowed(self, server: Server) -> bool:
        covering = (only for digest, only in self._allows if digest == server.digest)
        return any(not only or server.installation in only for only in covering)


def _server(target: RuleTarget, tool: Tool) -> Server:
    return Server(
        client=target.client,
        user=tool.user,
        path=tool.source.path,
        label=tool.name,
        project=tool.project or "",
        plugin=tool.facts.plugin,
        is_on=target.client in tool.enabled_in,
        digest=_digest(tool.identity),
        names=target.names,
        is_remote=tool.facts.transport == "remote",
        launch=public_launch(tool) if tool.launch else (),
    )


def _digest(identity: str) -> str:
    return hashlib.sha256(identity.encode(errors="replace")).hexdigest()
