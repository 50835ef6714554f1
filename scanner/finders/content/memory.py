"""Lists instruction files and memory stores, with those that memory servers keep or a setting has moved.

A tool stands for a file that a row names, or for a whole folder of rules or notes. So it keeps its place while notes
come and go, and hundreds of them are one tool.
"""

from __future__ import annotations

import hashlib
import json
import posixpath
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from scanner.clients import CLIENTS
from scanner.clients.row import Memory
from scanner.discovery.result import Discovery, FoundPath
from scanner.facts.content import MemoryStoreFacts
from scanner.files.bounds import real
from scanner.files.disk import Disk, exists, is_folder
from scanner.files.document import Document, Node
from scanner.finders.content.credentials import is_credential_file
from scanner.finders.content.file_types import text_of
from scanner.finders.content.signals import Content
from scanner.finders.credentials import Fingerprinter
from scanner.finders.servers.entry import entries_in
from scanner.report import Evidence, Tool

#: Files read of one memory store.
MAX_FILES = 2000
#: Text read of one memory store.
MAX_TEXT_BYTES = 8 * 1024 * 1024
#: Files that one instruction file imports and that are read.
MAX_IMPORTS = 100

_IMPORT = r"@(?<![^\s(]@)((?:~/)?[\w.-][\w./-]{0,200}\.(?:mdc?|txt))\b"
_NOT_TEXT = (".db", ".sqlite", ".sqlite3", ".pb")

_PACKAGE = "node_modules/@modelcontextprotocol/server-memory/dist"
_INSTALLS = (
    "~/.npm/_npx/*",
    "LOCAL/npm-cache/_npx/*",
    "APP/npm",
    "~/.nvm/versions/node/*/lib",
    "/usr/local/lib",
    "/opt/homebrew/lib",
)
_BESIDE_THE_SCRIPT = tuple(f"{install}/{_PACKAGE}" for install in _INSTALLS)

_GRAPH = Memory(
    "server-memory",
    "graph",
    tuple(f"{folder}/{name}" for folder in _BESIDE_THE_SCRIPT for name in ("memory.jsonl", "memory.json")),
    agent_written=True,
)
_BASIC_MEMORY = Memory("basic-memory", "notes", ("~/basic-memory/**/*.md",), agent_written=True)
_CLAUDE_MEMORY = Memory("claude-code", "memory", (), agent_written=True)

SERVER_MEMORY = (
    _GRAPH,
    _BASIC_MEMORY,
    Memory("basic-memory", "database", ("~/.basic-memory/memory.db",), agent_written=True),
    Memory("mem0", "database", ("~/.mem0/history.db",), agent_written=True),
    Memory("claude-mem", "database", ("~/.claude-mem/claude-mem.db",), agent_written=True),
    Memory("serena", "memory", ("./.serena/memories/**/*.md", "~/.serena/memories/**/*.md"), agent_written=True),
)

# The notes of a pattern start at `**`, or at a `*` in its last part. A project's or home's top is no store.
_FOLDER_AND_NOTES = re.compile(r"([^/]*/.+?)/(\*\*/.*|[^/]*\*[^/]*)")


class MemoryStore(NamedTuple):
    """A file, or a folder of notes, that an agent loads."""

    memory: Memory
    found_path: FoundPath
    # If it is a folder, the patterns of its notes.
    notes: tuple[str, ...] = ()


def memory_stores(discovery: Discovery) -> Iterator[Tool]:
    first: dict[Path, MemoryStore] = {}
    for store in (*_named_stores(discovery), *_configured_stores(discovery)):
        key = real(store.found_path.path)
        known = first.setdefault(key, store)
        clients = tuple({*known.found_path.clients, *store.found_path.clients})
        notes = tuple(dict.fromkeys((*known.notes, *store.notes)))
        first[key] = MemoryStore(known.memory, replace(known.found_path, clients=clients), notes)
    return filter(None, (_read_memory_store(store, discovery, first) for store in first.values()))


