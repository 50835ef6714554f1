"""Models that are stored on the laptop."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from scanner.clients.runners import OLLAMA
from scanner.discovery.result import Discovery, FoundPath
from scanner.files.bounds import real
from scanner.files.document import Document
from scanner.finders.models.description import describe
from scanner.finders.models.stores import STORES, ModelStore
from scanner.report import Tool

_XDG_DEFAULTS = {"CACHE": "~/.cache", "DATA": "~/.local/share", "CONFIG": "~/.config"}


def models(discovery: Discovery) -> Iterator[Tool]:
    if discovery.laptop.home is None:
        return
    variables = list(_files_of_variables(discovery))
    for store in STORES:
        folders: dict[Path, tuple[Path, tuple[str, ...]]] = {}
        for folder, told_by in _folders(store, variables, discovery):
            folders.setdefault(real(folder), (folder, told_by))
        for folder, told_by in folders.values():
            yield from _models_in(folder, told_by, store, discovery)


def _models_in(folder: Path, told_by: tuple[str, ...], store: ModelStore, discovery: Discovery) -> Iterator[Tool]:
    problems, known = discovery.disk.problems, len(discovery.disk.problems)
    for stored in store.layout(discovery, folder):
        if described := describe(stored, discovery.disk):
            partial = len(problems) > known
            found_path = FoundPath(stored.path, clients=(store.id,))
            tool = discovery.tool(found_path, "model", stored.name, stored.identity, *described, partial=partial)
            # Its files lie beneath its folder or apart from it, where a problem would not cover it.
            yield replace(tool, depends_on=tuple(sorted({*told_by, *(each.path for each in tool.evidence.values())})))
        known = len(problems)


def _folders(
    store: ModelStore, variables: list[Document], discovery: Discovery
) -> Iterator[tuple[Path, tuple[str, ...]]]:
    """Yield a store's folders, each with the file that led to it, if one did."""
    places, disk = discovery.places, discovery.disk
    moved: list[tuple[str, tuple[str, ...], str]] = []
    for pattern in store.folders:
        yield from ((folder, ()) for folder in places.matching(pattern))
        anchor, _, below = pattern.partition("/")
        for document in variables if anchor.startswith("$") else ():
            if value := document.root.find(anchor[1:]):
                moved.append((_expanded(value.text), (below,), document.path))
    for move in store.moves:
        for path in (path for pattern in move.files for path in places.matching(pattern)):
            moved.append((move.read(disk, path), move.below, disk.label(path)))
    for written, subfolders, told_by in moved:
        top = places.on_disk(written, "model folder")
        if top and (told_by.startswith("~") or not places.is_left_to_root(top)):
            yield from ((folder, (told_by,)) for below in subfolders for folder in places.matching(f"./{below}", top))


def _files_of_variables(discovery: Discovery) -> Iterator[Document]:
    """Yield the files that can set a store's variable. Ollama's row has all: its service's and the session's."""
    for row in OLLAMA.files:
        paths = (path for pattern in row.paths for path in discovery.places.matching(pattern))
        yield from filter(None, (discovery.disk.document(path, row.parser) for path in paths))


def _expanded(value: str) -> str:
    """Expand a leading XDG variable, or the `%h` that systemd writes for the home."""
    xdg = r"^\$(?:\{XDG_(CACHE|DATA|CONFIG)_HOME[^}]*\}|XDG_(CACHE|DATA|CONFIG)_HOME)"
    return re.sub(xdg, lambda match: _XDG_DEFAULTS[match[1] or match[2]], re.sub("^%h", "~", value))
