"""What is applied is what was previewed, or it is previewed again."""

import html
import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from tests.campaigns.campaign import POLICY, by_laptop, check_campaigns, enrol, start, terms
from tests.roster.conftest import Fleet
from tests.support.company import policy
from tests.support.homes import desktop, npx

REFUSAL = "would now differ from the preview"
SHELL = "fl.mcp.shell-command-string"
SALES = "Serial,Group\n" + "".join(f"SN{number},Sales\n" for number in range(4))


@pytest.fixture
def admin(acme):
    return acme.browser("admin")


@pytest.fixture
def fleet(acme):
    fleet = Fleet(acme)
    for number in range(4):
        fleet.report(f"pc-{number}", f"SN{number}")
    acme.settle()
    return fleet


def hidden(text):
    """The hidden fields that a browser would send back."""
    found = re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', text)
    return {name: html.unescape(value) for name, value in found if name != "csrfmiddlewaretoken"}


def in_group(fleet, name):
    return sum(group == name for _, group in fleet.owners().values())


def test_a_spreadsheet_moves_no_more_laptops_than_its_preview_showed(acme, admin, fleet):
    fleet.imported(SALES.replace("SN0,Sales", "SN0,Legal"))
    preview = fleet.preview(SALES)
    address = f"/o/acme/roster/imports/{preview['id']}"
    shown = hidden(admin.get(address).text)
    fleet.imported(SALES.replace("Sales", "Legal"))
    assert (preview["counts"]["moves"], fleet.apply(preview).status_code) == (1, 400)

    again = admin.post(address, shown, follow=True)
    assert (REFUSAL in again.text, again.context["upload"].counts["moves"]) == (True, 4)
    assert REFUSAL in admin.post(address, shown, follow=True).text
    assert (fleet.apply(preview, previewed=preview["digest"]).status_code, in_group(fleet, "Sales")) == (400, 0)
    admin.post(address, hidden(again.text))
    assert in_group(fleet, "Sales") == 4


def test_a_spreadsheet_previewed_again_says_only_what_its_file_said(acme, admin, fleet):
    fleet.imported("Serial,Owner,Email\nSN0,Ann,ann@example.com\n")
    preview = fleet.preview("Serial,Owner\nSN0,Ann Lee\n")
    address = f"/o/acme/roster/imports/{preview['id']}"
    shown = hidden(admin.get(address).text)
    owner = {"owner_name": "Ann", "owner_email": "lee@example.com"}
    acme.call("PUT", f"/laptops/{acme.laptop('pc-0')['id']}/owner", owner)
    again = admin.post(address, shown, follow=True)
    admin.post(address, hidden(again.text))
    laptop = acme.laptop("pc-0")
    assert (REFUSAL in again.text, laptop["owner_name"], laptop["owner_email"]) == (True, "Ann Lee", "lee@example.com")


def test_groups_are_confirmed_for_the_laptops_that_were_listed(acme, admin, fleet):
    fleet.imported("Serial,Group\nX1,Sales\nX2,Sales\n")
    fleet.report("late-1", "X1")
    acme.settle()
    shown = hidden(acme.page("roster?state=group_waits"))
    fleet.report("late-2", "X2")
    acme.settle()
    # As if the second match had been made before the page was drawn, and committed after.
    later = {"matched_before": (timezone.now() + timedelta(seconds=1)).isoformat()}
    again = admin.post("/o/acme/roster/confirm-groups", shown | later, follow=True)
    assert (REFUSAL in again.text, in_group(fleet, "Sales")) == (True, 0)
    admin.post("/o/acme/roster/confirm-groups", hidden(again.text))
    assert in_group(fleet, "Sales") == 2


def test_other_laptops_are_not_retired_for_being_as_many(acme, admin, fleet):
    fleet.fall_silent("pc-0")
    asked = {"silent_days": 7}
    shown = hidden(acme.page("retirements/new?silent_days=7"))
    digest = acme.call("POST", "/retirement-previews", asked).json()["digest"]
    fleet.fall_silent("pc-0", days=0)
    fleet.fall_silent("pc-1")
    assert acme.call("POST", "/retirements", asked | {"count": 1, "previewed": digest}).status_code == 400

    again = admin.post("/o/acme/retirements/new", shown)
    assert (REFUSAL in again.text, "pc-1" in again.text, len(fleet.owners())) == (True, True, 4)
    admin.post("/o/acme/retirements/new", hidden(again.text))
    assert acme.names("/laptops?state=retired") == ["pc-1"]


