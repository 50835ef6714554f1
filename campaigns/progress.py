"""Checking which of a campaign's laptops have made the fix, a batch at a time.

That a failure has gone is not enough: much else makes it go.
"""

from collections import defaultdict
from collections.abc import Collection
from datetime import timedelta
from operator import attrgetter
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, Subquery
from django.utils import timezone

from campaigns.models import SET_ASIDE, UNFIXED, Campaign, Email, GroupTally, Target, TargetReason
from governance.models import EnforcementResult
from inventory.models import Installation, Laptop
from jobs.locks import lock_pipeline_if_free
from jobs.models import Job
from policies.engine import INCONCLUSIVE, Outcome
from policies.models import Evaluation, Finding
from roster.coverage import silent_before

BATCH_SIZE = 500
# The pause between checks grows with the campaign, so that checking costs about the same in any fleet.
REST_PER_LAPTOP = timedelta(milliseconds=10)
SHORTEST_REST = timedelta(seconds=5)

_MOST_FAILURES_REMEMBERED = 200
_CHECKED_FIELDS = ("owner_email", "standing", "failed", "fixed_at", "reopened_at")
_COUNTS = {
    "unfixed": Count("pk", filter=Q(standing__in=UNFIXED)),
    "fixed": Count("pk", filter=Q(standing=TargetReason.FIXED)),
    "set_aside": Count("pk", filter=Q(standing__in=SET_ASIDE)),
    "without_owner": Count("pk", filter=Q(standing__in=UNFIXED, owner_email="")),
}


class _Installed(NamedTuple):
    """One installation on a target's laptop, with its outcome under the campaign's policy."""

    tool_id: int
    configuration_id: int
    enabled: bool
    stale: bool
    outcome: str | None
    is_evaluated: bool
    is_blocked: bool


@transaction.atomic
def check_next_batch() -> bool:
    """Check one batch of one campaign's laptops. Return False if none is due, or the pipeline is busy."""
    if not lock_pipeline_if_free():
        return False
    campaign = Campaign.objects.due_for_check().select_related("policy").order_by("round_due_at").first()
    if campaign is None:
        return False
    targets = _recheck(campaign) if campaign.checked_at else _gather(campaign)
    if len(targets) < BATCH_SIZE:
        _finish_check(campaign)
    else:
        # To the back of the queue, so that a large campaign does not hold up a small one.
        _store(campaign, round_reached=targets[-1].laptop_id, round_due_at=timezone.now())
    return True


def _gather(campaign: Campaign) -> list[Target]:
    """Make targets of the next batch of failing laptops, in a campaign's first check."""
    if campaign.policy is None:
        return []
    failures = campaign.policy.laptop_failures.filter(laptop__gt=campaign.round_reached)
    laptop_ids = list(failures.order_by("laptop").values_list("laptop", flat=True)[:BATCH_SIZE])
    targets = [
        Target(campaign=campaign, laptop=each, owner_email=_owner(each), unread_before=sorted(_unread_paths(each)))
        for each in Laptop.objects.filter(pk__in=laptop_ids).order_by("pk")
    ]
    _update_reasons(campaign, targets)
    # A stored failure may be a moment behind its laptop, and who was never asked has fixed nothing.
    unfixed = [target for target in targets if target.standing in UNFIXED]
    asked = set(laptop_ids if campaign.to_gather is None else campaign.to_gather)
    _queue_emails(campaign, Target.objects.bulk_create(each for each in unfixed if each.laptop_id in asked))
    return targets


def _recheck(campaign: Campaign) -> list[Target]:
    rest = campaign.targets.filter(laptop__gt=campaign.round_reached)
    targets = list(rest.order_by("laptop")[:BATCH_SIZE])
    checked = attrgetter(*_CHECKED_FIELDS)
    before = {target.pk: checked(target) for target in targets}
    _update_reasons(campaign, targets)
    handed_on = [target for target in targets if target.owner_email != _owner(target.laptop)]
    for target in handed_on:
        target.owner_email = _owner(target.laptop)
    Target.objects.filter(pk__in=[target.pk for target in handed_on]).update(emailed_at=None)
    Target.objects.bulk_update(
        [each for each in targets if checked(each) != before[each.pk]], _CHECKED_FIELDS, batch_size=100
    )
    _queue_emails(campaign, targets)
    return targets


def _queue_emails(campaign: Campaign, targets: list[Target]) -> None:
    owners = {target.owner_email for target in targets if target.owner_email and target.standing in UNFIXED}
    owners -= set(campaign.emails.filter(address__in=owners).values_list("address", flat=True))
    Email.objects.bulk_create(Email(campaign=campaign, address=address) for address in sorted(owners))


def _owner(laptop: Laptop) -> str:
    return laptop.owner_email.lower()


def _finish_check(campaign: Campaign) -> None:
    now = timezone.now()
    tallies = [
        GroupTally(campaign=campaign, **row)
        for row in campaign.targets.values(group_id=F("laptop__group")).annotate(**_COUNTS)
    ]
    ids: dict[int | None, int] = dict(campaign.tallies.values_list("group", "pk"))
    for tally in tallies:
        tally.pk = ids.get(tally.group_id)  # an export that is under way asks for them by id
    campaign.tallies.all().delete()
    GroupTally.objects.bulk_create(tallies)
    totals = {name: sum(getattr(tally, name) for tally in tallies) for name in _COUNTS}
    rest = max(SHORTEST_REST, REST_PER_LAPTOP * sum(tally.laptop_count for tally in tallies))
    _store(campaign, **totals, checked_at=now, to_gather=None, round_reached=0, round_due_at=now + rest)
    _release_emails(campaign)


