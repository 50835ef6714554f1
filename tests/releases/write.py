"""Has an installed release write the data that every later version must open. See CONTRIBUTING.md."""

import argparse
import gzip
import json
import os
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace

from tests.end_to_end.deployment import Deployment
from tests.releases.release import FOLDER, Release, rows_in, shifted_clock
from tests.releases.story import PROJECT, SECRET_KEY, Story
from tests.support.mail import mail_server
from tests.support.osv import record

# Managed files name their root, so it must be a path that tells nothing of this machine.
LAPTOPS = Path("/tmp/fleetlens-laptops")
# Django's and allauth's, which Fleetlens never writes to.
UNUSED_TABLES = {"account_emailaddress", "account_emailconfirmation", "auth_group", "auth_group_permissions"}
LISTS = (
    *("access-requests", "alert-destinations", "assessments", "audit-events", "blast-radii", "campaigns", "decisions"),
    *("exceptions", "groups", "installations", "invitations", "laptops", "members", "policies", "retirements"),
    *("reviews", "roster/rows", "tokens", "tools"),
)
DAY = 24 * 60 * 60


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.releases.write", description=__doc__)
    parser.add_argument("bin", type=Path, help="the folder of the release's `fleetlens`, such as .venv/bin")
    programs = parser.parse_args().bin.absolute()
    if not (programs / "fleetlens").is_file():
        parser.error(f"{programs} has no fleetlens. Run `make setup` in a checkout of the release.")
    os.umask(0o022)
    with _installed(programs) as fleetlens:
        target = FOLDER / fleetlens.run("fleetlens", "--version").stdout.split()[-1]
        if target.exists():
            parser.error(f"{target} exists, and a release's data is never replaced.")
        draft = Release(fleetlens.folder / "draft")
        draft.folder.mkdir()
        _write_server(fleetlens, draft)
        _write_laptop(fleetlens, draft)
        _check(draft, private=[programs.parent, Path.home(), Path.cwd(), fleetlens.folder])
        shutil.copytree(draft.folder, target, copy_function=shutil.copyfile)
    print(f"Wrote {target}")


@contextmanager
def _installed(programs):
    for name in [name for name in os.environ if name.startswith(("FLEETLENS_", "DATABASE_URL", "REDIS_URL"))]:
        del os.environ[name]
    mail = SimpleNamespace()
    LAPTOPS.mkdir()
    with tempfile.TemporaryDirectory() as folder, mail_server(mail):
        fleetlens = Deployment(
            Path(folder),
            PATH=f"{programs}{os.pathsep}{os.environ['PATH']}",
            FLEETLENS_ALLOWED_NETWORKS="127.0.0.1",
            FLEETLENS_EMAIL_URL=mail.EMAIL_URL,
            FLEETLENS_SECRET_KEY=SECRET_KEY,
        )
        try:
            yield fleetlens
        finally:
            fleetlens.kill()
            shutil.rmtree(LAPTOPS)


def _write_server(fleetlens, release):
    (release.folder / "interface.json").write_text(fleetlens.run("python", FOLDER / "interface.py").stdout)
    fleetlens.environment |= shifted_clock(-DAY)
    story = Story(fleetlens, LAPTOPS)
    story.first_day(webhook=f"{fleetlens.url}/healthz")
    _stop_after_every_task(fleetlens)

    fleetlens.environment |= shifted_clock(0)
    fleetlens.start()
    release.write("keys", story.second_day())
    _write_answers(story.admin, release)
    _stop_after_every_task(fleetlens)

    # With the server stopped, this leaves work in the queue for the next version.
    advisory = fleetlens.folder / "advisory.json"
    advisory.write_text(json.dumps(record("mcp-server-fetch", ("introduced", "0"), ecosystem="PyPI", severity="LOW")))
    fleetlens.run("fleetlens", "advisory", "import", advisory)
    fleetlens.run("fleetlens", "backup", release.folder / "backup.zip")
    database = fleetlens.folder / "data/fleetlens.sqlite3"
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    (release.folder / "fleetlens.sqlite3.gz").write_bytes(gzip.compress(database.read_bytes()))


def _stop_after_every_task(fleetlens):
    fleetlens.kill()
    tasks = "app.loader.import_default_modules(); [app.tasks[name].apply().get() for name in app.conf.beat_schedule]"
    fleetlens.run("django-admin", "shell", "--command", f"from console.celery import app; {tasks}")


def _write_answers(admin, release):
    (release.folder / "policies.yaml").write_text(admin.get("/exports/policies.yaml"))
    lists = [f"{json.dumps(name)}: [\n" + ",\n".join(map(json.dumps, admin.rows(f"/{name}"))) + "\n]" for name in LISTS]
    (release.folder / "lists.json").write_text("{\n" + ",\n".join(lists) + "\n}\n")
    routes = [route.removeprefix("/api/v1") for route in release.read("interface")["routes"]]
    exports = [
        route for route in routes if route.startswith("/exports/") and route.endswith(".csv") and "{" not in route
    ]
    queries = [f"{route}?q=mailer" if "exposures" in route else route for route in exports]
    release.write("columns", {query: admin.get(query).splitlines()[0] for query in queries})


def _write_laptop(fleetlens, release):
    home = LAPTOPS / "ada/home"
    for name in ("home", "root", "state"):
        release.pack(name, LAPTOPS / "ada" / name)
    # With an empty root, or it would name this machine.
    (empty := fleetlens.folder / "empty").mkdir()
    report = fleetlens.run("fleetlens-scan", "--home", home, "--root", empty, "--os", "linux", "--print").stdout
    (release.folder / "report.json").write_text(report)
    fleetlens.run(
        "fleetlens", "check", "--project", home / PROJECT, "--write-baseline", release.folder / "baseline.json"
    )


def _check(release, private):
    rows = rows_in(release.folder / "backup.zip")
    if empty := {table for table in rows if not rows[table]} - UNUSED_TABLES:
        sys.exit(f"Extend story.py: it leaves no row in {', '.join(sorted(empty))}.")
    for file in release.folder.iterdir():
        content = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
        if found := [
            path for path in private if f"{path}/".encode() in content.replace(bytes(LAPTOPS / "ada/root"), b"")
        ]:
            sys.exit(f"{file.name} names {found[0]}.")


if __name__ == "__main__":
    main()
