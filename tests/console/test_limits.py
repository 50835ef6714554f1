import gzip
import json
import tracemalloc
from types import SimpleNamespace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from console.web import limits
from inventory.employee_links import employee_page_url
from inventory.models import Laptop
from scanner.report import MAX_REPORT_BYTES
from tests.support.company import call
from tests.support.homes import AUTO_APPROVED


@pytest.fixture
def clock(settings, monkeypatch):
    """Rates are on, at two requests a minute, and time stands still."""
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    settings.RATE_FACTOR = 1
    monkeypatch.setattr(limits, "time", clock)
    for kind, rate in limits.TOKEN_RATES.items():
        monkeypatch.setitem(limits.TOKEN_RATES, kind, rate._replace(per_minute=2))
    limits.rate_limiter.__init__()
    yield clock
    limits.rate_limiter.__init__()


def test_each_token_has_a_rate_of_its_own(acme, clock, settings, django_assert_num_queries):
    one, two = acme.laptop_token("one"), acme.laptop_token("two")
    assert [call("GET", "/laptop/settings", one).status_code for _ in range(2)] == [200, 200]
    assert [acme.call("GET", "/risk").status_code for _ in range(3)] == [200, 200, 429]
    assert call("POST", "/enrol", acme.token("enrol"), {"name": "three"}).status_code == 429

    clock.now = 14.5
    with django_assert_num_queries(1):
        refused = call("POST", "/reports", one, {"version": 1, "tools": [], "problems": []})
    assert (refused.status_code, refused["Retry-After"], refused.json()["error"]["code"]) == (429, "46", "too_many")
    assert "A laptop has a limit of 2 requests a minute" in refused.json()["error"]["message"]
    assert call("GET", "/laptop/settings", two).status_code == 200

    settings.RATE_FACTOR = 2
    assert [call("GET", "/laptop/settings", one).status_code for _ in range(2)] == [200, 429]
    clock.now += 46
    assert call("GET", "/laptop/settings", one).status_code == 200
    assert sorted(acme.names("/laptops")) == ["one", "two"]
    settings.RATE_FACTOR = None
    assert {call("GET", "/laptop/settings", one).status_code for _ in range(5)} == {200}


def test_each_laptops_page_has_a_rate_that_a_stranger_cannot_use_up(acme, clock, monkeypatch):
    monkeypatch.setattr("console.ui.employee.EMPLOYEE_RATE", limits.EMPLOYEE_RATE._replace(per_minute=2))
    acme.laptop_token("one"), acme.laptop_token("two")
    with acme.inside():
        one, two = (employee_page_url(laptop, "") for laptop in Laptop.objects.order_by("pk"))
    assert {Client().get(f"{one}x").status_code for _ in range(3)} == {404}
    assert [Client().get(link).status_code for link in (one, f"{one}/record.json", two)] == [200] * 3
    refused = Client().post(one)
    assert (refused.status_code, refused["Retry-After"], "2 requests a minute" in refused.text) == (429, "60", True)
    clock.now += 60
    assert Client().get(one).status_code == 200


def test_a_page_stores_no_more_of_an_upload_than_it_needs_to_refuse_it(acme, monkeypatch):
    limit = 3 * 2**20  # above what Django keeps in memory
    monkeypatch.setattr("roster.spreadsheet.MAX_BYTES", limit)

    def upload(*sizes):
        files = [SimpleUploadedFile("laptops.csv", b"Serial\nAB12".ljust(size, b"\n")) for size in sizes]
        return acme.browser("admin").post("/o/acme/roster/import", {"file": files})

    assert [upload(100).status_code, upload(100, 100).status_code] == [302, 413]
    for size in (limit + 1, 2 * limit):
        refused = upload(size)
        stored = refused.wsgi_request.FILES["file"].size
        assert (refused.status_code, "limit of 3 MiB" in refused.text, stored) == (413, True, limit + 1)


def test_a_body_is_bounded_however_it_is_sent(acme, subtests):
    token, report = acme.laptop_token("one"), json.dumps(acme.scan(AUTO_APPROVED)).encode()
    at_the_limit = report.ljust(MAX_REPORT_BYTES)
    zipped = {"HTTP_CONTENT_ENCODING": "gzip"}
    for name, body, headers, status, words in [
        ("at the limit", at_the_limit, {}, 200, "added"),
        ("at the limit, gzip", gzip.compress(at_the_limit, 1), zipped, 200, "added"),
        ("a byte more", at_the_limit + b" ", {}, 413, "25,165,824 bytes"),
        ("a byte more, gzip", gzip.compress(at_the_limit + b" ", 1), zipped, 413, "25,165,824 bytes"),
        ("huge, and never read", b"{}", {"CONTENT_LENGTH": str(10**12)}, 413, "25,165,824 bytes"),
        ("in chunks", b"", {"HTTP_TRANSFER_ENCODING": "chunked"}, 411, "25,165,824 bytes"),
        ("cut short", gzip.compress(report)[:-4], zipped, 400, "whole gzip"),
        ("two streams", gzip.compress(report) * 2, zipped, 400, "whole gzip"),
        ("not gzip", report, zipped, 400, "not gzip"),
        ("another encoding", report, {"HTTP_CONTENT_ENCODING": "br"}, 415, "uncompressed"),
    ]:
        with subtests.test(name):
            answer = call("POST", "/reports", token, body, **headers)
            assert (answer.status_code, words in answer.text) == (status, True)


def test_a_gzip_bomb_is_inflated_no_further_than_the_limit(acme, settings):
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    token, bomb = acme.token("enrol"), gzip.compress(bytes(10 * limit), 1)
    acme.laptop_token("loads every module")
    tracemalloc.start()
    answer = call("POST", "/enrol", token, bomb, HTTP_CONTENT_ENCODING="gzip")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (answer.status_code, peak < 3 * limit) == (413, True)
