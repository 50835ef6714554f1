"""Comparing allowed tools with what their allows cover, as the pipeline does after each change."""

from collections.abc import Collection

from msgspec.structs import replace

from governance.models import Decision, Review
from governance.models.reviews import THE_PIPELINE, TraitKind
from governance.reviews.coverage import allowed_tools, allows_on, first_review, in_use_under, named_by
from governance.reviews.differences import changes_in
from governance.traits import Variant, traits_of, variants_of
from inventory.models import Change, Installation, Tool
from tenants.events import EventType


def allowed_tools_to_recheck(laptop_ids: Collection[int]) -> set[int]:
    """Return the ids of the allowed tools whose difference may have changed with these laptops.

    A comparison reads a tool on every laptop, so one that is wholly covered on these, and not in the queue, is spared.
    """
    if not Decision.objects.allows().exists():
        return set()
    present = set(Installation.objects.filter(laptop__in=laptop_ids).values_list("tool", flat=True))
    # From their history, since a review may have seen a tool that came and went before the laptop was scored.
    removed = set(Change.objects.filter(laptop__in=laptop_ids, after=None).values_list("tool", flat=True))
    removed.update(Change.objects.moves().filter(laptop__in=laptop_ids).values_list("before__tool", flat=True))
    tools = list(allowed_tools(Tool.objects.filter(pk__in=present | removed)))
    allows, reviews = allows_on(tools)
    variants = variants_of([tool.pk for tool in tools], on=laptop_ids)

    def may_differ(tool: Tool, allow: Decision) -> bool:
        review = reviews.get((allow.pk, tool.pk))
        named = named_by(allow, tool, variants.get(tool.pk, []))
        if review is None:
            return bool(named)
        within = (each for each in named if each.enabled and allow.group_id in (None, each.group_id))
        return bool(review.gained or review.not_covered(traits_of(within).values()))

    return {tool.pk for tool in tools if any(may_differ(tool, each) for each in allows)}


def compare_with_allows(tool_ids: Collection[int]) -> None:
    """Work out what these tools have beyond each of their allows. Call it under the pipeline's lock."""
    tools = list(Tool.objects.filter(pk__in=tool_ids).order_by("first_seen_at"))
    allows, reviews = allows_on(tools)
    variants = variants_of(tool_ids, apart={each.laptop_id for each in allows if each.laptop_id})
    for tool in tools:
        for allow in allows:
            named = named_by(allow, tool, variants.get(tool.pk, []))
            review = reviews.get((allow.pk, tool.pk))
            if review is None and named:
                review = first_review(allow, tool, named)
            if review:
                _compare(review, in_use_under(allow, named))


def _compare(review: Review, variants: list[Variant]) -> None:
    before = {trait.id: trait for trait in review.difference}
    present = traits_of(variants)
    review.cover_closer_readings(present.values())
    if not all(each.evaluated for each in variants):
        # What awaits evaluation has not passed.
        present = {pk: trait for pk, trait in before.items() if trait.is_finding} | present
    if unsure := {each.tool_id for each in variants if each.content_is_unsure}:
        # A file that could not be read neither reopens an allow nor settles it.
        sure = traits_of(each for each in variants if not each.content_is_unsure)
        present = {pk: trait for pk, trait in present.items() if trait.kind != TraitKind.CONTENT or pk in sure}
        present |= {pk: each for pk, each in before.items() if each.kind == TraitKind.CONTENT and each.tool in unsure}
    gained = [
        replace(trait, changes=before[trait.id].changes if trait.id in before else changes_in(trait, review))
        for trait in review.not_covered(present.values())
    ]
    gained.sort(key=lambda trait: (list(TraitKind).index(trait.kind), trait.subject, trait.name, trait.id))
    if gained != review.difference:
        review.await_review_of(gained)
    if new_traits := [trait for trait in gained if trait.id not in before]:
        review.record(EventType.REVIEW_REOPENED, THE_PIPELINE, new_traits)
