import sqlite3

import pytest
from django.db import connection

from inventory.models import Installation, Tool
from jobs.models import Job
from tests.support.homes import desktop, npx

USUAL_LIMIT = 32_766


@pytest.fixture
def usual_sqlite(db):
    """Debian builds SQLite with a higher limit than its authors do."""
    if connection.vendor != "sqlite":
        yield
        return
    connection.ensure_connection()
    before = connection.connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, USUAL_LIMIT)
    yield
    connection.connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, before)


def test_a_list_of_ids_keys_or_texts_can_be_longer_than_sqlite_allows(acme, usual_sqlite):
    acme.report("one", desktop(**{'é"\\': npx("wanted"), "other": npx("other")}))
    absent = range(-USUAL_LIMIT, 0)
    with acme.inside():
        tool = Tool.objects.get(identity="pkg:npm/wanted")
        Job.objects.create(stage=Job.Stage.LAPTOP, subject_id=tool.pk, since=tool.first_seen_at)
        ids, names = [*absent, tool.pk], [*map(str, absent), tool.name]

        assert Tool.objects.get(pk__in=ids) == Tool.objects.get(name__in=names) == tool
        assert Installation.objects.get(tool__in=ids).tool == tool
        assert Tool.objects.exclude(pk__in=ids).count() == Tool.objects.count() - 1
        assert Job.objects.filter(subject_id__in=ids).delete()[0] == 1
