"""Reads all of one skill's folder, and nothing outside it."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Collection, Iterator
from pathlib import Path

from scanner.files.bounds import real
from scanner.files.disk import Disk, exists, is_folder
from scanner.finders.content.credentials import is_credential_file
from scanner.finders.content.excerpts import excerpt_at
from scanner.finders.content.file_types import is_archive, is_compiled, is_script, text_of
from scanner.finders.content.imports import MAX_LINKED_LENGTH, Script, signals_among
from scanner.finders.content.passages import line_at
from scanner.finders.content.prose import inline_commands
from scanner.finders.content.signals import Content
from scanner.finders.credentials import Fingerprinter
from scanner.flows.languages import guessed_language, language_of
from scanner.report import Evidence

#: Files and folders read of one skill.
MAX_ENTRIES = 2000
#: Size of one file of a skill.
MAX_FILE_BYTES = 16 * 1024 * 1024
#: Size of all the files of a skill.
MAX_BYTES = 64 * 1024 * 1024
#: Characters of text examined in one skill.
MAX_TEXT_LENGTH = 8 * 1024 * 1024

# They differ from one laptop to the next.
_LITTER = frozenset((".git", ".DS_Store", "Thumbs.db", "desktop.ini"))
_APPLE_DOUBLE = b"\x00\x05\x16\x07"


class SkillFolder:
    def __init__(
        self, manifest: Path, disk: Disk, other_skills: Collection[Path], fingerprinter: Fingerprinter
    ) -> None:
        self.evidence: dict[str, Evidence] = {}
        self.manifest_text = ""
        self._manifest = manifest
        self._disk = disk
        self._fingerprinter = fingerprinter
        self._other_skills = other_skills
        self._digests: dict[str, str] = {}
        self._scripts: dict[Path, Script] = {}
        self._bytes = self._text_length = 0
        folder, target = real(manifest.parent), real(manifest)
        # Dotfile managers link a folder's files one by one.
        is_mirrored = target.name == manifest.name and not folder.is_relative_to(target.parent)
        self._homes = (folder, target.parent) if is_mirrored else (folder,)

    @property
    def digest(self) -> str:
        listing = "".join(f"{name}\0{digest}\0" for name, digest in sorted(self._digests.items()))
        return hashlib.sha256(listing.encode(errors="replace")).hexdigest()

    def read(self) -> None:
        self._read_manifest()
        self._read_others()
        self.evidence = signals_among(self._scripts) | self.evidence

    def _read_others(self) -> None:
        for count, path in enumerate(self._paths()):
            if count >= MAX_ENTRIES or self._bytes > MAX_BYTES or self._text_length > MAX_TEXT_LENGTH:
                limits = f"{MAX_ENTRIES:,} entries, {MAX_BYTES >> 20} MiB or {MAX_TEXT_LENGTH >> 20} MiB of text"
                self._disk.note("too_large", self._disk.label(self._manifest.parent), f"Reading stopped at {limits}.")
                return
            if path and path != self._manifest:
                self._read_file(path)

    def _read_manifest(self) -> None:
        """Read SKILL.md. A client follows this one link wherever it leads, but the scan only to Markdown."""
        target = real(self._manifest)
        if self._holds(target) or target.suffix.lower() == ".md":
            self._read_file(self._manifest)
        else:
            message = "It is a link out of its skill, to a file that is not Markdown."
            self._disk.note("link_outside", self._disk.label(self._manifest), message)

    def _paths(self) -> Iterator[Path | None]:
        """Yield each file to read, level by level, and None for any other entry, so that it counts."""
        folders, visited = [self._manifest.parent], set(self._homes)
        for folder in folders:  # grows as it goes
            for entry in self._disk.entries(folder):
                path = folder / entry.name
                if entry.name in _LITTER:
                    continue
                if path in self._other_skills or self._passes_over(entry, path):
                    yield None
                elif not is_folder(entry):
                    yield path
                else:
                    if (target := real(path)) not in visited or not entry.is_symlink():
                        visited.add(target)
                        folders.append(path)
                    yield None

    def _passes_over(self, entry: os.DirEntry[str], path: Path) -> bool:
        target = real(path) if entry.is_symlink() else path
        if entry.is_symlink() and not self._holds(target):
            self._note("links_outside", path)
            self._digests.setdefault(self._name(path), "link")
        elif is_folder(entry):
            if entry.name != "node_modules" and not exists(path / "pyvenv.cfg"):
                return False
            self._note("has_dependencies", path)
        elif is_credential_file(target.name):
            self._note("has_credential_file", path)
        else:
            return False
        return True

    def _read_file(self, path: Path) -> None:
        content = self._disk.read(path, MAX_FILE_BYTES)
        if content is None or _is_generated(path, content):
            return
        self._bytes += len(content)
        for fact, test in (
            ("has_scripts", is_script),
            ("has_compiled_code", is_compiled),
            ("has_archives", is_archive),
        ):
            if test(path, content):
                self._note(fact, path)
        text = text_of(path, content)
        digest = hashlib.sha256(content).hexdigest() if text is None else self._examine(path, text)
        self._digests[self._name(path)] = digest

    def _examine(self, path: Path, text: str) -> str:
        self._text_length += len(text)
        label, language = self._disk.label(path), language_of(path.name, text)
        content = Content(text, language)
        self.evidence = content.signals(label) | self.evidence
        # An interpreter runs a file whatever its name.
        if (
            not language
            and path.suffix.lower() not in (".md", ".mdc", ".mdx")
            and (looks := guessed_language(text, otherwise=""))
        ):
            self.evidence = Content(text, looks).signals(label) | self.evidence
        if language and len(text) < MAX_LINKED_LENGTH:
            self._scripts[path] = Script(label, text, language)
        content.add_credentials_to(self._fingerprinter, label)
        if path == self._manifest:
            self.manifest_text = text
            text = text.replace("\r\n", "\n")
            if command := next(inline_commands(text), None):
                line = line_at(text, command.start)
                self.evidence["inline_commands"] = Evidence(label, line, excerpt_at(text, command.start))
        return content.digest

    def _holds(self, target: Path) -> bool:
        return any(target.is_relative_to(home) for home in self._homes)

    def _name(self, path: Path) -> str:
        name = path.relative_to(self._manifest.parent).as_posix()
        if name.isascii():
            return name
        from unicodedata import normalize

        return normalize("NFC", name)  # macOS may store an accent apart from its letter

    def _note(self, fact: str, path: Path) -> None:
        self.evidence.setdefault(fact, Evidence(self._disk.label(path), excerpt=self._name(path)))


def _is_generated(path: Path, content: bytes) -> bool:
    """Tell whether macOS made a file, or Python from a script beside it.

    Bytecode with flags does not count: it can be made to run in place of its source.
    """
    if path.parent.name == "__pycache__" and path.suffix == ".pyc":
        return content[4:8] == bytes(4) and bool(exists(path.parent.parent / f"{path.name.partition('.')[0]}.py"))
    return path.name.startswith("._") and content.startswith(_APPLE_DOUBLE)
