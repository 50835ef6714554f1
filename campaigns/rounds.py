"""Going round a campaign's laptops, a batch at a time, and storing where they stand."""

from datetime import timedelta
from operator import attrgetter

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from campaigns.judging import judge, unread_paths
from campaigns.mailing import count_emails
from campaigns.models import SET_ASIDE, UNFIXED, Campaign, Email, GroupTally, Standing, Target
from inventory.models import Laptop
from jobs.locks import lock_pipeline_if_free

BATCH_SIZE = 500
# The pause between rounds grows with the campaign, so that following costs about the same in any fleet.
REST_PER_LAPTOP = timedelta(milliseconds=10)
SHORTEST_REST = timedelta(seconds=5)

_JUDGED = ("owner_email", "standing", "failed", "fixed_at", "reopened_at")
_COUNTS = {
    "unfixed": Count("pk", filter=Q(standing__in=UNFIXED)),
    "fixed": Count("pk", filter=Q(standing=Standing.FIXED)),
    "set_aside": Count("pk", filter=Q(standing__in=SET_ASIDE)),
    "without_owner": Count("pk", filter=Q(standing__in=UNFIXED, owner_email="")),
}


def due_for_a_round() -> QuerySet[Campaign]:
    """Not while a policy's new condition is being tried: until then, no finding means nothing."""
    return Campaign.objects.filter(closed_at=None, round_due_at__lte=timezone.now(), policy__checked_up_to=None)


@transaction.atomic
def judge_next_batch() -> bool:
    """False when no campaign is due, or the pipeline is busy."""
    if not lock_pipeline_if_free():
        return False
    campaign = due_for_a_round().select_related("policy").order_by("round_due_at").first()
    if campaign is None:
        return False
    targets = _follow(campaign) if campaign.checked_at else _gather(campaign)
    if len(targets) < BATCH_SIZE:
        _end_round(campaign)
    else:
        # To the back of the queue, so that a large campaign does not hold up a small one.
        _store(campaign, round_reached=targets[-1].laptop_id, round_due_at=timezone.now())
    return True


def _gather(campaign: Campaign) -> list[Target]:
    if campaign.policy is None:
        return []
    failures = campaign.policy.laptop_failures.filter(laptop__gt=campaign.round_reached)
    laptop_ids = list(failures.order_by("laptop").values_list("laptop", flat=True)[:BATCH_SIZE])
    targets = [
        Target(campaign=campaign, laptop=each, owner_email=_owner(each), unread_before=sorted(unread_paths(each)))
        for each in Laptop.objects.filter(pk__in=laptop_ids).order_by("pk")
    ]
    judge(campaign, targets)
    # A stored failure may be a moment behind its laptop, and who was never asked has fixed nothing.
    unfixed = [target for target in targets if target.standing in UNFIXED]
    asked = set(laptop_ids if campaign.to_gather is None else campaign.to_gather)
    _queue_emails(campaign, Target.objects.bulk_create(each for each in unfixed if each.laptop_id in asked))
    return targets


def _follow(campaign: Campaign) -> list[Target]:
    rest = campaign.targets.filter(laptop__gt=campaign.round_reached)
    targets = list(rest.order_by("laptop")[:BATCH_SIZE])
    judged = attrgetter(*_JUDGED)
    before = {target.pk: judged(target) for target in targets}
    judge(campaign, targets)
    handed_on = [target for target in targets if target.owner_email != _owner(target.laptop)]
    for target in handed_on:
        target.owner_email = _owner(target.laptop)
    Target.objects.filter(pk__in=[target.pk for target in handed_on]).update(emailed_at=None)
    Target.objects.bulk_update([each for each in targets if judged(each) != before[each.pk]], _JUDGED, batch_size=100)
    _queue_emails(campaign, targets)
    return targets


def _queue_emails(campaign: Campaign, targets: list[Target]) -> None:
    owners = {target.owner_email for target in targets if target.owner_email and target.standing in UNFIXED}
    owners -= set(campaign.emails.filter(address__in=owners).values_list("address", flat=True))
    Email.objects.bulk_create(Email(campaign=campaign, address=address) for address in sorted(owners))


def _owner(laptop: Laptop) -> str:
    return laptop.owner_email.lower()


def _end_round(campaign: Campaign) -> None:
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
    """Drops those that nobody needs any more, unless one may be on its way."""
    needed = Exists(campaign.targets.filter(owner_email=OuterRef("address"), standing__in=UNFIXED))
    campaign.emails.filter(Q(attempts=0) | Q(status=Email.Status.FAILED), ~needed).delete()
    campaign.emails.filter(status=Email.Status.WAITING, due_at=None).update(due_at=timezone.now())
    count_emails(campaign)


def _store(campaign: Campaign, **values: object) -> None:
    Campaign.objects.filter(pk=campaign.pk).update(**values)
