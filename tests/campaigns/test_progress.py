"""What counts as fixed."""

import json
from datetime import timedelta
from unittest.mock import patch

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from campaigns import progress
from governance.models import EnforcementResult
from tenants.groups import get_or_create_group
from tests.campaigns.campaign import (
    FLOATING,
    PINNED,
    POLICY,
    by_laptop,
    check_campaigns,
    edit,
    enrol,
    later,
    start,
    terms,
)
from tests.support.company import call
from tests.support.homes import desktop, npx

(CONFIG,) = FLOATING


def test_only_a_report_that_shows_the_change_is_a_fix(acme):
    names = ["idle", "pins", "removes", "breaks", "hides", "silent", "retires", "unjudged"]
    enrol(acme, dict.fromkeys(names, ""))
    acme.report("clean", PINNED)
    campaign = start(acme)
    assert acme.get(campaign)["checked_at"] is None
    assert "Gathering its laptops" in acme.page(campaign[1:])
    with patch.object(progress, "BATCH_SIZE", 4):
        check_campaigns(acme)
        assert by_laptop(acme, campaign) == dict.fromkeys(names, "failing")

        acme.send("pins", acme.scan(PINNED))
        acme.send("removes", acme.scan(desktop()))
        acme.send("breaks", acme.scan({CONFIG: "{ broken"}))
        acme.send("hides", acme.scan(desktop() | {".cursor/mcp.json": "{ broken"}))
        edit(acme, "silent", last_seen_at=timezone.now() - timedelta(days=8))
        acme.call("POST", f"/laptops/{acme.laptop('retires')['id']}/retire")
        acme.settle()
        acme.send("unjudged", acme.scan(desktop(mail=npx("mailer@latest"))))
        check_campaigns(acme)
    assert by_laptop(acme, campaign) == {
        "idle": "failing",
        "pins": "fixed",
        "removes": "fixed",
        "breaks": "unread",
        "hides": "unread",
        "silent": "silent",
        "retires": "retired",
        "unjudged": "failing",
    }
    counts = {"laptop_count": 8, "open": 5, "overdue": 0, "fixed": 2, "set_aside": 1, "without_owner": 5}
    assert acme.get(campaign)["progress"] == counts

    acme.report("pins", FLOATING)
    acme.call("POST", f"/laptops/{acme.laptop('removes')['id']}/retire")
    check_campaigns(acme)
    relapsed, retired_since = (acme.rows(f"{campaign}/laptops?q={name}")[0] for name in ("pins", "removes"))
    assert (relapsed["state"], relapsed["fixed_at"], bool(relapsed["reopened_at"])) == ("open", None, True)
    assert retired_since["state"] == "fixed"


def test_a_tool_that_the_scan_no_longer_looks_for_is_not_fixed(acme):
    enrol(acme, dict.fromkeys(["excludes", "other user", "other kinds"], ""))
    campaign = start(acme)
    check_campaigns(acme)
    report = acme.scan({})
    for name, coverage in {
        "excludes": {"left_out": ["~/.config"]},
        "other user": {"users": ["guest"], "all_users": False},
        "other kinds": {"kinds": ["skill"]},
    }.items():
        assert acme.send(name, report | {"covered": report["covered"] | coverage}).status_code == 200
    acme.settle()
    check_campaigns(acme)
    assert by_laptop(acme, campaign) == {"excludes": "unread", "other user": "unread", "other kinds": "unread"}

    acme.report("excludes", PINNED)
    check_campaigns(acme)
    assert by_laptop(acme, campaign)["excludes"] == "fixed"


def test_nothing_done_in_the_console_is_a_fix(acme):
    rule = acme.add_policy("house-rule", "!facts.pinned")["id"]
    enrol(acme, {"ann": ""})
    campaign = start(acme, policy=rule)

    def reason_after(method, path, body=None):
        assert acme.call(method, path, body).status_code < 300
        check_campaigns(acme)
        assert by_laptop(acme, campaign, "state")["ann"] != "fixed", "before the pipeline has caught up"
        acme.settle()
        check_campaigns(acme)
        return by_laptop(acme, campaign)["ann"]

    check_campaigns(acme)
    exception = acme.except_finding("mail", rule)
    assert reason_after("GET", "/risk") == "excepted"
    assert reason_after("DELETE", f"/exceptions/{exception['id']}") == "failing"
    assert reason_after("PATCH", f"/policies/{rule}", {"condition": "facts.elevated"}) == "not_flagged"
    assert reason_after("PATCH", f"/policies/{rule}", {"condition": "!facts.pinned", "enabled": False}) == "policy_off"
    acme.report("ann", desktop(mail=npx("mailer@latest")))
    assert reason_after("PATCH", f"/policies/{rule}", {"enabled": True}) == "failing"
    assert reason_after("DELETE", f"/policies/{rule}") == "policy_off"
    assert "switched off or deleted" in acme.page(campaign[1:])


