"""Set-up that runs once in a process. Later tests get the rows that it left, inside their own transactions."""

import hashlib
from contextlib import contextmanager
from copy import deepcopy
from functools import cache, wraps

from django.db import connection
from django.utils import timezone

_FILLED_BY_MIGRATE = {"auth_permission", "django_content_type", "django_migrations"}
_THE_COMPANY = object()
_snapshots = {}


def built_once(build):
    """Run a fixture or helper that sets up a company once, and restore its outcome for each later call.

    A snapshot serves only the same arguments on the same day, with exactly the same rows in the database. So `build`
    takes the company first, changes nothing but rows and its tokens, returns it or plain data, and does not depend on
    a test's settings or patches. Its timestamps stay as they were, up to some minutes old.
    """

    @wraps(build)
    def restore_or_build(*args, **fixtures):
        if not connection.in_atomic_block:  # not a test that is rolled back
            return build(*args, **fixtures)
        company, *others = *args, *fixtures.values()
        before = _all_rows()
        digest = hashlib.sha256(repr(before).encode()).digest()
        key = (build, company.slug, repr(others), timezone.now().date(), digest)
        if key in _snapshots:
            changes, tokens, result = _snapshots[key]
            _apply(changes)
            company.tokens |= tokens
        else:
            result = build(*args, **fixtures)
            result = _THE_COMPANY if result is company else result
            _snapshots[key] = _changes(before, _all_rows()), dict(company.tokens), result
        return company if result is _THE_COMPANY else deepcopy(result)

    return restore_or_build


@contextmanager
def _owners_cursor():
    """Yield a cursor that row-level security does not bind."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SET ROLE NONE")
        yield cursor
        if connection.vendor == "postgresql":
            cursor.execute("RESET ROLE")


@cache
def _tables():
    """Return each table's first column, which is its key."""
    tables = set(connection.introspection.table_names()) - _FILLED_BY_MIGRATE
    # It holds the last id of each table. It comes last, since inserting into the others changes it.
    sequences = ["sqlite_sequence"] if connection.vendor == "sqlite" else []
    with _owners_cursor() as cursor:
        keys = {}
        for table in [*sorted(tables), *sequences]:
            cursor.execute(f"SELECT * FROM {table} LIMIT 0")
            keys[table] = cursor.description[0][0]
    return keys


def _all_rows():
    rows, tables = {}, _tables()
    with _owners_cursor() as cursor:
        for table, key in tables.items():
            rows[table] = {row[0]: row for row in cursor.cursor.execute(f'SELECT * FROM {table} ORDER BY "{key}"')}
    return rows


def _changes(before, after):
    """Return for each table the keys to delete and the rows to insert."""
    changes = {}
    for table, old in before.items():
        new = after[table]
        if keys := sorted(key for key in old.keys() | new.keys() if old.get(key) != new.get(key)):
            changes[table] = [[key] for key in keys], [new[key] for key in keys if key in new]
    return changes


def _apply(changes):
    with _owners_cursor() as cursor:
        for table, (keys, rows) in changes.items():
            cursor.executemany(f'DELETE FROM {table} WHERE "{_tables()[table]}" = %s', keys)
            if rows:
                cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(rows[0]))})", rows)
