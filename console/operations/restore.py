"""Fills an empty database from a backup, all or nothing.

The schema comes from the migrations that the backup names, never from the file. So the restricted role, its grants,
row-level security and the triggers are those of a new installation.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import CharField, ForeignKey, IntegerField, JSONField, Model, TextField

from console.operations.backup import ArchiveReader, BackupManifest, models_after, set_last_id, stored_fields
from console.settings.environment import replace_secret_key

_FILLED_BY_MIGRATE = ("auth_permission", "django_content_type")
_SAME_IN_JSON = (CharField, IntegerField, JSONField, TextField)


def restore_backup(archive: ArchiveReader) -> None:
    """Restore a backup's tables and secret key. On PostgreSQL, call this as the database's owner."""
    manifest = archive.manifest
    models = _models_of(manifest)
    _refuse_other_key(manifest)
    # SQLite changes a schema only with these checks off, and cannot switch them off inside a transaction.
    with connection.constraint_checks_disabled(), transaction.atomic():
        _refuse_to_overwrite(manifest, models)
        MigrationExecutor(connection).migrate(_newest_of_each_app(manifest))
        with _foreign_keys_checked_at_the_end(list(models)):
            for name in _FILLED_BY_MIGRATE:
                _execute(f"DELETE FROM {name}")
            for name, model in models.items():
                _load_table(archive, name, model)
        call_command("createcachetable", verbosity=0)
        replace_secret_key(settings.DATA_FOLDER, manifest.secret_key)


def _models_of(manifest: BackupManifest) -> dict[str, type[Model]]:
    if set(manifest.migrations) <= MigrationLoader(None).graph.nodes.keys():
        models = models_after(manifest.migrations)
        columns = {name: set(stored_fields(model)) for name, model in models.items()}
        if columns == {name: set(table.columns) for name, table in manifest.tables.items()}:
            return models
    raise ValidationError(
        f"This Fleetlens does not know the backup's tables. Restore it with version {manifest.version} or later."
    )


def _refuse_other_key(manifest: BackupManifest) -> None:
    if manifest.secret_key == settings.SECRET_KEY:
        return
    if settings.CHOSEN_SECRET_KEY:
        raise ValidationError(
            "FLEETLENS_SECRET_KEY is not the backup's key. Unset it, and the backup's is written to the data folder."
        )
    if settings.DATABASE_URL and settings.EMBEDDED_DATABASE["NAME"].exists():
        raise ValidationError(
            f"{settings.DATA_FOLDER} holds another installation, whose secret key would be lost. "
            "Set FLEETLENS_DATA to a new folder."
        )


def _refuse_to_overwrite(manifest: BackupManifest, models: dict[str, type[Model]]) -> None:
    in_use = set(connection.introspection.table_names()).intersection(models).difference(_FILLED_BY_MIGRATE)
    is_newer = not MigrationLoader(connection).applied_migrations.keys() <= set(manifest.migrations)
    if is_newer or any(models[name]._base_manager.exists() for name in in_use):
        remedy = "DATABASE_URL to a new database" if settings.DATABASE_URL else "FLEETLENS_DATA to a new folder"
        raise ValidationError(f"The database is not empty, and is never overwritten. Set {remedy}.")


def _newest_of_each_app(manifest: BackupManifest) -> list[tuple[str, str]]:
    """Return each app's last migration. Given an earlier one as a target, Django would undo those after it."""
    nodes = MigrationLoader(None).graph.node_map
    earlier = {parent.key for key in manifest.migrations for parent in nodes[key].parents if parent.key[0] == key[0]}
    return [key for key in manifest.migrations if key not in earlier]


@contextmanager
def _foreign_keys_checked_at_the_end(tables: list[str]) -> Iterator[None]:
    if connection.vendor != "postgresql":
        yield
        connection.check_constraints()
        return
    # As pg_restore does. Merely deferred, the checks would queue in the server's memory, one for each row and key.
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid) FROM pg_constraint "
            "WHERE contype = 'f' AND conrelid::regclass::text = ANY(%s)",
            [tables],
        )
        keys = cursor.fetchall()
    for table, name, _ in keys:
        _execute(f"ALTER TABLE {table} DROP CONSTRAINT {name}")
    yield
    for table, name, definition in keys:
        _execute(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}")


def _load_table(archive: ArchiveReader, name: str, model: type[Model]) -> None:
    table = archive.manifest.tables[name]
    try:
        _insert(name, table.columns, _database_rows(archive, name, model))
    except (DataError, IntegrityError, msgspec.DecodeError) as error:
        raise ValidationError(f"The database refused a row of {name}, so nothing was stored: {error}") from None
    if (count := model._base_manager.count()) != table.row_count:
        raise ValidationError(f"{name} has {count:,} rows in place of {table.row_count:,}, so nothing was stored.")
    if table.last_id:
        set_last_id(model, connection.alias, table.last_id)
    if connection.vendor == "postgresql":
        _execute(f"ANALYZE {connection.ops.quote_name(name)}")


def _database_rows(archive: ArchiveReader, name: str, model: type[Model]) -> Iterator[list[Any]]:
    by_column = {key: f.target_field if isinstance(f, ForeignKey) else f for key, f in stored_fields(model).items()}
    fields = [by_column[column] for column in archive.manifest.tables[name].columns]
    to_convert = [(index, field) for index, field in enumerate(fields) if not isinstance(field, _SAME_IN_JSON)]
    database = transaction.get_connection()  # not the proxy, which would be looked up for every value
    for row in archive.rows(name):
        for index, field in to_convert:
            if row[index] is not None:
                row[index] = field.get_db_prep_save(field.to_python(row[index]), database)
        yield row


def _insert(table: str, columns: list[str], rows: Iterator[list[Any]]) -> None:
    quote = connection.ops.quote_name
    target = f"{quote(table)} ({', '.join(map(quote, columns))})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            statement = f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(columns))})"
            cursor.executemany(statement, rows)  # type: ignore[arg-type]


def _execute(statement: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement)
