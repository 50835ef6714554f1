"""The graph's nodes: what an agent reaches, and on what scale."""

from dataclasses import dataclass
from enum import IntEnum

from scoring.capabilities import Capability, OfferedTool


class NamedIntEnum(IntEnum):
    def __str__(self) -> str:
        return self.name.lower()


class BlastLevel(NamedIntEnum):
    """The level of a blast radius. Each value is the lowest score of its band."""

    LOW = 0
    MODERATE = 20
    HIGH = 45
    CRITICAL = 70


class CredentialGrade(NamedIntEnum):
    """How much a system's credential allows. Each value is its points."""

    NONE = 0
    SOME = 3
    BROAD = 8
    PRODUCTION = 12


class FolderScope(NamedIntEnum):
    """How much of the disk a system reaches. Each value is its points."""

    NONE = 0
    REPOSITORY = 2
    OUTSIDE = 8
    HOME = 12
    ROOT = 15


@dataclass(frozen=True, eq=False)
class System:
    """An enabled MCP server, or one of the agent's own tools that runs without a prompt."""

    identity: str
    name: str = ""
    classes: frozenset[Capability] = frozenset()
    tool_count: int = 0
    # As far as they are known by name.
    tools: tuple[OfferedTool, ...] = ()
    # False when nothing identifies it, so that it may grant anything.
    known: bool = True
    own: bool = False
    # None of its tools asks a person.
    approval_off: bool = False
    # Otherwise, the classes of those that do not.
    approved: frozenset[Capability] = frozenset()
    # Tools that do not ask either, and whose classes are unknown.
    approved_tools: frozenset[str] = frozenset()
    credential: CredentialGrade = CredentialGrade.NONE
    production: bool = False
    folder: FolderScope = FolderScope.NONE
    # It is given a folder such as `~/.ssh` by name.
    credential_folder: bool = False

    @property
    def unasked(self) -> frozenset[Capability]:
        """The classes that it uses without asking a person."""
        return self.classes if self.approval_off else self.classes & self.approved

    @property
    def reaches_credentials(self) -> bool:
        return self.credential_folder or self.folder >= FolderScope.HOME
