"""What no file on a laptop shows about an agent, so that a low score is not taken for the whole truth."""

from scanner.clients import CLIENTS

_CLIENTS = {f"client:{client.id}": client for client in CLIENTS}

_CONNECTORS = "Connectors and apps that belong to the user's account are kept by the vendor, not on the laptop."
_FLAGS = "Launch flags and shell variables can override its settings for one run, and leave no trace in a file."
_CONTAINERS = "A copy that runs in a container, a virtual machine or over SSH has files of its own, which are not read."

_OF_PROGRAMS = (_CONNECTORS, _FLAGS, _CONTAINERS)
_BY_TYPE = {"coding": _OF_PROGRAMS, "autonomous": _OF_PROGRAMS, "model_runner": (_FLAGS, _CONTAINERS)}


def blind_spots(identity: str) -> tuple[str, ...]:
    """Return what cannot be seen of an agent. One that only a newer scanner knows is taken for a coding agent."""
    client = _CLIENTS.get(identity)
    return (*client.blind_spots, *_BY_TYPE.get(client.agent_type, (_CONNECTORS,))) if client else _OF_PROGRAMS
