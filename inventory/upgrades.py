"""The changes that a scanner's upgrade brings, as against those that somebody made on the laptop.

Telling a change on a laptop from another scanner's reading of the same files.
"""

from collections import defaultdict
from collections.abc import Collection, Container
from datetime import datetime
from itertools import chain
from typing import NamedTuple, Self

from django.db.models import F, Min, QuerySet

from inventory.corrections import CORRECTIONS, DISCOVERIES, FactValues
from inventory.diff import PendingChange
from inventory.digests import installation_key
from inventory.models import Change, Configuration, Laptop, Tool, bulky_laptop_fields
from scanner.report import Report


class FactsReading(NamedTuple):
    kind: str
    revision: int
    facts: FactValues

    @classmethod
    def of(cls, configuration: Configuration, revision: int | None = None) -> Self:
        facts = configuration.facts | {"identity": configuration.tool.identity}
        return cls(configuration.tool.kind, revision or configuration.facts_revision, facts)


def could_be_same_files(one: FactsReading, other: FactsReading) -> bool:
    """Whether the same files can give both, to scanners of two revisions."""
    if one.kind != other.kind or one.revision == other.revision:
        return False
    differing = {name for name in one.facts.keys() & other.facts.keys() if one.facts[name] != other.facts[name]}
    return differing <= _corrected(one, other)


def could_be_same_entry(one: FactsReading, other: FactsReading) -> bool:
    """Whether both can be of one entry, though it may have been edited as well."""
    return one.kind == other.kind and "identity" in _corrected(one, other)


def previously_overlooked(report: Report, laptop: Laptop, changed: Container[str]) -> set[str]:
    """The installation keys of the tools that the laptop's earlier scanner could have missed, or had no room for."""
    since = (each for each in DISCOVERIES if laptop.facts_revision < each.revision <= report.facts_revision)
    full = {(each["user"], each["path"]) for each in laptop.problems if each["code"] == "report_limit"}
    cut = (tool for tool in report.tools if (tool.user, tool.source.path) in full)
    return set(map(installation_key, chain(cut, *(each.among(report, changed) for each in since))))


def _corrected(one: FactsReading, other: FactsReading) -> set[str]:
    old, new = sorted((one, other), key=lambda reading: reading.revision)
    between = (each for each in CORRECTIONS if old.revision < each.revision <= new.revision and new.kind in each.kinds)
    return {name for each in between if each.applies(old.facts, new.facts) for name in each.may_change}


# Of what an upgrade does, in the audit log.
UPGRADE_ACTOR = "upgrade"

_FILES_AT_ONCE = 500

_Configurations = dict[int | None, Configuration]


class RecentChanges(NamedTuple):
    """Pairs of a laptop's id and a tool's. One that somebody changed as well is not `by_upgrade`."""

    by_upgrade: set[tuple[int, int]]
    by_hand: set[tuple[int, int]]
    has_renames: bool


class ToolRename(NamedTuple):
    """That an upgrade gave an entry on a laptop another identity."""

    laptop: Laptop
    old: Tool
    new: Tool
    # When any laptop first had the configuration that was renamed.
    known_since: datetime | None

    def was_known_at(self, time: datetime) -> bool:
        return self.known_since is None or self.known_since <= time


def recent_changes(laptop_ids: Collection[int], since: datetime) -> RecentChanges:
    changes = Change.objects.filter(laptop__in=laptop_ids, at__gte=since)
    pairs, has_renames = defaultdict(set), False
    for by_upgrade, laptop_id, tool_id, action, before_id in changes.values_list(
        "by_upgrade", "laptop", "tool", "action", "before"
    ):
        pairs[by_upgrade].add((laptop_id, tool_id))
        has_renames |= action == Change.Action.ADDED and before_id is not None
    return RecentChanges(pairs[True] - pairs[False], pairs[False], has_renames)


def tool_renames(laptop_ids: Collection[int], since: datetime) -> list[ToolRename]:
    changes = _renaming().filter(laptop__in=laptop_ids, at__gte=since).select_related("laptop", "tool", "before__tool")
    renamed = [(each, each.before) for each in changes.defer(*bulky_laptop_fields("laptop__")) if each.before]
    arrivals = Change.objects.filter(after__in={before.pk for _, before in renamed})
    first_seen = dict(arrivals.values_list("after").annotate(Min("at")))
    return [ToolRename(each.laptop, before.tool, each.tool, first_seen.get(before.pk)) for each, before in renamed]


def is_installed_apart_from_renames(tool: Tool) -> bool:
    """Whether some laptop has it otherwise than as an upgrade renamed it."""
    return tool.installations.exclude(configuration__in=_renaming().filter(tool=tool).values("after")).exists()


def flag_upgrade_changes(changes: list[PendingChange], report: Report, laptop: Laptop) -> None:
    """Flags those that the same files give, when a scanner of another revision reads them."""
    paths = {each.path for each in changes if each.revision_before not in (None, report.facts_revision)}
    by_path = defaultdict(list)
    for change in changes:
        if change.path in paths:
            by_path[change.path].append(change)
    files = list(by_path.values())
    for start in range(0, len(files), _FILES_AT_ONCE):
        some = files[start : start + _FILES_AT_ONCE]
        ids = {pk for in_file in some for each in in_file for pk in (each.before_id, each.after_id) if pk}
        configurations: _Configurations = {**Configuration.objects.select_related("tool").in_bulk(ids)}
        for in_file in some:
            _flag_rereadings(in_file, configurations, report.facts_revision)

    if laptop.facts_revision != report.facts_revision:
        newly_found = previously_overlooked(report, laptop, {each.path for each in changes if not each.by_upgrade})
        for change in changes:
            if change.tool and change.before_id is None:
                change.by_upgrade = installation_key(change.tool) in newly_found


def _renaming() -> QuerySet[Change]:
    return Change.objects.filter(action=Change.Action.ADDED, before__isnull=False).exclude(before__tool=F("tool"))


def _flag_rereadings(in_file: list[PendingChange], configurations: _Configurations, revision: int) -> None:
    def readings(old: PendingChange, new: PendingChange) -> tuple[FactsReading, FactsReading]:
        before, after = configurations[old.before_id], configurations[new.after_id]
        return FactsReading.of(before, old.revision_before), FactsReading.of(after, revision)

    removals = [each for each in in_file if each.action == Change.Action.REMOVED]
    for change in in_file:
        if change.action == Change.Action.CHANGED:
            change.by_upgrade = could_be_same_files(*readings(change, change))
        elif change.action == Change.Action.ADDED:
            same = next((each for each in removals if could_be_same_files(*readings(each, change))), None)
            if former := same or next(
                (each for each in removals if could_be_same_entry(*readings(each, change))), None
            ):
                removals.remove(former)
                former.by_upgrade = change.by_upgrade = bool(same)
                change.before_id = former.before_id
