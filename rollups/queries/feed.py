"""What changed lately, with one line for one thing however many laptops share it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, Exists, F, Max, OuterRef, Q, QuerySet

from inventory.models import Change, Installation, Laptop, Tool
from rollups.models import MIN_RANK_TO_REVIEW
from rollups.queries import selectors
from tenants.events import EventType
from tenants.models import Event

# The newest so many are read of each source, so that a flood of one hides nothing of another.
#: Changes on laptops that What changed reads for one period.
MAX_CHANGES = 50_000
#: Lines that What changed shows from each source.
MAX_ENTRIES = 1_000

_EVENT_LABELS = {each.value: each.label for each in EventType if each.in_feed}
# These two are counted from the laptops themselves, and the next two are frequent enough to be sources of their own.
_ENROLMENTS = {EventType.LAPTOP_ENROLLED: "enrolled_at", EventType.LAPTOP_RETIRED: "retired_at"}
_FREQUENT: list[list[str]] = [[EventType.TOOL_RISK_RAISED], [EventType.BLAST_RADIUS_GROWN]]
_OTHERS = [name for name in _EVENT_LABELS if name not in _ENROLMENTS and [name] not in _FREQUENT]
_OF_REVIEWS = (EventType.REVIEW_REOPENED, EventType.REVIEW_CONFIRMED, EventType.REVIEW_EXTENDED)
LABELS = {
    "tool.new": "New tool",
    "tool.added": "Added",
    "tool.changed": "Changed",
    "tool.switched_on": "Switched on",
    "tool.switched_off": "Switched off",
    "tool.removed": "Removed",
    **_EVENT_LABELS,
    "feed.cut_short": "Cut short",
}


@dataclass(frozen=True)
class FeedEntry:
    # Of the latest occurrence.
    at: datetime
    event: str
    subject: str
    tool: Tool | None = None
    laptop_count: int | None = None
    detail: str = ""

    @property
    def label(self) -> str:
        return LABELS[self.event]


@dataclass(frozen=True)
class ChangeFeed:
    """The What changed page: changes on laptops and the events that every member may see, since some time."""

    since: datetime
    # With these, only the lines about them.
    tools: QuerySet[Tool] | None = None
    # With these, only what happened on them, or to a tool that one of them has.
    laptops: QuerySet[Laptop] | None = None

    def lines(self) -> list[FeedEntry]:
        """List what changed, newest first."""
        lines = [*self._changes(), *self._enrolments()]
        for kinds in (*_FREQUENT, _OTHERS):
            lines += self._events(kinds)
        return sorted(lines, key=lambda line: line.at, reverse=True)

    def _changes(self) -> Iterator[FeedEntry]:
        risky = Q(risk__rank__gte=MIN_RANK_TO_REVIEW)
        rows = self._tools().filter(risky, self._on_its_laptops(), first_seen_at__gte=self.since)
        new = {tool.pk: tool for tool in rows.order_by("-first_seen_at")[:MAX_ENTRIES]}
        yield from (
            FeedEntry(each.first_seen_at, "tool.new", each.name, each, each.laptop_count) for each in new.values()
        )
        if len(new) == MAX_ENTRIES:
            yield _cut_short(min(tool.first_seen_at for tool in new.values()), "new tools")

        changes = Change.objects.filter(at__gte=self.since, by_upgrade=False)
        if cut := changes.order_by("-at").values_list("at", flat=True)[MAX_CHANGES : MAX_CHANGES + 1].first():
            changes = changes.filter(at__gt=cut)
            yield _cut_short(cut, "changes on laptops")
        totals = list(self._totals(changes)[:MAX_ENTRIES])
        tools = selectors.tools().order_by().in_bulk({tool_id for tool_id, *_ in totals})
        for tool_id, action, at, count in totals:
            tool, is_added = tools[tool_id], action == Change.Action.ADDED
            if not (is_added and tool_id in new):
                event = "tool.new" if is_added and tool.first_seen_at >= self.since else f"tool.{action}"
                yield FeedEntry(at, event, tool.name, tool, count)
        if len(totals) == MAX_ENTRIES:
            yield _cut_short(totals[-1][2], "changes on laptops")

    def _totals(self, changes: QuerySet[Change]) -> QuerySet[Any]:
        # The day's limit keeps a laptop whose older history was deleted from passing for a new one.
        is_new = Q(at__lt=F("laptop__enrolled_at") + timedelta(days=1))
        earlier = Change.objects.filter(laptop=OuterRef("laptop"), at__lt=OuterRef("at"))
        changes = changes.exclude(action=Change.Action.RETIRED).filter(~is_new | Exists(earlier))
        if self.tools is not None:
            changes = changes.filter(Exists(self.tools.filter(pk=OuterRef("tool"))))
        if self.laptops is not None:
            changes = changes.filter(Exists(self.laptops.filter(pk=OuterRef("laptop"))))
        totals = changes.values_list("tool", "action").annotate(last=Max("at"), count=Count("laptop", distinct=True))
        return totals.order_by("-last", "tool", "action")

    def _enrolments(self) -> Iterator[FeedEntry]:
        if self.tools is not None:
            return
        laptops = Laptop.objects.all() if self.laptops is None else self.laptops
        for event, column in _ENROLMENTS.items():
            lately = laptops.filter(**{f"{column}__gte": self.since})
            if latest := lately.order_by(f"-{column}").first():
                count = lately.count()
                subject = latest.name if count == 1 else f"{latest.name} and {count - 1:,} more"
                yield FeedEntry(getattr(latest, column), event, subject, laptop_count=count)

    def _events(self, kinds: list[str]) -> Iterator[FeedEntry]:
        events = list(Event.objects.filter(kind__in=kinds, at__gte=self.since).order_by("-at", "-pk")[:MAX_ENTRIES])
        if len(events) == MAX_ENTRIES:
            yield _cut_short(events[-1].at, "events of one sort")
        if self.laptops is not None and kinds == [EventType.BLAST_RADIUS_GROWN]:
            within = self.laptops.only("pk").in_bulk({event.details["laptop"] for event in events})
            events = [event for event in events if event.details["laptop"] in within]
        named = {event.details.get("tool") for event in events} - {None}
        tools = self._tools().filter(self._on_its_laptops()).order_by().in_bulk(named)
        alike: dict[tuple[object, ...], list[Event]] = {}
        for event in events:
            tool_id = event.details.get("tool")
            if tool_id in tools or (tool_id is None and self.tools is None):
                # One pull of a repository or a pack reopens many allows.
                about = event.details.get("origin_name") if event.kind in _OF_REVIEWS else None
                key = event.kind, about or tool_id or event.subject, event.details.get("scope")
                alike.setdefault(key, []).append(event)
        for latest, *others in alike.values():
            tool = tools.get(latest.details.get("tool"))
            count = _laptop_count([latest, *others])
            detail = _detail(latest)
            if more := len({each.details.get("tool") for each in others} - {latest.details.get("tool")}):
                detail += f" Likewise {more:,} more of {latest.details['origin_name']}."
            yield FeedEntry(latest.at, latest.kind, tool.name if tool else latest.subject, tool, count, detail)

    def _tools(self) -> QuerySet[Any]:
        return selectors.tools() if self.tools is None else self.tools

    def _on_its_laptops(self) -> Q:
        if self.laptops is None:
            return Q()
        return Q(Exists(Installation.objects.filter(tool=OuterRef("pk"), laptop__in=self.laptops)))


def _cut_short(at: datetime, what: str) -> FeedEntry:
    return FeedEntry(at, "feed.cut_short", f"There are too many {what}. Those before this time are left out.")


def _laptop_count(events: list[Event]) -> int | None:
    if events[0].kind == EventType.BLAST_RADIUS_GROWN:
        return len({event.details["laptop"] for event in events})
    return events[0].details["laptop_count"] if events[0].kind == EventType.TOOL_RISK_RAISED else None


def _detail(event: Event) -> str:
    details = event.details
    match event.kind:
        case EventType.TOOL_RISK_RAISED:
            to = details["level"] and f"To {details['level'].title()} {details['score']}."
            return " ".join(filter(None, (to, details["recommends_block"] and "A block is recommended.")))
        case EventType.BLAST_RADIUS_GROWN:
            return f"{'; '.join(details['gained'])}."
        case EventType.DECISION_MADE:
            decided = f"{details['after'].title()}{_extent(details)} for {details['scope']}"
            return f"{decided}, by {event.actor}: {details['reason']}"
        case EventType.DECISION_WITHDRAWN | EventType.REVIEW_CONFIRMED:
            return f"For {details['scope']}."
        case EventType.REVIEW_REOPENED:
            return f"Gained: {details['difference']}."
        case EventType.REVIEW_EXTENDED:
            return f"Newly seen, in the same files: {details['difference']}."
        case EventType.TOOL_RENAMED:
            return f"It was {details['formerly']}, and keeps what was decided about it."
        case EventType.DEFAULTS_CHANGED:
            return f"Now: {details['after'] or 'off'}."
        case EventType.GUARDRAIL_CHANGED:
            return f"{event.subject}: {details['after'] or 'as the company'}, for {details['scope']}."
        case EventType.EXCEPTION_MADE | EventType.EXCEPTION_WITHDRAWN | EventType.EXCEPTION_EXPIRED:
            return event.subject
        case _:
            return ""


def _extent(details: dict[str, Any]) -> str:
    if "versions" in details:
        return f" of {details['versions']}"
    return ", with the paths beneath," if "covers_paths" in details else ""
