import pytest

from tests.support.company import call
from tests.support.homes import SECRET

DEVICE = {"host_name": "zoe-x1.corp.test", "serial_number": "PF3K7Q2M", "os_version": "15.3"}
COVERED = {"users": ["zoë", "ada"], "kinds": [], "left_out": ["~/Documents"]}
REPORT = {"version": 1, "tools": [], "problems": [], "os": "macos", "device": DEVICE, "covered": COVERED}
KEY = "k" * 48


def test_a_laptop_carries_what_its_last_report_said(acme):
    acme.send("one", REPORT)
    laptop = acme.laptop("one")
    assert {name: laptop[name] for name in DEVICE} == DEVICE
    assert (laptop["users"], laptop["left_out"]) == (["ada", "zoë"], ["~/Documents"])
    page = acme.page(f"laptops/{laptop['id']}")
    assert [text for text in (*DEVICE.values(), "macOS 15.3", "ada, zoë", "~/Documents") if text not in page] == []
    assert "PF3K7Q2M" in acme.page("laptops")


@pytest.mark.parametrize("text", ["pf3k", "x1.corp", "zoë", "15.3"])
def test_a_laptop_is_found_by_any_of_them(acme, text):
    acme.send("one", REPORT)
    acme.report("two", {})
    assert acme.names(f"/laptops?q={text}") == ["one"]


def test_the_server_cleans_them(acme):
    device = {"host_name": f"a\0\n<b>{SECRET}", "serial_number": "Default string", "os_version": "v " * 9000}
    covered = COVERED | {"users": [f"u\n{n}" for n in range(500)], "left_out": [f"<b>/{SECRET}"] * 500}
    assert acme.send("one", REPORT | {"device": device, "covered": covered}).status_code == 200
    laptop = acme.laptop("one")
    assert (laptop["host_name"], laptop["serial_number"]) == ("a\ufffd <b>[redacted]", "")
    assert [len(laptop[name]) for name in ("os_version", "users", "left_out")] == [200, 200, 200]
    assert SECRET not in str(laptop)
    assert "&lt;b&gt;" in acme.page(f"laptops/{laptop['id']}")


@pytest.mark.parametrize("device", ["x", [], {"host_name": 1}])
def test_a_device_of_the_wrong_shape_is_refused(acme, device):
    assert acme.send("one", REPORT | {"device": device}).json()["error"]["code"] == "invalid_report"


class TestRepeatedEnrolment:
    def enrol(self, token, key=KEY):
        return call("POST", "/enrol", token, {"name": "one", "key": key}).json()

    def test_it_makes_no_second_laptop_and_spends_no_second_place(self, acme):
        token = acme.new_token("enrol", laptop_limit=1)
        lost, kept = self.enrol(token), self.enrol(token)
        assert [call("POST", "/reports", each["token"], REPORT).status_code for each in (lost, kept)] == [401, 200]
        assert acme.names("/laptops") == ["one"]
        assert len(acme.rows("/audit-events?q=laptop.enrolled")) == 1

    def test_a_key_takes_over_no_laptop_that_has_reported_or_has_another_token(self, acme):
        first = self.enrol(acme.token("enrol"))
        elsewhere = self.enrol(acme.new_token("enrol"))
        call("POST", "/reports", first["token"], REPORT)
        assert len({first["id"], elsewhere["id"], self.enrol(acme.token("enrol"))["id"]}) == 3

    def test_a_key_that_could_be_guessed_is_refused(self, acme):
        assert list(self.enrol(acme.token("enrol"), "1234")["error"]["fields"]) == ["key"]
