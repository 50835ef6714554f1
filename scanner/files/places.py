"""Turns the paths of a client's row, and those that its files name, into paths on the disk being read."""

from __future__ import annotations

import re
import stat
from fnmatch import fnmatchcase
from pathlib import Path

from scanner.files.disk import Disk, real
from scanner.laptop import Laptop
from scanner.paths import Paths

_APP_FOLDERS = {
    "linux": ("~/.config", "$XDG_CONFIG_HOME"),
    "macos": ("~/Library/Application Support",),
    "windows": ("~/AppData/Roaming", "$APPDATA"),
}
_NETWORK_SHARE = re.compile(r"[\\/]{2}")


class Places:
    def __init__(self, laptop: Laptop, disk: Disk, paths: Paths) -> None:
        self._laptop = laptop
        self._disk = disk
        self._paths = paths

    def matching(self, pattern: str, project: Path | None = None) -> list[Path]:
        """A pattern starts with `~`, `APP`, `$VARIABLE`, `/` (the system) or `.` (the project), and may hold `*`."""
        anchor, _, rest = pattern.partition("/")
        if anchor == "APP":
            return [path for folder in _APP_FOLDERS[self._laptop.os] for path in self.matching(f"{folder}/{rest}")]
        start = self._anchor(anchor, project)
        found = [start] if start else []
        for part in rest.split("/"):
            found = [child for folder in found for child in self._children(folder, part)]
        return found

    def on_disk(self, written: str) -> Path | None:
        """Where a folder that a client lists is, if it is within reach."""
        written = written.replace("\\\\?\\UNC\\", "//").removeprefix("\\\\?\\")  # Windows' long forms
        if "\0" in written or not self._paths.is_path(written) or written.startswith("."):
            return None
        if _NETWORK_SHARE.match(written):  # opening it may hang, and would send it the user's login
            self._pass_over(written, "a network share or in WSL")
            return None
        portable = self._paths.resolve(written, ".")
        in_home = self._disk.home / portable[2:] if self._disk.home and portable.startswith("~") else None
        for candidate in (self._under_root(written), in_home):
            if candidate and _is_folder(candidate) and self._disk.may_read(real(candidate)):
                return real(candidate)
        if re.match(r"[D-Z]:", portable) and self._disk.root and self._disk.root.name:
            self._pass_over(portable, "another drive than the scanned root")
        return None

    def _pass_over(self, folder: str, place: str) -> None:
        """A scan of one home makes no claim about what lies outside it."""
        if self._disk.root:
            message = f"This listed project is on {place}, so its files were not read."
            self._disk.note("project_not_read", folder.replace("\\", "/"), message)

    def _anchor(self, anchor: str, project: Path | None) -> Path | None:
        if anchor.startswith("$"):
            value = self._laptop.environment.get(anchor[1:])
            return real(Path(value)) if value else None
        return {"~": self._disk.home, "": self._disk.root, ".": project}[anchor]

    def _children(self, folder: Path, part: str) -> list[Path]:
        if "*" not in part:
            return [folder / part]
        if not self._disk.may_read(real(folder)):
            if folder.exists():
                self._disk.note("link_outside", self._disk.label(folder), "It lies behind a link out of the home.")
            return []
        return sorted(folder / entry.name for entry in self._disk.entries(folder) if fnmatchcase(entry.name, part))

    def _under_root(self, written: str) -> Path | None:
        root = self._disk.root
        if root is None:
            return None
        if not root.name:
            return Path(written) if Path(written).is_absolute() else None
        return root / re.sub(r"^([Cc]:)?/+", "", written.replace("\\", "/"))


def _is_folder(path: Path) -> bool:
    """A folder that is closed or does not answer counts, so that listing it is tried and the failure reported."""
    try:
        return stat.S_ISDIR(path.stat().st_mode)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return False
    except OSError:
        return True