@pytest.mark.parametrize("change", ["note", "owner"])
def test_a_campaign_sends_the_letter_that_was_shown_to_those_who_were_counted(acme, admin, change):
    enrol(acme, {"one": "ann@example.com"})
    address, form = f"/o/acme/policies/{POLICY}/ask", terms(note="Please")
    shown = hidden(admin.post(address, form).text)
    digest = acme.call("POST", "/campaign-previews", form).json()["digest"]
    if change == "note":
        form["note"] = "Or else"
    else:
        enrol(acme, {"two": "bob@example.com"})
    assert acme.call("POST", "/campaigns", form | {"previewed": digest}).status_code == 400

    again = admin.post(address, form | shown | {"send": ""})
    assert (REFUSAL in again.text, form["note"] in again.context["preview"].example.body) == (True, True)
    assert acme.rows("/campaigns") == []
    assert admin.post(address, form | hidden(again.text) | {"send": ""}).status_code == 302


def test_a_campaign_takes_in_no_laptop_that_began_to_fail_after_it_was_sent(acme):
    enrol(acme, {"one": "ann@example.com"})
    campaign = start(acme)
    enrol(acme, {"two": "bob@example.com"})
    check_campaigns(acme)
    assert list(by_laptop(acme, campaign)) == ["one"]


@pytest.mark.parametrize(
    "edit", [{"condition": "true"}, {"score": 2}, {"group": "other"}, {"kind": "skill"}, {"enabled": ""}]
)
def test_a_policy_that_was_edited_after_its_preview_is_previewed_again(acme, admin, edit):
    form = policy("ours", "false", enabled="on")
    shown = hidden(admin.post("/o/acme/new-policy", form).text)
    again = admin.post("/o/acme/new-policy", form | shown | edit | {"save": ""})
    assert (REFUSAL in again.text, acme.rows("/policies?state=own")) == (True, [])
    reworded = form | edit | hidden(again.text) | {"title": "Better words", "save": ""}
    assert admin.post("/o/acme/new-policy", reworded).status_code == 302


def test_a_policy_file_is_previewed_and_then_imported_as_previewed(acme, admin):
    content = f"id: {SHELL}\r\nscore: 3.5\r\n".encode("utf-16")
    shown = admin.post("/o/acme/imports/policies", {"file": SimpleUploadedFile("ours.yaml", content)})
    preview = acme.call("POST", "/policy-import-previews", content).json()
    usual = acme.get(f"/policies/{SHELL}")["builtin_score"]
    assert preview["policies"] == [
        {"id": SHELL, "result": "changed", "before": {"score": usual}, "after": {"score": 3.5}}
    ]
    assert ("<ins>3.5</ins>" in shown.text, acme.get(f"/policies/{SHELL}")["score"]) == (True, usual)

    acme.call("PATCH", f"/policies/{SHELL}", {"score": 9})
    assert acme.call("POST", f"/imports/policies?previewed={preview['digest']}", content).status_code == 400
    again = admin.post("/o/acme/imports/policies", hidden(shown.text))
    assert (REFUSAL in again.text, "<del>9.0</del>" in again.text) == (True, True)
    admin.post("/o/acme/imports/policies", hidden(again.text))
    assert acme.get(f"/policies/{SHELL}")["score"] == 3.5


@pytest.mark.parametrize("change", ["action", "laptops"])
def test_a_decision_is_saved_as_it_was_previewed(acme, admin, change):
    acme.report("one", desktop(mail=npx("mailer")))
    form = {"tools": acme.tool("mail")["id"], "action": "allow", "reason": "Reviewed"}

    def previewed():
        return hidden(admin.post("/o/acme/decisions/preview", form).text)

    shown = previewed()
    if change == "action":
        form["action"] = "block"
    else:
        acme.report("two", desktop(mail=npx("mailer")))
    assert (REFUSAL in admin.post("/o/acme/decisions/bulk", form | shown).text, acme.rows("/decisions")) == (True, [])
    assert admin.post("/o/acme/decisions/bulk", form | previewed()).status_code == 302
