"""How pages and `fleetlens check` name things for a person."""

from collections.abc import Iterable

from scanner.clients import CLIENTS
from scanner.finders.extensions.hosts import HOSTS
from scanner.finders.models.stores import STORES

_NAMES: dict[str, str] = {each.id: each.name for rows in (STORES, HOSTS, CLIENTS) for each in rows}


def readable_clients(clients: Iterable[str]) -> str:
    return ", ".join(_NAMES.get(client, client) for client in clients)


def readable_identity(identity: str) -> str:
    """Write an identity with its npm scope as people do, not as a purl escapes it."""
    return identity.replace("/%40", "/@", 1)
