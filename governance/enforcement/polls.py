"""Answering a laptop's poll with the decisions that apply to it. What other laptops run is not its business.

Nearly all polls find nothing new, and one query can tell so without ranking any decision.
"""

import hashlib
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import msgspec
from django.db import OperationalError
from django.db.models import F, Min, QuerySet, Sum
from django.db.models.expressions import Combinable
from django.utils import timezone

import scanner
from governance.enforcement.holds import is_held
from governance.guardrails.approvals import guardrails_for, unapproved_extensions
from governance.models import Decision, LastPoll
from governance.resolution import blocks_on_removed_tools, winning_blocks, with_decision
from inventory.models import REPORTED_IDENTITY, Installation, Kind, Laptop
from scanner.decisions import BLOCK, InstallationRef, LaptopDecision, LaptopDecisions
from scanner.enforcement.names import tool_type_of
from tenants.bulk import insert

# These can be denied before they are installed. And Firefox uninstalls what is blocked, which must not lift the block.
_DENIED_AHEAD = (Kind.IDE_EXTENSION, Kind.BROWSER_EXTENSION)
DEFAULT_REASON = (
    "It has not been reviewed, and the company does this by default at the risk that it has on this laptop."
)
UNAPPROVED_REASON = "Only approved tools of this kind may run here, and this one has not been approved."
_NEVER = datetime.max.replace(tzinfo=UTC)
_OUTCOME_AND_ENTRY = ("decision", "decision_id", "user", "path", "name")

# An action and its decision's id. A default has no id, and an undecided entry has neither.
_Outcome = tuple[str | None, int | None]


def decisions_for_laptop(laptop: Laptop, link: str) -> LaptopDecisions:
    """Return a laptop's decisions, by the identities that it reports. `link` is its employee's page."""
    guardrails = guardrails_for(laptop)
    orders = _winners(laptop, REPORTED_IDENTITY, guardrails.approved_only)
    answer = LaptopDecisions(enforce=not is_held(laptop.group_id), link=link, orders=orders, guardrails=guardrails)
    return replace(answer, revision=hashlib.sha256(msgspec.json.encode(answer)).hexdigest()[:32])


def decisions_by_tool(laptop: Laptop) -> tuple[LaptopDecision, ...]:
    """Return the same decisions by the identities of the console's tools."""
    return _winners(laptop, F("tool__identity"), guardrails_for(laptop).approved_only)


def _winners(laptop: Laptop, identity: Combinable, approved_only: Collection[str]) -> tuple[LaptopDecision, ...]:
    """Return the winning decision, default or guardrail's block for each identity.

    One that wins for only some entries names those.
    """
    rows = with_decision(Installation.objects.filter(laptop=laptop)).order_by("key")
    entries: dict[tuple[str, str], dict[_Outcome, list[InstallationRef]]] = defaultdict(lambda: defaultdict(list))
    for kind, name, action, decision_id, *entry in rows.values_list("tool__kind", identity, *_OUTCOME_AND_ENTRY):
        entries[kind, name][action, decision_id].append(InstallationRef(*entry))

    whole = {(kind, name): pk for kind, name, pk in blocks_on_removed_tools(_DENIED_AHEAD, laptop)}
    unapproved = set(unapproved_extensions(approved_only, laptop=laptop)) - entries.keys()
    partly = []
    for tool, outcomes in entries.items():
        for (action, decision_id), only in outcomes.items():
            if decision_id and len(outcomes) == 1:
                whole[tool] = decision_id
            elif len(outcomes) == 1 and tool_type_of(*tool) in approved_only:
                unapproved.add(tool)
            elif action:
                partly.append((tool, action, decision_id or 0, tuple(only)))

    decisions = Decision.objects.in_bulk({*whole.values(), *(pk for _, _, pk, _ in partly if pk)})
    winners = {
        (each.kind, each.identity): each
        for each in winning_blocks(_DENIED_AHEAD, laptop=laptop.pk, group=laptop.group_id)
    } | {tool: decisions[pk] for tool, pk in whole.items()}

    def reason(kind: str, name: str, decision_id: int) -> str:
        if decision_id:
            return decisions[decision_id].reason
        return UNAPPROVED_REASON if tool_type_of(kind, name) in approved_only else DEFAULT_REASON

    return (
        *(LaptopDecision(kind, name, won.action, won.reason) for (kind, name), won in sorted(winners.items())),
        *(LaptopDecision(kind, name, BLOCK, UNAPPROVED_REASON) for kind, name in sorted(unapproved - winners.keys())),
        *(
            LaptopDecision(kind, name, action, reason(kind, name, pk), only)
            for (kind, name), action, pk, only in sorted(partly)
        ),
    )


def laptops_with_poll_state() -> QuerySet[Laptop]:
    """Annotate laptops with all that their decisions rest on, and with their last poll."""
    return Laptop.objects.annotate(
        rules_version=F("organisation__rules_version"),
        # Defaults go by scores, and each new score has a new id.
        scores=Sum("installations__configuration__evaluation"),
        last_stamp=F("last_poll__stamp"),
        last_ends_at=F("last_poll__ends_at"),
    ).only("group", "organisation", "report_digest")


def answer_poll(laptop: Any, link: str, since: str) -> LaptopDecisions | None:
    """Return a laptop's decisions, or None if it has them already, as the revision `since`.

    The laptop is one of `laptops_with_poll_state`, read beforehand, so any later change outdates the stored stamp.
    """
    if laptop.last_stamp == _stamp(laptop, link, since) and (laptop.last_ends_at or _NEVER) > timezone.now():
        return None
    ends_at = Decision.objects.in_force().aggregate(first=Min("expires_at"))["first"]
    decisions = decisions_for_laptop(laptop, link)
    row = {"laptop_id": laptop.pk, "stamp": _stamp(laptop, link, decisions.revision), "ends_at": ends_at}
    with suppress(OperationalError):  # it only saves work next time, and blocks must go out even on a full disk
        insert(LastPoll, [row], replace_on=["laptop_id"])
    return None if decisions.revision == since else decisions


def _stamp(laptop: Any, link: str, revision: str) -> str:
    inputs = (scanner.__version__, laptop.rules_version, laptop.report_digest, laptop.scores, laptop.group_id, link)
    return hashlib.sha256(ascii((inputs, revision)).encode()).hexdigest()
