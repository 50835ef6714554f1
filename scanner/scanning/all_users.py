"""One report for every home on a laptop, each read with no more rights than its owner has."""

from __future__ import annotations

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from scanner.enforcement.guardrails.in_force import with_guardrails
from scanner.facts import FACTS_BY_KIND
from scanner.files.disk import MAX_SECONDS, Disk, exists, is_folder
from scanner.host.accounts import Account, accounts
from scanner.host.privileges import UnfinishedError, run_as
from scanner.report import (
    WHOLE_LAPTOP,
    CachedToolList,
    Credential,
    Dependencies,
    Dependency,
    Evidence,
    ListedParameter,
    ListedTool,
    Origin,
    Problem,
    Report,
    ScanCoverage,
    Source,
    Tool,
    to_compact_json,
)
from scanner.scanning.home import build_report, scan_home
from scanner.target import ScanTarget

# A scan stops by itself at its time limit. This is for one that is stuck inside a single call.
_SECONDS_BEFORE_ENDING_IT = MAX_SECONDS + 30


def scan_all_users(laptop: ScanTarget, root: Path) -> Report:
    disk = Disk(laptop)
    people = accounts(disk, disk.bounds.root or root, laptop.os)
    # Whose home lies in a folder that cannot be listed, nobody knows.
    unlisted = [
        replace(each, path=WHOLE_LAPTOP, user=None, message=f"{each.path}: {each.message}") for each in disk.problems
    ]
    root_user = next((each.name for each in people if each.uid == 0), None)
    reports = [_scan_account(replace(laptop, root_is_scanned=bool(root_user)), account) for account in people]
    left_out = {*disk.bounds.left_out, *(path for each in reports if each.covered for path in each.covered.left_out)}
    return build_report(
        laptop,
        _without_repeats([tool for report in reports for tool in report.tools], root_user),
        [*unlisted, *(problem for report in reports for problem in report.problems)],
        ScanCoverage(
            tuple(sorted(each.name for each in people)), tuple(FACTS_BY_KIND), tuple(sorted(left_out)), all_users=True
        ),
    )


def _without_repeats(tools: list[Tool], root_user: str | None) -> list[Tool]:
    """Drop root's copy of what is installed for the whole system, if a person has it too."""

    def key(tool: Tool) -> object:
        return tool.identity, tool.project, tool.source, tool.facts

    of_people = {key(tool) for tool in tools if tool.user != root_user and not tool.source.path.startswith("~")}
    return [tool for tool in tools if tool.user != root_user or key(tool) not in of_people]


def _scan_account(laptop: ScanTarget, account: Account) -> Report:
    theirs = replace(laptop, home=account.home, user=account.name, all_users=False, confined=account.uid is None)
    if not hasattr(os, "fork"):
        return scan_home(with_guardrails(theirs))

    def scan() -> str:
        return to_compact_json(_scan_if_unlocked(theirs, account), with_local_fields=True)

    try:
        answer = run_as(account, scan, _SECONDS_BEFORE_ENDING_IT)
    except UnfinishedError as error:
        return _unread(theirs, f"The scan of this home {error}.")
    # JSON and not a pickle: whatever the other process says stays data.
    return _report_from(json.loads(answer), laptop)


def _scan_if_unlocked(laptop: ScanTarget, account: Account) -> Report:
    """Scan a home, or report it as unread if it is encrypted: it looks empty while its owner is away."""
    if not is_folder(account.home) or exists(account.home / "Access-Your-Private-Data.desktop"):
        return _unread(laptop, "This home is locked or not mounted.")
    return scan_home(with_guardrails(laptop))


def _unread(laptop: ScanTarget, message: str) -> Report:
    return build_report(
        laptop, [], [Problem("home_not_read", WHOLE_LAPTOP, message, laptop.user)], ScanCoverage((), ())
    )


def _report_from(plain: dict[str, Any], laptop: ScanTarget) -> Report:
    problems = [Problem(**problem) for problem in plain["problems"]]
    return build_report(
        laptop, list(map(_tool_from, plain["tools"])), problems, ScanCoverage(**_fields(plain["covered"]))
    )


def _tool_from(plain: dict[str, Any]) -> Tool:
    records = {
        "source": Source(**plain["source"]),
        "facts": FACTS_BY_KIND[plain["kind"]](**_fields(plain["facts"])),
        "evidence": {fact: Evidence(**_with_origin(place)) for fact, place in plain["evidence"].items()},
        "dependencies": _dependencies_from(plain["dependencies"]) if "dependencies" in plain else None,
        "tool_lists": list(map(_tool_list_from, plain.get("tool_lists", ()))),
        "credentials": [Credential(**each) for each in plain.get("credentials", ())],
    }
    return Tool(**_fields(_with_origin(plain) | records))


def _dependencies_from(plain: dict[str, Any]) -> Dependencies:
    return replace(Dependencies(**plain), items=tuple(Dependency(**each) for each in plain.get("items", ())))


def _tool_list_from(plain: dict[str, Any]) -> CachedToolList:
    def listed(tool: dict[str, Any]) -> ListedTool:
        parameters = [ListedParameter(**each) for each in tool.get("parameters", ())]
        return ListedTool(**_fields(tool | {"parameters": parameters}))

    return replace(CachedToolList(**plain), items=tuple(map(listed, plain.get("items", ()))))


def _with_origin(plain: dict[str, Any]) -> dict[str, Any]:
    return plain | {"origin": Origin(**plain["origin"])} if "origin" in plain else plain


def _fields(plain: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in plain.items()}
