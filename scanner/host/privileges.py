"""Runs a scan in a copy of this process that has given up root for good, and that is ended if it hangs."""

from __future__ import annotations

import os
import select
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from scanner.host.accounts import Account

# Loaded only when a scan needs them. An ordinary user may not be allowed to read them, so that would be too late.
LATE_MODULES = (
    *("tomli", "tomllib", "yaml", "zipfile", "plistlib", "pickletools", "configparser", "unicodedata", "zlib", "shlex"),
    *(f"scanner.finders.extensions.{name}" for name in ("vscode", "jetbrains", "chromium", "firefox")),
    *("scanner.flows.interpreter", "scanner.flows.parsers"),
    *(f"scanner.flows.parsers.{name}" for name in ("shell", "python", "powershell", "tokens")),
    *("scanner.finders.servers.dependencies.reader", "encodings.rot_13"),
    *(f"encodings.{name}" for name in ("cp437", "cp1252", "latin_1", "ascii", "utf_8_sig", "idna")),
    *(f"encodings.utf_{bits}{order}" for bits in (16, 32) for order in ("", "_le", "_be")),
    *("encodings.unicode_escape", "encodings.raw_unicode_escape"),
)
_MAX_ANSWER_BYTES = 256 * 1024 * 1024
_MAX_GROUPS = 16  # macOS refuses more


class UnfinishedError(Exception):
    """The other process hung or ended early. The message is a clause that says which."""


def run_as(account: Account, work: Callable[[], str], seconds: float) -> str:
    """Do some work in a forked process with an account's rights, and return the text that it gives."""
    for name in LATE_MODULES:
        with suppress(ImportError):
            import_module(name)
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        os.close(reading)
        _work_and_exit(account, work, writing)
    os.close(writing)
    try:
        answer = _read_all(reading, seconds)
    except BaseException:
        # Not waited for: a process that is stuck on a dead mount may never end.
        os.kill(child, signal.SIGKILL)
        raise
    finally:
        os.close(reading)
    if os.waitpid(child, 0)[1]:
        raise UnfinishedError("ended before it was done")
    return answer.decode()


def _work_and_exit(account: Account, work: Callable[[], str], pipe: int) -> NoReturn:
    status = 1
    try:
        if account.uid:
            os.setgroups(account.gids[:_MAX_GROUPS])
            os.setgid(account.gids[0])
            os.setuid(account.uid)
        with os.fdopen(pipe, "wb") as answer:
            answer.write(work().encode())
        status = 0
    finally:
        os._exit(status)


def _read_all(pipe: int, seconds: float) -> bytes:
    deadline = time.monotonic() + seconds
    answer = bytearray()
    while len(answer) <= _MAX_ANSWER_BYTES and select.select([pipe], [], [], max(0, deadline - time.monotonic()))[0]:
        piece = os.read(pipe, 65536)
        if not piece:
            return bytes(answer)
        answer += piece
    raise UnfinishedError(f"gave no answer in {seconds:g} seconds")
