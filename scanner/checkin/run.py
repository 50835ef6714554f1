"""One check-in: scan, report, fetch the decisions, apply them, verify them on disk, and send the enforcement report."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from scanner.checkin import summary
from scanner.checkin.api import ConsoleError
from scanner.checkin.connection import InvalidSettingError
from scanner.checkin.enrolment import ConsoleOptions, connect, console_api, explaining_a_refused_token
from scanner.checkin.last_check_in import (
    load_decisions,
    record_finished,
    record_unfinished,
    save_decisions,
    with_blocked_extensions,
)
from scanner.checkin.my_page import publish_link
from scanner.checkin.state import StateError, load_state, run_lock
from scanner.decisions import EnforcementReport, EnforcementResult, GuardrailResult, LaptopDecisions
from scanner.enforcement.apply import ApplyResult, enforce, unenforce
from scanner.enforcement.verification import verify, verify_guardrails
from scanner.normalise.paths import Paths
from scanner.redaction import redact_text
from scanner.report import MAX_TEXT_LENGTH, Report, storable, to_compact_json
from scanner.scanning.limits import fit_to_limits
from scanner.scanning.scan import outgoing_report
from scanner.target import ScanTarget

# Well within the limit: the server redacts again, which can lengthen a text.
_MAX_DETAIL_LENGTH = MAX_TEXT_LENGTH // 2

_Result = TypeVar("_Result", EnforcementResult, GuardrailResult)


class CheckInOutput(NamedTuple):
    """What a run has to say: lines for its user, and what went wrong."""

    lines: list[str]
    failures: list[str]


class CheckIn:
    """One check-in with the console. If the console cannot be reached, the saved decisions are applied.

    A dry run reports, since the decisions depend on the report, but it writes no managed file and verifies nothing.
    """

    def __init__(self, laptop: ScanTarget, folder: Path, *, enforcing: bool, dry_run: bool) -> None:
        self._laptop, self._folder = with_blocked_extensions(laptop, folder), folder
        self._enforcing, self._dry_run = enforcing, dry_run
        self._report: Report | None = None
        self._to_apply = enforcing or dry_run
        self._output = CheckInOutput([], [])

    def run(self, options: ConsoleOptions) -> CheckInOutput:
        try:
            with explaining_a_refused_token(self._folder):
                self._check_in(options)
        except (ConsoleError, StateError, InvalidSettingError) as error:
            if self._to_apply and (decisions := load_decisions(self._folder)):
                self._output.lines.append("The last decisions stay in force.")
                self._apply(self._report or outgoing_report(self._laptop, None), decisions)
            self._output.failures.append(str(error))
        return self._output

    def _check_in(self, options: ConsoleOptions) -> None:
        record_unfinished(self._folder)
        console, state = connect(self._folder, options)
        report = self._report = outgoing_report(self._laptop, state)
        sent = fit_to_limits(report)
        self._output.lines.extend(summary.of_report(sent, console.send(state.token, to_compact_json(sent)), state))

        decisions = console.decisions(state.token)
        save_decisions(self._folder, decisions)
        link_failures = publish_link(self._laptop, decisions.link)
        self._output.failures.extend(link_failures)
        applied = self._apply(report, decisions) if self._to_apply else ApplyResult()
        if self._dry_run:
            return

        # The decisions can change what a scan finds: Codex's hook, for one, switches the user's own hooks on.
        laptop = with_blocked_extensions(self._laptop, self._folder)
        if (applied.changes or laptop != self._laptop) and (rescanned := outgoing_report(laptop, state)) != report:
            report = rescanned
            console.send(state.token, to_compact_json(fit_to_limits(report)))

        results = verify(self._laptop, report.tools, decisions, enforcing=self._enforcing)
        guardrails = verify_guardrails(self._laptop, report.tools, decisions, enforcing=self._enforcing)
        enforcement = EnforcementReport(self._enforcing, results, guardrails)
        self._output.lines.extend(summary.of_decisions(report.tools, decisions, enforcement))
        redacted = _sanitise(results, self._laptop), _sanitise(guardrails, self._laptop)
        console.send_enforcement_report(state.token, EnforcementReport(self._enforcing, *redacted))
        if not (applied.is_unfinished or link_failures):  # else the next poll tries again
            record_finished(self._folder, enforcing=self._enforcing)

    def _apply(self, report: Report, decisions: LaptopDecisions) -> ApplyResult:
        self._to_apply = False
        applied = enforce(self._laptop, report.tools, decisions, dry_run=self._dry_run)
        self._output.lines.extend(summary.of_changes(applied, dry_run=self._dry_run))
        self._output.failures.extend(applied.failures)
        return applied


def withdraw(laptop: ScanTarget, folder: Path, options: ConsoleOptions, *, dry_run: bool) -> CheckInOutput:
    """Take out all that enforcing added. It needs no console, no enrolment and no state folder."""
    with ExitStack() as until_done:
        if folder.is_dir() and not dry_run:
            until_done.enter_context(run_lock(folder))
            record_unfinished(folder)  # the last enforcement report no longer holds
        applied = unenforce(laptop, dry_run=dry_run)
        notices = [] if dry_run else _withdraw_results(folder, options, had_rules=bool(applied.changes))
    lines = [*summary.of_changes(applied, dry_run=dry_run)][1:]
    lines = lines if lines or applied.failures else ["Nothing is enforced here."]
    return CheckInOutput([*lines, *notices], list(applied.failures))


def _withdraw_results(folder: Path, options: ConsoleOptions, *, had_rules: bool) -> list[str]:
    """Tell the console that nothing is enforced, and return a notice if it could not be told.

    No report goes with it, since this run may lack the flags that keep folders private.
    """
    warning = "The console was not told, and may still count this laptop as enforced."
    try:
        if not (state := load_state(folder)):
            return [f"{warning} No enrolment is in {folder}: name its folder with --state."] if had_rules else []
        console_api(folder, state, options).send_enforcement_report(state.token, EnforcementReport(enforcing=False))
    except (ConsoleError, StateError, InvalidSettingError) as error:
        return [f"{warning} {error}"]
    return []


def _sanitise(results: Iterable[_Result], laptop: ScanTarget) -> tuple[_Result, ...]:
    """Redact and cut each result's detail. The other fields only repeat the report and the decisions."""
    paths = Paths(laptop.home)
    return tuple(
        replace(each, detail=redact_text(storable(paths.without_home(each.detail)))[:_MAX_DETAIL_LENGTH])
        for each in results
    )
