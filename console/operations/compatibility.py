"""Whether the database's schema is older or newer than this Fleetlens.

Noticing a process whose secret key is not the server's, as when it was given another data folder.
"""

from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.utils.crypto import salted_hmac


def refuse_newer_schema(database: str = DEFAULT_DB_ALIAS) -> None:
    """Django would run on it, and misread or fail to write what a later version has changed."""
    loader = MigrationLoader(connections[database], replace_migrations=False)
    if not loader.applied_migrations.keys() <= loader.graph.nodes.keys():
        raise ValidationError(
            "The database is of a newer Fleetlens than this one. Use that version, or restore an older backup."
        )


def schema_is_current() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


_ENTRY = "secret-key-in-use"


def note_key_in_use() -> None:
    cache.set(_ENTRY, _fingerprint(), timeout=None)


def server_had_another_key() -> bool:
    return cache.get(_ENTRY) not in (None, _fingerprint())


def _fingerprint() -> str:
    return salted_hmac(_ENTRY, "", algorithm="sha256").hexdigest()
