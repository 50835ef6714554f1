"""The laptops of each group, tallied by their standing. The company is the sum of its groups."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal

from rollups.models import CompanyRisk, GroupTotal
from rollups.totals.contributions import ContributionChange, LaptopScore, TallyFormat
from scoring.fleet_risk import fleet_risk
from scoring.levels import round_half_up
from tenants.bulk import insert

STANDINGS = TallyFormat[LaptopScore](LaptopScore)


def update_group_totals(moves: Iterable[ContributionChange]) -> None:
    changes = defaultdict[int, Counter[LaptopScore]](Counter)
    for move in moves:
        for share, sign in move.signed():
            changes[share.group_id][share.standing] += sign
    stored = GroupTotal.objects.filter(group_id__in=changes)
    texts = dict(stored.values_list("group_id", "standings"))
    tallies = {pk: STANDINGS.read(texts.get(pk), plus=change) for pk, change in changes.items()}
    stored.delete()
    insert(
        GroupTotal,
        (
            {"group_id": pk, "standings": STANDINGS.write(each), "laptop_count": each.total()}
            for pk, each in tallies.items()
            if each
        ),
    )


def group_risks() -> dict[int | None, CompanyRisk]:
    """By the group's id, and None for laptops in no group. They are scored as the company is, and not saved."""
    return {pk or None: risk_of(tally) for pk, tally in _tallies().items()}


def company_tally() -> Counter[LaptopScore]:
    company = Counter[LaptopScore]()
    for tally in _tallies().values():
        company.update(tally)
    return company


def histogram_of(tally: Mapping[LaptopScore, int]) -> Counter[Decimal | None]:
    histogram = Counter[Decimal | None]()
    for standing, laptops in tally.items():
        histogram[standing.score] += laptops
    return histogram


def risk_of(tally: Mapping[LaptopScore, int]) -> CompanyRisk:
    result = CompanyRisk()
    for standing, laptops in tally.items():
        result.count_laptops(standing.score, laptops)
        result.incomplete += standing.incomplete * laptops
        result.block_recommended += standing.recommends_block * laptops
    if risk := fleet_risk(histogram_of(tally)):
        result.score, result.worst_score = risk.score, risk.worst
        result.weighted_mean = round_half_up(risk.weighted_mean, places=3)
    return result


def _tallies() -> dict[int, Counter[LaptopScore]]:
    return {pk: STANDINGS.read(text) for pk, text in GroupTotal.objects.values_list("group_id", "standings")}
