from datetime import timedelta
from itertools import pairwise

from django.contrib.sessions.models import Session
from django.utils import timezone

from alerts.messages import process_next_events
from campaigns.models import Campaign
from console.operations.retention import tasks
from console.operations.retention.tasks import sweep
from inventory.models import Change, Configuration, Tool
from tenants.models import AuditEvent
from tests.support.company import call
from tests.support.homes import ASKS_FIRST, AUTO_APPROVED, ENCODED_SERVER, FETCH, desktop, files_in, npx

COPILOT = {"publisher": "github", "name": "copilot", "version": "1.0.0"}


def keep(company, days):
    return company.call("PATCH", "/settings", {"history_days": days})


def decisions_for(company, laptop):
    return call("GET", "/laptop/decisions", company.laptop_token(laptop)).json()["orders"]


def identities(company):
    with company.inside():
        return set(Tool.objects.filter(kind="mcp_server").values_list("identity", flat=True))


def test_an_admin_sets_the_period_within_bounds(acme):
    assert [keep(acme, days).status_code for days in (29, 3651, 10**30, None, 30, 30)] == [400] * 4 + [200] * 2
    refused = acme.browser("admin").post("/o/acme/retention", {"history_days": "0"})
    assert (refused.status_code, "from 30 to 3,650" in refused.text) == (400, True)
    assert acme.browser("analyst").post("/o/acme/retention", {"history_days": "60"}).status_code == 403
    assert acme.browser("admin").post("/o/acme/retention", {"history_days": "90"}).status_code == 302
    assert (acme.get("/settings")["history_days"], "older than 90 days" in acme.page("retention")) == (90, True)
    with acme.inside():
        changes = AuditEvent.objects.filter(action="retention.changed").order_by("pk")
        assert [each.details for each in changes] == [{"before": 400, "after": 30}, {"before": 30, "after": 90}]


def test_old_history_goes_with_all_that_only_it_needed(acme, rival, days_pass, stored):
    rival.report("one", desktop(gone=ENCODED_SERVER))
    rival.report("one", desktop())
    acme.report("one", ASKS_FIRST | desktop(gone=ENCODED_SERVER, files=files_in("/")))
    acme.report("retired", desktop(mailer=npx("mailer-mcp")))
    acme.decide("gone", "allow")
    assert acme.call("DELETE", f"/decisions/{acme.decide('gone', 'block')['id']}").status_code < 300
    acme.decide("reports", "block")
    asked = acme.ask_for("reports", "one")
    assert acme.call("POST", f"/access-requests/{asked}/answer", {"grant": False, "reason": "No"}).status_code < 300
    acme.ask_for("reports", "one")
    excepted = acme.except_finding("reports", "fl.mcp.program-is-shell")
    assert acme.call("DELETE", f"/exceptions/{excepted['id']}").status_code < 300
    acme.call("POST", f"/laptops/{acme.laptop('retired')['id']}/retire")
    acme.report("one", AUTO_APPROVED)
    keep(acme, 30)
    acme.browser("admin")
    laptop = acme.laptop("one")["id"]
    with acme.inside():
        process_next_events()
        campaign = Campaign.objects.create(due_on=timezone.now().date(), closed_at=timezone.now())
        campaign.targets.create(laptop_id=laptop)
        campaign.emails.create(address="dev@acme.test")
        campaign.tallies.create()
    before, theirs, present = stored(acme), stored(rival), (acme.rows("/tools"), decisions_for(acme, "one"))
    del theirs["Setup"][0]  # Their baseline has moved on, and an unused set-up goes at any age.

    days_pass(29)
    assert stored(acme)["Change"] == before["Change"]
    assert not Session.objects.exists()
    days_pass(2)
    after = stored(acme)
    assert after.keys() & {"Change", "Event", "Review", "FindingException", "Campaign", "GroupTally"} == set()
    assert "dev@acme.test" not in str(after)
    assert [each["name"] for each in after["Laptop"]] == ["one"]
    assert [each["state"] for each in after["AccessRequest"]] == ["open"]
    assert [each["ended_at"] for each in after["Decision"]] == [None]
    installed = {each["configuration_id"] for each in after["Installation"]}
    assert {each["id"] for each in after["Configuration"]} == installed
    assert {each["configuration_id"] for each in after["Evaluation"]} == installed
    assert len(identities(acme)) == 1
    in_use = {each[key] for each in after["AgentReach"] for key in ("setup_id", "baseline_id")} - {None}
    assert {each["id"] for each in after["Setup"]} == in_use < {each["id"] for each in before["Setup"]}
    assert (after["AuditEvent"], after["CompanyRisk"]) == (before["AuditEvent"], before["CompanyRisk"])
    assert (acme.rows("/tools"), decisions_for(acme, "one")) == present
    assert stored(rival) == theirs

    acme.report("one", AUTO_APPROVED | desktop(gone=ENCODED_SERVER))
    assert acme.tool("gone")["score"] is not None
    days_pass(1)
    assert [each["day"] for each in stored(acme)["CompanyRisk"]] == [timezone.now().date() - timedelta(days=1)]


