"""The files that a release wrote outside its database: on laptops, in repositories, and for people to keep."""

import json
import subprocess

import pytest

from tests.end_to_end.deployment import BIN
from tests.releases.release import RELEASES, files_in
from tests.releases.story import ADAS_SYSTEM, PROJECT
from tests.support.company import call
from tests.support.homes import write_home

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=str)


def run(program, *arguments):
    return subprocess.run([BIN / program, *arguments], capture_output=True, text=True, timeout=60)


def test_its_report_is_stored_whole(release, acme):
    report = release.read("report")
    answer = call("POST", "/reports", acme.laptop_token("ada"), (release.folder / "report.json").read_bytes())
    assert answer.status_code == 200
    acme.settle()
    stored = acme.rows("/installations?page_size=100")
    assert sorted((row["name"], row["path"]) for row in stored) == sorted(
        (tool["name"], tool["source"]["path"]) for tool in report["tools"]
    )
    assert not acme.laptop("ada")["incomplete"]


def test_its_home_still_gives_every_identity_and_field(release, tmp_path):
    def offered(report):
        tools = report["tools"]
        return {
            *report,
            *((tool["kind"], tool["identity"], name) for tool in tools for name in (*tool, *tool["facts"])),
        }

    printed = run("fleetlens-scan", "--home", release.unpack("home", tmp_path), "--os", "linux", "--print").stdout
    assert offered(release.read("report")) - offered(json.loads(printed)) == set()


def test_its_policy_file_is_imported(release, acme):
    written = (release.folder / "policies.yaml").read_text()
    assert acme.call("POST", "/imports/policies", written.encode()).status_code == 200
    assert acme.call("GET", "/exports/policies.yaml").text == written.replace("score: 6.0", "enabled: true\nscore: 6.0")


def test_its_baseline_passes_until_the_project_grows(release, tmp_path):
    project = release.unpack("home", tmp_path) / PROJECT
    gate = "check", "--project", project, "--baseline", release.folder / "baseline.json"
    assert run("fleetlens", *gate).returncode == 0
    write_home(project, {".claude/settings.json": {"permissions": {"allow": ["mcp__files"]}}})
    assert run("fleetlens", *gate).returncode == 1


def test_its_record_takes_out_all_that_it_added_to_managed_files(release, tmp_path):
    home, root, state = (release.unpack(name, tmp_path / name) for name in ("home", "root", "state"))
    (state / "state.json").unlink()  # or the scanner would call on the port that the release's console had
    done = run("fleetlens-scan", "--home", home, "--root", root, "--state", state, "--os", "linux", "--unenforce")
    assert done.returncode == 0, done.stderr
    assert {name: file["text"] for name, file in files_in(root).items()} == ADAS_SYSTEM
