"""Finds projects: those that clients list, and those that a bounded walk of the home comes across."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from scanner.clients.row import ConfigFile
from scanner.files.disk import Disk, real
from scanner.files.document import Node

MAX_DEPTH = 4
MAX_FOLDERS = 100_000

# Hidden folders are skipped too. They hold the caches and the clients' clones of plugin marketplaces.
_SKIPPED = frozenset(
    {"node_modules", "bower_components", "site-packages", "__pycache__", "venv", "vendor", "Pods", "marketplaces"}
)
_SKIPPED_IN_HOME = frozenset(
    {
        *("Library", "Applications", "Movies", "Music", "Pictures", "Videos", "AppData", "snap", "scoop", "go/pkg"),
        *("anaconda3", "miniconda3", "miniforge3"),
        # Windows keeps these as junctions that nobody may list.
        *("Application Data", "Cookies", "Local Settings", "My Documents", "NetHood", "PrintHood", "Recent"),
        *("SendTo", "Start Menu", "Templates", "Documents/My Music", "Documents/My Pictures", "Documents/My Videos"),
    }
)
# An editor's other addresses are of folders on other machines, or in containers.
_ON_THIS_LAPTOP = re.compile(
    r"(?:file:(?://|(?P<share>//[^/]+))|vscode-remote://wsl\+(?P<distribution>[^/]+))"
    r"(?=/)(?:/(?=[A-Za-z]:))?(?P<path>.*)"
)


def listed_projects(row: ConfigFile, root: Node, disk: Disk) -> Iterator[tuple[str, Node]]:
    """Each project's path as the file writes it, and what the file says of it."""
    listing = None if row.projects is None else root.find(*filter(None, row.projects.split(".")))
    if listing is None:
        return
    if isinstance(listing.value, dict):
        yield from ((section.name, section) for section in listing.children())
    elif address := _ON_THIS_LAPTOP.match(unquote(listing.text)):
        share = f"//wsl.localhost/{address['distribution']}" if address["distribution"] else address["share"]
        yield (share or "") + address["path"], listing
    elif listing.value and not isinstance(listing.value, str):
        disk.note("unexpected_shape", root.document.path, f"`{row.projects}` is not a map of projects.", listing.line)


def walk_for_projects(disk: Disk, markers: frozenset[str]) -> Iterator[Path]:
    """Level by level, so that a walk that is cut short has seen the likeliest places."""
    if disk.home is None:
        return
    pending = deque([(disk.home, 0)])
    visited = {disk.home, *(disk.home / name for name in _SKIPPED_IN_HOME)}
    for _ in range(MAX_FOLDERS):
        folder, depth = pending.popleft()
        entries = disk.entries(folder)
        if any(entry.name in markers for entry in entries):
            yield folder
        for child in _subfolders(disk, entries) if depth < MAX_DEPTH else ():
            if child not in visited:
                visited.add(child)
                pending.append((child, depth + 1))
        if not pending:
            return
    disk.note("walk_limit", "~", f"The search for projects stopped after {MAX_FOLDERS:,} folders.")


def _subfolders(disk: Disk, entries: list[os.DirEntry[str]]) -> Iterator[Path]:
    for entry in sorted(filter(_is_worth_entering, entries), key=lambda entry: entry.name):
        if not entry.is_symlink():
            yield Path(entry.path)
        elif disk.may_read(target := real(Path(entry.path))) and not (disk.home and disk.home.is_relative_to(target)):
            yield target


def _is_worth_entering(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir() and not entry.name.startswith(".") and entry.name not in _SKIPPED
    except OSError:  # a loop of links
        return False
