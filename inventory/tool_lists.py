"""Links each installation of a server to the tool lists that clients have cached for it."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import datetime

from inventory.models import CachedTools, CopyChange, Laptop, ToolListCopy
from inventory.shared_lists import store_lists
from inventory.unread import UnreadFiles
from scanner.report import MAX_LISTED_TOOLS, CachedToolList, ListedTool, Tool, without_descriptions
from tenants.bulk import insert


def store_tool_lists(laptop: Laptop, tools: Mapping[str, Tool], unread: UnreadFiles, now: datetime) -> int:
    """Bring the links of a laptop's stored installations up to date, and return the kilobytes of new lists.

    `tools` goes by installation key. An installation that is not among them is unread, and keeps its links. So
    does one whose client has no copy now: it drops that while a server is signed out or fails to start.
    """
    reported = {(key, each.client, each.path): each for key, tool in tools.items() for each in tool.tool_lists}
    copies = ToolListCopy.objects.filter(installation__laptop=laptop)
    read = ("installation__key", "client", "path", "pk", "cached", "partial", "installation__tool")
    stored = {row[:3]: row for row in copies.values_list(*read, named=True) if row[0] in tools}
    with_copy = {(key, client) for (key, client, _), each in reported.items() if each.items or not each.partial}
    for key, client, path in stored.keys() - reported.keys():
        if unread.hides(path, tools[key].user, tools[key].name):
            reported[key, client, path] = CachedToolList(client, path, partial=True)
        elif (key, client) not in with_copy and client in tools[key].clients:
            del stored[key, client, path]
    doubted = {place: stored[place].cached for place, each in reported.items() if each.partial and place in stored}
    last = {each.pk: each.tools for each in CachedTools.objects.filter(pk__in=doubted.values())}
    for place, cached_id in doubted.items():
        reported[place] = replace(reported[place], items=_joined(reported[place].items, last[cached_id]))
    # A list of which nothing was ever read is not an empty one.
    reported = {place: each for place, each in reported.items() if each.items or not each.partial}

    lists = store_lists(CachedTools, (each.items for each in reported.values()))
    wanted = {place: (lists.ids[each.items], each.partial) for place, each in reported.items()}
    unchanged = {place for place, row in stored.items() if wanted.get(place) == (row.cached, row.partial)}
    ToolListCopy.objects.filter(pk__in=[stored[place].pk for place in stored.keys() - unchanged]).delete()
    new = [(*place, *wanted[place]) for place in sorted(wanted.keys() - unchanged)]
    ids = dict(laptop.installations.filter(key__in={key for key, *_ in new}).values_list("key", "pk"))
    columns = ("installation_id", "client", "path", "cached_id", "partial")
    insert(ToolListCopy, (dict(zip(columns, (ids[key], *rest), strict=True)) for key, *rest in new))
    # By client, since the path moves with the project that was opened last.
    replaced = {place[:2]: stored[place] for place in stored.keys() - unchanged}
    changes = {
        (row.installation__tool, client, row.cached, cached_id)
        for key, client, _, cached_id, _ in new
        if (row := replaced.get((key, client))) and row.cached != cached_id
    }
    _record_changes(laptop, changes, now)
    return lists.new_kilobytes


def erase_descriptions() -> None:
    """Replace every stored list by the one that a scanner sends when excerpts are off."""
    for pk in list(CachedTools.objects.values_list("pk", flat=True)):
        cached = CachedTools.objects.get(pk=pk)
        if (undescribed := without_descriptions(cached.tools)) != cached.tools:
            replacement = store_lists(CachedTools, [undescribed]).ids[undescribed]
            cached.copies.update(cached=replacement)
            CopyChange.objects.filter(before=cached).update(before=replacement)
            CopyChange.objects.filter(after=cached).update(after=replacement)
            cached.delete()


def _record_changes(laptop: Laptop, changes: Collection[tuple[int, str, int, int]], now: datetime) -> None:
    """Store the changes, each a tool's id, a client and two lists' ids, in which a server tells an agent something new.

    Digests and names decide, so that neither the switch for excerpts nor a scanner's better judgement is a change.
    """
    lists = CachedTools.objects.filter(pk__in={pk for _, _, *both in changes for pk in both})
    told = {
        each.pk: [(tool.name, tool.digest, [parameter.name for parameter in tool.parameters]) for tool in each.tools]
        for each in lists
    }
    CopyChange.objects.bulk_create(
        CopyChange(laptop=laptop, tool_id=tool_id, client=client, before_id=before, after_id=after, at=now)
        for tool_id, client, before, after in sorted(changes)
        if told[before] != told[after]
    )


def _joined(read: tuple[ListedTool, ...], last: tuple[ListedTool, ...]) -> tuple[ListedTool, ...]:
    names = {tool.name for tool in read}
    kept = [tool for tool in last if tool.name not in names][: MAX_LISTED_TOOLS - len(read)]
    return tuple(sorted((*read, *kept), key=lambda tool: tool.name))
