"""Scans a project that is checked alone: named from its own top, and with every package beneath it."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from scanner.clients import CLIENTS
from scanner.discovery.projects import marker_of
from scanner.files.bounds import real
from scanner.files.disk import Disk, exists, is_folder
from scanner.report import Report
from scanner.scanning.sanitise import sanitise_problem
from scanner.scanning.scan import scan
from scanner.target import ScanTarget

_MARKERS = {marker_of(place).lower() for client in CLIENTS for place in client.places if place.startswith("./")}
_DEPENDENCIES = ("node_modules", "site-packages")
_GIT_SECONDS = 60


def scan_repository(laptop: ScanTarget, *, as_committed: bool) -> Report:
    """Scan a project and the projects beneath it.

    `as_committed` leaves out what git ignores, so that one person's own settings are no part of a baseline.
    """
    top = real(laptop.projects[0])
    laptop = replace(laptop, repository=top)
    ignored = _ignored_by_git(top) if as_committed else None
    disk = Disk(laptop)
    projects = tuple(_projects(top, disk, ignored))
    private = [str(path) for path in ignored or () if _is_a_clients(path, top)]
    report = scan(replace(laptop, projects=projects, excluded=(*laptop.excluded, *private)))
    reported = {problem.path for problem in report.problems}
    more = (problem for problem in map(sanitise_problem, disk.problems) if problem.path not in reported)
    return replace(report, problems=(*report.problems, *more))


def _projects(top: Path, disk: Disk, ignored: set[Path] | None) -> Iterator[Path]:
    """Yield the folders that hold a client's files, at any depth: a change could put a file just below a limit."""
    pending = [top]
    while pending:
        folder = pending.pop()
        entries = disk.listing(folder)
        names = [entry.name for entry in entries]
        if folder != top and ignored is not None and ".git" in names:
            continue  # a submodule or a work tree, which only some checkouts have
        if folder == top or (any(map(_is_marker, names)) and not _is_marker(folder.name)):
            yield folder
        for entry in (entry for entry in entries if entry.is_symlink() or is_folder(entry)):
            child = Path(entry)
            is_foreign = child.name in _DEPENDENCIES if ignored is None else child in ignored
            if is_foreign or child.name == ".git" or disk.bounds.leaves_out(child):
                continue
            if not entry.is_symlink():
                pending.append(child)
            elif _is_a_clients(child, top) and not exists(real(child)):
                disk.note("unreadable", disk.label(child), "It is a link to something that this checkout lacks.")


def _is_a_clients(path: Path, top: Path) -> bool:
    return any(map(_is_marker, path.relative_to(top).parts))


def _is_marker(name: str) -> bool:
    name = name.lower()
    return name in _MARKERS or f"*.{name.rpartition('.')[2]}" in _MARKERS


def _ignored_by_git(top: Path) -> set[Path] | None:
    """Return the untracked paths that git ignores, or None if git cannot tell, and then everything is read."""
    git = shutil.which("git")
    # Windows looks for a program in the working folder first.
    if not git or real(Path(git)).is_relative_to(top) or not os.path.lexists(top / ".git"):
        return None
    listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    # A repository's settings can name any program as its monitor, and a hook's variables another repository.
    command = (git, "-C", top, "-c", "core.fsmonitor=", *listing)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        names = subprocess.run(command, env=environment, capture_output=True, check=True, timeout=_GIT_SECONDS).stdout
    except (OSError, subprocess.SubprocessError):
        return None
    return {top / os.fsdecode(name) for name in names.split(b"\0") if name}
