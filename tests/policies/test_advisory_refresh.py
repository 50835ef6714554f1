import io
import json
import time
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_network
from zipfile import ZipFile

import pytest
from django.utils import timezone

from policies.models import AdvisorySource, ImportedAdvisory
from policies.tasks import refresh
from tests.support.homes import desktop, npx
from tests.support.network import serving
from tests.support.osv import record

MALWARE = record("notes", ("introduced", "0"), id="MAL-2026-1") | {"modified": "2026-03-01T10:00:00.123456789Z"}


def export(*records):
    with ZipFile(content := io.BytesIO(), "w") as archive:
        for each in records:
            archive.writestr(f"{each['id']}.json", json.dumps(each))
    return content.getvalue()


@pytest.fixture
def mirror(settings, tmp_path):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked += 1
            etag = f'"{hash(server.body)}"'
            self.send_response(304 if self.headers["If-None-Match"] == etag else server.status)
            self.send_header("ETag", etag)
            self.end_headers()
            self.wfile.write(server.body)
            time.sleep(server.stall)

        def log_message(self, *_):
            pass

    with serving(ThreadingHTTPServer(("127.0.0.1", 0), Handler)) as server:
        server.asked, server.status, server.body, server.stall = 0, 200, export(MALWARE), 0
        settings.OSV_URLS = [f"http://127.0.0.1:{server.port}/npm/all.zip?key=hidden"]
        settings.ALLOWED_NETWORKS, settings.DATA_FOLDER = [ip_network("127.0.0.1")], tmp_path
        yield server


def refreshed(company):
    AdvisorySource.objects.update(due_at=timezone.now())
    refresh()
    return company.settle()["advisories"]["sources"][0]


def test_nothing_is_scheduled_unless_an_address_is_named(acme, settings):
    assert "advisories.refresh" not in settings.CELERY_BEAT_SCHEDULE
    assert "Nothing refreshes them." in acme.page("policies")


def test_a_refresh_reaches_the_fleet_and_waits_for_its_next_turn(acme, mirror):
    acme.report("one", desktop(notes=npx("notes@1.0.0")))
    first = refreshed(acme)
    assert (first["name"], first["error"], first["newest_record_at"][:10]) == ("npm/all.zip", "", "2026-03-01")
    assert acme.tool("notes")["recommends_block"]
    refresh()
    assert mirror.asked == 1
    mirror.status = 500  # which only a request without the ETag would see
    unchanged = refreshed(acme)
    assert (unchanged["error"], unchanged["refreshed_at"] > first["refreshed_at"]) == ("", True)
    AdvisorySource.objects.update(refreshed_at=timezone.now() - timedelta(days=2))
    assert "Their refresh is overdue." in acme.page()


@pytest.mark.sqlite_is_enough
def test_a_failure_is_shown_and_loses_nothing(acme, mirror, settings, monkeypatch, tmp_path):
    first = refreshed(acme)
    monkeypatch.setattr("policies.advisory_sources.MAX_DOWNLOAD_BYTES", 2**21)
    for mirror.status, mirror.body, error in [
        (503, b"", "HTTP 503"),
        (200, export(MALWARE)[:-30], "damaged"),
        (200, export(), "no OSV record"),
        (200, bytes(2**21 + 1), "larger than 2 MiB"),
    ]:
        source = refreshed(acme)
        assert error in source["error"]
        assert source | {"error": ""} == first
    monkeypatch.setattr("policies.advisory_sources.MAX_DOWNLOAD_SECONDS", 0.1)
    mirror.body, mirror.stall = b"PK", 0.3
    assert "in time" in refreshed(acme)["error"]
    settings.ALLOWED_NETWORKS, asked = [], mirror.asked
    assert "FLEETLENS_ALLOWED_NETWORKS" in refreshed(acme)["error"]
    assert (mirror.asked, ImportedAdvisory.objects.count(), list(tmp_path.iterdir())) == (asked, 1, [])
    assert "Advisories from npm/all.zip may be missing." in (page := acme.page())
    assert "key=" not in page
