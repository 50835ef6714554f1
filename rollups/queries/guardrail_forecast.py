"""What the policies would make of failing installations under a safe setting, worked out from their stored facts."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import msgspec
from django.db.models import QuerySet

from inventory.models import Configuration, Installation, Kind
from policies.conditions import compile_condition
from policies.engine import Outcome, PolicyInput, evaluate_policies
from policies.findings import policies_in, policy_inputs_for
from policies.models import Finding, Policy
from rollups.causes import INSTALLATION_COLUMNS
from scanner.clients import CLIENTS
from scanner.enforcement.guardrails.safe_facts import agent_facts_under, facts_changed_by
from scanner.enforcement.guardrails.safe_settings import MANAGED_HOOKS_ONLY, SAFE_KEYS, SAFE_SETTINGS
from scanner.enforcement.support import guardrail_support
from scanner.finders.agent_tools.hooks import obeys_hook_switch

Facts = Mapping[str, Any]
# An installation's columns.
Row = Mapping[str, Any]

NOT_OVERRIDDEN = "The setting does not override what makes it fail."
NOT_READ = "Its scanner could not read all the files that the finding rests on."
OTHER_BUILD = "It has a build that is not known to read managed settings."

_CLIENTS = {client.id: client for client in CLIENTS}
_COLUMNS = ("laptop", "laptop__os", "user", "project", "configuration", "enabled_in", "depends_on", "stale")
_APPROVE_ALL_TOOLS = {"approval_off", "mcp_tools_unasked"}


class Prospect(NamedTuple):
    """The policies that one installation fails now, and those that it would fail under a setting."""

    row: Row
    before: frozenset[Policy]
    after: frozenset[Policy]
    # Why it fails those still.
    reason: str
    # What keeps this laptop from getting that far, if anything does.
    obstacle: str


def can_change(name: str, policy: Policy) -> bool:
    """Tell whether a setting changes a fact that a policy reads, or switches tools of its kind off."""
    if policy.kind == Kind.AGENT_TOOL:
        return name == MANAGED_HOOKS_ONLY
    return not facts_changed_by(name, policy.kind).isdisjoint(compile_condition(policy.kind, policy.condition).facts)


class Forecast:
    """The installations, among some, that fail any of some policies. They are read in a fixed number of queries."""

    def __init__(self, installations: QuerySet[Installation], policies: Collection[Policy], *, placed: bool = False):
        """With `placed`, each row has what `cause_of` needs."""
        self._policies = {policy.pk: policy for policy in policies}
        failed = Finding.objects.failed().filter(policy__in=self._policies).values("configuration")
        self._failing = installations.filter(enabled=True, configuration__in=failed)
        columns = dict.fromkeys((*_COLUMNS, *(INSTALLATION_COLUMNS if placed else ())))
        approval = ("places__tools_unasked", "excerpts__tools_unasked")
        self._rows = list(self._failing.values(*columns, *approval, "configuration__evaluation__failed"))
        configurations = Configuration.objects.filter(pk__in=self._failing.values("configuration"))
        self._inputs = policy_inputs_for(list(configurations.select_related("tool")))
        self._failures: dict[tuple[int, bytes], frozenset[Policy]] = {}

    def under(self, name: str) -> Iterator[Prospect]:
        for row in self._rows:
            # A report may have come in between the queries.
            if (now := self._inputs.get(row["configuration"])) is None:
                continue
            before = policies_in(row["configuration__evaluation__failed"] or "", self._policies)
            facts = self._facts_under(name, row, now)
            after = before if facts == now.facts else self._failed_with(row["configuration"], facts)
            yield Prospect(row, before, after, _reason(name, row), _obstacle(name, row, now))

    def _failed_with(self, configuration_id: int, facts: Facts | None) -> frozenset[Policy]:
        if facts is None:
            return frozenset()
        key = configuration_id, msgspec.json.encode(facts)
        if key not in self._failures:
            verdicts = evaluate_policies(self._inputs[configuration_id]._replace(facts=facts), self._policies.values())
            failing = (each for each in verdicts if each.outcome in (Outcome.FAILED, Outcome.ERROR))
            self._failures[key] = frozenset(each.policy for each in failing)
        return self._failures[key]

    def _facts_under(self, name: str, row: Row, now: PolicyInput) -> Facts | None:
        """Return an installation's facts under a setting, or None if it would be switched off."""
        if now.kind == Kind.AGENT:
            return agent_facts_under(name, next(iter(row["enabled_in"]), ""), now.facts)
        if now.kind == Kind.MCP_SERVER:
            return self._server_under(name, row, now.facts)
        return None if name == MANAGED_HOOKS_ONLY and _is_stopped_hook(row, now.facts) else now.facts

    def _server_under(self, name: str, row: Row, facts: Facts) -> Facts:
        agents = {client: self._agent_of(row, client) for client in row["enabled_in"]}
        before = {client: agent.get("configuration__facts", {}) for client, agent in agents.items()}
        after = {client: agent_facts_under(name, client, before[client]) for client in agents}

        def ending(fact: str) -> set[str]:
            return {client for client in agents if before[client].get(fact) and not after[client].get(fact)}

        changed: dict[str, Any] = {}
        if facts["starts_unasked"] and ending("approves_project_servers"):
            changed = {"starts_unasked": False, "approval_in_project": False, SAFE_SETTINGS[name].fact: True}
        if facts["tools_unasked"] and ending("approval_off"):
            changed = {SAFE_SETTINGS[name].fact: True}
            # The evidence is of a rule for this one server if there is any, and no setting overrides that.
            shown = row["places__tools_unasked"], row["excerpts__tools_unasked"]
            if any(_is_same_setting(shown, agent) for agent in agents.values()):
                asking = {client for client in ending("approval_off") if not after[client].get("mcp_tools_unasked")}
                changed |= _approvals_left(after, asking.union(facts.get("asks_in", ())))
        return {**facts, **changed}

    def _agent_of(self, row: Row, client: str) -> Row:
        place = row["laptop"], row["user"], f"client:{client}"
        return self._agents.get((*place, row["project"])) or self._agents.get((*place, ""), {})

    @cached_property
    def _agents(self) -> dict[tuple[int, str, str, str], Row]:
        agents = Installation.objects.filter(tool__kind=Kind.AGENT, laptop__in=self._failing.values("laptop"))
        rows = agents.values(
            *("laptop", "user", "tool__identity", "project", "configuration__facts"),
            *("places__approval_off", "excerpts__approval_off"),
        )
        return {(row["laptop"], row["user"], row["tool__identity"], row["project"]): row for row in rows}


