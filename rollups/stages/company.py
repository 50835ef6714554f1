from datetime import date

from jobs.queue import NewJobs
from rollups.models import CompanyRisk, LaptopRisk, ranked
from rollups.totals.groups import company_tally, histogram_of, risk_of
from rollups.totals.policies import rank_fixes

# The subject of a mark on the whole company. The mark's organisation already says which company.
THE_COMPANY = 0


def score_company(day: date) -> NewJobs:
    tally = company_tally()
    company = risk_of(tally)
    company.day = day
    if company.worst_score is not None:
        to_block = any(each.recommends_block for each in tally if each.score == company.worst_score)
        worst = LaptopRisk.objects.filter(rank=ranked(company.worst_score, to_block)["rank"]).order_by("laptop")
        company.worst_laptop_id = worst.values_list("laptop", flat=True).first()
    CompanyRisk.objects.filter(day=day).delete()
    company.save()
    rank_fixes(histogram_of(tally))
    return {}
