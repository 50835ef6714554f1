"""The `fleetlens-scan` command."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from scanner import __version__
from scanner.laptop import Laptop
from scanner.options import add_scan_arguments, laptop_from
from scanner.report import to_json
from scanner.scan import scan
from scanner.terminal import discard_output, escape_unencodable_output, printable


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    escape_unencodable_output()
    laptop = laptop_from(args)
    try:
        if not args.print:
            return _send(laptop, args)
        print(to_json(scan(laptop)), flush=True)
    except BrokenPipeError:
        discard_output()
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _send(laptop: Laptop, args: argparse.Namespace) -> int:
    # Imported here: the network modules take longer to load than a scan takes to run.
    from scanner.console_api import ConsoleError
    from scanner.reporting import report_to_console
    from scanner.state import StateError, default_folder

    token = args.enrol_token or os.environ.get("FLEETLENS_ENROL_TOKEN")
    try:
        print(
            report_to_console(laptop, args.state or default_folder(laptop), args.server, token, args.name), flush=True
        )
    except (ConsoleError, StateError) as error:
        print(f"fleetlens-scan: {printable(str(error))}", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="fleetlens-scan",
        description="Report this laptop's AI tools to a Fleetlens console. It runs nothing, and redacts credentials.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    add_scan_arguments(parser)
    group = parser.add_argument_group("where the report goes")
    group.add_argument("--print", action="store_true", help="print the report as it would be sent, and send nothing")
    group.add_argument("--server", metavar="URL", help="the console's address; remembered after enrolment")
    group.add_argument("--enrol-token", metavar="TOKEN", help="enrols this laptop, once (or FLEETLENS_ENROL_TOKEN)")
    group.add_argument("--state", type=Path, metavar="DIR", help="where its own token is kept (default: in the home)")
    group.add_argument("--name", help="the name to enrol under (default: the host name)")
    return parser
