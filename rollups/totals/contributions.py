"""What one laptop adds to the totals of its tools, its failed policies and its group.

Totals change by the difference between a laptop's last share and its new one, so no change reads another laptop.

Counts by some key, stored as text. A total is kept as one, so that a change can be added to it.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from inventory.models import Installation, Laptop
from policies.findings import policy_ids_in, signature_of
from policies.models import Policy
from rollups.models import GroupTotal, LaptopContribution
from scoring.tool_risk import score_without_each, tool_risk
from tenants.bulk import insert


class ToolUse(Struct, frozen=True, array_like=True):
    """How one laptop has one tool. What is switched off adds no score and no failure."""

    labels: tuple[str, ...]
    clients: tuple[str, ...]
    enabled: bool
    # It was not wholly read, or not wholly judged.
    in_doubt: bool
    score: Decimal | None = None
    recommends_block: bool = False
    signature: str = ""

    def __or__(self, other: "ToolUse") -> "ToolUse":
        return ToolUse(
            tuple(sorted({*self.labels, *other.labels})),
            tuple(sorted({*self.clients, *other.clients})),
            self.enabled or other.enabled,
            self.in_doubt or other.in_doubt,
            max(filter(None, (self.score, other.score)), default=None),
            self.recommends_block or other.recommends_block,
            signature_of(policy_ids_in(self.signature) | policy_ids_in(other.signature)),
        )


def clients_of(holdings: Iterable[ToolUse]) -> list[str]:
    return sorted({client for holding in holdings for client in holding.clients})


class LaptopScore(Struct, frozen=True, array_like=True):
    """How one laptop counts in its group."""

    score: Decimal | None
    recommends_block: bool
    incomplete: bool


class Contribution(Struct, frozen=True, array_like=True):
    group_id: int
    standing: LaptopScore
    # By the id of each policy that it fails: its score without that one.
    failures: dict[int, Decimal | None]
    holdings: dict[int, ToolUse]


class ContributionChange(NamedTuple):
    """A laptop that is new has no share before, and a retired one none after."""

    before: Contribution | None
    after: Contribution | None

    def signed(self) -> Iterator[tuple[Contribution, int]]:
        return ((share, sign) for share, sign in zip(self, (-1, 1), strict=True) if share)


class _PolicyScore(NamedTuple):
    pk: int
    key: str
    group: str
    score: Decimal
    recommends_block: bool


def stored_contributions(laptop_ids: Collection[int]) -> dict[int, Contribution]:
    rows = LaptopContribution.objects.filter(laptop__in=laptop_ids).values_list("laptop", "content")
    return {pk: msgspec.json.decode(content, type=Contribution) for pk, content in rows}


def store_contributions(moves: Mapping[int, ContributionChange]) -> None:
    LaptopContribution.objects.filter(laptop__in=[pk for pk, move in moves.items() if not move.after]).delete()
    contents = {pk: msgspec.json.encode(move.after).decode() for pk, move in moves.items() if move.after}
    insert(
        LaptopContribution,
        ({"laptop_id": pk, "content": each} for pk, each in contents.items()),
        replace_on=["laptop_id"],
    )


def contributions_of(laptops: Collection[Laptop], before: Mapping[int, Contribution]) -> dict[int, Contribution]:
    rules = {row[0]: _PolicyScore(*row) for row in Policy.objects.values_list(*_PolicyScore._fields)}
    holdings, unjudged = _holdings(laptops)
    with_problems = Laptop.objects.filter(pk__in=[each.pk for each in laptops]).exclude(problems=[])
    unread = set(with_problems.values_list("pk", flat=True))
    return {
        each.pk: _contribution(
            each, holdings[each.pk], unjudged[each.pk], before.get(each.pk), rules, each.pk in unread
        )
        for each in laptops
    }


def _holdings(laptops: Iterable[Laptop]) -> tuple[dict[int, dict[int, ToolUse]], dict[int, set[int]]]:
    """By laptop and tool; and for each laptop, its tools that have a configuration which is still unevaluated."""
    judged = (f"configuration__evaluation__{name}" for name in ("conclusive", "score", "recommends_block", "failed"))
    rows = Installation.objects.filter(laptop__in=laptops).values_list(
        "laptop", "tool", "name", "clients", "enabled", "stale", *judged
    )
    holdings, unjudged = defaultdict[int, dict[int, ToolUse]](dict), defaultdict(set)
    for laptop_id, tool_id, label, clients, enabled, stale, conclusive, *risk in rows:
        if conclusive is None:
            unjudged[laptop_id].add(tool_id)
        holding = ToolUse(
            (label,),
            tuple(clients),
            enabled,
            stale or not conclusive,
            *(risk if enabled and conclusive is not None else ()),
        )
        its = holdings[laptop_id]
        its[tool_id] = its[tool_id] | holding if tool_id in its else holding
    return holdings, unjudged


def _contribution(
    laptop: Laptop,
    holdings: dict[int, ToolUse],
    unjudged: set[int],
    before: Contribution | None,
    rules: Mapping[int, _PolicyScore],
    has_problems: bool,
) -> Contribution:
    failed_ids = {pk for holding in holdings.values() if holding.signature for pk in policy_ids_in(holding.signature)}
    if unjudged and before:
        # Not yet judged is not passed: what it failed before stands.
        failed_ids.update(before.failures)
        for tool_id in unjudged & before.holdings.keys():
            now = holdings[tool_id]
            if now.enabled:
                holdings[tool_id] |= replace(before.holdings[tool_id], labels=now.labels, clients=now.clients)
    failed = [rules[pk] for pk in failed_ids & rules.keys()]
    in_doubt = any(holding.in_doubt for holding in holdings.values())
    standing = LaptopScore(
        tool_risk(failed).score,
        recommends_block=any(rule.recommends_block for rule in failed),
        incomplete=has_problems or in_doubt or not laptop.has_reported,
    )
    failures = {rule.pk: score for rule, score in score_without_each(failed)}
    return Contribution(laptop.group_id or GroupTotal.NO_GROUP, standing, failures, holdings)


K = TypeVar("K")


class TallyFormat(Generic[K]):
    def __init__(self, key_type: Any) -> None:
        self._decoder = msgspec.json.Decoder(list[tuple[key_type, int]])

    def read(self, text: str | None, plus: Mapping[K, int] | None = None) -> Counter[K]:
        """Keys whose count has come to nothing are left out."""
        tally = Counter[K](dict(self._decoder.decode(text or "[]")))
        for key, change in (plus or {}).items():
            tally[key] += change
            if not tally[key]:
                del tally[key]
        return tally

    def write(self, tally: Mapping[K, int]) -> str:
        return msgspec.json.encode(list(tally.items())).decode()
