"""Decisions, and the rule for which of them wins.

The rule stands once, in SQL, so that pages, totals and laptops cannot disagree.
"""

from typing import Any, ClassVar, Self

from django.db import models
from django.db.models import BigIntegerField, Case, Exists, F, OuterRef, Q, Subquery, TextField, Value, When
from django.db.models.functions import Coalesce, Left, Length
from django.db.models.lookups import Exact
from django.utils import timezone

from inventory.models import Kind, Laptop, Tool, bulky_laptop_fields
from scoring.levels import Level
from tenants.models import Group, TenantManager, TenantRow

#: Characters of a decision's reason.
MAX_REASON_LENGTH = 1000

_WINNER_FIRST = (
    "-overrides",
    F("laptop").desc(nulls_last=True),
    F("group").desc(nulls_last=True),
    "is_prefix",
    Length("identity").desc(),
    "-pk",
)


class DecisionState(models.TextChoices):
    IN_FORCE = "in_force", "In force"
    REPLACED = "replaced"
    WITHDRAWN = "withdrawn"
    EXPIRED = "expired"


class DecisionQuerySet(models.QuerySet["Decision"]):
    def in_force(self) -> Self:
        return self.filter(Q(expires_at=None) | Q(expires_at__gt=timezone.now()), ended_at=None)

    def allows(self) -> Self:
        """Keep the allows that are in force."""
        return self.in_force().filter(action=Decision.Action.ALLOW)

    def naming(self, kind: Any, identity: Any, digest: Any) -> Self:
        """Keep the decisions that name a tool, exactly or by prefix. Each argument is a value or an `OuterRef`."""
        return self.filter(Q(tool_digest=digest) | _is_prefix_of(kind, identity))

    def for_tool(self, tool: Tool) -> Self:
        return self.naming(tool.kind, tool.identity, tool.digest)

    def for_outer_tool(self, path: str = "") -> Self:
        """In a subquery, keep the decisions that name the outer query's tool, which its rows reach by `path`."""
        return self.naming(OuterRef(f"{path}kind"), OuterRef(f"{path}identity"), OuterRef(f"{path}digest"))

    def with_same_target_and_scope(self, decision: "Decision") -> Self:
        same = ("kind", "identity", "is_prefix", "tool_digest", "group_id", "laptop_id")
        return self.filter(**{name: getattr(decision, name) for name in same})

    def ranked(self, *, laptop: Any = None, group: Any = None) -> Self:
        """Keep the decisions in force for a laptop in a group, or else for the whole company. The first wins."""
        scope = Q(laptop=None, group=None)
        scope |= Q() if laptop is None else Q(laptop=laptop)
        scope |= Q() if group is None else Q(group=group)
        return self.in_force().filter(scope).order_by(*_WINNER_FIRST)

    def ranked_for_outer_installation(self) -> Self:
        """In a subquery, rank the decisions for the outer row's `tool` on its `laptop`."""
        return self.for_outer_tool("tool__").ranked(laptop=OuterRef("laptop"), group=OuterRef("laptop__group"))

    def winner(self, field: str) -> Subquery:
        """Return one field of the first of some ranked decisions, as a subquery."""
        return Subquery(self.values(field)[:1])

    def named_tools_filter(self, path: str = "") -> Q:
        """Return a filter for the tools that these decisions name, or for rows that reach one by `path`.

        Ranking costs far more, so narrow by this first.
        """
        named = Q((f"{path}digest__in", self.values("tool_digest")))
        if not self.filter(is_prefix=True).exists():
            return named
        return named | Q(Exists(self.filter(_is_prefix_of(OuterRef(f"{path}kind"), OuterRef(f"{path}identity")))))

    def history(self) -> Self:
        """List decisions newest first, each with its `state`, `tool_id` and `tool_name`.

        The last two are null for a prefix, and for a tool that no laptop has had.
        """
        its_tool = Tool.objects.filter(digest=OuterRef("tool_digest"))
        scope = {f"{name}_or_0": Coalesce(name, 0, output_field=BigIntegerField()) for name in ("group", "laptop")}
        same = {name: OuterRef(name) for name in ("tool_digest", "kind", "identity", *scope)}
        successors = Decision.objects.alias(**scope).filter(
            pk__gt=OuterRef("pk"), created_at=OuterRef("ended_at"), **same
        )
        decisions = self.select_related("group", "laptop").defer(*bulky_laptop_fields("laptop__")).alias(**scope)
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


