"""The folders that agents work in: those that clients list, and those that a bounded search of the home finds."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from scanner.clients.row import ConfigFile
from scanner.files.disk import Disk, exists, is_folder
from scanner.files.document import Document, Node
from scanner.files.places import Places

# An editor's other addresses are of folders on other machines, or in containers.
_ON_THIS_LAPTOP = re.compile(
    r"(?:file:(?://|(?P<share>//[^/]+))|vscode-remote://wsl\+(?P<distribution>[^/]+))"
    r"(?=/)(?:/(?=[A-Za-z]:))?(?P<path>.*)"
)

#: Levels below a home or an `--include` folder that are searched for projects.
MAX_DEPTH = 4
#: Folders searched for projects.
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


class Project(NamedTuple):
    folder: Path
    label: str
    # The lists that led to it, if nothing else did.
    found_through: tuple[Document, ...]


class Projects:
    """A laptop's projects, indexed by the names at their top, so that a pattern is tried only where it can match."""

    def __init__(self, disk: Disk, folders: Mapping[Path, tuple[Document, ...]]) -> None:
        projects = [Project(folder, disk.label(folder), lists) for folder, lists in sorted(folders.items())]
        self.by_label: dict[str | None, Project] = {project.label: project for project in projects}
        self._by_marker: dict[str, list[Project]] = {}
        for project in projects:
            # In lower case, since most laptops' disks ignore it.
            names = {entry.name.lower() for entry in disk.listing(project.folder)}
            for marker in names | {"*." + name.rpartition(".")[2] for name in names}:
                self._by_marker.setdefault(marker, []).append(project)

    def matching(self, pattern: str, places: Places) -> Iterator[tuple[Path, Project | None]]:
        """Yield a pattern's paths: in each project if it starts with `./`, else in the home or the system."""
        for project in self.with_marker_of(pattern) if pattern.startswith("./") else [None]:
            for path in places.matching(pattern, project.folder if project else None):
                yield path, project

    def with_marker_of(self, pattern: str) -> list[Project]:
        return self._by_marker.get(marker_of(pattern).lower(), [])


def marker_of(pattern: str) -> str:
    """Return the first part of a project's pattern: a name, or `*.` and an ending."""
    return pattern.split("/")[1]


def listed_projects(row: ConfigFile, root: Node, disk: Disk) -> Iterator[tuple[str, Node]]:
    """Yield each project that a file lists: its path as written, and what the file says of it."""
    for listing in () if row.projects is None else root.select(*filter(None, row.projects.split("."))):
        if isinstance(listing.value, dict):
            yield from ((section.name, section) for section in listing.children())
        elif listing.value and not all(isinstance(each.value, str) for each in listing.children() or [listing]):
            message = f"`{row.projects}` is not a map of projects."
            disk.note("unexpected_shape", root.document.path, message, listing.line)
        else:
            yield from ((_folder_at(address.text), address) for address in listing.leaves())


def _folder_at(written: str) -> str:
    """Turn an editor's address into a path, and a workspace file into its folder. A path stays as it is."""
    address = _ON_THIS_LAPTOP.match(unquote(written))
    if address is None:
        return written
    share = f"//wsl.localhost/{address['distribution']}" if address["distribution"] else address["share"]
    path = (share or "") + address["path"]
    return path.rpartition("/")[0] if path.endswith(".code-workspace") else path


def walk_for_projects(disk: Disk, markers: Iterable[str]) -> Iterator[Path]:
    """Search the home for folders that hold a marker: a name, or `*` and an ending.

    It goes level by level, so that a walk that is cut short has seen the likeliest places. Paths stay text here: this
    loop sees every file that the user has.
    """
    names = frozenset(markers)
    endings = tuple(name[1:] for name in names if name.startswith("*"))
    home = disk.bounds.home
    starts = [str(folder) for folder in (home, *disk.bounds.included) if folder]
    pending = deque((start, 0) for start in starts)
    visited = {*starts, *(str(home / name) for name in _SKIPPED_IN_HOME if home)}
    for _ in range(MAX_FOLDERS):
        if not pending:
            return
        folder, depth = pending.popleft()
        entries = disk.listing(folder, searching=True)
        if any(entry.name in names or entry.name.endswith(endings) for entry in entries):
            if _is_offered_plugin(Path(folder), disk):
                continue
            yield Path(folder)
        for child in _subfolders(disk, entries) if depth < MAX_DEPTH else ():
            if child not in visited and not disk.bounds.leaves_out(child):
                visited.add(child)
                pending.append((child, depth + 1))
    for start in starts if pending else ():
        disk.note("walk_limit", disk.label(start), f"The search for projects stopped after {MAX_FOLDERS:,} folders.")


def _is_offered_plugin(folder: Path, disk: Disk) -> bool:
    """Tell whether a folder is a plugin in a marketplace's clone, where each has the files of a project."""
    above = (parent / ".claude-plugin/marketplace.json" for parent in folder.parents if disk.bounds.holds(parent))
    return bool(exists(folder / ".claude-plugin")) and any(map(exists, above))


def _subfolders(disk: Disk, entries: list[os.DirEntry[str]]) -> Iterator[str]:
    home = disk.bounds.home
    folders = (entry for entry in entries if is_folder(entry) and entry.name[0] != "." and entry.name not in _SKIPPED)
    for entry in sorted(folders, key=lambda entry: entry.name):
        if not entry.is_symlink():
            yield entry.path
        elif disk.bounds.holds(target := os.path.realpath(entry.path)) and not (home and home.is_relative_to(target)):
            yield target
