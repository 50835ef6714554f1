"""Runs policies' conditions over a tool's facts. No Django here, so that `fleetlens check` can use it.

Policies run on one configuration, with what is known of it and the exceptions made for it. No Django here.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from cel_expr_python import cel

from knowledge.advisories import Advisory
from knowledge.known import ADVISORY_LISTS, Known, PackageKnowledge
from policies import patterns
from policies.conditions import MAX_TURNS, InvalidCondition, compile_condition, environment
from policies.fact_types import fact_revisions, message_type
from scanner.facts import FACTS_BY_KIND


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    # It would have failed, but for an exception.
    EXCEPTED = "excepted"
    UNKNOWN = "unknown"
    ERROR = "error"


INCONCLUSIVE = (Outcome.UNKNOWN, Outcome.ERROR)

_OVER_BUDGET = f"Its loops went over their budget of {MAX_TURNS:,} turns."


class PolicyLike(Protocol):
    @property
    def kind(self) -> str: ...
    @property
    def condition(self) -> str: ...


P = TypeVar("P")
R = TypeVar("R", bound=PolicyLike)


@dataclass(frozen=True)
class Verdict(Generic[P]):
    policy: P
    outcome: Outcome
    detail: str = ""
    # Those that a failure rests on.
    advisories: tuple[Advisory, ...] = ()


def evaluate_conditions(
    policies: Iterable[R], kind: str, facts: Mapping[str, Any], revision: int, known: Mapping[str, Any] | None = None
) -> list[Verdict[R]]:
    """A verdict for each policy of this kind. One that cannot be run is an error, never a pass, and stops no other."""
    inputs = {"facts": message_type(FACTS_BY_KIND[kind])(**facts), "known": message_type(Known)(**known or {})}
    activation = environment(kind).Activation(inputs)
    return [_judge(policy, activation, revision) for policy in policies if policy.kind == kind]


def _judge(policy: R, activation: cel.Activation, revision: int) -> Verdict[R]:
    try:
        condition = compile_condition(policy.kind, policy.condition)
        if too_new := [name for name in condition.facts if fact_revisions(policy.kind)[name] > revision]:
            return Verdict(policy, Outcome.UNKNOWN, f"The scanner is too old to report {', '.join(too_new)}.")
        patterns.start_clock()
        result = condition.program.eval(activation)
    except (InvalidCondition, RuntimeError) as error:
        is_over_budget = "Iteration budget" in str(error)
        return Verdict(policy, Outcome.ERROR, _OVER_BUDGET if is_over_budget else str(error))
    # A run-time error comes back as a value, and a truthy one.
    if result.type() != cel.Type.BOOL:
        return Verdict(policy, Outcome.ERROR, f"The condition gave no true or false: {result.value()}")
    return Verdict(policy, Outcome.FAILED if result.value() else Outcome.PASSED)


class KeyedRule(PolicyLike, Protocol):
    @property
    def key(self) -> str: ...


K = TypeVar("R", bound=KeyedRule)


class PolicyInput(NamedTuple):
    kind: str
    facts: Mapping[str, Any]
    revision: int
    dossier: PackageKnowledge
    # A policy's key and an advisory's name for each exception; the name is empty for a finding that has none.
    exceptions: Collection[tuple[str, str]] = ()


def evaluate_policies(subject: PolicyInput, policies: Iterable[K]) -> list[Verdict[K]]:
    verdicts = evaluate_conditions(policies, subject.kind, subject.facts, subject.revision, subject.dossier.as_input())
    return [_reviewed(each, subject) if each.outcome == Outcome.FAILED else each for each in verdicts]


def _reviewed(failure: Verdict[K], subject: PolicyInput) -> Verdict[K]:
    """An exception takes away one advisory, or a finding that rests on none. So it never covers a later advisory."""
    policy, dossier = failure.policy, subject.dossier
    known = compile_condition(policy.kind, policy.condition).known
    excepted = {advisory for key, advisory in subject.exceptions if key == policy.key}
    behind = tuple(each for each in dossier.advisories if ADVISORY_LISTS[each.gravity] in known)
    standing = tuple(each for each in behind if each.name not in excepted)
    if dossier.imitates and "imitates" in known:
        failure = replace(failure, detail=f"Its name is easily taken for {dossier.imitates}.")
    if standing != behind:
        [without] = evaluate_conditions(
            [policy], subject.kind, subject.facts, subject.revision, dossier.as_input(excepted)
        )
        if without.outcome == Outcome.PASSED:
            return replace(failure, outcome=Outcome.EXCEPTED, advisories=behind)
    if "" in excepted and not standing:
        return replace(failure, outcome=Outcome.EXCEPTED, advisories=behind)
    return replace(failure, advisories=standing)


E = TypeVar("E")


def evidence_for(policy: PolicyLike, evidence: Mapping[str, E]) -> list[E]:
    """The places behind the facts that a policy reads, each once."""
    condition = compile_condition(policy.kind, policy.condition)
    # What is known of a tool is known of its package and version.
    names = (*condition.facts, *(("package", "version") if condition.known else ()))
    places = [evidence[name] for name in names if name in evidence]
    return [place for index, place in enumerate(places) if place not in places[:index]]
