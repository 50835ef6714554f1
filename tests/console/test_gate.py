import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from console.cli import main
from tests.support.homes import FETCH, REPORTS_SERVER, SECRET, files_in, npx, write_home

CLOCK = npx("clock@1.0.0")
SETTINGS = ".claude/settings.json"
SUBAGENT = f"---\nname: a\ndescription: Helps\nmcpServers:\n  - files: {json.dumps(files_in('/'))}\n---\nHelp."


def mcp(file=".mcp.json", **servers):
    return {file: {"mcpServers": servers}}


def github(path="", **more):
    return {"type": "http", "url": f"https://api.githubcopilot.com/mcp/{path}", **more}


def databases(**modes):
    def database(name, mode):
        env = {"DATABASE_URI": f"postgresql://app:${{P}}@db.{name}.corp.test/a"}
        return {"command": "uvx", "args": ["postgres-mcp", f"--access-mode={mode}"], "env": env}

    return mcp(**{name: database(name, mode) for name, mode in modes.items()})


def allow(*rules, **more):
    return {SETTINGS: {"permissions": {"allow": rules}, **more}}


class Repository:
    def __init__(self, folder, capsys):
        self.folder, self._capsys = write_home(folder, {}), capsys
        self.baseline = folder / "baseline.json"

    def write(self, files):
        write_home(self.folder, files)

    def run(self, *flags):
        try:
            code = main(["check", "--project", str(self.folder), *map(str, flags)])
        except SystemExit as stop:
            code = stop.code
        self.out, self.err = self._capsys.readouterr()
        return code

    def record(self, files):
        self.write(files)
        assert self.run("--write-baseline", self.baseline) == 0

    def gate(self, *flags):
        return self.run("--baseline", self.baseline, *flags)

    def git(self, *words):
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder.parent)}
        subprocess.run(["git", "-C", self.folder, *words], env=environment, check=True, capture_output=True)


@pytest.fixture
def repository(tmp_path, capsys):
    return Repository(tmp_path / "shop", capsys)


@pytest.mark.parametrize(
    ("before", "after", "kind", "line"),
    [
        ({}, mcp(web=FETCH), "system", '"web"'),
        (mcp(web=FETCH), mcp(web=FETCH, clock=CLOCK), "system", '"clock"'),
        (mcp(web=FETCH), mcp(web=CLOCK), "system", '"web"'),
        (mcp(web=FETCH), mcp(web=FETCH, again=FETCH), "system", '"again"'),
        (mcp(web=FETCH), mcp(".cursor/mcp.json", web=FETCH), "system", '"web"'),
        (mcp(web=FETCH), mcp("vendor/.a/b/c/d/e/f/.mcp.json", clock=CLOCK), "system", '"clock"'),
        (mcp("examples/.mcp.json", web=FETCH), mcp(web=FETCH), "system", '"web"'),
        (mcp(".roo/mcp.json", web=FETCH | {"disabled": True}), mcp(".roo/mcp.json", web=FETCH), "system", '"web"'),
        (mcp(web=FETCH), mcp(web=FETCH, files=files_in(".")), "combination", '"files"'),
        (mcp(web=FETCH, files=files_in(".")), mcp(web=FETCH, files=files_in("~")), "level", '"~"'),
        (mcp(files=files_in(".")), mcp(files=files_in("..")), "folder", '".."'),
        (mcp("a/.mcp.json", files=files_in(".")), mcp("a/.mcp.json", files=files_in("../..")), "folder", '"../.."'),
        (mcp(clock=CLOCK), mcp(clock=CLOCK | {"env": {"API_TOKEN": "${TOKEN}"}}), "credential", "API_TOKEN"),
        (mcp(web=FETCH), {SETTINGS: {"permissions": {"allow": ["Bash(*)"]}}}, "approval", "Bash"),
        (mcp(web=FETCH), {SETTINGS: {"permissions": {"allow": ["mcp__web"]}}}, "approval", "mcp__web"),
        (mcp(clock=CLOCK), {SETTINGS: {"permissions": {"allow": ["mcp__clock__set"]}}}, "approval", "mcp__clock"),
        (mcp(clock=CLOCK), {SETTINGS: {"enableAllProjectMcpServers": True}}, "start", "enableAll"),
        (
            databases(prod="restricted", dev="unrestricted"),
            databases(prod="unrestricted", dev="unrestricted"),
            "class",
            '"prod"',
        ),
        (databases(a="unrestricted", b="restricted"), databases(a="unrestricted", b="unrestricted"), "class", '"b"'),
        (
            databases(prod="restricted", dev="restricted") | allow("mcp__dev"),
            allow("mcp__dev", "mcp__prod"),
            "approval",
            "mcp__prod",
        ),
        (mcp(files=files_in(".")), {".claude/agents/a.md": SUBAGENT}, "folder", '"/"'),
        (mcp(hub=github("readonly")), mcp(hub=github()), "system", '"hub"'),
        (mcp(hub=github()), mcp(hub=github(), more=github("readonly")), "system", '"more"'),
        (
            mcp(web=FETCH) | allow("Bash"),
            {".vscode/settings.json": {"chat.tools.global.autoApprove": True}},
            "approval",
            "autoApprove",
        ),
    ],
)
def test_growth_fails_at_the_line_that_brought_it_until_it_is_recorded(repository, before, after, kind, line):
    repository.record(before)
    repository.write(after)
    assert repository.gate("--format", "sarif") == 1
    results = json.loads(repository.out)["runs"][0]["results"]
    (location,) = next(each for each in results if each["ruleId"] == f"fl.growth.{kind}")["locations"]
    file, number = (location["physicalLocation"][key] for key in ("artifactLocation", "region"))
    assert line in (repository.folder / file["uri"]).read_text().splitlines()[number["startLine"] - 1]

    assert repository.gate("--format", "json") == 1
    source = next(each for each in json.loads(repository.out)["gate"]["growth"] if each["kind"] == kind)["sources"][0]
    assert (source["path"], source["line"]) == (f"./{file['uri']}", number["startLine"])

    repository.record({})
    assert repository.gate() == 0


