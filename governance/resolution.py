"""Which decision wins. The rule stands once, in SQL, so that pages, totals and laptops cannot disagree."""

from collections.abc import Collection
from typing import Any

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Subquery, TextField, Value, When
from django.db.models.functions import Coalesce, Left, Length
from django.db.models.lookups import Exact
from django.utils import timezone

from governance.models import Decision, LevelDefault
from inventory.models import Change, Installation, Laptop, Tool
from scoring.levels import SCORE_RANGES, Level
from tenants.models import Group

_WINNER_FIRST = (
    "-overrides",
    F("laptop").desc(nulls_last=True),
    F("group").desc(nulls_last=True),
    "is_prefix",
    Length("identity").desc(),
    "-pk",
)


def in_force() -> QuerySet[Decision]:
    return Decision.objects.filter(Q(expires_at=None) | Q(expires_at__gt=timezone.now()), ended_at=None)


def naming(kind: Any, identity: Any, digest: Any) -> Q:
    """Decisions on a tool, exact or by prefix. Each argument is a value or an `OuterRef`."""
    return Q(tool_digest=digest) | _by_prefix(kind, identity)


def ranked(decisions: Q, *, laptop: Any = None, group: Any = None) -> QuerySet[Decision]:
    """Those in force for a laptop in a group, or else for the company as a whole. The first wins."""
    scope = Q(laptop=None, group=None)
    scope |= Q() if laptop is None else Q(laptop=laptop)
    scope |= Q() if group is None else Q(group=group)
    return in_force().filter(decisions, scope).order_by(*_WINNER_FIRST)


def with_company_decision(tools: QuerySet[Tool]) -> QuerySet[Tool]:
    winners = ranked(naming(OuterRef("kind"), OuterRef("identity"), OuterRef("digest")))
    return tools.annotate(decision=_of_winner(winners, "action", ""))


def named_by(decisions: QuerySet[Decision], path: str = "") -> Q:
    """Tools, or rows that lead to one by `path`. Ranking decisions costs far more, so narrow by this first."""
    named = Q((f"{path}digest__in", decisions.values("tool_digest")))
    if not decisions.filter(is_prefix=True).exists():
        return named
    return named | Q(Exists(decisions.filter(_by_prefix(OuterRef(f"{path}kind"), OuterRef(f"{path}identity")))))


def decided_tools(tools: QuerySet[Tool]) -> QuerySet[Tool]:
    """Those that a decision in force names, in any scope."""
    return tools.filter(named_by(in_force()))


def with_decision(installations: QuerySet[Installation]) -> QuerySet[Any]:
    """Adds `decision_id`, null for a default, and `decision`: the action that holds, or null."""
    on_its_tool = naming(OuterRef("tool__kind"), OuterRef("tool__identity"), OuterRef("tool__digest"))
    winners = ranked(on_its_tool, laptop=OuterRef("laptop"), group=OuterRef("laptop__group"))
    defaults = (
        When(last_score__range=SCORE_RANGES[Level(each.level)], then=Value(each.action))
        for each in LevelDefault.objects.all()
    )
    return installations.alias(last_score=_last_score()).annotate(
        decision_id=_of_winner(winners, "pk", "tool__"),
        decision=Coalesce(_of_winner(winners, "action", "tool__"), Case(*defaults), output_field=TextField()),
    )


def tools_named_by(decision: Decision) -> QuerySet[Tool]:
    if not decision.is_prefix:
        return Tool.objects.filter(digest=decision.tool_digest)
    return Tool.objects.alias(start=Left("identity", len(decision.identity))).filter(
        kind=decision.kind, start=decision.identity
    )


def winning_blocks(kinds: Collection[str], *, laptop: int | None = None, group: int | None = None) -> list[Decision]:
    """For each identity that a block names outright and that is blocked there, installed or not, the winning block."""
    on_the_same = naming(OuterRef("kind"), OuterRef("identity"), OuterRef("tool_digest"))
    winner = Subquery(ranked(on_the_same, laptop=laptop, group=group).values("action")[:1])
    blocks = ranked(Q(kind__in=kinds, action=Decision.Action.BLOCK, is_prefix=False), laptop=laptop, group=group)
    by_tool = {each.tool_digest: each for each in blocks.alias(won=winner).filter(won=Decision.Action.BLOCK).reverse()}
    return list(by_tool.values())


def blocks_on_dropped(kinds: Collection[str], laptop: Laptop) -> QuerySet[Any]:
    """The kind, identity and winning block's id of each tool that the laptop has ever dropped and is blocked there."""
    on_it = naming(OuterRef("kind"), OuterRef("identity"), OuterRef("digest"))
    winners = ranked(on_it, laptop=laptop.pk, group=laptop.group_id)
    dropped = Change.objects.filter(laptop=laptop, action=Change.Action.REMOVED).values("tool")
    return (
        Tool.objects.alias(won=Subquery(winners.values("action")[:1]))
        .filter(kind__in=kinds, pk__in=dropped, won=Decision.Action.BLOCK)
        .values_list("kind", "identity", Subquery(winners.values("pk")[:1]))
    )


def blocked_identities(kinds: Collection[str], group: Group | None) -> list[tuple[str, str]]:
    """For a group or the company: those named outright, and those under a prefix that a laptop has ever had."""
    group_id = group.pk if group else None
    winners = ranked(naming(OuterRef("kind"), OuterRef("identity"), OuterRef("digest")), group=group_id)
    seen = Tool.objects.alias(won=Subquery(winners.values("action")[:1])).filter(
        kind__in=kinds, won=Decision.Action.BLOCK
    )
    named = {(each.kind, each.identity) for each in winning_blocks(kinds, group=group_id)}
    return sorted(named | set(seen.values_list("kind", "identity")))


def _by_prefix(kind: Any, identity: Any) -> Q:
    # Not `startswith`, which ignores case on SQLite.
    begins_it = Exact(F("identity"), Left(_expression(identity), Length("identity"), output_field=TextField()))
    return Q(begins_it, tool_digest="", kind=kind)


def _of_winner(winners: QuerySet[Decision], field: str, path: str) -> Case:
    """Most tools have no decision. Two sets, built once for the query, spare those the ranking."""
    by_name = Q((f"{path}digest__in", in_force().values("tool_digest")))
    by_prefix = Q((f"{path}kind__in", in_force().filter(is_prefix=True).values("kind")))
    return Case(When(by_name | by_prefix, then=Subquery(winners.values(field)[:1])))


def _last_score() -> Case:
    """A changed entry keeps its earlier score until it is judged, or each edit would lift a default for a while."""
    changes = Change.objects.filter(laptop=OuterRef("laptop"), tool=OuterRef("tool"), before__evaluation__isnull=False)
    earlier = Subquery(changes.order_by("-pk").values("before__evaluation__score")[:1])
    return Case(When(configuration__evaluation=None, then=earlier), default=F("configuration__evaluation__score"))


def _expression(text: Any) -> Any:
    return Value(text) if isinstance(text, str) else text
