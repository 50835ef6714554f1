"""Decisions as people read them: newest first, each with its tool and what became of it."""

from django.db.models import BigIntegerField, Case, Exists, OuterRef, Q, QuerySet, Subquery, TextChoices, Value, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from governance.models import Decision
from inventory.models import Tool, bulky_laptop_fields


class DecisionState(TextChoices):
    IN_FORCE = "in_force", "In force"
    REPLACED = "replaced"
    WITHDRAWN = "withdrawn"
    EXPIRED = "expired"


def history() -> QuerySet[Decision]:
    """Adds `state`, and `tool_id` and `tool_name`, which are null for a prefix or a tool that no laptop has had."""
    its_tool = Tool.objects.filter(digest=OuterRef("tool_digest"))
    scoped = Decision.objects.select_related("group", "laptop").defer(*bulky_laptop_fields("laptop__"))
    decisions = scoped.alias(
        group_or_0=Coalesce("group", 0, output_field=BigIntegerField()),
        laptop_or_0=Coalesce("laptop", 0, output_field=BigIntegerField()),
    )
    same = ("tool_digest", "kind", "identity", "group_or_0", "laptop_or_0")
    successors = decisions.filter(
        pk__gt=OuterRef("pk"), created_at=OuterRef("ended_at"), **{name: OuterRef(name) for name in same}
    )
    return decisions.annotate(
        tool_id=Subquery(its_tool.values("pk")),
        tool_name=Subquery(its_tool.values("name")),
        state=Case(
            When(Q(ended_at=None, expires_at__lte=timezone.now()), then=Value(DecisionState.EXPIRED)),
            When(ended_at=None, then=Value(DecisionState.IN_FORCE)),
            When(Exists(successors), then=Value(DecisionState.REPLACED)),
            default=Value(DecisionState.WITHDRAWN),
        ),
    ).order_by("-pk")
