from collections.abc import Collection, Mapping

from policies.findings import signature_of
from rollups.models import LaptopFailure, LaptopRisk, rank_columns
from rollups.totals.contributions import Contribution, ContributionChange, clients_of
from tenants.bulk import RowValues, insert


def list_unscored(laptop_id: int) -> None:
    """So that a laptop is in the list from the moment it enrols, even with no worker running."""
    LaptopRisk.objects.bulk_create([LaptopRisk(laptop_id=laptop_id)], ignore_conflicts=True)


def unlist(laptop_ids: Collection[int]) -> None:
    LaptopRisk.objects.filter(laptop__in=laptop_ids).delete()


def update_laptop_totals(moves: Mapping[int, ContributionChange]) -> None:
    insert(LaptopRisk, (_risk(pk, move.after) for pk, move in moves.items() if move.after), replace_on=["laptop_id"])
    changed = {
        pk: _failures(move.after) for pk, move in moves.items() if _failures(move.before) != _failures(move.after)
    }
    LaptopFailure.objects.filter(laptop__in=changed).delete()
    insert(LaptopFailure, ({"laptop_id": pk, **failure} for pk in changed for failure in changed[pk]))


def _risk(laptop_id: int, share: Contribution) -> RowValues:
    return {
        "laptop_id": laptop_id,
        **rank_columns(share.standing.score, share.standing.recommends_block),
        "incomplete": share.standing.incomplete,
        "clients": clients_of(share.holdings.values()),
        "tool_count": len(share.holdings),
        "signature": signature_of(share.failures),
    }


def _failures(share: Contribution | None) -> list[RowValues]:
    if share is None:
        return []
    rank = rank_columns(share.standing.score, share.standing.recommends_block)["rank"]
    return [{"policy_id": policy_id, "rank": rank} for policy_id in sorted(share.failures)]
