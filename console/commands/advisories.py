"""The `advisory import` command."""

import sys
from argparse import Namespace
from itertools import chain

from console.commands.administration import migrate_if_empty
from knowledge.osv import UnreadableAdvisories, read_records
from policies.advisories import import_advisories
from policies.advisory_sources import note_import
from scanner.terminal import printable
from tenants.audit import COMMAND_LINE

_FAULTS_SHOWN = 10


def import_files(args: Namespace) -> None:
    migrate_if_empty()
    try:
        result = import_advisories(chain.from_iterable(map(read_records, args.sources)), actor=COMMAND_LINE)
    except UnreadableAdvisories as error:
        sys.exit(f"fleetlens: {printable(str(error))} What was read before it may be stored; importing again is safe.")
    if result.stored or result.passed_over:
        note_import(result)
    print(
        f"Records stored: {result.stored:,}. Withdrawn, or of other ecosystems: {result.passed_over:,}. "
        f"Configurations to evaluate again: {result.configurations:,}."
    )
    for warning in result.warnings:
        print(printable(f"fleetlens: Warning: {warning}."), file=sys.stderr)
    for reading in result.faults[:_FAULTS_SHOWN]:
        print(printable(f"fleetlens: {reading.place}: {reading.fault}."), file=sys.stderr)
    if result.faults:
        sys.exit(f"fleetlens: Records that could not be read: {len(result.faults):,}. All others are stored.")
    if not result.stored and not result.passed_over:
        sys.exit("fleetlens: No record was found. They are read from files that end in .json.")
