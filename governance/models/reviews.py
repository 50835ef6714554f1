import hashlib
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any, ClassVar, Self

import msgspec
from django.db import models
from django.db.models import Exists, F, OuterRef, Q, Window
from django.db.models.functions import Coalesce, RowNumber
from django.utils import timezone

from governance.models.decisions import Decision
from inventory.models import Tool
from reach.tool_definitions import TextChange
from tenants import audit
from tenants.events import EventType
from tenants.models import TenantManager, TenantRow

# Raised when the same tools get traits that they had not before. `cover_new_traits` then extends the stored allows.
TRAITS_REVISION = 2

# Who the audit log names for a reopening.
THE_PIPELINE = "review"

_MOST_NAMED = 20


class TraitKind(models.TextChoices):
    POLICY = "policy", "Fails"
    ADVISORY = "advisory", "Advisory"
    CAPABILITY = "capability", "Capability"
    ORIGIN = "origin", "Origin"
    VERSION = "version", "Version"
    TOOL_LIST = "tool_list", "Tool list"
    CONTENT = "content", "Content"


def trait_id(*values: str) -> str:
    return hashlib.sha256(msgspec.json.encode(values)).hexdigest()[:32]


class Trait(msgspec.Struct, frozen=True, omit_defaults=True, dict=True):
    """A finding, capability, version, tool list or content, which an allow may cover."""

    kind: TraitKind
    name: str
    detail: str
    # The id of an installation that showed it.
    installation: int = 0
    # The ids of the files or tools that it consists of. It is covered once they all are, so losing one is no change.
    parts: tuple[str, ...] = ()
    # The one part that a scanner without digests of single files would give for the same content.
    coarse_part: str = ""
    # The id and the name of the tool that has it. Under a plugin's allow, that may be one of the plugin's parts.
    tool: int = 0
    subject: str = ""
    # The ids of the configurations that have it.
    configurations: tuple[int, ...] = ()
    # How it differs from what was reviewed. Only a review's difference has these.
    changes: tuple[TextChange, ...] = ()

    @cached_property
    def id(self) -> str:
        return trait_id(self.kind, self.name, *self.parts)

    @property
    def ids(self) -> set[str]:
        """All that an allow covers by covering it."""
        coarse = (self.coarse_part, self._read_closely) if self.coarse_part else ()
        return {self.id, *self.parts, *coarse}

    def is_among(self, covered: set[str]) -> bool:
        return self.id in covered or (bool(self.parts) and covered.issuperset(self.parts))

    def is_first_closer_reading(self, covered: set[str]) -> bool:
        """Tell whether it is of content that is covered, but that only an older scanner has read so far."""
        return self.coarse_part in covered and self._read_closely not in covered

    @property
    def _read_closely(self) -> str:
        return trait_id("read closely", self.coarse_part)

    @property
    def is_finding(self) -> bool:
        return self.kind in (TraitKind.POLICY, TraitKind.ADVISORY)

    def __str__(self) -> str:
        whose = f" of {self.subject}" if self.kind == TraitKind.CONTENT and self.subject else ""
        return f"{self.kind} {self.name}{whose}"


NO_TOOL_LIST = Trait(TraitKind.TOOL_LIST, "removed", "The list that was reviewed has been removed.")


class ReviewQuerySet(models.QuerySet["Review"]):
    def reopened(self) -> Self:
        """Keep the reviews that await an analyst. An allow that loses throughout its scope needs none."""
        # The allow itself is named too, since one on a clone's path does not cover the whole of a repository's server.
        on_the_tool = Decision.objects.on_all_versions().for_outer_tool("tool__")
        scope = {
            "laptop": OuterRef("decision__laptop"),
            "group": Coalesce(OuterRef("decision__group"), OuterRef("decision__laptop__group")),
        }
        ranked = (on_the_tool | Decision.objects.filter(pk=OuterRef("decision"))).ranked(**scope)
        is_open = Q(is_of_edit=False) | ~Exists(on_the_tool.ranked(**scope))
        waiting = self.filter(is_open, reopened_at__isnull=False)
        return waiting.alias(winner=ranked.winner("pk")).filter(winner=F("decision"))

    def first_of_each_origin(self) -> Self:
        """Keep, of a repository's or a pack's reviews, only the worst tool's: one pull reopens them together."""
        worst_first = (F("tool__risk__rank").desc(nulls_last=True), "tool")
        place = Window(RowNumber(), partition_by=Coalesce("tool__origin", -F("tool")), order_by=worst_first)
        return self.annotate(place=place).filter(place=1)


ReviewManager = TenantManager.from_queryset(ReviewQuerySet)


class Review(TenantRow):
    """What an allow covers of one tool, and what the tool has beyond that."""

    decision = models.ForeignKey(Decision, models.CASCADE, related_name="reviews", db_index=False)
    tool = models.ForeignKey(Tool, models.CASCADE, related_name="reviews")
    # The ids of traits. It grows, so what goes and comes back is not new.
    covered: models.JSONField[list[str]] = models.JSONField()
    # Each is a `Trait`.
    gained: models.JSONField[list[dict[str, Any]]] = models.JSONField(default=list)
    # Null while it has gained nothing.
    reopened_at = models.DateTimeField(null=True, blank=True)
    # The tool is what an allowed hook was edited into. The allow does not name it, and confirming does not allow it.
    is_of_edit = models.BooleanField(default=False)
    traits_revision = models.PositiveSmallIntegerField(default=TRAITS_REVISION)

    objects: ClassVar[ReviewManager["Review"]] = ReviewManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["decision", "tool"], name="one_review_per_allowed_tool")]

    def __str__(self) -> str:
        return f"review of {self.tool_id} under {self.decision_id}"

    @property
    def difference(self) -> list[Trait]:
        return msgspec.convert(self.gained, list[Trait])

    def not_covered(self, traits: Iterable[Trait]) -> list[Trait]:
        covered = set(self.covered)
        return [trait for trait in traits if not trait.is_among(covered)]

    def cover(self, traits: Collection[Trait]) -> None:
        covered = set(self.covered)
        if any(trait.kind == TraitKind.TOOL_LIST for trait in traits):
            # Once a list has been reviewed, having none is a change.
            covered.discard(NO_TOOL_LIST.id)
        self.covered = sorted(covered.union(*(trait.ids for trait in traits)))

    def cover_closer_readings(self, traits: Iterable[Trait]) -> None:
        """Take a newer scanner's first reading of covered content as what was reviewed, and save that."""
        covered = set(self.covered)
        if readings := [trait for trait in traits if trait.is_first_closer_reading(covered)]:
            self.cover(readings)
            self.save(update_fields=["covered"])

    def await_review_of(self, gained: list[Trait]) -> None:
        self.gained = msgspec.to_builtins(gained)
        self.reopened_at = (self.reopened_at or timezone.now()) if gained else None
        self.save()

    def record(self, event: EventType, actor: str, traits: list[Trait], **details: object) -> None:
        """Audit what has happened to some traits under this allow."""
        named = [str(each) for each in traits[:_MOST_NAMED]]
        if len(traits) > _MOST_NAMED:
            named.append(f"and {len(traits) - _MOST_NAMED:,} more")
        details |= {"tool": self.tool_id, "decision": self.decision_id, "scope": self.decision.scope}
        if origin := self.tool.origin:
            details |= {"origin_id": origin.pk, "origin_name": origin.name}
        audit.record(actor, event, self.tool, difference=", ".join(named), **details)
