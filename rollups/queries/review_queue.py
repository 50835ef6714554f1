"""Which tools are in the review queue, why, and which one comes next."""

from typing import Any

from django.db.models import Exists, Min, Prefetch, Q, QuerySet

from governance.models import Decision, Review
from governance.models.reviews import TraitKind
from inventory.models import Tool
from rollups.models import ToolFailure, ToolRisk
from rollups.queries import selectors
from rollups.queries.selectors import MIN_RANK_TO_REVIEW


def with_narrower_decisions(tools: QuerySet[Tool]) -> QuerySet[Tool]:
    """Annotate `has_narrower_decisions`: whether a decision is in force for a group or a laptop."""
    on_it = Decision.objects.in_force().for_outer_tool()
    return tools.annotate(has_narrower_decisions=Exists(on_it.exclude(group=None, laptop=None)))


def with_reasons(tools: QuerySet[Tool]) -> QuerySet[Tool]:
    """Prefetch each tool's `failing` policies, worst first, and its `reopened` allows."""
    failures = ToolFailure.objects.select_related("policy")
    return tools.prefetch_related(
        Prefetch("failures", failures.order_by("-policy__recommends_block", "-policy__score", "policy"), "failing"),
        Prefetch("reviews", selectors.reviews(), "reopened"),
    )


def reasons_of(tool: Any) -> list[str]:
    """List what a tool's reopened allow has gained, or else the policies that it fails. Needs `with_reasons`."""
    gained = [trait for review in tool.reopened for trait in review.difference]
    named = (each.detail if each.kind == TraitKind.POLICY else f"{each.kind.label}: {each.name}" for each in gained)
    return list(dict.fromkeys(named)) or [failure.policy.title for failure in tool.failing]


def next_after(tool: Any, queue: QuerySet[Tool]) -> Tool | None:
    """Return the queue's next tool after this one, which may have left it. After the last come those skipped."""
    rank = tool.risk.rank if hasattr(tool, "risk") else 0
    rarer = Q(risk__laptop_count__lt=tool.laptop_count) | Q(risk__laptop_count=tool.laptop_count, pk__gt=tool.pk)
    later = Q(risk__rank__lte=rank) & (Q(risk__rank__lt=rank) | rarer)
    return queue.filter(later).first() or queue.exclude(pk=tool.pk).first()


def awaiting_decision(candidates: QuerySet[Tool]) -> QuerySet[Tool]:
    """Keep the tools with a reopened allow, and the undecided that are Medium or above or recommended for a block."""
    lowest_rank = Review.objects.reopened().aggregate(rank=Min("tool__risk__rank"))["rank"]
    undecided = Q(risk__rank__gte=MIN_RANK_TO_REVIEW, decision=None)
    if lowest_rank is None:
        return candidates.filter(undecided)
    # The bound lets the database stop before the long tail of harmless tools.
    within_reach = candidates.filter(risk__rank__gte=min(lowest_rank, MIN_RANK_TO_REVIEW))
    return within_reach.filter(undecided | Q(pk__in=Review.objects.reopened().values("tool")))


def count_awaiting_decision(limit: int) -> int:
    """Count what `awaiting_decision` keeps, up to at least `limit`. This ranks no decisions, so every page can ask."""
    decided = Decision.objects.in_force().filter(group=None, laptop=None).named_tools_filter("tool__")
    undecided = ToolRisk.objects.filter(rank__gte=MIN_RANK_TO_REVIEW).exclude(decided)
    reopened = Review.objects.reopened().filter(tool__risk__isnull=False).distinct()
    return len({pk for rows in (undecided, reopened) for pk in rows.order_by().values_list("tool")[:limit]})
