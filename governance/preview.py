"""Previewing a decision. It is tried in a transaction that is rolled back, so the real ranking gives the answer."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from django.template.defaultfilters import pluralize
from django.utils import timezone

from governance.decisions import DecisionTarget, DecisionTerms, draft_decision
from governance.identities import prefix_warning
from governance.models import Decision, EnforcementResult, Hold
from governance.models.decisions import configurations_named_by, tools_named_by
from governance.resolution import with_decision
from governance.versions import version_warning
from inventory.identities import plugin_of, without_origin
from inventory.models import Configuration, Installation, Kind, Laptop, Tool
from scanner.enforcement.rules import NAMESAKE
from scanner.enforcement.support import Support, side_effect, support

_COLUMNS = (
    *("decision", "decision_id", "enabled", "clients", "enabled_in", "tool_id", "tool__kind", "tool__identity"),
    *("laptop_id", "laptop__os", "laptop__group", "laptop__mode__enforcing", "configuration__reported_digest"),
)
_PLUGIN_GOES_WHOLE = (
    "A client switches a plugin off whole, even a part that has a milder decision. To keep that part, also allow the "
    "plugin itself."
)
_WARNING_IS_NO_APPROVAL = "A warning is no approval: where only approved tools of this kind may run, it is stopped."


@dataclass(frozen=True)
class Obstacle:
    """One reason why a decision could not be enforced, and on how many laptops."""

    # Empty when it concerns the whole laptop, or a tool that belongs to no client.
    client: str
    reason: str
    laptop_count: int


@dataclass(frozen=True)
class DecisionPreview:
    """What a decision would do if it were made now."""

    targets: Sequence[DecisionTarget]
    action: str
    # Tools that the targets name, and that a laptop has ever had.
    tool_count: int
    # Laptops in its scope that have a tool switched on, or off under a block of ours, and where it would win.
    laptop_count: int
    # Of those, the ones where it can be enforced in every client.
    enforceable_count: int
    obstacles: list[Obstacle]
    narrower_count: int
    overridden_count: int
    switched_off_count: int
    replaces: list[Decision]
    warnings: list[str]


def preview(targets: Sequence[DecisionTarget], terms: DecisionTerms) -> DecisionPreview:
    """Work out what a decision would do, or raise the ValidationError that making it would. It needs no reason."""
    drafts = [draft_decision(target, replace(terms, reason="Preview"), actor="preview") for target in targets]
    tools = tools_named_by(drafts)
    replaced = list(reduce(or_, (each.would_replace() for each in drafts)).order_by("pk"))
    rows = _rank_with_drafts(drafts, replaced, _in_scope(drafts, terms))

    ours = {each.pk for each in drafts}
    overriding = set(Decision.objects.in_force().filter(overrides=True).values_list("pk", flat=True))
    held: set[int | None] = set(Hold.objects.values_list("group", flat=True))
    blocked_in, namesakes = _blocked_in(tools), _namesakes(drafts, terms.action)
    won: defaultdict[int, set[tuple[str, str]]] = defaultdict(set)
    narrower, overridden, switched_off = set(), set(), set()
    side_effects: set[str] = set()
    decided = {(row.laptop_id, row.tool__identity) for row in rows if row.decision_id in ours}
    for row in rows:
        if row.decision_id in ours:  # the rule is written even where the tool is switched off
            side_effects.update(_side_effects(row, terms.action))
        plugin = plugin_of(row.tool__identity)
        plugin = plugin if (row.laptop_id, plugin) in decided else None
        if plugin and terms.action == Decision.Action.BLOCK and row.decision not in (None, terms.action):
            side_effects.add(_PLUGIN_GOES_WHOLE)
        clients = blocked_in.get((row.laptop_id, row.tool_id), set()).intersection(row.clients)
        if not (row.enabled or clients):
            switched_off.add(row.laptop_id)
        elif row.decision_id in ours:
            won[row.laptop_id].update(_obstacles(row, clients.union(row.enabled_in), terms.action, held, plugin))
            shared = namesakes[row.laptop_id, row.configuration__reported_digest].intersection(row.enabled_in)
            won[row.laptop_id].update(
                (each, NAMESAKE) for each in shared if _support(row, each, terms.action).enforceable
            )
        elif row.decision_id is None:  # it wins, and yet a guardrail blocks the tool
            side_effects.add(_WARNING_IS_NO_APPROVAL)
        elif row.decision_id in overriding:
            overridden.add(row.laptop_id)
        else:
            narrower.add(row.laptop_id)

    counts = Counter(obstacle for obstacles in won.values() for obstacle in obstacles)
    on_targets = *map(prefix_warning, targets), *map(version_warning, drafts)
    return DecisionPreview(
        targets=targets,
        action=terms.action,
        tool_count=tools.count(),
        laptop_count=len(won),
        enforceable_count=sum(not obstacles for obstacles in won.values()),
        obstacles=[Obstacle(*each, counts[each]) for each in sorted(counts, key=lambda each: (-counts[each], each))],
        narrower_count=len(narrower),
        overridden_count=len(overridden),
        switched_off_count=len(switched_off - won.keys() - narrower - overridden),
        replaces=replaced,
        warnings=list(filter(None, (*on_targets, *_on_origins(drafts), *sorted(side_effects)))),
    )


def _on_origins(drafts: list[Decision]) -> Iterator[str]:
    """Warn where a decision reaches further than one tool, or not as far as all of a repository's clones."""
    successors = Configuration.objects.filter(reported_digest__in=[each.tool_digest for each in drafts])
    if count := successors.values("tool").distinct().count():
        yield (
            f"It also covers {count:,} tool{pluralize(count)} in repositories or packs that scanners report under the "
            "same identity. A decision on one of those outranks it."
        )
    needs_origins = any(
        each.identity.startswith("repo:") or each.identity != without_origin(each.identity) for each in drafts
    )
    if needs_origins and Laptop.objects.in_service().filter(facts_revision=1).exclude(report_digest="").exists():
        yield "It does not reach laptops whose scanner is too old to tell where a file comes from."


