"""The copies of servers' tool lists that laptops report: what each grants, and how they differ and change."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache, lru_cache
from typing import Any, NamedTuple

from django.db.models import Count, Max, QuerySet

from inventory.models import CachedTools, Installation, Tool, ToolListCopy
from knowledge.servers.copies import CopiedTools, classify_copy, joined
from reach.tool_definitions import TextChange, changes_in_copy
from scanner.report import MAX_LISTED_TOOLS, ListedTool
from scoring.capabilities import Capability, sort_capabilities

#: Tools in one laptop's cached lists that are classified. Its other servers' capabilities stay unknown.
MAX_CLASSIFIED_TOOLS = 5000
#: Different copies of a server's tool list, and changes of them, on its page and in the API.
MAX_VARIANTS, MAX_COPY_CHANGES = 20, 10

_LAPTOPS_NAMED = 5
_LISTS_KEPT_CLASSIFIED = 2048


class NamedLaptop(NamedTuple):
    id: int
    name: str


class Holders(NamedTuple):
    """The laptops and clients that have a copy, or saw a change. Only the first laptops are named."""

    laptop_count: int
    laptops: list[NamedLaptop]
    clients: list[str]


class CopiedTool(NamedTuple):
    name: str
    description: str
    classes: list[Capability]
    signals: tuple[str, ...]


class Variant(NamedTuple):
    """The copies of a server's tool list that describe its tools alike."""

    holders: Holders
    tools: list[CopiedTool]
    # Some laptop could not read all of it.
    partial: bool
    # From the commonest variant.
    differences: list[TextChange]

    @property
    def classes(self) -> list[Capability]:
        return sort_capabilities({each for tool in self.tools for each in tool.classes})

    @property
    def poisoned_tools(self) -> list[str]:
        return [tool.name for tool in self.tools if tool.signals]


class ChangeOnLaptops(NamedTuple):
    holders: Holders
    # When it last happened.
    at: datetime
    changes: list[TextChange]


def copies_by_installation(installations: QuerySet[Installation]) -> dict[int, CopiedTools]:
    """Return what each installation's own copies grant, by its id."""
    rows = ToolListCopy.objects.filter(installation__in=installations).order_by("installation", "pk")
    copies, seen, counts = defaultdict(list), set(), defaultdict[int, int](int)
    columns = ("installation", "installation__laptop", "cached__digest", "client", "partial")
    for pk, laptop_id, digest, client, partial in rows.values_list(*columns):
        if (laptop_id, digest) not in seen and counts[laptop_id] < MAX_CLASSIFIED_TOOLS:
            seen.add((laptop_id, digest))
            # A list that the classifier refuses for its size has no tools, and has cost as much as the longest.
            counts[laptop_id] += len(_classified(digest).tools) or MAX_LISTED_TOOLS
        if (laptop_id, digest) in seen:
            copies[pk].append((digest, client, partial))
    shared = cache(_joined)
    return {pk: tools for pk, each in copies.items() if (tools := shared(tuple(each)))}


def all_copies_of(tool: Tool) -> CopiedTools | None:
    """Return what a server's commonest copies grant together, on whichever laptops."""
    rows = _commonest_first(tool, "cached__digest", "client", "partial")[:MAX_VARIANTS]
    return _joined([row[:3] for row in rows])


def variants_of(tool: Tool) -> list[Variant]:
    """Return the different copies of a server's tool list, the commonest first."""
    ids = [pk for pk, _ in _commonest_first(tool, "cached")[:MAX_VARIANTS]]
    lists, alike = CachedTools.objects.in_bulk(ids), defaultdict(list)
    for cached in (lists[pk] for pk in ids if pk in lists):
        # Some clients keep a tool's hints, and some drop them.
        unhinted = tuple(replace(each, read_only=None, destructive=None, open_world=None) for each in cached.tools)
        alike[unhinted].append(cached)
    groups = [(same[0], _copies_of(tool).filter(cached__in=same)) for same in alike.values()]
    held = [(cached, copies, _holders(copies, "installation__laptop")) for cached, copies in groups]
    held.sort(key=lambda each: -each[2].laptop_count)
    return [
        Variant(
            holders,
            _with_classes(cached.tools, _classified(cached.digest)),
            copies.filter(partial=True).exists(),
            changes_in_copy(held[0][0].tools, cached.tools),
        )
        for cached, copies, holders in held
    ]


def changes_on_laptops(tool: Tool) -> list[ChangeOnLaptops]:
    """Return the latest changes of a server's copies. The same change on many laptops is one."""
    history = tool.copy_changes.all()
    latest = list(history.values_list("before", "after").annotate(last=Max("at")).order_by("-last")[:MAX_COPY_CHANGES])
    lists = CachedTools.objects.in_bulk({pk for before, after, _ in latest for pk in (before, after)})
    return [
        ChangeOnLaptops(
            _holders(history.filter(before=before, after=after), "laptop"),
            at,
            changes_in_copy(lists[before].tools, lists[after].tools),
        )
        for before, after, at in latest
    ]


def count_laptops_with_copy(tool: Tool) -> int:
    return _copies_of(tool).values("installation__laptop").distinct().count()


def _copies_of(tool: Tool) -> QuerySet[ToolListCopy]:
    return ToolListCopy.objects.filter(installation__tool=tool)


def _commonest_first(tool: Tool, *columns: str) -> QuerySet[ToolListCopy, Any]:
    counted = _copies_of(tool).values_list(*columns).annotate(laptops=Count("installation__laptop", distinct=True))
    return counted.order_by("-laptops", *columns)


def _holders(rows: QuerySet[Any], laptop: str) -> Holders:
    laptops = rows.values_list(laptop, f"{laptop}__name").order_by(f"{laptop}__name", laptop).distinct()
    clients = rows.values_list("client", flat=True).order_by("client").distinct()
    named = [NamedLaptop(*each) for each in laptops[:_LAPTOPS_NAMED]]
    return Holders(laptops.count(), named, list(clients[:_LAPTOPS_NAMED]))


def _with_classes(listed: Sequence[ListedTool], copied: CopiedTools) -> list[CopiedTool]:
    classes = {tool.name: sort_capabilities(tool.classes) for tool in copied.tools}
    return [CopiedTool(tool.name, tool.description, classes.get(tool.name, []), tool.signals) for tool in listed]


def _joined(copies: Collection[tuple[str, str, bool]]) -> CopiedTools | None:
    return joined(_classified(digest).as_kept_by(client, partial=partial) for digest, client, partial in copies)


# Classes are not stored, so a newer classifier applies at once. The server computes the digest from the list alone.
@lru_cache(_LISTS_KEPT_CLASSIFIED)
def _classified(digest: str) -> CopiedTools:
    return classify_copy(CachedTools.objects.get(digest=digest).tools)
