"""One round with the console: scan, report, fetch the orders, apply them, read back from disk, and send the proof."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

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
from scanner.decisions import MAX_ENFORCEMENT_RESULTS, EnforcementReport, EnforcementResult, LaptopDecisions
from scanner.enforcement.apply import ApplyResult, enforce, unenforce
from scanner.enforcement.verification import verify
from scanner.normalise.paths import Paths
from scanner.redaction import redact_text
from scanner.report import MAX_TEXT_LENGTH, Report, storable, to_compact_json
from scanner.scanning.limits import fit_to_limits
from scanner.scanning.scan import outgoing_report
from scanner.target import ScanTarget

# Well within the limit: the server redacts again, which can lengthen a text.
_MAX_DETAIL_LENGTH = MAX_TEXT_LENGTH // 2


class CheckInOutput(NamedTuple):
    """What a run has to say: lines for its user, and what went wrong."""

    lines: list[str]
    failures: list[str]


class CheckIn:
    """A dry run reports, since the orders depend on the report, but it writes no managed file and proves nothing."""

    def __init__(self, laptop: ScanTarget, folder: Path, *, enforcing: bool, dry_run: bool) -> None:
        self._laptop, self._folder = with_blocked_extensions(laptop, folder), folder
        self._enforcing, self._dry_run = enforcing, dry_run
        self._report: Report | None = None
        self._to_apply = enforcing or dry_run
        self._told = CheckInOutput([], [])

    def run(self, given: ConsoleOptions) -> CheckInOutput:
        try:
            with explaining_a_refused_token(self._folder):
                self._with_the_console(given)
        except (ConsoleError, StateError, InvalidSettingError) as error:
            if self._to_apply and (orders := load_decisions(self._folder)):
                self._told.lines.append("The last decisions stay in force.")
                self._apply(self._report or outgoing_report(self._laptop, None), orders)
            self._told.failures.append(str(error))
        return self._told

    def _with_the_console(self, given: ConsoleOptions) -> None:
        record_unfinished(self._folder)
        console, state = connect(self._folder, given)
        report = self._report = outgoing_report(self._laptop, state)
        sent = fit_to_limits(report)
        self._told.lines.extend(summary.of_report(sent, console.send(state.token, to_compact_json(sent)), state))

        orders = console.orders(state.token)
        save_decisions(self._folder, orders)
        link_failures = publish_link(self._laptop, orders.link)
        self._told.failures.extend(link_failures)
        outcome = self._apply(report, orders) if self._to_apply else ApplyResult()
        if self._dry_run:
            return

        # The orders can change what a scan finds: Codex's hook, for one, switches the user's own hooks on.
        laptop = with_blocked_extensions(self._laptop, self._folder)
        if (outcome.changes or laptop != self._laptop) and (rescanned := outgoing_report(laptop, state)) != report:
            report = rescanned
            console.send(state.token, to_compact_json(fit_to_limits(report)))

        proofs = EnforcementReport(
            self._enforcing, verify(self._laptop, report.tools, orders, enforcing=self._enforcing)
        )
        self._told.lines.extend(summary.of_decisions(report.tools, orders, proofs))
        console.prove(
            state.token, replace(proofs, proofs=_sealed(proofs.proofs[:MAX_ENFORCEMENT_RESULTS], self._laptop))
        )
        if not (outcome.is_unfinished or link_failures):  # else the next poll tries again
            record_finished(self._folder, enforcing=self._enforcing)

    def _apply(self, report: Report, orders: LaptopDecisions) -> ApplyResult:
        self._to_apply = False
        outcome = enforce(self._laptop, report.tools, orders, dry_run=self._dry_run)
        self._told.lines.extend(summary.of_changes(outcome, dry_run=self._dry_run))
        self._told.failures.extend(outcome.failures)
        return outcome


def withdraw(laptop: ScanTarget, folder: Path, given: ConsoleOptions, *, dry_run: bool) -> CheckInOutput:
    """Takes out all that enforcing added. It needs no console, no enrolment and no state folder."""
    with ExitStack() as until_done:
        if folder.is_dir() and not dry_run:
            until_done.enter_context(run_lock(folder))
            record_unfinished(folder)  # the last proof no longer holds
        outcome = unenforce(laptop, dry_run=dry_run)
        notices = [] if dry_run else _take_back_proofs(folder, given, had_rules=bool(outcome.changes))
    lines = [*summary.of_changes(outcome, dry_run=dry_run)][1:]
    lines = lines if lines or outcome.failures else ["Nothing is enforced here."]
    return CheckInOutput([*lines, *notices], list(outcome.failures))


def _take_back_proofs(folder: Path, given: ConsoleOptions, *, had_rules: bool) -> list[str]:
    """Without a report, since this run may lack the flags that keep folders private. Returns why it could not."""
    untold = "The console was not told, and may still count this laptop as enforced."
    try:
        if not (state := load_state(folder)):
            return [f"{untold} No enrolment is in {folder}: name its folder with --state."] if had_rules else []
        console_api(folder, state, given).prove(state.token, EnforcementReport(enforcing=False))
    except (ConsoleError, StateError, InvalidSettingError) as error:
        return [f"{untold} {error}"]
    return []


def _sealed(proofs: Iterable[EnforcementResult], laptop: ScanTarget) -> tuple[EnforcementResult, ...]:
    """Only the detail is new: the rest repeats the report and the orders."""
    paths = Paths(laptop.home)
    return tuple(
        replace(each, detail=redact_text(storable(paths.without_home(each.detail)))[:_MAX_DETAIL_LENGTH])
        for each in proofs
    )
