"""Computing each laptop's enforcement statuses. Only a laptop's enforcement report makes a decision enforced."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from governance.enforcement.holds import bump_rules_version
from governance.enforcement.queries import RESTRICTING
from governance.models import Decision, EnforcementCount, EnforcementResult, EnforcementStatus, Guardrail, LevelDefault
from governance.models.decisions import tools_named_by
from governance.resolution import with_decision
from inventory.models import Change, Installation, Laptop
from jobs.locks import lock_pipeline
from jobs.models import Job
from jobs.queue import enqueue
from jobs.wake_up import wake_pipeline
from tenants.bulk import insert

State = EnforcementResult.State

_BLOCK = Decision.Action.BLOCK


class _Status(NamedTuple):
    laptop_id: int
    decision_id: int | None
    tool_id: int
    action: str
    state: str
    can_run: bool


_COUNTED_BY = _Status._fields[2:]


def update_enforcement_statuses(laptop_ids: Collection[int]) -> None:
    """Recompute these laptops' enforcement statuses, and the counts of them. Call it under the pipeline's lock."""
    stored = {
        _Status(*row): pk
        for pk, *row in EnforcementStatus.objects.filter(laptop__in=laptop_ids).values_list("pk", *_Status._fields)
    }
    restrictions = Decision.objects.in_force().filter(action__in=RESTRICTING)
    has_defaults, wanted = LevelDefault.objects.exists(), set[_Status]()
    guarded = Guardrail.objects.modes().guarded_installations()
    if has_defaults or guarded or restrictions.exists():
        named = restrictions.named_tools_filter("tool__", reported_by="configuration__") | guarded
        may_have_a_default = Q(configuration__evaluation=None) | Q(configuration__evaluation__score__isnull=False)
        wanted.update(_on_installed(laptop_ids, named | may_have_a_default if has_defaults else named))
        wanted.update(_on_removed(laptop_ids))
    added, gone = wanted - stored.keys(), stored.keys() - wanted
    EnforcementStatus.objects.filter(pk__in=[stored[each] for each in gone]).delete()
    insert(EnforcementStatus, (each._asdict() | {"state_rank": State.values.index(each.state)} for each in added))

    changes = Counter(each[2:] for each in added)
    changes.subtract(each[2:] for each in gone)
    counts = EnforcementCount.objects.filter(tool__in={tool_id for tool_id, *_ in changes})
    changes.update({tuple(key): laptops for laptops, *key in counts.values_list("laptops", *_COUNTED_BY)})
    counts.delete()
    insert(
        EnforcementCount, (dict(zip(_COUNTED_BY, key, strict=True), laptops=count) for key, count in (+changes).items())
    )


def enqueue_affected_laptops(decision: Decision | None = None) -> None:
    """Enqueue the laptops that a new or ended decision affects, or all after a change of defaults or guardrails.

    Call it under the pipeline's lock.
    """
    bump_rules_version()
    laptops = Laptop.objects.in_service()
    if decision:
        named = tools_named_by([decision])
        have_it = Installation.objects.filter(tool__in=named).values("laptop")
        had_it = Change.objects.filter(tool__in=named, action=Change.Action.REMOVED).values("laptop")
        laptops = laptops.filter(pk__in=have_it.union(had_it))
        laptops = laptops.filter(pk=decision.laptop_id) if decision.laptop_id else laptops
        laptops = laptops.filter(group=decision.group_id) if decision.group_id else laptops
    enqueue({Job.Stage.LAPTOP: laptops.values_list("pk", flat=True)})
    wake_pipeline()


def process_expired_decisions() -> None:
    """Enqueue the laptops affected by each decision that has expired since the last call."""
    for decision in Decision.objects.filter(ended_at=None, expiry_followed=False, expires_at__lte=timezone.now()):
        with transaction.atomic():
            lock_pipeline()
            Decision.objects.filter(pk=decision.pk).update(expiry_followed=True)
            enqueue_affected_laptops(decision)


def _on_installed(laptop_ids: Collection[int], may_be_restricted: Q) -> Iterator[_Status]:
    """Yield a status for each restricted tool that the laptops have.

    One that is switched off and has no enforcement result is left out: it would be pending for ever.
    """
    rows = with_decision(Installation.objects.filter(may_be_restricted, laptop__in=laptop_ids))
    by_laptop_and_tool = defaultdict(list)
    for laptop_id, tool_id, *fields in rows.values_list("laptop", "tool", "decision", "decision_id", "enabled"):
        by_laptop_and_tool[laptop_id, tool_id].append(fields)
    results = EnforcementResult.objects.filter(laptop__in=laptop_ids)
    reported = set(results.values_list("laptop", "tool"))
    off_by_us = set(results.blocks_read_as_off().values_list("laptop", "tool"))
    states = defaultdict(list)
    for *key, state in results.current().values_list("laptop", "tool", "action", "state"):
        states[tuple(key)].append(state)

    for pair, each in by_laptop_and_tool.items():
        actions, decision_ids, enabled = zip(*each, strict=True)
        action = next((action for action in RESTRICTING if action in actions), None)
        if action and (any(enabled) or pair in reported):
            state = min(states[*pair, action], key=State.values.index, default=State.PENDING)
            is_on = any(on or pair in off_by_us for decided, _, on in each if decided == _BLOCK)
            decision_id = decision_ids[actions.index(action)]
            yield _Status(pair[0], decision_id, pair[1], str(action), str(state), is_on and state != State.ENFORCED)


def _on_removed(laptop_ids: Collection[int]) -> Iterator[_Status]:
    """Yield the status "removed" for each tool that a laptop has removed since it was restricted."""
    ranked = Decision.objects.ranked_for_outer_installation("before")
    still_there = Installation.objects.filter(laptop=OuterRef("laptop"), tool=OuterRef("tool"))
    removals = Change.objects.filter(
        ~Exists(still_there), laptop__in=laptop_ids, laptop__retired_at=None, action=Change.Action.REMOVED
    )
    rows = removals.filter(at__gte=ranked.winner("created_at")).values_list(
        "laptop", ranked.winner("pk"), "tool", ranked.winner("action")
    )
    for laptop_id, decision_id, tool_id, action in rows:
        if action in RESTRICTING:
            yield _Status(laptop_id, decision_id, tool_id, action, State.REMOVED.value, can_run=False)
