"""From real files to a radius."""

import pytest

from knowledge.servers.profile import server_profile
from reach.as_json import blast_radius_json
from reach.blast_radii import setup_digest
from reach.graph import InstalledTool, build_graphs
from scanner.scanning.scan import scan
from scanner.target import ScanTarget
from scoring.blast.systems import FolderScope
from tests.support.homes import FETCH, files_in, npx, write_home

SANDBOXED = {"sandbox": {"enabled": True}}
BYPASS = {"permissions": {"defaultMode": "bypassPermissions"}}


@pytest.fixture
def graph(tmp_path_factory):
    def of(files, client="claude-code"):
        tools = scan(ScanTarget(write_home(tmp_path_factory.mktemp("home"), files), "linux", "ada")).tools
        installed = (InstalledTool.of(tool, server_profile(tool.identity, vars(tool.facts))) for tool in tools)
        return next(each for each in build_graphs(installed) if each.agent.identity == f"client:{client}")

    return of


def servers(**entries):
    return {"mcpServers": entries}


def names(radius):
    return [each.name for each in radius.combinations]


@pytest.mark.parametrize(
    ("settings", "classes", "level"),
    [
        ({}, "", "low"),
        ({"permissions": {"allow": ["Bash(npm test)"]}}, "", "low"),
        ({"permissions": {"defaultMode": "acceptEdits"}}, "write", "low"),
        ({"permissions": {"allow": ["Bash(python:*)"]}}, "execute", "high"),
        (SANDBOXED, "read write", "low"),
        ({"sandbox": {"enabled": True, "network": {"allowedDomains": ["*"]}}}, "execute", "high"),
        (BYPASS, "communicate execute untrusted write", "critical"),
        (BYPASS | SANDBOXED, "communicate read untrusted write", "critical"),
    ],
)
def test_an_agents_own_tools_join_where_they_run_unasked(graph, settings, classes, level):
    radius = graph({".claude/settings.json": settings}).worst
    assert (sorted(radius.classes), str(radius.level)) == (classes.split(), level)
    assert "systems" not in [each.name for each in radius.contributors]


def test_a_closed_sandbox_and_no_web_tool_leave_only_reading_and_writing(graph):
    assert sorted(graph({".codex/config.toml": 'approval_policy = "never"'}, "codex").worst.classes) == [
        "read",
        "write",
    ]


def test_projects_meet_the_users_servers_and_never_each_other(graph):
    projects = {"a/.mcp.json": servers(files=files_in(".")), "b/.mcp.json": servers(web=FETCH)}
    apart = graph(projects)
    assert (list(apart.radii), apart.footprint.combinations) == ([None, "~/a", "~/b"], {})
    joined = graph(projects | {".claude.json": servers(fetch=FETCH)})
    assert (joined.worst_project, names(joined.worst)) == ("~/a", ["exfiltration", "lethal-trifecta"])


def test_a_projects_own_settings_decide_who_is_asked_there(graph):
    user = {".claude.json": servers(files=files_in("~/docs"), web=FETCH)}
    radii = graph(user | {"a/.claude/settings.local.json": BYPASS}).radii
    assert {project: str(radius.level) for project, radius in radii.items()} == {None: "high", "~/a": "critical"}


def test_only_what_this_client_has_switched_on_counts(graph):
    files = {".claude.json": servers(web=FETCH | {"disabled": True}), ".cursor/mcp.json": servers(files=files_in("/"))}
    assert graph(files).worst.systems == ()


def test_an_unknown_server_is_a_system_and_makes_it_a_lower_bound(graph):
    found = graph({".claude.json": servers(odd=npx("odd-mcp"))})
    [system] = blast_radius_json(found, None)["systems"]
    assert (found.worst.score, found.lower_bound, system["capabilities"]) == (4, True, None)


def test_a_person_is_not_said_to_be_asked_when_an_unnamed_tool_is_approved(graph):
    files = {".claude.json": servers(browser=npx("@playwright/mcp"))}
    found = graph(files | {".claude/settings.json": {"permissions": {"allow": ["mcp__browser__wipe"]}}})
    answers = {each["name"]: each["answer"] for each in blast_radius_json(found, None)["dimensions"]}
    assert answers["Reversibility"].endswith("ask nobody")


def test_an_agent_whose_connectors_are_in_no_file_is_a_lower_bound(graph):
    entry = "[Desktop Entry]\nName=Glean\nExec=glean\n"
    assert graph({".local/share/applications/glean.desktop": entry}, "glean").lower_bound


def test_each_contributor_has_its_server_file_and_line(graph):
    found = graph({".claude.json": servers(web=FETCH, files=files_in("~"))})
    sources = {each["name"]: each["sources"] for each in blast_radius_json(found, None)["contributors"]}
    assert [(each["name"], each["path"], each["line"]) for each in sources["filesystem"]] == [
        ("files", "~/.claude.json", 14)
    ]
    assert [(each["name"], each["line"]) for each in sources["egress"]] == [("web", 3)]


def test_agents_are_alike_whatever_their_labels_and_paths(graph):
    one = graph({"a/.mcp.json": servers(files=files_in("."), web=FETCH)})
    alike = graph({"b/.mcp.json": servers(net=FETCH, fs=files_in("./src"))})
    wider = graph({"a/.mcp.json": servers(files=files_in("/"), web=FETCH)})
    assert setup_digest(one) == setup_digest(alike) != setup_digest(wider)


@pytest.mark.parametrize(
    ("added", "folder", "holds_credentials"),
    [
        ("./docs", FolderScope.REPOSITORY, False),
        ("../other", FolderScope.OUTSIDE, False),
        ("~/.ssh", FolderScope.OUTSIDE, True),
    ],
)
def test_an_agents_extra_folder_is_graded_as_a_servers_is(graph, added, folder, holds_credentials):
    settings = {"permissions": {"defaultMode": "acceptEdits", "additionalDirectories": [added]}}
    (edit_tool,) = graph({"code/shop/.claude/settings.json": settings}).systems
    assert (edit_tool.folder, edit_tool.credential_folder) == (folder, holds_credentials)


@pytest.mark.parametrize(("rule", "unasked"), [("write_*", {"write"}), ("read_*", {"read"}), ("x_*", set())])
def test_an_approval_by_a_partial_wildcard_covers_the_tools_that_it_matches(graph, rule, unasked):
    files = servers(disk=npx("@modelcontextprotocol/server-filesystem"))
    allowed = {"permissions": {"allow": [f"mcp__disk__{rule}"]}}
    (server,) = graph({".claude.json": files, ".claude/settings.json": allowed}).systems
    assert set(map(str, server.unasked)) == unasked
