"""Which parts of a disk a scan may enter, and what a report calls them."""

from __future__ import annotations

import os
from pathlib import Path

from scanner.files.syntax import UnreadableError
from scanner.target import ScanTarget

# macOS asks the user before a program may look into these.
_PROTECTED = (
    *("~/Desktop", "~/Documents", "~/Downloads", "/Volumes"),
    *(f"~/Library/{name}" for name in ("CloudStorage", "Containers", "Group Containers", "Mobile Documents")),
)
# No system opens a longer one, and resolving it takes quadratic time.
_LONGEST_PATH = 32_767


class ScanBounds:
    """The folders that a scan may enter, less those that are excluded or behind a privacy prompt."""

    def __init__(self, laptop: ScanTarget) -> None:
        self.home = real(laptop.home) if laptop.home else None
        self.root = real(laptop.root) if laptop.root else None
        self.included = self._folders(laptop.included)
        asked_for = [*map(real, laptop.projects), *self.included]
        self._bounds = _prefixes([self.home, *asked_for] if self.home else asked_for)
        self._unbounded = self.root is not None and not laptop.confined
        self._home, self._root = (_prefix(folder) if folder else None for folder in (self.home, self.root))
        self._repository = _prefix(real(laptop.repository)) if laptop.repository else None
        excluded = self._folders(laptop.excluded)
        guarded = laptop.os == "macos" and not laptop.protected_folders
        protected = self._folders(_PROTECTED if guarded and laptop.home else ())
        # The default disks of macOS and Windows ignore case, and Linux can mount such a disk.
        self._spell = _folded if laptop.os != "linux" or any(map(_answers_in_any_case, excluded)) else str
        self._excluded, self._protected, self._asked_for = (
            tuple(map(self._spell, _prefixes(folders))) for folders in (excluded, protected, asked_for)
        )
        there = (*(each for folder in excluded for each in self._as_on_disk(folder)), *protected)
        self.left_out = tuple(sorted({self.label(each) for each in there if os.path.lexists(each)}))

    def label(self, path: Path | str) -> str:
        """Write a path as a report names it."""
        text = _prefix(path)
        if self._repository and text.startswith(self._repository):
            text = "./" + text[len(self._repository) :]
        elif self._home and text.startswith(self._home):
            text = "~/" + text[len(self._home) :]
        elif self._root and self.root and self.root.name and text.startswith(self._root):
            text = "/" + text[len(self._root) :]
        return text.replace(os.sep, "/")[:-1] or "/"

    def excludes(self, path: Path | str) -> bool:
        return bool(self._excluded) and self._spell(_prefix(path)).startswith(self._excluded)

    def protects(self, path: Path | str) -> bool:
        text = self._spell(_prefix(path))
        return text.startswith(self._protected) and not text.startswith(self._asked_for)

    def leaves_out(self, path: Path | str) -> bool:
        return self.excludes(path) or self.protects(path)

    def holds(self, real_path: Path | str) -> bool:
        return self._unbounded or _prefix(real_path).startswith(self._bounds)

    def admit(self, system_path: Path) -> None:
        """Let the scan into a system path that a client's row names, and so no user chose."""
        if not self.holds(system_path):
            self._bounds += (_prefix(system_path),)

    def follow(self, path: Path) -> Path:
        """Return where a path really leads, or raise UnreadableError if the scan may not go there."""
        target = real(path)
        if self.leaves_out(target):
            raise UnreadableError("link_outside", "It is a link into a folder that the scan stays out of.")
        if not self.holds(target):
            raise UnreadableError("link_outside", "It is a link that leads out of the scanned folders.")
        return target

    def _as_on_disk(self, folder: Path) -> list[Path]:
        """Spell a folder as the disk does, and so as the paths of tools that were once found there."""
        if self._spell is str or folder in (self.home, folder.parent):
            return [folder]
        found = []
        for parent in self._as_on_disk(folder.parent):
            names = [] if self.protects(parent) else _names_in(parent)
            alike = [parent / name for name in names if _folded(name) == _folded(folder.name)]
            found += alike or [parent / folder.name]
        return found

    def _folders(self, written: tuple[str, ...]) -> list[Path]:
        folders = (self._folder(each) for each in written)
        return [folder for folder in folders if folder]

    def _folder(self, written: str) -> Path | None:
        anchor, _, rest = written.replace("\\", "/").partition("/")
        if anchor == "~":
            return self.home and self.home / rest
        if written in _PROTECTED:
            return self.root and self.root / rest
        return real(Path(written))


def real(path: Path) -> Path:
    """Resolve a path's links. Unlike `Path.resolve`, this does not raise on a loop of them."""
    return path if len(str(path)) > _LONGEST_PATH else Path(os.path.realpath(path))


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    from unicodedata import normalize

    return normalize("NFD", text).casefold()  # macOS also ignores how an accent is stored


def _answers_in_any_case(folder: Path) -> bool:
    other = folder.parent / folder.name.swapcase()
    try:
        return other != folder and os.path.samestat(os.lstat(folder), os.lstat(other))
    except (OSError, ValueError):
        return False


def _names_in(folder: Path) -> list[str]:
    try:
        return [each.name for each in folder.iterdir()]
    except (OSError, ValueError):
        return []


def _prefix(path: Path | str) -> str:
    """Write a path as text with a closing separator. Comparing those is many times quicker than `is_relative_to`."""
    return str(path).rstrip(os.sep) + os.sep


def _prefixes(folders: list[Path]) -> tuple[str, ...]:
    return tuple(map(_prefix, folders))