def _read_memory_store(store: MemoryStore, discovery: Discovery, stores: Container[Path]) -> Tool | None:
    """Read a store into a tool, or return None for a folder without notes."""
    disk, memory, path = discovery.disk, store.memory, store.found_path.path
    problems_before = len(disk.problems)
    files = _files(store, discovery)
    if not files:
        return None
    fingerprinter = Fingerprinter(discovery.laptop.fingerprint_key)
    imported = _imported_by(path, discovery, stores) if files == [path] else []
    evidence, lines = _signals([*files, *imported], path, disk, fingerprinter)
    if store.found_path.project:
        evidence["project_file"] = Evidence(disk.label(path))
    shown: dict[str, Any] = dict.fromkeys(evidence, True)
    facts = MemoryStoreFacts(agent_written=memory.agent_written, signal_digest=_digest(lines), **shown)
    name = path.name if files == [path] else f"{memory.owner} {memory.role}"
    partial = len(disk.problems) > problems_before or disk.out_of_time
    identity = f"memory:{memory.owner}/{memory.role}"
    tool = discovery.tool(store.found_path, "memory_store", name, identity, facts, evidence, partial=partial)
    depends_on = (*tool.depends_on, *sorted(map(disk.label, imported)))
    return replace(tool, depends_on=depends_on, credentials=fingerprinter.credentials)


def _files(store: MemoryStore, discovery: Discovery) -> list[Path]:
    path = store.found_path.path
    if not is_folder(path):
        return [path]
    found = (each for notes in store.notes or ("**/*",) for each in discovery.places.matching(f"./{notes}", path))
    return [each for each in dict.fromkeys(found) if not is_folder(each) and each.name != ".DS_Store"]


def _imported_by(file: Path, discovery: Discovery, stores: Container[Path]) -> list[Path]:
    """Find the notes that an instruction file brings in with `@path`, unless they are stores of their own."""
    found = {real(file): file}
    waiting = [file] if file.suffix == ".md" else []
    for path in waiting:  # grows as it goes
        content = None if is_credential_file(real(path).name) else discovery.disk.read(path, MAX_TEXT_BYTES)
        for written in re.findall(_IMPORT, (content and text_of(path, content)) or "")[:MAX_IMPORTS]:
            for each in discovery.places.matching(written if written.startswith("~") else f"./{written}", path.parent):
                target = real(each)
                is_new = target not in found and target not in stores and len(found) <= MAX_IMPORTS
                if is_new and discovery.disk.bounds.holds(target) and exists(each) and not is_folder(each):
                    waiting.append(found.setdefault(target, target if ".." in each.parts else each))
    return waiting[1:]


def _signals(
    files: list[Path], top: Path, disk: Disk, fingerprinter: Fingerprinter
) -> tuple[dict[str, Evidence], set[str]]:
    """Return the first place of each signal in a store's files, and all the lines that show one."""
    evidence: dict[str, Evidence] = {}
    lines: set[str] = set()
    size = 0
    for count, path in enumerate(files):
        if count >= MAX_FILES or size > MAX_TEXT_BYTES:
            disk.note(
                "too_large", disk.label(top), f"Reading stopped at {MAX_FILES:,} files or {MAX_TEXT_BYTES >> 20} MiB."
            )
            break
        label = disk.label(path)
        if is_credential_file(real(path).name):
            disk.note("link_outside", label, "It is a credential store, or a link to one, so it was not opened.")
        elif path.suffix in _NOT_TEXT:
            evidence.setdefault("not_examined", Evidence(label, excerpt=path.name))
        elif (content := disk.read(path, MAX_TEXT_BYTES)) is not None:
            size += len(content)
            if (text := text_of(path, content)) is None:
                evidence.setdefault("not_examined", Evidence(label, excerpt=path.name))
            else:
                note = Content(_as_prose(text))
                evidence = note.signals(label) | evidence
                lines |= note.signal_lines()
                note.add_credentials_to(fingerprinter, label)
    return evidence, lines


