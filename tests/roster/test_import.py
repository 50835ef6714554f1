from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from console.commands.demo.security_team import import_owners
from console.exports.laptop_record import present_record
from rollups.queries import selectors
from rollups.tasks import sweep as run_pipeline
from roster import importing
from roster.claims import update_claims
from roster.models import Coverage, RosterRow, RosterUpload
from roster.tasks import sweep

HEADER = "Serial,Host name,Email,Group\n"


def audited(company, action):
    return [event["details"] for event in company.rows("/audit-events") if event["action"] == action]


def test_a_preview_changes_nothing_and_applying_it_does_all_that_it_showed(acme, rival, fleet):
    for name, serial in {"ann": "00123 ab", "bob": "", "cy": "CY77", "twin-1": "", "twin-2": ""}.items():
        fleet.report(name, serial, host="MacBook-Pro.local" if "twin" in name else name)
    acme.settle()
    preview = fleet.preview(
        HEADER + "123AB,cy,ann@example.com,Sales\nB2,BOB.corp.example.com,bob@example.com,sales\n"
        ",MacBook Pro,twin@example.com,\nD4,di,di@example.com,Legal\nCY77,cy,not an address,Sales\n"
    )
    lines = fleet.lines(preview)
    assert [row["outcome"] for row in lines.values()] == ["by_serial", "by_host_name", *["unmatched"] * 2, "unfit"]
    assert "More than one laptop" in lines[4]["note"]
    assert (preview["new_groups"], preview["counts"]["moves"]) == (["Legal", "Sales"], 2)
    assert list(fleet.lines(preview, "only=new_owners")) == [2, 3]

    assert "do not fit: 1" in fleet.apply(preview).json()["error"]["message"]
    assert rival.call("POST", f"/roster/imports/{preview['id']}/apply", {}).status_code == 404
    assert (set(fleet.owners().values()), acme.rows("/groups"), acme.rows("/roster/rows")) == ({("", None)}, [], [])

    assert fleet.apply(preview, skip_unfit=True).json() == {"expected": 4, "reporting": 2}
    assert acme.get("/risk")["pending"] > 0
    acme.settle()
    owned = {name: owner for name, owner in fleet.owners().items() if owner != ("", None)}
    assert owned == {"ann": ("ann@example.com", "Sales"), "bob": ("bob@example.com", "Sales")}
    assert acme.names("/laptops?q=bob@example") == ["bob"]
    assert [row["line"] for row in acme.rows("/roster/rows?state=missing")] == [4, 5]
    assert "2 of 4 laptops reporting" in acme.page("laptops", role="viewer")
    (event,) = audited(acme, "roster.imported")
    assert (event["after"], event["first_moves"][0]["after"]) == ({"expected": 4}, "Sales")
    assert fleet.apply(preview, skip_unfit=True).status_code == 400
    assert rival.get("/roster") == {"expected": 0, "reporting": 0}


