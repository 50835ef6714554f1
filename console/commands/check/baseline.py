"""The baseline file. Its form is a promise to users, so it is spelt out here and shares no type with the scoring."""

import json
import os
from collections import Counter
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from knowledge.encodings import read_text
from reach.graph import AgentGraph
from scoring.blast.growth import Footprint, SystemAccess
from scoring.blast.systems import BlastLevel, CredentialGrade, FolderScope
from scoring.capabilities import Capability

VERSION = 1


class BaselineError(Exception):
    pass


class RecordedSystem(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """A system that an agent reaches, as the baseline file holds it.

    Each default but that of `each` is the least reach, so a lost line makes the gate stricter.
    """

    entries: Annotated[int, msgspec.Meta(ge=1)] = 1
    capabilities: tuple[Capability, ...] = ()
    unasked: tuple[Capability, ...] = ()
    approval_off: bool = False
    starts_unasked: bool = False
    # Only those whose capabilities are unknown: `unasked` covers the others.
    approved_tools: tuple[str, ...] = ()
    folder: Literal["none", "repository", "outside", "home", "root"] = "none"
    credential_folder: bool = False
    credential: Literal["none", "some", "broad", "production"] = "none"
    # Its entries one by one, where they differ.
    each: tuple["RecordedSystem", ...] = ()


class RecordedRadius(msgspec.Struct, forbid_unknown_fields=True):
    """The blast radius of one agent in one folder of the project."""

    level: Literal["low", "moderate", "high", "critical"]
    combinations: tuple[str, ...]
    systems: dict[str, RecordedSystem]

    @property
    def footprint(self) -> Footprint:
        systems = {identity: _system_access(identity, system) for identity, system in self.systems.items()}
        return Footprint(BlastLevel[self.level.upper()], dict.fromkeys(self.combinations, ()), systems)


# By the agent's identity, then by folder.
RecordedRadii = dict[str, dict[str, RecordedRadius]]


class Baseline(msgspec.Struct, forbid_unknown_fields=True):
    version: int
    recorded: date
    agents: RecordedRadii


def recorded_radius(graph: AgentGraph) -> RecordedRadius:
    footprint = graph.footprint
    systems = {identity: _recorded(graph, identity, access) for identity, access in footprint.systems.items()}
    return msgspec.convert(
        {"level": str(footprint.level), "combinations": list(footprint.combinations), "systems": systems},
        RecordedRadius,
    )


def read_baseline(path: Path) -> Baseline:
    try:
        if not path.is_file():
            raise BaselineError(f"There is no baseline file at {path}. Record one with --write-baseline.")
        document = json.loads(read_text(path.read_bytes()), object_pairs_hook=_without_repeats)
        version = document.get("version") if isinstance(document, dict) else None
        if isinstance(version, int) and version != VERSION:
            raise BaselineError(f"The baseline {path} is of version {version}, and this Fleetlens reads {VERSION}.")
        return msgspec.convert(document, Baseline)
    except OSError as error:
        raise BaselineError(f"The baseline {path} cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        cause = str(error).rstrip(".")
        raise BaselineError(f"The baseline {path} is damaged: {cause}. Restore it, or record it again.") from None


def write_baseline(path: Path, agents: RecordedRadii) -> bool:
    """Write the baseline file. Return False if it already says the same, and so keeps its date."""
    with suppress(BaselineError):
        if read_baseline(path).agents == agents:
            return False
    baseline = Baseline(VERSION, datetime.now(UTC).date(), agents)
    try:
        if path.exists() and not path.is_file():
            raise BaselineError(f"The baseline cannot be written: {path} is not a regular file.")
        _replace(path, json.dumps(msgspec.to_builtins(baseline), indent=2).encode() + b"\n")
    except OSError as error:
        raise BaselineError(f"The baseline cannot be written to {path}: {error.strerror}.") from None
    return True


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".fleetlens-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuse a repeated key: a reviewer would read the first of two, and the parser keep the last."""
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f"it gives {key} twice")
    return dict(pairs)


def _recorded(graph: AgentGraph, identity: str, access: SystemAccess) -> dict[str, Any]:
    entries = [graph.tool_of(system) for system in graph.entries.get(identity, ())]
    starts_unasked = any(entry.facts.get("starts_unasked") for entry in entries)
    each = [_recorded_fields(entry) for group in access.apart for entry in group]
    return _recorded_fields(access) | {"starts_unasked": starts_unasked, "each": each}


def _recorded_fields(access: SystemAccess) -> dict[str, Any]:
    return {
        "entries": access.entries,
        "capabilities": access.classes,
        "unasked": access.unasked,
        "approval_off": access.approval_off,
        "approved_tools": access.approved_tools,
        "folder": str(access.folder),
        "credential_folder": access.credential_folder,
        "credential": str(access.credential),
    }


def _system_access(identity: str, system: RecordedSystem) -> SystemAccess:
    return SystemAccess(
        system.entries,
        own=identity.startswith("own:"),
        classes=system.capabilities,
        unasked=system.unasked,
        approval_off=system.approval_off,
        folder=FolderScope[system.folder.upper()],
        credential_folder=system.credential_folder,
        credential=CredentialGrade[system.credential.upper()],
        approved_tools=system.approved_tools,
        apart=(tuple(_system_access(identity, entry) for entry in system.each),) if system.each else (),
    )