def _digest(lines: set[str]) -> str:
    """Digest the lines that show a signal.

    All laptops share a store's identity. Without this, an exception for one line would cover everyone's lines.
    """
    return hashlib.sha256("\n".join(sorted(lines)).encode(errors="replace")).hexdigest() if lines else ""


def _as_prose(text: str) -> str:
    """Unquote the notes in lines of JSON, where each would pass for a quotation."""
    return "\n".join(map(_sentences, text.split("\n"))) if text.startswith('{"') else text


def _sentences(line: str) -> str:
    with suppress(ValueError, RecursionError):
        notes = Node(Document("", ""), (), json.loads(line)).leaves()
        return " ; ".join(note.text.replace("\n", " ; ").replace("\r", "") for note in notes)
    return line


def _configured_stores(discovery: Discovery) -> Iterator[MemoryStore]:
    """Yield the stores that memory servers keep, and those that a setting has moved."""
    for scope in discovery.scopes:
        clients = (scope.client.id,)
        for found in scope.own_files:
            for entry in entries_in(found, discovery.disk):
                setting = entry.node.find("env", "MEMORY_FILE_PATH")
                # Under `docker` the path is the container's.
                if setting and not any(word in ("docker", "podman") for word, _ in entry.command[:3]):
                    for path in _graph_files(setting.text, found.project, discovery):
                        yield MemoryStore(_GRAPH, FoundPath(path, clients=clients))
            if moved := found.row.settings and found.node.find("autoMemoryDirectory"):
                yield from _notes_in(moved, _CLAUDE_MEMORY, clients, discovery)
    for config in filter(None, map(discovery.disk.document, discovery.places.matching("~/.basic-memory/config.json"))):
        for project in config.root.select("projects", "*"):
            yield from _notes_in(project.find("path") or project, _BASIC_MEMORY, (), discovery)


def _notes_in(setting: Node, memory: Memory, clients: tuple[str, ...], discovery: Discovery) -> Iterator[MemoryStore]:
    if folder := discovery.places.on_disk(setting.text, "memory folder"):
        yield MemoryStore(memory, FoundPath(folder, clients=clients), ("**/*.md",))


def _graph_files(written: str, project: str | None, discovery: Discovery) -> list[Path]:
    """Find a memory server's file. The server takes a relative path from its own script's folder."""
    written = written.replace("\\", "/")
    if written.startswith(("$", "%")):
        written = discovery.paths.resolve(written, project or ".")
    if written.startswith(".") or not discovery.paths.is_path(written):
        folders = [folder for pattern in _BESIDE_THE_SCRIPT for folder in discovery.places.matching(pattern)]
        paths = [folder / written for folder in folders]
    else:
        parent, name = posixpath.split(written)
        folder = discovery.places.on_disk(parent, "memory server's folder")
        paths = [folder / name] if folder else []
    return [path for path in paths if path.suffix in (".json", ".jsonl") and exists(path) is not False]


def _named_stores(discovery: Discovery) -> Iterator[MemoryStore]:
    readers: dict[Memory, set[str]] = {memory: set() for memory in SERVER_MEMORY}
    for client in CLIENTS:
        for memory in client.memory:
            readers.setdefault(memory, set()).update({client.id} & discovery.present)
    patterns = [(pattern, memory) for memory in readers for pattern in memory.paths]
    # The user's places come first: the home itself, and a repository of linked dotfiles, look like projects.
    for pattern, memory in sorted(patterns, key=lambda each: each[0].startswith("./")):
        parts = _FOLDER_AND_NOTES.fullmatch(pattern) if "*" in pattern else None
        place, *notes = parts.groups() if parts else (pattern,)
        for path, project in discovery.projects.matching(place, discovery.places):
            yield MemoryStore(memory, FoundPath(path, pattern, tuple(readers[memory]), project), tuple(notes))
