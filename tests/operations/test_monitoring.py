from datetime import timedelta

import pytest
from django.core.cache import cache
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from console.operations import monitoring
from jobs.models import MAX_ATTEMPTS, Job
from rollups.tasks import sweep
from tests.support.homes import ASKS_FIRST

TOKEN = "an-operators-token-of-32-characters"
NOTICES = ("jobs are stuck", "Evaluation failed", "Evaluation is overdue", "Evaluation pending", "now up to date")


@pytest.fixture
def run_scheduled_job(monkeypatch):
    def run(ago=timedelta(0)):
        then = timezone.now() - ago
        monitoring._next_write_at.clear()
        with monkeypatch.context() as patch:
            patch.setattr(timezone, "now", lambda: then)
            sweep.apply()

    cache.clear()
    yield run
    cache.clear()


def change_jobs(company, **values):
    with company.inside():
        return Job.objects.update(**values)


def test_the_banner_says_what_is_wrong_with_the_jobs(acme, run_scheduled_job):
    def banner(path="tools"):
        page = acme.page(path)
        return [notice for notice in NOTICES if notice in page], "/freshness" in page

    assert banner() == ([], False)
    run_scheduled_job(ago=timedelta(minutes=6))
    assert banner() == (["jobs are stuck"], False)
    run_scheduled_job()
    assert banner() == ([], False)

    acme.send("one", acme.scan(ASKS_FIRST))
    assert banner() == (["Evaluation pending"], True)
    change_jobs(acme, since=timezone.now() - timedelta(minutes=6))
    assert banner() == (["Evaluation is overdue"], True)
    change_jobs(acme, attempts=MAX_ATTEMPTS)
    run_scheduled_job(ago=timedelta(minutes=6))
    assert banner() == (["jobs are stuck", "Evaluation failed"], False)

    change_jobs(acme, attempts=0)
    run_scheduled_job()
    acme.settle()
    assert banner("freshness") == (["now up to date"], False)


def test_metrics_need_the_operators_token_and_show_each_backlog(acme, rival, client, settings, run_scheduled_job):
    def scrape(token):
        return client.get("/metrics", headers={"Authorization": f"Bearer {token}"})

    assert scrape("").status_code == 404
    settings.METRICS_TOKEN = TOKEN
    assert {scrape(wrong).status_code for wrong in ("", TOKEN[:-1], "é", acme.token(role="admin"))} == {401}

    run_scheduled_job()
    rival.settle()
    acme.send("one", acme.scan(ASKS_FIRST))
    jobs = change_jobs(acme, attempts=MAX_ATTEMPTS, since=timezone.now() - timedelta(hours=1))
    values = {
        (sample.name.removeprefix("fleetlens_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(scrape(TOKEN).text)
        for sample in family.samples
    }
    assert values["marks_pending", "acme"] == values["marks_set_aside", "acme"] == jobs > 0
    assert values["oldest_mark_age_seconds", "acme"] >= 3600
    assert values["marks_pending", "rival"] == values["oldest_mark_age_seconds", "rival"] == 0
    assert values["task_last_success_timestamp_seconds", "rollups.sweep"] > 0
    assert values["task_last_success_timestamp_seconds", "alerts.sweep"] == 0
