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


class ClientTotal(NamedTuple):
    """How many laptops give one result for a guardrail in one client."""

    client: str
    state: str
    detail: str
    laptop_count: int


def guarded_laptops(name: str, modes: GuardrailModes) -> QuerySet[Any]:
    """List the laptops that are to enforce a guardrail, worst first, each with its `state`."""
    worst = FilteredRelation(
        "guardrail_results", condition=Q(guardrail_results__guardrail=name, guardrail_results__is_worst=True)
    )
    reported = Case(When(mode__report_digest=F("report_digest"), then="worst__state"))
    unreported = Case(When(OLD_SCANNER, then=Value(State.NOT_ENFORCEABLE.value)), default=Value(State.PENDING.value))
    laptops = Laptop.objects.in_service().filter(modes.where_enforced(name)).defer(*bulky_laptop_fields())
    with_state = laptops.alias(worst=worst).annotate(state=Coalesce(reported, unreported, output_field=TextField()))
    return with_state.order_by(WORST_STATE_FIRST, "pk")


def count_by_state(name: str, modes: GuardrailModes) -> dict[str, int]:
    counts = dict(guarded_laptops(name, modes).order_by().values_list("state").annotate(Count("pk")))
    return {state.value: counts.get(state, 0) for state in STATES}


def client_totals(name: str, modes: GuardrailModes) -> list[ClientTotal]:
    """Count a guardrail's results by what they say, worst first. Scanners that are too old count as one result."""
    laptops = Laptop.objects.in_service().filter(modes.where_enforced(name))
    results = GuardrailResult.objects.current().filter(guardrail=name, laptop__in=laptops)
    rows = results.values_list("client", "state", "detail").annotate(laptop_count=Count("laptop"))
    totals = [ClientTotal(*row) for row in rows.order_by(WORST_STATE_FIRST, "-laptop_count", "client", "detail")[:50]]
    too_old = laptops.filter(OLD_SCANNER).count()
    return [ClientTotal("", State.NOT_ENFORCEABLE, TOO_OLD, too_old), *totals] if too_old else totals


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
