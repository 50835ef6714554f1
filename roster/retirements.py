"""Retiring laptops in bulk. Their tokens are revoked at once, and a task then takes them out of the totals."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from inventory.models import Laptop, bulky_laptop_fields
from roster.coverage import SILENT_AFTER
from roster.models import Retirement, RetirementRule
from tenants import audit
from tenants.events import EventType
from tenants.models import Token
from tenants.previews import check_previewed, preview_digest

MIN_SILENT_DAYS = SILENT_AFTER.days
MAX_SILENT_DAYS = 3650
#: Laptops ticked for one retirement.
MAX_SELECTED = 500
RULE_ACTOR = "the rule for silent laptops"

_BATCH_SIZE = 20
_RULE_RUNS_EVERY = timedelta(hours=1)
# More laptops than both of these falling silent together is likelier an outage than so many departures.
_MOST_LAPTOPS_BY_RULE, _LARGEST_FRACTION_BY_RULE = 10, 0.1


@dataclass(frozen=True)
class LaptopSelection:
    """The laptops to retire: those in service that meet every criterion given."""

    laptop_ids: Collection[int] = ()
    enrolment_token: Token | None = None
    silent_days: int | None = None

    def __post_init__(self) -> None:
        if not (self.laptop_ids or self.enrolment_token or self.silent_days):
            raise ValidationError("Choose some laptops, an enrolment token or a number of silent days.")

    def __str__(self) -> str:
        parts = [
            self.laptop_ids and "chosen one by one",
            self.enrolment_token and f"enrolled with {self.enrolment_token}",
            self.silent_days and f"silent for {self.silent_days} days or more",
        ]
        return "Laptops " + " and ".join(str(part) for part in parts if part)

    def laptops(self) -> QuerySet[Laptop]:
        laptops = Laptop.objects.in_service().filter(token__revoked_at=None).defer(*bulky_laptop_fields())
        if self.laptop_ids:
            laptops = laptops.filter(pk__in=self.laptop_ids)
        if self.enrolment_token:
            laptops = laptops.filter(enrolled_with=self.enrolment_token)
        if self.silent_days:
            laptops = laptops.filter(last_seen_at__lt=timezone.now() - timedelta(days=self.silent_days))
        return laptops

    def digest(self) -> str:
        return _digest_of(self.laptops())


def _digest_of(laptops: QuerySet[Laptop]) -> str:
    return preview_digest(sorted(laptops.values_list("pk", flat=True)))


@transaction.atomic
def start_retirement(selection: LaptopSelection, *, count: int, previewed: str | None = None, actor: str) -> Retirement:
    """Revoke the selected laptops' tokens, and retire the first batch.

    `count` is what the caller's preview showed. Retiring cannot be undone, so if there are more by now, none is
    retired.
    """
    now = timezone.now()
    found = Token.objects.filter(pk__in=selection.laptops().values("token"), revoked_at=None).update(revoked_at=now)
    check_previewed(previewed, _digest_of(Laptop.objects.filter(token__revoked_at=now)))
    if found > count:
        raise ValidationError({"count": f"That is now {found:,} laptops, not {count:,}. None was retired."})
    if not found:
        raise ValidationError("No laptop in service fits that.")
    retirement = Retirement.objects.create(
        created_by=actor, created_at=now, description=str(selection), laptop_count=found
    )
    audit.record(actor, EventType.RETIREMENT_STARTED, retirement, retirement=retirement.pk, laptop_count=found)
    retire_next_batch(retirement.pk)
    retirement.refresh_from_db()
    return retirement


@transaction.atomic
def retire_next_batch(retirement_id: int) -> None:
    """Retire the next few laptops of a retirement, and finish it after the last."""
    row = Retirement.objects.unfinished().filter(pk=retirement_id)
    if (retirement := row.select_for_update().first()) is None:
        return
    members = Laptop.objects.filter(token__revoked_at=retirement.created_at, pk__gt=retirement.last_laptop_id)
    batch = list(members.select_related("token").defer(*bulky_laptop_fields()).order_by("pk")[:_BATCH_SIZE])
    for laptop in batch:
        laptop.retire(actor=retirement.created_by)
    if batch:
        row.update(retired_count=F("retired_count") + len(batch), last_laptop_id=batch[-1].pk)
    if not (batch and members.filter(pk__gt=batch[-1].pk).exists()):
        row.update(finished_at=timezone.now())


@transaction.atomic
def set_rule(silent_days: int | None, *, actor: str) -> None:
    """Set after how many silent days laptops are retired. None switches the rule off."""
    before = rule.silent_days if (rule := RetirementRule.objects.first()) else None
    if silent_days == before:
        return
    if silent_days is None:
        RetirementRule.objects.all().delete()
    else:
        values = {"silent_days": silent_days, "due_at": timezone.now() + _RULE_RUNS_EVERY, "held_count": 0}
        RetirementRule.objects.update_or_create(defaults=values)
    audit.record(actor, EventType.RETIREMENT_RULE_CHANGED, "Days of silence", before=before, after=silent_days)


@transaction.atomic
def run_rule() -> None:
    """Retire silent laptops if the rule is due, unless they are so many that an admin should look first."""
    now = timezone.now()
    if (rule := RetirementRule.objects.select_for_update().filter(due_at__lte=now).first()) is None:
        return
    selection = LaptopSelection(silent_days=rule.silent_days)
    count, fleet = selection.laptops().count(), Laptop.objects.in_service().count()
    is_held = count > max(_MOST_LAPTOPS_BY_RULE, _LARGEST_FRACTION_BY_RULE * fleet)
    if is_held and not rule.held_count:
        audit.record(RULE_ACTOR, EventType.RETIREMENT_RULE_HELD, selection, laptop_count=count)
    elif count and not is_held:
        start_retirement(selection, count=count, actor=RULE_ACTOR)
    rule.due_at, rule.held_count = now + _RULE_RUNS_EVERY, count if is_held else 0
    rule.save()


def enrolment_tokens() -> QuerySet[Token]:
    return Token.objects.issued_by_hand().filter(kind=Token.Kind.ENROL)
