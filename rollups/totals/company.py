"""The laptops of each group, tallied by their standing. The company is the sum of its groups."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal

from jobs.queue import NewJobs
from rollups.models import CompanyRisk, GroupTotal, LaptopRisk, rank_columns
from rollups.totals.contributions import ContributionChange, LaptopScore, TallyFormat
from rollups.totals.policies import rank_fixes
from scoring.fleet_risk import fleet_risk
from scoring.levels import round_half_up
from tenants.bulk import insert

LAPTOP_SCORES = TallyFormat[LaptopScore](LaptopScore)


def update_group_totals(moves: Iterable[ContributionChange]) -> None:
    changes = defaultdict[int, Counter[LaptopScore]](Counter)
    for move in moves:
        for share, sign in move.signed():
            changes[share.group_id][share.standing] += sign
    stored = GroupTotal.objects.filter(group_id__in=changes)
    texts = dict(stored.values_list("group_id", "standings"))
    tallies = {pk: LAPTOP_SCORES.read(texts.get(pk), plus=change) for pk, change in changes.items()}
    stored.delete()
    insert(
        GroupTotal,
        (
            {"group_id": pk, "standings": LAPTOP_SCORES.write(each), "laptop_count": each.total()}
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
    return {pk: LAPTOP_SCORES.read(text) for pk, text in GroupTotal.objects.values_list("group_id", "standings")}


# The subject of a mark on the whole company. The mark's organisation already says which company.
THE_COMPANY = 0


def score_company(day: date) -> NewJobs:
    tally = company_tally()
    company = risk_of(tally)
    company.day = day
    if company.worst_score is not None:
        to_block = any(each.recommends_block for each in tally if each.score == company.worst_score)
        worst = LaptopRisk.objects.filter(rank=rank_columns(company.worst_score, to_block)["rank"]).order_by("laptop")
        company.worst_laptop_id = worst.values_list("laptop", flat=True).first()
    CompanyRisk.objects.filter(day=day).delete()
    company.save()
    rank_fixes(histogram_of(tally))
    return {}
