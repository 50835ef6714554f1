"""Reaching the console as this laptop: enrolling if need be, and asking for news. A poll loads no more than this."""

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
    """What this run was told. None leaves the matter to the state; the token and name count only until enrolment."""

    server: str | None
    proxy: str | None
    ca_file: str | None
    enrolment_token: str | None
    name: str | None


def connect(folder: Path, given: ConsoleOptions) -> tuple[ConsoleApi, ScannerState]:
    """Enrols if need be, and learns what may be sent."""
    stored = load_state(folder) or _enrol(folder, given)
    console = console_api(folder, stored, given)
    with explaining_a_refused_token(folder):
        state = _as_given(stored, given)._replace(excerpts=console.wants_excerpts(stored.token))
    if state != stored:  # only now, so that a mistyped proxy does not replace one that works
        save_state(folder, state)
    return console, state


def check_in_is_due(folder: Path, given: ConsoleOptions, *, enforcing: bool) -> bool:
    """Asks first even after an unfinished round, so that a laptop which is offline does not scan at every poll."""
    state, kept = load_state(folder), load_decisions(folder)
    if not state:
        return True
    with explaining_a_refused_token(folder):
        news = console_api(folder, state, given).orders_since(state.token, kept.revision if kept else "")
    if news and news != kept:
        save_decisions(folder, news)  # they hold even if the report is then refused
    return not (kept and is_finished(folder, enforcing=enforcing))


def console_api(folder: Path, stored: ScannerState, given: ConsoleOptions) -> ConsoleApi:
    state = _as_given(stored, given)
    console = ConsoleApi(Connection(given.server or state.server, state.proxy, state.ca_file))
    if console.address != state.server:
        raise ConsoleError(
            f"This laptop is enrolled with {state.server}, and its token goes nowhere else. "
            f"To move it, delete {state_file(folder)}; to report to both, name another folder with --state."
        )
    return console


@contextmanager
def explaining_a_refused_token(folder: Path) -> Iterator[None]:
    try:
        yield
    except ConsoleError as error:
        if error.status == 401:
            raise ConsoleError(
                f"{error} This laptop's token is no longer accepted. To enrol again, delete {state_file(folder)} "
                "and run with --server and a new --enrol-token."
            ) from None
        raise


def _as_given(stored: ScannerState, given: ConsoleOptions) -> ScannerState:
    return stored._replace(
        proxy=stored.proxy if given.proxy is None else given.proxy,
        ca_file=stored.ca_file if given.ca_file is None else given.ca_file,
    )


def _enrol(folder: Path, given: ConsoleOptions) -> ScannerState:
    if not given.server or not given.enrolment_token:
        raise ConsoleError(
            "This laptop is not enrolled. Give --server and --enrol-token, or see what it would send with --print."
        )
    proxy, ca_file = given.proxy or "", given.ca_file or ""
    console = ConsoleApi(Connection(given.server, proxy, ca_file))
    name = given.name or socket.gethostname()
    token = console.enrol(given.enrolment_token.strip(), name, enrolment_key(folder))
    state = ScannerState(console.address, name, token, proxy, ca_file)
    delete_decisions(folder)
    save_state(folder, state)
    delete_enrolment_key(folder)
    return state
