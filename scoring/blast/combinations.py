"""Paths through the graph: tools that are harmless alone, and meet in one agent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scoring.blast.systems import BlastLevel, CredentialGrade, System
from scoring.capabilities import Capability

READ, WRITE, DELETE, EXECUTE, COMMUNICATE, SECRETS, ADMIN, FINANCIAL, UNTRUSTED = Capability

_EXECUTE_STANDS_FOR = {READ, WRITE, DELETE, COMMUNICATE}

COMBINATION_MEANINGS = {
    "exfiltration": "It can read private data and send it out.",
    "lethal-trifecta": "It takes in outsiders' text, can read private data, and can send it out.",
    "credential-egress": "It can reach credentials and send them out.",
    "production-shell": "It runs code and holds a production credential.",
    "injected-action": "It takes in outsiders' text, and can destroy data or spend money.",
    "self-rewrite": "It can change permissions or its own settings, and then use them.",
}


@dataclass(frozen=True)
class CombinationStep:
    """One step of a combination, and the systems that supply it. False if none does."""

    # The classes that would serve, and the systems that do. Without classes, a credential or a folder serves.
    classes: frozenset[Capability]
    systems: tuple[System, ...]
    unasked: bool

    def __bool__(self) -> bool:
        return bool(self.systems)

    def __or__(self, other: "CombinationStep") -> "CombinationStep":
        systems = tuple(dict.fromkeys((*self.systems, *other.systems)))
        return CombinationStep(self.classes | other.classes, systems, self.unasked or other.unasked)


@dataclass(frozen=True)
class Combination:
    """Steps that are dangerous together, and the lowest level of an agent that has them all."""

    name: str
    steps: tuple[CombinationStep, ...]
    floor: BlastLevel | None = None

    @property
    def meaning(self) -> str:
        return COMBINATION_MEANINGS[self.name]

    @property
    def unasked(self) -> bool:
        """Whether no step asks a person."""
        return all(step.unasked for step in self.steps)

    @property
    def systems(self) -> list[System]:
        return list(dict.fromkeys(system for step in self.steps for system in step.systems))


def combinations_in(systems: Sequence[System]) -> list[Combination]:
    """Return the combinations of which these systems supply every step."""
    return [combination for combination in _candidates(systems) if all(combination.steps)]


def step_of(systems: Sequence[System], *classes: Capability) -> CombinationStep:
    """Return the step that any of these classes supplies. `execute` also stands for what code can do."""
    serving = frozenset({*classes, EXECUTE} if _EXECUTE_STANDS_FOR.intersection(classes) else classes)
    givers = tuple(system for system in systems if system.classes & serving)
    return CombinationStep(serving, givers, any(system.unasked & serving for system in givers))


def _candidates(systems: Sequence[System]) -> Iterator[Combination]:
    private, way_out, untrusted = (step_of(systems, *each) for each in ((READ, SECRETS), (COMMUNICATE,), (UNTRUSTED,)))
    in_scope = tuple(system for system in systems if system.reaches_credentials)
    folders = CombinationStep(frozenset(), in_scope, any(system.approval_off or system.unasked for system in in_scope))
    # Holding a credential is no act that anyone could be asked about.
    production = CombinationStep(
        frozenset(), tuple(each for each in systems if each.credential is CredentialGrade.PRODUCTION), True
    )
    trifecta = (untrusted, private, way_out)

    yield Combination("exfiltration", (private, way_out))
    yield Combination(
        "lethal-trifecta", trifecta, BlastLevel.CRITICAL if all(step.unasked for step in trifecta) else BlastLevel.HIGH
    )
    yield Combination("credential-egress", (step_of(systems, SECRETS) | folders, way_out), BlastLevel.CRITICAL)
    yield Combination("production-shell", (step_of(systems, EXECUTE), production), BlastLevel.CRITICAL)
    yield Combination("injected-action", (untrusted, step_of(systems, DELETE, FINANCIAL)), BlastLevel.HIGH)
    yield Combination("self-rewrite", (step_of(systems, ADMIN), step_of(systems, *set(Capability) - {ADMIN})))
