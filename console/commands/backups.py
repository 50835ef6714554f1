"""The `backup`, `restore` and `move-to-postgres` commands."""

import os
import shutil
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import OperationalError, connection, connections
from django.db.utils import ConnectionHandler

from console.operations.backup import ArchiveReader, BackupManifest, write_backup
from console.operations.compatibility import server_had_another_key
from console.operations.restore import restore_backup
from tenants.isolation import as_database_owner

_STANDARD_STREAM = "-"


def backup(args: Namespace) -> None:
    with _naming_file_errors(f"Cannot write {args.file}"), _new_file(args.file) as file, as_database_owner():
        if connection.introspection.table_names() and server_had_another_key():
            raise ValidationError(
                "The server has another secret key, which this backup would lack. "
                "Set FLEETLENS_DATA and FLEETLENS_SECRET_KEY as for the server."
            )
        manifest = write_backup(file)
    _say(f"Backed up {_size(manifest)}. The file holds the secret key and is not encrypted: keep it private.")


def restore(args: Namespace) -> None:
    with _naming_file_errors(f"Cannot restore {args.file}"), _seekable(args.file) as file, as_database_owner():
        archive = ArchiveReader(file)
        restore_backup(archive)
    _say(f"Restored {_size(archive.manifest)}, as of {archive.manifest.made_at}. Next: fleetlens serve")


def move_to_postgres(args: Namespace) -> None:
    source = settings.EMBEDDED_DATABASE["NAME"]
    if not settings.DATABASE_URL:
        raise ValidationError("Set DATABASE_URL to the empty PostgreSQL database that the data is to move to.")
    if not source.exists():
        raise ValidationError(f"There is no {source}. Set FLEETLENS_DATA as for the server.")
    with (
        _naming_file_errors(f"Cannot write to {settings.DATA_FOLDER}"),
        tempfile.TemporaryFile(dir=settings.DATA_FOLDER) as file,
        _embedded_database_alone() as embedded,
        as_database_owner(),
    ):
        connection.ensure_connection()  # a wrong address is better found before the long part
        manifest = write_backup(file, embedded)
        restore_backup(ArchiveReader(file))
    _say(f"Copied and counted {_size(manifest)}. From now on, keep DATABASE_URL set. {source} is as it was.")


@contextmanager
def _embedded_database_alone() -> Iterator[str]:
    """Lock SQLite and yield its alias, since what a server stored during the copy would be left behind."""
    embedded = ConnectionHandler({"default": settings.EMBEDDED_DATABASE | {"OPTIONS": {"timeout": 1}}})["default"]
    embedded.alias = "embedded"
    connections[embedded.alias] = embedded
    try:
        with embedded.cursor() as cursor:
            for statement in ("PRAGMA locking_mode = EXCLUSIVE", "BEGIN EXCLUSIVE", "COMMIT"):
                cursor.execute(statement)
    except OperationalError as error:
        raise ValidationError(f"Stop `fleetlens serve` first: {error}.") from None
    try:
        yield embedded.alias
    finally:
        embedded.close()


@contextmanager
def _new_file(name: str) -> Iterator[IO[bytes]]:
    """Yield a file that gets its name only once it is whole, or standard output for `-`."""
    if name == _STANDARD_STREAM:
        if sys.stdout.isatty():
            raise ValidationError("A backup is not for a terminal. Send it to a file or a pipe.")
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    path = Path(name)
    if os.path.lexists(path):
        raise ValidationError(f"{name} exists, and is never overwritten.")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".fleetlens-") as folder:
        draft = Path(folder, path.name)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.rename(path)


@contextmanager
def _seekable(name: str) -> Iterator[IO[bytes]]:
    if name == _STANDARD_STREAM:
        with tempfile.TemporaryFile(dir=settings.DATA_FOLDER) as copy:
            shutil.copyfileobj(sys.stdin.buffer, copy)
            yield copy
    else:
        with Path(name).open("rb") as file:
            yield file


@contextmanager
def _naming_file_errors(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ValidationError(f"{what}: {error.strerror or error}.") from None


def _size(manifest: BackupManifest) -> str:
    return f"{sum(table.row_count for table in manifest.tables.values()):,} rows in {len(manifest.tables)} tables"


def _say(message: str) -> None:
    print(message, file=sys.stderr)
