"""Turns the paths of a client's row, and those that its files name, into paths on the disk being read."""

from __future__ import annotations

import os
import re
from fnmatch import fnmatchcase
from functools import cache
from itertools import takewhile
from pathlib import Path

from scanner.files.bounds import real
from scanner.files.disk import Disk, exists, may_be_folder
from scanner.normalise.paths import Paths
from scanner.target import ScanTarget

#: Levels searched beneath one of a client's folders.
MAX_TREE_DEPTH = 8
#: Folders searched beneath one of a client's folders.
MAX_TREE_FOLDERS = 2000

_APP_FOLDERS = {
    "APP": {
        "linux": ("~/.config", "$XDG_CONFIG_HOME"),
        "macos": ("~/Library/Application Support",),
        "windows": ("~/AppData/Roaming", "$APPDATA"),
    },
    "LOCAL": {
        "linux": ("~/.local/share", "$XDG_DATA_HOME"),
        "macos": ("~/Library/Application Support",),
        "windows": ("~/AppData/Local", "$LOCALAPPDATA"),
    },
}
_NETWORK_SHARE = re.compile(r"[\\/]{2}")
_NEVER_CONTENT = (".git", "node_modules", "__pycache__")


class Places:
    def __init__(self, laptop: ScanTarget, disk: Disk, paths: Paths) -> None:
        self._laptop = laptop
        self._disk = disk
        self._bounds = disk.bounds
        self._paths = paths
        # Hundreds of patterns start alike, and nearly all of them lead nowhere.
        self._step = cache(self._children)
        self._entries = cache(disk.entries)
        self._closed_above: dict[Path, Path] = {}

    def matching(self, pattern: str, folder: Path | None = None, *, unseen: bool = False) -> list[Path]:
        """Return the paths that exist for a pattern.

        A pattern starts with `~`, `APP` (settings), `LOCAL` (data), `$VARIABLE`, `/` (the system) or `.` (`folder`). A
        part may hold `*`, or be `**` for a folder and all beneath it.

        A closed folder on the way is a problem or, with `unseen`, taken to hold the path.
        """
        anchor, _, rest = pattern.partition("/")
        if anchor in _APP_FOLDERS:
            starts = _APP_FOLDERS[anchor][self._laptop.os]
            found = [path for start in starts for path in self.matching(f"{start}/{rest}", unseen=unseen)]
            return list(dict.fromkeys(found))
        start = self._anchor(anchor, folder)
        found = [start] if start else []
        if start and not anchor and self._laptop.confined:
            self._bounds.admit(start.joinpath(*takewhile(lambda part: "*" not in part, rest.split("/"))))
        for part in filter(None, rest.split("/")):
            if not found:
                break
            found = [child for parent in found for child in self._step(parent, part)]
            if not anchor:
                found = [path for path in found if not self.is_left_to_root(path)]
        for closed in () if unseen else {self._closed_above[path] for path in found if path in self._closed_above}:
            self._disk.note("unreadable", self._disk.label(closed), "The folder cannot be entered.")
        return [path for path in found if unseen or path not in self._closed_above]

    def is_left_to_root(self, system_path: Path) -> bool:
        """Tell whether a path is closed to this user and their agents, while root's own scan reads it."""
        return self._laptop.root_is_scanned and not any(os.access(system_path, mode) for mode in (os.R_OK, os.X_OK))

    def on_disk(self, written: str, what: str = "listed project") -> Path | None:
        """Find a folder that a client's file names, if it is within bounds."""
        written = written.replace("\\\\?\\UNC\\", "//").removeprefix("\\\\?\\")  # Windows' long forms
        if "\0" in written or not self._paths.is_path(written) or written.startswith("."):
            return None
        if _NETWORK_SHARE.match(written):  # opening it may hang, and would send it the user's login
            self._pass_over(written, f"This {what} is on a network share or in WSL")
            return None
        portable = self._paths.resolve(written, ".")
        in_home = self._bounds.home / portable[2:] if self._bounds.home and portable.startswith("~") else None
        for candidate in filter(None, (self._under_root(written), in_home)):
            if may_be_folder(candidate) and self._bounds.holds(folder := real(candidate)):
                if self._bounds.protects(folder) and not self._bounds.excludes(folder):
                    message = f"This {what} is behind a macOS privacy prompt. It is read with --protected-folders."
                    self._disk.note("folder_not_read", self._disk.label(folder), message)
                return None if self._bounds.leaves_out(folder) else folder
        if self._laptop.confined and (outside := self._under_root(written)) and may_be_folder(outside):
            self._pass_over(portable, f"This {what} is outside a home that is read with more than its owner's rights")
        elif re.match(r"[D-Z]:", portable) and self._bounds.root and self._bounds.root.name:
            self._pass_over(portable, f"This {what} is on another drive than the scanned root")
        return None

    def _pass_over(self, folder: str, reason: str) -> None:
        """Report a folder as unread, unless only one home is scanned: that makes no claim about the rest."""
        if self._bounds.root:
            self._disk.note("folder_not_read", folder.replace("\\", "/"), f"{reason}, so its files were not read.")

    def _anchor(self, anchor: str, folder: Path | None) -> Path | None:
        if anchor.startswith("$"):
            value = self._laptop.environment.get(anchor[1:])
            return real(Path(value)) if value else None
        return self._bounds.home if anchor == "~" else folder if anchor == "." else self._bounds.root

    def _children(self, folder: Path, part: str) -> list[Path]:
        if part == "**":
            return self._tree(folder)
        if "*" in part:
            # macOS leaves a `._name` beside each file on a foreign disk.
            named = (each for each in self._entries(folder) if fnmatchcase(each.name, part) and each.name[:2] != "._")
            return [folder / each.name for each in named if not (each.is_symlink() and self._disk.dangles(Path(each)))]
        child = folder / part
        if self._disk.lacks(child):
            return []
        if exists(child) is None:
            self._closed_above[child] = self._closed_above.get(folder, folder)
        return [child]

    def _tree(self, top: Path) -> list[Path]:
        folders, visited = [top], {real(top)}
        for folder in folders:  # grows as it goes, level by level
            entries = [
                each for each in self._entries(folder) if may_be_folder(each) and each.name not in _NEVER_CONTENT
            ]
            if entries and (len(folder.parts) - len(top.parts) >= MAX_TREE_DEPTH or len(folders) > MAX_TREE_FOLDERS):
                limit = f"{MAX_TREE_DEPTH} levels or {MAX_TREE_FOLDERS:,} folders"
                self._disk.note("walk_limit", self._disk.label(top), f"The search beneath it stopped at {limit}.")
                break
            for child in (folder / entry.name for entry in entries):
                if (target := real(child)) not in visited and not top.is_relative_to(target):
                    visited.add(target)
                    folders.append(child)
        return folders

    def _under_root(self, written: str) -> Path | None:
        root = self._bounds.root
        if root is None:
            return None
        if not root.name:
            return Path(written) if Path(written).is_absolute() else None
        return root / re.sub(r"^([Cc]:)?/+", "", written.replace("\\", "/"))