def test_a_tool_that_is_off_is_fixed_unless_our_block_switched_it_off(acme):
    enrol(acme, {"ann": "", "bob": ""})
    campaign = start(acme)
    check_campaigns(acme)
    report = acme.scan(FLOATING)
    for tool in report["tools"]:
        tool |= {"enabled": False, "enabled_in": []}
    for name in ("ann", "bob"):
        acme.send(name, json.dumps(report).encode())
    acme.settle()
    result = {"laptop_id": acme.laptop("bob")["id"], "tool_id": acme.tool("mail")["id"]}
    with acme.inside():
        EnforcementResult.objects.create(**result, action="block", client="gemini-cli", state="enforced")
    edit(acme, "bob", scanner_version="0.1.0")  # which takes that block for the user's own switch
    check_campaigns(acme)
    assert by_laptop(acme, campaign) == {"ann": "fixed", "bob": "blocked"}


def test_groups_are_followed_until_overdue_and_stand_still_once_closed(acme):
    enrol(acme, {"ann": "", "bob": "", "cat": ""})
    with acme.inside():
        sales = get_or_create_group("Sales", actor="test").pk
    for name in ("ann", "bob"):
        edit(acme, name, group=sales)
    campaign = start(acme, days=1)
    check_campaigns(acme)
    acme.report("ann", PINNED)
    check_campaigns(acme)

    def groups():
        rows = acme.rows(f"{campaign}/groups")
        return {row["group_name"]: [row["progress"][name] for name in ("open", "overdue", "fixed")] for row in rows}

    with later(days=1):
        assert groups() == {"Sales": [1, 0, 1], None: [1, 0, 0]}
        assert acme.names(f"{campaign}/laptops?state=overdue") == []
    with later(days=2):
        assert groups() == {"Sales": [0, 1, 1], None: [0, 1, 0]}
        assert acme.names(f"{campaign}/laptops?state=overdue&group={sales}") == ["bob"]
        assert f"?state=overdue&amp;group={sales}" in acme.page(campaign[1:])

    assert acme.call("POST", f"{campaign}/close").json()["closed_at"]
    acme.report("bob", PINNED)
    with later(days=2):
        check_campaigns(acme)
        assert groups() == {"Sales": [1, 0, 1], None: [1, 0, 0]}
        assert acme.names(f"{campaign}/laptops?state=open") == ["bob", "cat"]
    assert acme.call("POST", f"{campaign}/retry").status_code == 400
    actions = [event["action"] for event in acme.rows("/audit-events")]
    assert [each for each in actions if each.startswith("campaign.")] == ["campaign.closed", "campaign.started"]


def test_what_cannot_start_is_refused_with_its_cause(acme, rival, subtests):
    enrol(acme, {"ann": ""})
    for fault, body in [
        ("due_on", terms(days=-1)),
        ("due_on", terms(days=91)),
        ("due_on", terms(due_on="9999-12-31")),
        ("note", terms(note="a\0")),
        ("reply_to", terms(reply_to="a@b.test\nBcc: c@d.test")),
        ("policy", terms(policy="fl.mcp.elevated")),
        ("policy", terms(policy="nonesuch")),
    ]:
        for route in ("/campaigns", "/campaign-previews"):
            with subtests.test(route=route, body=body):
                assert list(acme.call("POST", route, body).json()["error"]["fields"]) == [fault]
    assert call("POST", "/campaigns", acme.token(role="viewer"), terms()).status_code == 403
    assert "No laptop fails this policy" in acme.page("policies/fl.mcp.elevated/ask")
    assert "Nobody has been asked" in acme.page("campaigns")

    campaign = start(acme)
    assert "asked already" in acme.call("POST", "/campaigns", terms()).json()["error"]["message"]
    assert "Follow the fixes" in acme.page(f"policies/{POLICY}", role="viewer")
    assert rival.call("GET", f"{campaign}/laptops").status_code == 404
    assert acme.call("GET", f"/campaigns/{10**30}/groups").status_code == 404


def test_more_laptops_cost_no_more_queries(acme):
    def queries(owners):
        enrol(acme, owners)
        campaign = start(acme)
        with CaptureQueriesContext(connection) as made:
            check_campaigns(acme)
            check_campaigns(acme)
            acme.page(campaign[1:])
            acme.get(f"{campaign}/laptops")
        count = len(made)
        acme.call("POST", f"{campaign}/close")
        return count

    queries({"first": "first@acme.test"})
    assert queries({}) == queries({name: f"{name}@acme.test" for name in "abcd"})
