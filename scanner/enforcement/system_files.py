"""Files beneath the root, read and replaced only along paths that no ordinary user can change."""

from __future__ import annotations

import os
import stat
import sys
from pathlib import Path

_MAX_BYTES = 16 * 1024 * 1024
_OTHERS_WRITE = stat.S_IWGRP | stat.S_IWOTH
# Root's group, and the administrators of macOS.
_ADMINISTRATORS = (0, 80) if sys.platform == "darwin" else (0,)
# Windows keeps these in access lists, which are not read.
_HAS_MODES = sys.platform != "win32"


class LeftAloneError(Exception):
    """Why a file cannot be used, as a clause."""


def cause_of(error: Exception) -> str:
    return (error.strerror or "it cannot be used").lower() if isinstance(error, OSError) else str(error)


def read_regular(path: Path) -> bytes | None:
    """Read an ordinary file, or return None if it is not there. It follows no link, and waits on no pipe."""
    try:
        status = path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    if not stat.S_ISREG(status.st_mode) or status.st_size > _MAX_BYTES:
        raise LeftAloneError("it is a link, or not an ordinary file of settings")
    flags = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
    with os.fdopen(os.open(path, os.O_RDONLY | flags), "rb") as stream:
        return stream.read(_MAX_BYTES)


def _leads_straight_to(link: Path, target: Path) -> bool:
    """Tell whether a link leads to its target directly, and not through more links, which may be anyone's."""
    return not target.is_symlink() and target == Path(os.path.normpath(link.parent.resolve() / link.readlink()))


class SystemFiles:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._owners = (0, self.root.stat().st_uid)

    def exists(self, name: str) -> bool:
        return os.path.lexists(self.root / name)

    def read(self, name: str) -> str | None:
        content = read_regular(self.path(name))
        try:
            return None if content is None else content.decode()
        except UnicodeDecodeError:
            raise LeftAloneError("it is not UTF-8 text") from None

    def path(self, name: str) -> Path:
        """Return a file's path, once each folder on the way has been found to be the administrator's alone."""
        self._check(self.root / name)
        return self.root / name

    def flaw(self, name: str) -> str:
        """Say why a client would reject or miss a file, or return "" if it is sound or not there."""
        if not (_HAS_MODES and self.exists(name)):
            return ""
        path = self.root / name
        status, folders = path.lstat(), [folder.stat().st_mode for folder in self._folders_above(path)]
        if status.st_uid not in self._owners:
            return "it is not root's"
        if (status.st_mode | folders[-1]) & _OTHERS_WRITE:
            return "others than root may write it or its folder"
        is_open = status.st_mode & stat.S_IROTH and all(mode & stat.S_IXOTH for mode in folders)
        return "" if is_open else "users may not read it"

    def is_altered(self, name: str) -> bool:
        """Tell whether a file of our own has another mode or owner than we gave it."""
        status = (self.root / name).lstat() if _HAS_MODES and self.exists(name) else None
        return status is not None and (stat.S_IMODE(status.st_mode) != 0o644 or status.st_uid not in self._owners)

    def missing_folders(self, name: str) -> list[str]:
        above = self._folders_above(self.path(name))
        return [folder.relative_to(self.root).as_posix() for folder in above if not folder.exists()]

    def make_folders(self, name: str) -> None:
        for folder in self.missing_folders(name):
            try:
                (self.root / folder).mkdir(0o755)
            except FileExistsError:
                # Another run has made it. `exist_ok` would raise if that run has removed it again.
                if (self.root / folder).is_symlink():
                    raise
            self._check(self.root / name)
            (self.root / folder).chmod(0o755)

    def staged(self, name: str) -> str:
        folder, _, file = name.rpartition("/")
        return f"{folder}/.{file}.fleetlens.tmp"

    def stage(self, name: str, text: str, *, mode: int = 0o644, as_before: bool = False) -> None:
        """Write a file's next content beside it. `as_before` keeps the file's mode and owner."""
        self.remove(self.staged(name))
        path = self.path(self.staged(name))
        before = self.path(name).lstat() if as_before and self.exists(name) else None
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
        with os.fdopen(os.open(path, flags, 0o600), "wb") as stream:
            stream.write(text.encode())
            stream.flush()
            if sys.platform != "win32":
                if before:
                    os.fchown(stream.fileno(), before.st_uid, before.st_gid)
                os.fchmod(stream.fileno(), stat.S_IMODE(before.st_mode) if before else mode)
            os.fsync(stream.fileno())

    def commit(self, name: str) -> None:
        self.path(self.staged(name)).replace(self.path(name))

    def remove(self, name: str) -> None:
        if self.exists(name):
            self.path(name).unlink()

    def _folders_above(self, path: Path) -> list[Path]:
        return [folder for folder in reversed(path.parents) if self.root in folder.parents]

    def _check(self, path: Path) -> None:
        for folder in self._folders_above(path):
            if not os.path.lexists(folder):
                return
            shown = "/" + folder.relative_to(self.root).as_posix()
            status, target = folder.lstat(), Path(os.path.realpath(folder))
            if stat.S_ISLNK(status.st_mode) or (sys.platform == "win32" and status.st_reparse_tag):
                # Root's own links are common: on macOS, /etc is one.
                is_roots = _HAS_MODES and status.st_uid in self._owners and self.root in target.parents
                if not (is_roots and _leads_straight_to(folder, target)):
                    raise LeftAloneError(f"{shown} is a link that cannot be trusted")
                self._check(target / path.name)
            elif _HAS_MODES and not self._is_closed(status):
                raise LeftAloneError(f"others than root may write in {shown}")

    def _is_closed(self, folder: os.stat_result) -> bool:
        writers = stat.S_IWOTH if folder.st_gid in _ADMINISTRATORS else _OTHERS_WRITE
        return folder.st_uid in self._owners and not folder.st_mode & writers
