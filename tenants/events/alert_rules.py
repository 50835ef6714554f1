"""How an event becomes an alert: its wording, its urgency, and what makes it a repeat of an earlier one."""

import hashlib
import json
from dataclasses import dataclass
from datetime import timedelta
from typing import ClassVar

import msgspec

_DAY, _WEEK = timedelta(days=1), timedelta(days=7)
_LEVELS_REACHED = {"high": ["high"], "critical": ["high", "critical"]}
# A digest lists the most urgent first. Somebody waits for an answer to a request or a review, so those precede High.
_URGENCY_OF = {"high": 2, "block": 2, "critical": 4}
_URGENCY_OF_WAITING = 3
CRITICAL_URGENCY = _URGENCY_OF["high"] + _URGENCY_OF["critical"]


@dataclass(frozen=True)
class AlertDraft:
    """The alert for one event, before it is deduplicated and queued for each destination."""

    title: str
    text: str
    # The page that it links to, under the organisation's address.
    page: str
    # Events of one topic share an alert for as long as that waits.
    topic: str
    # The event alerts only if one of these is new. Each then suppresses repeats for `suppress_for`.
    dedup_keys: set[str]
    suppress_for: timedelta
    urgency: int


class AlertRule(msgspec.Struct):
    """How one type of event alerts. A subclass's fields are the details that it reads from the event."""

    # Completes "Send an alert when" on a destination's form.
    when: ClassVar[str]
    # What a digest counts these alerts under.
    heading: ClassVar[str]

    def draft(self, subject: str) -> AlertDraft:
        """Word the alert for an event with these details and this subject."""
        raise NotImplementedError


class _Risk(msgspec.Struct):
    score: float | None
    level: str | None
    recommends_block: bool

    def __str__(self) -> str:
        return f"{self.level.title()} {self.score:.1f}" if self.level and self.score is not None else "unscored"


class RiskRaised(AlertRule):
    when = "A tool reaches High or Critical, or gains a recommended block"
    heading = "Riskier tools"

    tool: int
    laptop_count: int
    score: float | None
    level: str | None
    recommends_block: bool
    before: _Risk

    def draft(self, subject: str) -> AlertDraft:
        risk = _Risk(self.score, self.level, self.recommends_block)
        reached = _LEVELS_REACHED.get(self.level or "", []) + ["block"] * self.recommends_block
        laptops = f"{self.laptop_count:,} laptop{'' if self.laptop_count == 1 else 's'}"
        earlier = f" Before, it was {self.before}." if self.before.score not in (None, self.score) else ""
        return AlertDraft(
            title=f"{risk}{', block recommended' if self.recommends_block else ''}: {subject}",
            text=f"It was on {laptops} when this happened.{earlier}",
            page=f"tools/{self.tool}",
            topic=_digest("risk", self.tool),
            dedup_keys={_digest("risk", self.tool, each) for each in reached},
            suppress_for=_WEEK,
            urgency=sum(_URGENCY_OF[each] for each in reached),
        )


class BlastRadiusGrown(AlertRule):
    when = "An agent's blast radius grows"
    heading = "Grown blast radii"

    tool: int
    radius: int
    level: str
    gained: list[str]

    def draft(self, subject: str) -> AlertDraft:
        reached = _LEVELS_REACHED.get(self.level, [])
        return AlertDraft(
            title=f"Blast radius grew, now {self.level.title()}: {subject}",
            text=f"It gained: {'; '.join(self.gained)}",
            page=f"blast-radii/{self.radius}",
            topic=_digest("radius", self.tool, sorted(self.gained)),
            # One key for each gain, since one rollout gives differently equipped laptops overlapping gains.
            dedup_keys={_digest("radius", self.tool, each) for each in (*self.gained, *reached)},
            suppress_for=_DAY,
            urgency=sum(_URGENCY_OF[each] for each in reached),
        )


class ReviewReopened(AlertRule):
    when = "An allowed tool changes, and its decision needs review"
    heading = "Decisions to review"

    tool: int
    scope: str
    difference: str
    origin_id: int | None = None
    origin_name: str = ""

    def draft(self, subject: str) -> AlertDraft:
        change = _digest("review", self.tool, self.difference)
        gained = f"is allowed for {self.scope}, and has since gained: {self.difference}"
        return AlertDraft(
            title=f"Decision to review: {self.origin_name or subject}",
            text=f"{subject if self.origin_id else 'It'} {gained}",
            # One pull of a repository or a pack changes many tools, which are reviewed together.
            page=f"origins/{self.origin_id}/review" if self.origin_id else f"tools/{self.tool}",
            topic=_digest("review of origin", self.origin_id) if self.origin_id else change,
            dedup_keys={change},
            suppress_for=_WEEK,
            urgency=_URGENCY_OF_WAITING,
        )


class AccessRequested(AlertRule):
    when = "An employee asks for a tool"
    heading = "Requests"

    request: int
    reason: str

    def draft(self, subject: str) -> AlertDraft:
        request = _digest("request", self.request)
        return AlertDraft(
            title=f"Access requested: {subject}",
            text=f"The employee's reason: {self.reason}",
            page=f"access-requests/{self.request}",
            topic=request,
            dedup_keys={request},
            suppress_for=_DAY,
            urgency=_URGENCY_OF_WAITING,
        )


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
