"""The flags of `fleetlens check`. Every command loads this module, so it imports little."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from scanner.target import add_scan_arguments
from scoring.levels import Level


def add_check_arguments(check: ArgumentParser) -> None:
    add_scan_arguments(check)
    check.add_argument("--format", choices=("text", "json", "sarif"), default="text")
    check.add_argument("--policies", type=Path, metavar="DIR", help="your own policies, as YAML files")
    gate = check.add_argument_group("gates", "Exit 1 if one fails, and 2 if something could not be read or checked.")
    baseline = gate.add_mutually_exclusive_group()
    baseline.add_argument("--baseline", type=Path, metavar="FILE", help="fail if the project's blast radius has grown")
    baseline.add_argument("--write-baseline", type=Path, metavar="FILE", help="record the project's blast radius")
    gate.add_argument(
        "--fail-on",
        type=str.lower,
        choices=[level.value for level in Level],
        help="fail if a switched-on tool's risk is at this level or above",
    )


def conflicting_flags(args: Namespace) -> str | None:
    """Return why the flags that were given do not go together, or None."""
    if not (args.baseline or args.write_baseline):
        return None
    flag = "--baseline" if args.baseline else "--write-baseline"
    beyond = {"--home": args.home, "--all-users": args.all_users, "--root": args.root, "--include": args.include}
    if other := next((name for name, given in beyond.items() if given), None):
        return f"{flag} reads one project and nothing else, so it does not go with {other}."
    if len(args.project) != 1:
        return f"{flag} needs exactly one --project, such as `--project .`."
    if args.write_baseline and args.fail_on:
        return "--write-baseline only records. Give --fail-on with --baseline, or alone."
    return None
