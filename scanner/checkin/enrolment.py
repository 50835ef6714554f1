"""Reaches the console as this laptop, enrolling if need be, and polls for new decisions. A quiet poll loads no more."""

from __future__ import annotations

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from scanner.checkin.api import ConsoleApi, ConsoleError
from scanner.checkin.connection import Connection
from scanner.checkin.last_check_in import delete_decisions, is_finished, load_decisions, save_decisions
from scanner.checkin.state import ScannerState, delete_enrolment_key, enrolment_key, load_state, save_state, state_file


class ConsoleOptions(NamedTuple):
    """The flags that say how to reach the console.

    None leaves the matter to the saved state. The token and the name count only until enrolment.
    """

    server: str | None
    proxy: str | None
    ca_file: str | None
    enrolment_token: str | None
    name: str | None


def connect(folder: Path, options: ConsoleOptions) -> tuple[ConsoleApi, ScannerState]:
    """Reach the console, enrolling if need be, and learn what may be sent."""
    stored = load_state(folder) or _enrol(folder, options)
    console = console_api(folder, stored, options)
    with explaining_a_refused_token(folder):
        excerpts, owners, key = console.settings(stored.token)
    state = _with_options(stored, options)._replace(excerpts=excerpts, repository_owners=owners, fingerprint_key=key)
    if state != stored:  # only now, so that a mistyped proxy does not replace one that works
        save_state(folder, state)
    return console, state


def check_in_is_due(folder: Path, options: ConsoleOptions, *, enforcing: bool) -> bool:
    """Poll the console, and tell whether there are new decisions or an unfinished check-in.

    It asks even after an unfinished one, so that a laptop which is offline does not scan at every poll.
    """
    state, saved = load_state(folder), load_decisions(folder)
    if not state:
        return True
    with explaining_a_refused_token(folder):
        news = console_api(folder, state, options).decisions_since(state.token, saved.revision if saved else "")
    if news and news != saved:
        save_decisions(folder, news)  # they hold even if the report is then refused
    return not (saved and is_finished(folder, enforcing=enforcing))


def console_api(folder: Path, stored: ScannerState, options: ConsoleOptions) -> ConsoleApi:
    """Return the API of the console that the laptop is enrolled with, and refuse any other address."""
    state = _with_options(stored, options)
    console = ConsoleApi(Connection(options.server or state.server, state.proxy, state.ca_file))
    if console.address != state.server:
        raise ConsoleError(
            f"This laptop is enrolled with {state.server}, and its token goes nowhere else. "
            f"To move it, delete {state_file(folder)}; to report to both, name another folder with --state."
        )
    return console


@contextmanager
def explaining_a_refused_token(folder: Path) -> Iterator[None]:
    """Add to a 401's message how to enrol again."""
    try:
        yield
    except ConsoleError as error:
        if error.status == 401:
            raise ConsoleError(
                f"{error} This laptop's token is no longer accepted. To enrol again, delete {state_file(folder)} "
                "and run with --server and a new --enrol-token."
            ) from None
        raise


def _with_options(stored: ScannerState, options: ConsoleOptions) -> ScannerState:
    return stored._replace(
        proxy=stored.proxy if options.proxy is None else options.proxy,
        ca_file=stored.ca_file if options.ca_file is None else options.ca_file,
    )


def _enrol(folder: Path, options: ConsoleOptions) -> ScannerState:
    if not options.server or not options.enrolment_token:
        raise ConsoleError(
            "This laptop is not enrolled. Give --server and --enrol-token, or see what it would send with --print."
        )
    proxy, ca_file = options.proxy or "", options.ca_file or ""
    console = ConsoleApi(Connection(options.server, proxy, ca_file))
    name = options.name or socket.gethostname()
    token = console.enrol(options.enrolment_token.strip(), name, enrolment_key(folder))
    state = ScannerState(console.address, name, token, proxy, ca_file)
    delete_decisions(folder)
    save_state(folder, state)
    delete_enrolment_key(folder)
    return state
