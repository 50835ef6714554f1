"""Follows a tool's command lines to the scripts that they run, and those to the scripts that they name in turn."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from scanner.files.bounds import real
from scanner.files.disk import is_folder
from scanner.finders.agent_tools.command_lines import HOLDS_CREDENTIALS, PLUGIN_ROOT
from scanner.finders.agent_tools.digests import NOT_READ
from scanner.finders.agent_tools.scripts import BaseFolders, ScriptReader
from scanner.finders.content.references import Reference, references_in

#: Scripts of one hook or command that get a digest. More are listed as unread.
MAX_SCRIPTS = 100


class ScriptDigests(NamedTuple):
    # Each is a digest, a space and a path.
    script_digests: tuple[str, ...]
    unread_scripts: tuple[str, ...]
    # Each script that is text, with the files that it names.
    named_by: dict[Path, list[Path]]


def digest_scripts(
    started: Mapping[str, Path | None], lines: Iterable[str], reader: ScriptReader, folders: BaseFolders
) -> ScriptDigests:
    """Hash the files that some command lines start, which come by their written paths, and all that they lead to."""
    on_the_lines = (each._replace(is_run=True) for line in lines for each in references_in(line))
    waiting = [*started.items(), *_files(on_the_lines, reader, folders)]
    named_by: dict[Path, list[Path]] = {}
    digests: dict[str, str] = {}
    unread, seen = set(), set()
    for name, path in waiting:  # grows as it goes
        if path is None:
            unread.add(name)
        elif real(path) not in seen:
            seen.add(real(path))
            may_open = name in started or not re.search(HOLDS_CREDENTIALS, path.name)
            if hashed := reader.hashed(path) if may_open and len(digests) < MAX_SCRIPTS else None:
                digests[f"{hashed.digest} {name}"] = name
                named = list(_files(hashed.references, reader, folders, named_by=(name, path)))
                named_by |= {path: [each for _, each in named]} if hashed.is_text else {}
                waiting += named
            if not hashed or hashed.digest == NOT_READ:
                unread.add(name)
    return ScriptDigests(tuple(sorted(digests, key=digests.__getitem__)), tuple(sorted(unread)[:MAX_SCRIPTS]), named_by)


def _files(
    references: Iterable[Reference],
    reader: ScriptReader,
    folders: BaseFolders,
    named_by: tuple[str, Path] | None = None,
) -> Iterator[tuple[str, Path]]:
    """Yield each file that the references may mean, under a name that is the same on every laptop."""
    for written, is_run in references:
        meanings = [(written, written, folders)] if is_run or written.startswith("~") else []
        if not written.startswith("~"):
            if named_by:
                name, script = named_by
                beside = BaseFolders((script.parent, real(script).parent))
                meanings.insert(0, (posixpath.join(posixpath.dirname(name), written), written, beside))
            if folders.plugin:
                meanings.append((f"{PLUGIN_ROOT}/{written}", f"{PLUGIN_ROOT}/{written}", folders))
        for name, path, start in meanings:
            if (found := reader.find(path, start)) and not is_folder(found):
                yield posixpath.normpath(name), found
