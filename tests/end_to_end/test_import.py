import pytest
from playwright.sync_api import expect

from tests.end_to_end.browsing import follow, go_to, sign_in

pytestmark = pytest.mark.sqlite_is_enough

SAVED_BY_EXCEL = (
    "Laptops, December;;;\r\n"
    "Serial Number;Full Name;Email Address;Department\r\n"
    "c02xk1;José Muñoz;jose@example.com;Études\r\n"
    "PF3AB2;Jürgen Müller;jm@example.com;Sales\r\n"
    "1,23457E+11;Ann Lee;ann@example.com;Sales\r\n"
).encode("cp1252")


def test_a_spreadsheet_is_previewed_and_gives_a_laptop_its_owner(page, server, password):
    sign_in(page, server, password)
    report = {"version": 1, "tools": [], "problems": [], "device": {"serial_number": "C02XK1"}}
    server.call("/api/v1/reports", server.enrol(server.token("enrol"), "mac-1"), report)
    server.settled(server.token("api"))

    go_to(page, "Laptops", "Roster")
    follow(page.get_by_role("link", name="Import a spreadsheet"))
    page.get_by_label("File").set_input_files({"name": "list.csv", "mimeType": "text/csv", "buffer": SAVED_BY_EXCEL})
    follow(page.get_by_role("button", name="Preview"))
    expect(page.get_by_role("region", name="1 row does not fit")).to_contain_text("Excel has rounded the serial number")
    page.get_by_label("Skip the 1 row").check()
    follow(page.get_by_role("button", name="Import 2 rows"))

    expect(page.get_by_text("1 of 2 laptops reporting")).to_be_visible()
    follow(page.get_by_role("link", name="1 missing"))
    expect(page.locator("tbody tr")).to_contain_text(["Jürgen Müller"])
    go_to(page, "Laptops")
    expect(page.get_by_role("row", name="mac-1")).to_contain_text("José Muñoz")
    expect(page.get_by_role("row", name="mac-1")).to_contain_text("Études")
