"""Agents' graphs, from what laptops have reported."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cache
from sys import intern

from django.db.models import Case, F, Q, QuerySet, When

from inventory.models import Installation, Kind, Laptop
from knowledge.servers.copies import CopiedTools
from knowledge.servers.profile import ServerProfile, server_profile, with_copies
from reach.copies import copies_by_installation
from reach.graph import ENTRY_FACTS, SERVER_FACTS, AgentGraph, InstalledTool, build_graphs
from reach.models import AgentReach
from reach.tool_lists import supplied_by_configuration
from scanner.report import Evidence

_ROWS_AT_ONCE = 200


def load_graphs(laptop_ids: Collection[int]) -> dict[int, list[AgentGraph]]:
    """Return the graphs of these laptops' agents, by laptop."""
    return _graphs(laptop_ids, Q(tool__kind__in=(Kind.AGENT, Kind.MCP_SERVER)))


def load_graph(agent: AgentReach) -> AgentGraph | None:
    """Return an agent's present graph, with all that its reductions need. None if the agent is gone."""
    of_this_agent = Q(user=agent.user) & (Q(tool=agent.tool_id) | Q(tool__kind=Kind.MCP_SERVER))
    return next(iter(_graphs([agent.laptop_id], of_this_agent, to_reduce=True).get(agent.laptop_id, [])), None)


def _graphs(laptop_ids: Collection[int], wanted: Q, *, to_reduce: bool = False) -> dict[int, list[AgentGraph]]:
    installed = defaultdict(list)
    installations = Installation.objects.filter(wanted, laptop__in=laptop_ids)
    for laptop_id, each in _installed_tools(installations, to_reduce=to_reduce):
        installed[laptop_id].append(each)
    unread = set(Laptop.objects.filter(pk__in=laptop_ids).exclude(problems=[]).values_list("pk", flat=True))
    return {laptop_id: build_graphs(tools, unread=laptop_id in unread) for laptop_id, tools in installed.items()}


def _installed_tools(installations: QuerySet[Installation], *, to_reduce: bool) -> Iterator[tuple[int, InstalledTool]]:
    """Yield each installation as a graph reads it, with its laptop's id.

    To save memory, a server keeps only the facts that a graph reads, and equal values are shared.
    """
    supplied = supplied_by_configuration(installations.values_list("configuration", flat=True))
    copies = copies_by_installation(installations)
    profiles: dict[tuple[int, CopiedTools | None], ServerProfile] = {}
    shared_profile, shared_place = cache(lambda profile: profile), cache(Evidence)
    rows = installations.select_related("tool", "configuration").defer("excerpts", "depends_on", "clients")
    # An agent's excerpts tell which of a client's keys its files use.
    quoting = rows.annotate(quoted=Case(When(tool__kind=Kind.AGENT, then=F("excerpts"))))
    for each in quoting.order_by("pk").iterator(_ROWS_AT_ONCE):
        facts, places, profile = each.configuration.facts, each.places, ServerProfile()
        place: Callable[..., Evidence] = Evidence
        if each.tool.kind == Kind.MCP_SERVER:
            copied = copies.get(each.pk)
            if (key := (each.configuration_id, copied)) not in profiles:
                found = server_profile(each.reported_identity, facts, supplied.get(each.configuration_id))
                profiles[key] = shared_profile(with_copies(found, each.reported_identity, facts, copied))
            profile, place = profiles[key], shared_place
            needs_entry = to_reduce or facts.get("disabled_by_client")
            kept = (*SERVER_FACTS, *ENTRY_FACTS) if needs_entry else SERVER_FACTS
            facts = {name: facts[name] for name in kept if facts.get(name)}
            places = {name: places[name] for name in SERVER_FACTS if name in places}
        quoted = each.quoted or {}
        installed = InstalledTool(
            kind=intern(each.tool.kind),
            # As its laptop knows it, so that a baseline is the same whether or not the scanner tells its origin.
            identity=intern(each.reported_identity),
            name=each.name,
            user=intern(each.user),
            project=intern(each.project) or None,
            enabled_in=tuple(map(intern, each.enabled_in)) if each.enabled else (),
            facts=facts,
            entry=place(intern(each.path), each.line),
            evidence={
                fact: place(intern(at["path"]), at.get("line"), quoted.get(fact, "")) for fact, at in places.items()
            },
            partial=each.stale,
            profile=profile,
            tool_id=each.tool_id,
            revision=each.facts_revision,
        )
        yield each.laptop_id, installed
