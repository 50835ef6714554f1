"""One search over tools, repositories and packs, packages, advisories, laptops, people and policies."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from django.db.models import Q, QuerySet

from inventory.models import Laptop, Origin, Tool
from knowledge.advisories import Advisory
from knowledge.packages import package_key
from knowledge.queries import AdvisoryQuery, read_package_query
from policies.models import DependencyRelease, Policy
from rollups.queries import selectors
from rollups.queries.exposure import read_advisory_query, tools_exposed
from rollups.queries.origins import origins, origins_matching
from rollups.queries.review_queue import with_narrower_decisions
from rollups.search_index import begins_words, laptops_matching, packages_run_by, tools_matching

SHOWN = 10
# Packages and people have no table: they are read off this many matching tools and laptops.
_READ = 200

_Row = TypeVar("_Row")


@dataclass(frozen=True)
class Matches(Generic[_Row]):
    """The first few results of one sort, and whether there are more."""

    results: list[_Row]
    more: bool


@dataclass(frozen=True)
class FoundPackage:
    registry: str
    name: str

    @property
    def purl(self) -> str:
        return f"pkg:{self.registry}/{self.name}".replace("@", "%40")


@dataclass(frozen=True)
class FoundPerson:
    name: str
    email: str
    laptops: list[Laptop] = field(default_factory=list)


@dataclass(frozen=True)
class SearchResults:
    tools: Matches[Tool]
    origins: Matches[Origin]
    packages: Matches[FoundPackage]
    advisories: Matches[Advisory]
    laptops: Matches[Laptop]
    people: Matches[FoundPerson]
    policies: Matches[Policy]

    def __bool__(self) -> bool:
        return any(matches.results for matches in vars(self).values())


def search_everything(text: str) -> SearchResults:
    """Find the first few results of each sort, among them tools that have left the fleet and retired laptops."""
    advisory = read_advisory_query(text)
    tools = _tools(selectors.tools(), text, advisory)
    laptops = list(laptops_matching(selectors.laptops(), text)[:_READ])
    packages = [*packages_run_by(list(tools.values_list("pk", flat=True)[:_READ])), *_dependencies_named(text)]
    return SearchResults(
        tools=_first(with_narrower_decisions(tools)[: SHOWN + 1]),
        origins=_first(origins_matching(origins(), text)[: SHOWN + 1]),
        packages=_first(_packages(dict.fromkeys(packages), text)),
        advisories=_first(_each_once(advisory.advisories) if advisory else ()),
        laptops=_first(laptops),
        people=_first(_people(laptops, text)),
        policies=_first(policies_matching(selectors.policies(), text)[: SHOWN + 1]),
    )


def search_tools(tools: QuerySet[Tool], text: str) -> QuerySet[Tool]:
    """Keep the tools that an advisory's id names, or else that match the words."""
    return _tools(tools, text, read_advisory_query(text))


def policies_matching(policies: QuerySet[Policy], text: str) -> QuerySet[Policy]:
    """Keep the policies with each word of `text` in the title, the id or a reference. There are only a few hundred."""
    for word in text.split():
        fields = ("title", "key", "tags", "cwe", "owasp")
        policies = policies.filter(Q(*((f"{name}__icontains", word) for name in fields), _connector=Q.OR))
    return policies


def _tools(tools: QuerySet[Tool], text: str, advisory: AdvisoryQuery | None) -> QuerySet[Tool]:
    return tools_exposed(tools, advisory) if advisory and advisory.advisories else tools_matching(tools, text)


def _first(rows: Iterable[_Row]) -> Matches[_Row]:
    found = list(rows)
    return Matches(found[:SHOWN], more=len(found) > SHOWN)


def _each_once(advisories: Iterable[Advisory]) -> Iterable[Advisory]:
    """Drop repeats, since several databases may have a record of one flaw."""
    return {(each.name, each.package): each for each in advisories}.values()


def _dependencies_named(text: str) -> list[str]:
    """Dependencies are found by their whole names: a common word begins thousands."""
    query = read_package_query(text)
    held = DependencyRelease.objects.filter(package__in=query.keys if query else ())
    return sorted(held.values_list("package", flat=True).distinct())


def _packages(keys: Iterable[str], text: str) -> Iterator[FoundPackage]:
    """Yield the matching packages. A bridge's bare name is among the keys, and is in no registry."""
    for key in keys:
        registry, _, name = key.partition("/")
        if name and package_key(registry, name) and begins_words(text, key):
            yield FoundPackage(registry, name)


def _people(laptops: list[Laptop], text: str) -> Iterable[FoundPerson]:
    """Find the matching people: a laptop's owner or, if the roster names none, its users."""
    people: dict[str, FoundPerson] = {}
    for laptop in laptops:
        owner = [(laptop.owner_name, laptop.owner_email)] if laptop.owner_name or laptop.owner_email else []
        for name, email in owner or [(user, "") for user in laptop.users]:
            if begins_words(text, f"{name} {email}"):
                people.setdefault((email or name).casefold(), FoundPerson(name, email)).laptops.append(laptop)
    return people.values()
