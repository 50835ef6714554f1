"""Groups' rollups, side by side."""

from dataclasses import dataclass
from decimal import Decimal

from rollups.models import CompanyRisk
from rollups.totals.groups import group_risks
from tenants.models import Group


@dataclass(frozen=True)
class GroupRollup:
    # None for the laptops that are in no group.
    group: Group | None
    risk: CompanyRisk


def groups_worst_first() -> list[GroupRollup]:
    risks = group_risks()
    rollups = [GroupRollup(group, risks.get(group.pk) or CompanyRisk()) for group in Group.objects.all()]
    if None in risks:
        rollups.append(GroupRollup(None, risks[None]))
    return sorted(rollups, key=_badness, reverse=True)


def _badness(rollup: GroupRollup) -> tuple[bool, Decimal, int]:
    return rollup.risk.block_recommended > 0, rollup.risk.score or Decimal(0), rollup.risk.laptop_count
