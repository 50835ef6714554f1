"""Runs `fleetlens check`: scan, evaluate, apply any gate, print, and exit with the gate's code."""

import sys
from argparse import Namespace
from contextlib import suppress
from typing import NoReturn

from console.commands.check.arguments import conflicting_flags
from console.commands.check.as_json import as_json
from console.commands.check.as_markdown import as_markdown
from console.commands.check.as_sarif import as_sarif
from console.commands.check.as_text import as_text
from console.commands.check.gate import Gate, GateOutcome, evaluate_gate, record_baseline
from console.commands.check.repository import scan_repository
from console.commands.check.results import CheckedLaptop, check_report
from policies.catalogue import effective_policies
from policies.files import InvalidPolicyFile, read_policy_folder
from scanner.files.bounds import ScanBounds, real
from scanner.report import Report
from scanner.scanning.scan import scan
from scanner.target import target_from_arguments
from scanner.terminal import discard_output, escape_unencodable_output, printable
from scoring.levels import Level


def check(args: Namespace) -> None:
    escape_unencodable_output()
    if conflict := conflicting_flags(args):
        _stop(conflict)
    try:
        policies = effective_policies(read_policy_folder(args.policies) if args.policies else [])
    except InvalidPolicyFile as error:
        _stop(str(error))
    laptop = check_report(_scan(args), policies)
    gate = _gate(laptop, args)
    try:
        print(_formatted(laptop, gate, args.format), flush=True)
    except BrokenPipeError:  # a reader that leaves early must not turn a failure into a pass
        discard_output()
    if gate and gate.errors:
        _stop(*gate.errors)
    if gate and gate.outcome is GateOutcome.FAILED:
        sys.exit(gate.outcome.value)


def _scan(args: Namespace) -> Report:
    laptop = target_from_arguments(args)
    if laptop.home or laptop.all_users or len(laptop.projects) != 1:
        return scan(laptop)
    if ScanBounds(laptop).excludes(real(laptop.projects[0])):
        _stop("--exclude covers the whole project, so there is nothing to check.")
    return scan_repository(laptop, as_committed=bool(args.baseline or args.write_baseline))


def _gate(laptop: CheckedLaptop, args: Namespace) -> Gate | None:
    if args.write_baseline:
        return record_baseline(laptop, args.write_baseline)
    if args.baseline or args.fail_on:
        return evaluate_gate(laptop, args.baseline, Level(args.fail_on) if args.fail_on else None)
    return None


def _formatted(laptop: CheckedLaptop, gate: Gate | None, form: str) -> str:
    if form == "text":
        return as_markdown(laptop, gate) if gate else as_text(laptop)
    return as_json(laptop, gate) if form == "json" else as_sarif(laptop, gate)


def _stop(*reasons: str) -> NoReturn:
    with suppress(BrokenPipeError):
        print(*(f"fleetlens: {printable(reason)}" for reason in reasons), sep="\n", file=sys.stderr)
    sys.exit(GateOutcome.ERROR.value)
