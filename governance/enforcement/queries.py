"""Where each warning and block stands. `rulings` works that out, and this reads it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Case, F, Q, QuerySet, Sum, When

from governance.enforcement.holds import is_held
from governance.models import Decision, EnforcementCount, EnforcementResult, Hold, LaptopMode
from inventory.models import Installation, Laptop, Tool, bulky_laptop_fields
from scanner.enforcement.support import CHROMIUM_BROWSERS, support

State = EnforcementResult.State

RESTRICTING = (Decision.Action.BLOCK, Decision.Action.WARN)
# This scanner takes a block of ours in these clients for the laptop's own switch.
MISREADING_VERSION = "0.1.0"
MISREAD_CLIENTS = frozenset({"gemini-cli", "copilot-cli", *CHROMIUM_BROWSERS})

_WORST_STATE_FIRST = Case(*(When(state=state, then=rank) for rank, state in enumerate(State)))


@dataclass(frozen=True)
class ClientStatus:
    client: str
    state: str
    detail: str


@dataclass(frozen=True)
class EnforcementTotal:
    action: str
    by_state: dict[str, int]

    @property
    def laptop_count(self) -> int:
        """Of those that still have the tool."""
        return sum(self.by_state.values()) - self.by_state[State.REMOVED]


def restricted_laptops(tool: Tool) -> QuerySet[Any]:
    """Those on which it is warned about or blocked, worst first, with `action`, `decision_id` and `state`."""
    laptops = Laptop.objects.filter(enforcement_statuses__tool=tool).alias(
        state_rank=F("enforcement_statuses__state_rank")
    )
    shown = {name: F(f"enforcement_statuses__{name}") for name in ("action", "decision_id", "state")}
    return laptops.annotate(**shown).defer(*bulky_laptop_fields()).order_by("state_rank", "pk")


def totals(tool: Tool) -> list[EnforcementTotal]:
    counts = Counter[tuple[str, str]]()
    for action, state, laptops in EnforcementCount.objects.filter(tool=tool).values_list("action", "state", "laptops"):
        counts[action, state] += laptops
    each = (EnforcementTotal(action, {state.value: counts[action, state] for state in State}) for action in RESTRICTING)
    return [total for total in each if any(total.by_state.values())]


def with_client_statuses(tool: Tool, laptops: Iterable[Any]) -> list[Any]:
    """Gives each of some `restricted_laptops` its `clients`, in a fixed number of queries."""
    laptops = list(laptops)
    proved, clients = defaultdict(list), defaultdict[int, set[str]](set)
    for proof in current_proofs().filter(tool=tool, laptop__in=laptops).order_by(_WORST_STATE_FIRST, "client"):
        proved[proof.laptop_id, proof.action].append(ClientStatus(proof.client, proof.state, proof.detail))
    for laptop_id, names in tool.installations.filter(laptop__in=laptops).values_list("laptop", "clients"):
        clients[laptop_id].update(names or [""])
    enforcing = dict(LaptopMode.objects.filter(laptop__in=laptops).values_list("laptop", "enforcing"))
    held = set(Hold.objects.values_list("group", flat=True))
    for laptop in laptops:
        wait = _why_pending(enforcing.get(laptop.pk), is_held=bool(held & {None, laptop.group_id}))
        laptop.clients = proved[laptop.pk, laptop.action] or [
            _unproved(tool, laptop.action, laptop.os, client, wait) for client in sorted(clients[laptop.pk])
        ]
    return laptops


def attach_client_statuses(laptop: Laptop, installations: Iterable[Any]) -> None:
    """Gives each of some installations of one laptop, from `with_ruling`, its `statuses`: one a client, worst first.

    It has none unless it is warned about or blocked, nor for a client that has it switched off and proves nothing.
    """
    installations = list(installations)
    proofs = current_proofs().filter(laptop=laptop, tool__in=[each.tool_id for each in installations])
    proved = {(each.tool_id, each.action, each.client): each for each in proofs}
    enforcing = LaptopMode.objects.filter(laptop=laptop).values_list("enforcing", flat=True).first()
    wait = _why_pending(enforcing, is_held=is_held(laptop.group_id))
    for each in installations:
        statuses = list(_statuses(each, each.decision, laptop, proved, wait)) if each.decision in RESTRICTING else []
        each.statuses = sorted(statuses, key=lambda status: State.values.index(status.state))


def still_running() -> QuerySet[Any]:
    """Blocked tools that are switched on where no proof shows the block: `tool`, `name` and `laptop_count`."""
    by_tool: QuerySet[Any] = EnforcementCount.objects.filter(can_run=True).values(
        "tool", "tool__name", "tool__identity"
    )
    by_tool = by_tool.annotate(laptop_count=Sum("laptops"))
    return by_tool.order_by("-laptop_count", "tool")


def blocks_on_disk() -> QuerySet[EnforcementResult]:
    """Those that a laptop's last scan met, even if the client ignores them or a hold removed them just afterwards."""
    just_removed = Q(state=State.PENDING, laptop__mode__enforcing=True)
    on_disk = Q(state__in=(State.ENFORCED, State.OVERRIDDEN))
    return EnforcementResult.objects.filter(on_disk | just_removed, action=Decision.Action.BLOCK)


def blocks_read_as_off() -> QuerySet[EnforcementResult]:
    """Those for which a report may call the tool switched off, although its user has it on."""
    return blocks_on_disk().filter(laptop__scanner_version=MISREADING_VERSION, client__in=MISREAD_CLIENTS)


def current_proofs() -> QuerySet[EnforcementResult]:
    return EnforcementResult.objects.filter(laptop__mode__report_digest=F("laptop__report_digest"))


def _statuses(
    installation: Installation,
    action: str,
    laptop: Laptop,
    proved: dict[tuple[int, str, str], EnforcementResult],
    wait: str,
) -> Iterator[ClientStatus]:
    for client in installation.clients or [""]:
        if proof := proved.get((installation.tool_id, action, client)):
            yield ClientStatus(client, proof.state, proof.detail)
        elif client in installation.enabled_in if client else installation.enabled:
            yield _unproved(installation.tool, action, laptop.os, client, wait)


def _unproved(tool: Tool, action: str, os: str, client: str, wait: str) -> ClientStatus:
    means = support(tool.kind, client, os, action, tool.identity)
    return ClientStatus(
        client, State.PENDING, wait if means.enforceable else f"It will not be enforceable. {means.detail}"
    )


def _why_pending(enforcing: bool | None, *, is_held: bool) -> str:
    if is_held:
        return "An admin holds this laptop at observe."
    if enforcing is False:
        return "Its scanner runs without --enforce."
    return "The laptop has sent no proof of this yet."
