"""A server's dependencies when a report could not read them all: those that were known before still stand."""

from dataclasses import replace

from inventory.models import DependencySet, Laptop
from inventory.unread import UnreadFiles
from scanner.finders.servers.dependencies.graph import joined
from scanner.report import MAX_DEPENDENCIES, Dependencies, Dependency, Tool

Packages = tuple[Dependency, ...]


def with_last_dependencies(tools: dict[str, Tool], laptop: Laptop, unread: UnreadFiles) -> dict[str, Tool]:
    """Add what is stored to each server whose copy is unread, wholly or in part. Tools go by installation key."""
    if not (unread.has_problems or any(tool.dependencies and tool.dependencies.partial for tool in tools.values())):
        return tools
    stored = laptop.installations.filter(configuration__dependency_set__isnull=False)
    doubted: dict[str, tuple[Dependencies, int]] = {}
    for key, source, path, set_id in stored.values_list(
        "key", "dependencies_source", "dependencies_path", "configuration__dependency_set"
    ):
        if tool := tools.get(key):
            read = tool.dependencies or Dependencies(source, path, partial=unread.hides(path, tool.user, tool.name))
            if read.partial:
                doubted[key] = read, set_id
    last = {each.pk: each.packages for each in DependencySet.objects.filter(pk__in={pk for _, pk in doubted.values()})}
    return tools | {
        key: replace(tools[key], dependencies=replace(read, items=_with_last(read.items, last[set_id])))
        for key, (read, set_id) in doubted.items()
    }


def _with_last(read: Packages, last: Packages) -> Packages:
    """Return the last set, followed by the packages that it lacks. With none, the configuration stays the same."""
    both = joined(last, read)
    return both if len(both) <= MAX_DEPENDENCIES else read
