"""A reopened allow's difference, and any other texts before and after, as the pages show them."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from django.db.models import QuerySet

from governance.models import Review
from governance.models.reviews import Trait, TraitKind
from inventory.models import Installation
from reach.tool_definitions import TextChange, shared_start

#: Differences that one page shows and confirms. The others follow once those are confirmed.
MAX_TRAITS = 300

_LAPTOPS_NAMED = 5
# Matching takes quadratic time, so a longer stretch of differing words is shown as replaced whole.
_MOST_WORDS_MATCHED = 1500
_WORDS_OF_CONTEXT = 30
_WORD = r" ?(?:\w+|\W)"
_IN_CONTENT = (TraitKind.CONTENT, TraitKind.VERSION, TraitKind.ORIGIN)


class Passage(NamedTuple):
    # `same`, `removed`, `added` or `skipped`.
    state: str
    text: str


class MarkedChange(NamedTuple):
    name: str
    passages: list[Passage]


class ShownTrait(NamedTuple):
    trait: Trait
    changes: list[MarkedChange]
    # One that has it, with the evidence of the facts that changed.
    installation: Installation | None = None
    evidence: tuple[dict[str, Any], ...] = ()
    laptops: tuple[tuple[int, str], ...] = ()
    has_more_laptops: bool = False


class ShownReview(NamedTuple):
    review: Review
    traits: list[ShownTrait]

    @property
    def ids(self) -> list[str]:
        return [each.trait.id for each in self.traits]

    @property
    def left_out(self) -> int:
        return len(self.review.gained) - len(self.traits)


def shown_reviews(reviews: Iterable[Review]) -> list[ShownReview]:
    """Return as much of some reviews as one page shows."""
    shown, room = [], MAX_TRAITS
    for review in reviews:
        if not (traits := review.difference[:room]):
            break
        room -= len(traits)
        shown.append(ShownReview(review, [_shown(trait, review) for trait in traits]))
    return shown


def marked(changes: Iterable[TextChange]) -> list[MarkedChange]:
    return [MarkedChange(each.name, list(_passages(each.before, each.after))) for each in changes]


def _shown(trait: Trait, review: Review) -> ShownTrait:
    changes = marked(trait.changes)
    if trait.kind not in _IN_CONTENT:
        return ShownTrait(trait, changes)
    installations = _installations(trait, review)
    laptops = tuple(
        installations.values_list("laptop", "laptop__name").order_by("laptop").distinct()[: _LAPTOPS_NAMED + 1]
    )
    one = installations.order_by("laptop", "pk").first()
    # A command's evidence would only repeat it.
    gained = {each.name for each in trait.changes if each.after} - {"command"}
    places = (place for fact, place in (one.evidence if one else {}).items() if fact in gained and place["excerpt"])
    evidence = tuple({(each["path"], each["line"]): each for each in places}.values())
    return ShownTrait(trait, changes, one, evidence, laptops[:_LAPTOPS_NAMED], len(laptops) > _LAPTOPS_NAMED)


def _installations(trait: Trait, review: Review) -> QuerySet[Installation]:
    allow = review.decision
    scope = {"laptop": allow.laptop_id, "laptop__group": allow.group_id}
    within = {name: pk for name, pk in scope.items() if pk}
    return Installation.objects.filter(configuration__in=trait.configurations, enabled=True, **within)


def _passages(before: str, after: str) -> Iterator[Passage]:
    """Mark the words that differ. A single word, such as a version or a digest, is replaced whole."""
    old, new = (re.findall(_WORD, text) if " " in before + after else [text] for text in (before, after))
    start = shared_start(old, new)
    end = shared_start(old[start:][::-1], new[start:][::-1])
    gone, come = old[start : len(old) - end], new[start : len(new) - end]
    yield from _unchanged(old[:start])
    steps: Iterable[tuple[str, int, int, int, int]] = [("replace", 0, len(gone), 0, len(come))]
    if len(gone) + len(come) <= _MOST_WORDS_MATCHED and (matcher := SequenceMatcher(None, gone, come)).ratio() > 0.5:
        steps = matcher.get_opcodes()
    for step, old_start, old_end, new_start, new_end in steps:
        if step == "equal":
            yield from _unchanged(gone[old_start:old_end])
        else:
            both = (
                Passage("removed", "".join(gone[old_start:old_end])),
                Passage("added", "".join(come[new_start:new_end])),
            )
            yield from (each for each in both if each.text)
    yield from _unchanged(old[len(old) - end :])


def _unchanged(words: list[str]) -> list[Passage]:
    if len(words) <= 3 * _WORDS_OF_CONTEXT:
        return [Passage("same", "".join(words))]
    first, last = "".join(words[:_WORDS_OF_CONTEXT]), "".join(words[-_WORDS_OF_CONTEXT:])
    return [Passage("same", first), Passage("skipped", ""), Passage("same", last)]
