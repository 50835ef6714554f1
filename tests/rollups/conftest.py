import pytest

from policies import engine
from tests.rollups.fleet import Fleet


@pytest.fixture
def fleet(acme):
    return Fleet(acme)


@pytest.fixture
def poison(monkeypatch):
    """Evaluating the package `poison` raises."""
    evaluate = engine.evaluate_conditions

    def choke(policies, kind, facts, *more):
        if facts.get("package") == "poison":
            raise RuntimeError("choked")
        return evaluate(policies, kind, facts, *more)

    monkeypatch.setattr(engine, "evaluate_conditions", choke)
    return monkeypatch
