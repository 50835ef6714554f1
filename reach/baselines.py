"""An agent's baseline follows it down at once, and up only when its growth is accepted."""

import hashlib
from collections.abc import Collection
from functools import cache

import msgspec
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from inventory.upgrades import RecentChanges
from jobs.locks import lock_pipeline
from reach.graph import AgentGraph
from reach.models import AgentReach, Setup
from scoring.blast.growth import Growth, growth_since, without_growth
from tenants import audit

MAX_REASON_LENGTH = 2000


class BaselineUpdater:
    """Moves those of one batch of laptops. Most agents are set up like others, so each answer is worked out once."""

    def __init__(self, changes: RecentChanges, computed_with: str) -> None:
        self._by_hand, self._computed_with = changes.by_hand, computed_with
        self._upgraded = {laptop_id for laptop_id, _ in changes.by_upgrade}
        self.growth = cache(lambda old, new: [] if old == new else growth_since(old.footprint, new.footprint))
        self._apart_from = cache(_apart_from)

    def move(self, agent: AgentReach, setup: Setup, graph: AgentGraph) -> list[Growth]:
        """Call it before the agent gets its new set-up. Returns what has grown since its last.

        What an upgrade alone brings, of the scanner or of the server, goes straight into the baseline.
        """
        known = set(self.growth(agent.baseline, agent.setup) if agent.setup else ())
        standing = real = self.growth(agent.baseline, setup)
        if agent.laptop_id in self._upgraded or agent.computed_with != self._computed_with:
            changed = self._changed_by_hand(agent.laptop_id, graph)
            real = [each for each in standing if changed.intersection(each.identities)]
            standing = [each for each in standing if each in real or any(map(each.continues, known))]
        agent.baseline = self._apart_from(agent.baseline, setup, tuple(standing))
        return [each for each in real if each not in known]

    def _changed_by_hand(self, laptop_id: int, graph: AgentGraph) -> set[str]:
        """The identities of its systems. A change to the agent itself can bear on all."""
        return {
            system.identity
            for system, origin in graph.origins.items()
            if any((laptop_id, each.tool_id) in self._by_hand for each in (graph.agent, origin.placed))
        }


def _apart_from(baseline: Setup, setup: Setup, growth: Collection[Growth]) -> Setup:
    """The present set-up without this growth, so that undoing a reduction is growth too."""
    if not growth:
        return setup
    footprint = without_growth(setup.footprint, growth, baseline.footprint)
    if footprint == baseline.footprint:
        return baseline
    # No agent need ever have been set up so. Only its footprint is compared, and its figures are an upper bound.
    lower = min(baseline, setup, key=lambda each: each.rank)
    figures = {name: getattr(lower, name) for name in ("level", "runs_unasked", "total", "score", "unknown_count")}
    return Setup.objects.get_or_create(
        digest=hashlib.sha256(msgspec.json.encode(footprint, order="deterministic")).hexdigest(),
        defaults=figures | Setup.columns_for(footprint),
    )[0]


@transaction.atomic
def accept_growth(agent: AgentReach, seen: str, reason: str, *, actor: str, alike: bool = False) -> int:
    """`seen` is the digest of the set-up that was reviewed. Returns how many agents have a new baseline."""
    lock_pipeline()
    agent = AgentReach.objects.select_related("setup", "baseline", "tool", "laptop").get(pk=agent.pk)
    if agent.setup is None or agent.setup.digest != seen:
        raise ValidationError("The agent has changed since you saw it, or is still being worked out. Look again.")
    if agent.grown_at is None:
        raise ValidationError("It has no growth to accept.")
    growth = [
        f"{each.text}: {', '.join(each.identities)}"
        for each in growth_since(agent.baseline.footprint, agent.setup.footprint)
    ]
    agents = grown_alike(agent) if alike else AgentReach.objects.filter(pk=agent.pk)
    count = agents.update(baseline=agent.setup, baseline_at=timezone.now(), accepted_by=actor, grown_at=None)
    audit.record(actor, "growth.accepted", agent, agent=agent.pk, agents=count, reason=reason, growth=growth)
    return count


def grown_alike(agent: AgentReach) -> QuerySet[AgentReach]:
    """Those that went from the same baseline to the same set-up, itself among them."""
    return AgentReach.objects.filter(tool=agent.tool_id, baseline=agent.baseline_id, setup=agent.setup_id)
