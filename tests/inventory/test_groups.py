import re

import pytest

from tests.support.company import call


def new_group(company, name):
    return company.call("POST", "/groups", {"name": name}).json()["id"]


def audited(company, action):
    return [event["details"] for event in company.rows(f"/audit-events?q={action}")]


@pytest.fixture
def sales(acme):
    """With the laptop `seller` in it, and `loner` in none."""
    group = new_group(acme, "Sales")
    token = acme.call("POST", "/tokens", {"kind": "enrol", "group": group}).json()["token"]
    call("POST", "/enrol", token, {"name": "seller"})
    acme.laptop_token("loner")
    acme.settle()
    return group


def test_a_token_puts_its_laptops_in_its_group(acme, sales):
    assert [acme.laptop(name)["group_name"] for name in ("seller", "loner")] == ["Sales", None]
    assert [acme.names(f"/laptops?group={group}") for group in (sales, "none")] == [["seller"], ["loner"]]
    assert acme.rows("/groups") == [{"id": sales, "name": "Sales", "laptop_count": 1, "observe": False}]
    assert audited(acme, "laptop.enrolled")[1]["group"] == "Sales"
    page = acme.page(f"laptops?group={sales}")
    assert ("Group: Sales" in page, "seller" in page, "loner" in page) == (True, True, False)


def test_the_schema_names_no_group_and_spoils_no_filter(acme, sales):
    parameters = acme.get("/schema")["paths"]["/api/v1/laptops"]["get"]["parameters"]
    assert [each["schema"] for each in parameters if each["name"] == "group"] == [{"type": "string"}]
    assert acme.names(f"/laptops?group={sales}") == ["seller"]


def test_a_laptop_cannot_choose_its_group(acme, sales):
    token = call("POST", "/enrol", acme.token("enrol"), {"name": "bold", "group": sales}).json()["token"]
    call("POST", "/reports", token, {"version": 1, "tools": [], "problems": [], "device": {"group": sales}})
    assert acme.laptop("bold")["group"] is None


def test_an_admin_moves_a_laptop_and_it_is_audited(acme, sales):
    laptop = acme.laptop("seller")["id"]
    acme.browser("admin").post(f"/o/acme/laptops/{laptop}/move", {"group": " Études  Lyon "})
    assert acme.laptop("seller")["group_name"] == "Études Lyon"
    for group in (None, None, sales):
        acme.call("POST", f"/laptops/{laptop}/move", {"group": group})
    moves = [(move["before"], move["after"]) for move in reversed(audited(acme, "laptop.moved"))]
    assert moves == [("Sales", "Études Lyon"), ("Études Lyon", None), (None, "Sales")]


def test_the_enrolment_page_makes_a_group_or_finds_it_in_any_case(acme):
    for name in ("Études", "éTUDES"):
        page = acme.browser("admin").post("/o/acme/enrolment", {"group": name}).text
        call("POST", "/enrol", re.search(r"fl_enrol_\w{48}", page)[0], {"name": name})
    acme.settle()
    assert [(group["name"], group["laptop_count"]) for group in acme.rows("/groups")] == [("Études", 2)]
    assert len(audited(acme, "group.created")) == 1


@pytest.mark.parametrize("name", ["x" * 101, "Sales\u202e", "a\0"])
def test_an_unfit_name_is_refused(acme, sales, name):
    assert acme.call("POST", "/groups", {"name": name}).status_code == 400
    assert acme.browser("admin").post("/o/acme/enrolment", {"group": name}).status_code == 400
    acme.browser("admin").post(f"/o/acme/laptops/{acme.laptop('seller')['id']}/move", {"group": name})
    assert [(group["name"], group["laptop_count"]) for group in acme.rows("/groups")] == [("Sales", 1)]


def test_only_an_enrolment_token_of_the_same_organisation_has_a_group(acme, rival, sales):
    rival.laptop_token("theirs")
    answers = [
        acme.call("POST", "/tokens", {"kind": "api", "group": sales}),
        rival.call("POST", "/tokens", {"kind": "enrol", "group": sales}),
        rival.call("POST", f"/laptops/{rival.laptop('theirs')['id']}/move", {"group": sales}),
        rival.call("GET", f"/laptops?group={sales}"),
    ]
    assert [list(answer.json()["error"]["fields"]) for answer in answers] == [["group"]] * 4
