"""What an agent has gained since a baseline. It matters more than the number, which stops at 100."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from scoring.blast.radius import CREDENTIAL_WORDS, FOLDER_WORDS, BlastRadius
from scoring.blast.systems import BlastLevel, CredentialGrade, FolderScope, System
from scoring.capabilities import Capability, sort_capabilities

_NAMED_OPERATIONS = (Capability.READ, Capability.WRITE)
_NEW_COMBINATION = "A new combination: {}"


@dataclass(frozen=True)
class SystemAccess:
    """The most that the entries of one identity give an agent, in any project. Baselines store it."""

    entries: int = 0
    own: bool = False
    classes: tuple[Capability, ...] = ()
    unasked: tuple[Capability, ...] = ()
    approval_off: bool = False
    folder: FolderScope = FolderScope.NONE
    credential_folder: bool = False
    credential: CredentialGrade = CredentialGrade.NONE
    approved_tools: tuple[str, ...] = ()
    # Where they differ, each project's entries one by one. Otherwise a database for tests that runs any SQL would
    # hide the same being allowed in production.
    apart: tuple[tuple["SystemAccess", ...], ...] = ()

    @property
    def groups(self) -> tuple[tuple["SystemAccess", ...], ...]:
        """The access of each entry, grouped by project."""
        return self.apart or ((replace(self, entries=1),) * self.entries,)


@dataclass(frozen=True)
class Footprint:
    """All that an agent reaches, in the form that is stored and compared with a baseline."""

    level: BlastLevel = BlastLevel.LOW
    # The identities that take part in each combination.
    combinations: dict[str, tuple[str, ...]] = field(default_factory=dict)
    systems: dict[str, SystemAccess] = field(default_factory=dict)


@dataclass(frozen=True)
class Growth:
    """One thing that an agent has gained since its baseline."""

    # `level`, `combination`, `system`, `class`, `folder`, `credential` or `approval`.
    kind: str
    text: str
    # The systems that brought it.
    identities: tuple[str, ...]
    classes: tuple[Capability, ...] = ()
    # What the entry that grew now gives, if the system's entries together give no more than before.
    entry: SystemAccess | None = None

    def continues(self, earlier: "Growth") -> bool:
        """Return whether this is the same growth as an earlier one, though there may be more or less of it."""
        match self.kind:
            case "level":
                return earlier.kind == "level"
            case "combination":
                return earlier.text == self.text
            case _:
                return (earlier.kind, earlier.identities) == (self.kind, self.identities)


def footprint_of(radii: Sequence[BlastRadius]) -> Footprint:
    """Return the footprint of all an agent's projects, so that growth in one shows even while another is worse."""
    by_identity: dict[str, dict[int, list[System]]] = {}
    combinations: dict[str, set[str]] = {}
    for project, radius in enumerate(radii):
        for system in radius.systems:
            by_identity.setdefault(system.identity, {}).setdefault(project, []).append(system)
        for combination in radius.combinations:
            combinations.setdefault(combination.name, set()).update(each.identity for each in combination.systems)
    return Footprint(
        max((radius.level for radius in radii), default=BlastLevel.LOW),
        {name: tuple(sorted(identities)) for name, identities in sorted(combinations.items())},
        {identity: _of_identity(groups.values()) for identity, groups in sorted(by_identity.items())},
    )


def growth_since(baseline: Footprint, now: Footprint) -> list[Growth]:
    """Return what a footprint has gained over a baseline: its level, then combinations, then systems."""
    of_systems = [
        growth
        for identity, access in now.systems.items()
        for growth in _growth_of(identity, baseline.systems.get(former_identity(identity, baseline, now)), access)
    ]
    grown = dict.fromkeys(identity for growth in of_systems for identity in growth.identities)
    combinations = [
        Growth("combination", _NEW_COMBINATION.format(name), tuple(each for each in parts if each in grown) or parts)
        for name, parts in now.combinations.items()
        if name not in baseline.combinations
    ]
    if now.level <= baseline.level:
        return [*combinations, *of_systems]
    text = f"The level rose from {baseline.level!s} to {now.level!s}"
    return [Growth("level", text, tuple(grown or now.systems)), *combinations, *of_systems]


def without_growth(now: Footprint, growth: Collection[Growth], baseline: Footprint) -> Footprint:
    """Return the footprint as it is now, but as in the baseline wherever this growth lies."""
    of_systems = (each for each in growth if each.kind not in ("level", "combination"))
    grown = {identity for each in of_systems for identity in each.identities}
    earlier = {former_identity(identity, baseline, now) for identity in grown}
    texts = {each.text for each in growth}
    return Footprint(
        baseline.level if any(each.kind == "level" for each in growth) else now.level,
        {name: parts for name, parts in now.combinations.items() if _NEW_COMBINATION.format(name) not in texts},
        {identity: access for identity, access in now.systems.items() if identity not in grown}
        | {identity: access for identity, access in baseline.systems.items() if identity in earlier},
    )


