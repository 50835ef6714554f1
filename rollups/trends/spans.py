"""Each laptop's past scores, stored only when they change, and the comparison of the same laptops at two dates.

No enrolment or retirement can move that comparison, as either moves the company score.
"""

from collections import Counter
from datetime import date, timedelta
from decimal import Decimal
from functools import cache

from django.db.models import Count, FilteredRelation, Q

from inventory.models import Laptop
from rollups.models import LaptopRisk
from rollups.trends.models import Period, PeriodComparison, ScoreSpan
from scoring.fleet_risk import fleet_risk

BATCH_SIZE = 2000

Score = Decimal | None
# A score then, a score now, and how many laptops went from one to the other.
Transitions = list[tuple[Score, Score, int]]


def record_scores(day: date, *, after: int) -> int | None:
    """Record the next batch of laptops' scores, and return its last id, or None if no laptop is left."""
    risks = LaptopRisk.objects.filter(laptop__gt=after).order_by("laptop_id")
    batch = dict(risks.values_list("laptop", "score")[:BATCH_SIZE])
    last = max(batch) if len(batch) == BATCH_SIZE else None
    # Not a join, for which PostgreSQL reads all earlier laptops again with each batch.
    unreported = Laptop.objects.filter(pk__gt=after, pk__lte=max(batch, default=after), report_digest="")
    # A laptop that has not reported is not a clean one, whose first report would count as a change for the worse.
    scores = {laptop: batch[laptop] for laptop in batch.keys() - set(unreported.values_list("pk", flat=True))}

    spans = ScoreSpan.objects.filter(until=None, laptop__gt=after)
    spans = spans if last is None else spans.filter(laptop__lte=last)
    stored = dict(spans.values_list("laptop", "score"))
    _end([laptop for laptop, _ in stored.items() - scores.items()], day)
    ScoreSpan.objects.bulk_create(
        ScoreSpan(laptop_id=laptop, score=score, since=day) for laptop, score in scores.items() - stored.items()
    )
    return last


def _end(laptop_ids: list[int], day: date) -> None:
    # After a retirement in bulk there may be far more of these than a batch.
    for start in range(0, len(laptop_ids), BATCH_SIZE):
        spans = ScoreSpan.objects.filter(until=None, laptop__in=laptop_ids[start : start + BATCH_SIZE])
        spans.filter(since__gte=day).delete()
        spans.update(until=day)


def compare_periods(today: date, first_day: date) -> None:
    """Store each period's comparison. One that reaches back past the first recorded day starts on that day."""
    transitions_since = cache(_transitions_since)
    starts = {period: max(today - timedelta(days=period), first_day) for period in Period}
    comparisons = [_compare(period, day, transitions_since(day)) for period, day in starts.items() if day < today]
    PeriodComparison.objects.all().delete()
    PeriodComparison.objects.bulk_create(comparisons)


def _transitions_since(day: date) -> Transitions:
    then = ScoreSpan.objects.filter(Q(until=None) | Q(until__gt=day), since__lte=day)
    both = then.alias(now=FilteredRelation("laptop__score_spans", condition=Q(laptop__score_spans__until=None)))
    return list(both.filter(now__isnull=False).values_list("score", "now__score").annotate(Count("pk")))


def _compare(period: Period, since: date, transitions: Transitions) -> PeriodComparison:
    comparison = PeriodComparison(period=period, since=since)
    then, now = Counter[Score](), Counter[Score]()
    for before, after, count in transitions:
        then[before] += count
        now[after] += count
        comparison.improved += count * ((after or 0) < (before or 0))
        comparison.worsened += count * ((after or 0) > (before or 0))
    comparison.laptop_count = then.total()
    comparison.score_before, comparison.score_after = _score(then), _score(now)
    return comparison


def _score(histogram: Counter[Score]) -> Score:
    risk = fleet_risk(histogram)
    return risk.score if risk else None
