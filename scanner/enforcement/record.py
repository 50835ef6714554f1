"""The record of what we added, which stays true wherever a run is cut short."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from scanner.enforcement.additions import Addition
from scanner.enforcement.edits import FileEdits
from scanner.enforcement.servers.survey import Server
from scanner.enforcement.system_files import LeftAloneError, SystemFiles
from scanner.enforcement.targets import RuleTarget

_VERSION = 1


class EnforcementRecord:
    """The file that lists what we added to the company's files, and for which tools.

    Only root may read it: it names users' files, and keeps the company's as they were.
    """

    def __init__(self, files: SystemFiles, folder: str) -> None:
        self._files = files
        self.name = f"{folder}/record.json"
        self._stored: str | None = None
        # It then starts afresh, since stopping would freeze every rule.
        self.is_damaged = False
        self.edits: dict[str, FileEdits] = {}
        self.folders: list[str] = []
        # The installations that rules were made from.
        self.targets: list[RuleTarget] = []
        # What the allow lists were made from.
        self.approved_servers: list[Server] = []

    def load(self) -> None:
        self._stored = self._files.read(self.name)
        if self._stored is None:
            return
        try:
            stored = json.loads(self._stored)
            if stored["version"] != _VERSION:
                raise LeftAloneError("another version of the scanner wrote it")
            # A staged file is gone exactly when it has taken the old one's place.
            done = {name: each for name, each in stored["next"].items() if not self._is_staged(name)}
            edits = {name: _edits_from(*each) for name, each in {**stored["shares"], **done}.items()}
            targets = [RuleTarget(**{**each, "names": tuple(each["names"])}) for each in stored["subjects"]]
            servers = [_server_from(each) for each in stored.get("approved", ())]
            self.edits, self.targets, self.folders = edits, targets, list(map(str, stored["folders"]))
            self.approved_servers = servers
        except (ValueError, LookupError, TypeError, AttributeError):
            self.is_damaged = True

    def save(self, following: dict[str, FileEdits] | None = None) -> None:
        """Write the record. `following` are the edits that hold once their staged files are in place."""
        # These keys are on disk on every enforced laptop, so they keep their first names.
        stored = {
            "version": _VERSION,
            "shares": {name: edits for name, edits in self.edits.items() if edits.added},
            "next": following or {},
            "folders": self.folders,
            "subjects": [target._asdict() for target in self.targets],
            "approved": [server._asdict() for server in self.approved_servers],
        }
        text = json.dumps(stored, indent=1) + "\n"
        if text != self._stored:
            self._files.stage(self.name, text, mode=0o600)
            self._files.commit(self.name)
            self._stored = text

    def _is_staged(self, name: str) -> bool:
        return self._files.exists(self._files.staged(name))


def read_record(files: SystemFiles, folder: str) -> EnforcementRecord:
    """Read the record without taking the lock. It is empty if it cannot be read."""
    record = EnforcementRecord(files, folder)
    with suppress(OSError, LeftAloneError):
        record.load()
    return record


def _edits_from(added: list[Any], made: list[list[str]], digest: str, original: str | None) -> FileEdits:
    additions = (Addition(tuple(keys), value, listed) for keys, value, listed in added)
    return FileEdits(tuple(additions), tuple(map(tuple, made)), digest, original)


def _server_from(stored: dict[str, Any]) -> Server:
    return Server(**{**stored, "names": tuple(stored["names"]), "launch": tuple(stored["launch"])})


@contextmanager
def locked(files: SystemFiles, folder: str) -> Iterator[list[str]]:
    """Let one run enforce at a time, and yield the folders that were made for the lock. It goes when the run ends."""
    name, descriptor = f"{folder}/lock", None
    made: list[str] = []
    while descriptor is None:
        with suppress(FileNotFoundError):  # the run before us is removing the lock and its folders
            made += files.missing_folders(name)
            descriptor = _take(files, name)
    try:
        yield made
    finally:
        # Elsewhere it must go while it is held, or the next run's would. Windows deletes no file that is open.
        if sys.platform == "win32":
            os.close(descriptor)
        with suppress(OSError):
            files.remove(name)
        if sys.platform != "win32":
            os.close(descriptor)


def _take(files: SystemFiles, name: str) -> int | None:
    """Wait for the lock and return its descriptor, or None if another lock has taken this one's place meanwhile."""
    with ExitStack() as unless_taken:
        files.make_folders(name)
        descriptor = os.open(files.path(name), os.O_RDWR | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0), 0o600)
        unless_taken.callback(os.close, descriptor)
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_LOCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX)
        if os.path.samestat(os.fstat(descriptor), files.path(name).lstat()):
            unless_taken.pop_all()
            return descriptor
    return None
