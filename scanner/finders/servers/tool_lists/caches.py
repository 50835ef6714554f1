"""Finds the copies of tool lists in a client's cache, and opens only those that are asked for."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from scanner.clients.row import ToolListCache
from scanner.files.disk import Disk, may_be_folder
from scanner.files.document import Document, Node, node_at, text_at
from scanner.files.places import Places
from scanner.report import MAX_LISTED_TOOLS

#: Size of a file in a client's cache of tool lists.
MAX_CACHE_FILE_BYTES = 8 * 1024 * 1024
#: Files of whole tool lists that are read in one client's cache, newest first.
MAX_CACHE_FILES = 500


class Copy(NamedTuple):
    """What one server told a client, as it stands in the client's files."""

    path: str
    tools: list[Node]
    instructions: Node | None = None
    partial: bool = False


class CopyPlace(NamedTuple):
    """A folder that holds a copy, or a file and the part of it that does."""

    path: Path
    node: Node | None = None


class Cache:
    """One client's copies, by what it calls their servers."""

    def __init__(self, row: ToolListCache, disk: Disk, places: Places) -> None:
        self._row, self._disk = row, disk
        self._written_at: dict[Path, float] = {}
        self._copies: dict[Path | Node, Copy] = {}
        self.by_name: dict[str, list[CopyPlace]] = {}
        problems = len(disk.problems)
        paths = list(dict.fromkeys(path for pattern in row.paths for path in places.matching(pattern)))
        in_files = [] if row.tools_folder else list(self._parts_of_files(paths))
        # What was not read so far may be the copy of any server.
        self.has_gaps = len(disk.problems) > problems
        for name, place in self._folders(paths) if row.tools_folder else in_files:
            self.by_name.setdefault(name, []).append(place)

    def written_at(self, place: CopyPlace) -> float:
        """Return when a copy's tools were last written. A server that failed leaves none, and that counts as oldest."""
        if place.path not in self._written_at:
            files = [place.path] if place.node else self._tool_files(place.path)
            self._written_at[place.path] = max(map(modified_at, files), default=0)
        return self._written_at[place.path]

    def read(self, place: CopyPlace) -> Copy:
        key = place.node or place.path
        if key not in self._copies:
            self._copies[key] = self._read_part(place.node) if place.node else self._read_folder(place.path)
        return self._copies[key]

    def _folders(self, paths: list[Path]) -> Iterator[tuple[str, CopyPlace]]:
        # A folder's name loses characters of its server's, but is the same in every project.
        names: dict[str, str] = {}
        for folder in filter(may_be_folder, paths):
            if folder.name not in names:
                about = self._load(folder / self._row.name_file) if self._row.name_file else None
                names[folder.name] = text_at(about.root if about else None, self._row.name_key) or folder.name
            yield names[folder.name], CopyPlace(folder)

    def _parts_of_files(self, paths: list[Path]) -> Iterator[tuple[str, CopyPlace]]:
        newest_first, key = sorted(paths, key=modified_at, reverse=True), self._row.name_key
        for path in newest_first[MAX_CACHE_FILES:][:1]:
            self._disk.note("too_large", self._disk.label(path.parent), f"Only {MAX_CACHE_FILES} files were read.")
        for path in newest_first[:MAX_CACHE_FILES]:
            if (document := self._load(path)) is None or document.unread:
                continue
            if not key:
                yield from ((part.name, CopyPlace(path, part)) for part in document.root.children())
            elif name := text_at(document.root, key):
                yield name, CopyPlace(path, document.root)
            else:
                self._disk.note("unexpected_shape", document.path, f"This tool list has no `{key}`.")

    def _read_part(self, part: Node) -> Copy:
        return copy_of(part, [node_at(part, "tools")], node_at(part, "instructions"), self._disk)

    def _read_folder(self, folder: Path) -> Copy:
        disk, problems = self._disk, len(self._disk.problems)
        files = self._tool_files(folder)
        if len(files) > MAX_LISTED_TOOLS:
            disk.note("too_large", disk.label(folder), f"Only {MAX_LISTED_TOOLS:,} of its tools were read.")
        documents = (self._load(Path(file)) for file in files[:MAX_LISTED_TOOLS])
        tools = _named([each.root for each in documents if each and not each.unread], disk)
        path = folder / self._row.instructions_file
        text = disk.text(path, MAX_CACHE_FILE_BYTES)
        instructions = Node(Document(disk.label(path), str(path)), (), text) if text else None
        return Copy(disk.label(folder), tools, instructions, len(disk.problems) > problems or disk.out_of_time)

    def _tool_files(self, folder: Path) -> list[os.DirEntry[str]]:
        return [
            entry
            for entry in self._disk.entries(folder / self._row.tools_folder)
            if entry.name.endswith(".json") and entry.name[:2] != "._" and entry.name[:-5] not in self._row.own_tools
        ]

    def _load(self, path: Path) -> Document | None:
        if (status := _status(path)) and status.st_size > MAX_CACHE_FILE_BYTES:
            self._disk.note("too_large", self._disk.label(path), f"It is larger than {MAX_CACHE_FILE_BYTES >> 20} MiB.")
            return None
        return self._disk.load(path)


def copy_of(holder: Node, lists: list[Node | None], instructions: Node | None, disk: Disk) -> Copy:
    """Return the copy that some lists of tools in one file make."""
    path, problems, tools = holder.document.path, len(disk.problems), []
    for listed in lists:
        if listed and isinstance(listed.value, list):
            tools += listed.children()
        else:
            disk.note("unexpected_shape", path, "Its `tools` is not a list.", (listed or holder).line)
    if len(tools) > MAX_LISTED_TOOLS:
        disk.note("too_large", path, f"Only {MAX_LISTED_TOOLS:,} of its tools were read.")
    return Copy(path, _named(tools[:MAX_LISTED_TOOLS], disk), instructions, len(disk.problems) > problems)


def modified_at(path: Path | os.DirEntry[str]) -> float:
    """Return a file's time. One that cannot be looked at passes for new, so that reading it is tried and reported."""
    status = _status(path)
    return status.st_mtime if status else float("inf")


def _status(path: Path | os.DirEntry[str]) -> os.stat_result | None:
    try:
        return path.stat()
    except OSError:
        return None


def _named(tools: list[Node], disk: Disk) -> list[Node]:
    for tool in [each for each in tools if not text_at(each, "name")][:1]:
        disk.note("unexpected_shape", tool.document.path, "A tool in this cached list has no `name`.", tool.line)
    return [each for each in tools if text_at(each, "name")]
