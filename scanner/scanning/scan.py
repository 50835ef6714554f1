"""One scan, from a target to its report."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from scanner.checkin.state import ScannerState
from scanner.clients import CLIENTS
from scanner.host.device import describe_device
from scanner.host.own_files import with_managed_edits
from scanner.origins.limit import within_limit
from scanner.report import Report, without_excerpts
from scanner.scanning.home import scan_home
from scanner.target import ScanTarget


def scan(laptop: ScanTarget) -> Report:
    """Scan one home, some projects, or every home on the laptop."""
    laptop = with_managed_edits(laptop)
    if laptop.all_users and laptop.root:
        from scanner.scanning.all_users import scan_all_users  # only now: it needs modules that one home does not

        return scan_all_users(laptop, laptop.root)
    if laptop.root and _has_managed_settings(laptop.root):
        from scanner.enforcement.guardrails.in_force import with_guardrails  # only now: it brings all of enforcement

        laptop = with_guardrails(laptop)
    return scan_home(laptop)


def outgoing_report(laptop: ScanTarget, state: ScannerState | None) -> Report:
    """Scan for the console. What is printed and what is sent both come from here, through `fit_to_limits`."""
    laptop = replace(laptop, fingerprint_key=state.fingerprint_key) if state else laptop
    report = replace(scan(laptop), device=describe_device(laptop))
    if state is None:
        return report
    return within_limit(report if state.excerpts else without_excerpts(report), state.repository_owners)


def _has_managed_settings(root: Path) -> bool:
    """Tell whether any client has its system folder."""
    paths = (path for client in CLIENTS for file in client.files if file.settings for path in file.paths)
    return any(os.path.lexists((root / path[1:]).parent) for path in paths if path.startswith("/"))
