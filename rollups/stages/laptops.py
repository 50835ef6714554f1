"""The stages that follow a change on a laptop: its score, its agents' blast radii, and the review of its tools."""

from collections.abc import Collection, Mapping
from datetime import datetime

from governance.enforcement.statuses import update_enforcement_statuses
from governance.renames import carry_over_renames
from governance.reviews import (
    allowed_tools_to_recheck,
    compare_with_allows,
    extend_allows_after_upgrade,
    review_edited_hooks,
)
from inventory.models import Laptop, bulky_laptop_fields
from inventory.upgrades import recent_changes
from jobs.models import Job
from jobs.queue import NewJobs
from reach.blast_radii import update_blast_radii
from rollups.capabilities.recording import record_capabilities
from rollups.search_index import index_laptops
from rollups.totals.causes import update_causes
from rollups.totals.company import THE_COMPANY, update_group_totals
from rollups.totals.contributions import ContributionChange, contributions_of, store_contributions, stored_contributions
from rollups.totals.laptops import delete_laptop_totals, update_laptop_origins, update_laptop_totals
from rollups.totals.policies import update_policy_totals
from rollups.totals.tools import update_tool_totals
from roster.claims import update_claims

# Pairs of a laptop's id and a tool's.
LaptopTools = Collection[tuple[int, int]]


def process_laptops(laptop_ids: Collection[int], since: datetime | None = None) -> NewJobs:
    """Bring all that is stored about these laptops up to date with what they have reported from `since` on."""
    upgraded = _follow_upgrades(laptop_ids, since) if since else set()
    # The roster goes first, since it may put a laptop in another group.
    update_claims(laptop_ids)
    laptops = list(Laptop.objects.filter(pk__in=laptop_ids).defer(*bulky_laptop_fields()))
    index_laptops(laptops)
    update_laptop_origins(laptop_ids)
    update_enforcement_statuses(laptop_ids)
    if since:
        review_edited_hooks(laptop_ids, since)
    has_changed = score_laptops(laptop_ids, [each for each in laptops if not each.retired_at], upgraded)
    return {
        Job.Stage.COMPANY: [THE_COMPANY] if has_changed else [],
        Job.Stage.REVIEW: allowed_tools_to_recheck(laptop_ids),
    }


def score_laptops(laptop_ids: Collection[int], in_service: Collection[Laptop], upgraded: LaptopTools) -> bool:
    """Score the laptops in service, take the others out of the totals, and return whether any total changed."""
    before = stored_contributions(laptop_ids)
    after = contributions_of(in_service, before)
    changes = {
        pk: ContributionChange(before.get(pk), after.get(pk)) for pk in laptop_ids if before.get(pk) != after.get(pk)
    }
    delete_laptop_totals(set(laptop_ids) - after.keys())
    if changes:
        update_totals(changes, announced=_changed_tools(changes, apart_from=upgraded))
    return bool(changes)


def update_totals(changes: Mapping[int, ContributionChange], *, announced: Collection[int] = ()) -> None:
    """Apply the changes to every total. Only the tools in `announced` get an event if their risk rises."""
    store_contributions(changes)
    update_laptop_totals(changes)
    update_policy_totals(changes.values(), update_tool_totals(changes.values(), announced))
    update_causes(changes)
    update_group_totals(changes.values())


def measure_blast_radii(laptop_ids: Collection[int], since: datetime) -> NewJobs:
    changes = recent_changes(laptop_ids, since)
    update_blast_radii(laptop_ids, changes)
    record_capabilities(laptop_ids)
    extend_allows_after_upgrade(changes.by_upgrade)
    # A supplied tool list changes capabilities and no finding, so only this stage hears of it.
    return {Job.Stage.REVIEW: allowed_tools_to_recheck(laptop_ids)}


def review_tools(tool_ids: Collection[int]) -> NewJobs:
    compare_with_allows(tool_ids)
    return {}


def _follow_upgrades(laptop_ids: Collection[int], since: datetime) -> LaptopTools:
    """Extend decisions to what a newer scanner reads in the same files, and return where it did."""
    upgraded = recent_changes(laptop_ids, since).by_upgrade
    carry_over_renames(laptop_ids, since)
    extend_allows_after_upgrade(upgraded)
    return upgraded


def _changed_tools(changes: Mapping[int, ContributionChange], apart_from: LaptopTools) -> set[int]:
    return {
        tool_id
        for laptop_id, (before, after) in changes.items()
        for tool_id, use in (after.tool_uses if after else {}).items()
        if (laptop_id, tool_id) not in apart_from and (not before or before.tool_uses.get(tool_id) != use)
    }
