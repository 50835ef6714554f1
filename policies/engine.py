"""Running policies on a tool's facts. No Django here, so that `fleetlens check` can use it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from cel_expr_python import cel

from knowledge.advisories import Advisory
from knowledge.known import Known, PackageKnowledge, list_of
from policies.conditions import MAX_TURNS, InvalidCondition, compile_condition, environment, start_pattern_clock
from policies.fact_types import fact_revisions, message_type
from scanner.facts import FACTS_BY_KIND


class Outcome(StrEnum):
    """How a policy ended on a configuration."""

    PASSED = "passed"
    FAILED = "failed"
    # It would have failed, but for an exception.
    EXCEPTED = "excepted"
    UNKNOWN = "unknown"
    ERROR = "error"


INCONCLUSIVE = (Outcome.UNKNOWN, Outcome.ERROR)

_OVER_BUDGET = f"Its loops went over their budget of {MAX_TURNS:,} turns."


class PolicyLike(Protocol):
    """What the engine needs of a policy, which a stored `Policy` and a `PolicyDefinition` both have."""

    @property
    def key(self) -> str: ...
    @property
    def kind(self) -> str: ...
    @property
    def condition(self) -> str: ...


P = TypeVar("P")
PolicyT = TypeVar("PolicyT", bound=PolicyLike)
EvidenceT = TypeVar("EvidenceT")


@dataclass(frozen=True)
class Verdict(Generic[P]):
    """The outcome of one policy on one configuration."""

    policy: P
    outcome: Outcome
    detail: str = ""
    # The advisories that a failure rests on.
    advisories: tuple[Advisory, ...] = ()


class PolicyInput(NamedTuple):
    """All that policies need of one configuration: its facts, what is known of it, and its exceptions."""

    kind: str
    facts: Mapping[str, Any]
    revision: int
    knowledge: PackageKnowledge
    # A policy's key and an advisory's name for each exception; the name is empty for a finding that has none.
    exceptions: Collection[tuple[str, str]] = ()


def evaluate_policies(policy_input: PolicyInput, policies: Iterable[PolicyT]) -> list[Verdict[PolicyT]]:
    """Return each policy's verdict on a configuration, with advisories attached and exceptions applied."""
    kind, facts, revision, knowledge, _ = policy_input
    verdicts = evaluate_conditions(policies, kind, facts, revision, knowledge.as_input())
    return [_with_exceptions(each, policy_input) if each.outcome == Outcome.FAILED else each for each in verdicts]


def evaluate_conditions(
    policies: Iterable[PolicyT],
    kind: str,
    facts: Mapping[str, Any],
    revision: int,
    known: Mapping[str, Any] | None = None,
) -> list[Verdict[PolicyT]]:
    """Return a verdict for each policy of this kind, from its condition alone.

    A condition that cannot be run is an error, never a pass, and stops no other.
    """
    inputs = {"facts": message_type(FACTS_BY_KIND[kind])(**facts), "known": message_type(Known)(**known or {})}
    activation = environment(kind).Activation(inputs)
    return [_run_condition(policy, activation, revision) for policy in policies if policy.kind == kind]


def evidence_for(policy: PolicyLike, evidence: Mapping[str, EvidenceT]) -> list[EvidenceT]:
    """Return the evidence behind the facts that a policy reads, each place once."""
    condition = compile_condition(policy.kind, policy.condition)
    # What is known of a tool is known of its package and version.
    names = (*condition.facts, *(("package", "version") if condition.known else ()))
    places = [evidence[name] for name in names if name in evidence]
    return [place for index, place in enumerate(places) if place not in places[:index]]


def _run_condition(policy: PolicyT, activation: cel.Activation, revision: int) -> Verdict[PolicyT]:
    try:
        condition = compile_condition(policy.kind, policy.condition)
        if too_new := [name for name in condition.facts if fact_revisions(policy.kind)[name] > revision]:
            return Verdict(policy, Outcome.UNKNOWN, f"The scanner is too old to report {', '.join(too_new)}.")
        start_pattern_clock()
        result = condition.program.eval(activation)
    except (InvalidCondition, RuntimeError) as error:
        is_over_budget = "Iteration budget" in str(error)
        return Verdict(policy, Outcome.ERROR, _OVER_BUDGET if is_over_budget else str(error))
    # A run-time error comes back as a value, and a truthy one.
    if result.type() != cel.Type.BOOL:
        return Verdict(policy, Outcome.ERROR, f"The condition gave no true or false: {result.value()}")
    return Verdict(policy, Outcome.FAILED if result.value() else Outcome.PASSED)


def _with_exceptions(failure: Verdict[PolicyT], policy_input: PolicyInput) -> Verdict[PolicyT]:
    """Attach a failure's advisories, and apply the exceptions made for it.

    An exception takes away one advisory, or a finding that rests on none. So it never covers a later advisory.
    """
    policy = failure.policy
    kind, facts, revision, knowledge, exceptions = policy_input
    known = compile_condition(policy.kind, policy.condition).known
    excepted = {advisory for key, advisory in exceptions if key == policy.key}
    relied_on = tuple(each for each in knowledge.advisories if list_of(each) in known)
    remaining = tuple(each for each in relied_on if each.name not in excepted)
    if knowledge.imitates and "imitates" in known:
        failure = replace(failure, detail=f"Its name is easily taken for {knowledge.imitates}.")
    if remaining != relied_on:
        [without] = evaluate_conditions([policy], kind, facts, revision, knowledge.as_input(excepted))
        if without.outcome == Outcome.PASSED:
            return replace(failure, outcome=Outcome.EXCEPTED, advisories=relied_on)
    if "" in excepted and not remaining:
        return replace(failure, outcome=Outcome.EXCEPTED, advisories=relied_on)
    return replace(failure, advisories=remaining)
