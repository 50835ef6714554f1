"""The pass that records an organisation's trends a batch at a time, and the pruning of old ones."""

from collections import Counter
from datetime import date, datetime, timedelta

from django.db import transaction
from django.db.models import Count, Exists, Max, Min, Q, QuerySet

from governance.models import Decision
from inventory.models import Change
from jobs.models import Backlog, Job
from jobs.sweep import time_slice
from rollups.models import MIN_RANK_TO_REVIEW, CompanyRisk, ToolRisk
from rollups.trends.annotations import count_annotations
from rollups.trends.models import ScoreSpan, ToolCount, TrendAnnotation, TrendCursor
from rollups.trends.spans import compare_periods, record_scores
from tenants.context import tenant
from tenants.models import AuditEvent

SECONDS_PER_TURN = 3
# A large fleet always has something new, so passes over it are spaced out: ten minutes at 100,000 laptops.
REST_PER_LAPTOP = timedelta(milliseconds=6)
# For what leaves no trace in the fingerprint, such as a decision's expiry.
LONGEST_REST = timedelta(hours=1)
PRUNE_BATCH_SIZE = 5000

_RISKY = Q(rank__gte=MIN_RANK_TO_REVIEW)


def is_due(now: datetime) -> bool:
    company, recording = CompanyRisk.objects.current(), TrendCursor.objects.first()
    if company is None:
        return False
    if recording is None or recording.started_at is None or recording.position is not None:
        return True
    rested = now - recording.started_at
    if rested >= LONGEST_REST or now.date() != recording.started_at.date():
        return True
    if rested < REST_PER_LAPTOP * company.laptop_count:
        return False
    return recording.fingerprint != _fingerprint(Job.objects.backlog())


def record_trends(organisation_id: int, now: datetime) -> None:
    """Start a pass, or carry on with the one whose last turn ran out."""
    for _ in time_slice(SECONDS_PER_TURN):
        if not _take_step(organisation_id, now):
            break


def prune_trends(day: date) -> int:
    """Delete a batch of the rows that only earlier days need, and return how many went. Call it until that is 0."""
    ended = ScoreSpan.objects.filter(until__lte=day).values("pk")[:PRUNE_BATCH_SIZE]
    outdated = (
        ToolCount.objects.filter(day__lt=day),
        TrendAnnotation.objects.filter(day__lt=day),
        ScoreSpan.objects.filter(pk__in=ended),
    )
    return sum(rows.delete()[0] for rows in outdated)


def _take_step(organisation_id: int, now: datetime) -> bool:
    """Record one batch, and return whether there is more to do."""
    with tenant(organisation_id), transaction.atomic():
        recording, _ = TrendCursor.objects.select_for_update().get_or_create()
        if recording.started_at is None or recording.position is None:
            waiting = Job.objects.backlog()
            recording.started_at, recording.scored_at = now, min(now, waiting.computed_at)
            recording.fingerprint = _fingerprint(waiting)
        day = recording.started_at.date()
        recording.position = record_scores(day, after=recording.position or 0)
        if recording.position is None:
            _store_figures(day)
            recording.computed_at = recording.scored_at
        recording.save()
        return recording.position is not None


def _store_figures(day: date) -> None:
    recorded = ToolCount.objects.aggregate(first=Min("day"), last=Max("day"))
    # From the last recorded day, since that one went on after its last pass.
    count_annotations(since=recorded["last"] or date.min)
    _count_tools(day)
    compare_periods(day, first_day=recorded["first"] or day)


def _fingerprint(waiting: Backlog) -> str:
    company = CompanyRisk.objects.current() or CompanyRisk()
    newest = [rows.aggregate(id=Max("pk"))["id"] for rows in (Change.objects, AuditEvent.objects)]
    totals = [company.weighted_mean, company.incomplete, *company.laptops_by_level.values()]
    return " ".join(map(str, [waiting.pending, *newest, *totals]))


def _count_tools(day: date) -> None:
    """Count the governed tools from the decisions' side, since they are few and tools are many."""
    installed = ToolRisk.objects.all()
    in_force = Decision.objects.ranked()
    named = in_force.on_all_versions().filter(is_prefix=False, covers_paths=False).named_tools_filter("tool__")
    everything, governed = _count(installed), _count(installed.filter(named))
    if (others := in_force.open_ended() | in_force.on_some_versions()).exists():
        covering = others.ranked_for_outer_tool("tool__")
        governed += _count(installed.filter(Exists(covering), ~named, tool__kind__in=others.values("kind")))
    counts = {
        "total": everything["total"],
        "risky": everything["risky"],
        "governed": governed["total"],
        "risky_governed": governed["risky"],
    }
    ToolCount.objects.update_or_create(day=day, defaults=counts)


def _count(tools: QuerySet[ToolRisk]) -> Counter[str]:
    return Counter(tools.aggregate(total=Count("pk"), risky=Count("pk", filter=_RISKY)))
