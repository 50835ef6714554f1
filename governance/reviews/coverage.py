"""Which tools and variants an allow names, and what it covers of them at first."""

from collections.abc import Collection, Iterable

from django.db.models import Q, QuerySet, Subquery

from governance.enforcement.holds import bump_rules_version
from governance.models import Decision, Review
from governance.models.decisions import tools_named_by
from governance.models.reviews import Trait, TraitKind
from governance.traits import Variant, traits_of, variants_of
from inventory.digests import tool_digest
from inventory.models import Configuration, Tool


def record_coverage(decision: Decision) -> None:
    """Record what a new allow covers: its tools' traits now, across the fleet. Call it under the pipeline's lock."""
    if decision.action != Decision.Action.ALLOW:
        return
    reviews = {pk: Review(decision=decision, tool_id=pk, covered=covered) for pk, covered in _covered_before(decision)}
    tools = tools_named_by([decision]).in_bulk()
    for tool_id, of_tool in variants_of(tools).items():
        # With none of its versions here yet, it is an allow made ahead.
        if variants := named_by(decision, tools[tool_id], of_tool):
            # As on the tool's page, findings on what is switched off show only when all of it is.
            scored = [each for each in variants if each.enabled] or variants
            review = reviews.setdefault(tool_id, Review(decision=decision, tool_id=tool_id, covered=[]))
            review.cover([*traits_of(scored).values(), *_apart_from_findings(variants)])
    Review.objects.bulk_create(reviews.values())


def allowed_tools(tools: QuerySet[Tool]) -> QuerySet[Tool]:
    """Keep the tools that an allow in force names, in any scope."""
    is_allowed = Decision.objects.allows().named_tools_filter("tool__", reported_by="")
    return tools.filter(pk__in=Configuration.objects.filter(is_allowed, tool__in=tools).values("tool"))


def allows_on(tools: Collection[Tool]) -> tuple[list[Decision], dict[tuple[int, int], Review]]:
    """Return the allows that may name one of these tools, and their reviews by the allow's id and the tool's."""
    reported = Configuration.objects.filter(tool__in=tools).exclude(reported_digest=None)
    digests = {"", *(tool.digest for tool in tools), *reported.values_list("reported_digest", flat=True).distinct()}
    origin_ids = {tool.origin_id for tool in tools if tool.origin_id}
    may_name_one = Q(tool_digest__in=digests) | Q(origin__in=origin_ids) | Q(covers_paths=True)
    reviews = Review.objects.filter(tool__in=tools, decision__in=Decision.objects.allows(), is_of_edit=False)
    allows = Decision.objects.allows().filter(may_name_one)
    return list(allows), {(each.decision_id, each.tool_id): each for each in reviews}


def named_by(allow: Decision, tool: Tool, variants: Iterable[Variant]) -> list[Variant]:
    """Keep the variants that an allow names, with the traits that it must cover."""
    named = [
        each
        for each in variants
        if allow.covers(tool, each.configuration.identity) and allow.covers_version(each.configuration)
        # An allow of a whole pack has a review for each part already.
        if not (allow.origin_id and each.tool_id != tool.pk)
    ]
    if not allow.versions:
        return named
    return [each._replace(traits=[one for one in each.traits if one.kind != TraitKind.VERSION]) for each in named]


def in_use_under(allow: Decision, variants: Iterable[Variant]) -> list[Variant]:
    """Keep the variants that are switched on within an allow's scope."""
    return [
        each
        for each in variants
        if each.enabled and allow.group_id in (None, each.group_id) and allow.laptop_id in (None, each.laptop_id)
    ]


def first_review(allow: Decision, tool: Tool, variants: Collection[Variant]) -> Review:
    """Create the review of a tool that no laptop had when it was allowed.

    It covers what was reviewed under the same reported identity. Failing that, nobody can have accepted a finding, and
    content is taken as first seen only when it is the first that the allow meets: an edited hook arrives as a new tool.
    """
    namesakes = namesake_reviews(allow, tool, variants)
    review = Review(decision=allow, tool=tool, covered=sorted({pk for each in namesakes for pk in each.covered}))
    if not namesakes:
        comes_later = allow.reviews.filter(tool__first_seen_at__lt=max(tool.first_seen_at, allow.created_at)).exists()
        traits = _apart_from_findings(variants)
        review.cover([each for each in traits if not (comes_later and each.kind == TraitKind.CONTENT)])
        announce_origins(traits)
    review.save()
    return review


def announce_origins(covered: Iterable[Trait]) -> None:
    """Outdate the laptops' last polls if an allow has come to cover an origin, which their approvals carry."""
    if any(trait.kind == TraitKind.ORIGIN for trait in covered):
        bump_rules_version()


def namesake_reviews(allow: Decision, tool: Tool, variants: Iterable[Variant]) -> list[Review]:
    """Return an allow's reviews of the other tools that scanners report under the same identity as these variants."""
    if allow.origin_id:
        return []
    digests = {tool_digest(tool.kind, each.configuration.identity) for each in variants}
    reported_so = Configuration.objects.filter(reported_digest__in=digests).values("tool")
    return list(allow.reviews.filter(Q(tool__digest__in=digests) | Q(tool__in=reported_so)).exclude(tool=tool))


def _covered_before(allow: Decision) -> Iterable[tuple[int, list[str]]]:
    """Return, by tool, what the allow that this one renews had covered. Any other decision in between resets it."""
    earlier = Decision.objects.with_same_target_and_scope(allow).filter(
        pk__lt=allow.pk, versions__in=(allow.versions, "")
    )
    latest = Subquery(earlier.order_by("-pk").values("pk")[:1])
    return Review.objects.filter(decision=latest, is_of_edit=False).values_list("tool", "covered")


def _apart_from_findings(variants: Iterable[Variant]) -> list[Trait]:
    return [trait for trait in traits_of(variants).values() if not trait.is_finding]
