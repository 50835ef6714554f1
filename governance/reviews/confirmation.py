"""Confirming reopened allows, for exactly what the analyst was shown."""

from collections.abc import Collection, Mapping

from django.core.exceptions import ValidationError
from django.db import transaction

from governance.models import MAX_REASON_LENGTH, Review
from governance.reviews.coverage import announce_origins
from jobs.locks import lock_pipeline
from tenants.events import EventType

#: Reopened allows that are confirmed at once.
MAX_REVIEWS = 500


def confirm(review_id: int, seen: Collection[str], reason: str, *, actor: str) -> Review:
    """Extend a reopened allow to the traits whose ids are in `seen`. Whatever came after them stays in the queue."""
    return confirm_all({review_id: seen}, reason, actor=actor)[0]


@transaction.atomic
def confirm_all(seen: Mapping[int, Collection[str]], reason: str, *, actor: str) -> list[Review]:
    """Confirm several reviews, given what was seen by each one's id. Return those that still had any of it."""
    reason = reason.strip()
    if not 0 < len(reason) <= MAX_REASON_LENGTH:
        raise ValidationError({"reason": f"Give a reason, of up to {MAX_REASON_LENGTH:,} characters."})
    if not 0 < len(seen) <= MAX_REVIEWS:
        raise ValidationError({"reviews": f"Confirm between 1 and {MAX_REVIEWS} reviews at once."})
    lock_pipeline()
    reviews = Review.objects.reopened().filter(pk__in=seen).select_related("tool__origin", "decision").order_by("pk")
    if not reviews:
        raise ValidationError("That allow no longer awaits review, so nothing has changed.")
    confirmed = []
    for review in reviews:
        if accepted := [trait for trait in review.difference if trait.id in seen[review.pk]]:
            review.cover(accepted)
            announce_origins(accepted)
            review.await_review_of(review.not_covered(review.difference))
            review.record(EventType.REVIEW_CONFIRMED, actor, accepted, reason=reason)
            confirmed.append(review)
    if not confirmed:
        raise ValidationError({"seen": "None of that is in the difference now, so nothing has changed."})
    return confirmed
