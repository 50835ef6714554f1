"""This version takes over a release's database, or restores its backup, and the release's laptop goes on."""

import csv
import gzip
import json
import sqlite3
import time
from contextlib import closing
from datetime import datetime

import psycopg
import pytest

from tenants.events import EventType
from tests.end_to_end.deployment import deployed
from tests.end_to_end.test_backup import GUARDS, refusal
from tests.releases.release import RELEASES, files_in, manifest_of, rows_in, shifted_clock
from tests.releases.story import ORGANISATION, SECRET_KEY
from tests.releases.visitor import Visitor

# What a release may correct in a built-in policy. `own_policies_stay` holds the organisation's own to theirs.
BUILTIN_WORDING = ("title", "why", "fix", "condition", "examples")
# The columns that an upgrade may rewrite. Every other value must stay, and every row.
REWRITTEN = {
    "governance_review": {"covered"},
    "inventory_installation": {"enabled", "enabled_in", "configuration_id"},
    "policies_policy": {"knowledge_digest", "checked_up_to", *BUILTIN_WORDING},
    "roster_row": {"owner_name", "owner_email"},
}
# The lists' fields that move with those, with the queued work, or with the server's settings and version.
MOVING = {
    "alert-destinations": {"status", "last_attempt_at", "last_error"},
    "blast-radii": {"total", "score", "lower_bound"},
    "campaigns": {"checked_at", "mail_problem"},
    "installations": {"enabled", "enabled_in", "score", "level", "arithmetic"},
    "laptops": {"outdated", "score", "level"},
    "policies": {"score_reduction", "tool_count", "laptop_count", *BUILTIN_WORDING},
    "roster/rows": {"owner_name", "owner_email"},
    "tokens": {"last_used_at"},
    "tools": {"score", "level", "laptops_by_level", "suggested_decision"},
}


@pytest.fixture(params=RELEASES, ids=str)
def release(request):
    return request.param


@pytest.fixture
def fleetlens(release, tmp_path):
    """With no data yet, and a clock that stands a minute after the release's backup."""
    made_at = datetime.fromisoformat(manifest_of(release.folder / "backup.zip")["made_at"])
    clock = shifted_clock(made_at.timestamp() + 60 - time.time())
    # With the embedded worker, since part of Celery's scheduling goes by the true clock.
    with deployed(tmp_path, REDIS_URL="", **clock) as deployment:
        yield deployment


@pytest.fixture
def current(migrated, tmp_path):
    with deployed(tmp_path, migrated) as deployment:
        yield deployment


def take_over_database(fleetlens, release):
    (data := fleetlens.folder / "data").mkdir()
    (data / "fleetlens.sqlite3").write_bytes(gzip.decompress((release.folder / "fleetlens.sqlite3.gz").read_bytes()))
    (data / "secret-key").write_text(SECRET_KEY)
    if fleetlens.environment["DATABASE_URL"]:
        fleetlens.run("fleetlens", "move-to-postgres")


def restore_backup(fleetlens, release):
    fleetlens.run("fleetlens", "restore", release.folder / "backup.zip")


@pytest.mark.parametrize("take_over", [take_over_database, restore_backup])
def test_everything_opens_and_goes_on(take_over, fleetlens, release, migrated, subtests):
    take_over(fleetlens, release)
    fleetlens.run("django-admin", "migrate")
    assert schema_of(fleetlens) == schema_of(migrated)
    fleetlens.run("fleetlens", "backup", "migrated.zip")
    with subtests.test("rows"):
        assert lost(rows_in(release.folder / "backup.zip"), rows_in(fleetlens.folder / "migrated.zip")) == {}

    fleetlens.start()
    admin = Visitor(fleetlens, release.read("keys")["admin"])
    assert admin.settle()["failed"] == 0
    checks = (lists_hold_all_rows, own_policies_stay, exports_keep_columns, repairs_are_made, new_rules_apply)
    for check in (*checks, keys_still_open, laptop_goes_on):
        with subtests.test(check.__name__):
            check(admin, release)


def test_commands_name_a_schema_of_another_version(current):
    query(current, "DELETE FROM django_migrations WHERE app = 'trends'")
    assert "older Fleetlens" in refusal(current, "fleetlens", "org", "create", "new")
    query(current, "INSERT INTO django_migrations (app, name, applied) VALUES ('trends', '9999_later', '2030-01-01')")
    for command in (["serve", "--port", str(current.port)], ["org", "create", "new"], ["backup", "newer.zip"]):
        assert "newer Fleetlens" in refusal(current, "fleetlens", *command)


def query(fleetlens, statement):
    url = fleetlens.environment["DATABASE_URL"]
    connection = psycopg.connect(url) if url else sqlite3.connect(fleetlens.database_file)
    with closing(connection), connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def schema_of(fleetlens):
    """A released migration that was edited would give a new installation another schema than an upgraded one."""
    if fleetlens.environment["DATABASE_URL"]:
        return query(fleetlens, GUARDS)
    parts = (
        "SELECT m.type, m.name, c.name, c.type, c.[notnull] FROM sqlite_master m LEFT JOIN pragma_table_info(m.name) c"
    )
    return query(fleetlens, f"{parts} WHERE m.name NOT LIKE 'sqlite_%' ORDER BY 1, 2, 3")


