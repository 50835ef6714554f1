"""The packages that a tool runs: those in its facts, and any others that its command names."""

import shlex
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from knowledge.packages import package_key, releases_of
from scanner.finders.agent_tools.command_lines import started_by
from scanner.finders.servers.entry import MAX_COMMAND_LENGTH
from scanner.normalise.paths import Paths

_ANY_HOME = Paths(None)


class Use(NamedTuple):
    """That a tool runs a package."""

    package: str
    # Empty when nothing tells. If it is not pinned, the copy that was last seen in the laptop's cache.
    version: str
    pinned: bool


def uses_of(identity: str, facts: Mapping[str, Any]) -> list[Use]:
    """The command is read here, and not on the laptop, so that the answer is the same for every scanner's reports."""
    reported = [
        Use(package, version, pinned=bool(version) and facts.get("pinned") is not False)
        for package, version in releases_of(identity, facts)
    ]
    versioned = [use for use in reported if use.version]
    named = [use for use in _named_in(_command_line(facts)) if use.pinned or not _is_among(use, versioned)]
    return list(dict.fromkeys([*(use for use in reported if use.version or not _is_among(use, named)), *named]))


def _is_among(use: Use, others: list[Use]) -> bool:
    return any(other.package == use.package for other in others)


def _command_line(facts: Mapping[str, Any]) -> str:
    """A server has a program and its arguments, where a hook has a whole line."""
    command: str = facts.get("command", "")
    return (shlex.join([command, *facts.get("args", ())]) if "transport" in facts else command)[:MAX_COMMAND_LENGTH]


@lru_cache(maxsize=256)
def _named_in(line: str) -> tuple[Use, ...]:
    return tuple(
        Use(key, package.version if package.pinned else "", package.pinned)
        for started in started_by(line, _ANY_HOME)
        for package in started.launch.packages
        if (key := package_key(package.ecosystem, package.name))
    )
