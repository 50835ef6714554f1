from datetime import timedelta

import pytest
from django.apps import apps
from django.core.cache import cache
from django.utils import timezone

from console.operations.retention import batches, tasks
from console.operations.retention.tasks import sweep


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_SIZE", 3)
    monkeypatch.setattr(tasks, "SECONDS_PER_TURN", 600)
    cache.clear()


@pytest.fixture
def days_pass(monkeypatch):
    """Moves the clock on, and runs the sweep."""

    def move(days):
        now = timezone.now
        monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(days=days))
        sweep()

    return move


@pytest.fixture
def stored():
    """Every row that names the company, by table."""

    def read(company):
        models = [model for model in apps.get_models() if hasattr(model, "organisation_id")]
        with company.inside():
            own = {model.__name__: model._base_manager.filter(organisation=company.id) for model in models}
            return {name: found for name, table in own.items() if (found := list(table.order_by("pk").values()))}

    return read
