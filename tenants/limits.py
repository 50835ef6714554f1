"""The errors for input that is over a limit, and how to tell that the server's disk is full."""

import errno
import sqlite3
from pathlib import Path
from tempfile import TemporaryFile

DISK_FULL = "The server's disk is full, so nothing can be stored. Try again when its operator has made room."

_SQLITE_CODES = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)
_POSTGRESQL_CODE = "53100"
_MIN_FREE_BYTES = 2**20


class TooLarge(Exception):
    """Input is over a limit of size, so sending it again will not help. The message names the limit."""


class TooMany(Exception):
    """A caller is over a rate, and will be accepted again after `retry_after` seconds. The message names the limit."""

    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def is_disk_full(error: BaseException | None) -> bool:
    """Say whether a full disk caused an error, or one that led to it: Django wraps it, and a rollback may hide it."""
    return error is not None and (
        getattr(error, "sqlite_errorcode", None) in _SQLITE_CODES
        or getattr(error, "sqlstate", None) == _POSTGRESQL_CODE
        or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or is_disk_full(error.__context__)
    )


def require_free_space(folder: Path) -> None:
    """Raise OSError unless a file can be written in the folder.

    A write to SQLite would wait for its lock, and the disk's free space ignores quotas.
    """
    with TemporaryFile(dir=folder) as file:
        file.write(bytes(_MIN_FREE_BYTES))