def _is_same_setting(shown: tuple[Row | None, str | None], agent: Row) -> bool:
    (place, excerpt), agents = shown, agent.get("places__approval_off")
    is_same_line = bool(place and agents and all(place[key] == agents[key] for key in ("path", "line")))
    return is_same_line and excerpt == agent["excerpts__approval_off"]


def _approvals_left(agents: Mapping[str, Facts], asking: set[str]) -> dict[str, Any]:
    """Return a server's facts about approval, given its clients' agents and those of them that ask."""
    others = [facts for client, facts in agents.items() if client not in asking]
    approvals = [{fact for fact in _APPROVE_ALL_TOOLS if facts.get(fact)} for facts in others]
    by_default = all(
        given and given <= set(facts["by_default"]) for given, facts in zip(approvals, others, strict=True)
    )
    return {
        "tools_unasked": bool(others),
        "asks_in": sorted(asking) if others else [],
        "by_default": ["tools_unasked"] if others and by_default else [],
    }


def _is_stopped_hook(row: Row, facts: Facts) -> bool:
    def is_stopped_in(client: str) -> bool:
        return MANAGED_HOOKS_ONLY in SAFE_KEYS.get(client, ()) and obeys_hook_switch(client, facts["event"])

    is_users_hook = facts["tool_type"] == "hook" and not facts["managed"]
    return is_users_hook and bool(row["enabled_in"]) and all(map(is_stopped_in, row["enabled_in"]))


def _reason(name: str, row: Row) -> str:
    for client in (_CLIENTS[each] for each in row["enabled_in"] if each in _CLIENTS):
        if name not in SAFE_KEYS.get(client.id, ()) and SAFE_SETTINGS[name].concerns(client):
            return f"{client.name}: {guardrail_support(name, client.id, row['laptop__os']).detail}"
    return NOT_OVERRIDDEN


def _obstacle(name: str, row: Row, now: PolicyInput) -> str:
    for client in (_CLIENTS[each] for each in row["enabled_in"] if name in SAFE_KEYS.get(each, ())):
        keys, lacks_sandbox = SAFE_KEYS[client.id][name], bool(now.facts.get("sandbox_unavailable"))
        if obstacle := keys.obstacle(row["laptop__os"], lacks_sandbox=lacks_sandbox):
            return f"{client.name}: {obstacle}"
        if client.has_unmanaged_build(row["depends_on"]):
            return f"{client.name}: {OTHER_BUILD}"
    return NOT_READ if row["stale"] and now.kind != Kind.AGENT else ""
