from pathlib import Path

import pytest

from scanner.discovery import projects
from scanner.scanning.scan import scan
from scanner.target import ScanTarget

NOTES = {"notes": {"command": "npx", "args": ["notes"]}}
SERVERS = {"mcpServers": NOTES}
DEEP = "a/b/c/d/e/shop"


@pytest.mark.parametrize(
    ("os", "path", "content", "client"),
    [
        ("linux", ".claude.json", SERVERS, "claude-code"),
        ("linux", ".config/Claude/claude_desktop_config.json", SERVERS, "claude-desktop"),
        ("macos", "Library/Application Support/Claude/claude_desktop_config.json", SERVERS, "claude-desktop"),
        ("windows", "AppData/Roaming/Claude/claude_desktop_config.json", SERVERS, "claude-desktop"),
        (
            "windows",
            "AppData/Local/Packages/Claude_x1/LocalCache/Roaming/Claude/claude_desktop_config.json",
            SERVERS,
            "claude-desktop",
        ),
        ("linux", ".cursor/mcp.json", SERVERS, "cursor"),
        ("linux", ".gemini/settings.json", SERVERS, "gemini-cli"),
        ("linux", ".codex/config.toml", '[mcp_servers.notes]\ncommand = "npx"\nargs = ["notes"]', "codex"),
        ("windows", "AppData/Roaming/Code/User/mcp.json", {"servers": NOTES}, "vscode"),
        ("linux", ".config/Code/User/mcp.json", {"mcp": {"servers": NOTES}}, "vscode"),
        ("linux", ".config/Code/User/settings.json", {"mcp": {"servers": NOTES}}, "vscode"),
        ("linux", ".config/Code - Insiders/User/settings.json", {"mcp.servers": NOTES}, "vscode"),
    ],
)
def test_user_files_are_found_in_each_layout(home, os, path, content, client):
    tool = home.servers({path: content}, os=os)["notes"]
    assert (tool.source.path, tool.project, tool.clients) == (f"~/{path}", None, (client,))
    assert (tool.identity, tool.facts.project_file) == ("pkg:npm/notes", False)


@pytest.mark.parametrize("folder", [".", "shop", "code/acme/web/shop"])
def test_the_walk_finds_projects(home, folder):
    assert home.servers({f"{folder}/.mcp.json": SERVERS})["notes"].project == Path("~", folder).as_posix()


@pytest.mark.parametrize("folder", ["shop/node_modules/x", ".cache/x", ".claude/plugins/marketplaces/x", "Library/x"])
def test_caches_and_catalogues_are_not_projects(home, folder):
    assert home.servers({f"{folder}/.mcp.json": SERVERS}) == {}


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (".claude.json", {"projects": {f"/Users/bob/{DEEP}": {}}}),
        (".codex/config.toml", f"[projects.'C:\\Users\\bob\\{DEEP}']\ntrust_level = 'trusted'"),
        (".codex/config.toml", rf"[projects.'\\?\C:\Users\bob\{DEEP}']"),
        (".gemini/trustedFolders.json", {f"/home/bob/{DEEP}": "TRUST_FOLDER"}),
        (".config/Cursor/User/workspaceStorage/a1/workspace.json", {"folder": f"file:///c%3A/Users/bob/{DEEP}"}),
    ],
)
def test_a_project_beyond_the_walk_is_found_through_a_list_and_depends_on_it(home, path, content):
    tool = home.servers({path: content, f"{DEEP}/.cursor/mcp.json": SERVERS})["notes"]
    assert (tool.project, tool.depends_on) == (f"~/{DEEP}", (f"~/{path}",))


def test_private_servers_belong_to_their_project_under_unique_keys(home):
    spellings = {"C:\\Users\\bob\\shop": SERVERS, "C:/Users/bob/shop": SERVERS}
    tools = [tool for tool in home.scan({".claude.json": {"projects": spellings}}).tools if tool.name == "notes"]
    assert [(tool.project, tool.entry, tool.facts.project_file) for tool in tools] == [
        ("~/shop", "", False),
        ("~/shop", "notes (2)", False),
    ]


def test_one_entry_is_one_tool_however_many_clients_read_it(home):
    files = {
        "shop/.mcp.json": SERVERS,
        "shop/.cursor/mcp.json": Path("shop/.mcp.json"),
        "shop/.vscode/settings.json": {},
        ".claude/settings.json": {"enableAllProjectMcpServers": True, "disabledMcpjsonServers": ["notes"]},
    }
    [tool] = [tool for tool in home.scan(files).tools if tool.kind == "mcp_server"]
    assert (tool.clients, tool.enabled_in) == (("claude-code", "cursor", "vscode"), ("cursor", "vscode"))
    assert not tool.facts.starts_unasked


