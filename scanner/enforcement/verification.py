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
    LaptopDecisions,
)
from scanner.enforcement.additions import holds, is_contradicted
from scanner.enforcement.edits import FileEdits, revise
from scanner.enforcement.environment import PolicyEnvironment
from scanner.enforcement.formats import parse
from scanner.enforcement.hook_rules import PROGRAM_FILE, HookRule, hook_files, installed_rules
from scanner.enforcement.managed import ManagedFile
from scanner.enforcement.overrides import is_blocked_by_device_policy, override_of
from scanner.enforcement.record import EnforcementRecord, read_record
from scanner.enforcement.rules import EnforcementRule, RulePlanner
from scanner.enforcement.support import needs_device_manager, support
from scanner.enforcement.system_files import LeftAloneError, cause_of
from scanner.report import Tool
from scanner.target import ScanTarget

_WORST_FIRST = (NOT_ENFORCEABLE, OVERRIDDEN, PENDING, ENFORCED)


def verify(
    laptop: ScanTarget, tools: Sequence[Tool], orders: LaptopDecisions, *, enforcing: bool
) -> tuple[EnforcementResult, ...]:
    """One proof for each order and client: that of the installation which fares worst. Without a root there is none."""
    if laptop.root is None or not laptop.root.is_dir():
        return ()
    if not orders.enforce:
        why_pending = "Enforcement is switched off, or this laptop is held at observe."
    elif enforcing:
        why_pending = "The rule could not be written. The scanner's output on the laptop says why."
    else:
        why_pending = "The scanner runs without --enforce."
    around = PolicyEnvironment(laptop, laptop.root)
    proofs = _Reader(around, why_pending).proofs(RulePlanner(around, tools, orders))
    worst: dict[tuple[str, ...], EnforcementResult] = {}
    for proof in sorted(proofs, key=lambda proof: _WORST_FIRST.index(proof.state)):
        worst.setdefault((proof.kind, proof.identity, proof.action, proof.client), proof)
    return tuple(worst.values())[:MAX_ENFORCEMENT_RESULTS]


class _Reader:
    def __init__(self, around: PolicyEnvironment, why_pending: str) -> None:
        self._around = around
        self._why_pending = why_pending
        self._by_path: dict[str, tuple[str | None, dict[str, Any]]] = {}

    def proofs(self, planner: RulePlanner) -> Iterator[EnforcementResult]:
        for rule, tool in planner.for_seen():
            proof, subject = self._proof(rule), rule.subject
            is_on = subject.client in tool.enabled_in if subject.client else tool.enabled
            if is_on or proof.state == ENFORCED or self._takes_a_block(rule):
                yield proof
        unseen = map(self._proof, planner.for_unseen(self._record.subjects))
        yield from (proof for proof in unseen if proof.state != PENDING)

    def _takes_a_block(self, rule: EnforcementRule) -> bool:
        """Its rule is written even while the tool is switched off, so there is something to prove."""
        subject = rule.subject
        is_supported = support(subject.kind, subject.client, self._around.os, rule.action, subject.identity).enforceable
        return is_supported and rule.action == BLOCK

    def _proof(self, rule: EnforcementRule) -> EnforcementResult:
        subject = rule.subject
        return EnforcementResult(subject.kind, subject.identity, rule.action, subject.client, *self._state(rule))

    def _state(self, rule: EnforcementRule) -> tuple[str, str]:
        subject, file, around = rule.subject, rule.file, self._around
        if file is None:
            is_exported = rule.action == BLOCK and needs_device_manager(subject.kind, subject.client, around.os)
            if is_exported and is_blocked_by_device_policy(subject, around):
                return ENFORCED, "A device manager's policy blocks it."
            return NOT_ENFORCEABLE, rule.detail
        try:
            (text, settings), flaw = self._read(file), around.files.flaw(file.path)
            is_held = all(holds(settings, addition) for addition in rule.additions)
            if not (is_held or file.own):  # what can never be written is not pending
                revise(file, text, self._record.shares.get(file.path, FileEdits()), rule.additions)
        except (OSError, LeftAloneError) as error:
            return NOT_ENFORCEABLE, f"/{file.path} is left alone: {cause_of(error)}."
        if flaw:
            return OVERRIDDEN if is_held else NOT_ENFORCEABLE, f"/{file.path} cannot be relied on: {flaw}."
        if contradicted := [each for each in rule.additions if is_contradicted(settings, each)]:
            return OVERRIDDEN, f"The company's own `{contradicted[0].keys[0]}` in /{file.path} says otherwise."
        if not is_held or not all(_effect(hook) in self._hooks for hook in rule.hooks):
            return PENDING, self._why_pending
        if override := override_of(rule, settings, around):
            return OVERRIDDEN, override
        return ENFORCED, rule.detail + (" File permissions are not checked on Windows." * (around.os == "windows"))

    def _read(self, file: ManagedFile) -> tuple[str | None, dict[str, Any]]:
        if file.path not in self._by_path:
            text = self._around.files.read(file.path)
            self._by_path[file.path] = text, {} if text is None else parse(file, text)
        return self._by_path[file.path]

    @cached_property
    def _hooks(self) -> set[HookRule]:
        files, folder = self._around.files, self._around.own_folder
        with suppress(OSError, LeftAloneError):
            if not any(files.flaw(f"{folder}/{name}") for name in hook_files(())):
                return set(map(_effect, installed_rules(files.path(f"{folder}/{PROGRAM_FILE}").parent)))
        return set()

    @cached_property
    def _record(self) -> EnforcementRecord:
        return read_record(self._around.files, self._around.own_folder)


def _effect(hook: HookRule) -> HookRule:
    """A rule holds even while its message has last week's link."""
    return hook._replace(message="")
