"""Whether a laptop has made the fix. That a failure has gone is not enough: much else makes it go."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Subquery
from django.utils import timezone

from campaigns.models import UNFIXED, Campaign, Standing, Target
from governance.status import blocks_read_as_off
from inventory.models import Installation, Laptop
from jobs.models import Job
from policies.engine import INCONCLUSIVE, Outcome
from policies.models import Evaluation, Finding
from roster.states import silent_before

_MOST_FAILURES_REMEMBERED = 200


class _Sighting(NamedTuple):
    tool_id: int
    configuration_id: int
    enabled: bool
    stale: bool
    outcome: str | None
    is_judged: bool
    is_blocked: bool


def judge(campaign: Campaign, targets: Collection[Target]) -> None:
    """Brings each up to date in memory. Call it under the pipeline's lock, so that findings and policy agree."""
    policy, now, laptop_ids = campaign.policy, timezone.now(), [target.laptop_id for target in targets]
    policy_holds = policy is not None and policy.enabled and policy.kind == campaign.kind
    sightings = _sightings(campaign, laptop_ids) if policy_holds else {}
    # Read second: if a retirement or an unread file has just taken a failure away, the laptop must show it.
    laptops = Laptop.objects.only("retired_at", "last_seen_at", "problems", "left_out", "owner_email").in_bulk(
        laptop_ids
    )
    for target in targets:
        target.laptop = laptops[target.laptop_id]
        was_fixed = target.standing == Standing.FIXED
        if target.laptop.retired_at or not policy_holds:
            lapse = Standing.RETIRED if target.laptop.retired_at else Standing.POLICY_OFF
            target.standing = Standing.FIXED if was_fixed else lapse
            continue
        seen = sightings.get(target.laptop_id, [])
        _remember_failures(target, seen)
        target.standing = _standing(target, seen)
        target.fixed_at = (target.fixed_at or now) if target.standing == Standing.FIXED else None
        if was_fixed and target.standing in UNFIXED:
            target.reopened_at = now


def unread_paths(laptop: Laptop) -> set[str]:
    return {*(problem["path"] for problem in laptop.problems), *laptop.left_out}


def _sightings(campaign: Campaign, laptop_ids: list[int]) -> dict[int, list[_Sighting]]:
    configuration = OuterRef("configuration")
    awaited = Job.objects.filter(stage=Job.Stage.CONFIGURATION, subject_id=configuration)
    rows = Installation.objects.filter(laptop__in=laptop_ids, tool__kind=campaign.kind).annotate(
        outcome=Subquery(Finding.objects.filter(configuration=configuration, policy=campaign.policy).values("outcome")),
        is_judged=Exists(Evaluation.objects.filter(configuration=configuration)) & ~Exists(awaited),
        is_blocked=Exists(blocks_read_as_off().filter(laptop=OuterRef("laptop"), tool=OuterRef("tool"))),
    )
    by_laptop = defaultdict(list)
    for laptop_id, *fields in rows.values_list("laptop", *_Sighting._fields):
        by_laptop[laptop_id].append(_Sighting(*fields))
    return by_laptop


def _remember_failures(target: Target, seen: list[_Sighting]) -> None:
    failing = {
        (each.tool_id, each.configuration_id) for each in seen if each.enabled and each.outcome == Outcome.FAILED
    }
    new = [list(pair) for pair in sorted(failing) if list(pair) not in target.failed]
    target.failed = [*target.failed, *new][-_MOST_FAILURES_REMEMBERED:]


def _standing(target: Target, seen: list[_Sighting]) -> int:
    is_silent = target.laptop.last_seen_at < silent_before()
    in_use = [each for each in seen if each.enabled]
    unchanged = [each for each in seen if [each.tool_id, each.configuration_id] in target.failed]
    if failing := [each for each in in_use if each.outcome == Outcome.FAILED]:
        if is_silent:
            return Standing.SILENT
        return Standing.UNREAD if all(each.stale for each in failing) else Standing.FAILING
    if not all(each.is_judged for each in in_use):
        return target.standing
    if any(each.outcome == Outcome.EXCEPTED for each in in_use):
        return Standing.EXCEPTED
    if still_on := [each for each in unchanged if each.enabled]:
        return Standing.UNREAD if any(each.outcome in INCONCLUSIVE for each in still_on) else Standing.NOT_FLAGGED
    if any(each.is_blocked for each in seen if not each.enabled and (each in unchanged or each.outcome)):
        return Standing.BLOCKED
    if target.standing == Standing.FIXED:
        return Standing.FIXED
    if is_silent:
        return Standing.SILENT
    return Standing.UNREAD if _may_hide_it(target, seen) else Standing.FIXED


def _may_hide_it(target: Target, seen: list[_Sighting]) -> bool:
    tools = {tool_id for tool_id, _ in target.failed}
    return bool(unread_paths(target.laptop).difference(target.unread_before)) or any(
        (each.stale and each.tool_id in tools) or (each.enabled and each.outcome in INCONCLUSIVE) for each in seen
    )
