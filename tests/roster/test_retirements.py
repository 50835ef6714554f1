from django.utils import timezone

import scanner
from roster import retirements
from roster.models import RetirementRule
from roster.tasks import sweep
from tests.support.company import call
from tests.support.homes import AUTO_APPROVED

EMPTY_REPORT = {"version": 1, "tools": [], "problems": []}


def test_laptops_are_listed_by_their_state_and_by_what_they_have(acme, fleet, monkeypatch):
    monkeypatch.setattr(scanner, "__version__", "0.10.0")
    fleet.report("old", "C02-X1", scanner_version="0.9.3")
    fleet.report("new", "c02x1", scanner_version="0.10.0")
    fleet.report("white-box-1", "To be filled by O.E.M.", scanner_version="1.0")
    fleet.report("white-box-2", "To be filled by O.E.M.")
    acme.send("risky", acme.scan(AUTO_APPROVED) | {"scanner_version": "0.10.0"})
    fleet.fall_silent("old")
    acme.settle()
    for state in ("silent", "outdated", "replaced"):
        assert [(row["name"], row[state]) for row in acme.rows(f"/laptops?state={state}")] == [("old", True)]
    assert "gives the same serial number" in acme.page(f"laptops/{acme.laptop('old')['id']}")

    policy = acme.get("/policies/fl.mcp.program-is-shell")
    for query in (
        "client=claude-code",
        *(f"{name.rstrip('s')}={policy[name][0]}" for name in ("tags", "cwe", "owasp")),
    ):
        assert acme.names(f"/laptops?{query}") == ["risky"], query
    assert acme.names("/laptops?client=cursor") == acme.names("/laptops?cwe=CWE-0") == []

    fleet.report("new", "")
    acme.settle()
    assert acme.names("/laptops?state=replaced") == ["old"]
    fleet.report("new", "OTHER1")
    acme.settle()
    assert acme.names("/laptops?state=replaced") == []


def test_a_large_retirement_revokes_at_once_and_is_finished_by_the_sweep(acme, rival, fleet, monkeypatch):
    monkeypatch.setattr(retirements, "_BATCH_SIZE", 2)
    acme.report("pc-0", AUTO_APPROVED)
    with_history = acme.laptop("pc-0")["id"]
    for number in range(1, 5):
        fleet.report(f"pc-{number}")
    (token,) = [row["id"] for row in acme.rows("/tokens") if row["kind"] == "enrol"]
    call("POST", "/enrol", acme.new_token("enrol"), {"name": "spared"})
    asked = {"enrolment_token": token}
    assert acme.call("POST", "/retirement-previews", asked).json()["count"] == 5
    refused = [
        acme.call("POST", "/retirements", asked | {"count": 4}),
        acme.call("POST", "/retirements", {"count": 6}),
        acme.call("POST", "/retirements", {"enrolment_token": 10**30, "count": 6}),
        rival.call("POST", "/retirements", asked | {"count": 5}),
        rival.call("POST", "/retirements", {"laptops": [with_history], "count": 1}),
    ]
    assert [answer.status_code for answer in refused] == [400] * 5
    assert acme.send("pc-4", EMPTY_REPORT).status_code == 200

    started = acme.call("POST", "/retirements", asked | {"count": 5}).json()
    assert (started["retired_count"], started["finished_at"]) == (2, None)
    assert acme.send("pc-4", EMPTY_REPORT).status_code == 401
    assert "2 of 5 so far" in acme.page("retirements")
    sweep()
    assert [(row["retired_count"], bool(row["finished_at"])) for row in acme.rows("/retirements")] == [(5, True)]
    assert (acme.settle()["laptops"]["total"], acme.names("/laptops")) == (1, ["spared"])
    assert {row["action"] for row in acme.rows(f"/changes?laptop={with_history}")} == {"added", "retired"}


def test_the_page_states_the_count_before_it_retires(acme, fleet):
    for name in ("ann", "bob", "cy"):
        fleet.report(name)
    fleet.fall_silent("ann", "bob", days=40)
    ann, browser = acme.laptop("ann")["id"], acme.browser("admin")
    assert "Retire 2 laptops" in acme.page("retirements/new?silent_days=30")
    assert "Retire 1 laptop<" in acme.page(f"retirements/new?laptops={ann}")
    for query in ("", "silent_days=1", f"laptops={10**30}", "laptops=%00", f"enrolment_token={10**30}"):
        assert "notice error" in browser.get(f"/o/acme/retirements/new?{query}", follow=True).text, query
    fleet.report("bob")
    browser.post("/o/acme/retirements/new", {"silent_days": 30, "count": 2})
    assert acme.names("/laptops?state=retired") == ["ann"]


def test_the_standing_rule_retires_the_long_silent_but_not_a_whole_fleet(acme, fleet, monkeypatch):
    def an_hour_later():
        with acme.inside():
            RetirementRule.objects.update(due_at=timezone.now())
        sweep()
        return acme.names("/laptops?state=retired"), acme.get("/retirements/rule")["held_count"]

    monkeypatch.setattr(retirements, "_MOST_LAPTOPS_BY_RULE", 1)
    for name in ("gone", "on-leave", "busy"):
        fleet.report(name)
    fleet.fall_silent("gone", days=31)
    fleet.fall_silent("on-leave", days=29)
    assert "1 laptop has been silent" in acme.page("retirements/rule?silent_days=30")
    assert an_hour_later() == ([], 0)
    acme.call("PUT", "/retirements/rule", {"silent_days": 30})
    assert an_hour_later() == (["gone"], 0)

    fleet.fall_silent("on-leave", "busy", days=31)
    assert an_hour_later() == (["gone"], 2)
    assert "holding back" in acme.page("retirements")
    acme.browser("admin").post("/o/acme/retirements/rule")
    assert acme.get("/retirements/rule") == {"silent_days": None, "held_count": 0}
