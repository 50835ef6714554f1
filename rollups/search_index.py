"""Finding tools and laptops by the beginnings of words, which an index can answer in a fleet of any size."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from inventory.models import Configuration, DependencySet, Laptop, Tool
from knowledge.dependencies import releases_in
from policies.models import DependencyRelease
from rollups.models import LaptopWord, ToolWord
from rollups.search_terms import (
    WHOLE,
    content_word,
    whole_name,
    without_scheme,
    words_in,
    words_of_content,
    words_of_packages,
)
from tenants.bulk import insert

LAPTOP_FIELDS = ("name", "owner_name", "owner_email", "host_name", "serial_number", "os_version", "user_names")

_MAX_WORDS_ASKED = 8


def tools_matching(tools: QuerySet[Tool], text: str) -> QuerySet[Tool]:
    """Keep the tools where each word of `text` begins a word of a label, the identity or a package's name."""
    return _matching(tools, ToolWord.objects.values("tool"), without_scheme(text))


def laptops_matching(laptops: QuerySet[Laptop], text: str) -> QuerySet[Laptop]:
    """Keep the laptops where each word of `text` begins a word of one of `LAPTOP_FIELDS`."""
    return _matching(laptops, LaptopWord.objects.values("laptop"), text)


def begins_words(text: str, whole: str) -> bool:
    """Say whether each word of `text` begins a word of `whole`, for a text that is in no index."""
    asked, words = words_in(text), words_in(whole)
    return bool(asked) and all(any(word.startswith(start) for word in words) for start in asked)


def tools_running(packages: Iterable[str]) -> QuerySet[Tool]:
    """Return the tools that have ever run one of the packages. Each is a `package_key`, or a bridge's name."""
    return Tool.objects.filter(pk__in=ToolWord.objects.filter(word__in=map(whole_name, packages)).values("tool"))


def skills_with_content(digest: str) -> QuerySet[Tool]:
    """Return the skills that have ever had this content."""
    return Tool.objects.filter(pk__in=ToolWord.objects.filter(word=content_word(digest)).values("tool"))


def packages_run_by(tool_ids: list[int]) -> list[str]:
    """List the packages that the tools have ever run, in the tools' order and as `tools_running` takes them."""
    wholes = ToolWord.objects.filter(tool__in=tool_ids, word__startswith=WHOLE).values_list("tool", "word")
    in_order = sorted(wholes, key=lambda row: (tool_ids.index(row[0]), row[1]))
    return list(dict.fromkeys(word.removeprefix(WHOLE) for _, word in in_order))


def index_configurations(configurations: QuerySet[Configuration]) -> None:
    rows = configurations.values_list("tool", "tool__kind", "tool__name", "tool__identity", "facts")
    _index_tools(
        (
            pk,
            {
                *words_in(f"{name} {without_scheme(identity)}"),
                *words_of_packages(identity, facts),
                *words_of_content(kind, facts),
            },
        )
        for pk, kind, name, identity, facts in rows
    )
    _index_dependencies(DependencySet.objects.filter(pk__in=configurations.values("dependency_set")))


def index_labels(labels: Iterable[tuple[int, str]]) -> None:
    """Index each tool's id under what some laptop calls it. The words of earlier labels stay."""
    _index_tools((pk, words_in(label)) for pk, label in labels)


def index_laptops(laptops: Collection[Laptop]) -> None:
    stored = defaultdict(set)
    for pk, word in LaptopWord.objects.filter(laptop__in=laptops).values_list("laptop", "word"):
        stored[pk].add(word)
    wanted = {each.pk: words_in(" ".join(getattr(each, name) for name in LAPTOP_FIELDS)) for each in laptops}
    changed = [pk for pk, words in wanted.items() if set(words) != stored[pk]]
    LaptopWord.objects.filter(laptop__in=changed).delete()
    insert(LaptopWord, ({"laptop_id": pk, "word": word} for pk in changed for word in wanted[pk]))


def _matching(rows: QuerySet[Any], index: QuerySet[Any], text: str) -> QuerySet[Any]:
    words = words_in(text)[:_MAX_WORDS_ASKED]
    for word in words:
        # Not `startswith`: under row-level security, LIKE uses no index.
        rows = rows.filter(pk__in=index.filter(word__gte=word, word__lt=word + chr(0x10FFFF)))
    return rows if words or not text.strip() else rows.none()


def _index_dependencies(sets: QuerySet[DependencySet]) -> None:
    rows = (
        {"dependency_set_id": each.pk, **release._asdict()}
        for each in sets.filter(~Exists(DependencyRelease.objects.filter(dependency_set=OuterRef("pk"))))
        for release in releases_in(each.packages)
    )
    insert(DependencyRelease, rows, skip_existing=True)


def _index_tools(tools: Iterable[tuple[int, Iterable[str]]]) -> None:
    insert(ToolWord, ({"tool_id": pk, "word": word} for pk, words in tools for word in words), skip_existing=True)
