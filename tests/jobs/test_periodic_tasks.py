"""Whichever statement fails for one organisation, every periodic task does all its work for the next."""

from datetime import timedelta
from itertools import count

import pytest
from django.conf import settings
from django.core.cache import cache
from django.db import connection, transaction
from django.utils import timezone
from django_scopes import get_scope

from alerts.messages import compose_test
from alerts.models import Destination
from console.celery import app
from tests.alerts.receivers import add

# It enters no organisation.
GLOBAL = {"operations.analyse"}


def statements_for(healthy, task, broken, fails_from):
    """Runs the task, with every statement for `broken` failing from that one on. Also says whether any did."""
    seen = {healthy.id: 0, broken.id: 0}

    def watch(execute, sql, *args):
        organisation = get_scope().get("organisation")
        if organisation != broken.id:
            transaction.set_rollback(False)  # of the test's own transaction, which a task does not have
        if organisation in seen and "SAVEPOINT" not in sql:
            seen[organisation] += 1
            if organisation == broken.id and seen[organisation] > fails_from:
                raise RuntimeError("Any fault at all")
        return execute(sql, *args)

    cache.clear()
    with transaction.atomic():
        with connection.execute_wrapper(watch):
            app.tasks[task]()
        transaction.set_rollback(True)
    return seen[healthy.id], seen[broken.id] > fails_from


@pytest.mark.parametrize("task", sorted(settings.PERIODIC_TASKS.keys() - GLOBAL))
def test_a_fault_in_one_organisation_holds_up_no_other(task, acme, rival, monkeypatch):
    app.loader.import_default_modules()
    monkeypatch.setattr("jobs.sweep.random.shuffle", list.sort)
    for company in (acme, rival):
        add(company, channel="email", recipients=["soc@example.test"])
        with company.inside():
            compose_test(Destination.objects.get())
    later = timezone.now() + timedelta(seconds=1)
    monkeypatch.setattr(timezone, "now", lambda: later)

    usual, _ = statements_for(rival, task, acme, fails_from=float("inf"))
    assert usual > 0
    for position in count():
        statements, has_failed = statements_for(rival, task, acme, fails_from=position)
        assert statements == usual, position
        if not has_failed:
            break
    assert position > 0
