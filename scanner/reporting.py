"""One round with the console: enrol if need be, report, and fetch the decisions."""

from __future__ import annotations

import socket
from dataclasses import replace
from pathlib import Path

from scanner.console_api import Console, ConsoleError
from scanner.laptop import Laptop
from scanner.scan import scan
from scanner.state import State, check_writable, load_state, save_state, state_file
from scanner.summary import summary


def report_to_console(laptop: Laptop, folder: Path, server: str | None, token: str | None, name: str | None) -> str:
    """Returns a summary for the laptop's user. `token` enrols, and is ignored once the laptop has its own."""
    state = load_state(folder) or _enrol(folder, server, token, name)
    console = Console(server or state.server)
    if console.address != state.server:
        raise ConsoleError(
            f"This laptop is enrolled with {state.server}, and its token goes nowhere else. "
            f"To move it, delete {state_file(folder)}; to report to both, name another folder with --state."
        )
    report = scan(laptop)
    try:
        changes = console.send(state.token, report)
        state = replace(state, decisions=console.decisions(state.token))
    except ConsoleError as error:
        if error.status == 401:
            raise ConsoleError(
                f"{error} This laptop's token is no longer accepted. To enrol again, delete {state_file(folder)} "
                "and run with --server and a new --enrol-token."
            ) from None
        raise
    save_state(folder, state)
    return summary(report, changes, state)


def _enrol(folder: Path, server: str | None, token: str | None, name: str | None) -> State:
    if not server or not token:
        raise ConsoleError(
            "This laptop is not enrolled. Give --server and --enrol-token, or see what it would send with --print."
        )
    console = Console(server)
    check_writable(folder)
    name = name or socket.gethostname()
    state = State(console.address, name, console.enrol(token.strip(), name))
    save_state(folder, state)
    return state
