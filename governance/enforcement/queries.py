"""Enforcement status as pages and the API show it: by tool, by laptop and by client. `statuses` computes it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Case, F, QuerySet, When

from governance.enforcement.holds import is_held
from governance.models import Decision, EnforcementCount, EnforcementResult, Hold, LaptopMode
from inventory.models import Installation, Laptop, Tool, bulky_laptop_fields
from scanner.enforcement.support import support

State = EnforcementResult.State

RESTRICTING = (Decision.Action.BLOCK, Decision.Action.WARN)

WORST_STATE_FIRST = Case(*(When(state=state, then=rank) for rank, state in enumerate(State)))


@dataclass(frozen=True)
class ClientStatus:
    """How far a warning or block is enforced in one client of one laptop, and how or why not."""

    client: str
    state: str
    detail: str


@dataclass(frozen=True)
class EnforcementTotal:
    """A tool's laptops under one action, counted by enforcement state."""

    action: str
    by_state: dict[str, int]

    @property
    def laptop_count(self) -> int:
        """Count the laptops that still have the tool."""
        return sum(self.by_state.values()) - self.by_state[State.REMOVED]


def restricted_laptops(tool: Tool) -> QuerySet[Any]:
    """List the laptops that warn about or block a tool, worst first, with `action`, `decision_id` and `state`."""
    laptops = Laptop.objects.filter(enforcement_statuses__tool=tool).alias(
        state_rank=F("enforcement_statuses__state_rank")
    )
    shown = {name: F(f"enforcement_statuses__{name}") for name in ("action", "decision_id", "state")}
    return laptops.annotate(**shown).defer(*bulky_laptop_fields()).order_by("state_rank", "pk")


def totals(tool: Tool) -> list[EnforcementTotal]:
    """Count a tool's blocks and its warnings by enforcement state."""
    counts = Counter[tuple[str, str]]()
    for action, state, laptops in EnforcementCount.objects.filter(tool=tool).values_list("action", "state", "laptops"):
        counts[action, state] += laptops
    each = (EnforcementTotal(action, {state.value: counts[action, state] for state in State}) for action in RESTRICTING)
    return [total for total in each if any(total.by_state.values())]


def with_client_statuses(tool: Tool, laptops: Iterable[Any]) -> list[Any]:
    """Set `clients` on some of a tool's `restricted_laptops`, in a fixed number of queries."""
    laptops = list(laptops)
    reported, clients = defaultdict(list), defaultdict[int, set[str]](set)
    for result in (
        EnforcementResult.objects.current().filter(tool=tool, laptop__in=laptops).order_by(WORST_STATE_FIRST, "client")
    ):
        reported[result.laptop_id, result.action].append(ClientStatus(result.client, result.state, result.detail))
    for laptop_id, names in tool.installations.filter(laptop__in=laptops).values_list("laptop", "clients"):
        clients[laptop_id].update(names or [""])
    enforcing = dict(LaptopMode.objects.filter(laptop__in=laptops).values_list("laptop", "enforcing"))
    held = set(Hold.objects.values_list("group", flat=True))
    for laptop in laptops:
        pending = why_pending(enforcing.get(laptop.pk), is_held=bool(held & {None, laptop.group_id}))
        laptop.clients = reported[laptop.pk, laptop.action] or [
            _unreported(tool, laptop.action, laptop.os, client, pending) for client in sorted(clients[laptop.pk])
        ]
    return laptops


def attach_client_statuses(laptop: Laptop, installations: Iterable[Any]) -> None:
    """Set `statuses`, one a client and worst first, on some of a laptop's installations from `with_decision`.

    An installation has none unless it is warned about or blocked, nor for a client that has it switched off and sent no
    result.
    """
    installations = list(installations)
    results = EnforcementResult.objects.current().filter(
        laptop=laptop, tool__in=[each.tool_id for each in installations]
    )
    reported = {(each.tool_id, each.action, each.client): each for each in results}
    enforcing = LaptopMode.objects.filter(laptop=laptop).values_list("enforcing", flat=True).first()
    pending = why_pending(enforcing, is_held=is_held(laptop.group_id))
    for each in installations:
        statuses = (
            list(_statuses(each, each.decision, laptop, reported, pending)) if each.decision in RESTRICTING else []
        )
        each.statuses = sorted(statuses, key=lambda status: State.values.index(status.state))


def _statuses(
    installation: Installation,
    action: str,
    laptop: Laptop,
    reported: dict[tuple[int, str, str], EnforcementResult],
    pending: str,
) -> Iterator[ClientStatus]:
    for client in installation.clients or [""]:
        if result := reported.get((installation.tool_id, action, client)):
            yield ClientStatus(client, result.state, result.detail)
        elif client in installation.enabled_in if client else installation.enabled:
            yield _unreported(installation.tool, action, laptop.os, client, pending)


def _unreported(tool: Tool, action: str, os: str, client: str, pending: str) -> ClientStatus:
    means = support(tool.kind, client, os, action, tool.identity)
    return ClientStatus(
        client, State.PENDING, pending if means.enforceable else f"It will not be enforceable. {means.detail}"
    )


def why_pending(enforcing: bool | None, *, is_held: bool) -> str:
    if is_held:
        return "An admin holds this laptop at observe."
    if enforcing is False:
        return "Its scanner runs without --enforce."
    return "The laptop has not reported on this yet."
