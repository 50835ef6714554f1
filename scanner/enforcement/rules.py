"""From decisions to rules: for each installation that a decision covers, what to add to which file, or why not."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from scanner.decisions import ALLOW, BLOCK, WARN, InstallationRef, LaptopDecision, LaptopDecisions
from scanner.enforcement.additions import Addition, holds, value_at
from scanner.enforcement.clients import ENFORCED_CLIENTS
from scanner.enforcement.environment import PolicyEnvironment
from scanner.enforcement.names import build_obstacle, extension_names
from scanner.enforcement.row import NO_PYTHON, EnforcedClient, HookRule, ManagedFile
from scanner.enforcement.support import support
from scanner.enforcement.targets import RuleTarget, rule_targets
from scanner.report import Tool

_STRICTNESS = {WARN: 1, BLOCK: 2}
NAMESAKE = "A tool that this decision does not cover has the same name on this laptop, and a rule would reach both."
_NO_NAME = "Its name cannot be written in a rule that matches it and nothing else."
_WITH_ITS_PLUGIN = "The client's managed settings switch its plugin off."
_NO_LAUNCH = (
    " Its command or address cannot stand in: it may hold a secret, a variable or a home folder, or is shared too."
)


class EnforcementRule(NamedTuple):
    """One warning or block, for one installation in one client."""

    target: RuleTarget
    action: str
    # How it is enforced or, without a file, why it cannot be.
    detail: str
    file: ManagedFile | None = None
    additions: tuple[Addition, ...] = ()
    hooks: tuple[HookRule, ...] = ()
    # These close a way round the rule, which holds without them.
    backstops: tuple[tuple[ManagedFile, Addition], ...] = ()
    # The name of the guardrail that it belongs to, if any.
    guardrail: str = ""
    # For an allow list: how it stops each unapproved installation that it does.
    stops: Mapping[InstallationRef, str] = {}
    # It does too little of what its guardrail promises to be called enforced.
    falls_short: bool = False

    def given_up(self, why: str) -> EnforcementRule:
        return self._replace(detail=why, file=None)

    def file_lacking_a_backstop(self, environment: PolicyEnvironment) -> ManagedFile | None:
        on_disk = {file: environment.managed_settings(file) for file in {file for file, _ in self.backstops}}
        return next((file for file, addition in self.backstops if not holds(on_disk[file], addition)), None)


class RulePlanner:
    """Works out the rules for a laptop's tools from its decisions."""

    def __init__(
        self,
        environment: PolicyEnvironment,
        tools: Sequence[Tool],
        decisions: LaptopDecisions,
        unseen_approved: Sequence[RuleTarget] = (),
    ) -> None:
        self._environment = environment
        self._unseen_approved = unseen_approved
        self._tools = tools
        self._link = decisions.link
        self._decisions: dict[tuple[str, str], list[LaptopDecision]] = defaultdict(list)
        for decision in decisions.orders:
            if decision.action in _STRICTNESS:
                self._decisions[decision.kind, decision.identity].append(decision)
        self._seen = list(rule_targets(tools, environment))
        self._neighbours: dict[tuple[str, str], list[tuple[RuleTarget, Tool]]] = defaultdict(list)
        for target, tool in self._seen:
            self._neighbours[target.namespace].append((target, tool))

    def for_seen(self) -> list[tuple[EnforcementRule, Tool]]:
        """Plan the rules for the tools that this scan found."""
        planned = [(rule, tool) for target, tool in self._seen if (rule := self._rule(target))]
        switches = {
            (rule.target.identity, rule.target.client): rule
            for rule, _ in planned
            if rule.target.tool_type == "plugin" and rule.action == BLOCK and rule.file
        }
        return [(_with_its_plugin(rule, tool, switches), tool) for rule, tool in planned]

    def for_unseen(self, remembered: Iterable[RuleTarget]) -> list[EnforcementRule]:
        """Plan the rules for tools that only an earlier scan saw, perhaps in a file that is now unreadable.

        Such a rule lasts as long as its decision.
        """
        seen = {_place(target) for target, _ in self._seen}
        return self._workable(target for target in remembered if _place(target) not in seen)

    def ahead_of_installation(self) -> list[EnforcementRule]:
        """Plan the rules for blocked extensions, whose ids are known before any laptop has them."""
        return self._workable(
            RuleTarget(kind, identity, row.id, path=path, names=extension_names(identity, row))
            for kind in ("ide_extension", "browser_extension")
            if (identities := [identity for of_kind, identity in self._decisions if of_kind == kind])
            for row, path in self._hosts(kind)
            for identity in identities
        )

    def _hosts(self, kind: str) -> Iterator[tuple[EnforcedClient, str]]:
        """Yield each editor or browser on the laptop that can block this kind of extension, with a browser's folder."""
        for row in (row for row in ENFORCED_CLIENTS if kind in row.blocks):
            if kind == "browser_extension":
                yield from ((row, f"{path}/") for path in self._environment.browser_folders(row.id))
            elif any(row.id in tool.clients for tool in self._tools):
                yield row, ""

    def _workable(self, targets: Iterable[RuleTarget]) -> list[EnforcementRule]:
        return [rule for rule in map(self._rule, targets) if rule and rule.file]

    def _decision(self, target: RuleTarget) -> LaptopDecision | None:
        decisions = self._decisions.get((target.kind, target.identity), ())
        covering = (decision for decision in decisions if not decision.only or target.installation in decision.only)
        return max(covering, key=lambda decision: _STRICTNESS[decision.action], default=None)

    def _spared(self, target: RuleTarget, decision: LaptopDecision) -> list[RuleTarget]:
        """List the tools that a rule could reach, and must not. A half-read skill in its place is the same tool."""
        return [
            other
            for other, tool in self._neighbours.get(target.namespace, ())
            if not ((own := self._decision(other)) and _STRICTNESS[own.action] >= _STRICTNESS[decision.action])
            and not (tool.partial and other.kind == "skill" and (other.user, other.path) == (target.user, target.path))
        ] + [other for other in self._unseen_approved if other.namespace == target.namespace]

    def _rule(self, target: RuleTarget) -> EnforcementRule | None:
        if (decision := self._decision(target)) is None:
            return None
        row, os = target.row, self._environment.os
        enforceable, detail = support(target.kind, target.client, os, decision.action, target.identity)
        if obstacle := self._obstacle(target) if enforceable else detail:
            return EnforcementRule(target, decision.action, obstacle)
        rule = EnforcementRule(target, decision.action, detail, row.rule_file(target.tool_type, os))
        spared, spellings = self._spared(target, decision), target.spellings()
        if not spellings or any(spellings & other.spellings() for other in spared):
            return _by_launch(rule, spared)
        additions_for = row.blocks[target.tool_type].additions if decision.action == BLOCK else None
        if additions_for is None:
            return self._by_hook(rule, decision, spared)
        return rule._replace(
            additions=tuple(addition for name in target.names for addition in additions_for(name)),
            backstops=tuple(row.backstops(rule, spared, self._environment)),
        )

    def _obstacle(self, target: RuleTarget) -> str:
        if target.kind.endswith("_extension") and (obstacle := build_obstacle(target.path)):
            return obstacle
        return target.row.obstacle(self._environment)

    def _by_hook(self, rule: EnforcementRule, decision: LaptopDecision, spared: list[RuleTarget]) -> EnforcementRule:
        target, client, protocol = rule.target, rule.target.client, rule.target.row.hook
        if (command := self._environment.hook_command(client)) is None:
            return EnforcementRule(target, rule.action, NO_PYTHON)
        verdict = "is blocked by your organisation" if rule.action == BLOCK else "has a warning from your organisation"
        reason = decision.reason and f": {decision.reason.strip().rstrip('.')}"
        link = self._link and f" See {self._link}"
        message = f'"{target.names[0]}" {verdict}{reason}.{link}'
        hooks = [HookRule(client, target.tool_type, name, rule.action, message) for name in target.names]
        if protocol.ambiguous_before:
            starts = tuple(spelling + protocol.ambiguous_before for spelling in target.spellings())
            longer = (other for other in spared if any(each.startswith(starts) for each in other.spellings()))
            hooks += [HookRule(client, target.tool_type, name, ALLOW, "") for other in longer for name in other.names]
        return rule._replace(additions=tuple(protocol.registration(command)), hooks=tuple(hooks))


