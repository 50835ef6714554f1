"""Holding a group at observe, and the switch that withdraws enforcement from every laptop."""

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from governance.models import Hold
from jobs.locks import lock_pipeline
from tenants import audit
from tenants.context import current_organisation_id
from tenants.models import Group, Organisation


def bump_rules_version() -> None:
    """Call this in the transaction that changes a decision, a default or a hold."""
    Organisation.objects.filter(pk=current_organisation_id()).update(rules_version=F("rules_version") + 1)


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
    bump_rules_version()
    audit.record(actor, "enforcement.held" if held else "enforcement.resumed", group or "The company")
