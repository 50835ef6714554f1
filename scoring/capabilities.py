"""What a tool lets an agent do. Judgements are of these classes, never of tools' names."""

from dataclasses import dataclass
from enum import StrEnum


class Capability(StrEnum):
    """A class of things that a tool lets an agent do."""

    READ = "read"
    WRITE = "write"
    DELETE = "delete"
    EXECUTE = "execute"
    COMMUNICATE = "communicate"
    SECRETS = "secrets"
    ADMIN = "admin"
    FINANCIAL = "financial"
    UNTRUSTED = "untrusted"

    @property
    def meaning(self) -> str:
        return _MEANINGS[self]


_MEANINGS = {
    Capability.READ: "Returns private or local data.",
    Capability.WRITE: "Creates or changes something.",
    Capability.DELETE: "Destroys something.",
    Capability.EXECUTE: "Runs code, commands or unrestricted SQL that the agent writes.",
    Capability.COMMUNICATE: "Can carry data of the agent's choice to a third party.",
    Capability.SECRETS: "Returns or manages credentials.",
    Capability.ADMIN: "Changes permissions, identities or the agent's own settings.",
    Capability.FINANCIAL: "Moves money, or commits to spending it.",
    Capability.UNTRUSTED: "Returns content that outsiders can write.",
}


@dataclass(frozen=True)
class OfferedTool:
    """One tool of an MCP server, with its capability classes."""

    name: str
    classes: frozenset[Capability]
    # It takes code, a command, a query or an address as open text, not a choice among named operations.
    free_form: bool = False


def sort_capabilities(classes: frozenset[Capability] | set[Capability]) -> list[Capability]:
    """Return classes in the order in which `Capability` declares them."""
    return [each for each in Capability if each in classes]
