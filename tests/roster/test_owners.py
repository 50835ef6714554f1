"""What an import and a hand correction do to owners and groups, and what outlasts the other."""

from importlib import import_module

import pytest
from django.db.migrations.loader import MigrationLoader

from console.exports.laptop_record import whole_record
from rollups.queries import selectors
from rollups.tasks import sweep as run_pipeline
from roster.models import RosterRow, RosterUpload

FULL = "Serial,Owner,Email,Group\n"
ANN = FULL + "A1,Ann Lee,ann@example.com,Sales\n"


def owner_of(company, name):
    laptop = company.laptop(name)
    return laptop["owner_name"], laptop["owner_email"]


def correct(company, laptop, name, email):
    owner = {"owner_name": name, "owner_email": email}
    assert company.call("PUT", f"/laptops/{company.laptop(laptop)['id']}/owner", owner).status_code == 204


def retire(company, laptop):
    company.call("POST", f"/laptops/{company.laptop(laptop)['id']}/retire")
    run_pipeline()
    company.settle()


def enrol(company, fleet, name):
    fleet.report(name, "A1")
    company.settle()


@pytest.mark.parametrize("has_enrolled", [True, False])
@pytest.mark.parametrize(
    ("sheet", "owner", "is_noted"),
    [
        ("Serial,Owner\nA1,Ann Lee", ("Ann Lee", "ann@example.com"), False),
        ("Serial,Owner,Email\nA1,Ann Lee,", ("Ann Lee", "ann@example.com"), False),
        ("Serial,Owner,Email\nA1,Ann Lee,N/A", ("Ann Lee", "ann@example.com"), False),
        ('Serial,Owner\nA1,"LÉE, Ann M."', ("LÉE, Ann M.", "ann@example.com"), False),
        ("Serial,Owner\nA1,Bob Lee", ("Ann Lee", "ann@example.com"), True),
        ("Serial,Owner\nA1,???", ("Ann Lee", "ann@example.com"), True),
        ("Serial,Email\nA1,ANN@example.com", ("Ann Lee", "ann@example.com"), False),
        ("Serial,Email\nA1,ann@example.org", ("Ann Lee", "ann@example.org"), False),
        ("Serial,Email\nA1,ann.lee@example.org", ("Ann Lee", "ann.lee@example.org"), False),
        ("Serial,Email\nA1,bob@example.com", ("", "bob@example.com"), True),
        ("Serial,Owner,Email\nA1,Bob,bob@example.com", ("Bob", "bob@example.com"), False),
        ("Serial,Owner,Email\nA1,,", ("Ann Lee", "ann@example.com"), False),
    ],
)
def test_no_sheet_erases_an_address_or_pairs_it_with_another_person(acme, fleet, sheet, owner, is_noted, has_enrolled):
    if has_enrolled:
        enrol(acme, fleet, "pc")
    fleet.imported(ANN)
    preview = fleet.preview(sheet.encode())
    assert bool(fleet.lines(preview)[2]["note"]) == is_noted
    assert preview["counts"]["new_owners"] == (has_enrolled and owner != ("Ann Lee", "ann@example.com"))
    assert fleet.apply(preview).status_code == 200
    enrol(acme, fleet, "pc")
    assert owner_of(acme, "pc") == owner
    (row,) = acme.rows("/roster/rows")
    assert (row["owner_name"], row["owner_email"], row["group_name"]) == (*owner, "Sales")


@pytest.mark.parametrize("has_enrolled", [True, False])
@pytest.mark.parametrize(
    ("known", "given", "owner", "is_noted"),
    [
        (",bob@example.com", "Bob Lee,", ("Bob Lee", "bob@example.com"), False),
        (",bob@example.com", "Zed Other,", ("", "bob@example.com"), True),
        ("Cy Young,", ",cy.young@example.com", ("Cy Young", "cy.young@example.com"), False),
        ("Cy Young,", ",dave@example.com", ("Cy Young", "dave@example.com"), True),
    ],
)
def test_half_an_owner_is_never_silently_joined_to_a_stranger(acme, fleet, known, given, owner, is_noted, has_enrolled):
    if has_enrolled:
        enrol(acme, fleet, "pc")
    fleet.imported(f"Serial,Owner,Email\nA1,{known}\n")
    preview = fleet.preview(f"Serial,Owner,Email\nA1,{given}\n")
    assert bool(fleet.lines(preview)[2]["note"]) == is_noted
    assert fleet.apply(preview).status_code == 200
    enrol(acme, fleet, "pc")
    assert owner_of(acme, "pc") == owner


def test_a_sheet_of_names_and_one_of_addresses_add_up(acme, fleet):
    enrol(acme, fleet, "pc")
    fleet.imported("Serial,Owner\nA1,Ann\n")
    fleet.imported("Serial,Owner\nA1,Bob\n")
    fleet.imported("Serial,Email\nA1,b@example.com\n", replace=True)
    assert owner_of(acme, "pc") == ("Bob", "b@example.com")


def test_a_group_still_waits_after_a_sheet_that_names_none(acme, fleet):
    fleet.imported(ANN)
    enrol(acme, fleet, "pc")
    fleet.imported("Serial,Owner\nA1,Ann Lee\n")
    assert (fleet.owners()["pc"][1], len(acme.rows("/roster/rows?state=group_waits"))) == (None, 1)


