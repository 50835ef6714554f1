"""Holding a group at observe, and the switch that withdraws enforcement from every laptop."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from governance.models import Hold
from governance.rules_version import outdate_orders
from jobs.locks import lock_pipeline
from tenants import audit
from tenants.models import Group


def is_held(group_id: int | None) -> bool:
    return Hold.objects.filter(Q(group=None) | Q(group=group_id)).exists()


def enforcement_is_on() -> bool:
    return not is_held(None)


def with_observe(groups: QuerySet[Group]) -> QuerySet[Group]:
    return groups.annotate(observe=Exists(Hold.objects.filter(group=OuterRef("pk"))))


@transaction.atomic
def set_hold(group: Group | None, held: bool, *, actor: str) -> None:
    """Without a group, for the whole company."""
    lock_pipeline()
    holds = Hold.objects.filter(group=group)
    if holds.exists() == held:
        return
    if held:
        Hold.objects.create(group=group, author=actor)
    else:
        holds.delete()
    outdate_orders()
    audit.record(actor, "enforcement.held" if held else "enforcement.resumed", group or "The company")