def _release_emails(campaign: Campaign) -> None:
    """Make new emails due, and delete those that nobody needs any more, unless one may be on its way."""
    needed = Exists(campaign.targets.filter(owner_email=OuterRef("address"), standing__in=UNFIXED))
    campaign.emails.filter(Q(attempts=0) | Q(status=Email.Status.FAILED), ~needed).delete()
    campaign.emails.filter(status=Email.Status.WAITING, due_at=None).update(due_at=timezone.now())
    campaign.recount_emails()


def _store(campaign: Campaign, **values: object) -> None:
    Campaign.objects.filter(pk=campaign.pk).update(**values)


def _update_reasons(campaign: Campaign, targets: Collection[Target]) -> None:
    """Update each target in memory. Call it under the pipeline's lock, so that findings and policy agree."""
    policy, now, laptop_ids = campaign.policy, timezone.now(), [target.laptop_id for target in targets]
    policy_holds = policy is not None and policy.enabled and policy.kind == campaign.kind
    installed = _installed_by_laptop(campaign, laptop_ids) if policy_holds else {}
    # Read second: if a retirement or an unread file has just taken a failure away, the laptop must show it.
    laptops = Laptop.objects.only("retired_at", "last_seen_at", "problems", "left_out", "owner_email").in_bulk(
        laptop_ids
    )
    for target in targets:
        target.laptop = laptops[target.laptop_id]
        was_fixed = target.standing == TargetReason.FIXED
        if target.laptop.retired_at or not policy_holds:
            lapse = TargetReason.RETIRED if target.laptop.retired_at else TargetReason.POLICY_OFF
            target.standing = TargetReason.FIXED if was_fixed else lapse
            continue
        seen = installed.get(target.laptop_id, [])
        _remember_failures(target, seen)
        target.standing = _reason(target, seen)
        target.fixed_at = (target.fixed_at or now) if target.standing == TargetReason.FIXED else None
        if was_fixed and target.standing in UNFIXED:
            target.reopened_at = now


def _unread_paths(laptop: Laptop) -> set[str]:
    return {*(problem["path"] for problem in laptop.problems), *laptop.left_out}


def _installed_by_laptop(campaign: Campaign, laptop_ids: list[int]) -> dict[int, list[_Installed]]:
    configuration = OuterRef("configuration")
    awaited = Job.objects.filter(stage=Job.Stage.CONFIGURATION, subject_id=configuration)
    rows = Installation.objects.filter(laptop__in=laptop_ids, tool__kind=campaign.kind).annotate(
        outcome=Subquery(Finding.objects.filter(configuration=configuration, policy=campaign.policy).values("outcome")),
        is_evaluated=Exists(Evaluation.objects.filter(configuration=configuration)) & ~Exists(awaited),
        is_blocked=Exists(
            EnforcementResult.objects.blocks_read_as_off().filter(laptop=OuterRef("laptop"), tool=OuterRef("tool"))
        ),
    )
    by_laptop = defaultdict(list)
    for laptop_id, *fields in rows.values_list("laptop", *_Installed._fields):
        by_laptop[laptop_id].append(_Installed(*fields))
    return by_laptop


def _remember_failures(target: Target, seen: list[_Installed]) -> None:
    failing = {
        (each.tool_id, each.configuration_id) for each in seen if each.enabled and each.outcome == Outcome.FAILED
    }
    new = [list(pair) for pair in sorted(failing) if list(pair) not in target.failed]
    target.failed = [*target.failed, *new][-_MOST_FAILURES_REMEMBERED:]


def _reason(target: Target, seen: list[_Installed]) -> int:
    is_silent = target.laptop.last_seen_at < silent_before()
    in_use = [each for each in seen if each.enabled]
    unchanged = [each for each in seen if [each.tool_id, each.configuration_id] in target.failed]
    if failing := [each for each in in_use if each.outcome == Outcome.FAILED]:
        if is_silent:
            return TargetReason.SILENT
        return TargetReason.UNREAD if all(each.stale for each in failing) else TargetReason.FAILING
    if not all(each.is_evaluated for each in in_use):
        return target.standing
    if any(each.outcome == Outcome.EXCEPTED for each in in_use):
        return TargetReason.EXCEPTED
    if still_on := [each for each in unchanged if each.enabled]:
        return (
            TargetReason.UNREAD if any(each.outcome in INCONCLUSIVE for each in still_on) else TargetReason.NOT_FLAGGED
        )
    if any(each.is_blocked for each in seen if not each.enabled and (each in unchanged or each.outcome)):
        return TargetReason.BLOCKED
    if target.standing == TargetReason.FIXED:
        return TargetReason.FIXED
    if is_silent:
        return TargetReason.SILENT
    return TargetReason.UNREAD if _may_hide_it(target, seen) else TargetReason.FIXED


def _may_hide_it(target: Target, seen: list[_Installed]) -> bool:
    tools = {tool_id for tool_id, _ in target.failed}
    return bool(_unread_paths(target.laptop).difference(target.unread_before)) or any(
        (each.stale and each.tool_id in tools) or (each.enabled and each.outcome in INCONCLUSIVE) for each in seen
    )
