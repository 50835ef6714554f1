"""Python's requirements, and whether their markers can hold on a laptop."""

from __future__ import annotations

import operator
import re
from collections.abc import Mapping
from typing import NamedTuple

from scanner.discovery.installed.packages import normalised

PLATFORMS = {
    "linux": {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"},
    "macos": {"sys_platform": "darwin", "platform_system": "Darwin", "os_name": "posix"},
    "windows": {"sys_platform": "win32", "platform_system": "Windows", "os_name": "nt"},
}

_REQUIREMENT = re.compile(r"^\s*([\w.-]*)\s*(?:\[([^\]]*)\])?")
_COMPARISON = re.compile(r"""(\w+) ?([<>]=?|[=!]=) ?["']([^"']*)["']""")
_VERSION = re.compile(r"(\d{1,9}(?:\.\d{1,9}){0,2})(\.\*)?")
_OPERATORS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Requirement(NamedTuple):
    name: str
    # The first is empty, and stands for the package without any.
    extras: tuple[str, ...]
    marker: str

    @classmethod
    def of(cls, written: str) -> Requirement:
        name, extras = _REQUIREMENT.findall(written)[0]
        return cls(normalised(name), ("", *map(normalised, re.findall(r"[\w.-]+", extras))), written.partition(";")[2])


def may_hold(marker: str, known: Mapping[str, str]) -> bool:
    """Tell whether a marker can be true, given some of its variables. Ignoring its brackets only errs towards yes."""
    return any(
        all(_may_hold(clause.strip("() "), known) for clause in option.split(" and "))
        for option in marker.split(" or ")
    )


def _may_hold(clause: str, known: Mapping[str, str]) -> bool:
    comparison = _COMPARISON.fullmatch(clause)
    if not comparison or comparison[1] not in known:
        return True
    variable, sign, written = comparison.groups()
    if not variable.startswith("python_"):
        return bool(_OPERATORS[sign](known[variable], normalised(written) if variable == "extra" else written))
    if not (bound := _VERSION.fullmatch(written)):
        return True
    length = bound[1].count(".") + 1 if bound[2] else 3
    return bool(
        _OPERATORS[sign](*([*map(int, each.split(".")), 0, 0][:length] for each in (known[variable], bound[1])))
    )
