"""Employees ask for what is blocked or warned about on their laptop, and analysts answer."""

from collections.abc import Set
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import chain

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from governance.decisions import DecisionTarget, DecisionTerms, decide, draft_decision, replaced_by
from governance.enforcement.polls import decisions_for_laptop
from governance.models import AccessRequest, Decision
from governance.resolution import naming, ranked
from inventory.digests import tool_digest
from inventory.models import Kind, Laptop, bulky_laptop_fields
from jobs.locks import lock_pipeline
from scanner.decisions import ALLOW, BLOCK, LaptopDecision
from tenants import audit

DAILY_LIMIT = 10
_GRANT_REASON = "Access was asked for, and granted."


@dataclass(frozen=True)
class Restriction:
    """A warning or block that a laptop is told of."""

    order: LaptopDecision
    digest: str
    name: str
    # False for an extension that is blocked ahead, and that this laptop has never had.
    has_had_it: bool

    @property
    def kind_label(self) -> str:
        return Kind(self.order.kind).label

    def is_named(self, part: str) -> bool:
        names = (self.name, self.order.identity, *(entry.name for entry in self.order.only))
        return any(part.casefold() in name.casefold() for name in names)


def restrictions_on(laptop: Laptop) -> list[Restriction]:
    """Blocks first."""
    orders = [each for each in decisions_for_laptop(laptop, link="").orders if each.action != ALLOW]
    digests = [tool_digest(each.kind, each.identity) for each in orders]
    names = local_tool_names(laptop, set(digests))
    restrictions = []
    for order, digest in zip(orders, digests, strict=True):
        name = order.only[0].name if order.only else names.get(digest, order.identity)
        restrictions.append(Restriction(order, digest, name, has_had_it=digest in names))
    return sorted(restrictions, key=lambda each: (each.order.action != BLOCK, each.name.casefold()))


def local_tool_names(laptop: Laptop, digests: Set[str]) -> dict[str, str]:
    """What it calls each of those tools that it has or had. A `Tool`'s name may be another employee's label."""
    earlier = laptop.changes.values_list("tool__digest", "name").distinct().order_by("name")
    present = laptop.installations.values_list("tool__digest", "name").order_by("-pk")
    return {digest: name for digest, name in chain(earlier.iterator(), present.iterator()) if digest in digests}


def queue() -> QuerySet[AccessRequest]:
    """Open ones first, the oldest leading; then the latest answers."""
    rows = AccessRequest.objects.select_related("laptop__group", "decision").defer(*bulky_laptop_fields("laptop__"))
    return rows.order_by(F("answered_at").desc(nulls_first=True), "pk")


@transaction.atomic
def request_access(laptop: Laptop, digest: str, reason: str) -> AccessRequest:
    # A laptop's requests take turns, so that the limits hold.
    Laptop.objects.select_for_update(no_key=True).only("pk").get(pk=laptop.pk)
    wanted = next((each for each in restrictions_on(laptop) if each.digest == digest), None)
    if wanted is None:
        raise ValidationError("That tool is not blocked or warned about on this laptop, so there is no need to ask.")
    if laptop.access_requests.filter(tool_digest=digest, state=AccessRequest.State.OPEN).exists():
        raise ValidationError("A request for that tool is already waiting for an answer.")
    if laptop.access_requests.filter(created_at__gt=timezone.now() - timedelta(days=1)).count() >= DAILY_LIMIT:
        raise ValidationError(f"A laptop can send {DAILY_LIMIT} requests in 24 hours. Try again tomorrow.")
    asked = laptop.access_requests.create(
        kind=wanted.order.kind, identity=wanted.order.identity, tool_digest=digest, name=wanted.name, reason=reason
    )
    audit.record(f"laptop {laptop}", "access.requested", asked, request=asked.pk, laptop=laptop.pk, reason=reason)
    return asked


@transaction.atomic
def answer_request(
    asked: AccessRequest, *, grant: bool, reason: str = "", expires_at: datetime | None = None, actor: str
) -> None:
    # Two analysts take turns, and the second finds it answered. No block can arrive between the check and the allow.
    lock_pipeline()
    asked.refresh_from_db()
    if not asked.is_open:
        raise ValidationError(f"{asked.answered_by} has already {asked.state} this request.")
    if grant:
        asked.decision = _allow(asked, reason, expires_at, actor)
    elif not reason:
        raise ValidationError({"reason": "Say why it is declined. The employee will read it."})
    asked.state = AccessRequest.State.GRANTED if grant else AccessRequest.State.DECLINED
    asked.answer, asked.answered_by, asked.answered_at = reason, actor, timezone.now()
    asked.save()
    audit.record(actor, f"access.{asked.state}", asked, request=asked.pk, laptop=asked.laptop_id, reason=reason)


def decisions_on(asked: AccessRequest) -> QuerySet[Decision]:
    """Those in force for its tool on its laptop. The first wins."""
    on_its_tool = naming(asked.kind, asked.identity, asked.tool_digest)
    return ranked(on_its_tool, laptop=asked.laptop_id, group=asked.laptop.group_id)


def _allow(asked: AccessRequest, reason: str, expires_at: datetime | None, actor: str) -> Decision:
    target = DecisionTarget(asked.kind, asked.identity)
    terms = DecisionTerms(ALLOW, reason or _GRANT_REASON, laptop=asked.laptop, expires_at=expires_at)
    replaced = replaced_by(draft_decision(target, terms, actor=actor))
    if block := decisions_on(asked).filter(overrides=True).exclude(pk__in=replaced).first():
        raise ValidationError(
            f"Granting would change nothing: the block of {block.target} for {block.scope} overrides narrower "
            f"decisions. Its reason: {block.reason}"
        )
    return decide(target, terms, actor=actor)
