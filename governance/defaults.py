"""Defaults: what happens, by level, to installations that no decision covers. `resolution` applies them."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q

from governance.enforcement.statuses import enqueue_affected_laptops
from governance.models import Decision, Guardrail, LevelDefault
from governance.resolution import with_decision
from inventory.models import Installation
from jobs.locks import lock_pipeline
from scoring.levels import SCORE_RANGES, Level
from tenants import audit
from tenants.events import EventType

MILDEST_FIRST = (None, Decision.Action.WARN.value, Decision.Action.BLOCK.value)
#: Installations that the Defaults page counts at each level. Beyond this, the counts are lower bounds.
MOST_COUNTED = 10_000


class DefaultImpact(NamedTuple):
    """How much a default at one level would apply to."""

    installations: int
    laptops: int
    # False when counting stopped, so that there are at least so many.
    complete: bool


def current_defaults() -> dict[Level, str | None]:
    stored = dict(LevelDefault.objects.values_list("level", "action"))
    return {level: stored.get(level) for level in Level}


def levels_blocked_by_default() -> list[Level]:
    return [level for level, action in current_defaults().items() if action == Decision.Action.BLOCK]


def impact_by_level() -> dict[Level, DefaultImpact]:
    """Count what a default at each level would apply to now, whether or not one is set."""
    undecided = with_decision(Installation.objects.all()).filter(Q(decision_id=None))
    undecided = undecided.exclude(Guardrail.objects.modes().guarded_installations())
    impact = {}
    for level in Level:
        at_level = undecided.filter(configuration__evaluation__score__range=SCORE_RANGES[level])
        laptops = list(at_level.values_list("laptop", flat=True)[:MOST_COUNTED])
        impact[level] = DefaultImpact(len(laptops), len(set(laptops)), complete=len(laptops) < MOST_COUNTED)
    return impact


@transaction.atomic
def set_defaults(actions: Mapping[Level, str | None], *, actor: str) -> None:
    """Replace the defaults. `actions` has every level, each with one of `MILDEST_FIRST`."""
    for worse, better in pairwise(Level):
        if MILDEST_FIRST.index(actions[worse]) < MILDEST_FIRST.index(actions[better]):
            message = f"{worse.title()} cannot be treated more mildly than {better.title()}, which is set to"
            raise ValidationError({worse.value: f"{message} {actions[better]}."})
    lock_pipeline()
    before = current_defaults()
    if before == actions:
        return
    LevelDefault.objects.all().delete()
    LevelDefault.objects.bulk_create(
        LevelDefault(level=level, action=action) for level, action in actions.items() if action
    )
    enqueue_affected_laptops()
    audit.record(
        actor,
        EventType.DEFAULTS_CHANGED,
        "Defaults by level",
        before=describe_defaults(before),
        after=describe_defaults(actions),
    )


def describe_defaults(actions: Mapping[Level, str | None]) -> str:
    return ", ".join(f"{actions[level]} at {level}" for level in Level if actions[level])
