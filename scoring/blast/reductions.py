"""Changes that would shrink a blast radius, each with its result worked out afresh."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from scoring.blast.radius import BlastRadius, worst_blast_radius
from scoring.blast.systems import CredentialGrade, FolderScope, System
from scoring.capabilities import Capability

Alternatives = Sequence[Sequence[System]]

_CANNOT_BE_UNDONE = {Capability.DELETE, Capability.EXECUTE, Capability.FINANCIAL, Capability.COMMUNICATE}
# What a level, and a person in the way of the last unasked path, are worth in points.
_WORTH_OF_A_LEVEL, _WORTH_OF_ASKING = 25, 10
_EFFORTS = {"a setting": 1, "a new credential": 2, "a new way of working": 3}


@dataclass(frozen=True)
class Reduction:
    """A change to some of an agent's systems, and the blast radius that it would leave."""

    name: str
    title: str
    effort: str
    # The systems that have to change.
    systems: tuple[System, ...]
    result: BlastRadius

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(system.name for system in self.systems))


def reductions_of(alternatives: Alternatives) -> list[Reduction]:
    """Return the reductions that would help an agent, the best value for effort first."""
    now = worst_blast_radius(alternatives)

    def value(reduction: Reduction) -> float:
        return _gain(now, reduction.result) / _EFFORTS[reduction.effort]

    candidates = [*_changes(alternatives), *_best_split(alternatives, now)]
    return sorted((each for each in candidates if each.result.rank < now.rank), key=lambda each: -value(each))


def _gain(now: BlastRadius, then: BlastRadius) -> int:
    levels = sum(then.level < level <= now.level for level in type(now.level))
    return (
        _WORTH_OF_A_LEVEL * levels + _WORTH_OF_ASKING * (now.runs_unasked - then.runs_unasked) + now.total - then.total
    )


def _changes(alternatives: Alternatives) -> Iterator[Reduction]:
    """Yield each change, made wherever it applies: a class counts once, so one of two servers gains nothing."""
    everything = dict.fromkeys(system for systems in alternatives for system in systems)
    for name, title, effort, applies, change in _CHANGES:
        changed = {system: change(system) for system in everything if applies(system)}
        after = ([each for system in systems if (each := changed.get(system, system))] for systems in alternatives)
        if changed:
            yield Reduction(name, title, effort, tuple(changed), worst_blast_radius(after))


def _best_split(alternatives: Alternatives, now: BlastRadius) -> Iterator[Reduction]:
    """Yield the best way to give the systems that supply one step to a second agent, which has nothing else."""
    splits = []
    for step in (step for combination in now.combinations for step in combination.steps):
        given = set(step.systems)
        apart = [[each for each in systems if each not in given] for systems in alternatives]
        result = worst_blast_radius([step.systems, *apart])
        if len(result.combinations) < len(now.combinations):
            splits.append(
                Reduction("split", "Give these to a second agent", "a new way of working", step.systems, result)
            )
    yield from sorted(splits, key=lambda split: (split.result.rank, len(split.systems)))[:1]


def _without_destruction(system: System) -> System:
    kept = tuple(tool for tool in system.tools if Capability.DELETE not in tool.classes)
    count = system.tool_count - (len(system.tools) - len(kept))
    return replace(system, classes=system.classes - {Capability.DELETE}, tools=kept, tool_count=count)


def _with_named_operations(system: System) -> System:
    return replace(system, classes=system.classes - {Capability.EXECUTE} | {Capability.READ, Capability.WRITE})


def _asking_first(system: System) -> System | None:
    """Return a system that asks before what cannot be undone. An agent's own tool then leaves the graph."""
    return None if system.own else replace(system, approval_off=False, approved=system.unasked - _CANNOT_BE_UNDONE)


_CHANGES: tuple[tuple[str, str, str, Callable[[System], object], Callable[[System], System | None]], ...] = (
    (
        "folder",
        "Narrow the folder to the repository",
        "a setting",
        lambda system: system.folder > FolderScope.REPOSITORY or system.credential_folder,
        lambda system: replace(system, folder=FolderScope.REPOSITORY, credential_folder=False),
    ),
    (
        "credential",
        "Use a narrow credential, away from production",
        "a new credential",
        lambda system: system.credential > CredentialGrade.SOME,
        lambda system: replace(system, credential=CredentialGrade.SOME, production=False),
    ),
    (
        "destruction",
        "Switch off the destructive tools",
        "a setting",
        lambda system: Capability.DELETE in system.classes,
        _without_destruction,
    ),
    (
        "execution",
        "Replace free execution with named operations",
        "a new way of working",
        lambda system: Capability.EXECUTE in system.classes,
        _with_named_operations,
    ),
    (
        "approval",
        "Require approval for what cannot be undone",
        "a setting",
        lambda system: system.unasked & _CANNOT_BE_UNDONE,
        _asking_first,
    ),
)
