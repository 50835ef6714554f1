"""The embedded server on a small disk that really fills. Only the server's own mount namespace has that disk."""

import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import requests

from tests.support.homes import desktop, npx, scan_home

UNSHARE = ["unshare", "--mount", "--map-root-user"]
MOVE_TO_SMALL_DISK = (
    'mount -t tmpfs -o size=16m none "$FLEETLENS_DATA" && cp -a original/. "$FLEETLENS_DATA" && exec "$@"'
)

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or "DATABASE_URL" in os.environ or subprocess.run([*UNSHARE, "true"]).returncode != 0,
    reason="For SQLite, and needs a mount namespace",
)


def start_on_small_disk(fleetlens):
    """Returns that disk, as it can be reached from outside."""
    data = fleetlens.folder / "data"
    data.rename(fleetlens.folder / "original")
    data.mkdir()
    serve = ["fleetlens", "serve", "--port", str(fleetlens.port)]
    fleetlens._spawn("web", [*UNSHARE, "sh", "-c", MOVE_TO_SMALL_DISK, "sh", *serve], {})
    fleetlens.wait_until("the server answers", lambda: fleetlens.call("/healthz")[0] == 200)
    return Path(f"/proc/{fleetlens.processes['web'].pid}/root{data}")


def fill_up(file):
    with file.open("wb", buffering=0) as filler, suppress(OSError):
        for _ in range(4096):
            filler.write(bytes(4096))


def submit(browser, url, **fields):
    hidden = dict(re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', browser.get(url).text))
    return browser.post(url, hidden | fields)


def test_reads_go_on_writes_name_the_cause_and_all_recovers(fleetlens, tmp_path):
    fleetlens.prepare("org", "create", "my-company")
    user = ("user", "create", "ana@acme.test", "--org", "my-company", "--role", "admin")
    login = {"login": "ana@acme.test", "password": fleetlens.prepare(*user)}
    unused, admin = (fleetlens.token("api", "--role", "admin") for _ in range(2))
    enrolment = fleetlens.token("enrol")
    disk = start_on_small_disk(fleetlens)
    laptop, report = fleetlens.enrol(enrolment, "ana"), scan_home(tmp_path / "home", desktop(notes=npx("notes")))
    fleetlens.settled(admin)
    signed_in, newcomer = requests.Session(), requests.Session()
    signed_in.trust_env = newcomer.trust_env = False
    submit(signed_in, f"{fleetlens.url}/sign-in", **login)

    fill_up(disk / "filler")
    assert fleetlens.call("/healthz") == (503, {"status": "the disk is full"})
    status, answer = fleetlens.call("/api/v1/reports", laptop, report)
    assert (status, answer["error"]["code"]) == (503, "disk_full")
    for page in (
        submit(signed_in, f"{fleetlens.url}/o/my-company/groups", name="Design"),
        submit(newcomer, f"{fleetlens.url}/sign-in", **login),
    ):
        assert (page.status_code, "disk is full" in page.text) == (503, True)
    assert fleetlens.call("/api/v1/laptops", unused)[1]["results"][0]["name"] == "ana"
    assert fleetlens.call("/api/v1/laptop/decisions", laptop)[0] == 200
    assert ">ana<" in signed_in.get(f"{fleetlens.url}/o/my-company/laptops").text

    (disk / "filler").unlink()
    assert fleetlens.call("/healthz") == (200, {"status": "ok"})
    assert fleetlens.call("/api/v1/reports", laptop, report)[0] == 200
    assert fleetlens.settled(admin)["score"] is not None
