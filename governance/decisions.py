"""Making and withdrawing decisions. None of this touches a score.

One decision for each of several tools.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from governance.enforcement.statuses import enqueue_affected_laptops
from governance.models import Decision
from governance.resolution import in_force
from governance.reviews import record_coverage
from inventory.digests import tool_digest
from inventory.models import Laptop, Tool
from jobs.locks import lock_pipeline
from scanner.report import MAX_TEXT_LENGTH
from tenants import audit
from tenants.models import Group


@dataclass(frozen=True)
class DecisionTarget:
    kind: str
    identity: str
    is_prefix: bool = False

    @classmethod
    def of(cls, tool: Tool) -> "DecisionTarget":
        return cls(tool.kind, tool.identity)


@dataclass(frozen=True)
class DecisionTerms:
    action: str
    reason: str
    group: Group | None = None
    laptop: Laptop | None = None
    overrides: bool = False
    expires_at: datetime | None = None


def draft_decision(target: DecisionTarget, terms: DecisionTerms, *, actor: str) -> Decision:
    """Valid and unsaved, or a ValidationError that names the field."""
    digest = "" if target.is_prefix else tool_digest(target.kind, target.identity)
    decision = Decision(**vars(target), **vars(terms) | {"reason": terms.reason.strip()}, tool_digest=digest)
    decision.author = actor
    decision.clean_fields(exclude=["organisation", "group", "laptop"])
    scheme, colon, _ = target.identity.partition(":")
    if not (scheme and colon) or len(target.identity) > MAX_TEXT_LENGTH:
        raise ValidationError({"identity": "An identity starts with its scheme, as pkg:npm/mailer does."})
    if terms.group and terms.laptop:
        raise ValidationError({"laptop": "Name a group or a laptop, not both."})
    if terms.laptop and terms.laptop.retired_at:
        raise ValidationError({"laptop": "That laptop has been retired."})
    if terms.overrides and terms.action != Decision.Action.BLOCK:
        raise ValidationError({"overrides": "Only a block can override narrower decisions."})
    if terms.expires_at and terms.expires_at <= timezone.now():
        raise ValidationError({"expires_at": "That time has passed."})
    if _beside(decision).filter(overrides=True).exclude(pk__in=replaced_by(decision)).exists():
        raise ValidationError({"expires_at": "An overriding block cannot be interrupted. Withdraw or replace it."})
    return decision


@transaction.atomic
def decide(target: DecisionTarget, terms: DecisionTerms, *, actor: str) -> Decision:
    decision = draft_decision(target, terms, actor=actor)
    # Two people deciding at once take turns, and the later one stands.
    lock_pipeline()
    before = replaced_by(decision).values_list("action", flat=True).first()
    # The history tells a replacement from a withdrawal by this shared instant.
    decision.created_at = timezone.now()
    replaced_by(decision).update(ended_at=decision.created_at)
    decision.save()
    record_coverage(decision)
    enqueue_affected_laptops(decision)
    _record(decision, "decision.made", actor, before=before, after=decision.action, reason=decision.reason)
    return decision


@transaction.atomic
def withdraw(decision: Decision, *, actor: str) -> bool:
    """False if it has already ended: a stale page cannot withdraw a colleague's newer decision."""
    lock_pipeline()
    if not in_force().filter(pk=decision.pk).update(ended_at=timezone.now()):
        return False
    enqueue_affected_laptops(decision)
    _record(decision, "decision.withdrawn", actor, before=decision.action)
    return True


def replaced_by(decision: Decision) -> QuerySet[Decision]:
    """One that expires only interrupts a longer decision of another action, so that a week's allow ends no block."""
    if decision.expires_at is None:
        return _beside(decision)
    return _beside(decision).filter(Q(action=decision.action) | Q(expires_at__lte=decision.expires_at))


def _beside(decision: Decision) -> QuerySet[Decision]:
    same = ("kind", "identity", "is_prefix", "tool_digest", "group_id", "laptop_id")
    return in_force().filter(**{name: getattr(decision, name) for name in same})


def _record(decision: Decision, event: str, actor: str, **details: object) -> None:
    tool = Tool.objects.filter(digest=decision.tool_digest).first()
    terms = {
        "scope": decision.scope,
        "overrides": decision.overrides,
        "expires_at": decision.expires_at and decision.expires_at.isoformat(),
    }
    audit.record(actor, event, tool or decision.target, tool=tool and tool.pk, **details, **terms)


MAX_TOOLS = 200


def chosen_tools(ids: Sequence[int]) -> list[Tool]:
    """Each once, in the order given."""
    wanted = list(dict.fromkeys(ids))
    if not 0 < len(wanted) <= MAX_TOOLS:
        raise ValidationError({"tools": f"Choose between 1 and {MAX_TOOLS} tools."})
    tools = Tool.objects.in_bulk([pk for pk in wanted if 0 < pk < 2**63])
    if missing := [str(pk) for pk in wanted if pk not in tools]:
        raise ValidationError({"tools": f"This organisation has no tool with the id {', '.join(missing)}."})
    return [tools[pk] for pk in wanted]


@transaction.atomic
def decide_all(targets: Iterable[DecisionTarget], terms: DecisionTerms, *, actor: str) -> list[Decision]:
    """All of them, or none."""
    return [decide(target, terms, actor=actor) for target in targets]
