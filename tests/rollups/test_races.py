"""Orders of events in which a worker's view is out of date by the time that it stores."""

from jobs.models import Job
from rollups.organisations import upgrade_organisations
from tests.support.company import policy
from tests.support.homes import desktop, npx

Stage = Job.Stage
PINNED, FLOATING = desktop(notes=npx("notes-mcp@1.0.0")), desktop(notes=npx("notes-mcp"))
ALLOW = {"kind": "mcp_server", "identity": "pkg:npm/notes-mcp", "action": "allow", "reason": "Reviewed"}


def test_an_edit_that_is_undone_during_a_trial_leaves_no_finding(fleet):
    fleet.report("one", PINNED)
    fleet.assert_totals()
    fleet.change("POST", "/policies", policy("own", "false"))
    finish_the_trial = fleet.begin(Stage.CONDITION)
    fleet.change("PATCH", "/policies/own", {"condition": "true"})
    fleet.report("two", FLOATING)
    fleet.begin(Stage.CONFIGURATION)()
    fleet.change("PATCH", "/policies/own", {"condition": "false"})
    finish_the_trial()
    fleet.assert_totals()


def test_a_policy_switched_off_during_an_evaluation_raises_no_alarm(fleet):
    fleet.change("POST", "/policies", policy("own", "true", recommends_block=True))
    fleet.report("one", PINNED)
    commit_batch = fleet.begin(Stage.CONFIGURATION)
    fleet.change("PATCH", "/policies/own", {"enabled": False})
    commit_batch()
    fleet.begin(Stage.LAPTOP)()
    assert fleet.company.tool("notes")["score"] is None
    fleet.assert_totals()


def test_a_restart_does_not_hide_an_evaluation_from_the_next_edit(fleet):
    fleet.report("one", FLOATING)
    commit_batch = fleet.begin(Stage.CONFIGURATION)
    upgrade_organisations()
    fleet.change("PATCH", "/policies/fl.mcp.floating-version", {"enabled": False})
    commit_batch()
    fleet.assert_totals()


def test_a_tool_that_comes_and_goes_between_two_scorings_leaves_no_review(fleet):
    fleet.report("one", FLOATING)
    fleet.report("one", PINNED)
    fleet.enrol("two")
    fleet.assert_totals()
    fleet.change("POST", "/decisions", ALLOW)
    fleet.report("two", FLOATING)
    fleet.begin(Stage.REACH)()
    fleet.begin(Stage.REVIEW)()
    assert len(fleet.company.rows("/reviews")) == 1
    fleet.report("two", {})
    fleet.assert_totals()
    assert fleet.company.rows("/reviews") == []


def test_a_move_into_a_group_reopens_its_allow_and_a_move_out_closes_it(fleet):
    sales = fleet.change("POST", "/groups", {"name": "Sales"})["id"]
    fleet.report("one", PINNED)
    fleet.assert_totals()
    fleet.change("POST", "/decisions", ALLOW | {"group": sales})
    fleet.report("two", FLOATING)
    for group, reopened in ((None, 0), (sales, 1), (None, 0)):
        fleet.move("two", group)
        fleet.assert_totals()
        assert len(fleet.company.rows("/reviews")) == reopened
    upload = fleet.change("POST", "/roster/imports", b"Host name,Group\ntwo,Sales\n")["id"]
    fleet.change("POST", f"/roster/imports/{upload}/apply", {})
    fleet.company.settle()
    assert len(fleet.company.rows("/reviews")) == 1


def test_a_configuration_that_cannot_be_evaluated_holds_up_no_edited_policy(fleet, poison):
    fleet.report("bad", desktop(poison=npx("poison")))
    fleet.report("good", PINNED)
    fleet.assert_totals(never_judged=["poison"])
    fleet.change("POST", "/policies", policy("own", "true"))
    fleet.assert_totals(never_judged=["poison"])
    poison.undo()
    upgrade_organisations()
    fleet.assert_totals()
