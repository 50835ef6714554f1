from collections.abc import Mapping
from typing import TypeVar

from policies.engine import Rule, facts_read_by

E = TypeVar("E")


def evidence_for(policy: Rule, evidence: Mapping[str, E]) -> list[E]:
    """The places behind the facts that a policy reads, each once."""
    places = [evidence[name] for name in facts_read_by(policy.condition) if name in evidence]
    return [place for index, place in enumerate(places) if place not in places[:index]]
