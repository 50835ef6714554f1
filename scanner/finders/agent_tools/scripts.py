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
from scanner.finders.agent_tools.digests import NOT_READ, digest_of_bytes, digest_of_code
from scanner.finders.content.file_types import text_of
from scanner.finders.content.imports import Script
from scanner.finders.content.references import SCRIPT_ENDING, Reference, references_in
from scanner.finders.content.signals import Content
from scanner.flows.languages import guessed_language, language_of
from scanner.normalise.paths import is_credential_folder
from scanner.report import Evidence

#: Size of a hook's script, a subagent or a command.
MAX_TEXT_BYTES = 1024 * 1024
#: Size of a hook's script or program that gets a digest, though it is not examined.
MAX_HASHED_BYTES = 64 * 1024 * 1024

_SCRIPT_NAME = rf"(?i)(?!(credentials|token)$)[^.]+|.+\.({SCRIPT_ENDING})"
_SHELL_NAME = r"(?i).+\.((ba|z)?sh|fish|bat|cmd|ps1)"
_COMPILED = (b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


class BaseFolders(NamedTuple):
    """Where a command line's paths start."""

    # For a relative path, the likeliest first.
    working: tuple[Path, ...]
    plugin: Path | None = None


class LocalScript(NamedTuple):
    file: Path
    path: str
    # None when it could not be read; a problem then says why.
    text: str | None
    digest: str
    signals: dict[str, Evidence]
    content: Content

    @property
    def code(self) -> Script:
        return Script(self.path, self.text or "", self.content.language)

    @property
    def is_shell(self) -> bool:
        return bool(re.fullmatch(_SHELL_NAME, self.path) or re.match(r"#!.{0,40}sh\b", self.text or ""))


class HashedScript(NamedTuple):
    digest: str
    references: tuple[Reference, ...] = ()
    is_text: bool = False


class ScriptReader:
    def __init__(self, discovery: Discovery) -> None:
        self._disk = discovery.disk
        self._places = discovery.places
        self.at = cache(self._read)
        self.find = cache(self._find)
        self.hashed = cache(self._hash)

    def digest_of_file(self, path: Path) -> str:
        """Digest a file as it is, which suits one that is too large or odd to examine. Return "" if it is closed."""
        with self._disk.opened(path) as file:
            if file:
                content = file.read(MAX_HASHED_BYTES + 1)
                return digest_of_bytes(content) if len(content) <= MAX_HASHED_BYTES else NOT_READ
        return ""

    def _find(self, written: str, folders: BaseFolders) -> Path | None:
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
        if not self._may_be_code(path):
            return None
        label, text = self._disk.label(real(path) if ".." in path.parts else path), None
        with self._disk.opened(path) as file:
            if file and file.read(4).startswith(_COMPILED):
                return None
        if file:
            text = self._disk.text(path, MAX_TEXT_BYTES)
        code = text or ""
        content = Content(code, language_of(path.name, code) or guessed_language(code), is_hook=True)
        return LocalScript(path, label, text, content.digest, content.signals(label), content)

    def _hash(self, path: Path) -> HashedScript | None:
        """Hash a script or a program. Return None if it cannot be opened, which a problem then explains."""
        if not self._may_be_code(path):
            return HashedScript(NOT_READ)
        with self._disk.opened(path) as file:
            if file:
                content = file.read(MAX_TEXT_BYTES + 1)
                if len(content) <= MAX_TEXT_BYTES and (text := text_of(path, content)) is not None:
                    return HashedScript(digest_of_code(text), references_in(text), is_text=True)
                return HashedScript(self.digest_of_file(path))
        return None

    def _may_be_code(self, path: Path) -> bool:
        target = real(path)
        above = (self._disk.label(folder) for folder in target.parents)
        has_its_name = re.fullmatch(_SCRIPT_NAME, target.name)
        return bool(has_its_name) and not is_folder(path) and not any(map(is_credential_folder, above))
