"""How pages and `fleetlens check` name things for a person."""

from collections.abc import Iterable

from scanner.clients import CLIENT_NAMES


def readable_clients(clients: Iterable[str]) -> str:
    return ", ".join(CLIENT_NAMES.get(client, client) for client in clients)


def readable_identity(identity: str) -> str:
    """With an npm scope as people write it, not as a purl escapes it."""
    return identity.replace("/%40", "/@", 1)