def test_what_governance_rests_on_stays(acme, days_pass):
    extension = {".vscode/extensions/github.copilot-1.0.0/package.json": COPILOT}
    servers = desktop(excepted=npx("excepted-mcp"), listed=npx("listed-mcp"), blocked=npx("blocked-mcp"), other=FETCH)
    acme.report("one", extension | servers)
    prefix = {"kind": "ide_extension", "identity": "pkg:vscode-extension/github/*"}
    acme.call("POST", "/decisions", prefix | {"action": "block", "reason": "No"})
    acme.decide("blocked", "block")
    acme.call("PUT", f"/tools/{acme.tool('listed')['id']}/capabilities", [{"name": "read_file"}])
    next_year = (timezone.now() + timedelta(days=300)).isoformat()
    acme.except_finding("excepted", "fl.mcp.floating-version", expires_at=next_year)
    excepted_score = acme.tool("excepted")["score"]
    acme.report("one", desktop())
    keep(acme, 30)

    days_pass(31)
    assert [each["identity"] for each in decisions_for(acme, "one")] == ["pkg:vscode-extension/github/copilot"]
    assert identities(acme) == {"pkg:npm/excepted-mcp", "pkg:npm/listed-mcp", "pkg:npm/blocked-mcp"}
    acme.report("one", servers)
    assert acme.tool("excepted")["score"] == excepted_score != acme.tool("listed")["score"]


def test_a_default_outlasts_history_while_an_entry_is_unjudged(acme, days_pass):
    acme.report("one", desktop(tool=ENCODED_SERVER))
    acme.call("PUT", "/defaults", dict.fromkeys(("critical", "high", "medium", "low"), "block"))
    acme.send("one", acme.scan(desktop(tool=ENCODED_SERVER | {"env": {"MODE": "fast"}})))
    before = decisions_for(acme, "one")
    keep(acme, 30)
    days_pass(31)
    assert decisions_for(acme, "one") == before != []


def test_a_pass_goes_batch_by_batch_and_then_rests_for_a_day(acme, days_pass, monkeypatch, django_assert_num_queries):
    acme.report("one", desktop(**{f"tool{number}": npx(f"tool{number}") for number in range(7)}))
    acme.report("one", desktop())
    keep(acme, 30)
    monkeypatch.setattr(tasks, "SECONDS_PER_TURN", -1)
    days_pass(31)
    left = []
    while tasks.pruning_is_due(acme.id) and len(left) < 100:
        with acme.inside():
            left.append(Change.objects.count() + Configuration.objects.count())
        sweep()
    assert max(before - after for before, after in pairwise(left)) == 3
    assert identities(acme) == set()
    with django_assert_num_queries(3):
        sweep()
