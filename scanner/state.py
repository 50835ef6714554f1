"""What a laptop remembers between scans: its server, its token and the last decisions."""

from __future__ import annotations

import json
import os
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from scanner.laptop import Laptop

STATE_VERSION = 1

_FILE_NAME = "state.json"
_DEFAULT_FOLDERS = {
    "linux": ".local/state/fleetlens",
    "macos": "Library/Application Support/Fleetlens",
    "windows": "AppData/Local/Fleetlens",
}


class StateError(Exception):
    pass


@dataclass(frozen=True)
class Decision:
    kind: str
    identity: str
    action: str
    reason: str


@dataclass(frozen=True)
class State:
    server: str
    name: str
    token: str
    decisions: tuple[Decision, ...] = ()


def default_folder(laptop: Laptop) -> Path:
    return (laptop.home or Path.home()) / _DEFAULT_FOLDERS[laptop.os]


def state_file(folder: Path) -> Path:
    return folder / _FILE_NAME


def load_state(folder: Path) -> State | None:
    path = state_file(folder)
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] != STATE_VERSION:
            raise StateError(f"{path} was written by another version of the scanner. Upgrade this one.")
        decisions = tuple(Decision(**decision) for decision in stored["decisions"])
        return State(str(stored["server"]), str(stored["name"]), str(stored["token"]), decisions)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise StateError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, LookupError, TypeError):
        raise StateError(f"{path} is damaged. Delete it, and enrol again with --server and --enrol-token.") from None


def check_writable(folder: Path) -> None:
    """A token is issued once: if it could not be kept, the console would list a laptop that never reports."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise _unwritable(folder, error) from None


def save_state(folder: Path, state: State) -> None:
    try:
        _replace(state_file(folder), json.dumps({"version": STATE_VERSION, **asdict(state)}, indent=2))
    except OSError as error:
        raise _unwritable(folder, error) from None


def _replace(path: Path, text: str) -> None:
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".state-")  # readable by its owner alone
    try:
        with os.fdopen(descriptor, "w", encoding="ascii") as file:
            file.write(text)
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _unwritable(folder: Path, error: OSError) -> StateError:
    return StateError(f"Cannot write to the state folder {folder}: {error.strerror}. Name another with --state.")
