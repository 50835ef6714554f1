"""The winning decision for tools and installations. `DecisionQuerySet.ranked` holds the rule that picks it."""

from collections.abc import Collection
from typing import Any

from django.db.models import (
    BigIntegerField,
    Case,
    Exists,
    Expression,
    F,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    TextField,
    Value,
    When,
)
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact

from governance.models import Decision, Guardrail, LevelDefault
from governance.models.decisions import DecisionQuerySet
from governance.models.targets import REMOTE
from inventory.models import Change, Installation, Laptop, Tool
from scanner.decisions import BLOCK, WARN
from scoring.levels import SCORE_RANGES, Level
from tenants.models import Group


def decided_tools(tools: QuerySet[Tool]) -> QuerySet[Tool]:
    """Keep the tools that a decision in force names, in any scope."""
    return tools.filter(Decision.objects.in_force().named_tools_filter())


def with_company_decision(tools: QuerySet[Tool]) -> QuerySet[Tool]:
    """Annotate tools with `decision`: the action that wins for the whole company, or null."""
    return tools.annotate(decision=_winner_if_named(Decision.objects.ranked_for_outer_tool(), "action", "", ""))


def with_decision(installations: QuerySet[Installation]) -> QuerySet[Any]:
    """Annotate installations with `decision` (the action that applies, or null) and `decision_id`.

    That id is null for a default, and where a guardrail blocks what no allow covers.
    """
    ranked, paths = Decision.objects.ranked_for_outer_installation(), ("tool__", "configuration__")
    defaults = (
        When(last_score__range=SCORE_RANGES[Level(each.level)], then=Value(each.action))
        for each in LevelDefault.objects.all()
    )
    decided: Expression = _winner_if_named(ranked, "action", *paths)
    decision_id: Expression = _winner_if_named(ranked, "pk", *paths)
    action: Expression = Coalesce(decided, Case(*defaults), output_field=TextField())
    if guarded := Guardrail.objects.modes().guarded_installations():
        unapproved = guarded & Q(Exact(Coalesce(decided, Value(WARN), output_field=TextField()), WARN))
        decision_id = Case(When(unapproved, then=None), default=decision_id, output_field=BigIntegerField())
        action = Case(When(unapproved, then=Value(BLOCK)), default=action, output_field=TextField())
    return installations.alias(last_score=_last_score()).annotate(decision_id=decision_id, decision=action)


def with_decided_action(installations: QuerySet[Installation]) -> QuerySet[Any]:
    """Annotate installations with `decided`: the action of the decision that wins, or "". No default counts."""
    winner = _winner_if_named(Decision.objects.ranked_for_outer_installation(), "action", "tool__", "configuration__")
    return installations.annotate(decided=Coalesce(winner, Value(""), output_field=TextField()))


def winning_blocks(kinds: Collection[str], *, laptop: int | None = None, group: int | None = None) -> list[Decision]:
    """Return the winning block for each identity that is named outright and blocked in a scope, installed or not."""
    in_scope = Decision.objects.ranked(laptop=laptop, group=group)
    winner = in_scope.naming(OuterRef("kind"), OuterRef("identity"), OuterRef("tool_digest")).winner("action")
    blocks = in_scope.filter(kind__in=kinds, action=Decision.Action.BLOCK, is_prefix=False)
    by_tool = {each.tool_digest: each for each in blocks.alias(won=winner).filter(won=Decision.Action.BLOCK).reverse()}
    return list(by_tool.values())


def blocks_on_removed_tools(kinds: Collection[str], laptop: Laptop) -> QuerySet[Any]:
    """List the kind, identity and winning block's id of each blocked tool that a laptop has ever removed."""
    ranked = Decision.objects.on_all_versions().for_outer_tool().ranked(laptop=laptop.pk, group=laptop.group_id)
    removed = Change.objects.filter(laptop=laptop, action=Change.Action.REMOVED).values("tool")
    return _blocked_tools(kinds, ranked).filter(pk__in=removed).values_list("kind", "identity", ranked.winner("pk"))


def blocked_identities(kinds: Collection[str], group: Group | None) -> list[tuple[str, str]]:
    """Return the kind and identity of all that is blocked for a group, or for the company.

    A prefix yields only the tools that some laptop has had.
    """
    group_id = group.pk if group else None
    seen = _blocked_tools(kinds, Decision.objects.on_all_versions().for_outer_tool().ranked(group=group_id))
    named = {(each.kind, each.identity) for each in winning_blocks(kinds, group=group_id)}
    return sorted(named | set(seen.values_list("kind", "identity")))


def _blocked_tools(kinds: Collection[str], ranked: DecisionQuerySet) -> QuerySet[Tool]:
    return Tool.objects.alias(won=ranked.winner("action")).filter(kind__in=kinds, won=Decision.Action.BLOCK)


def _winner_if_named(ranked: DecisionQuerySet, field: str, path: str, reported_by: str) -> Case:
    # Most tools have no decision. These sets, built once for the query, spare those the ranking.
    in_force = Decision.objects.in_force()
    may_be_named = (
        Q((f"{path}digest__in", in_force.values("tool_digest")))
        | Q((f"{reported_by}reported_digest__in", in_force.values("tool_digest")))
        | Q((f"{path}origin__in", in_force.exclude(origin=None).values("origin")))
        | Q((f"{path}kind__in", in_force.filter(is_prefix=True).values("kind")))
        | Q((f"{path}identity__startswith", REMOTE), Exists(in_force.filter(covers_paths=True)))
    )
    return Case(When(may_be_named, then=ranked.winner(field)))


def _last_score() -> Case:
    """Return an installation's score or, while a change to it awaits evaluation, its earlier one.

    Otherwise each edit would lift a default for a while.
    """
    changes = Change.objects.filter(laptop=OuterRef("laptop"), tool=OuterRef("tool"), before__evaluation__isnull=False)
    earlier = Subquery(changes.order_by("-pk").values("before__evaluation__score")[:1])
    return Case(When(configuration__evaluation=None, then=earlier), default=F("configuration__evaluation__score"))
