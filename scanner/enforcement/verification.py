"""What the disk shows of each warning and block. Nothing here trusts that a write took place."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from scanner.decisions import (
    BLOCK,
    ENFORCED,
    MAX_ENFORCEMENT_RESULTS,
    NOT_ENFORCEABLE,
    OVERRIDDEN,
    PENDING,
    EnforcementResult,
    GuardrailResult,
    LaptopDecisions,
)
from scanner.enforcement.additions import holds, is_contradicted
from scanner.enforcement.edits import FileEdits, revise
from scanner.enforcement.environment import PolicyEnvironment
from scanner.enforcement.formats import parse
from scanner.enforcement.guardrails.planner import GuardrailPlanner
from scanner.enforcement.hook import APPROVED
from scanner.enforcement.hook_rules import PROGRAM_FILE, hook_files, installed_rules
from scanner.enforcement.plan import EnforcementPlan
from scanner.enforcement.row import HookRule, ManagedFile
from scanner.enforcement.rules import EnforcementRule
from scanner.enforcement.support import needs_device_manager, support
from scanner.enforcement.system_files import LeftAloneError, cause_of
from scanner.enforcement.targets import RuleTarget
from scanner.report import Tool
from scanner.target import ScanTarget

_WORST_FIRST = (NOT_ENFORCEABLE, OVERRIDDEN, PENDING, ENFORCED)
_NO_CLIENT = "The laptop has no client that this concerns."
_NOT_STOPPED = "The guardrail's rules are in place, but a tool on this laptop that is not approved still runs."


def verify(
    laptop: ScanTarget, tools: Sequence[Tool], decisions: LaptopDecisions, *, enforcing: bool
) -> tuple[EnforcementResult, ...]:
    """Read each warning and block back from disk, and return one result for each decision and client.

    It is that of the installation which fares worst. Without a root there are none.
    """
    if laptop.root is None or not laptop.root.is_dir():
        return ()
    environment = PolicyEnvironment(laptop, laptop.root)
    verifier = _Verifier(environment, decisions, enforcing=enforcing)
    results = verifier.results(EnforcementPlan(environment, tools, decisions))
    worst: dict[tuple[str, ...], EnforcementResult] = {}
    for result in sorted(results, key=lambda result: _WORST_FIRST.index(result.state)):
        worst.setdefault((result.kind, result.identity, result.action, result.client), result)
    return tuple(worst.values())[:MAX_ENFORCEMENT_RESULTS]


def verify_guardrails(
    laptop: ScanTarget, tools: Sequence[Tool], decisions: LaptopDecisions, *, enforcing: bool
) -> tuple[GuardrailResult, ...]:
    """Read each guardrail back from disk, and return a result for each client on the laptop that it concerns."""
    if laptop.root is None or not laptop.root.is_dir():
        return ()
    environment = PolicyEnvironment(laptop, laptop.root)
    verifier = _Verifier(environment, decisions, enforcing=enforcing)
    plan = EnforcementPlan(environment, tools, decisions)
    return tuple(result for name in plan.guardrails.names for result in verifier.guardrail_results(name, plan))


def _is_on(target: RuleTarget, tool: Tool) -> bool:
    return target.client in tool.enabled_in if target.client else tool.enabled


def _why_pending(decisions: LaptopDecisions, *, enforcing: bool) -> str:
    if not decisions.enforce:
        return "Enforcement is switched off, or this laptop is held at observe."
    if enforcing:
        return "The rule could not be written. The scanner's output on the laptop says why."
    return "The scanner runs without --enforce."


class _Verifier:
    def __init__(self, environment: PolicyEnvironment, decisions: LaptopDecisions, *, enforcing: bool) -> None:
        self._environment = environment
        self._is_applied = enforcing and decisions.enforce
        self._why_pending = _why_pending(decisions, enforcing=enforcing)
        self._by_path: dict[str, tuple[str | None, dict[str, Any]]] = {}

    def results(self, plan: EnforcementPlan) -> Iterator[EnforcementResult]:
        for rule, tool in plan.for_seen():
            result = self._result(rule)
            if _is_on(rule.target, tool) or result.state == ENFORCED or self._takes_a_block(rule):
                yield result
        unseen = map(self._result, plan.decisions.for_unseen(self._environment.record.targets))
        yield from (result for result in unseen if result.state != PENDING)

    def guardrail_results(self, name: str, plan: EnforcementPlan) -> Iterator[GuardrailResult]:
        """Yield a guardrail's result in each client: that of the user who fares worst."""
        planner, unstopped = plan.guardrails, self._unstopped(name, plan)
        if not (users_by_client := planner.users_by_client(name)):
            yield GuardrailResult(
                name, "", *(ENFORCED, _NO_CLIENT) if self._is_applied else (PENDING, self._why_pending)
            )
        for client, users in sorted(users_by_client.items()):
            rule = planner.rule(name, client)
            for_each = (rule._replace(target=rule.target._replace(user=user)) for user in sorted(users))
            states = (self._guardrail_state(each, planner) for each in for_each)
            worst = min(states, key=lambda state: _WORST_FIRST.index(state[0]))
            yield GuardrailResult(name, client, *unstopped.get(client, worst) if worst[0] == ENFORCED else worst)

    def _unstopped(self, tool_type: str, plan: EnforcementPlan) -> dict[str, tuple[str, str]]:
        """Return a state for each client that still runs a blocked tool. A list can take one for an approved one."""
        switched_on = (rule for rule, tool in plan.for_seen() if _is_on(rule.target, tool))
        blocks = (rule for rule in switched_on if (rule.action, rule.target.tool_type) == (BLOCK, tool_type))
        return {
            result.client: (result.state, f"{_NOT_STOPPED} {result.detail}")
            for result in map(self._result, blocks)
            if result.state != ENFORCED
        }

    def _guardrail_state(self, rule: EnforcementRule, planner: GuardrailPlanner) -> tuple[str, str]:
        guardrail = rule.target.row.guardrails.get(rule.target.identity)
        if guardrail and rule.file is None and guardrail.is_in_device_policy(rule.target, planner):
            return ENFORCED, guardrail.detail
        if rule.file and not rule.additions and not self._is_applied:
            return PENDING, self._why_pending
        state, detail = self._state(rule)
        return NOT_ENFORCEABLE if rule.falls_short and state == ENFORCED else state, detail

    def _takes_a_block(self, rule: EnforcementRule) -> bool:
        """Tell whether a rule is written even while its tool is off, so that there is something to verify."""
        target = rule.target
        is_supported = support(
            target.kind, target.client, self._environment.os, rule.action, target.identity
        ).enforceable
        return is_supported and rule.action == BLOCK

    def _result(self, rule: EnforcementRule) -> EnforcementResult:
        target = rule.target
        return EnforcementResult(target.kind, target.identity, rule.action, target.client, *self._state(rule))

    def _state(self, rule: EnforcementRule) -> tuple[str, str]:
        target, file, environment = rule.target, rule.file, self._environment
        if file is None:
            is_exported = rule.action == BLOCK and needs_device_manager(target.kind, target.client, environment.os)
            is_stopped = rule.action == BLOCK and target.row.is_stopped_by_company(target, environment)
            if is_stopped or (is_exported and self._is_blocked_by_device_policy(target)):
                return ENFORCED, "A device manager's policy blocks it."
            return NOT_ENFORCEABLE, rule.detail
        try:
            (text, settings), flaw = self._read(file), environment.files.flaw(file.path)
            is_held = all(holds(settings, addition) for addition in rule.additions)
            if not (is_held or file.own):  # what can never be written is not pending
                revise(file, text, environment.record.edits.get(file.path, FileEdits()), rule.additions)
        except (OSError, LeftAloneError) as error:
            return NOT_ENFORCEABLE, f"/{file.path} is left alone: {cause_of(error)}."
        if flaw:
            return OVERRIDDEN if is_held else NOT_ENFORCEABLE, f"/{file.path} cannot be relied on: {flaw}."
        theirs = {} if is_held else environment.company_settings(file)
        if contradicted := [each for each in rule.additions if is_contradicted(theirs, each)]:
            return OVERRIDDEN, f"The company's own `{contradicted[0].keys[0]}` in /{file.path} says otherwise."
        if not is_held or not self._has_hooks_of(rule):
            return PENDING, self._why_pending
        if override := target.row.override(rule, settings, environment):
            return OVERRIDDEN, override
        if rule.guardrail and (override := target.row.guardrails[rule.guardrail].override(rule, settings, environment)):
            return OVERRIDDEN, override
        return ENFORCED, rule.detail + (" File permissions are not checked on Windows." * (environment.os == "windows"))

    def _has_hooks_of(self, rule: EnforcementRule) -> bool:
        """Tell whether the hook has a rule's answers and, for an allow list, admits no server beyond it."""
        wanted = set(map(_effect, rule.hooks))
        admitted = {each for each in self._hooks if (each.client, each.kind) == (rule.target.client, APPROVED)}
        return wanted <= self._hooks and not (wanted and rule.guardrail and admitted - wanted)

    def _is_blocked_by_device_policy(self, target: RuleTarget) -> bool:
        place = target.row.device_policy
        policy = self._environment.device_policy(place, target.user)
        return bool(target.names) and place.blocks_extension(policy, target.names[0], self._environment.os)

    def _read(self, file: ManagedFile) -> tuple[str | None, dict[str, Any]]:
        if file.path not in self._by_path:
            text = self._environment.files.read(file.path)
            self._by_path[file.path] = text, {} if text is None else parse(file, text)
        return self._by_path[file.path]

    @cached_property
    def _hooks(self) -> set[HookRule]:
        files, folder = self._environment.files, self._environment.own_folder
        with suppress(OSError, LeftAloneError):
            if not any(files.flaw(f"{folder}/{name}") for name in hook_files(())):
                return set(map(_effect, installed_rules(files.path(f"{folder}/{PROGRAM_FILE}").parent)))
        return set()


def _effect(hook: HookRule) -> HookRule:
    """Strip a hook's rule of its message: it holds even while that has last week's link."""
    return hook._replace(message="")
