"""The one way to a laptop's files. Whatever cannot be read is noted as a problem."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable
from pathlib import Path

from scanner.files.document import Document
from scanner.files.jsonc import JsonFile
from scanner.files.syntax import Parsed, UnreadableError, decode
from scanner.files.toml import TomlFile
from scanner.laptop import Laptop
from scanner.report import Problem

MAX_FILE_BYTES = 64 * 1024 * 1024

_PARSERS: dict[str, Callable[[str], Parsed]] = {".json": JsonFile, ".toml": TomlFile}


class Disk:
    def __init__(self, laptop: Laptop) -> None:
        self.home = real(laptop.home) if laptop.home else None
        self.root = real(laptop.root) if laptop.root else None
        self.problems: list[Problem] = []
        self._user = laptop.user
        self._bounds = [real(folder) for folder in (laptop.home, *laptop.projects) if folder]
        self._documents: dict[Path, Document | None] = {}

    def label(self, path: Path) -> str:
        """The path as a report names it."""
        if self.home and path.is_relative_to(self.home):
            return Path("~", path.relative_to(self.home)).as_posix()
        if self.root and self.root.name and path.is_relative_to(self.root):
            return Path("/", path.relative_to(self.root)).as_posix()
        return path.as_posix()

    def may_read(self, real_path: Path) -> bool:
        return self.root is not None or any(real_path.is_relative_to(folder) for folder in self._bounds)

    def note(self, code: str, path: str, message: str, line: int | None = None, entry: str | None = None) -> None:
        self.problems.append(Problem(code, path, message, self._user, line, entry))

    def entries(self, folder: Path) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as entries:
                return list(entries)
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            self.note("unreadable", self.label(folder), f"The folder cannot be listed: {error.strerror}.")
            return []

    def document(self, path: Path) -> Document | None:
        """None when there is no such file."""
        if path not in self._documents:
            self._documents[path] = self._open(path)
        return self._documents[path]

    def _open(self, path: Path) -> Document | None:
        seen = True
        try:
            path.lstat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError:
            seen = False
        label, real_path = self.label(path), real(path)
        try:
            return Document(label, str(real_path), _parse(path.suffix, self._read(real_path)))
        except UnreadableError as error:
            self.note(error.code, label, str(error), error.line)
            return Document(label, str(real_path), seen=seen)

    def _read(self, real_path: Path) -> bytes:
        if not self.may_read(real_path):
            raise UnreadableError("link_outside", "It is a link that leads out of the scanned folders.")
        try:
            return _read_regular_file(real_path)
        except FileNotFoundError:
            raise UnreadableError("unreadable", "It is a link to a file that does not exist.") from None
        except OSError as error:
            raise UnreadableError("unreadable", f"It cannot be opened: {error.strerror}.") from None


def real(path: Path) -> Path:
    """Unlike `Path.resolve`, this does not raise on a loop of links."""
    return Path(os.path.realpath(path))


def _read_regular_file(path: Path) -> bytes:
    # Checked before opening, since opening a device can act on it; opened without blocking, in case it is swapped.
    _check(path.stat())
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | getattr(os, "O_NONBLOCK", 0))) as file:
        return file.read(_check(os.fstat(file.fileno())))


def _check(status: os.stat_result) -> int:
    if not stat.S_ISREG(status.st_mode):
        raise UnreadableError("not_a_file", "It is a folder, a pipe or a device, not a regular file.")
    if status.st_size > MAX_FILE_BYTES:
        raise UnreadableError("too_large", f"It is larger than {MAX_FILE_BYTES // 2**20} MiB.")
    return status.st_size


def _parse(suffix: str, content: bytes) -> Parsed:
    text = decode(content)
    if text.startswith("```"):
        raise UnreadableError("invalid_syntax", "It starts with a Markdown code fence, pasted along with the text.", 1)
    try:
        parsed = _PARSERS.get(suffix, JsonFile)(text)
    except RecursionError:
        raise UnreadableError("invalid_syntax", "Its values are nested too deeply to read.") from None
    if not isinstance(parsed.value, dict):
        raise UnreadableError("unexpected_shape", "It holds a list or a single value, not an object of settings.")
    return parsed
