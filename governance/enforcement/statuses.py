"""Working out, laptop by laptop, where each warning and block stands. Only a laptop's proof makes one enforced."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from governance.enforcement.holds import bump_rules_version
from governance.enforcement.queries import RESTRICTING, blocks_read_as_off, current_proofs
from governance.models import Decision, EnforcementCount, EnforcementResult, EnforcementStatus, LevelDefault
from governance.resolution import in_force, named_by, naming, ranked, tools_named_by, with_decision
from inventory.models import Change, Installation, Laptop
from jobs.locks import lock_pipeline
from jobs.models import Job
from jobs.queue import enqueue
from jobs.wake_up import wake_pipeline
from tenants.bulk import insert

State = EnforcementResult.State

_BLOCK = Decision.Action.BLOCK


class _Ruled(NamedTuple):
    laptop_id: int
    decision_id: int | None
    tool_id: int
    action: str
    state: str
    can_run: bool


_COUNTED_BY = _Ruled._fields[2:]


def update_enforcement_statuses(laptop_ids: Collection[int]) -> None:
    """Call it under the pipeline's lock."""
    stored = {
        _Ruled(*row): pk
        for pk, *row in EnforcementStatus.objects.filter(laptop__in=laptop_ids).values_list("pk", *_Ruled._fields)
    }
    restrictions = in_force().filter(action__in=RESTRICTING)
    has_defaults, wanted = LevelDefault.objects.exists(), set[_Ruled]()
    if has_defaults or restrictions.exists():
        named = named_by(restrictions, "tool__")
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
    """After a decision has begun or ended, or without one after the defaults changed. Call it under the lock."""
    bump_rules_version()
    laptops = Laptop.objects.filter(retired_at=None)
    if decision:
        named = tools_named_by(decision)
        have_it = Installation.objects.filter(tool__in=named).values("laptop")
        had_it = Change.objects.filter(tool__in=named, action=Change.Action.REMOVED).values("laptop")
        laptops = laptops.filter(pk__in=have_it.union(had_it))
        laptops = laptops.filter(pk=decision.laptop_id) if decision.laptop_id else laptops
        laptops = laptops.filter(group=decision.group_id) if decision.group_id else laptops
    enqueue({Job.Stage.LAPTOP: laptops.values_list("pk", flat=True)})
    wake_pipeline()


def process_expired_decisions() -> None:
    for decision in Decision.objects.filter(ended_at=None, expiry_followed=False, expires_at__lte=timezone.now()):
        with transaction.atomic():
            lock_pipeline()
            Decision.objects.filter(pk=decision.pk).update(expiry_followed=True)
            enqueue_affected_laptops(decision)


def _on_installed(laptop_ids: Collection[int], may_be_ruled: Q) -> Iterator[_Ruled]:
    """A tool that is only switched off, with no rule to prove, is left out: it would be pending for ever."""
    rows = with_decision(Installation.objects.filter(may_be_ruled, laptop__in=laptop_ids))
    rulings = defaultdict(list)
    for laptop_id, tool_id, *ruling in rows.values_list("laptop", "tool", "decision", "decision_id", "enabled"):
        rulings[laptop_id, tool_id].append(ruling)
    proved, off_by_us = _pairs(EnforcementResult.objects.all(), laptop_ids), _pairs(blocks_read_as_off(), laptop_ids)
    states = defaultdict(list)
    for *key, state in current_proofs().filter(laptop__in=laptop_ids).values_list("laptop", "tool", "action", "state"):
        states[tuple(key)].append(state)

    for pair, each in rulings.items():
        actions, decision_ids, enabled = zip(*each, strict=True)
        action = next((action for action in RESTRICTING if action in actions), None)
        if action and (any(enabled) or pair in proved):
            state = min(states[*pair, action], key=State.values.index, default=State.PENDING)
            is_on = any(on or pair in off_by_us for ruled, _, on in each if ruled == _BLOCK)
            yield _Ruled(pair[0], decision_ids[0], pair[1], str(action), str(state), is_on and state != State.ENFORCED)


def _on_removed(laptop_ids: Collection[int]) -> Iterator[_Ruled]:
    """A laptop that has dropped the tool since the decision stays, as removed."""
    on_its_tool = naming(OuterRef("tool__kind"), OuterRef("tool__identity"), OuterRef("tool__digest"))
    winners = ranked(on_its_tool, laptop=OuterRef("laptop"), group=OuterRef("laptop__group"))
    still_there = Installation.objects.filter(laptop=OuterRef("laptop"), tool=OuterRef("tool"))
    removals = Change.objects.filter(
        ~Exists(still_there), laptop__in=laptop_ids, laptop__retired_at=None, action=Change.Action.REMOVED
    )
    rows = removals.filter(at__gte=Subquery(winners.values("created_at")[:1])).values_list(
        "laptop", Subquery(winners.values("pk")[:1]), "tool", Subquery(winners.values("action")[:1])
    )
    for laptop_id, decision_id, tool_id, action in rows:
        if action in RESTRICTING:
            yield _Ruled(laptop_id, decision_id, tool_id, action, State.REMOVED.value, can_run=False)


def _pairs(proofs: QuerySet[EnforcementResult], laptop_ids: Collection[int]) -> set[tuple[int, int]]:
    return set(proofs.filter(laptop__in=laptop_ids).values_list("laptop", "tool"))
