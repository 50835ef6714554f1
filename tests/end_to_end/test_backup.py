import json
import os
import re
import subprocess
import urllib.parse
import urllib.request
from http.cookiejar import CookieJar
from zipfile import ZipFile

import psycopg
import pytest

from tests.end_to_end.deployment import Deployment
from tests.support.databases import database_of_its_own
from tests.support.homes import ASKS_FIRST, AUTO_APPROVED, scan_home

AWKWARD_TEXT = 'Tab\there, "quoted", back\\slash, \\N, a new\nline, é and 🙂'
GUARDS = """
    SELECT relname::text, concat(relrowsecurity, relacl) FROM pg_class WHERE relnamespace = 'public'::regnamespace
    UNION ALL SELECT tablename, qual FROM pg_policies
    UNION ALL SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f'
    UNION ALL SELECT tgname, pg_get_triggerdef(oid) FROM pg_trigger WHERE NOT tgisinternal
    ORDER BY 1, 2
"""


class InUse:
    """A running server with a laptop, a decision and a person who is signed in."""

    def __init__(self, fleetlens):
        welcome = fleetlens.start()
        self.enrolment, self.admin = re.search(r"fl_enrol_\w+", welcome)[0], fleetlens.token("api", "--role", "admin")
        self.laptop = fleetlens.enrol(self.enrolment, "one")
        fleetlens.call("/api/v1/reports", self.laptop, scan_home(fleetlens.folder / "home", AUTO_APPROVED))
        fleetlens.settled(self.admin)
        tool = fleetlens.call("/api/v1/tools", self.admin)[1]["results"][0]["id"]
        decision = {"tool": tool, "action": "warn", "reason": AWKWARD_TEXT}
        assert fleetlens.call("/api/v1/decisions", self.admin, decision)[0] == 201

        self.browser = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(CookieJar())
        )
        form = self.browser.open(f"{fleetlens.url}/sign-in").read().decode()
        fields = {
            "csrfmiddlewaretoken": re.search(r'csrfmiddlewaretoken" value="(\w+)', form)[1],
            "login": "admin@localhost",
            "password": re.search(r"Password: +(\S+)", welcome)[1],
        }
        self.browser.open(f"{fleetlens.url}/sign-in", urllib.parse.urlencode(fields).encode())
        self.as_it_was = self.lists(fleetlens)

    def lists(self, fleetlens):
        fleetlens.settled(self.admin)
        return [fleetlens.call(f"/api/v1/{name}", self.admin)[1]["results"] for name in ("laptops", "decisions")]

    def goes_on_in(self, fleetlens):
        assert self.lists(fleetlens) == self.as_it_was
        assert self.browser.open(f"{fleetlens.url}/o/my-company/tools").url.endswith("/o/my-company/tools")
        for number, token in enumerate([self.laptop, fleetlens.enrol(self.enrolment, "new")]):
            report = scan_home(fleetlens.folder / f"later{number}", ASKS_FIRST)
            assert fleetlens.call("/api/v1/reports", token, report)[0] == 200
        risk = fleetlens.settled(self.admin)
        assert (risk["laptops"]["total"], risk["score"]) == (2, 5.0)


@pytest.fixture
def second(tmp_path_factory):
    with database_of_its_own() as url:
        deployment = Deployment(tmp_path_factory.mktemp("second"), DATABASE_URL=url)
        yield deployment
        deployment.kill()


def refusal(fleetlens, *command):
    done = fleetlens.run(*command, check=False)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
    return done.stderr


def with_a_row_missing(backup, copy):
    """Its checksums are right, so this is found only after other tables have been filled."""
    with ZipFile(backup) as whole, ZipFile(copy, "w") as altered:
        for name in whole.namelist():
            altered.writestr(name, b"" if name == "tables/tenants_membership.jsonl" else whole.read(name))
    return copy


def test_a_backup_made_while_serving_is_of_one_moment_and_restores_everything(fleetlens, second, tmp_path):
    in_use = InUse(fleetlens)
    # Nobody reads this small pipe, so the backup stands still in the middle while another laptop enrols.
    unbuffered = fleetlens.environment | {"PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(["fleetlens", "backup", "-"], env=unbuffered, stdout=subprocess.PIPE, pipesize=4096) as job:
        beginning = job.stdout.read(1)
        fleetlens.enrol(in_use.enrolment, "too late")
        assert job.poll() is None
        content = beginning + job.stdout.read()
    fleetlens.kill()
    another_key = f"FLEETLENS_SECRET_KEY={'k' * 50}"
    assert "another secret key" in refusal(fleetlens, "env", another_key, "fleetlens", "backup", "backup.zip")
    assert list(tmp_path.glob("*.zip")) + list(tmp_path.glob(".fleetlens*")) == []
    backup, damaged = tmp_path / "backup.zip", tmp_path / "damaged.zip"
    backup.write_bytes(content)
    middle = len(content) // 2
    damaged.write_bytes(content[:middle] + bytes(200) + content[middle + 200 :])

    assert "not a whole backup" in refusal(second, "fleetlens", "restore", damaged)
    own_key = (second.folder / "data/secret-key").read_text()
    assert "0 rows in place of 1" in refusal(second, "fleetlens", "restore", with_a_row_missing(backup, damaged))
    assert (second.folder / "data/secret-key").read_text() == own_key
    with backup.open("rb") as file:
        second.run("fleetlens", "restore", "-", stdin=file)
    assert "not empty" in refusal(second, "fleetlens", "restore", backup)
    second.start()
    in_use.goes_on_in(second)

    if url := second.environment["DATABASE_URL"]:
        with psycopg.connect(fleetlens.environment["DATABASE_URL"]) as original, psycopg.connect(url) as restored:
            assert restored.execute(GUARDS).fetchall() == original.execute(GUARDS).fetchall()
            restored.execute("SET ROLE fleetlens_app")
            assert restored.execute("SELECT count(*) FROM inventory_laptop").fetchone() == (0,)


@pytest.mark.skipif(not os.environ.get("DATABASE_URL"), reason="needs DATABASE_URL")
def test_the_embedded_database_moves_to_postgresql(fleetlens, tmp_path):
    services = {name: fleetlens.environment.pop(name, "") for name in ("DATABASE_URL", "REDIS_URL")}
    in_use = InUse(fleetlens)
    fleetlens.environment |= services
    assert "Stop `fleetlens serve` first" in refusal(fleetlens, "fleetlens", "move-to-postgres")
    fleetlens.kill()

    fleetlens.run("fleetlens", "move-to-postgres")
    fleetlens.run("env", "DATABASE_URL=", "fleetlens", "backup", "before.zip")
    fleetlens.run("fleetlens", "backup", "after.zip")
    with ZipFile(tmp_path / "before.zip") as before, ZipFile(tmp_path / "after.zip") as after:
        tables = [json.loads(backup.read("manifest.json"))["tables"] for backup in (before, after)]
    assert tables[0] == tables[1]
    assert (tmp_path / "after.zip").stat().st_mode & 0o077 == 0
    fleetlens.start()
    in_use.goes_on_in(fleetlens)