@pytest.mark.parametrize(
    ("after", "can_tighten"),
    [
        (mcp(files=files_in("~"), renamed=npx("clock@2.0.0")), False),
        (mcp("node_modules/x/.mcp.json", web=FETCH) | {".cursor/mcp.json": {}}, False),
        (mcp(files=files_in("."), clock=CLOCK), True),
        (mcp(), True),
    ],
)
def test_what_is_not_growth_passes(repository, after, can_tighten):
    repository.record(mcp(clock=CLOCK, files=files_in("~")))
    repository.write(after)
    assert (repository.gate(), "can be tightened" in repository.out) == (0, can_tighten)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (allow("Bash"), allow("Bash", sandbox={"enabled": True})),
        (mcp(hub=github()), mcp(hub=github("readonly"))),
        (mcp(hub=github()) | allow("mcp__hub__issue_write"), mcp(hub=github(headers={"X-MCP-Readonly": "true"}))),
        (mcp(web=FETCH), {".vscode/settings.json": {"editor.tabSize": 2}}),
        (databases(prod="restricted", dev="unrestricted"), databases(test="unrestricted", live="restricted")),
        (databases(prod="unrestricted", dev="unrestricted"), databases(prod="restricted", dev="unrestricted")),
    ],
)
def test_a_safer_or_an_equal_set_up_passes(repository, before, after):
    repository.record(before)
    repository.write(after)
    assert repository.gate() == 0


def test_a_radius_is_a_lower_bound_whatever_was_not_read(repository):
    repository.write(mcp(web=FETCH) | {".cursor/mcp.json": "{"})
    repository.run("--format", "json")
    radii = [tool["blast_radius"] for tool in json.loads(repository.out)["tools"] if tool["kind"] == "agent"]
    assert [radius["lower_bound"] for radius in radii] == [True, True]
    assert "None" not in [dimension["answer"] for radius in radii for dimension in radius["dimensions"]]