def _with_its_plugin(
    rule: EnforcementRule, tool: Tool, switches: dict[tuple[str, str], EnforcementRule]
) -> EnforcementRule:
    """Block a part that no rule can name, such as a hook, by the switch of its plugin, if that is blocked too."""
    switch = switches.get((f"plugin:{getattr(tool.facts, 'plugin', '')}", rule.target.client))
    if switch is None or rule.file or rule.action != BLOCK:
        return rule
    return switch._replace(target=rule.target, detail=_WITH_ITS_PLUGIN)


def _by_launch(rule: EnforcementRule, spared: list[RuleTarget]) -> EnforcementRule:
    """Block a server whose name will not do by its command or address, where the client can."""
    target, block = rule.target, rule.target.row.block_by_launch
    why = NAMESAKE if target.names else _NO_NAME
    if not (target.kind == "mcp_server" and rule.action == BLOCK and block and block.additions):
        return EnforcementRule(target, rule.action, why)
    if (launch := target.public_launch) is None or any(_reaches(launch, other) for other in spared):
        return EnforcementRule(target, rule.action, why + _NO_LAUNCH)
    return rule._replace(detail=block.detail, additions=tuple(block.additions(launch)))


def _reaches(launch: dict[str, Any], other: RuleTarget) -> bool:
    """Tell whether a deny list's entry would match another server too.

    An address without a path matches every path. One that is not known exactly is judged by its identity.
    """
    if "serverUrl" not in launch:
        return launch == other.launch
    host, _, path = launch["serverUrl"].lower().partition("://")[2].partition("/")
    theirs = (value_at(other.launch, "serverUrl") or other.identity).lower().rstrip("/")
    place = f"{re.sub(':(80|443)$', '', host)}/{path}".rstrip("/")
    return theirs.endswith(place) if path else place in theirs


def _place(target: RuleTarget) -> tuple[str, ...]:
    return target.kind, target.identity, target.user, target.path