def test_a_failure_half_way_leaves_nothing_applied(acme, fleet, monkeypatch):
    fleet.report("ann", "A1")
    acme.settle()
    preview = fleet.preview(HEADER + "A1,,ann@example.com,Sales\n")
    monkeypatch.setattr(importing, "recount_coverage", lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        fleet.apply(preview)
    assert (fleet.owners(), acme.rows("/groups"), acme.rows("/roster/rows")) == ({"ann": ("", None)}, [], [])


def test_lists_add_up_or_replace_one_another_and_an_empty_cell_erases_nothing(acme, fleet):
    fleet.report("ann", "A1")
    acme.settle()
    fleet.imported(HEADER + "A1,,ann@example.com,Sales\nB2,,,\n,cy,,\n")
    assert fleet.imported(HEADER + "a1,,,\nC3,cy,,\nD4,,,\n") == {"expected": 4, "reporting": 1}
    assert fleet.imported("Serial\nB2\n", replace=True) == {"expected": 1, "reporting": 0}
    acme.call("DELETE", "/roster")
    assert (acme.get("/roster")["expected"], fleet.owners()) == (0, {"ann": ("ann@example.com", "Sales")})


def test_a_laptop_that_reports_later_gains_an_owner_but_chooses_no_group_and_takes_no_place(acme, fleet):
    preview = fleet.preview(HEADER + "A1,ann,ann@example.com,Trusted\nB2,bob,bob@example.com,Trusted\n")
    fleet.report("ann", "A1")
    acme.settle()
    assert fleet.apply(preview).json() == {"expected": 2, "reporting": 1}
    looked_at = timezone.now().isoformat()

    fleet.report("copycat", "A1")
    fleet.report("same-name", "Z9", host="bob")
    fleet.report("ann", "B2")
    acme.settle()
    assert fleet.owners() == {"ann": ("ann@example.com", None), "copycat": ("", None), "same-name": ("", None)}

    fleet.report("bob", host="BOB")
    acme.settle()
    assert acme.get("/roster") == {"expected": 2, "reporting": 2}
    assert "Move the 2 that wait" in acme.page("roster?state=group_waits")
    assert acme.call("POST", "/roster/confirm-groups", {"matched_before": looked_at}).json() == {"moves": 1}
    assert [fleet.owners()[name] for name in ("ann", "bob")] == [
        ("ann@example.com", "Trusted"),
        ("bob@example.com", None),
    ]
    acme.browser("admin").post("/o/acme/roster/confirm-groups", {"matched_before": timezone.now().isoformat()})
    assert (fleet.owners()["bob"][1], acme.rows("/roster/rows?state=group_waits")) == ("Trusted", [])
    assert "used to give another" in fleet.lines(fleet.preview("Serial\nB2\n"))[2]["note"]


def test_a_row_passes_to_a_reinstalled_laptop_when_the_old_one_is_retired(acme, fleet):
    fleet.report("old", "A1")
    acme.settle()
    fleet.imported(HEADER + "A1,,ann@example.com,\n")
    fleet.report("new", "A1")
    fleet.fall_silent("old")
    acme.settle()
    abandoned = fleet.preview("Serial\nA1\n")
    assert fleet.lines(abandoned)[2]["laptop"] == acme.laptop("new")["id"]
    with acme.inside():
        Coverage.objects.update(counted_at=timezone.now() - timedelta(hours=1))
        RosterUpload.objects.update(created_at=timezone.now() - timedelta(days=2))
    sweep()
    assert (acme.get("/roster"), fleet.apply(abandoned).status_code) == ({"expected": 1, "reporting": 0}, 404)

    acme.call("POST", f"/laptops/{acme.laptop('old')['id']}/retire")
    run_pipeline()  # which enqueues the other laptop, for the next turn
    acme.settle()
    assert (acme.get("/roster")["reporting"], fleet.owners()) == (1, {"new": ("ann@example.com", None)})


def test_an_admin_edits_an_owner_and_the_employee_can_read_it(acme, fleet):
    fleet.report("ann", "A1")
    pk = acme.laptop("ann")["id"]
    acme.browser("admin").post(f"/o/acme/laptops/{pk}/owner", {"owner_name": "<Ann>", "owner_email": "A@Example.com"})
    for unfit in ({"owner_email": "ann"}, {"owner_name": "a\0"}, {"owner_email": "a@example.com\nBcc: b@example.com"}):
        answer = acme.call("PUT", f"/laptops/{pk}/owner", {"owner_name": "", "owner_email": ""} | unfit)
        assert list(answer.json()["error"]["fields"]) == list(unfit)
    assert "&lt;Ann&gt;" in acme.page(f"laptops/{pk}", role="viewer")
    with acme.inside():
        assert present_record(selectors.laptops().get())["laptop"]["owner_email"] == "a@example.com"
    acme.call("PUT", f"/laptops/{pk}/owner", {"owner_name": "", "owner_email": ""})
    cleared, made = audited(acme, "laptop.owner_changed")
    assert cleared["before"] == made["after"] == {"owner_name": "<Ann>", "owner_email": "a@example.com"}


def test_the_pages_name_what_is_wrong_and_their_queries_do_not_grow(acme, fleet):
    def upload(content):
        file = SimpleUploadedFile("list.csv", content)
        return acme.browser("admin").post("/o/acme/roster/import", {"file": file})

    def queries(path):
        with CaptureQueriesContext(connection) as made:
            acme.page(path)
        return len(made)

    assert "Excel workbook" in upload(b"PK\x03\x04").text
    assert fleet.upload(b"").status_code == 400
    costs = []
    for size in (1, 6):
        for number in range(size):
            fleet.report(f"pc-{number}", f"SN{number}")
        acme.settle()
        rows = "".join(f"SN{number},,u{number}@example.com,Team {number}\n" for number in range(size))
        address = upload((HEADER + rows).encode()).url
        preview_cost = queries(address.removeprefix("/o/acme/"))
        acme.browser("admin").post(address)
        acme.settle()
        costs.append((preview_cost, queries("roster"), queries("laptops")))
    assert costs[0] == costs[1]

    with acme.inside():
        laptop_ids = list(RosterRow.objects.values_list("laptop", flat=True))
        with CaptureQueriesContext(connection) as made:
            update_claims(laptop_ids)
        assert len(made) == 1
        import_owners("demo")
    assert acme.get("/roster") == {"expected": 12, "reporting": 6}
