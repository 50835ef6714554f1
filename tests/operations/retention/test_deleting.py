import io
from argparse import Namespace
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.db import DatabaseError, connection, transaction
from django.utils import timezone

from alerts.messages import compose_due_messages, process_next_events
from alerts.models import Alert, Destination
from campaigns.models import Campaign
from console.commands.administration import delete_org
from console.operations.retention.organisations import delete_organisation
from tenants.events import ALERT_RULES
from tenants.groups import get_or_create_group
from tenants.models import AuditEvent, Membership, Organisation, User
from tests.support.assessments import SAVED_ASSISTANT
from tests.support.company import call
from tests.support.homes import ASKS_FIRST, AUTO_APPROVED, desktop, npx
from tests.support.people import member, member_path


def give_a_history(company, laptop, user):
    with company.inside():
        Destination.objects.create(name="Team", channel="email", kinds=list(ALERT_RULES), created_by="test")
        group = get_or_create_group("Sales", actor="test")
        campaign = Campaign.objects.create(due_on=timezone.now().date())
    company.new_token("enrol", group=group)
    company.report(laptop, ASKS_FIRST, user=user)
    company.report(laptop, AUTO_APPROVED | desktop(mailer=npx("mailer-mcp")), user=user)
    pk = company.laptop(laptop)["id"]
    with company.inside():
        campaign.targets.create(laptop_id=pk, owner_email=f"{user}@example.test")
        campaign.emails.create(address=f"{user}@example.test", status="sent")
        closed = Campaign.objects.create(due_on=timezone.now().date(), closed_at=timezone.now())
        closed.targets.create(laptop_id=pk, owner_email=f"{user}@example.test")
        closed.emails.create(address=f"{user}@example.test", status="waiting")
    agent = company.rows("/blast-radii")[0]["id"]
    assert company.call("POST", "/assessments", SAVED_ASSISTANT | {"agent": agent}).status_code == 201
    for name in ("reports", "mailer"):
        decision = {"tool": company.tool(name)["id"], "action": "warn", "reason": "Careful", "laptop": pk}
        assert company.call("POST", "/decisions", decision).status_code == 201
        company.ask_for(name, laptop)
        with company.inside():
            if name == "mailer":
                Alert.objects.update(created_at=timezone.now() - timedelta(minutes=1))
                compose_due_messages()
            process_next_events()
    company.except_finding("reports", "fl.mcp.program-is-shell")
    return pk


def test_a_deleted_laptop_is_named_only_in_the_audit_log(acme, rival, stored, days_pass):
    pk = give_a_history(acme, "zebra", user="quentin")
    acme.report("other", ASKS_FIRST)
    rival.report("other", ASKS_FIRST)

    def tables_naming_it():
        return {table for table, rows in stored(acme).items() if "zebra" in str(rows) or "quentin" in str(rows)}

    assert tables_naming_it() >= {"Laptop", "Token", "Event", "Alert", "Delivery", "AgentReach", "Email"}
    assert acme.get("/risk")["worst_laptop"]["name"] == "zebra"
    assert rival.call("DELETE", f"/laptops/{pk}").status_code == 404
    assert acme.browser("analyst").post(f"/o/acme/laptops/{pk}/delete").status_code == 403
    assert "quentin" in acme.page(f"laptops/{pk}/delete")
    positions = [event["position"] for event in stored(acme)["Event"] if event["position"]]

    assert acme.browser("admin").post(f"/o/acme/laptops/{pk}/delete").url == "/o/acme/laptops"
    assert tables_naming_it() == {"AuditEvent"}
    assert [event["position"] for event in stored(acme)["Event"] if event["position"]] == positions
    last = stored(acme)["AuditEvent"][-1]
    assert (last["action"], last["subject"]) == ("laptop.deleted", f"deleted laptop {pk}")
    assert "zebra" not in acme.page()
    assert call("GET", "/laptop/settings", acme.laptop_token("zebra")).status_code == 401
    assert acme.call("DELETE", f"/laptops/{pk}").status_code == 404
    assert [each["agent"] for each in acme.rows("/assessments")] == [None]
    ours, never_had_it = acme.settle(), rival.settle()
    assert (ours["laptops"], acme.names("/tools")) == (never_had_it["laptops"], rival.names("/tools"))
    days_pass(0)
    assert "mailer" not in str(stored(acme)["Tool"])

    assert acme.call("DELETE", f"/laptops/{acme.laptop('other')['id']}").status_code == 204
    assert (acme.settle()["laptops"]["total"], acme.rows("/tools"), acme.rows("/failed-policies")) == (0, [], [])


def test_an_organisation_goes_wholly_and_alone_even_after_an_interruption(acme, rival, stored, monkeypatch, capsys):
    for company in (acme, rival):
        give_a_history(company, "one", user="dev")
        company.browser("admin")
        company.laptop_token("not yet scored")
    Membership.objects.create(organisation_id=acme.id, user=User.objects.get(email="admin@rival.test"), role="viewer")
    member(acme, "left@acme.test")
    assert acme.call("DELETE", member_path(acme, "left@acme.test")).status_code == 204
    ours, theirs = stored(acme), stored(rival)
    monkeypatch.setattr("console.commands.administration.migrate_if_empty", lambda: None)
    for typed, confirm in (("", None), ("yes\n", None), ("acme\n", "rival")):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        with pytest.raises(ValidationError, match="Nothing was deleted"):
            delete_org(Namespace(slug="acme", confirm=confirm))
    assert stored(acme) == ours

    def interrupt(table, count):
        if table == "inventory_installation":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        delete_organisation(Organisation.objects.get(slug="acme"), actor="test", progress=interrupt)
    assert acme.call("GET", "/risk").status_code == 401
    assert acme.browser("admin").get("/o/acme/").status_code == 302

    delete_org(Namespace(slug="acme", confirm=None))
    assert "Deleted acme" in capsys.readouterr().err
    assert (stored(acme), stored(rival)) == ({}, theirs)
    assert list(Organisation.objects.values_list("slug", "memberships__user__email")) == [("rival", "admin@rival.test")]
    assert User.objects.count() == 1
    connection.check_constraints()
    with rival.inside(), pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
        AuditEvent.objects.all().delete()
