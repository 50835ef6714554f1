"""Runs policies' CEL conditions over a tool's facts. No Django here, so that `fleetlens check` can use it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, lru_cache
from typing import Any, Generic, Protocol, TypeVar

from cel_expr_python import cel

from policies.fact_types import POOL, message_type, revisions

# Concatenation lets a short rule fill memory, and `matches` compiles its pattern anew at every call.
_REDUCED_LIBRARY = """
stdlib:
  include_macros: [has, exists, all]
  exclude_functions: [{name: "_+_"}, {name: matches}]
"""
_FACT_REFERENCE = re.compile(r"\bfacts\.(\w+)")


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNKNOWN = "unknown"
    ERROR = "error"


class Rule(Protocol):
    @property
    def kind(self) -> str: ...
    @property
    def condition(self) -> str: ...


P = TypeVar("P")
R = TypeVar("R", bound=Rule)


@dataclass(frozen=True)
class Verdict(Generic[P]):
    policy: P
    outcome: Outcome
    detail: str = ""


def evaluate(policies: Iterable[R], kind: str, facts: Mapping[str, Any], revision: int) -> list[Verdict[R]]:
    """A verdict for each policy of this kind. One that cannot be run is an error, never a pass, and stops no other."""
    activation = _environment(kind).Activation({"facts": message_type(kind)(**facts)})
    return [_judge(policy, activation, revision) for policy in policies if policy.kind == kind]


@lru_cache(maxsize=2048)
def facts_read_by(condition: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_FACT_REFERENCE.findall(condition)))


def _judge(policy: R, activation: cel.Activation, revision: int) -> Verdict[R]:
    added_in = revisions(policy.kind)
    if too_new := [name for name in facts_read_by(policy.condition) if added_in.get(name, 0) > revision]:
        return Verdict(policy, Outcome.UNKNOWN, f"The scanner is too old to report {', '.join(too_new)}.")
    try:
        result = _compiled(policy.kind, policy.condition).eval(activation)
    except RuntimeError as error:
        return Verdict(policy, Outcome.ERROR, str(error))
    # A run-time error comes back as a value, and a truthy one.
    if result.type() != cel.Type.BOOL:
        return Verdict(policy, Outcome.ERROR, f"The condition gave no true or false: {result.value()}")
    return Verdict(policy, Outcome.FAILED if result.value() else Outcome.PASSED)


@lru_cache(maxsize=2048)
def _compiled(kind: str, condition: str) -> cel.Expression:
    return _environment(kind).compile(condition)


@cache
def _environment(kind: str) -> cel.Env:
    return cel.NewEnv(
        descriptor_pool=POOL,
        config=cel.NewEnvConfigFromYaml(_REDUCED_LIBRARY),
        variables={"facts": cel.Type(message_type(kind).DESCRIPTOR.full_name)},
    )
