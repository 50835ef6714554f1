"""A hook's command is in its identity, so editing an allowed hook makes another tool, which the allow does not name.

That tool is undecided, and would pass unnoticed unless it had findings. So it gets a review under the earlier allow.
"""

from collections.abc import Collection
from datetime import datetime

from django.db.models import Exists, OuterRef
from msgspec.structs import replace

from governance.models import Decision, Review
from governance.models.reviews import THE_PIPELINE, TraitKind
from governance.reviews.differences import changes_in, replaced_by
from governance.traits import traits_of, variants_of
from inventory.models import Change, Installation
from tenants.events import EventType

_EDITED = "It has replaced an allowed hook. The allow does not cover it, so it is undecided."


def review_edited_hooks(laptop_ids: Collection[int], since: datetime) -> None:
    """Reopen the allows of the hooks that have been edited on these laptops. Call it under the pipeline's lock."""
    allows = Decision.objects.allows()
    removals = Change.objects.filter(laptop__in=laptop_ids, at__gte=since, action=Change.Action.REMOVED)
    of_allowed = removals.filter(
        by_upgrade=False, tool__identity__startswith="hook:", tool__reviews__decision__in=allows
    )
    undecided = Installation.objects.filter(~Exists(Decision.objects.ranked_for_outer_installation()), enabled=True)
    for laptop_id, path, at in set(of_allowed.values_list("laptop", "path", "at")):
        added = undecided.filter(laptop=laptop_id, path=path, first_seen_at=at)
        for hook in added.select_related("laptop", "tool", "configuration"):
            in_scope = allows.ranked(laptop=laptop_id, group=hook.laptop.group_id)
            if allow := in_scope.filter(reviews__tool__in=replaced_by(hook)).first():
                _reopen(allow, hook)
    is_installed = Exists(Installation.objects.filter(tool=OuterRef("tool")))
    Review.objects.filter(~is_installed, is_of_edit=True).delete()


def _reopen(allow: Decision, hook: Installation) -> None:
    review, is_new = Review.objects.get_or_create(
        decision=allow, tool=hook.tool, defaults={"covered": [], "is_of_edit": True}
    )
    if is_new:
        traits = traits_of(variants_of([hook.tool_id], on=[hook.laptop_id]).get(hook.tool_id, [])).values()
        content = (each for each in traits if each.kind == TraitKind.CONTENT)
        gained = [replace(each, detail=_EDITED, changes=changes_in(each, review)) for each in content]
        review.await_review_of(gained)
        review.record(EventType.REVIEW_REOPENED, THE_PIPELINE, gained)
