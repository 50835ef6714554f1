"""How far each guardrail is enforced, by laptop and in all. Only a laptop's enforcement report makes it enforced."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db.models import Case, Count, F, FilteredRelation, Q, QuerySet, TextField, Value, When
from django.db.models.functions import Coalesce

from governance.enforcement.queries import WORST_STATE_FIRST, ClientStatus, State, why_pending
from governance.models import GuardrailResult, Hold
from governance.models.guardrails import GuardrailModes
from inventory.models import Laptop, bulky_laptop_fields

STATES = [state for state in State if state != State.REMOVED]
# The scanners that report the first revision of the facts know no guardrail.
OLD_SCANNER = Q(facts_revision=1) & ~Q(report_digest="")
TOO_OLD = "Its scanner is too old to apply guardrails."
# Details come from laptops, and so can all differ.
_MOST_TOTALS = 50


class ClientTotal(NamedTuple):
    """How many laptops give one result for a guardrail in one client."""

    client: str
    state: str
    detail: str
    laptop_count: int


def guarded_laptops(name: str, modes: GuardrailModes) -> QuerySet[Any]:
    """List the laptops that are to enforce a guardrail, worst first, each with its `state`."""
    laptops = Laptop.objects.in_service().filter(modes.where_enforced(name)).defer(*bulky_laptop_fields())
    return _with_state(name, laptops).order_by(WORST_STATE_FIRST, "pk")


def count_by_state(name: str, laptops: QuerySet[Laptop]) -> dict[str, int]:
    """Count some laptops that are to enforce a guardrail by their state, worst first."""
    counts = dict(_with_state(name, laptops).values_list("state").annotate(Count("pk")))
    return {state.value: counts.get(state, 0) for state in STATES}


def client_totals(name: str, laptops: QuerySet[Laptop]) -> list[ClientTotal]:
    """Count some laptops' results for a guardrail by what they say, worst first."""
    results = GuardrailResult.objects.current().filter(guardrail=name, laptop__in=laptops)
    rows = results.values_list("client", "state", "detail").annotate(laptop_count=Count("laptop"))
    commonest = rows.order_by(WORST_STATE_FIRST, "-laptop_count", "client", "detail")[:_MOST_TOTALS]
    return [ClientTotal(*row) for row in commonest]


def count_scanners(laptops: QuerySet[Laptop]) -> dict[str, int]:
    """Count some laptops: those whose scanner is `too_old` for guardrails, and others that only `report`."""
    reporting = ~OLD_SCANNER & ~Q(mode__enforcing=True)
    return laptops.aggregate(too_old=Count("pk", filter=OLD_SCANNER), report=Count("pk", filter=reporting))


def with_client_statuses(name: str, laptops: Iterable[Any]) -> list[Any]:
    """Set `clients` on some `guarded_laptops`, in a fixed number of queries."""
    laptops = list(laptops)
    results = GuardrailResult.objects.current().filter(guardrail=name, laptop__in=laptops)
    reported = defaultdict(list)
    for result in results.order_by(WORST_STATE_FIRST, "client"):
        reported[result.laptop_id].append(ClientStatus(result.client, result.state, result.detail))
    enforcing = dict(Laptop.objects.filter(pk__in=[each.pk for each in laptops]).values_list("pk", "mode__enforcing"))
    held = set(Hold.objects.values_list("group", flat=True))
    for laptop in laptops:
        pending = why_pending(enforcing[laptop.pk], is_held=bool(held & {None, laptop.group_id}))
        unreported = ClientStatus("", laptop.state, pending if laptop.state == State.PENDING else TOO_OLD)
        laptop.clients = reported[laptop.pk] or [unreported]
    return laptops


def _with_state(name: str, laptops: QuerySet[Laptop]) -> QuerySet[Any]:
    is_worst = Q(guardrail_results__guardrail=name, guardrail_results__is_worst=True)
    reported = Case(When(mode__report_digest=F("report_digest"), then="worst__state"))
    unreported = Case(When(OLD_SCANNER, then=Value(State.NOT_ENFORCEABLE.value)), default=Value(State.PENDING.value))
    joined = laptops.alias(worst=FilteredRelation("guardrail_results", condition=is_worst))
    return joined.annotate(state=Coalesce(reported, unreported, output_field=TextField()))
