"""Each tool's score, laptop counts, failed policies and commonest name."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal
from typing import Any

from django.utils import timezone

from inventory.models import Tool
from policies.findings import policy_ids_in
from policies.models import Policy
from rollups.models import UNSCORED, ToolFailure, ToolRisk, level_name, rank_columns
from rollups.search_index import index_labels
from rollups.totals.contributions import ContributionChange, TallyFormat, ToolUse, clients_of
from scoring.levels import Level
from tenants.bulk import RowValues, insert
from tenants.events import EventType
from tenants.models import Event

TOOL_USES = TallyFormat[ToolUse](ToolUse)

_ALARMING = (Level.HIGH, Level.CRITICAL)


def update_tool_totals(changes: Iterable[ContributionChange], announced: Collection[int]) -> Counter[int]:
    """Update the tools' totals, and return by how much each policy's count of tools has changed."""
    differences = _differences(changes)
    fields = ("pk", "kind", "name", "identity", "risk__holdings", "risk__score", "risk__recommends_block")
    tools = list(Tool.objects.filter(pk__in=differences).values_list(*fields, named=True))
    before = {tool.pk: _failures(TOOL_USES.read(tool.risk__holdings)) for tool in tools}
    tallies = {tool.pk: TOOL_USES.read(tool.risk__holdings, plus=differences[tool.pk]) for tool in tools}
    risks = {tool.pk: _risk(tool, tallies[tool.pk]) for tool in tools if tallies[tool.pk]}

    ToolRisk.objects.filter(tool__in=tallies.keys() - risks.keys()).delete()
    insert(ToolRisk, risks.values(), replace_on=["tool_id"])
    risen = (tool for tool in tools if tool.pk in announced and _has_risen(tool, risks[tool.pk]))
    insert(Event, (_raised(tool, risks[tool.pk]) for tool in risen))
    index_labels((tool.pk, label) for tool in tools for label in _labels_gained(differences[tool.pk]) - {tool.name})
    for tool in tools:
        _name_by_commonest_label(tool, tallies[tool.pk])
    return _store_failures(before, {pk: _failures(tally) for pk, tally in tallies.items()})


def _differences(changes: Iterable[ContributionChange]) -> dict[int, dict[ToolUse, int]]:
    differences = defaultdict[int, Counter[ToolUse]](Counter)
    for change in changes:
        for contribution, sign in change.signed():
            for tool_id, use in contribution.tool_uses.items():
                differences[tool_id][use] += sign
    return {pk: difference for pk, difference in differences.items() if any(difference.values())}


def _risk(tool: Any, tally: Mapping[ToolUse, int]) -> RowValues:
    counts = dict.fromkeys(("laptop_count", "switched_off_count", "incomplete_count", *map(str, Level), UNSCORED), 0)
    for use, laptops in tally.items():
        counts["incomplete_count"] += use.incomplete * laptops
        for name in ("laptop_count", level_name(use.score)) if use.enabled else ("switched_off_count",):
            counts[name] += laptops
    worst = max((each.score for each in tally if each.score is not None), default=None)
    rank = rank_columns(worst, any(each.recommends_block for each in tally))
    return {
        "tool_id": tool.pk,
        "kind": tool.kind,
        "holdings": TOOL_USES.write(tally),
        "clients": clients_of(tally),
        **rank,
        **counts,
    }


def _failures(tally: Mapping[ToolUse, int]) -> dict[int, int]:
    """Count the laptops that fail each policy."""
    failures = defaultdict[int, int](int)
    for use, laptops in tally.items():
        for policy_id in policy_ids_in(use.signature):
            failures[policy_id] += laptops
    return failures


def _store_failures(before: Mapping[int, dict[int, int]], after: Mapping[int, dict[int, int]]) -> Counter[int]:
    changed = [pk for pk in after if after[pk] != before[pk]]
    kept = set(Policy.objects.values_list("pk", flat=True)) if changed else set()
    ToolFailure.objects.filter(tool__in=[pk for pk in changed if before[pk]]).delete()
    rows = (
        {"tool_id": pk, "policy_id": policy_id, "laptop_count": laptops}
        for pk in changed
        for policy_id, laptops in after[pk].items()
        if policy_id in kept
    )
    insert(ToolFailure, rows)
    gained = Counter(policy_id for pk in changed for policy_id in after[pk])
    gained.subtract(policy_id for pk in changed for policy_id in before[pk])
    return gained


def _labels_gained(difference: Mapping[ToolUse, int]) -> set[str]:
    return {label for use, laptops in difference.items() if laptops > 0 for label in use.labels}


def _name_by_commonest_label(tool: Any, tally: Mapping[ToolUse, int]) -> None:
    labels = defaultdict[str, int](int)
    for use, laptops in tally.items():
        for label in use.labels:
            labels[label] += laptops
    name = min(labels, key=lambda label: (-labels[label], label), default=tool.name)
    if name != tool.name:
        Tool.objects.filter(pk=tool.pk).update(name=name)
        index_labels([(tool.pk, tool.name)])


def _has_risen(tool: Any, risk: RowValues) -> bool:
    reached = risk["level_name"] in _ALARMING and risk["level_name"] != level_name(tool.risk__score)
    newly_to_block = risk["recommends_block"] and not tool.risk__recommends_block
    return bool(newly_to_block or (reached and risk["score"] > (tool.risk__score or 0)))


def _raised(tool: Any, risk: RowValues) -> RowValues:
    details = {
        "tool": tool.pk,
        **_described(risk["score"], risk["recommends_block"]),
        "laptop_count": risk["laptop_count"],
        "before": _described(tool.risk__score, bool(tool.risk__recommends_block)),
    }
    subject = f"{tool.name} ({tool.identity})"
    kind = EventType.TOOL_RISK_RAISED
    return {"at": timezone.now(), "kind": kind, "actor": "", "subject": subject, "details": details}


def _described(score: Decimal | None, recommends_block: bool) -> dict[str, object]:
    if score is None:
        return {"score": None, "level": None, "recommends_block": recommends_block}
    return {"score": float(score), "level": level_name(score), "recommends_block": recommends_block}
