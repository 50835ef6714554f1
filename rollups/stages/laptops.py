from collections.abc import Collection, Mapping
from datetime import datetime

from governance.enforcement.statuses import update_enforcement_statuses
from governance.renames import carry_over_renames
from governance.reviews import cover_upgrades, tools_to_compare
from inventory.models import Laptop, bulky_laptop_fields
from inventory.upgrades import recent_changes
from jobs.models import Job
from jobs.queue import NewJobs
from rollups.search_index import index_laptops
from rollups.totals.company import THE_COMPANY, update_group_totals
from rollups.totals.contributions import ContributionChange, contributions_of, store_contributions, stored_contributions
from rollups.totals.laptops import unlist, update_laptop_totals
from rollups.totals.policies import update_policy_totals
from rollups.totals.tools import update_tool_totals
from roster.claims import update_claims


def process_laptops(laptop_ids: Collection[int], since: datetime | None = None) -> NewJobs:
    """Scores them, and moves every total by what has changed on them. Their oldest news is from `since`."""
    upgraded = _follow_upgrades(laptop_ids, since) if since else set()
    update_claims(laptop_ids)
    laptops = list(Laptop.objects.filter(pk__in=laptop_ids).defer(*bulky_laptop_fields()))
    index_laptops(laptops)
    before = stored_contributions(laptop_ids)
    after = contributions_of([each for each in laptops if not each.retired_at], before)
    moves = {
        pk: ContributionChange(before.get(pk), after.get(pk)) for pk in laptop_ids if before.get(pk) != after.get(pk)
    }

    update_enforcement_statuses(laptop_ids)
    unlist(set(laptop_ids) - after.keys())
    if moves:
        update_totals(moves, announced=_changed_tools(moves, apart_from=upgraded))
    return {Job.Stage.COMPANY: [THE_COMPANY] if moves else [], Job.Stage.REVIEW: tools_to_compare(laptop_ids)}


def update_totals(moves: Mapping[int, ContributionChange], *, announced: Collection[int] = ()) -> None:
    """Only the tools in `announced` get an event if their risk rises."""
    store_contributions(moves)
    update_laptop_totals(moves)
    update_policy_totals(moves.values(), update_tool_totals(moves.values(), announced))
    update_group_totals(moves.values())


def _follow_upgrades(laptop_ids: Collection[int], since: datetime) -> set[tuple[int, int]]:
    changes = recent_changes(laptop_ids, since)
    if changes.has_renames:
        carry_over_renames(laptop_ids, since)
    cover_upgrades(changes.by_upgrade)
    return changes.by_upgrade


def _changed_tools(moves: Mapping[int, ContributionChange], apart_from: Collection[tuple[int, int]]) -> set[int]:
    return {
        tool_id
        for laptop_id, move in moves.items()
        for tool_id, holding in (move.after.holdings if move.after else {}).items()
        if (laptop_id, tool_id) not in apart_from and (not move.before or move.before.holdings.get(tool_id) != holding)
    }