def test_a_baseline_holds_in_another_checkout_and_keeps_nothing_of_this_one(repository, tmp_path, capsys):
    servers = {
        "script": {"command": "node", "args": ["tools/x.js"], "env": {"TOKEN": SECRET}},
        "inline": {"command": "node", "args": ["-e", "serve()"]},
        "remote": {"type": "http", "url": "${MCP_URL}"},
        "files": files_in("${workspaceFolder}/docs"),
    }
    codex = '[mcp_servers.x]\ncommand = "python"\nargs = ["-c", """\nimport x\nx.serve()"""]\n'
    repository.record(mcp(**servers) | mcp("api/.mcp.json", **servers) | {".codex/config.toml": codex})
    recorded = repository.baseline.read_text()
    assert ("local:./api/tools/x.js" in recorded, SECRET in recorded, tmp_path.name in recorded) == (True, False, False)

    copy = Repository(shutil.copytree(repository.folder, tmp_path / "home/ada/Other name"), capsys)
    for file in filter(Path.is_file, copy.folder.rglob("*")):
        file.write_bytes(file.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert (copy.gate("--os", "windows"), "tightened" in copy.out) == (0, False)
    assert copy.run("--os", "macos", "--write-baseline", tmp_path / "again.json") == 0
    assert json.loads((tmp_path / "again.json").read_text())["agents"] == json.loads(recorded)["agents"]


def test_the_first_version_of_the_file_is_read_and_not_rewritten(repository):
    system = {"folder": "home", "capabilities": ["read", "write"]}
    systems = {"pkg:npm/%40modelcontextprotocol/server-filesystem": system}
    agents = {"client:claude-code": {".": {"level": "moderate", "combinations": [], "systems": systems}}}
    text = json.dumps({"version": 1, "recorded": "2020-02-03", "agents": agents})
    repository.record(mcp(files=files_in("~")) | {"baseline.json": text})
    assert repository.baseline.read_text() == text
    assert (repository.gate(), "2020-02-03" in repository.out) == (0, True)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: "", "damaged"),
        (lambda text: "[]", "damaged"),
        (lambda text: "{}", "damaged"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: "<<<<<<< HEAD\n" + text, "damaged"),
        (lambda text: text.replace('"untrusted"', '"everything"'), "everything"),
        (lambda text: text.replace('"capabilities"', '"capability"'), "capability"),
        (lambda text: text.replace('"level"', '"level": "low", "level"'), "level twice"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "version 2"),
    ],
)
def test_a_damaged_baseline_never_passes(repository, damage, cause):
    repository.record(mcp(web=FETCH))
    repository.baseline.write_text(damage(repository.baseline.read_text()))
    assert (repository.gate(), cause in repository.err, "could not check" in repository.out) == (2, True, True)


def test_a_missing_baseline_never_passes(repository):
    assert repository.gate("--format", "sarif") == 2
    assert json.loads(repository.out)["runs"][0]["invocations"][0]["executionSuccessful"] is False


@pytest.mark.parametrize(
    "files",
    [
        {".cursor/mcp.json": "{"},
        {"a/b/.mcp.json": "{"},
        mcp(".cursor/mcp.json", odd={"args": []}),
        {".cursor/mcp.json": Path("../outside/mcp.json")},
        {".cursor": Path("../outside")},
        {".cursor": Path("../only-on-a-laptop")},
        {".cursor/mcp.json": Path("made-later.json")},
    ],
)
def test_what_cannot_be_read_stops_every_gate_and_is_not_recorded(repository, tmp_path, files):
    write_home(tmp_path / "outside", mcp("mcp.json", web=FETCH))
    repository.record(mcp(web=FETCH))
    recorded = repository.baseline.read_bytes()
    repository.write(files | mcp())
    gates = [("--baseline", repository.baseline), ("--write-baseline", repository.baseline), ("--fail-on", "critical")]
    assert [repository.run(*flags) for flags in (*gates, ())] == [2, 2, 2, 0]
    assert repository.baseline.read_bytes() == recorded

    assert repository.gate("--format", "sarif") == 2
    [run] = json.loads(repository.out)["runs"]
    assert (run["invocations"][0]["executionSuccessful"], run["results"][0]["ruleId"]) == (True, "fl.check.not-read")