def test_the_employees_record_names_no_other_owner(acme, fleet):
    enrol(acme, fleet, "pc")
    fleet.imported(ANN)
    fleet.imported(FULL + "A1,Carl New,carl@example.com,Legal\n")
    with acme.inside():
        record = whole_record(selectors.laptops().get())
        events = [record["events"].as_data(event) for event in record["events"].rows]
    assert [set(each) for each in events if each["action"] == "laptop.owner_changed"] == [{"at", "action"}] * 2
    moves = [(each["before"], each["after"]) for each in events if each["action"] == "laptop.moved"]
    assert moves[0] == ("Sales", "Legal")


def test_the_audit_log_is_enough_to_undo_an_import(acme, fleet):
    for number in range(3):
        fleet.report(f"pc-{number}", f"SN{number}")
    acme.settle()
    fleet.imported(FULL + "SN0,Ann,ann@example.com,Sales\nSN1,Bob,,\n")
    before, last_seen = fleet.owners(), acme.rows("/audit-events")[0]["id"]
    preview = fleet.preview(FULL + "".join(f"SN{number},Cy,cy@example.com,Legal\n" for number in range(4)))
    fleet.report("pc-3", "SN3")
    acme.settle()
    assert fleet.apply(preview).status_code == 200

    groups = {group["name"]: group["id"] for group in acme.rows("/groups")}
    for event in acme.rows("/audit-events?action=laptop.owner_changed") + acme.rows(
        "/audit-events?action=laptop.moved"
    ):
        laptop, was = f"/laptops/{event['details']['laptop']}", event["details"]["before"]
        if event["id"] > last_seen and event["action"] == "laptop.moved":
            acme.call("POST", f"{laptop}/move", {"group": groups.get(was)})
        elif event["id"] > last_seen:
            acme.call("PUT", f"{laptop}/owner", was)
    assert (fleet.owners(), owner_of(acme, "pc-1")) == (before | {"pc-3": ("", None)}, ("Bob", ""))


@pytest.mark.parametrize("owner", [("Bob", "bob@example.com"), ("", "")])
@pytest.mark.parametrize("story", ["correct enrol retire", "correct retire enrol", "enrol correct retire"])
def test_an_owner_corrected_by_hand_outlasts_the_laptop(acme, fleet, story, owner):
    enrol(acme, fleet, "old")
    fleet.imported(ANN)
    steps = {
        "correct": lambda: correct(acme, "old", *owner),
        "enrol": lambda: enrol(acme, fleet, "new"),
        "retire": lambda: retire(acme, "old"),
    }
    for step in story.split():
        steps[step]()
    assert owner_of(acme, "new") == owner


@pytest.mark.parametrize("replace", [False, True])
def test_a_correction_outlasts_a_sheet_that_names_no_owner(acme, fleet, replace):
    enrol(acme, fleet, "old")
    fleet.imported(ANN)
    correct(acme, "old", "Bob", "bob@example.com")
    fleet.imported("Serial,Group\nA1,Legal\n", replace=replace)
    retire(acme, "old")
    enrol(acme, fleet, "new")
    assert owner_of(acme, "new") == ("Bob", "bob@example.com")


def test_a_correction_holds_for_a_laptop_that_did_not_hold_the_row_yet(acme, fleet):
    enrol(acme, fleet, "first")
    fleet.imported(ANN)
    enrol(acme, fleet, "second")
    correct(acme, "second", "Bob", "bob@example.com")
    retire(acme, "first")
    retire(acme, "second")
    enrol(acme, fleet, "third")
    assert owner_of(acme, "third") == ("Bob", "bob@example.com")


def test_an_upgrade_keeps_a_correction_that_the_first_release_left_off_the_list(acme, fleet):
    enrol(acme, fleet, "old")
    fleet.imported(ANN)
    correct(acme, "old", "Bob", "bob@example.com")
    name = "0002_previews_and_corrections"
    apps_then = MigrationLoader(None).project_state(("roster", name)).apps
    with acme.inside():
        RosterRow.objects.update(owner_name="Ann Lee", owner_email="ann@example.com")
        import_module(f"roster.migrations.{name}").copy_corrections(apps_then, None)
    retire(acme, "old")
    enrol(acme, fleet, "new")
    assert owner_of(acme, "new") == ("Bob", "bob@example.com")


@pytest.mark.parametrize(("group", "status"), [("Sales", 200), ("Legal", 400)])
def test_a_preview_that_the_first_release_stored_is_held_to_its_counts(acme, fleet, group, status):
    enrol(acme, fleet, "pc")
    fleet.imported(ANN)
    preview = fleet.preview(ANN)
    with acme.inside():
        RosterUpload.objects.update(digest="")
        RosterRow.objects.update(as_read=None)
    fleet.imported(ANN.replace("Sales", group))
    assert (fleet.apply(preview).status_code, fleet.owners()["pc"][1]) == (status, group)


@pytest.mark.parametrize("by", ["page", "api"])
def test_a_move_by_hand_is_not_undone_by_confirming_groups(acme, fleet, by):
    fleet.imported(ANN)
    enrol(acme, fleet, "old")
    pk, legal = acme.laptop("old")["id"], acme.call("POST", "/groups", {"name": "Legal"}).json()["id"]
    if by == "page":
        acme.browser("admin").post(f"/o/acme/laptops/{pk}/move", {"group": "Legal"})
    else:
        acme.call("POST", f"/laptops/{pk}/move", {"group": legal})
    assert acme.rows("/roster/rows?state=group_waits") == []

    retire(acme, "old")
    enrol(acme, fleet, "new")
    assert [row["group_name"] for row in acme.rows("/roster/rows?state=group_waits")] == ["Legal"]
