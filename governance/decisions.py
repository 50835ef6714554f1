"""Making and withdrawing decisions, one at a time or in bulk. None of this touches a score."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from governance.enforcement.statuses import enqueue_affected_laptops
from governance.models import Decision
from governance.models.targets import REMOTE
from governance.reviews import record_coverage
from governance.versions import read_versions
from inventory.digests import tool_digest
from inventory.identities import SCHEMES
from inventory.models import Kind, Laptop, Origin, Tool
from inventory.versions import versioned_package
from jobs.locks import lock_pipeline
from tenants import audit
from tenants.events import EventType
from tenants.models import Group

#: Tools decided on at once.
MAX_TOOLS = 200


@dataclass(frozen=True)
class DecisionTarget:
    """What a decision is about: one tool's identity, a prefix of identities, or a repository or pack."""

    kind: str
    identity: str
    is_prefix: bool = False
    origin_id: int | None = None
    # For a remote server: also every path beneath its address.
    covers_paths: bool = False

    @classmethod
    def of(cls, tool: Tool) -> "DecisionTarget":
        return cls(tool.kind, tool.identity)

    @classmethod
    def all_of(cls, origin: Origin) -> "DecisionTarget":
        """Return the target that covers a repository's or a pack's own tools, of every kind, and any that it gains."""
        return cls("", f"{SCHEMES[origin.kind]}:{origin.name}", origin_id=origin.pk)

    @property
    def is_address(self) -> bool:
        """Whether it is one remote server's address, with a host."""
        return not self.is_prefix and self.kind == Kind.MCP_SERVER and bool(re.match(f"{REMOTE}[^/]", self.identity))

    @property
    def has_versions(self) -> bool:
        return not self.is_prefix and versioned_package(self.kind, self.identity) is not None

    def with_paths(self) -> "DecisionTarget":
        """Return the target that also covers the paths beneath, if this is an address."""
        return replace(self, covers_paths=self.is_address)

    def whole_host(self) -> "DecisionTarget":
        """Return the target that covers every path on this address's host and port."""
        return replace(self, identity=self.identity.partition("/")[0], covers_paths=True)


@dataclass(frozen=True)
class DecisionTerms:
    """What a decision says, for whom, and until when."""

    action: str
    reason: str
    group: Group | None = None
    laptop: Laptop | None = None
    overrides: bool = False
    expires_at: datetime | None = None
    # For an allow: a version or a range. Empty for all versions.
    versions: str = ""


def widen_to_paths(targets: Sequence[DecisionTarget]) -> list[DecisionTarget]:
    """Make the addresses among some targets cover the paths beneath them. There must be one."""
    if not any(each.is_address for each in targets):
        message = "Only a remote server's address, such as remote:mcp.example.com/notes, has paths beneath it."
        raise ValidationError({"covers_paths": message})
    return [each.with_paths() for each in targets]


def draft_decision(target: DecisionTarget, terms: DecisionTerms, *, actor: str) -> Decision:
    """Return a valid, unsaved decision, or raise a ValidationError that names the field."""
    digest = "" if target.is_prefix else tool_digest(target.kind, target.identity)
    tidied = {"reason": terms.reason.strip(), "versions": " ".join(terms.versions.split())}
    decision = Decision(**vars(target), **vars(terms) | tidied, tool_digest=digest, author=actor)
    decision.clean_fields(exclude=["organisation", "group", "laptop", "origin"])
    scheme, colon, _ = target.identity.partition(":")
    if not (scheme and colon):
        raise ValidationError({"identity": "An identity starts with its scheme, as pkg:npm/mailer does."})
    if terms.group and terms.laptop:
        raise ValidationError({"laptop": "Name a group or a laptop, not both."})
    if terms.laptop and terms.laptop.retired_at:
        raise ValidationError({"laptop": "That laptop has been retired."})
    if terms.overrides and terms.action != Decision.Action.BLOCK:
        raise ValidationError({"overrides": "Only a block can override narrower decisions."})
    if terms.expires_at and terms.expires_at <= timezone.now():
        raise ValidationError({"expires_at": "That time has passed."})
    if decision.versions:
        read_versions(decision)
    overriding = Decision.objects.in_force().with_same_target_and_scope(decision).filter(overrides=True)
    if overriding.exclude(pk__in=decision.would_replace()).exists():
        if terms.expires_at:
            raise ValidationError({"expires_at": "An overriding block cannot be interrupted. Withdraw or replace it."})
        field = "versions" if decision.versions else "covers_paths"
        raise ValidationError({field: "An overriding block cannot be lifted in part. Withdraw or replace it."})
    return decision


@transaction.atomic
def decide(target: DecisionTarget, terms: DecisionTerms, *, actor: str) -> Decision:
    """Make a decision, and end those that it replaces."""
    decision = draft_decision(target, terms, actor=actor)
    # Two people deciding at once take turns, and the later one stands.
    lock_pipeline()
    replaced = list(decision.would_replace().order_by("pk"))
    before = replaced[0].action if replaced else None
    # The history tells a replacement from a withdrawal by this shared instant.
    decision.created_at = timezone.now()
    Decision.objects.filter(pk__in=[each.pk for each in replaced]).update(ended_at=decision.created_at)
    decision.save()
    record_coverage(decision)
    # One that covered paths may have reached further than its replacement.
    for changed in (decision, *(each for each in replaced if each.covers_paths)):
        enqueue_affected_laptops(changed)
    _record(decision, EventType.DECISION_MADE, actor, before=before, after=decision.action, reason=decision.reason)
    return decision


@transaction.atomic
def withdraw(decision: Decision, *, actor: str) -> bool:
    """End a decision. Return False if it has already ended, so a stale page cannot withdraw a newer one."""
    lock_pipeline()
    if not Decision.objects.in_force().filter(pk=decision.pk).update(ended_at=timezone.now()):
        return False
    enqueue_affected_laptops(decision)
    _record(decision, EventType.DECISION_WITHDRAWN, actor, before=decision.action)
    return True


def chosen_tools(ids: Sequence[int]) -> list[Tool]:
    """Return the tools with these ids for a bulk decision, each once and in the order given."""
    wanted = list(dict.fromkeys(ids))
    if not 0 < len(wanted) <= MAX_TOOLS:
        raise ValidationError({"tools": f"Choose between 1 and {MAX_TOOLS} tools."})
    tools = Tool.objects.in_bulk([pk for pk in wanted if 0 < pk < 2**63])
    if missing := [str(pk) for pk in wanted if pk not in tools]:
        raise ValidationError({"tools": f"This organisation has no tool with the id {', '.join(missing)}."})
    return [tools[pk] for pk in wanted]


@transaction.atomic
def decide_all(targets: Iterable[DecisionTarget], terms: DecisionTerms, *, actor: str) -> list[Decision]:
    """Make the same decision on all of the targets, or on none."""
    return [decide(target, terms, actor=actor) for target in targets]


def _record(decision: Decision, event: EventType, actor: str, **details: object) -> None:
    tool = Tool.objects.filter(digest=decision.tool_digest).first()
    terms = {
        "scope": decision.scope,
        "overrides": decision.overrides,
        "expires_at": decision.expires_at and decision.expires_at.isoformat(),
    }
    extent = {name: value for name in ("origin_id", "covers_paths", "versions") if (value := getattr(decision, name))}
    audit.record(actor, event, tool or decision.target, tool=tool and tool.pk, **extent, **details, **terms)
