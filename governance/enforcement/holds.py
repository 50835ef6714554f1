"""Holding a group at observe, and the switch that withdraws enforcement from every laptop."""

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from governance.models import Hold
from jobs.locks import lock_pipeline
from tenants import audit
from tenants.context import current_organisation_id
from tenants.events import EventType
from tenants.models import Group, Organisation


def bump_rules_version() -> None:
    """Make every laptop's next poll rank its decisions again.

    Call it in the transaction that changes a decision, a default, a guardrail or a hold.
    """
    Organisation.objects.filter(pk=current_organisation_id()).update(rules_version=F("rules_version") + 1)


def is_held(group_id: int | None) -> bool:
    """Tell whether a group's laptops only observe, by a hold on the group or on the whole company."""
    return Hold.objects.filter(Q(group=None) | Q(group=group_id)).exists()


def enforcement_is_on() -> bool:
    return not is_held(None)


def with_observe(groups: QuerySet[Group]) -> QuerySet[Group]:
    """Annotate groups with `observe`: whether each has a hold of its own."""
    return groups.annotate(observe=Exists(Hold.objects.filter(group=OuterRef("pk"))))


@transaction.atomic
def set_hold(group: Group | None, held: bool, *, actor: str) -> None:
    """Hold a group at observe, or lift its hold. Without a group, do so for the whole company."""
    lock_pipeline()
    holds = Hold.objects.filter(group=group)
    if holds.exists() == held:
        return
    if held:
        Hold.objects.create(group=group, author=actor)
    else:
        holds.delete()
    bump_rules_version()
    event = EventType.ENFORCEMENT_HELD if held else EventType.ENFORCEMENT_RESUMED
    audit.record(actor, event, group or "The company")
