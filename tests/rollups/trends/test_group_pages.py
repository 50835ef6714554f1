import html
import re

from inventory.models import Laptop
from tenants.models import AuditEvent, Group
from tests.support.company import call
from tests.support.homes import ASKS_FIRST, AUTO_APPROVED


def new_group(company, name):
    return company.call("POST", "/groups", {"name": name}).json()["id"]


def renames_and_deletions(company):
    with company.inside():
        events = AuditEvent.objects.filter(action__in=("group.renamed", "group.deleted")).order_by("pk")
        return [(event.details["before"], event.details["after"]) for event in events]


def move(company, laptop, group):
    with company.inside():
        Laptop.objects.get(name=laptop).move_to(Group.objects.get(pk=group), actor="test")
    company.settle()


def test_groups_stand_side_by_side_and_each_count_links_to_that_many_laptops(acme):
    sales, _, eng = (new_group(acme, name) for name in ("Sales", "Empty", "<i>Eng</i>"))
    for name, files, group in (("a", AUTO_APPROVED, eng), ("b", ASKS_FIRST, eng), ("c", ASKS_FIRST, sales)):
        acme.report(name, files)
        move(acme, name, group)
    acme.laptop_token("loner")
    acme.settle()

    rows = [
        (row["name"], row["score"], row["worst_score"], row["laptops"]["total"]) for row in acme.rows("/risk/groups")
    ]
    assert rows == [
        ("<i>Eng</i>", 7.0, 7.3, 2),
        ("Sales", 5.0, 5.0, 1),
        (None, None, None, 1),
        ("Empty", None, None, 0),
    ]
    page = acme.page("groups", role="viewer")
    assert ("<i>Eng" in page, "Add a group" in page) == (False, False)
    links = re.findall(r'href="/o/acme(/laptops[^"]*)">(\d+)</a>', page)
    assert len(links) == 13
    assert [len(acme.rows(html.unescape(path))) for path, _ in links] == [int(count) for _, count in links]


def test_a_group_is_made_and_renamed_but_never_to_a_name_that_is_taken(acme, rival):
    admin = acme.browser("admin")
    assert admin.post("/o/acme/groups", {"name": " Études "}).status_code == 302
    assert admin.post("/o/acme/groups", {"name": "a\0b"}).status_code == 400
    group = new_group(acme, "Sales")

    refused = admin.post(f"/o/acme/groups/{group}/edit", {"name": "ÉTUDES"})
    assert (refused.status_code, "Another group already has that name" in refused.text) == (400, True)
    assert acme.call("PATCH", f"/groups/{group}", {"name": "études", "observe": True}).status_code == 400
    assert admin.post(f"/o/acme/groups/{group}/edit", {"name": "SALES"}).status_code == 302
    renamed = acme.call("PATCH", f"/groups/{group}", {"name": "Field"}).json()
    assert (renamed["name"], renamed["observe"], new_group(acme, "field")) == ("Field", False, group)
    assert renames_and_deletions(acme) == [("Sales", "SALES"), ("SALES", "Field")]
    assert rival.call("DELETE", f"/groups/{group}").status_code == 404


def test_a_group_is_deleted_only_when_nothing_needs_it(acme):
    group, decided = new_group(acme, "Sales"), new_group(acme, "Pilot")
    token = acme.call("POST", "/tokens", {"kind": "enrol", "group": group}).json()
    call("POST", "/enrol", token["token"], {"name": "seller"})
    acme.report("other", ASKS_FIRST)
    decision = {"tool": acme.tool("reports")["id"], "action": "allow", "reason": "A trial", "group": decided}
    acme.call("DELETE", f"/decisions/{acme.call('POST', '/decisions', decision).json()['id']}")

    refused = acme.call("DELETE", f"/groups/{group}")
    assert refused.status_code == 400
    assert re.search(r"Laptops in service are in it \(1\).*Enrolment tokens", refused.json()["error"]["message"])
    assert "rename it instead" in acme.browser("admin").post(f"/o/acme/groups/{decided}/delete", follow=True).text

    acme.browser("admin").post(f"/o/acme/laptops/{acme.laptop('seller')['id']}/retire")
    acme.call("DELETE", f"/tokens/{token['id']}")
    assert acme.call("DELETE", f"/groups/{group}").status_code == 204
    assert (acme.names("/groups"), acme.names("/laptops?state=retired")) == (["Pilot"], ["seller"])
    assert renames_and_deletions(acme) == [("Sales", None)]


def test_the_imported_list_follows_a_rename_and_shows_in_the_overview_and_report(acme):
    acme.report("one", ASKS_FIRST)
    preview = acme.call("POST", "/roster/imports", b"Serial,Group\nC02XK1,Sales\n").json()
    assert acme.call("POST", f"/roster/imports/{preview['id']}/apply", {}).status_code == 200
    assert all("0 of 1 laptop reporting" in acme.page(path) for path in ("", "report"))
    assert acme.get("/management-report")["coverage"] == {"expected": 1, "reporting": 0}

    group = acme.call("PATCH", f"/groups/{new_group(acme, 'Sales')}", {"name": "Field"}).json()["id"]
    assert "Rows of the imported list name it (1)" in acme.call("DELETE", f"/groups/{group}").json()["error"]["message"]
