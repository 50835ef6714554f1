"""Backups, which are written while the server runs and fit either database.

A backup is a ZIP of a manifest and, for each table, its rows as lines of JSON. Tables are taken as the applied
migrations define them, whatever the installed models say by now.
"""

import lzma
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from io import BufferedReader, BufferedWriter
from typing import IO, Any, Literal, cast
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import msgspec
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import AutoField, Field, JSONField, Model, TextField
from django.db.models.functions import Cast
from django.utils import timezone

import scanner
from console.operations.compatibility import refuse_newer_schema

_MANIFEST = "manifest.json"
_ROWS_PER_READ = 500
# What zipfile raises depends on which byte is wrong.
_DAMAGE = (BadZipFile, EOFError, KeyError, OSError, RuntimeError, ValueError, lzma.LZMAError, zlib.error)


class BackupTable(msgspec.Struct):
    """What the manifest says of one table."""

    columns: list[str]
    row_count: int
    # The highest id ever given out. Links name laptops by id, so a deleted laptop's must not be given out again.
    last_id: int | None


class BackupManifest(msgspec.Struct):
    """A backup's table of contents, with the secret key and the migrations that its rows need."""

    format: Literal[1]
    version: str
    made_at: str
    secret_key: str
    migrations: list[tuple[str, str]]
    tables: dict[str, BackupTable]


class ArchiveWriter:
    def __init__(self, file: IO[bytes]) -> None:
        self._zip = ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1)

    def __enter__(self) -> "ArchiveWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self._zip.close()

    def add_rows(self, table: str, rows: Iterable[Sequence[Any]]) -> int:
        count = 0
        with BufferedWriter(cast(Any, self._zip.open(_member(table), "w", force_zip64=True))) as member:
            for row in rows:
                member.write(msgspec.json.encode(row) + b"\n")
                count += 1
        return count

    def finish(self, manifest: BackupManifest) -> None:
        """Write the manifest. It comes last, so that a backup which was cut short cannot pass for a whole one."""
        self._zip.writestr(_MANIFEST, msgspec.json.encode(manifest))


class ArchiveReader:
    def __init__(self, file: IO[bytes]) -> None:
        """Open a backup and check every checksum in it, before anything is changed."""
        try:
            self._zip = ZipFile(file)
            if damaged := self._zip.testzip():
                raise BadZipFile(f"{damaged} fails its checksum")
            self.manifest = msgspec.json.decode(self._zip.read(_MANIFEST), type=BackupManifest)
            for table in self.manifest.tables:
                self._zip.getinfo(_member(table))
        except (*_DAMAGE, msgspec.DecodeError) as error:
            raise ValidationError(f"This is not a whole backup of Fleetlens: {error}.") from None

    def rows(self, table: str) -> Iterator[list[Any]]:
        with BufferedReader(cast(Any, self._zip.open(_member(table)))) as member:
            for line in member:
                yield msgspec.json.decode(line, type=list)


def _member(table: str) -> str:
    return f"tables/{table}.jsonl"


def write_backup(file: IO[bytes], database: str = DEFAULT_DB_ALIAS) -> BackupManifest:
    """Write every table as it was at one moment. On PostgreSQL, call this as the database's owner."""
    with _snapshot(database):
        made_at = timezone.now().isoformat(timespec="seconds")
        refuse_newer_schema(database)
        if not (migrations := sorted(MigrationRecorder(connections[database]).applied_migrations())):
            raise ValidationError("The database is empty. Are FLEETLENS_DATA and DATABASE_URL set as for the server?")
        with ArchiveWriter(file) as archive:
            tables = {name: _write_table(archive, model, database) for name, model in models_after(migrations).items()}
            manifest = BackupManifest(1, scanner.__version__, made_at, settings.SECRET_KEY, migrations, tables)
            archive.finish(manifest)
    return manifest


@contextmanager
def _snapshot(database: str) -> Iterator[None]:
    connection = connections[database]
    if connection.vendor == "postgresql":
        with transaction.atomic(database), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            # A role that is shown only some rows then fails, where it would have written a backup without them.
            cursor.execute("SET LOCAL row_security = off")
            yield
    else:
        # Not `atomic`, which takes the write lock.
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")
            try:
                yield
            finally:
                connection.rollback()


def _write_table(archive: ArchiveWriter, model: type[Model], database: str) -> BackupTable:
    fields = stored_fields(model)
    # JSON as text, which spares parsing it and keeps its null apart from SQL's.
    values = [Cast(f.name, TextField()) if isinstance(f, JSONField) else f.attname for f in fields.values()]
    rows = model._base_manager.using(database).order_by().values_list(*values).iterator(_ROWS_PER_READ)
    return BackupTable(list(fields), archive.add_rows(model._meta.db_table, rows), last_id(model, database))


def models_after(migrations: Iterable[tuple[str, str]]) -> dict[str, type[Model]]:
    """Return the models as these migrations leave them, by table."""
    apps = MigrationLoader(None).project_state(list(migrations)).apps
    models = apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models if model._meta.managed and not model._meta.proxy}


def stored_fields(model: type[Model]) -> "dict[str, Field[Any, Any]]":
    """Return a model's stored fields, by column."""
    return {field.column: field for field in model._meta.local_fields if field.column and not field.generated}


def last_id(model: type[Model], database: str) -> int | None:
    """Return the highest id that a table has ever given out."""
    if not isinstance(model._meta.pk, AutoField):
        return None
    table, column = model._meta.db_table, model._meta.pk.column
    with connections[database].cursor() as cursor:
        if connections[database].vendor == "postgresql":
            cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))", [table, column])
        else:
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table])
        return cursor.fetchone()[0] or None


def set_last_id(model: type[Model], database: str, value: int) -> None:
    table, column = model._meta.db_table, model._meta.pk.column
    with connections[database].cursor() as cursor:
        if connections[database].vendor == "postgresql":
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [table, column, value])
        else:
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, value])
