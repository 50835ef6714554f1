"""The link to the employee's page. Where root scans for everyone, a copy lies where everyone can read it."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from scanner.checkin.api import ConsoleError
from scanner.checkin.connection import InvalidSettingError
from scanner.checkin.enrolment import ConsoleOptions, console_api
from scanner.checkin.last_check_in import load_decisions
from scanner.checkin.state import StateError, load_state, replace_file
from scanner.target import ScanTarget

# Beside the installed scanner. Not in ProgramData, where any user could plant a link of their own.
_SHARED_FILES = {
    "linux": "opt/fleetlens/my-page.txt",
    "macos": "opt/fleetlens/my-page.txt",
    "windows": "Program Files/Fleetlens/my-page.txt",
}


def my_page(laptop: ScanTarget, folder: Path, options: ConsoleOptions) -> str:
    """Return the link to the employee's page: fresh if this user may ask the console, else the last one saved."""
    cause = "This laptop has not reported to a console yet."
    try:
        if state := load_state(folder):
            if link := console_api(folder, state, options).decisions(state.token, retry=False).link:
                return link
            cause = f"{state.server} gave none."
    except (ConsoleError, StateError, InvalidSettingError) as error:
        cause = str(error)
    saved = load_decisions(folder)
    if link := (saved and saved.link) or _published_link(laptop):
        return link
    raise StateError(f"There is no link to your page. {cause}")


def publish_link(laptop: ScanTarget, link: str) -> list[str]:
    """Leave the link where every user can read it, if root scans for all. Return what went wrong."""
    if not (laptop.all_users and laptop.root) or link == _published_link(laptop):
        return []
    path = laptop.root / _SHARED_FILES[laptop.os]
    try:
        for folder in (path.parent.parent, path.parent):
            with suppress(FileExistsError):
                folder.mkdir()
                folder.chmod(0o755)  # whatever root's umask is
        replace_file(path, f"{link}\n", 0o644)
    except OSError as error:
        return [f"Cannot write {path}: {error.strerror}. Users cannot get the link to their page."]
    return []


def _published_link(laptop: ScanTarget) -> str:
    try:
        return (laptop.root / _SHARED_FILES[laptop.os]).read_text("utf-8").strip() if laptop.root else ""
    except (OSError, ValueError):
        return ""
