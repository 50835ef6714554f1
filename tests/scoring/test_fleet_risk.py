from collections import Counter
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.fleet_risk import fleet_risk
from scoring.levels import round_half_up

scores = st.decimals(1, 10, places=1)
fleets = st.builds(lambda one, rest: [one, *rest], scores, st.lists(st.none() | scores, max_size=30))


def company(laptops):
    risk = fleet_risk(Counter(None if score is None else Decimal(str(score)) for score in laptops))
    return risk and risk.score


@pytest.mark.parametrize(
    ("laptops", "score"),
    [
        ([7.3], "7.3"),
        ([7.3] * 37, "7.3"),
        ([7.3, 5.0, None], "6.4"),
        ([7.3, 5.0, None] * 100, "6.4"),
        ([9.0] + [None] * 999, "2.3"),
        ([9, 7, 7, 5, 5, 5] + [None] * 4, "6.9"),
    ],
)
def test_worked_examples(laptops, score):
    assert company(laptops) == Decimal(score)


@pytest.mark.parametrize("laptops", [[], [None, None]])
def test_without_a_scored_laptop_the_company_has_no_score(laptops):
    assert company(laptops) is None


@given(fleets)
def test_the_histogram_agrees_with_weighing_each_laptop(laptops):
    # Ten copies of each, so that no laptop straddles a boundary.
    ranked, size = sorted((Fraction(score or 0) for score in laptops * 10), reverse=True), len(laptops)
    weights = [10] * size + [6] * 2 * size + [3] * 3 * size + [1] * 4 * size
    mean = sum(score * weight for score, weight in zip(ranked, weights, strict=True)) / sum(weights)
    assert company(laptops) == round_half_up(ranked[0] / 4 + mean * 3 / 4)


@given(fleets, st.data())
def test_a_fix_never_raises_the_company(laptops, data):
    fixed = data.draw(st.none() | st.decimals(1, laptops[0], places=1))
    assert (company([fixed, *laptops[1:]]) or 0) <= company(laptops)


@given(fleets, st.integers(2, 50))
def test_copying_the_fleet_changes_nothing(laptops, copies):
    assert company(laptops * copies) == company(laptops)


@given(fleets)
def test_the_company_lies_between_its_plain_mean_and_its_worst_laptop(laptops):
    counted = [Fraction(score or 0) for score in laptops]
    assert round_half_up(sum(counted) / len(counted)) <= company(laptops) <= max(counted)