def _in_scope(drafts: list[Decision], terms: DecisionTerms) -> QuerySet[Installation]:
    installations = Installation.objects.filter(configuration__in=configurations_named_by(drafts))
    if terms.laptop:
        return installations.filter(laptop=terms.laptop)
    return installations.filter(laptop__group=terms.group) if terms.group else installations


def _blocked_in(tools: QuerySet[Tool]) -> dict[tuple[int, int], set[str]]:
    """Return, by laptop and tool, the clients in which a scan finds the tool off only because we block it."""
    results = EnforcementResult.objects.blocks_read_as_off().filter(tool__in=tools)
    clients = defaultdict(set)
    for laptop_id, tool_id, client in results.values_list("laptop", "tool", "client"):
        clients[laptop_id, tool_id].add(client)
    return clients


def _namesakes(drafts: list[Decision], action: str) -> defaultdict[tuple[int, str], set[str]]:
    """Return, by laptop and reported digest, the clients that have another tool of that name which a rule must spare.

    Servers are left out, since a client may tell those apart by their commands.
    """
    clients = defaultdict[tuple[int, str], set[str]](set)
    if action == Decision.Action.ALLOW:
        return clients
    named = configurations_named_by(drafts)
    digests = named.exclude(tool__kind=Kind.MCP_SERVER).values("reported_digest")
    alike = Configuration.objects.filter(Q(reported_digest__in=digests) | Q(tool__digest__in=digests))
    others = with_decision(Installation.objects.filter(configuration__in=alike.exclude(pk__in=named)))
    digest = Coalesce("configuration__reported_digest", "tool__digest")
    for laptop_id, reported, decision, names in others.values_list("laptop", digest, "decision", "clients"):
        if decision not in (action, Decision.Action.BLOCK):
            clients[laptop_id, reported].update(names)
    return clients


def _rank_with_drafts(
    drafts: list[Decision], replaced: list[Decision], installations: QuerySet[Installation]
) -> list[Any]:
    with transaction.atomic():
        # The others lose to the later draft as they stand, so their rows need not be locked.
        Decision.objects.filter(pk__in=[each.pk for each in replaced if each.overrides]).update(ended_at=timezone.now())
        Decision.objects.bulk_create(drafts)
        rows = list(with_decision(installations).values_list(*_COLUMNS, named=True))
        transaction.set_rollback(True)
    return rows


def _side_effects(row: Any, action: str) -> Iterator[str]:
    return (side_effect(row.tool__kind, client, row.laptop__os, action, row.tool__identity) for client in row.clients)


def _support(row: Any, client: str, action: str) -> Support:
    return support(row.tool__kind, client, row.laptop__os, action, row.tool__identity)


def _obstacles(
    row: Any, clients: set[str], action: str, held: set[int | None], plugin: str | None
) -> Iterator[tuple[str, str]]:
    """Yield what stands in the way of a rule. `plugin` is the tool's own, if the decision covers that too."""
    if action == Decision.Action.ALLOW:
        return
    if None in held:
        yield "", "Enforcement is switched off for the whole company."
    elif row.laptop__group in held:
        yield "", "The laptop's group is held at observe."
    if not row.laptop__mode__enforcing:
        yield "", "The laptop's scanner does not run with --enforce."
    for client in clients or [""]:
        answer = _support(row, client, action)
        by_plugin = plugin and support(Kind.AGENT_TOOL, client, row.laptop__os, action, plugin).enforceable
        if not (answer.enforceable or by_plugin):
            yield client, answer.detail
