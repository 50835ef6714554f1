"""From guardrails to rules: for each client, what to add to which file, or why not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from scanner.decisions import ALLOW, APPROVED_ONLY_TYPES, BLOCK, WARN, LaptopDecisions
from scanner.enforcement.clients import ENFORCED_CLIENTS, enforced_client
from scanner.enforcement.environment import PolicyEnvironment
from scanner.enforcement.guardrails.safe_settings import SAFE_SETTINGS
from scanner.enforcement.hook import NOTICE
from scanner.enforcement.names import tool_type_of
from scanner.enforcement.row import EnforcedClient, HookRule
from scanner.enforcement.rules import EnforcementRule
from scanner.enforcement.servers.messages import notices
from scanner.enforcement.servers.survey import SERVERS, ServerSurvey
from scanner.enforcement.support import concerns, guardrail_support
from scanner.enforcement.targets import RuleTarget, rule_targets
from scanner.report import Tool

# In place of a tool's kind, in the target of a guardrail's rule. Its identity is the guardrail's name.
GUARDRAIL = "guardrail"


class GuardrailPlanner:
    """Works out the rules for a laptop's guardrails."""

    def __init__(self, environment: PolicyEnvironment, tools: Sequence[Tool], decisions: LaptopDecisions) -> None:
        self.environment, self.tools, self.decisions = environment, tools, decisions
        guardrails = decisions.guardrails
        known = (*APPROVED_ONLY_TYPES, *SAFE_SETTINGS)
        self.names = [name for name in (*guardrails.approved_only, *guardrails.safe_settings) if name in known]
        self._planned: dict[tuple[str, str], EnforcementRule] = {}

    def row(self, client: str) -> EnforcedClient:
        """Return a client's row, for the guardrails that rows are made of and so cannot import them."""
        return enforced_client(client)

    @cached_property
    def servers(self) -> ServerSurvey:
        found = rule_targets((tool for tool in self.tools if tool.kind == SERVERS), self.environment)
        return ServerSurvey(found, self.environment.record.approved_servers, self.decisions)

    def rules(self) -> list[EnforcementRule]:
        """Plan the rules to write. A client that is not there gets them too: it may come before the next scan."""
        planned = (self.rule(name, row.id) for name in self.names for row in ENFORCED_CLIENTS)
        rules = [rule for rule in planned if rule.file]
        return rules + [notice for rule in rules if rule.guardrail == SERVERS and (notice := self._notice(rule))]

    def rule(self, name: str, client: str) -> EnforcementRule:
        if (name, client) not in self._planned:
            self._planned[name, client] = self._plan(name, client)._replace(guardrail=name)
        return self._planned[name, client]

    def _notice(self, listing: EnforcementRule) -> EnforcementRule | None:
        """Tell those who have an unapproved server, and nobody else, where to ask: it vanishes without a word."""
        client, environment = listing.target.client, self.environment
        at_start, command = listing.target.row.hook.at_start, environment.hook_command(client)
        stopped = [server for server in self.servers.unapproved(client) if server.is_on]
        told = notices(stopped, environment.homes, self.decisions.link)
        hooks = tuple(HookRule(client, NOTICE, home, WARN, message, folders) for home, folders, message in told)
        return listing._replace(additions=(at_start(command),), hooks=hooks) if at_start and command and hooks else None

    def _plan(self, name: str, client: str) -> EnforcementRule:
        row, os = enforced_client(client), self.environment.os
        rule = EnforcementRule(RuleTarget(GUARDRAIL, name, client), BLOCK, guardrail_support(name, client, os).detail)
        file = row.guardrail_file(name, os)
        if file is None or (plan := row.guardrails[name].plan) is None:
            return rule
        if obstacle := row.obstacle(self.environment):
            return rule.given_up(obstacle)
        return plan(rule._replace(file=file), self)

    def users_by_client(self, name: str) -> dict[str, set[str]]:
        """Return the clients on this laptop that a guardrail concerns, each with the users who have it."""
        found: dict[str, set[str]] = {}
        for tool, client in self._in_use:
            if _concerns(name, tool, client):
                found.setdefault(client, set()).add(tool.user)
        for row in (row for row in ENFORCED_CLIENTS if name in row.guardrails):
            for user in row.guardrails[name].users(self.environment, row.id):
                found.setdefault(row.id, set()).add(user)
        return found

    def is_shared(self, *clients: str) -> bool:
        """Tell whether several people have files of their own for the clients of one list.

        The list is then written even if it stops an approved tool, or one person's file would lift it for the others.
        """
        own = (tool for tool, client in self._in_use if client in clients and tool.source.path.startswith("~"))
        return len({tool.user for tool in own}) > 1

    @cached_property
    def _in_use(self) -> list[tuple[Tool, str]]:
        """Each tool with each of its clients that its user has."""
        dormant = {(tool.identity, tool.user) for tool in self.tools if getattr(tool.facts, "dormant", False)}
        pairs = ((tool, client) for tool in self.tools for client in tool.clients)
        return [(tool, client) for tool, client in pairs if (f"client:{client}", tool.user) not in dormant]

    def approved(self, tool_type: str, client: str) -> Iterator[tuple[RuleTarget, Tool]]:
        """Yield the installations of one type in a client that an allow covers."""
        allows = [decision for decision in self.decisions.orders if decision.action == ALLOW]
        of_type = (tool for tool in self.tools if tool_type_of(tool.kind, tool.identity) == tool_type)
        for target, tool in rule_targets(of_type, self.environment):
            named = (each for each in allows if (each.kind, each.identity) == (tool.kind, tool.identity))
            if target.client == client and any(not each.only or target.installation in each.only for each in named):
                yield target, tool


def _concerns(name: str, tool: Tool, client: str) -> bool:
    """Tell whether a tool shows that a guardrail matters in one of its clients."""
    return concerns(name, client) if tool.kind == "agent" else tool_type_of(tool.kind, tool.identity) == name
