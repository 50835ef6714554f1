"""Checks that this process fits its database: that it has the same schema, and the server's secret key."""

from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.utils.crypto import salted_hmac

_CACHE_KEY = "secret-key-in-use"


def refuse_newer_schema(database: str = DEFAULT_DB_ALIAS) -> None:
    """Refuse a database of a later version, which Django would run on, and misread or fail to write."""
    loader = MigrationLoader(connections[database], replace_migrations=False)
    if not loader.applied_migrations.keys() <= loader.graph.nodes.keys():
        raise ValidationError(
            "The database is of a newer Fleetlens than this one. Use that version, or restore an older backup."
        )


def schema_is_current() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def note_key_in_use() -> None:
    """Store a fingerprint of this server's secret key, for other processes to compare theirs with."""
    cache.set(_CACHE_KEY, _fingerprint(), timeout=None)


def server_had_another_key() -> bool:
    """Say whether the last server to start had another secret key, as when it had another data folder."""
    return cache.get(_CACHE_KEY) not in (None, _fingerprint())


def _fingerprint() -> str:
    return salted_hmac(_CACHE_KEY, "", algorithm="sha256").hexdigest()
