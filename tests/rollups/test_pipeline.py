from datetime import timedelta

from django.utils import timezone

from jobs import queue
from jobs.models import Job
from jobs.queue import enqueue
from rollups import tasks
from rollups.models import CompanyRisk
from rollups.organisations import upgrade_organisations
from tenants.context import current_organisation_id
from tests.support.homes import ASKS_FIRST, AUTO_APPROVED, desktop, npx


def let_time_pass(company):
    with company.inside():
        Job.objects.update(due_at=timezone.now())
    tasks.sweep()


def test_work_stays_pending_until_the_last_stage_and_says_since_when(acme):
    acme.laptop_token("one")
    acme.settle()
    before = timezone.now()
    acme.send("one", acme.scan(ASKS_FIRST))
    accepted = timezone.now()
    tasks.run_stage(acme.id, Job.Stage.CONFIGURATION)
    tasks.run_stage(acme.id, Job.Stage.LAPTOP)
    with acme.inside():
        backlog = Job.objects.backlog()
    assert backlog.pending > 0
    assert before < backlog.computed_at < accepted
    assert acme.get("/risk")["score"] is None
    assert "Evaluation pending" in acme.page()
    assert acme.settle()["score"] == 5.0


def test_a_task_delivered_twice_changes_nothing(acme):
    acme.send("one", acme.scan(AUTO_APPROVED))
    tasks.evaluate(acme.id)
    once = acme.rows("/tools"), acme.rows("/failed-policies"), acme.rows("/risk/history")
    for task in (tasks.roll_up, tasks.score, tasks.evaluate):
        task(acme.id)
    assert (acme.rows("/tools"), acme.rows("/failed-policies"), acme.rows("/risk/history")) == once
    assert once[2][0]["score"] == 7.3


def test_a_mark_made_during_the_work_outlives_it(acme):
    with acme.inside():
        enqueue({Job.Stage.LAPTOP: [1]})
        batch = queue.claim_batch(Job.Stage.LAPTOP, timezone.now())
        enqueue({Job.Stage.LAPTOP: [1]})
        assert [queue.clear(batch), queue.clear(batch), Job.objects.backlog().pending] == [batch.subject_ids, set(), 1]


def test_work_whose_worker_died_is_taken_up_again(acme):
    acme.send("one", acme.scan(ASKS_FIRST))
    with acme.inside():
        queue.claim_batch(Job.Stage.CONFIGURATION, timezone.now())
    tasks.sweep()
    assert acme.get("/risk")["laptops"]["incomplete"] == 1
    let_time_pass(acme)
    risk = acme.settle()
    assert (risk["score"], risk["laptops"]["incomplete"]) == (5.0, 0)


def test_work_that_keeps_failing_is_set_aside_and_shown_and_holds_up_nothing(acme, poison):
    acme.send("bad", acme.scan(desktop(poison=npx("poison"))))
    acme.send("good", acme.scan(ASKS_FIRST))
    failed = []
    for _ in range(6):
        let_time_pass(acme)
        failed.append(acme.get("/risk")["failed"])
    assert failed == [0, 0, 0, 0, 1, 1]
    assert acme.get("/risk")["pending"] == 1
    assert (acme.laptop("good")["score"], acme.names("/laptops?state=incomplete")) == (5.0, ["bad"])
    assert "Evaluation failed" in acme.page()

    poison.undo()
    upgrade_organisations()
    assert (acme.settle()["failed"], acme.laptop("bad")["score"]) == (0, 2.6)


def test_no_score_falls_while_a_changed_configuration_awaits_evaluation(acme):
    acme.report("one", desktop(notes=npx("notes-mcp")))
    acme.send("one", acme.scan(desktop(notes=npx("notes-mcp@1.0.0"))))
    tasks.score(acme.id)
    assert (acme.get("/risk")["score"], acme.laptop("one")["score"], acme.tool("notes")["score"]) == (2.6, 2.6, 2.6)
    assert [(row["tool_count"], row["laptop_count"]) for row in acme.rows("/failed-policies")] == [(1, 1)]
    assert (acme.settle()["score"], acme.tool("notes")["score"], acme.rows("/failed-policies")) == (None, None, [])


def test_one_organisations_backlog_is_not_anothers(acme, rival):
    acme.send("one", acme.scan(ASKS_FIRST))
    assert (acme.get("/risk")["pending"] > 0, rival.get("/risk")["pending"]) == (True, 0)


def test_each_day_gets_one_row_of_history_even_without_a_report(acme):
    acme.report("one", AUTO_APPROVED)
    with acme.inside():
        CompanyRisk.objects.update(day=timezone.now().date() - timedelta(days=1))
    acme.settle()
    assert [row["score"] for row in acme.rows("/risk/history")] == [7.3, 7.3]
    acme.report("one", ASKS_FIRST)
    assert [row["score"] for row in acme.rows("/risk/history")] == [5.0, 7.3]
    assert acme.rows("/risk/history")[0]["day"] == timezone.now().date().isoformat()


def test_one_organisations_failing_sweep_holds_up_no_other(acme, rival, monkeypatch, caplog):
    def fail_for_acme():
        if current_organisation_id() == acme.id:
            raise RuntimeError("choked")

    monkeypatch.setattr(tasks, "process_expired_decisions", fail_for_acme)
    rival.report("one", ASKS_FIRST)
    assert rival.laptop("one")["score"] == 5.0
    assert f"failed for organisation {acme.id}" in caplog.text
