"""Recognising a full disk, by the error that it caused or before there is one."""

import errno
import sqlite3
from pathlib import Path
from tempfile import TemporaryFile

DISK_FULL = "The server's disk is full, so nothing can be stored. Try again when its operator has made room."

_SQLITE_CODES = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)
_POSTGRESQL_CODE = "53100"
_MIN_FREE_BYTES = 2**20


def is_disk_full(error: BaseException | None) -> bool:
    """Looks at what led to the error too, since Django wraps the driver's, and a rollback may raise another."""
    return error is not None and (
        getattr(error, "sqlite_errorcode", None) in _SQLITE_CODES
        or getattr(error, "sqlstate", None) == _POSTGRESQL_CODE
        or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or is_disk_full(error.__context__)
    )


def require_free_space(folder: Path) -> None:
    """Raises OSError. It writes a file, as a write to SQLite would wait for its lock, and free space ignores quotas."""
    with TemporaryFile(dir=folder) as file:
        file.write(bytes(_MIN_FREE_BYTES))


class TooLarge(Exception):
    """Sending it again will not help. The message names the limit."""


class TooMany(Exception):
    """The same will be accepted after `retry_after` seconds. The message names the limit."""

    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after
