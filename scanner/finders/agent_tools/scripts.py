"""Finds and reads the local scripts that command lines run. Many hooks share one, so each is read once."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from scanner.discovery.result import Discovery
from scanner.files.bounds import real
from scanner.files.disk import is_folder
from scanner.finders.agent_tools.command_lines import PLUGIN_ROOT
from scanner.finders.content.signals import Content
from scanner.normalise.paths import is_credential_folder
from scanner.report import Evidence

#: Size of a hook's script, a subagent or a command.
MAX_TEXT_BYTES = 1024 * 1024

_SCRIPT_ENDING = r"[cm]?[jt]sx?|py|(ba|z)?sh|fish|bat|cmd|ps1|rb|pl|php|lua|go|swift|applescript"
_SCRIPT_NAME = rf"(?i)(?!(credentials|token)$)[^.]+|.+\.({_SCRIPT_ENDING})"
_SHELL_NAME = r"(?i).+\.((ba|z)?sh|fish|bat|cmd|ps1)"
_COMPILED = (b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


class BaseFolders(NamedTuple):
    """Where a command line's paths start."""

    # For a relative path, the likeliest first.
    working: tuple[Path, ...]
    plugin: Path | None = None


class LocalScript(NamedTuple):
    path: str
    # None when it could not be read; a problem then says why.
    text: str | None
    digest: str
    signals: dict[str, Evidence]

    @property
    def is_shell(self) -> bool:
        return bool(re.fullmatch(_SHELL_NAME, self.path) or re.match(r"#!.{0,40}sh\b", self.text or ""))


class ScriptReader:
    def __init__(self, discovery: Discovery) -> None:
        self._disk = discovery.disk
        self._places = discovery.places
        self.at = cache(self._read)

    def find(self, written: str, folders: BaseFolders) -> Path | None:
        """Find the file or folder at a path in a report's form, if it is within bounds."""
        if re.search(r"[*\0]|^/(dev|proc)/", written):
            return None
        if (in_plugin := written.removeprefix("./")).startswith(PLUGIN_ROOT):
            starts = [("." + in_plugin.removeprefix(PLUGIN_ROOT), folders.plugin)]
        elif re.match(r"[~/]|C:/", written):
            starts = [(written.removeprefix("C:"), None)]
        else:
            starts = [(f"./{written}", folder) for folder in folders.working]
        found = (path for pattern, folder in starts for path in self._places.matching(pattern, folder, unseen=True))
        return next((path for path in found if ".." not in path.parts or self._disk.bounds.holds(real(path))), None)

    def _read(self, path: Path) -> LocalScript | None:
        """Read a script. Return None for a folder, a compiled program, data, or a link to credentials."""
        target = real(path)
        above = (self._disk.label(folder) for folder in target.parents)
        if not re.fullmatch(_SCRIPT_NAME, target.name) or is_folder(path) or any(map(is_credential_folder, above)):
            return None
        label, text = self._disk.label(target if ".." in path.parts else path), None
        with self._disk.opened(path) as file:
            if file and file.read(4).startswith(_COMPILED):
                return None
        if file:
            text = self._disk.text(path, MAX_TEXT_BYTES)
        content = Content(text or "", code=True)
        return LocalScript(label, text, content.digest, content.signals(label))
