"""What one server brings along, and the servers of which that is not known."""

from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count, QuerySet

from inventory.models import Configuration, Installation, Kind
from knowledge.dependencies import path_to


class ListedDependency(NamedTuple):
    ecosystem: str
    name: str
    version: str
    path: tuple[str, ...]


@dataclass(frozen=True)
class ServerDependencies:
    status: str
    # The copy or lock file that they were read from.
    path: str
    # By name.
    packages: list[ListedDependency]

    @property
    def direct_count(self) -> int:
        return sum(len(each.path) == 1 for each in self.packages)


class Unsearched(NamedTuple):
    servers: int
    laptops: int


def dependencies_of(installation: Installation) -> ServerDependencies | None:
    """Return an installation's dependencies, or None unless it is a server that runs on its laptop."""
    configuration = installation.configuration
    if installation.tool.kind != Kind.MCP_SERVER or configuration.facts["transport"] != "stdio":
        return None
    stored = configuration.dependency_set.packages if configuration.dependency_set else ()
    listed = (
        ListedDependency(each.ecosystem, each.name, each.version, path_to(stored, position))
        for position, each in enumerate(stored)
    )
    return ServerDependencies(installation.dependencies_status, installation.dependencies_path, sorted(listed))


def without_dependencies() -> QuerySet[Installation]:
    """Return the installations of servers that run on their laptop, and whose dependencies were not read."""
    unread = Configuration.objects.filter(tool__kind=Kind.MCP_SERVER, dependency_set=None, facts__transport="stdio")
    return Installation.objects.filter(configuration__in=unread)


def count_unsearched() -> Unsearched:
    counts = {"servers": Count("tool", distinct=True), "laptops": Count("laptop", distinct=True)}
    return Unsearched(**without_dependencies().aggregate(**counts))
