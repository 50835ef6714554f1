"""What one report changes on one laptop: gathered first, then written in bulk."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field
from datetime import datetime
from itertools import starmap
from typing import NamedTuple

from inventory.digests import configuration_digest, facts_at, known_packages, tool_digest
from inventory.identities import identity_of, origin_in
from inventory.models import Change, Configuration, DependencySet, Installation, Laptop, Tool
from inventory.origins import OriginIds, ids_of_origins
from inventory.shared_lists import store_lists
from inventory.versions import version_columns
from jobs.models import Job
from jobs.queue import enqueue
from jobs.wake_up import wake_pipeline
from scanner import report
from tenants.bulk import RowValues, insert

Action = Change.Action


class StoredConfiguration(NamedTuple):
    pk: int
    tool_id: int


@dataclass(frozen=True)
class ChangeCounts:
    """How many installations a report added, changed and removed, apart from those that an upgrade explains."""

    added: int = 0
    changed: int = 0
    removed: int = 0
    # Whether an upgrade gave some entry another identity.
    has_renames: bool = False


@dataclass(slots=True)
class PendingChange:
    """A `Change` that has not been saved yet."""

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
    # Whether the entry was stored as another tool, although the scanner's identity for it is the same.
    is_move: bool = False
    by_upgrade: bool = False


class _PendingInstallation(NamedTuple):
    key: str
    tool: report.Tool
    configuration: StoredConfiguration
    first_seen_at: datetime
    facts_revision: int


@dataclass
class LaptopDiff:
    """The installations that one report adds, updates and removes on a laptop."""

    laptop: Laptop
    at: datetime
    origin_ids: OriginIds
    new_configuration_ids: list[int] = field(default_factory=list)
    new_kilobytes: int = 0
    changes: list[PendingChange] = field(default_factory=list)
    # Whether it replaces readings of another scanner revision. Only then can it hold renames.
    crosses_revisions: bool = False
    _installations: list[_PendingInstallation] = field(default_factory=list)
    _stale_ids: list[int] = field(default_factory=list)
    _removed_ids: list[int] = field(default_factory=list)
    # The ids of the tools that installations move to, by when those were first seen.
    _moved_to: defaultdict[datetime, set[int]] = field(default_factory=lambda: defaultdict(set))

    def add(self, key: str, tool: report.Tool, configuration: StoredConfiguration, revision: int) -> None:
        self._installations.append(_PendingInstallation(key, tool, configuration, self.at, revision))
        self._add_change(Action.ADDED, tool, configuration, None)

    def refresh(
        self, stored: Installation, tool: report.Tool, configuration: StoredConfiguration, revision: int
    ) -> None:
        """Update an installation that the report still has, if anything about it differs."""
        if stored.tool_id != configuration.tool_id:
            if stored.tool.origin_id and stored.origin_id and stored.facts_revision == revision:
                # The same scanner, and another origin: somebody has changed a remote, or put another clone there.
                self.remove(stored)
                self.add(stored.key, tool, configuration, revision)
                return
            self._moved_to[stored.first_seen_at].add(configuration.tool_id)
        revision = stored.facts_revision if tool.partial else revision
        values = _installation_columns(tool, configuration, self.origin_ids) | {"facts_revision": revision}
        if any(getattr(stored, name) != value for name, value in values.items()):
            self._installations.append(
                _PendingInstallation(stored.key, tool, configuration, stored.first_seen_at, revision)
            )
        if stored.enabled != tool.enabled:
            self._add_change(Action.SWITCHED_ON if tool.enabled else Action.SWITCHED_OFF, tool, configuration, stored)
        elif stored.configuration_id != configuration.pk:
            self._add_change(Action.CHANGED, tool, configuration, stored)

    def keep_as_last_read(self, installation: Installation) -> None:
        """Keep an installation that the report could not see, flagged as stale."""
        if not installation.stale:
            self._stale_ids.append(installation.pk)

    def remove(self, installation: Installation) -> None:
        self._removed_ids.append(installation.pk)
        what = (installation.tool_id, installation.name, installation.path)
        self.changes.append(
            PendingChange(Action.REMOVED, *what, installation.configuration_id, None, installation.facts_revision)
        )

    def save(self) -> ChangeCounts:
        """Write the installations and their changes, and enqueue the jobs that bring scores up to date."""
        Installation.objects.filter(pk__in=self._removed_ids).delete()
        Installation.objects.filter(pk__in=self._stale_ids).update(stale=True)
        insert(Installation, map(self._installation_row, self._installations), replace_on=["laptop_id", "key"])
        insert(Change, map(self._change_row, sorted(self.changes, key=lambda each: each.after_id is None)))
        for first_seen_at, tool_ids in sorted(self._moved_to.items()):
            # Or the feed would announce them as new.
            Tool.objects.filter(pk__in=tool_ids, first_seen_at=self.at).update(first_seen_at=first_seen_at)
        laptop = [self.laptop.pk]
        enqueue(
            {Job.Stage.CONFIGURATION: self.new_configuration_ids, Job.Stage.LAPTOP: laptop, Job.Stage.REACH: laptop},
            since=self.at,
        )
        wake_pipeline()
        actions = Counter(each.action for each in self.changes if not each.by_upgrade)
        changed = actions[Action.CHANGED] + actions[Action.SWITCHED_ON] + actions[Action.SWITCHED_OFF]
        has_renames = self.crosses_revisions and self.laptop.changes.renames().filter(at=self.at).exists()
        return ChangeCounts(actions[Action.ADDED], changed, actions[Action.REMOVED], has_renames)

    def _add_change(
        self, action: str, tool: report.Tool, after: StoredConfiguration, stored: Installation | None
    ) -> None:
        before_id, revision = (stored.configuration_id, stored.facts_revision) if stored else (None, None)
        what = (after.tool_id, tool.name, tool.source.path)
        is_move = stored is not None and stored.tool_id != after.tool_id
        self.changes.append(PendingChange(action, *what, before_id, after.pk, revision, tool, is_move))

    def _installation_row(self, pending: _PendingInstallation) -> RowValues:
        own = {name: getattr(pending, name) for name in ("key", "first_seen_at", "facts_revision")}
        columns = _installation_columns(pending.tool, pending.configuration, self.origin_ids)
        return {"laptop_id": self.laptop.pk, **own, **columns}

    def _change_row(self, change: PendingChange) -> RowValues:
        stored = ("action", "tool_id", "name", "path", "before_id", "after_id", "by_upgrade")
        return {"at": self.at, "laptop_id": self.laptop.pk} | {name: getattr(change, name) for name in stored}


def _installation_columns(tool: report.Tool, configuration: StoredConfiguration, origin_ids: OriginIds) -> RowValues:
    origin, dependencies = tool.origin, tool.dependencies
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
        "origin_kind": origin.kind if origin else "",
        "origin_id": origin_ids.get((origin.kind, origin.name)) if origin else None,
        "origin_root": origin.root if origin else "",
        "places": {fact: _place(each) for fact, each in tool.evidence.items()},
        "excerpts": {fact: each.excerpt for fact, each in tool.evidence.items() if each.excerpt},
        "depends_on": list(tool.depends_on),
        "shaped_by": list(tool.shaped_by),
        "dependencies_source": dependencies.source if dependencies else "",
        "dependencies_path": dependencies.path if dependencies else "",
        "dependencies_partial": bool(dependencies and dependencies.partial),
        "stale": tool.partial,
    }


def _place(evidence: report.Evidence) -> dict[str, object]:
    other_origin = {"origin": asdict(evidence.origin)} if evidence.origin else {}
    return {"path": evidence.path, "line": evidence.line, **other_origin}


def store_configurations(
    tools: Mapping[str, report.Tool], revision: int, now: datetime
) -> tuple[dict[str, StoredConfiguration], list[int], int]:
    """Store the tools, dependency sets and configurations that are new to the organisation.

    Return every configuration under its key in `tools`, the ids of the new ones, and the kilobytes of new sets.
    """
    digests = {key: configuration_digest(tool, revision) for key, tool in tools.items()}
    stored = _configurations_by_digest(set(digests.values()))
    new = {digest: tools[key] for key, digest in digests.items() if digest not in stored}
    packages = {digest: known for digest, tool in new.items() if (known := known_packages(tool)) is not None}
    sets = store_lists(DependencySet, packages.values())
    if new:
        tool_ids = _store_tools(new.values(), now)
        rows = (
            {
                "digest": digest,
                "tool_id": tool_ids[_tool_digest(tool)],
                **_as_reported(tool),
                "facts_revision": revision,
                "facts": facts_at(tool, revision),
                "dependency_set_id": sets.ids[packages[digest]] if digest in packages else None,
                **version_columns(tool.kind, tool.identity, facts_at(tool, revision)),
            }
            # Sorted, so that two laptops which bring the same news at once cannot deadlock.
            for digest, tool in sorted(new.items())
        )
        insert(Configuration, rows, skip_existing=True)
        stored |= _configurations_by_digest(new.keys())
    by_key = {key: stored[digest] for key, digest in digests.items()}
    return by_key, [stored[digest].pk for digest in new], sets.new_kilobytes


def _configurations_by_digest(digests: Collection[str]) -> dict[str, StoredConfiguration]:
    rows = Configuration.objects.filter(digest__in=digests).values_list("digest", "pk", "tool")
    return {digest: StoredConfiguration(pk, tool_id) for digest, pk, tool_id in rows}


def _store_tools(tools: Collection[report.Tool], now: datetime) -> dict[str, int]:
    """Store the tools that are new to the organisation, and return the ids of all by digest."""
    digests = [_tool_digest(tool) for tool in tools]
    origins = {identity: origin_in(identity) for identity in map(identity_of, tools)}
    origin_ids = ids_of_origins(origins.values())

    def row(digest: str, tool: report.Tool) -> RowValues:
        identity = identity_of(tool)
        origin_id = (origin := origins[identity]) and origin_ids[origin.kind, origin.name]
        named = {"digest": digest, "kind": tool.kind, "identity": identity, "name": tool.name}
        return named | _as_reported(tool) | {"origin_id": origin_id, "first_seen_at": now}

    insert(Tool, starmap(row, sorted(dict(zip(digests, tools, strict=True)).items())), skip_existing=True)
    rows = Tool.objects.filter(digest__in=set(digests)).values_list("digest", "pk", "reported_identity", named=True)
    stored = {each.digest: each for each in rows}
    disagreeing = {
        stored[digest].pk
        for digest, tool in zip(digests, tools, strict=True)
        if stored[digest].reported_identity not in ("", tool.identity)
    }
    Tool.objects.filter(pk__in=disagreeing).update(reported_identity="", reported_digest=None)
    return {digest: each.pk for digest, each in stored.items()}


def _tool_digest(tool: report.Tool) -> str:
    return tool_digest(tool.kind, identity_of(tool))


def _as_reported(tool: report.Tool) -> RowValues:
    if identity_of(tool) == tool.identity:
        return {"reported_identity": "", "reported_digest": None}
    return {"reported_identity": tool.identity, "reported_digest": tool_digest(tool.kind, tool.identity)}
