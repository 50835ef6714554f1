"""Making and withdrawing decisions. None of this touches a score."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from governance.models import Decision
from inventory.models import Installation, Tool
from tenants import audit


@transaction.atomic
def decide(tool: Tool, action: str, reason: str, *, actor: str) -> Decision:
    decision = Decision(tool=tool, action=action, reason=reason.strip(), author=actor)
    decision.clean_fields(exclude=["organisation", "tool"])
    earlier = _end_decision_on(tool)
    decision.save()
    before = earlier and earlier.action
    audit.record(actor, "decision.made", tool, tool=tool.pk, before=before, after=action, reason=decision.reason)
    return decision


@transaction.atomic
def withdraw(decision: Decision, *, actor: str) -> bool:
    """False if it has already ended: a stale page cannot withdraw a colleague's newer decision."""
    if not in_force().filter(pk=decision.pk).update(ended_at=timezone.now()):
        return False
    audit.record(actor, "decision.withdrawn", decision.tool, tool=decision.tool_id, before=decision.action)
    return True


def in_force() -> QuerySet[Decision]:
    return Decision.objects.filter(ended_at=None)


def decisions_for_laptop(laptop_id: int) -> QuerySet[Decision]:
    """Only those on its own tools: what else the company runs is not a laptop's business."""
    its_tools = Installation.objects.filter(laptop=laptop_id).values("tool")
    return in_force().filter(tool__in=its_tools).select_related("tool").order_by("tool")


def _end_decision_on(tool: Tool) -> Decision | None:
    # Two people deciding at once take turns, and the later one stands.
    Tool.objects.select_for_update(no_key=True).get(pk=tool.pk)
    earlier = in_force().filter(tool=tool).first()
    in_force().filter(tool=tool).update(ended_at=timezone.now())
    return earlier
