"""Decisions, and the rule for which of them wins.

The rule stands once, in SQL, so that pages, totals and laptops cannot disagree.
"""

from collections import defaultdict
from collections.abc import Collection
from functools import partial
from typing import Any, ClassVar, Self

from django.db import models
from django.db.models import BigIntegerField, Case, Exists, F, OuterRef, Q, Subquery, Value, When
from django.db.models.functions import Coalesce, Left, Length, NullIf, StrIndex
from django.db.models.lookups import GreaterThan
from django.utils import timezone

from governance.models import targets
from governance.models.targets import REMOTE, Fields
from inventory.identities import IN_REPOSITORY
from inventory.models import Configuration, Installation, Kind, Laptop, Origin, Tool, bulky_laptop_fields
from knowledge.version_ranges import MAX_VERSIONS_LENGTH, VersionSpan
from scoring.levels import Level
from tenants.models import Group, TenantManager, TenantRow

#: Characters of a decision's reason.
MAX_REASON_LENGTH = 1000

_WINNER_FIRST = (
    "-overrides",
    F("laptop").desc(nulls_last=True),
    F("group").desc(nulls_last=True),
    # Addresses go by length alone, so one that covers its paths ranks among prefixes, yet first for itself.
    Case(When(Q(is_prefix=True) & ~Q(identity__startswith=REMOTE), then=1), default=0),
    F("origin").asc(nulls_first=True),
    # A repository's tool comes before the identity that it is reported under, which a clone's path can make longer.
    Case(When(GreaterThan(StrIndex("identity", Value(IN_REPOSITORY)), 0), then=0), default=1),
    Length("identity").desc(),
    "is_prefix",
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

    def on_all_versions(self) -> Self:
        return self.filter(versions="")

    def on_some_versions(self) -> Self:
        return self.exclude(versions="")

    def open_ended(self) -> Self:
        """Keep the decisions that reach tools by how their identities begin: prefixes, and addresses with paths."""
        return self.filter(Q(is_prefix=True) | Q(covers_paths=True))

    def naming(self, kind: Any, identity: Any, digest: Any) -> Self:
        """Keep the decisions that name a tool whose version is not known. Each argument is a value or an `OuterRef`."""
        names_it = Q(tool_digest=digest) | targets.is_prefix_of(kind, identity) | targets.is_address_above(identity)
        return self.on_all_versions().filter(names_it)

    def for_configuration(self, configuration: Configuration) -> Self:
        its = partial(getattr, configuration)
        return self.filter(targets.covers(partial(getattr, configuration.tool), its), targets.covers_version(its))

    def for_tool(self, tool: Tool) -> Self:
        """Keep the decisions that cover a tool, or any of its configurations."""
        covering = targets.covers(partial(getattr, tool), partial(getattr, tool))
        if tool.origin_id:
            starts = tool.configurations.alias(start=Left("reported_identity", Length(OuterRef("identity"))))
            covering |= Q(tool_digest__in=tool.configurations.values("reported_digest"))
            covering |= Q(tool_digest="", kind=tool.kind) & Q(Exists(starts.filter(start=OuterRef("identity"))))
        return self.filter(covering)

    def for_outer_tool(self, path: str = "", *, reported_by: str | None = None) -> Self:
        """In a subquery, keep the decisions that cover the outer query's tool, which its rows reach by `path`.

        If they also reach a configuration, by `reported_by`, keep those that cover that. If not, any version will do.
        """
        if reported_by is None:
            return self.filter(targets.covers(_outer(path), _outer(path)))
        return self.filter(
            targets.covers(_outer(path), _outer(reported_by)), targets.covers_version(_outer(reported_by))
        )

    def with_same_target_and_scope(self, decision: "Decision") -> Self:
        same = ("kind", "identity", "is_prefix", "tool_digest", "group_id", "laptop_id")
        return self.filter(**{name: getattr(decision, name) for name in same})

    def ranked(self, *, laptop: Any = None, group: Any = None) -> Self:
        """Keep the decisions in force for a laptop in a group, or else for the whole company. The first wins."""
        scope = Q(laptop=None, group=None)
        scope |= Q() if laptop is None else Q(laptop=laptop)
        scope |= Q() if group is None else Q(group=group)
        return self.in_force().filter(scope).order_by(*_WINNER_FIRST)

    def ranked_for_outer_installation(self, configuration: str = "configuration") -> Self:
        """In a subquery, rank the decisions for the outer row's `tool`, in a configuration, on its `laptop`."""
        covering = self.for_outer_tool("tool__", reported_by=f"{configuration}__")
        return covering.ranked(laptop=OuterRef("laptop"), group=OuterRef("laptop__group"))

    def ranked_for_outer_tool(self, path: str = "") -> Self:
        """In a subquery, rank the whole company's decisions for the outer query's tool.

        Allows of some versions count only while they, between them, cover every installation of it.
        """
        if not (allows := Decision.objects.on_some_versions().ranked()).exists():
            return self.for_outer_tool(path).ranked()
        allows = allows.for_outer_tool("tool__", reported_by="")
        installed = Exists(Installation.objects.filter(configuration=OuterRef("pk")))
        others = Configuration.objects.filter(~Exists(allows), installed, tool=OuterRef(OuterRef(f"{path}pk")))
        return self.for_outer_tool(path).filter(Q(versions="") | ~Exists(others)).ranked()

    def winner(self, field: str) -> Subquery:
        """Return one field of the first of some ranked decisions, as a subquery."""
        return Subquery(self.values(field)[:1])

    def named_tools_filter(self, path: str = "", *, reported_by: str | None = None) -> Q:
        """Return a filter for the rows that `for_outer_tool` finds any of these decisions for, whatever their version.

        Ranking costs far more, so narrow by this first.
        """
        digests, origins = self.order_by().values("tool_digest"), self.order_by().exclude(origin=None).values("origin")
        ids = Tool.objects.filter(digest__in=digests).values("pk")
        ids = ids.union(Tool.objects.filter(origin__in=origins).values("pk"))
        if reported_by is None:
            named = Q((f"{path}pk__in", ids.union(Tool.objects.filter(reported_digest__in=digests).values("pk"))))
        else:
            named = Q((f"{path}pk__in", ids)) | Q((f"{reported_by}reported_digest__in", digests))
        if not (open_ended := self.open_ended()).exists():
            return named
        identities = (
            OuterRef(f"{path}identity"),
            OuterRef(f"{path if reported_by is None else reported_by}reported_identity"),
        )
        begins_it = targets.is_prefix_of(OuterRef(f"{path}kind"), *identities) | targets.is_address_above(identities[0])
        return named | Q(Exists(open_ended.filter(begins_it)))

    def history(self) -> Self:
        """List decisions newest first, each with its `state`, `listed_kind`, `tool_id` and `tool_name`.

        The last two are null for a prefix, a repository or a pack, and for a tool that no laptop has had.
        `is_reported` tells whether a scanner has reported some other tool under its identity.
        """
        its_tool = Tool.objects.filter(digest=OuterRef("tool_digest"))
        scope = {f"{name}_or_0": Coalesce(name, 0, output_field=BigIntegerField()) for name in ("group", "laptop")}
        same = {name: OuterRef(name) for name in ("tool_digest", "kind", "identity", *scope)}
        successors = Decision.objects.alias(**scope).filter(
            pk__gt=OuterRef("pk"), created_at=OuterRef("ended_at"), **same
        )
        decisions = (
            self.select_related("group", "laptop", "origin").defer(*bulky_laptop_fields("laptop__")).alias(**scope)
        )
        return decisions.annotate(
            # The API has always given every decision a kind.
            listed_kind=Coalesce(NullIf("kind", Value("")), Value(Kind.AGENT_TOOL.value)),
            tool_id=Subquery(its_tool.values("pk")),
            tool_name=Subquery(its_tool.values("name")),
            is_reported=Exists(Configuration.objects.filter(reported_digest=OuterRef("tool_digest"))),
            state=Case(
                When(Q(ended_at=None, expires_at__lte=timezone.now()), then=Value(DecisionState.EXPIRED)),
                When(ended_at=None, then=Value(DecisionState.IN_FORCE)),
                When(Exists(successors), then=Value(DecisionState.REPLACED)),
                default=Value(DecisionState.WITHDRAWN),
            ),
        ).order_by("-pk")


def _outer(path: str) -> Fields:
    return lambda name: OuterRef(path + name)


DecisionManager = TenantManager.from_queryset(DecisionQuerySet)


class Decision(TenantRow):
    """An allow, warning or block of a tool, a prefix, a repository or a pack, for the company, a group or a laptop.

    It is never edited: a later decision on the same target and scope, a withdrawal or its expiry ends it.
    """

    class Action(models.TextChoices):
        ALLOW = "allow"
        WARN = "warn"
        BLOCK = "block"

    # Empty for a repository or a pack, whose `identity` is `repo:NAME` or `pack:NAME`.
    kind = models.CharField(max_length=30, choices=Kind, blank=True)
    identity = models.TextField()
    is_prefix = models.BooleanField(default=False)
    # On an address: it also covers every path beneath.
    covers_paths = models.BooleanField(default=False)
    # On an allow: a version or a range, as it was written. Empty for all versions.
    versions = models.CharField(max_length=MAX_VERSIONS_LENGTH, blank=True)
    # Empty unless `versions` names just one.
    exact_version = models.TextField(blank=True)
    # The `VersionSpan` of `versions`. Empty if only `exact_version`, as it is spelt, is covered.
    version_start = models.TextField(blank=True)
    version_end = models.TextField(blank=True)
    # The digest of the tool, which no laptop need have yet. Empty for a prefix. An origin's is that of no tool.
    tool_digest = models.CharField(max_length=64, blank=True)
    origin = models.ForeignKey(Origin, models.PROTECT, null=True, blank=True, related_name="decisions")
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
            models.Index(fields=["organisation"], condition=models.Q(covers_paths=True), name="decision_on_paths"),
            models.Index(
                fields=["organisation", "expires_at"],
                condition=models.Q(ended_at=None, expiry_followed=False),
                name="decision_due",
            ),
        ]

    def __str__(self) -> str:
        return " ".join(filter(None, (self.action, self.target, self.extent, "for", self.scope)))

    @property
    def target(self) -> str:
        return f"{self.identity}*" if self.is_prefix else self.identity

    @property
    def extent(self) -> str:
        """Which versions or paths it covers, to follow its target. Empty if there is nothing to add."""
        if self.versions:
            return f"in version{'' if self.exact_version else 's'} {self.versions}"
        return "and the paths beneath" if self.covers_paths else ""

    @property
    def scope(self) -> str:
        if self.laptop:
            return f"the laptop {self.laptop}"
        return f"the group {self.group}" if self.group else "the company"

    @property
    def is_in_force(self) -> bool:
        return self.ended_at is None and (self.expires_at is None or self.expires_at > timezone.now())

    def names(self, kind: str, identity: str) -> bool:
        """Tell whether it names an identity: exactly, by prefix, or as a path beneath its address."""
        if self.covers_paths and targets.is_beneath(identity, self.identity, self.action):
            return True
        return self.kind == kind and (
            identity.startswith(self.identity) if self.is_prefix else identity == self.identity
        )

    def covers_version(self, configuration: Configuration) -> bool:
        """Tell whether it covers whichever version a configuration may run."""
        if not self.versions or (self.exact_version and self.exact_version == configuration.version):
            return True
        span = VersionSpan(self.version_start, self.version_end)
        return span.holds(VersionSpan(configuration.version_start, configuration.version_end))

    def covers(self, tool: Tool, reported_identity: str) -> bool:
        """Tell whether it applies to a tool where a scanner reports that under this identity."""
        if self.origin_id:
            return self.origin_id == tool.origin_id
        return self.names(tool.kind, tool.identity) or self.names(tool.kind, reported_identity)

    def would_replace(self) -> DecisionQuerySet:
        """Return the decisions in force that saving this draft would end.

        It ends those that it wholly covers, and narrows a wider one of its own action. One that expires only interrupts
        a longer decision of another action, so that a week's allow ends no block.
        """
        same_versions = Q(versions=self.versions)
        if self.exact_version:
            same_versions = Q(exact_version=self.exact_version)
        covered = Q(covers_paths__in={False, self.covers_paths}) & (same_versions if self.versions else Q())
        if self.expires_at:
            covered &= Q(expires_at__lte=self.expires_at)
        restated = Q(action=self.action) & (same_versions | Q(versions=""))
        return Decision.objects.in_force().with_same_target_and_scope(self).filter(covered | restated)


