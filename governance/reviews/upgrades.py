"""Extending allows to what a newer scanner or console sees in the same files, so that an upgrade reopens nothing."""

from collections.abc import Collection, Mapping
from itertools import product

from django.db.models import Min, Q
from msgspec.structs import replace

from governance.models import Decision, Review
from governance.models.reviews import TRAITS_REVISION, Trait, TraitKind
from governance.reviews.coverage import allowed_tools, allows_on, first_review, in_use_under, named_by, namesake_reviews
from governance.traits import IS_PLUGIN, Variant, traits_of, variants_of
from inventory import upgrades
from inventory.models import Change, Kind, Tool
from jobs.models import Job
from tenants.events import EventType

_TOOLS_AT_ONCE = 500
_NEWLY_COMPARED = (TraitKind.CONTENT, TraitKind.ORIGIN, TraitKind.TOOL_LIST, TraitKind.VERSION)


def extend_allows_after_upgrade(upgraded: Collection[tuple[int, int]]) -> None:
    """Extend allows to what a newer scanner sees in the same files, given pairs of a laptop's id and a tool's."""
    if not upgraded:
        return
    laptop_ids = {laptop_id for laptop_id, _ in upgraded}
    changed = Tool.objects.filter(pk__in={tool_id for _, tool_id in upgraded})
    their_plugins = IS_PLUGIN & Q(origin__in=changed.values("origin"))
    tools = list(allowed_tools(changed | Tool.objects.filter(their_plugins)))
    variants = variants_of([tool.pk for tool in tools], apart=laptop_ids, on=laptop_ids)
    reread = {pk: [each for each in variants[pk] if (each.laptop_id, each.tool_id) in upgraded] for pk in variants}
    _extend(tools, reread, set(TraitKind), moved=upgrades.moved_tools(laptop_ids))


def cover_catalogue() -> None:
    """Extend allows to the capabilities that a newer catalogue knows. Call it before the pipeline has seen them."""
    servers = allowed_tools(Tool.objects.filter(kind=Kind.MCP_SERVER))
    if oldest := Job.objects.aggregate(since=Min("since"))["since"]:
        # These may have gained something that is still to be compared.
        servers = servers.exclude(pk__in=Change.objects.filter(at__gte=oldest, by_upgrade=False).values("tool"))
        servers = servers.exclude(tool_list__updated_at__gte=oldest)
    tools, apart = list(servers), set(Decision.objects.allows().exclude(laptop=None).values_list("laptop", flat=True))
    _extend(tools, variants_of([tool.pk for tool in tools], apart=apart), {TraitKind.CAPABILITY})


def cover_new_traits() -> None:
    """Extend the allows that an earlier release stored to what it did not compare, as that is in the fleet now."""
    outdated = Review.objects.filter(traits_revision__lt=TRAITS_REVISION, decision__in=Decision.objects.allows())
    while reviews := list(outdated.select_related("decision", "tool").order_by("tool")[:_TOOLS_AT_ONCE]):
        variants = variants_of({each.tool_id for each in reviews})
        for review in reviews:
            # A skill's content has always been compared.
            if review.tool.kind != Kind.SKILL:
                traits = traits_of(named_by(review.decision, review.tool, variants.get(review.tool_id, [])))
                review.cover(_not_waiting(review, traits.values(), _NEWLY_COMPARED))
            review.traits_revision = TRAITS_REVISION
        Review.objects.bulk_update(reviews, ["covered", "traits_revision"])


def _extend(
    tools: list[Tool],
    variants: Mapping[int, list[Variant]],
    kinds: Collection[TraitKind],
    moved: Collection[tuple[int | None, int]] = (),
) -> None:
    """Extend allows to the variants' new traits of these kinds. What already awaits review goes on waiting.

    `moved` pairs a laptop with a tool that its entry has just become. Only the allows that it had before extend to it.
    """
    allows, reviews = allows_on(tools)
    for tool, allow in product(tools, allows):
        if within := [
            each
            for each in in_use_under(allow, named_by(allow, tool, variants.get(tool.pk, [])))
            if (each.laptop_id, tool.pk) not in moved or allow.names(tool.kind, each.configuration.identity)
        ]:
            review = reviews.get((allow.pk, tool.pk))
            review = review or first_review(allow, tool, named_by(allow, tool, variants_of([tool.pk])[tool.pk]))
            traits = traits_of(within).values()
            if any((each.laptop_id, tool.pk) in moved for each in within):
                _take_over(review, namesake_reviews(allow, tool, within), traits)
            review.cover_closer_readings(traits)
            if new_traits := _not_waiting(review, traits, kinds):
                review.cover(new_traits)
                review.save()
                review.record(EventType.REVIEW_EXTENDED, upgrades.UPGRADE_ACTOR, new_traits)


def _not_waiting(review: Review, traits: Collection[Trait], kinds: Collection[TraitKind]) -> list[Trait]:
    """Keep the traits of some kinds that are not covered and do not await review, by whichever scanner's reading."""
    waiting = {(each.kind, each.name) for each in review.difference}
    return [each for each in review.not_covered(traits) if each.kind in kinds and (each.kind, each.name) not in waiting]


def _take_over(review: Review, earlier: Collection[Review], present: Collection[Trait]) -> None:
    """Give a review what the earlier ones cover, and what awaits review there and is present here."""
    review.covered = sorted({pk for each in (review, *earlier) for pk in each.covered})
    there = {(trait.kind, trait.name): trait for each in earlier for trait in each.difference}
    waiting = {
        trait.id: replace(trait, changes=there[trait.kind, trait.name].changes)
        for trait in present
        if (trait.kind, trait.name) in there
    }
    waiting |= {trait.id: trait for trait in review.difference}
    review.await_review_of(review.not_covered(waiting.values()))
