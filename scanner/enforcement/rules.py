"""From orders to rules: for each installation that an order covers, what to add to which file, or why not."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from scanner.decisions import ALLOW, BLOCK, WARN, LaptopDecision, LaptopDecisions
from scanner.enforcement.additions import Addition, list_item, value_at
from scanner.enforcement.environment import PolicyEnvironment, settings_in
from scanner.enforcement.hook_rules import HookRule
from scanner.enforcement.managed import FILES, ManagedFile, registration, settings_for
from scanner.enforcement.support import CHROMIUM_BROWSERS, UNSEEN_BY_PROOF, support
from scanner.enforcement.targets import RuleTarget, extension_names, rule_targets
from scanner.report import Tool

BLOCKLIST, MERGE_LIST = "ExtensionInstallBlocklist", "PolicyListMultipleSourceMergeList"
DENY_LIST = "deniedMcpServers"

_STRICTNESS = {WARN: 1, BLOCK: 2}
_NO_DENY_LIST = ("codex", "cursor")
_MATCH_ON_LAUNCH = ("claude-code", "copilot-cli", "vscode")
# Sandboxed packages, remote servers and other builds, which are not known to read the policy in /etc.
_OTHER_BUILD = r"~/(\.var/app/|snap/(?!firefox/)|\.vscode-(oss|server))"
_NAMESAKE = "A tool that this decision does not cover has the same name on this laptop, and a rule would reach both."
_NO_NAME = "Its name cannot be written in a rule that matches it and nothing else."
_NO_LAUNCH = (
    " Its command or address cannot stand in: it may hold a secret, a variable or a home folder, or is shared too."
)


class EnforcementRule(NamedTuple):
    subject: RuleTarget
    action: str
    # How it is enforced or, without a file, why it cannot be.
    detail: str
    file: ManagedFile | None = None
    additions: tuple[Addition, ...] = ()
    hooks: tuple[HookRule, ...] = ()
    # These close a way round the rule, which holds without them.
    backstops: tuple[tuple[ManagedFile, Addition], ...] = ()


class RulePlanner:
    def __init__(self, around: PolicyEnvironment, tools: Sequence[Tool], orders: LaptopDecisions) -> None:
        self._around = around
        self._tools = tools
        self._link = orders.link
        self._orders: dict[tuple[str, str], list[LaptopDecision]] = defaultdict(list)
        for order in orders.orders:
            if order.action in _STRICTNESS:
                self._orders[order.kind, order.identity].append(order)
        self._seen = list(rule_targets(tools, around))
        self._neighbours: dict[tuple[str, str], list[tuple[RuleTarget, Tool]]] = defaultdict(list)
        for subject, tool in self._seen:
            self._neighbours[subject.namespace].append((subject, tool))

    def for_seen(self) -> list[tuple[EnforcementRule, Tool]]:
        return [(rule, tool) for subject, tool in self._seen if (rule := self._rule(subject))]

    def for_unseen(self, remembered: Iterable[RuleTarget]) -> list[EnforcementRule]:
        """What an earlier scan saw may be in a file that this one could not read. Its rule lasts with its order."""
        seen = {_place(subject) for subject, _ in self._seen}
        return self._workable(subject for subject in remembered if _place(subject) not in seen)

    def ahead_of_installation(self) -> list[EnforcementRule]:
        """An extension's id is known before any laptop has it."""
        return self._workable(
            RuleTarget(kind, identity, client, path=path, names=extension_names(identity, client))
            for kind in ("ide_extension", "browser_extension")
            if (identities := [identity for of_kind, identity in self._orders if of_kind == kind])
            for client, path in self._hosts(kind)
            for identity in identities
        )

    def _hosts(self, kind: str) -> list[tuple[str, str]]:
        if kind == "ide_extension":
            return [("vscode", "")] if any("vscode" in tool.clients for tool in self._tools) else []
        browsers = (*CHROMIUM_BROWSERS, "firefox")
        return [(browser, f"{path}/") for browser in browsers for path in self._around.browser_folders(browser)]

    def _workable(self, subjects: Iterable[RuleTarget]) -> list[EnforcementRule]:
        return [rule for rule in map(self._rule, subjects) if rule and rule.file]

    def _order(self, subject: RuleTarget) -> LaptopDecision | None:
        orders = self._orders.get((subject.kind, subject.identity), ())
        covering = (order for order in orders if not order.only or subject.entry in order.only)
        return max(covering, key=lambda order: _STRICTNESS[order.action], default=None)

    def _spared(self, subject: RuleTarget, order: LaptopDecision) -> list[RuleTarget]:
        """The tools that its rule could reach, and must not. One that is half read in its place is the same tool."""
        return [
            other
            for other, tool in self._neighbours.get(subject.namespace, ())
            if not ((own := self._order(other)) and _STRICTNESS[own.action] >= _STRICTNESS[order.action])
            and not (
                tool.partial and other.kind == "skill" and (other.user, other.path) == (subject.user, subject.path)
            )
        ]

    def _rule(self, subject: RuleTarget) -> EnforcementRule | None:
        if (order := self._order(subject)) is None:
            return None
        kind, client, os = subject.kind, subject.client, self._around.os
        enforceable, how = support(kind, client, os, order.action, subject.identity)
        if obstacle := self._obstacle(subject) if enforceable else how:
            return EnforcementRule(subject, order.action, obstacle)
        rule = EnforcementRule(subject, order.action, how, FILES[settings_for(client, kind)][os])
        spared, spellings = self._spared(subject, order), subject.spellings()
        if not spellings or any(spellings & other.spellings() for other in spared):
            return _by_launch(rule, spared)
        if order.action == WARN or client in _NO_DENY_LIST:
            return self._by_hook(rule, order, spared)
        additions = tuple(addition for name in subject.names for addition in _denials(subject, name))
        return rule._replace(additions=additions, backstops=tuple(self._backstops(subject, spared)))

    def _obstacle(self, subject: RuleTarget) -> str:
        if subject.kind.endswith("_extension") and re.match(_OTHER_BUILD, subject.path):
            return "This build or package of the client is not known to read the laptop's policy."
        if subject.client == "firefox" and self._around.firefox_has_own_policies():
            return "Firefox has a policies.json in its own folder, which a file in /etc would displace."
        return ""

    def _by_hook(self, rule: EnforcementRule, order: LaptopDecision, spared: list[RuleTarget]) -> EnforcementRule:
        subject, client = rule.subject, rule.subject.client
        if (command := self._around.hook_command(client)) is None:
            return EnforcementRule(
                subject, rule.action, "The hook needs a Python that every user may start, at a plain path."
            )
        verdict = "is blocked by your organisation" if rule.action == BLOCK else "has a warning from your organisation"
        reason, link = order.reason and f": {order.reason.strip().rstrip('.')}", self._link and f" See {self._link}"
        message = f'"{subject.names[0]}" {verdict}{reason}.{link}'
        hooks = [HookRule(client, subject.sort, name, rule.action, message) for name in subject.names]
        # Codex names no server in a call, and the tools of `mail__eu` start as those of `mail` do.
        starts = tuple(f"{spelling}_" for spelling in subject.spellings() if client == "codex")
        longer = (other for other in spared if any(each.startswith(starts) for each in other.spellings()))
        hooks += [HookRule(client, subject.sort, name, ALLOW, "") for other in longer for name in other.names]
        return rule._replace(additions=registration(client, command), hooks=tuple(hooks))

    def _backstops(self, subject: RuleTarget, spared: list[RuleTarget]) -> Iterator[tuple[ManagedFile, Addition]]:
        client, os, name = subject.client, self._around.os, subject.names[0]
        if client in CHROMIUM_BROWSERS:
            # Without merging, one source's blocklist replaces another's: ours the company's, or theirs ours.
            file = FILES[client][os]
            earlier = [each for other, each in self._around.beside(client, "*").items() if other < file.name]
            theirs = (
                policy for each in earlier if isinstance(each.get(MERGE_LIST), list) for policy in each[MERGE_LIST]
            )
            yield from ((file, list_item(MERGE_LIST, policy)) for policy in (*theirs, BLOCKLIST))
        elif (client, subject.kind) == ("gemini-cli", "mcp_server"):
            # A user can point Gemini at other settings, but not at other policies. Any file there voids these paths.
            own_paths = value_at(settings_in(self._around.root / FILES[client][os].path), "adminPolicyPaths")
            # A policy may take the tools of `mail_eu` for those of `mail`.
            has_longer = any(each.startswith(f"{name.lower()}_") for other in spared for each in other.spellings())
            if re.fullmatch(r"[A-Za-z0-9-]+", name) and not (own_paths or has_longer):
                policy = {"toolName": "*", "mcpName": name, "decision": "deny", "priority": 999}
                yield FILES["gemini-policy"][os], list_item("rule", policy)