def former_identity(identity: str, baseline: Footprint, now: Footprint) -> str:
    """Return the identity that a system had in the baseline.

    A known server that moves to its read-only address gets a new identity, and is no new system.
    """
    writable = identity.removesuffix("/readonly")
    moved = identity not in baseline.systems and writable not in now.systems
    return writable if moved and identity.startswith("remote:") and now.systems[identity].classes else identity


def access_of(*systems: System) -> SystemAccess:
    """Return the most that these entries of one identity give together."""
    return SystemAccess(
        entries=1,
        own=systems[0].own,
        classes=tuple(sort_capabilities({each for system in systems for each in system.classes})),
        unasked=tuple(sort_capabilities({each for system in systems for each in system.unasked})),
        approval_off=any(system.approval_off for system in systems),
        folder=max(system.folder for system in systems),
        credential_folder=any(system.credential_folder for system in systems),
        credential=max(system.credential for system in systems),
        approved_tools=tuple(sorted({name for system in systems for name in system.approved_tools})),
    )


def _of_identity(projects: Collection[list[System]]) -> SystemAccess:
    groups = {tuple(sorted(map(access_of, systems), key=repr)) for systems in projects}
    differ = len({entry for group in groups for entry in group}) > 1
    whole = access_of(*(system for systems in projects for system in systems))
    return replace(whole, entries=max(map(len, groups)), apart=tuple(sorted(groups, key=repr)) if differ else ())


def _growth_of(identity: str, before: SystemAccess | None, now: SystemAccess) -> list[Growth]:
    this = (identity,)
    if before is None:
        kind, text = ("approval", "It now runs without asking") if now.own else ("system", "A new system")
        return [Growth(kind, text, this, now.classes)]
    of_the_whole = list(_gains(before, now, this))
    if now.entries > before.entries:
        return [Growth("system", "Another entry of this system", this, now.classes), *of_the_whole]
    of_entries = _gains_of_entries(before, now, this) if before.apart not in ((), now.apart) else ()
    return list({growth.kind: growth for growth in (*of_entries, *of_the_whole)}.values())


def _gains_of_entries(before: SystemAccess, now: SystemAccess, this: tuple[str]) -> Iterator[Growth]:
    """Yield the growth of single entries.

    Entries can be renamed, so they are counted: one has grown if more of them give that much than did before.
    """
    earlier, present = (dict.fromkeys(entry for group in each.groups for entry in group) for each in (before, now))
    for entry in present:
        gains = {other: list(_gains(other, entry, this)) for other in earlier | present}
        then, today = (max(sum(not gains[e] for e in group) for group in each.groups) for each in (before, now))
        if today > then and (lesser := [other for other in earlier if gains[other]]):
            origin = min(lesser, key=lambda other: (other in present, len(gains[other])))
            grown = next((other for other in present if other not in earlier and not gains[other]), entry)
            yield from (replace(growth, entry=grown) for growth in _gains(origin, grown, this))


def _gains(before: SystemAccess, now: SystemAccess, this: tuple[str]) -> Iterator[Growth]:
    had, had_unasked = before.classes, before.unasked
    # Giving up free execution for reading and writing, as a sandbox does, gains nothing.
    if Capability.EXECUTE in had and Capability.EXECUTE not in now.classes:
        had += _NAMED_OPERATIONS
        had_unasked += _NAMED_OPERATIONS * (Capability.EXECUTE in had_unasked)
    if gained := tuple(each for each in now.classes if each not in had):
        yield Growth("class", "New capabilities", this, gained)
    if now.folder > before.folder:
        yield Growth("folder", f"A wider folder: {FOLDER_WORDS[now.folder].lower()}", this)
    elif now.credential_folder and not before.credential_folder and before.folder < FolderScope.HOME:
        yield Growth("folder", "A wider folder: one that holds credentials", this)
    if now.credential > before.credential:
        yield Growth("credential", f"A stronger credential: {CREDENTIAL_WORDS[now.credential].lower()}", this)
    unguarded = tuple(each for each in now.unasked if each in had and each not in had_unasked)
    if unguarded or (now.approval_off and not before.approval_off):
        yield Growth("approval", "It no longer asks first", this, unguarded)
    elif not before.approval_off and not set(now.approved_tools) <= set(before.approved_tools):
        yield Growth("approval", "Tools of unknown capabilities no longer ask first", this)
