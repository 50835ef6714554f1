"""From the scores of many laptops to one for the company.

What a score would be if other policies failed than do now.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from scoring.levels import round_half_up

# Worst laptops first: at which tenth of the fleet each slice starts and ends, and what it weighs, in tenths.
SLICES = ((0, 1, 10), (1, 3, 6), (3, 6, 3), (6, 10, 1))

Histogram = Mapping[Decimal | None, int]


@dataclass(frozen=True)
class FleetRisk:
    """A fleet's score: a quarter from its worst laptop, and the rest from a mean that favours the worst."""

    worst: Decimal
    weighted_mean: Fraction

    @property
    def unrounded(self) -> Fraction:
        return Fraction(self.worst) / 4 + self.weighted_mean * 3 / 4

    @property
    def score(self) -> Decimal:
        return round_half_up(self.unrounded)


def fleet_risk(histogram: Histogram) -> FleetRisk | None:
    """Score a fleet from the number of laptops at each rounded score. None if no laptop has one.

    Laptops without a score fill the last places, as zeros.
    """
    scored = sorted(((score, count) for score, count in histogram.items() if score is not None and count), reverse=True)
    if not scored:
        return None
    fleet_size = sum(histogram.values())
    weighted_sum, position, weight_so_far = Decimal(0), 0, 0
    for score, count in scored:
        position += count
        weight = _weight_of_first(position, fleet_size)
        weighted_sum += score * (weight - weight_so_far)
        weight_so_far = weight
    return FleetRisk(scored[0][0], Fraction(weighted_sum) / _weight_of_first(fleet_size, fleet_size))


def _weight_of_first(laptops: int, fleet_size: int) -> int:
    """Return the weight of the worst laptops, in tenths of a laptop, so that a slice can split one exactly."""
    return sum(
        weight * max(min(10 * laptops, end * fleet_size) - start * fleet_size, 0) for start, end, weight in SLICES
    )


def company_score_reduction(now: Histogram, shift: Histogram) -> Fraction:
    """Return how far the unrounded company score falls when each score gains or loses `shift`'s laptops."""
    then = Counter(now)
    then.update(shift)
    return _unrounded(now) - _unrounded(then)


def _unrounded(histogram: Histogram) -> Fraction:
    risk = fleet_risk(histogram)
    return risk.unrounded if risk else Fraction(0)
