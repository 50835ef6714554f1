"""Databases for the tests: on SQLite, or on the PostgreSQL server that DATABASE_URL names."""

import hashlib
import inspect
import os
import secrets
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import django
from django.conf import settings
from django.db import connection
from django.db.backends.signals import connection_created
from django.db.migrations.loader import MigrationLoader
from django.test.utils import setup_databases, teardown_databases

from tenants import isolation

CACHE = Path(__file__).parents[2] / ".pytest_cache/migrated"


@contextmanager
def database_of_its_own(copy_of=""):
    """Yield the URL of a new PostgreSQL database, which may be a copy of another. On SQLite the URL is empty."""
    url = os.environ.get("DATABASE_URL")
    if not url:
        yield ""
        return
    name = f"test_fleetlens_{secrets.token_hex(4)}"
    with _postgresql() as server:
        server.execute(f"CREATE DATABASE {name} TEMPLATE {_name_in(copy_of) or 'template1'}")
        try:
            yield urlsplit(url)._replace(path=f"/{name}").geturl()
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


def migrate(deployment):
    """Give a deployment its empty tables. SQLite's are kept between runs, until a migration changes."""
    if deployment.environment["DATABASE_URL"]:
        deployment.database_file.parent.mkdir(0o700)
        with _postgresql() as server:
            if server.execute("SELECT to_regrole(%s)", [settings.DATABASE_ROLE]).fetchone() == (None,):
                # The first migration makes the role, and two workers must not both try.
                server.execute("SELECT pg_advisory_lock(hashtext('fleetlens.tests'))")
            deployment.run("django-admin", "migrate", "--skip-checks")
        return
    cached = CACHE / f"{_digest_of_migrations()}.sqlite3"
    if cached.exists():
        deployment.database_file.parent.mkdir(0o700)
        deployment.database_file.touch(0o600)
        deployment.database_file.write_bytes(cached.read_bytes())
    else:
        deployment.run("django-admin", "migrate", "--skip-checks", umask=0o077)
        CACHE.mkdir(parents=True, exist_ok=True)
        unfinished = cached.with_suffix(f".{os.getpid()}")
        with closing(sqlite3.connect(unfinished)) as copy:
            _copy(deployment.database_file, copy)
        unfinished.replace(cached)


@contextmanager
def in_process_copy_of(deployment):
    """Point this process at a copy of a deployment's database. The tests use it in the restricted role."""

    def copy_tables(connection, **_):
        connection_created.disconnect(copy_tables)
        _copy(deployment.database_file, connection.connection)

    if url := deployment.environment["DATABASE_URL"]:
        connection.settings_dict["TEST"] |= {"NAME": f"{_name_in(url)}_copy", "TEMPLATE": _name_in(url)}
    else:
        connection_created.connect(copy_tables)
    with isolation.as_database_owner():
        databases = setup_databases(verbosity=0, interactive=False, serialized_aliases=set())
    try:
        yield
    finally:
        with isolation.as_database_owner():
            teardown_databases(databases, verbosity=0)


def _postgresql():
    import psycopg  # slow to import, and no use on SQLite

    return psycopg.connect(os.environ["DATABASE_URL"], autocommit=True)


def _name_in(url):
    return urlsplit(url).path[1:]


def _copy(file, target):
    with closing(sqlite3.connect(file)) as source:
        source.backup(target)


def _digest_of_migrations():
    migrations = [type(each) for _, each in sorted(MigrationLoader(None).disk_migrations.items())]
    sources = [Path(inspect.getfile(each)).read_text() for each in (isolation, *migrations)]
    return hashlib.sha256(repr([django.__version__, sqlite3.sqlite_version, sources]).encode()).hexdigest()
