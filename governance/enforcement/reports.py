"""Storing a laptop's enforcement report. It speaks for that laptop alone, and only of tools that it has reported."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator

import msgspec
from django.db import transaction

from governance.models import EnforcementResult, GuardrailResult, LaptopMode
from governance.models.guardrails import GUARDRAILS
from governance.resolution import with_decision
from inventory.models import REPORTED_IDENTITY, Laptop
from inventory.report_reader import InvalidReport, clean_label
from jobs.models import Job
from jobs.queue import enqueue
from jobs.wake_up import wake_pipeline
from scanner import decisions

_STATES = (decisions.PENDING, decisions.ENFORCED, decisions.OVERRIDDEN, decisions.NOT_ENFORCEABLE)


@transaction.atomic
def store_enforcement_report(laptop_id: int, body: bytes) -> int:
    """Replace a laptop's enforcement results, and return how many there are."""
    laptop = Laptop.objects.select_for_update(no_key=True).only("report_digest").get(pk=laptop_id)
    # The same results are about another tool once its namesake is the one that is restricted.
    restricted = list(laptop.enforcement_statuses.order_by("tool").values_list("tool", "action"))
    digest = hashlib.sha256(body + ascii(restricted).encode()).hexdigest()
    digests = {"report_digest": laptop.report_digest, "proofs_digest": digest}
    if not LaptopMode.objects.filter(laptop=laptop, **digests).exists():
        report = _parse(body)
        LaptopMode.objects.update_or_create(laptop=laptop, defaults=digests | {"enforcing": report.enforcing})
        laptop.enforcement_results.all().delete()
        EnforcementResult.objects.bulk_create(_rows(laptop, report.proofs))
        laptop.guardrail_results.all().delete()
        GuardrailResult.objects.bulk_create(_guardrail_rows(laptop, report.guardrails))
        if restricted or report.proofs:
            enqueue({Job.Stage.LAPTOP: [laptop.pk]})
            wake_pipeline()
    return laptop.enforcement_results.count()


def _parse(body: bytes) -> decisions.EnforcementReport:
    try:
        report = msgspec.json.decode(body, type=decisions.EnforcementReport)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InvalidReport(f"The enforcement report is malformed: {error}.") from None
    if (count := max(len(report.proofs), len(report.guardrails))) > decisions.MAX_ENFORCEMENT_RESULTS:
        raise InvalidReport(
            f"There are {count:,} enforcement results; the limit is {decisions.MAX_ENFORCEMENT_RESULTS:,}."
        )
    if any(each.state not in _STATES for each in report.guardrails):
        raise InvalidReport(f"A guardrail's state must be one of {', '.join(_STATES)}.")
    for each in report.proofs:
        if each.state not in _STATES or each.action not in (decisions.WARN, decisions.BLOCK):
            raise InvalidReport(f"A result's action must be warn or block, and its state one of {', '.join(_STATES)}.")
    return report


def _rows(laptop: Laptop, results: tuple[decisions.EnforcementResult, ...]) -> list[EnforcementResult]:
    installed = defaultdict(list)
    rows = with_decision(laptop.installations.all()).annotate(reported_as=REPORTED_IDENTITY)
    for row in rows.values_list("tool__kind", "reported_as", "tool_id", "decision", "clients", named=True):
        installed[row.tool__kind, row.reported_as].append(row)

    def tool_ids(result: decisions.EnforcementResult) -> set[int]:
        """Return the tools that a result is about. Several repositories' can be reported under one identity."""
        namesakes = installed[result.kind, result.identity]
        in_client = [each for each in namesakes if result.client in each.clients] or namesakes
        decided = [each for each in in_client if each.decision == result.action] or in_client
        return {each.tool_id for each in decided}

    return [
        EnforcementResult(
            laptop=laptop,
            tool_id=tool_id,
            action=each.action,
            client=clean_label(each.client),
            state=each.state,
            detail=clean_label(each.detail),
        )
        for each in dict.fromkeys(results)
        for tool_id in sorted(tool_ids(each))
    ]


def _guardrail_rows(laptop: Laptop, results: tuple[decisions.GuardrailResult, ...]) -> Iterator[GuardrailResult]:
    worst_first = sorted(dict.fromkeys(results), key=lambda each: EnforcementResult.State.values.index(each.state))
    for name in GUARDRAILS:
        for rank, each in enumerate(each for each in worst_first if each.guardrail == name):
            client, detail = clean_label(each.client), clean_label(each.detail)
            yield GuardrailResult(
                laptop=laptop, guardrail=name, client=client, state=each.state, detail=detail, is_worst=rank == 0
            )
