"""All the rules for a laptop: its decisions' and its guardrails', brought into agreement."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from scanner.decisions import BLOCK, LaptopDecisions
from scanner.enforcement.environment import PolicyEnvironment
from scanner.enforcement.guardrails.planner import GuardrailPlanner
from scanner.enforcement.rules import EnforcementRule, RulePlanner
from scanner.enforcement.servers.survey import SERVERS, Server
from scanner.enforcement.targets import RuleTarget
from scanner.report import Tool


class EnforcementPlan:
    def __init__(self, environment: PolicyEnvironment, tools: Sequence[Tool], decisions: LaptopDecisions) -> None:
        self.guardrails = guardrails = GuardrailPlanner(environment, tools, decisions)
        unseen = guardrails.servers.unseen if SERVERS in guardrails.names else []
        spared = [RuleTarget(SERVERS, "", server.client, names=server.names) for server in unseen]
        self.decisions = RulePlanner(environment, tools, decisions, spared)

    @property
    def approved_servers(self) -> list[Server]:
        return self.guardrails.servers.all_approved if SERVERS in self.guardrails.names else []

    def for_seen(self) -> list[tuple[EnforcementRule, Tool]]:
        return [(self._with_allow_list(rule), tool) for rule, tool in self.decisions.for_seen()]

    def worth_remembering(self, rules: Iterable[EnforcementRule]) -> list[RuleTarget]:
        """List the targets whose rules must outlast a scan that misses them. An allow list needs no such memory."""
        unlisted = (rule.target for rule in rules if not self._stopping(rule))
        return [target._replace(launch=target.public_launch) for target in unlisted]

    def _with_allow_list(self, rule: EnforcementRule) -> EnforcementRule:
        """Leave a block to the allow list where it has no rule of its own, or one that would let the server start."""
        listing, target = self._stopping(rule), rule.target
        if listing is None or (rule.file and (listing.hooks or not rule.hooks)):
            return rule
        return listing._replace(target=target, detail=listing.stops[target.installation])

    def _stopping(self, rule: EnforcementRule) -> EnforcementRule | None:
        """Return the rule of the allow list that does what a block asks for, if one does."""
        target = rule.target
        if rule.action != BLOCK or target.tool_type not in self.guardrails.names:
            return None
        listing = self.guardrails.rule(target.tool_type, target.client)
        return listing if target.installation in listing.stops else None