def lost(before, after):
    """By table, the ids of rows that are gone, and the columns that have changed."""
    losses = {}
    for table, rows in before.items():
        key = "session_key" if table == "django_session" else "id"
        now = {row.get(key): row for row in after[table]}
        for row in rows:
            if (kept := now.get(row[key])) is None:
                losses.setdefault(table, set()).add(row[key])
            elif changed := {name for name in row if not same(row[name], kept[name])} - REWRITTEN.get(table, set()):
                losses.setdefault(table, set()).update(changed)
    return losses


def same(old, new):
    """PostgreSQL writes JSON with its keys in another order."""
    is_json = isinstance(old, str) and old.startswith(("{", "["))
    return old == new or (is_json and json.loads(old) == json.loads(new))


def lists_hold_all_rows(admin, release):
    changes = []
    for name, rows in release.read("lists").items():
        now = {row.get("id") or row["line"]: row for row in admin.rows(f"/{name}")}
        for row in rows:
            kept = now[row.get("id") or row["line"]]
            stored = row.keys() - MOVING.get(name, set())
            lost = (each for each in stored if not is_kept(row[each], kept[each]))
            changes += [f"{name}.{each}: {row[each]} to {kept[each]}" for each in lost]
    assert not changes, "\n".join(changes)


def is_kept(old, new):
    """An object within a row may gain keys, as the row itself may."""
    if isinstance(old, dict) and isinstance(new, dict):
        return all(name in new and is_kept(value, new[name]) for name, value in old.items())
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(is_kept, old, new))
    return old == new


def exports_keep_columns(admin, release):
    for path, header in release.read("columns").items():
        before, now = csv.reader([header, admin.get(path).splitlines()[0]])
        assert set(before) <= set(now), path


def repairs_are_made(admin, release):
    """What the migrations put right, and the work that the release left in the queue."""
    assert [row["enabled"] for row in admin.rows("/installations") if row["name"] == "mailer"] == [True] * 3
    assert [row["owner_email"] for row in admin.rows("/roster/rows?q=ada")] == ["ada.c@corp.test"]
    assert [row["identity"] for row in admin.rows("/tools?q=jottings")] == ["pkg:npm/notes-mcp"]
    assert admin.named("/tools", "fetch")["score"] is not None


def own_policies_stay(admin, release):
    def own(rows):
        return {row["id"]: [row[name] for name in BUILTIN_WORDING] for row in rows if not row["builtin"]}

    assert own(admin.rows("/policies")) == own(release.read("lists")["policies"]) != {}


def new_rules_apply(admin, release):
    """With no new report, scores fall or stay, each failed policy has its causes, and the day is marked."""
    before = {row["id"]: row["score"] or 0 for row in release.read("lists")["laptops"]}
    falls = [before[row["id"]] - (row["score"] or 0) for row in admin.rows("/laptops")]
    assert min(falls) >= 0
    assert max(falls) > 0
    assert [row["id"] for row in admin.rows("/failed-policies") if not admin.rows(f"/causes?policy={row['id']}")] == []
    assert admin.rows("/risk/history")[0]["marks"]["rule_changes"] == 1


def keys_still_open(admin, release):
    keys, home = release.read("keys"), f"/o/{ORGANISATION}/"
    employee, returning, fresh = (Visitor(admin.fleetlens) for _ in range(3))
    assert "For my work" in employee.open(keys["employee_link"]).text
    returning.http.cookies.update(keys["cookies"])
    assert returning.open(home).url.endswith(home)
    second_step = fresh.submit(fresh.open("/sign-in"), login="admin@localhost", password=keys["password"])
    assert fresh.submit(second_step, code=keys["recovery_code"]).url.endswith(home)
    for name in ("assessments", "blast-radii", "campaigns", "laptops", "tools"):
        for row in release.read("lists")[name]:
            fresh.open(f"{home}{name}/{row['id']}")
    assert admin.fleetlens.call("/api/v1/enrol", keys["enrolment"], {"name": "new"})[0] == 201


def laptop_goes_on(admin, release):
    """The new scanner, on the same files, reopens no allow, lifts no exception, grows no radius and raises no alert."""
    fleetlens, lists = admin.fleetlens, release.read("lists")
    home, root, state = (release.unpack(name, fleetlens.folder / name) for name in ("home", "root", "state"))
    enrolled = json.loads((state / "state.json").read_text())
    (state / "state.json").write_text(json.dumps(enrolled | {"server": fleetlens.url}))
    written = files_in(root)
    for _ in range(2):
        fleetlens.run("fleetlens-scan", "--home", home, "--root", root, "--state", state, "--os", "linux", "--enforce")
        admin.settle()

    def grown(radii):
        return {row["id"] for row in radii if row["grown_at"]}

    assert {row["id"] for row in admin.rows("/reviews")} == {row["id"] for row in lists["reviews"]}
    assert grown(admin.rows("/blast-radii")) <= grown(lists["blast-radii"])
    assert [admin.named("/tools", "wiki")["score"]] == [row["score"] for row in lists["tools"] if row["name"] == "wiki"]
    last = max(row["id"] for row in rows_in(release.folder / "backup.zip")["tenants_event"])
    new_events = query(fleetlens, f"SELECT kind, subject FROM tenants_event WHERE id > {last}")
    assert [
        event for event in new_events if event[0] in (EventType.TOOL_RISK_RAISED, EventType.BLAST_RADIUS_GROWN)
    ] == []
    assert files_in(root).keys() >= written.keys()
    assert files_in(root)["etc/gemini-cli/settings.json"] == written["etc/gemini-cli/settings.json"]
    assert admin.named("/laptops", "ada")["last_seen_at"] > max(row["last_seen_at"] for row in lists["laptops"])