@pytest.mark.parametrize(
    ("files", "enabled"),
    [
        ({".cursor/mcp.json": {"mcpServers": {"notes": {"command": "a", "disabled": True}}}}, False),
        ({".codex/config.toml": '[mcp_servers.notes]\ncommand = "a"\nenabled = false'}, False),
        ({".gemini/settings.json": {**SERVERS, "mcp": {"excluded": ["notes"]}}}, False),
        ({".gemini/settings.json": {**SERVERS, "mcp": {"allowed": ["other"]}}}, False),
        (
            {".gemini/settings.json": SERVERS, ".gemini/mcp-server-enablement.json": {"notes": {"enabled": False}}},
            False,
        ),
        ({".gemini/settings.json": {**SERVERS, "notes": {"enabled": False}}}, True),
        ({".claude.json": {"projects": {"/home/bob/shop": {**SERVERS, "disabledMcpServers": ["notes"]}}}}, False),
        ({".claude.json": SERVERS, ".claude/settings.json": {"deniedMcpServers": [{"serverName": "notes"}]}}, False),
        ({".claude.json": SERVERS, ".claude/settings.json": {"disabledMcpjsonServers": ["notes"]}}, True),
    ],
)
def test_off_switches(home, files, enabled):
    assert home.servers(files)["notes"].enabled is enabled


@pytest.mark.parametrize(
    ("rule", "unasked"), [("mcp__notes", True), ("mcp__notes__*", True), ("mcp__notes__read", False), ("mcp__n", False)]
)
def test_a_rule_for_the_whole_server_lets_its_tools_run_unasked(home, rule, unasked):
    files = {".claude.json": SERVERS, ".claude/settings.json": {"permissions": {"allow": [rule]}}}
    assert home.servers(files)["notes"].facts.tools_unasked is unasked


def test_linked_dotfiles_are_read_once_under_the_clients_path(home):
    report = home.scan({"dotfiles/.cursor/mcp.json": SERVERS, ".cursor": Path("dotfiles/.cursor")})
    assert [tool.source.path for tool in report.tools] == ["~/.cursor/mcp.json"] * 2


def test_loops_of_links_end(home):
    report = home.scan({"shop/.mcp.json": SERVERS, "shop/up": Path(), "shop/again": Path("shop"), "self": Path("self")})
    assert ([tool.name for tool in report.tools], report.problems) == (["Claude Code", "notes"], ())


def test_nothing_outside_the_home_is_read_without_a_root(home, root):
    root.write({"srv/shop/.mcp.json": SERVERS})
    files = {
        ".claude.json": {"projects": {str(root.path / "srv/shop"): {}, "/srv/shop": {}}},
        "elsewhere": root.path / "srv",
        ".cursor/mcp.json": root.path / "srv/shop/.mcp.json",
    }
    assert [(problem.code, problem.path) for problem in home.scan(files).problems] == [
        ("link_outside", "~/.cursor/mcp.json")
    ]
    assert home.servers() == {}
    assert "/srv/shop" in {tool.project for tool in home.scan(root=root.path).tools}


WORKSPACE = ".config/Code/User/workspaceStorage/a1/workspace.json"


@pytest.mark.parametrize(
    ("files", "path"),
    [
        ({".claude.json": {"projects": {r"\\files.invalid\team\shop": {}}}}, "//files.invalid/team/shop"),
        ({".claude.json": {"projects": {r"\\?\UNC\files.invalid\shop": {}}}}, "//files.invalid/shop"),
        ({".claude.json": {"projects": {r"D:\shop": {}}}}, "D:/shop"),
        ({WORKSPACE: {"folder": "file://files.invalid/shop"}}, "//files.invalid/shop"),
        ({WORKSPACE: {"folder": "vscode-remote://wsl%2Bdebian/srv/shop"}}, "//wsl.localhost/debian/srv/shop"),
    ],
)
def test_a_listed_project_that_is_passed_over_is_a_problem_only_with_a_root(home, root, files, path):
    assert home.scan(files).problems == ()
    assert [(each.code, each.path) for each in home.scan(root=root.path).problems] == [("folder_not_read", path)]


def test_a_deleted_project_and_one_on_another_machine_are_no_problem(home, root):
    files = {".claude.json": {"projects": {"/gone": {}}}, WORKSPACE: {"folder": "vscode-remote://ssh-remote%2Ba/shop"}}
    assert home.scan(files, root=root.path).problems == ()


def test_a_walk_cut_short_says_so(home, monkeypatch):
    monkeypatch.setattr(projects, "MAX_FOLDERS", 2)
    [problem] = home.scan({f"{name}/.mcp.json": SERVERS for name in "abc"}).problems
    assert (problem.code, problem.path) == ("walk_limit", "~")


def test_projects_alone_claim_no_user(home):
    home.write({"shop/.mcp.json": SERVERS, ".cursor/mcp.json": SERVERS})
    shop = home.path / "shop"
    report = scan(ScanTarget(None, "linux", "ada", projects=(shop,)))
    assert [(tool.name, tool.project) for tool in report.tools] == [("Claude Code", str(shop)), ("notes", str(shop))]
    assert report.covered.users == ()
