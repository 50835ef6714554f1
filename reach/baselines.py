"""An agent's baseline follows it down at once, and up only when its growth is accepted."""

import hashlib
from collections.abc import Collection
from functools import cache

import msgspec
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from inventory.upgrades import RecentChanges
from jobs.locks import lock_pipeline
from reach.graph import AgentGraph
from reach.models import AgentReach, Setup
from scoring.blast.growth import Growth, growth_since, without_growth
from tenants import audit
from tenants.events import EventType

MAX_REASON_LENGTH = 2000


class BaselineUpdater:
    """Moves the baselines of one batch of laptops' agents. Most are set up alike, so it caches each answer."""

    def __init__(self, changes: RecentChanges, computed_with: str) -> None:
        self._by_hand, self._computed_with = changes.by_hand, computed_with
        self._upgraded = {laptop_id for laptop_id, _ in changes.by_upgrade}
        self.growth = cache(lambda old, new: [] if old == new else growth_since(old.footprint, new.footprint))
        self._baseline_without = cache(_baseline_without)

    def move(self, agent: AgentReach, setup: Setup, graph: AgentGraph) -> list[Growth]:
        """Move an agent's baseline for a new set-up, and return what has grown since its last one.

        Call it before the agent gets the new set-up. What an upgrade alone brings, of the scanner or of the server,
        goes straight into the baseline.
        """
        known = set(self.growth(agent.baseline, agent.setup) if agent.setup else ())
        unaccepted = by_hand = self.growth(agent.baseline, setup)
        if agent.laptop_id in self._upgraded or agent.computed_with != self._computed_with:
            changed = self._changed_by_hand(agent.laptop_id, graph)
            by_hand = [each for each in unaccepted if changed.intersection(each.identities)]
            unaccepted = [each for each in unaccepted if each in by_hand or any(map(each.continues, known))]
        agent.baseline = self._baseline_without(agent.baseline, setup, tuple(unaccepted))
        return [each for each in by_hand if each not in known]

    def _changed_by_hand(self, laptop_id: int, graph: AgentGraph) -> set[str]:
        """Return the identities of the systems that somebody changed. A change to the agent can bear on all."""
        return {
            system.identity
            for system in graph.systems
            if any((laptop_id, each.tool_id) in self._by_hand for each in (graph.agent, graph.tool_of(system)))
        }


def _baseline_without(baseline: Setup, setup: Setup, growth: Collection[Growth]) -> Setup:
    """Return the present set-up without this growth, so that undoing a reduction is growth too."""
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
    """Make an agent's present set-up its baseline, and return how many agents got a new one.

    `seen` is the digest of the set-up that was reviewed. `alike` also accepts the very same change on other agents.
    """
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
    agents = AgentReach.objects.grown_like(agent) if alike else AgentReach.objects.filter(pk=agent.pk)
    count = agents.update(baseline=agent.setup, baseline_at=timezone.now(), accepted_by=actor, grown_at=None)
    audit.record(actor, EventType.GROWTH_ACCEPTED, agent, agent=agent.pk, agents=count, reason=reason, growth=growth)
    return count
