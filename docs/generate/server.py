"""The pages on running Fleetlens: commands, settings, limits and event types."""

import argparse
import ast
import re
import tomllib
from collections.abc import Iterable
from datetime import timedelta
from importlib import import_module

import console.cli
import scanner.cli
from console.web.limits import Rate
from docs.generate.comments import ROOT, assigned_name, documented, modules
from docs.generate.markdown import code, section, table
from tenants.events import EventType

_COMMANDS = """\
# Commands

`fleetlens` runs and administers the server, and `fleetlens-scan` is the [scanner](../laptops/rollout.md). In a
checkout, both are in `.venv/bin`. A new password or token is printed alone on standard output.
"""
_SETTINGS = """\
# Settings

The server reads these environment variables, and needs none of them to start.
[Deploy the server](../running/deployment.md) shows them in use.
"""
_LIMITS = """\
# Limits

The sizes, counts and times that are built into Fleetlens. Those of a report also bind the server.
"""
_EVENTS = """\
# Event types

Every type of event in the [event feed](../integrating/alerts.md#the-event-feed). **What changed** marks those that
every member sees on that page.
"""
_VARIABLE = re.compile(r"'([A-Z]+_[A-Z_]+)'")


def _commands() -> Iterable[str]:
    yield _COMMANDS
    yield from _command(console.cli.build_parser())
    yield from _command(scanner.cli.build_parser())


def _command(parser: argparse.ArgumentParser, summary: str = "") -> Iterable[str]:
    """Describe a command or, if it has subcommands, each of those. argparse has no public way to list arguments."""
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for choice in action._choices_actions:
                yield from _command(action.choices[choice.dest], choice.help or "")
            return
    yield from (f"## `{parser.prog}`", "", parser.description or _sentence(summary), "")
    arguments = [action for action in parser._actions if action.dest != "help"]
    if arguments:
        yield from table(("Argument", "Meaning"), ((f"`{_usage(each)}`", _meaning(each)) for each in arguments))
    for group in parser._action_groups:
        if group.description:
            flags = code(action.option_strings[-1] for action in group._group_actions)
            yield f"{flags}: {group.description}\n"


def _usage(action: argparse.Action) -> str:
    value = "|".join(action.choices) if action.choices else str(action.metavar or action.dest.upper())
    return " ".join([*action.option_strings[-1:], *([] if action.nargs == 0 else [value])])


def _meaning(action: argparse.Action) -> str:
    parts = [(action.help or "") % vars(action), "required" if action.required and action.option_strings else ""]
    return " ".join(_sentence(part) for part in parts if part)


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


def _settings() -> Iterable[str]:
    yield _SETTINGS
    rows = (
        (f"`{variable[1]}`", text)
        for _, source in modules("console/settings")
        for statement, text in documented(source)
        if (variable := _VARIABLE.search(ast.unparse(statement)))
    )
    yield from table(("Variable", "Meaning"), sorted(rows))


def _limits() -> Iterable[str]:
    yield _LIMITS
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    server = (row for package in packages if package != "scanner" for row in _limits_in(package))
    yield from section("The server", ("What", "Limit"), server)
    yield from section("The scanner", ("What", "Limit"), _limits_in("scanner"))


def _limits_in(package: str) -> Iterable[tuple[str, str]]:
    """Yield the comment and the value of each documented constant that is not read from the environment."""
    for module, source in modules(package):
        for statement, text in documented(source):
            name = assigned_name(statement)
            if name.isupper() and statement.col_offset == 0 and not _VARIABLE.search(ast.unparse(statement)):
                yield text, _quantity(name, getattr(import_module(module), name))


def _quantity(name: str, value: object) -> str:
    """Write a constant's value in the unit that its type or its name implies."""
    match value:
        case Rate(caller, per_minute):
            return f"{caller}: {per_minute:,} a minute"
        case dict():
            return ". ".join(_quantity(name, each) for each in value.values())
        case list() | tuple():
            return ", ".join(_quantity(name, each) for each in value)
        case timedelta():
            return _duration(value.total_seconds())
        case int() | float() if "SECONDS" in name:
            return _duration(value)
        case int() if "BYTES" in name or "MEMORY" in name:
            return f"{value / 2**20:g} MiB" if value >= 2**20 else f"{value / 2**10:g} KiB"
    return f"{value:,}"


def _duration(seconds: float) -> str:
    units = {"day": 86_400, "hour": 3_600, "minute": 60}
    unit = next((unit for unit, length in units.items() if seconds % length == 0), "second")
    count = seconds / units.get(unit, 1)
    return f"{count:g} {unit}{'' if count == 1 else 's'}"


def _events() -> Iterable[str]:
    yield _EVENTS
    rows = (
        (f"`{each.value}`", each.label, "yes" if each.in_feed else "", each.alert_rule.when if each.alert_rule else "")
        for each in EventType
    )
    yield from table(("Type", "Meaning", "What changed", "Can alert when"), rows)


PAGES = {"commands.md": _commands, "settings.md": _settings, "limits.md": _limits, "events.md": _events}
