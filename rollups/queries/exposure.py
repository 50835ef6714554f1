"""Who has a package, or a version that an advisory is about, and who had it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Prefetch, Q, QuerySet

from inventory.digests import tool_digest
from inventory.models import Change, Configuration, Installation, Kind, Laptop, Tool
from knowledge.packages import PackageRelease
from knowledge.queries import (
    AdvisoryQuery,
    PackageQuery,
    PackageUse,
    advisory_id_in,
    advisory_query,
    dependency_uses,
    is_public_id,
    read_package_query,
)
from policies.models import DependencyRelease, ImportedAdvisory
from rollups.search_index import tools_running
from scanner.redaction.names import names_a_secret

ExposureQuery = PackageQuery | AdvisoryQuery


@dataclass(frozen=True)
class ExposurePeriod:
    """The time from when a laptop first had one version in one tool to when it last did."""

    tool: Tool
    use: PackageUse
    # What this laptop calls the tool or, once it has gone, did.
    labels: list[str]
    # None once the history no longer reaches back to it.
    first_seen_at: datetime | None
    # None while it is still there.
    ended_at: datetime | None


@dataclass(frozen=True)
class Exposure:
    """One laptop's exposure to a package: when it had which versions, and which credentials they were given."""

    laptop: Any
    periods: list[ExposurePeriod]
    credentials: list[str]
    is_switched_off: bool

    @property
    def state(self) -> str:
        return "had" if self.ended_at else "has"

    @property
    def labels(self) -> list[str]:
        return sorted({label for period in self.periods for label in period.labels})

    @property
    def versions(self) -> list[str]:
        return list(dict.fromkeys(period.use.version for period in self.periods if period.use.version))

    @property
    def is_unpinned(self) -> bool:
        return not all(period.use.pinned for period in self.periods)

    @property
    def first_seen_at(self) -> datetime | None:
        return min(filter(None, (period.first_seen_at for period in self.periods)), default=None)

    @property
    def ended_at(self) -> datetime | None:
        ends = [period.ended_at for period in self.periods]
        return max(filter(None, ends), default=None) if all(ends) else None


def read_exposure_query(text: str) -> ExposureQuery | None:
    """Read an advisory's id or a package's name, or return None if the text is neither."""
    return read_advisory_query(text) or read_package_query(text)


def read_advisory_query(text: str) -> AdvisoryQuery | None:
    if (name := advisory_id_in(text)) is None:
        return None
    # Aliases have no index, so only a public id is worth reading every record for. It holds no quote, so its quoted
    # text is a whole value.
    naming = Q(content__icontains=f'"{name}"') if is_public_id(name) else Q(record_id__in=[name, name.upper()])
    return advisory_query(name, ImportedAdvisory.objects.filter(naming).advisories())


def tools_exposed(tools: QuerySet[Tool], query: ExposureQuery) -> QuerySet[Tool]:
    return tools.filter(pk__in=_configurations_running(query).values("tool"))


def laptops_exposed(laptops: QuerySet[Laptop], query: ExposureQuery) -> QuerySet[Laptop]:
    """Keep the laptops that have the package, followed by those that had it."""
    running = _configurations_running(query)
    present = Installation.objects.filter(configuration__in=running)
    departures = Change.objects.filter(before__in=running)
    history = Change.objects.filter(Q(before__in=running) | Q(after__in=running)).order_by("pk")
    shown = present.only("laptop", "tool", "configuration", "name", "enabled", "first_seen_at")
    return (
        laptops.filter(pk__in=present.values("laptop").union(departures.values("laptop")))
        .annotate(has_it=Q(pk__in=present.values("laptop")))
        .prefetch_related(
            Prefetch("installations", shown.select_related("tool", "configuration"), to_attr="present"),
            Prefetch("changes", history.select_related("tool", "before", "after"), to_attr="history"),
            *(f"{each}__dependency_set" for each in ("present__configuration", "history__before", "history__after")),
        )
        .order_by("-has_it", "pk")
    )


def exposure_of(laptop: Any, query: ExposureQuery) -> Exposure:
    """Describe the exposure of a laptop that `laptops_exposed` returned for the same query."""
    arrived: dict[tuple[Tool, PackageUse], datetime | None] = {}
    ended: dict[tuple[Tool, PackageUse], datetime | None] = {}
    labels, former_labels = defaultdict(set), defaultdict(set)
    credentials: set[str] = set()

    def uses(tool: Tool, configuration: Configuration | None) -> list[tuple[Tool, PackageUse]]:
        if configuration is None or not (found := _uses_in(tool, configuration, query)):
            return []
        credentials.update(_credentials(configuration.facts))
        return [(tool, use) for use in found]

    for change in laptop.history:
        for key in uses(change.tool, change.before):
            arrived.setdefault(key, None)
            ended[key] = change.at
            former_labels[key].add(change.name)
        for key in uses(change.tool, change.after):
            arrived.setdefault(key, change.at)
    for installation in laptop.present:
        for key in uses(installation.tool, installation.configuration):
            arrived[key] = arrived.get(key) or installation.first_seen_at
            ended[key] = None
            labels[key].add(installation.name)
    periods = [
        ExposurePeriod(*key, sorted(labels[key] or former_labels[key]), at, ended.get(key))
        for key, at in arrived.items()
    ]
    is_switched_off = bool(laptop.present) and not any(each.enabled for each in laptop.present)
    return Exposure(laptop, periods, sorted(credentials), is_switched_off)


def _uses_in(tool: Tool, configuration: Configuration, query: ExposureQuery) -> list[PackageUse]:
    """Return a configuration's uses. A package that its command names may be among its dependencies too."""
    named = query.uses_in(tool.identity, configuration.facts)
    read = dependency_uses(query, configuration.dependency_set.packages) if configuration.dependency_set else []
    known = {(use.package, use.version) for use in named}
    return [*named, *(use for use in read if (use.package, use.version) not in known)]


def _configurations_running(query: ExposureQuery) -> QuerySet[Configuration]:
    """Find the configurations that run the package. Indexes narrow the tools down, and only theirs are read."""
    found = set()
    for tools in _candidates(query):
        rows = Configuration.objects.filter(tool__in=tools).values_list("pk", "tool__identity", "facts")
        found |= {pk for pk, identity, facts in rows.iterator() if query.uses_in(identity, facts)}
    return Configuration.objects.filter(Q(pk__in=sorted(found)) | Q(dependency_set__in=_sets_holding(query)))


def _sets_holding(query: ExposureQuery) -> QuerySet[Any]:
    releases = DependencyRelease.objects.filter(package__in=query.keys)
    versions = defaultdict(list)
    for package, version in releases.values_list("package", "version").distinct():
        if query.covers(PackageRelease(package, version)):
            versions[package].append(version)
    covered = (Q(package=package, version__in=listed) for package, listed in versions.items())
    return releases.filter(Q(Q(pk__in=()), *covered, _connector=Q.OR)).values("dependency_set")


def _candidates(query: ExposureQuery) -> Iterator[QuerySet[Tool]]:
    for package in query.packages if isinstance(query, AdvisoryQuery) else [query]:
        digests = [tool_digest(kind, each) for kind in Kind for each in package.identities]
        yield Tool.objects.filter(digest__in=digests)
        yield tools_running([*package.keys, package.name])


def _credentials(facts: dict[str, Any]) -> set[str]:
    """Name the credentials in the facts. One given by reference reaches the package just as a literal one does."""
    given = [*facts.get("env_names", ()), *facts.get("header_names", ())]
    return {*facts.get("secret_names", ()), *filter(names_a_secret, given)}
