"""The `fleetlens` command. Each subcommand's module is imported only when it runs, so that some need no Django."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name

import scanner
from console.commands.check.arguments import add_check_arguments
from scanner.terminal import discard_output

_ROLES = ("viewer", "analyst", "admin")


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    try:
        if args.command in ("assess", "check", "classify", "mcp", "scanner"):
            resolve_name(args.run)(args)
        else:
            _run_with_django(args)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        discard_output()
    return 0


def _run_with_django(args: argparse.Namespace) -> None:
    import django
    from django.core.exceptions import ImproperlyConfigured, ValidationError
    from django.db import DatabaseError

    if any(isinstance(value, str) and re.search("[\ud800-\udfff]", value) for value in vars(args).values()):
        sys.exit("fleetlens: An argument is not valid text in this terminal's encoding.")
    os.environ["DJANGO_SETTINGS_MODULE"] = "console.settings"
    os.umask(0o077)
    try:
        django.setup()
        resolve_name(args.run)(args)
    except ValidationError as error:
        sys.exit(f"fleetlens: {' '.join(error.messages)}")
    except (ImproperlyConfigured, PermissionError) as error:
        sys.exit(f"fleetlens: {error}")
    except DatabaseError as error:
        sys.exit(f"fleetlens: The database cannot be used: {error}")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="fleetlens", description="Find, score and govern the AI tools on laptops.")
    parser.add_argument("--version", action="version", version=f"fleetlens {scanner.__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    check = commands.add_parser("check", help="scan and score this laptop or a project, with no server")
    add_check_arguments(check)
    check.set_defaults(run="console.commands.check.command:check")

    classify = commands.add_parser("classify", help="propose capability classes for an MCP server's tools")
    classify.add_argument("file", metavar="FILE", help="its answer to tools/list, or - for standard input")
    classify.set_defaults(run="console.commands.classify:classify_file")

    assess = commands.add_parser("assess", help="score an agent from answers to the 20 questions")
    assess.add_argument("file", metavar="FILE", help="the answers as JSON or YAML, or - for standard input")
    assess.add_argument("--format", choices=("text", "json"), default="text", help="default: %(default)s")
    assess.set_defaults(run="console.commands.assess:assess_file")

    mcp = commands.add_parser("mcp", help="offer the assessment as an MCP tool, over standard input and output")
    mcp.set_defaults(run="console.commands.mcp_server:serve_mcp")

    serve = commands.add_parser("serve", help="migrate the database and run the console")
    serve.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    serve.add_argument("--port", type=_port, default=8000, help="default: %(default)s")
    serve.add_argument("--demo", action="store_true", help="add a demo company of generated laptops")
    serve.set_defaults(run="console.commands.serve.command:serve")

    backup = commands.add_parser("backup", help="write all data and the secret key to a file, while the server runs")
    backup.add_argument("file", metavar="FILE", help="a new file, or - for standard output")
    backup.set_defaults(run="console.commands.backups:backup")

    restore = commands.add_parser("restore", help="fill an empty database from a backup")
    restore.add_argument("file", metavar="FILE", help="the backup, or - for standard input")
    restore.set_defaults(run="console.commands.backups:restore")

    move = commands.add_parser("move-to-postgres", help="copy the embedded database to the empty one at DATABASE_URL")
    move.set_defaults(run="console.commands.backups:move_to_postgres")

    _add_scanner_actions(commands.add_parser("scanner", help="package the scanner"))
    _add_org_actions(commands.add_parser("org", help="manage organisations"))
    _add_user_actions(commands.add_parser("user", help="manage people"))
    _add_token_actions(commands.add_parser("token", help="manage tokens"))
    _add_advisory_actions(commands.add_parser("advisory", help="manage advisories"))
    _add_credential_actions(commands.add_parser("credential", help="look up a credential"))
    return parser


def _add_credential_actions(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    find = actions.add_parser("find", help="read a secret from standard input, and list the laptops that have it")
    find.add_argument("--org", required=True, metavar="SLUG")
    find.set_defaults(run="console.commands.credentials:find")


def _add_advisory_actions(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    add = actions.add_parser("import", help="import OSV records for all organisations; nothing is downloaded")
    add.add_argument(
        "sources", type=Path, nargs="+", metavar="PATH", help="a JSON file, a folder, or a ZIP or tar archive"
    )
    add.set_defaults(run="console.commands.advisories:import_files")


def _add_scanner_actions(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    build = actions.add_parser("build", help="write the scanner as one file, and print its SHA-256")
    build.add_argument("file", type=Path, metavar="FILE")
    build.set_defaults(run="console.rollout.zipapp:write_zipapp")


def _add_org_actions(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    create = actions.add_parser("create", help="make an organisation")
    create.add_argument("slug", help="its name in addresses and commands")
    create.add_argument("--name", default="", help="its name on pages")
    create.set_defaults(run="console.commands.administration:create_org")
    allow = actions.add_parser("allow-passwords", help="stop requiring single sign-on, when the provider fails")
    allow.add_argument("slug")
    allow.set_defaults(run="console.commands.administration:allow_passwords")
    recount = actions.add_parser("recount", help="recompute an organisation's totals from its installations")
    recount.add_argument("slug")
    recount.set_defaults(run="console.commands.administration:recount_org")
    delete = actions.add_parser("delete", help="delete an organisation for good, with all its data")
    delete.add_argument("slug")
    delete.add_argument("--confirm", metavar="SLUG", help="the slug again, in place of typing it when asked")
    delete.set_defaults(run="console.commands.administration:delete_org")


def _add_user_actions(parser: argparse.ArgumentParser) -> None:
    user = parser.add_subparsers(dest="action", required=True)
    create = user.add_parser("create", help="add a member, and print a generated password")
    create.add_argument("email")
    create.add_argument("--org", required=True, metavar="SLUG")
    create.add_argument("--role", required=True, choices=_ROLES)
    create.set_defaults(run="console.commands.administration:create_user")
    change = user.add_parser("set-role", help="change a member's role")
    change.add_argument("email")
    change.add_argument("--org", required=True, metavar="SLUG")
    change.add_argument("--role", required=True, choices=_ROLES)
    change.set_defaults(run="console.commands.administration:set_user_role")
    remove = user.add_parser("remove", help="end a member's access to an organisation")
    remove.add_argument("email")
    remove.add_argument("--org", required=True, metavar="SLUG")
    remove.set_defaults(run="console.commands.administration:remove_user")
    reset = user.add_parser("reset-password", help="print a new password, and end the person's sessions")
    reset.add_argument("email")
    reset.set_defaults(run="console.commands.administration:reset_user_password")
    totp = user.add_parser("reset-totp", help="remove a lost second factor, and end the person's sessions")
    totp.add_argument("email")
    totp.set_defaults(run="console.commands.administration:reset_user_totp")


def _add_token_actions(parser: argparse.ArgumentParser) -> None:
    create = parser.add_subparsers(dest="action", required=True).add_parser("create", help="make a token, and print it")
    create.add_argument("--org", required=True, metavar="SLUG")
    create.add_argument("--kind", required=True, choices=("enrol", "api"))
    create.add_argument("--role", default="", choices=_ROLES, help="of an API token (default: viewer)")
    create.add_argument("--label", default="", help="what it is for")
    create.add_argument("--expires-in-days", type=_days, metavar="N", help="default: never")
    create.add_argument("--laptop-limit", type=int, metavar="N", help="of an enrolment token (default: none)")
    create.add_argument("--group", metavar="NAME", help="the group that its laptops join, made if it is new")
    create.set_defaults(run="console.commands.administration:create_token")


def _port(text: str) -> int:
    return _whole_number(text, highest=65535)


def _days(text: str) -> int:
    return _whole_number(text, highest=3650)


def _whole_number(text: str, highest: int) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= highest):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to {highest}")
    return int(text)