def tools_named_by(decisions: Collection[Decision]) -> models.QuerySet[Tool]:
    """Return the tools that some decisions or drafts cover, in any of their configurations."""
    whole, reported = _named_by(decisions)
    return Tool.objects.filter(pk__in=whole.values("pk").union(reported.values("tool")))


def configurations_named_by(decisions: Collection[Decision]) -> models.QuerySet[Configuration]:
    """Return the configurations that some decisions or drafts cover."""
    whole, reported = _named_by([each for each in decisions if not each.versions])
    digests = defaultdict(list)
    for allow in (each for each in decisions if each.versions):
        digests[targets.within_versions(allow)].append(allow.tool_digest)
    parts = (reported, *(Configuration.objects.of_identities(digests[each]).filter(each) for each in digests))
    of_whole_tools = Configuration.objects.filter(tool__in=whole).values("pk")
    return Configuration.objects.filter(pk__in=of_whole_tools.union(*(each.values("pk") for each in parts)))


def _named_by(decisions: Collection[Decision]) -> tuple[models.QuerySet[Tool], models.QuerySet[Configuration]]:
    """Return the tools that decisions cover wholly, and the configurations that they cover by what was reported."""
    tools, configurations = targets.named_by(decisions)
    return Tool.objects.filter(tools), Configuration.objects.filter(configurations)


class LevelDefault(TenantRow):
    """The action taken on an installation that no decision covers, while its own score is at this level."""

    level = models.CharField(max_length=10, choices=[(level.value, level.value.capitalize()) for level in Level])
    action = models.CharField(max_length=10, choices=Decision.Action.choices[1:])

    class Meta:
        constraints = [models.UniqueConstraint(fields=["organisation", "level"], name="one_default_per_level")]

    def __str__(self) -> str:
        return f"{self.action} at {self.level}"