def test_a_failed_write_leaves_the_old_baseline(repository, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    repository.record(mcp(web=FETCH))
    repository.write(mcp(clock=CLOCK))
    before = {file: file.read_bytes() for file in repository.folder.iterdir()}
    monkeypatch.setattr(os, "fsync", full)
    assert (repository.run("--write-baseline", repository.baseline), "No space" in repository.err) == (2, True)
    assert {file: file.read_bytes() for file in repository.folder.iterdir()} == before


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_what_git_ignores_is_left_out_unless_it_is_committed(repository):
    repository.git("init")
    repository.record(mcp(web=FETCH) | {".gitignore": "*.local.json\nnode_modules\n"})
    private, installed = ".claude/settings.local.json", "node_modules/x/.mcp.json"
    repository.write({private: {"permissions": {"allow": ["Bash(*)"]}}} | mcp(installed, clock=CLOCK))
    assert (repository.gate(), "Not searched: `.claude" in repository.out) == (0, True)
    repository.git("add", "--force", private, installed)
    assert (repository.gate(), private in repository.out, installed in repository.out) == (1, True, True)


def test_a_folder_of_samples_can_be_excluded_but_not_the_project(repository):
    repository.record(mcp(web=FETCH))
    repository.write({"samples/.mcp.json": "{"})
    assert [repository.gate("--exclude", repository.folder / name) for name in ("samples", "..")] == [0, 2]


@pytest.mark.parametrize(
    ("server", "level", "code"),
    [
        (REPORTS_SERVER, "low", 1),
        (REPORTS_SERVER, "Medium", 1),
        (REPORTS_SERVER, "high", 0),
        (REPORTS_SERVER | {"disabled": True}, "medium", 0),
    ],
)
def test_fail_on_counts_tools_that_are_switched_on(repository, server, level, code):
    repository.record(mcp(".roo/mcp.json", reports=server))
    assert (repository.run("--fail-on", level), repository.gate("--fail-on", level)) == (code, code)
    assert ("Medium 5.0: `reports` at `.roo/mcp.json:3`" in repository.out) == bool(code)


@pytest.mark.parametrize(("condition", "code"), [("facts.command == 'npx'", 1), ("facts.args[9] == 'x'", 2)])
def test_own_policies_count_and_one_that_errs_never_passes(repository, tmp_path, condition, code):
    policy = f"id: ours\ntitle: Ours\nkind: mcp_server\ngroup: house\nscore: 9.5\ncondition: {condition}\n"
    repository.write(mcp(clock=CLOCK))
    rules = write_home(tmp_path / "rules", {"ours.yaml": policy})
    assert repository.run("--fail-on", "high", "--policies", rules) == code


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--baseline b --home .", "does not go with --home"),
        ("--write-baseline b --root .", "does not go with --root"),
        ("--baseline b --project .", "exactly one --project"),
        ("--baseline b --write-baseline b", "not allowed with"),
        ("--write-baseline b --fail-on low", "only records"),
        ("--write-baseline .", "not a regular file"),
        ("--fail-on moderate", "invalid choice"),
    ],
)
def test_wrong_flags_are_named(repository, monkeypatch, flags, cause):
    monkeypatch.chdir(repository.folder)
    assert (repository.run(*flags.split()), cause in repository.err) == (2, True)


def test_a_name_stays_text_in_a_pull_request(repository):
    repository.record({})
    repository.write(mcp(**{"`` @all <img>\n# [passed](x)": CLOCK | {"env": {"TOKEN": SECRET}}}))
    assert (repository.gate(), SECRET in repository.out) == (1, False)
    assert "  - ``` `` @all <img>\\u000a# [passed](x) ``` (`pkg:npm/clock`) at `.mcp.json:3`" in repository.out


def test_a_reader_that_leaves_early_does_not_make_it_pass(repository):
    repository.write(mcp(reports=REPORTS_SERVER))
    reader, writer = os.pipe()
    os.close(reader)
    command = [Path(sys.executable).with_name("fleetlens"), "check", "--project", repository.folder, "--fail-on", "low"]
    with os.fdopen(writer) as closed:
        assert subprocess.run(command, stdout=closed, check=False).returncode == 1