def _is_prefix_of(kind: Any, identity: Any) -> Q:
    # Not `startswith`, which ignores case on SQLite.
    text = Value(identity) if isinstance(identity, str) else identity
    return Q(Exact(F("identity"), Left(text, Length("identity"), output_field=TextField())), tool_digest="", kind=kind)


DecisionManager = TenantManager.from_queryset(DecisionQuerySet)


class Decision(TenantRow):
    """An allow, warning or block of one tool or a prefix, for the company, a group or a laptop.

    It is never edited: a later decision on the same target and scope, a withdrawal or its expiry ends it.
    """

    class Action(models.TextChoices):
        ALLOW = "allow"
        WARN = "warn"
        BLOCK = "block"

    kind = models.CharField(max_length=30, choices=Kind)
    identity = models.TextField()
    is_prefix = models.BooleanField(default=False)
    # The digest of the tool, which no laptop need have yet. Empty for a prefix.
    tool_digest = models.CharField(max_length=64, blank=True)
    # With neither, it holds for the whole company.
    group = models.ForeignKey(Group, models.PROTECT, null=True, blank=True, related_name="+")
    laptop = models.ForeignKey(Laptop, models.CASCADE, null=True, blank=True, related_name="+")
    action = models.CharField(max_length=10, choices=Action)
    # A block that no narrower decision can lift.
    overrides = models.BooleanField(default=False)
    reason = models.CharField(max_length=MAX_REASON_LENGTH)
    author = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True, blank=True)
    ended_at = models.DateTimeField(null=True, blank=True)
    # It has expired, and the laptops that this affects have been enqueued.
    expiry_followed = models.BooleanField(default=False)

    objects: ClassVar[DecisionManager["Decision"]] = DecisionManager()

    class Meta:
        indexes = [
            models.Index(fields=["organisation", "tool_digest"], name="decision_target"),
            models.Index(
                fields=["organisation", "expires_at"],
                condition=models.Q(ended_at=None, expiry_followed=False),
                name="decision_due",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.action} {self.target} for {self.scope}"

    @property
    def target(self) -> str:
        return f"{self.identity}*" if self.is_prefix else self.identity

    @property
    def scope(self) -> str:
        if self.laptop:
            return f"the laptop {self.laptop}"
        return f"the group {self.group}" if self.group else "the company"

    @property
    def is_in_force(self) -> bool:
        return self.ended_at is None and (self.expires_at is None or self.expires_at > timezone.now())

    def names(self, tool: Tool) -> bool:
        if self.is_prefix:
            return self.kind == tool.kind and tool.identity.startswith(self.identity)
        return self.tool_digest == tool.digest

    def named_tools(self) -> models.QuerySet[Tool]:
        if not self.is_prefix:
            return Tool.objects.filter(digest=self.tool_digest)
        return Tool.objects.alias(start=Left("identity", len(self.identity))).filter(
            kind=self.kind, start=self.identity
        )

    def would_replace(self) -> DecisionQuerySet:
        """Return the decisions in force that saving this draft would end.

        One that expires only interrupts a longer decision of another action, so that a week's allow ends no block.
        """
        rivals = Decision.objects.in_force().with_same_target_and_scope(self)
        if self.expires_at is None:
            return rivals
        return rivals.filter(Q(action=self.action) | Q(expires_at__lte=self.expires_at))


class LevelDefault(TenantRow):
    """The action taken on an installation that no decision covers, while its own score is at this level."""

    level = models.CharField(max_length=10, choices=[(level.value, level.value.capitalize()) for level in Level])
    action = models.CharField(max_length=10, choices=Decision.Action.choices[1:])

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organisation", "level"], name="one_default_per_level")]

    def __str__(self) -> str:
        return f"{self.action} at {self.level}"
