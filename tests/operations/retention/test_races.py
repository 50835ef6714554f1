"""A report brings a configuration back at the moment when it is being deleted. SQLite has one writer, so no race."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.cache import cache
from django.db import IntegrityError, connection

from console.operations.retention import rules
from console.operations.retention.organisations import delete_organisation
from console.operations.retention.tasks import sweep
from inventory.ingest import ingest
from inventory.models import Change, Configuration
from tenants.models import Organisation
from tests.support.company import Company
from tests.support.homes import ENCODED_SERVER, desktop

pytestmark = pytest.mark.skipif(connection.vendor != "postgresql", reason="needs two writers at once")


@pytest.fixture
def committed(django_db_setup, django_db_blocker, tmp_path_factory):
    with django_db_blocker.unblock():
        company = Company("racing", tmp_path_factory)
        yield company
        delete_organisation(Organisation.objects.get(pk=company.id), actor="test", progress=print)


def on_another_connection(work):
    def then_close():
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(then_close).result()


def leave_unreferenced(company):
    company.report("one", desktop())
    with company.inside():
        Change.objects.all().delete()
    cache.clear()


def test_whichever_commits_second_fails_whole_and_nothing_acknowledged_is_lost(committed, monkeypatch):
    files = desktop(tool=ENCODED_SERVER)
    committed.report("one", files)
    report, laptop, score = committed.scan(files), committed.laptop("one")["id"], committed.tool("tool")["score"]

    leave_unreferenced(committed)
    with pytest.raises(IntegrityError), committed.inside():  # noqa: PT012 (the commit raises)
        ingest(laptop, json.dumps(report).encode())
        on_another_connection(sweep)
    assert committed.report("one", files)[0] == 1
    assert committed.tool("tool")["score"] == score

    leave_unreferenced(committed)
    delete, answers = rules.delete_without_cascade, []

    def report_then_delete(rows):
        if rows.model is Configuration and not answers:
            answers.append(on_another_connection(lambda: committed.send("one", report).status_code))
        delete(rows)

    monkeypatch.setattr(rules, "delete_without_cascade", report_then_delete)
    sweep()
    sweep()
    committed.settle()
    assert (answers, committed.tool("tool")["score"]) == ([200], score)
