"""Which tools are in the review queue, why, and which one comes next."""

from collections.abc import Collection
from typing import Any, NamedTuple

from django.db.models import Count, Exists, Min, OuterRef, Prefetch, Q, QuerySet

from governance.models import Decision, Review
from governance.models.reviews import ReviewQuerySet, Trait, TraitKind
from governance.traits import parts_of
from inventory.models import Configuration, Installation, Kind, Tool
from policies.suggestions import CLIENT_SETTING_GROUPS, DANGEROUS, Suggestion, suggest
from rollups.capabilities.models import CapabilitySet
from rollups.models import BLOCK_RANK, MIN_RANK_TO_REVIEW, ToolFailure
from rollups.queries import selectors
from scoring.capabilities import Capability, sort_capabilities
from scoring.tool_risk import WORST_REMARK


class UnreadCode(NamedTuple):
    """What a hook, a command or a plugin's parts run on some laptop, and no digest stands for."""

    scripts: list[str]
    # Some of it was read by a scanner that does not tell.
    by_older_scanner: bool


def with_narrower_decisions(tools: QuerySet[Tool]) -> QuerySet[Tool]:
    """Annotate `has_narrower_decisions`: whether a decision is in force for a group, a laptop or some versions."""
    on_it = Decision.objects.in_force().for_outer_tool()
    return tools.annotate(has_narrower_decisions=Exists(on_it.exclude(group=None, laptop=None, versions="")))


def with_reasons(tools: QuerySet[Tool]) -> QuerySet[Tool]:
    """Prefetch each tool's reasons to be in the queue.

    They are its `failing` policies, worst first, its `reopened` allows, its `granted` capabilities, and the
    configurations of `other_versions` than those allowed.
    """
    failures = ToolFailure.objects.select_related("policy")
    return tools.select_related("origin").prefetch_related(
        Prefetch("failures", failures.order_by("-policy__recommends_block", "-policy__score", "policy"), "failing"),
        Prefetch("reviews", selectors.reviews(), "reopened"),
        Prefetch("capability_sets", CapabilitySet.objects.switched_on(), "granted"),
        Prefetch("configurations", selectors.beyond_allowed_versions().order_by("-pk"), "other_versions"),
    )


def dangerous_capabilities_of(tool: Any) -> list[Capability] | None:
    """List the dangerous capabilities that a server has on some laptop, or None if unknown. Needs `with_reasons`."""
    dangerous = sort_capabilities({name for each in tool.granted for name in each.classes if name in DANGEROUS})
    # One laptop's harmless copy of a tool list must not clear a server for the others.
    return dangerous if dangerous or any(each.is_conclusive for each in tool.granted) else None


def suggestion_for(tool: Any) -> Suggestion | None:
    """Suggest what to do about a tool, across the fleet. Needs `with_reasons`."""
    if not hasattr(tool, "risk"):
        return None
    failed, dangerous = [failure.policy for failure in tool.failing], dangerous_capabilities_of(tool) or ()
    return suggest(tool.kind, tool.identity, tool.risk.clients, tool.score, failed, dangerous)


def reasons_of(tool: Any) -> list[str]:
    """List what a tool has beyond its allows, or else the policies that it fails. Needs `with_reasons`."""
    versions = (each.version for each in tool.other_versions)
    beyond = [f"Version {each} is not allowed yet" if each else "Its version is not fixed" for each in versions]
    beyond += (_in_words(trait, tool) for review in tool.reopened for trait in review.difference)
    return list(dict.fromkeys(beyond)) or [failure.policy.title for failure in tool.failing]


def count_reopened_beside(tools: Collection[Tool]) -> dict[int, int]:
    """Count, by the id of each of some reopened tools, the other reopened tools of its repository or pack."""
    reopened = Review.objects.reopened().filter(tool__origin__in={each.origin_id for each in tools if each.origin_id})
    counts = dict(reopened.values_list("tool__origin").annotate(Count("tool", distinct=True)))
    return {each.pk: counts[each.origin_id] - 1 for each in tools if each.origin_id in counts}


def unread_code(tool: Tool) -> UnreadCode:
    if tool.kind != Kind.AGENT_TOOL:
        return UnreadCode([], False)
    is_installed = Exists(Installation.objects.filter(configuration=OuterRef("pk")))
    runs_code = Q(facts__hook_type__in=("command", "script")) | Q(facts__inline_commands=True)
    in_use = Configuration.objects.filter(is_installed, runs_code, tool__in=[tool.pk, *parts_of(tool)])
    unread = [facts.get("unread_scripts") for facts in in_use.values_list("facts", flat=True)]
    return UnreadCode(sorted({path for paths in unread for path in paths or ()}), None in unread)


def next_after(tool: Any, queue: QuerySet[Tool]) -> Tool | None:
    """Return the queue's next tool after this one, which may have left it. After the last come those skipped."""
    rank = tool.risk.rank if hasattr(tool, "risk") else 0
    rarer = Q(risk__laptop_count__lt=tool.laptop_count) | Q(risk__laptop_count=tool.laptop_count, pk__gt=tool.pk)
    later = Q(risk__rank__lte=rank) & (Q(risk__rank__lt=rank) | rarer)
    return queue.filter(later).first() or queue.exclude(pk=tool.pk).first()