def _denials(subject: RuleTarget, name: str) -> tuple[Addition, ...]:
    client, sort = subject.client, subject.sort
    if client == "gemini-cli":
        if sort == "subagent":
            return (Addition(("agents", "overrides", name, "enabled"), False),)
        return (list_item("skills.disabled" if sort == "skill" else "mcp.excluded", name),)
    if sort == "skill":
        # The permission stops the model, and the override the user's own `/name`. It does not reach plugins' skills.
        hidden = () if ":" in name else (Addition(("skillOverrides", name), "off"),)
        return (
            list_item("permissions.deny", f"Skill({name})"),
            list_item("permissions.deny", f"Skill({name} *)"),
            *hidden,
        )
    if client == "firefox":
        return (Addition(("policies", "ExtensionSettings", name, "installation_mode"), "blocked"),)
    return (
        {
            "mcp_server": list_item(DENY_LIST, {"serverName": name}),
            "subagent": list_item("permissions.deny", f"Agent({name})"),
            "plugin": Addition(("enabledPlugins", name), False),
            "ide_extension": Addition(("AllowedExtensions", name), False),
            "browser_extension": list_item(BLOCKLIST, name),
        }[sort],
    )


def _by_launch(rule: EnforcementRule, spared: list[RuleTarget]) -> EnforcementRule:
    subject = rule.subject
    why = _NAMESAKE if subject.names else _NO_NAME
    if not (subject.kind == "mcp_server" and rule.action == BLOCK and subject.client in _MATCH_ON_LAUNCH):
        return EnforcementRule(subject, rule.action, why)
    if (launch := subject.public_launch) is None or any(_reaches(launch, other) for other in spared):
        return EnforcementRule(subject, rule.action, why + _NO_LAUNCH)
    detail = "Its command or address is on the deny list in the client's managed settings, so it does not start."
    detail += f" {UNSEEN_BY_PROOF}" * (subject.client == "vscode")
    return rule._replace(detail=detail, additions=(list_item(DENY_LIST, launch),))


def _reaches(launch: dict[str, Any], other: RuleTarget) -> bool:
    """An address without a path matches every path. One that is not known exactly is judged by its identity."""
    if "serverUrl" not in launch:
        return launch == other.launch
    host, _, path = launch["serverUrl"].lower().partition("://")[2].partition("/")
    theirs = (value_at(other.launch, "serverUrl") or other.identity).lower().rstrip("/")
    place = f"{re.sub(':(80|443)$', '', host)}/{path}".rstrip("/")
    return theirs.endswith(place) if path else place in theirs


def _place(subject: RuleTarget) -> tuple[str, ...]:
    return subject.kind, subject.identity, subject.user, subject.path
