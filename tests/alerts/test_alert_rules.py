"""What becomes a message, and what does not."""

from alerts.models import DedupKey
from alerts.tasks import sweep
from tests.alerts.receivers import add, growth, happen, risk, summaries, wait
from tests.support.homes import desktop, npx


def test_a_tool_that_flaps_alerts_once_but_each_worsening_alerts_again(acme, receiver):
    add(acme, receiver.url)
    happen(acme, risk())
    assert summaries(receiver) == []
    wait(acme, minutes=1)
    assert summaries(receiver) == ["High 7.3: notes"]

    happen(acme, risk())
    wait(acme, days=1)
    assert summaries(receiver) == []

    happen(acme, risk(level="critical"))
    happen(acme, risk(level="critical", block=True), risk())
    wait(acme, days=1)
    assert summaries(receiver) == ["Critical 9.5, block recommended: notes"]

    wait(acme, days=7)
    with acme.inside():
        assert not DedupKey.objects.exists()
    happen(acme, risk())
    wait(acme, minutes=1)
    assert summaries(receiver) == ["High 7.3: notes"]


def test_a_growth_that_reaches_laptops_over_hours_is_one_message(acme, receiver):
    add(acme, receiver.url)
    happen(acme, *(growth(laptop, "shell", "email") for laptop in range(600)))
    wait(acme, hours=3)
    assert receiver.received[0].json["data"]["alerts"][0]["occurrences"] == 600
    assert summaries(receiver) == ["Blast radius grew, now Moderate: Claude Code"]

    happen(acme, growth(700, "email", "shell"), growth(701, "shell"))
    wait(acme, hours=3)
    assert summaries(receiver) == []

    happen(acme, growth(702, "shell", level="critical"), growth(703, "shell", "payments"))
    wait(acme, minutes=1)
    texts = [each.json["data"]["alerts"][0]["text"] for each in receiver.received]
    assert texts == ["It gained: shell", "It gained: shell; payments"]


def test_a_flood_is_a_digest_with_the_worst_first_and_spares_other_destinations(acme, receiver):
    add(acme, receiver.url)
    add(acme, f"{receiver.url}/radii", kinds=["blast_radius.grown"])
    happen(acme, *(risk(tool, f"tool-{tool}") for tool in range(60)), risk(99, "worst", "critical"))
    wait(acme, minutes=1)
    digest = receiver.received[0].json
    assert (digest["type"], digest["data"]["counts"]) == ("digest", {"tool.risk_raised": 61})
    assert (len(digest["data"]["alerts"]), digest["data"]["alerts"][0]["title"]) == (20, "Critical 9.5: worst")
    assert summaries(receiver) == ["Digest of 61 alerts, 1 Critical"]

    happen(acme, *(risk(tool) for tool in range(100, 105)), growth(1, "shell"))
    wait(acme, minutes=5)
    assert [each.path for each in receiver.received] == ["/radii"]
    wait(acme, minutes=10)
    assert summaries(receiver)[1:] == ["Digest of 6 alerts"]


def test_a_critical_alert_ends_the_wait_after_a_digest_unless_they_keep_coming(acme, receiver, monkeypatch):
    monkeypatch.setattr("alerts.messages.MAX_MESSAGES_TO_HURRY", 3)
    add(acme, receiver.url)

    def a_minute_after(*events):
        happen(acme, *events)
        wait(acme, minutes=1)
        return summaries(receiver)

    assert a_minute_after(*map(risk, range(5))) == ["Digest of 5 alerts"]
    assert a_minute_after(risk(10, "worst", "critical")) == ["Critical 9.5: worst"]
    assert a_minute_after(*(risk(tool, block=True) for tool in range(20, 25))) == []
    assert a_minute_after(growth(1, "shell", level="critical")) == ["Digest of 6 alerts, 1 Critical"]
    assert a_minute_after(risk(30, "one too many", "critical")) == []
    wait(acme, minutes=14)
    assert summaries(receiver) == ["Critical 9.5: one too many"]


def test_a_steady_trickle_turns_into_digests(acme, receiver):
    add(acme, receiver.url)
    for minute in range(6):
        happen(acme, *(risk(minute * 3 + each) for each in range(3)))
        wait(acme, minutes=1)
    assert summaries(receiver) == ["High 7.3: notes"] * 9 + ["Digest of 3 alerts"]


def test_a_real_review_and_request_reach_their_own_organisation_with_links_that_work(acme, rival, receiver, settings):
    settings.PUBLIC_URL = "https://fleetlens.test"
    acme.report("ada", desktop(notes=npx("notes-mcp@1.0.0"), chat=npx("chat-mcp@1.0.0")))
    acme.decide("notes", "allow")
    acme.decide("chat", "block")
    sweep()
    add(acme, receiver.url, kinds=["review.reopened", "access.requested"])
    add(rival, f"{receiver.url}/rival")

    acme.report("ada", desktop(notes=npx("notes-mcp"), chat=npx("chat-mcp@1.0.0")))
    acme.ask_for("chat", "ada")
    sweep()
    wait(acme, minutes=1)
    wait(rival, minutes=1)

    for each in receiver.received:
        assert each.path == "/"
        acme.page(each.json["data"]["url"].removeprefix("https://fleetlens.test/o/acme/"))
    assert summaries(receiver) == [
        "Decision to review: notes (pkg:npm/notes-mcp)",
        "Access requested: pkg:npm/chat-mcp on ada",
    ]


def test_an_unreadable_event_holds_nothing_up(acme, receiver, caplog):
    add(acme, receiver.url)
    happen(acme, ("tool.risk_raised", "odd", {}), risk())
    wait(acme, minutes=1)
    assert summaries(receiver) == ["High 7.3: notes"]
    assert "raises no alert" in caplog.text
