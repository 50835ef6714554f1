"""What one report changes on one laptop: gathered first, then written in bulk.

Storing each tool and each configuration once, however many laptops report it.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from inventory.digests import configuration_digest, facts_at, tool_digest
from inventory.models import Change, Configuration, Installation, Laptop, Tool
from jobs.models import Job
from jobs.queue import enqueue
from jobs.wake_up import wake_pipeline
from scanner import report
from tenants.bulk import RowValues, insert


class StoredConfiguration(NamedTuple):
    pk: int
    tool_id: int


class StoredConfigurations(NamedTuple):
    # Under the keys of the tools that were given.
    by_key: dict[str, StoredConfiguration]
    # Those that the organisation had never seen.
    new_ids: list[int]


def store_configurations(tools: Mapping[str, report.Tool], revision: int, now: datetime) -> StoredConfigurations:
    digests = {key: configuration_digest(tool, revision) for key, tool in tools.items()}
    stored = _stored(set(digests.values()))
    if new := {digest: tools[key] for key, digest in digests.items() if digest not in stored}:
        tool_ids = _tool_ids({tool_digest(tool.kind, tool.identity): tool for tool in new.values()}, now)
        rows = (
            {
                "digest": digest,
                "tool_id": tool_ids[tool_digest(tool.kind, tool.identity)],
                "facts_revision": revision,
                "facts": facts_at(tool, revision),
            }
            # Sorted, so that two laptops which bring the same news at once cannot deadlock.
            for digest, tool in sorted(new.items())
        )
        insert(Configuration, rows, skip_existing=True)
        stored |= _stored(new.keys())
    return StoredConfigurations(
        {key: stored[digest] for key, digest in digests.items()}, [stored[each].pk for each in new]
    )


def _stored(digests: Collection[str]) -> dict[str, StoredConfiguration]:
    rows = Configuration.objects.filter(digest__in=digests).values_list("digest", "pk", "tool")
    return {digest: StoredConfiguration(pk, tool_id) for digest, pk, tool_id in rows}


def _tool_ids(tools: Mapping[str, report.Tool], now: datetime) -> dict[str, int]:
    rows = (
        {"digest": digest, "kind": tool.kind, "identity": tool.identity, "name": tool.name, "first_seen_at": now}
        for digest, tool in sorted(tools.items())
    )
    insert(Tool, rows, skip_existing=True)
    return dict(Tool.objects.filter(digest__in=tools).values_list("digest", "pk"))


Action = Change.Action


@dataclass(frozen=True)
class ChangeCounts:
    added: int = 0
    changed: int = 0
    removed: int = 0
    # An upgrade gave some entry another identity.
    has_renames: bool = False


@dataclass(slots=True)
class PendingChange:
    action: str
    tool_id: int
    name: str
    path: str
    before_id: int | None
    after_id: int | None
    # The revision of the facts in which `before_id` was read.
    revision_before: int | None = None
    # What the report says of it; None for a removal.
    tool: report.Tool | None = None
    by_upgrade: bool = False


class _Written(NamedTuple):
    key: str
    tool: report.Tool
    configuration: StoredConfiguration
    first_seen_at: datetime
    facts_revision: int


@dataclass
class LaptopDiff:
    laptop: Laptop
    at: datetime
    new_configuration_ids: list[int] = field(default_factory=list)
    changes: list[PendingChange] = field(default_factory=list)
    _written: list[_Written] = field(default_factory=list)
    _stale_ids: list[int] = field(default_factory=list)
    _removed_ids: list[int] = field(default_factory=list)

    def add(self, key: str, tool: report.Tool, configuration: StoredConfiguration, revision: int) -> None:
        self._written.append(_Written(key, tool, configuration, self.at, revision))
        self._record(Action.ADDED, tool, configuration, None)

    def refresh(
        self, stored: Installation, tool: report.Tool, configuration: StoredConfiguration, revision: int
    ) -> None:
        revision = stored.facts_revision if tool.partial else revision
        values = _fields(tool, configuration) | {"facts_revision": revision}
        if any(getattr(stored, name) != value for name, value in values.items()):
            self._written.append(_Written(stored.key, tool, configuration, stored.first_seen_at, revision))
        if stored.enabled != tool.enabled:
            self._record(Action.SWITCHED_ON if tool.enabled else Action.SWITCHED_OFF, tool, configuration, stored)
        elif stored.configuration_id != configuration.pk:
            self._record(Action.CHANGED, tool, configuration, stored)

    def keep_as_last_read(self, installation: Installation) -> None:
        if not installation.stale:
            self._stale_ids.append(installation.pk)

    def remove(self, installation: Installation, action: Change.Action = Action.REMOVED) -> None:
        self._removed_ids.append(installation.pk)
        what = (installation.tool_id, installation.name, installation.path)
        self.changes.append(
            PendingChange(action, *what, installation.configuration_id, None, installation.facts_revision)
        )

    def save(self) -> ChangeCounts:
        Installation.objects.filter(pk__in=self._removed_ids).delete()
        Installation.objects.filter(pk__in=self._stale_ids).update(stale=True)
        insert(Installation, map(self._installation, self._written), replace_on=["laptop_id", "key"])
        insert(Change, map(self._change, sorted(self.changes, key=lambda each: each.after_id is None)))
        laptop = [self.laptop.pk]
        enqueue(
            {Job.Stage.CONFIGURATION: self.new_configuration_ids, Job.Stage.LAPTOP: laptop, Job.Stage.REACH: laptop},
            since=self.at,
        )
        wake_pipeline()
        actions = Counter(each.action for each in self.changes if not each.by_upgrade)
        changed = actions[Action.CHANGED] + actions[Action.SWITCHED_ON] + actions[Action.SWITCHED_OFF]
        removed = actions[Action.REMOVED] + actions[Action.RETIRED]
        has_renames = any(each.action == Action.ADDED and each.before_id for each in self.changes)
        return ChangeCounts(actions[Action.ADDED], changed, removed, has_renames)

    def _record(self, action: str, tool: report.Tool, now: StoredConfiguration, stored: Installation | None) -> None:
        before_id, revision = (stored.configuration_id, stored.facts_revision) if stored else (None, None)
        what = (now.tool_id, tool.name, tool.source.path)
        self.changes.append(PendingChange(action, *what, before_id, now.pk, revision, tool))

    def _installation(self, written: _Written) -> RowValues:
        own = {name: getattr(written, name) for name in ("key", "first_seen_at", "facts_revision")}
        return {"laptop_id": self.laptop.pk, **own, **_fields(written.tool, written.configuration)}

    def _change(self, change: PendingChange) -> RowValues:
        stored = ("action", "tool_id", "name", "path", "before_id", "after_id", "by_upgrade")
        return {"at": self.at, "laptop_id": self.laptop.pk} | {name: getattr(change, name) for name in stored}


def _fields(tool: report.Tool, configuration: StoredConfiguration) -> RowValues:
    return {
        "tool_id": configuration.tool_id,
        "configuration_id": configuration.pk,
        "name": tool.name,
        "user": tool.user,
        "project": tool.project or "",
        "path": tool.source.path,
        "line": tool.source.line,
        "clients": list(tool.clients),
        "enabled_in": list(tool.enabled_in),
        "enabled": tool.enabled,
        "places": {fact: {"path": each.path, "line": each.line} for fact, each in tool.evidence.items()},
        "excerpts": {fact: each.excerpt for fact, each in tool.evidence.items() if each.excerpt},
        "depends_on": list(tool.depends_on),
        "shaped_by": list(tool.shaped_by),
        "stale": tool.partial,
    }
