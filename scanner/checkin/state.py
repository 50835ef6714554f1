"""The state folder: what a laptop remembers of its enrolment, and the lock that lets one run use it at a time."""

from __future__ import annotations

import errno
import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from scanner.target import ScanTarget

STATE_VERSION = 1

_FILE_NAME = "state.json"
_KEY_FILE_NAME = "enrolment-key"
_KEY_BYTES = 24
_USER_FOLDERS = {
    "linux": ".local/state/fleetlens",
    "macos": "Library/Application Support/Fleetlens",
    "windows": "AppData/Local/Fleetlens",
}
_SYSTEM_FOLDERS = {
    "linux": "var/lib/fleetlens",
    "macos": "Library/Application Support/Fleetlens",
    "windows": "ProgramData/Fleetlens",
}

_SECONDS_BETWEEN_TRIES = 0.5


class StateError(Exception):
    """A state folder that cannot be used, with a message for the laptop's user."""


class ScannerState(NamedTuple):
    """A laptop's enrolment: its console and the way there, its token, and what it may send."""

    server: str
    name: str
    token: str
    proxy: str = ""
    ca_file: str = ""
    excerpts: bool = True
    # The hosts and owners whose repositories it may name. Empty allows all.
    repository_owners: tuple[str, ...] = ()
    # The organisation's key for fingerprints of credentials. Empty if it collects none.
    fingerprint_key: str = ""


def default_folder(laptop: ScanTarget) -> Path:
    if laptop.all_users and laptop.root:
        return laptop.root / _SYSTEM_FOLDERS[laptop.os]
    return (laptop.home or Path.home()) / _USER_FOLDERS[laptop.os]


def state_file(folder: Path) -> Path:
    return folder / _FILE_NAME


def load_state(folder: Path) -> ScannerState | None:
    """Return the laptop's enrolment, or None if it has not enrolled."""
    path = state_file(folder)
    try:
        if not path.is_file():
            return None
        stored = json.loads(path.read_bytes())
        if stored["version"] != STATE_VERSION:
            raise StateError(f"{path} was written by another version of the scanner. Upgrade this one.")
        texts = {name: str(stored[name]) for name in ("server", "name", "token", "proxy", "ca_file")}
        owners = tuple(map(str, stored.get("repository_owners", ())))
        texts["fingerprint_key"] = str(stored.get("fingerprint_key", ""))
        return ScannerState(**texts, excerpts=stored["excerpts"] is True, repository_owners=owners)
    except OSError as error:
        raise StateError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise StateError(f"{path} is damaged. Delete it, and enrol again with --server and --enrol-token.") from None


def save_state(folder: Path, state: ScannerState) -> None:
    write_privately(state_file(folder), json.dumps({"version": STATE_VERSION, **state._asdict()}, indent=2))


def enrolment_key(folder: Path) -> str:
    """Return the key that makes an enrolment safe to repeat, saving a new one if there is none.

    It is kept until the token is, so that a run which loses the console's answer leaves no second laptop behind.
    Writing it also shows, before a token is issued, that one could be kept.
    """
    path, key = folder / _KEY_FILE_NAME, b""
    with suppress(OSError, ValueError):
        key = bytes.fromhex(path.read_text("ascii"))
    key = key if len(key) == _KEY_BYTES else os.urandom(_KEY_BYTES)
    write_privately(path, key.hex())
    return key.hex()


def delete_enrolment_key(folder: Path) -> None:
    remove_file(folder / _KEY_FILE_NAME)


def write_privately(path: Path, text: str) -> None:
    with _writing_to(path.parent):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        replace_file(path, text, 0o600)


def remove_file(path: Path) -> None:
    with _writing_to(path.parent):
        path.unlink(missing_ok=True)


def replace_file(path: Path, text: str, mode: int) -> None:
    """Write a file in one step, so that a crash leaves either the old text or the new."""
    import tempfile  # only now: --print writes nothing

    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".draft-")  # readable by its owner alone
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(descriptor)
        Path(draft).chmod(mode)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


@contextmanager
def _writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"Cannot write to the state folder {folder}: {error.strerror}. Name another with --state."
        raise StateError(message) from None


@contextmanager
def run_lock(folder: Path, *, wait: bool = True) -> Iterator[bool]:
    """Lock the state folder, and yield whether this run has the lock, as one that waits always does.

    The system frees the lock however the run ends.
    """
    with _writing_to(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor = os.open(folder / "lock", os.O_RDWR | os.O_CREAT, 0o600)
    try:
        with _writing_to(folder):
            while not (is_ours := _take(descriptor)) and wait:
                time.sleep(_SECONDS_BETWEEN_TRIES)
        yield is_ours
    finally:
        os.close(descriptor)


def _take(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            # Not flock, which the copies that scan each home would inherit, and a stuck one would keep.
            fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EAGAIN):
            return False
        raise
    return True