def awaiting_decision(candidates: QuerySet[Tool]) -> QuerySet[Tool]:
    """Keep the tools with a reopened allow, and the undecided whose own findings call for a decision.

    One tool stands for all that are reopened in a repository or a pack.
    """
    reopened = Review.objects.reopened().first_of_each_origin()
    return _reopened_or_undecided(candidates, reopened, _findings_call_for_decision())


def awaiting_decision_or_fix(candidates: QuerySet[Tool]) -> QuerySet[Tool]:
    return _reopened_or_undecided(candidates, Review.objects.reopened(), Q(risk__rank__gte=MIN_RANK_TO_REVIEW))


def _reopened_or_undecided(candidates: QuerySet[Tool], reopened: ReviewQuerySet, is_risky: Q) -> QuerySet[Tool]:
    other_versions = selectors.beyond_allowed_versions()
    lowest = (
        each.aggregate(rank=Min("tool__risk__rank"))["rank"] for each in (Review.objects.reopened(), other_versions)
    )
    ranks = [rank for rank in lowest if rank is not None]
    undecided = is_risky & Q(decision=None)
    if not ranks:
        return candidates.filter(undecided)
    # The bound lets the database stop before the long tail of harmless tools.
    within_reach = candidates.filter(risk__rank__gte=min(*ranks, MIN_RANK_TO_REVIEW))
    return within_reach.filter(undecided | Q(pk__in=reopened.values("tool")) | Q(pk__in=other_versions.values("tool")))


def count_awaiting_decision(limit: int) -> int:
    """Count what `awaiting_decision` keeps, up to at least `limit`. This ranks no decisions, so every page can ask."""
    decided = Decision.objects.in_force().filter(group=None, laptop=None).named_tools_filter()
    undecided = Tool.objects.filter(_findings_call_for_decision()).exclude(decided).values_list("pk")
    reopened = Review.objects.reopened().filter(tool__risk__isnull=False).first_of_each_origin().values_list("tool")
    other_versions = selectors.beyond_allowed_versions().values_list("tool").distinct()
    return len({pk for rows in (undecided, reopened, other_versions) for pk in rows.order_by()[:limit]})


def dangerous_servers(candidates: QuerySet[Tool]) -> QuerySet[Tool]:
    """Keep the undecided servers with a dangerous capability, whose findings alone call for no decision."""
    return capable_of(candidates, *DANGEROUS).filter(~_findings_call_for_decision(), Q(decision=None))


def awaiting_fix(candidates: QuerySet[Tool]) -> QuerySet[Tool]:
    """Keep the undecided tools at Medium or above whose findings call for a fix in place of a decision."""
    return candidates.filter(_fix_comes_first(), Q(decision=None), risk__rank__gte=MIN_RANK_TO_REVIEW)


def capable_of(candidates: QuerySet[Tool], *classes: Capability) -> QuerySet[Tool]:
    """Keep the servers that have one of these classes on some laptop."""
    return candidates.filter(pk__in=CapabilitySet.objects.with_any(*classes).switched_on().values("tool"))


def of_unknown_capabilities(candidates: QuerySet[Tool]) -> QuerySet[Tool]:
    """Keep the servers in use that neither the catalogue nor a tool list describes on every laptop."""
    known = CapabilitySet.objects.conclusive().values("tool")
    return candidates.filter(risk__kind=Kind.MCP_SERVER, risk__laptop_count__gt=0).exclude(pk__in=known)


def _in_words(trait: Trait, tool: Tool) -> str:
    match trait.kind:
        case TraitKind.POLICY:
            return trait.detail
        case TraitKind.CONTENT:
            return "Its content changed" if trait.tool in (0, tool.pk) else f"Its part {trait.subject} changed"
        case TraitKind.TOOL_LIST:
            return "Its tool list changed"
        case TraitKind.VERSION if trait.changes and trait.changes[0].before:
            return f"Version: from {trait.changes[0].before} to {trait.name}"
        case _:
            return f"{trait.kind.label}: {trait.name}"


def _findings_call_for_decision() -> Q:
    return Q(risk__rank__gte=MIN_RANK_TO_REVIEW) & ~_fix_comes_first()


def _fix_comes_first() -> Q:
    """Match the agents, and the servers that fail for their client's settings, as `suggest` tells them."""
    failures, of_client = ToolFailure.objects.filter(tool=OuterRef("pk")), Q(policy__group__in=CLIENT_SETTING_GROUPS)
    own_weaknesses = failures.filter(~of_client, policy__score__gt=WORST_REMARK)
    sound_server = Q(Exists(failures.filter(of_client)), ~Exists(own_weaknesses), kind=Kind.MCP_SERVER)
    return (Q(kind=Kind.AGENT) | sound_server) & Q(risk__rank__lt=BLOCK_RANK)
