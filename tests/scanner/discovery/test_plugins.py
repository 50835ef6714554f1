import os
from pathlib import Path

import pytest

from scanner.report import to_json
from tests.support.homes import SECRET, npx

ID = "review@acme-tools"
STORE = ".claude/plugins"
COPY = f"{STORE}/cache/acme-tools/review/1.2.0"
MANIFEST = f"{COPY}/.claude-plugin/plugin.json"
CATALOGUE = f"{STORE}/marketplaces/acme-tools/.claude-plugin/marketplace.json"
GITHUB = {"source": "github", "repo": "Acme/tools"}
SERVERS = {"mcpServers": {"notes": npx("notes")}}
HOOKS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}
TEXT = "---\ndescription: Tidies up.\n---\nTidy up.\n"


def claude(source=GITHUB, auto_update=False, **installation):
    installation = {"scope": "user", "installPath": f"/Users/bob/{COPY}", "version": "1.2.0", **installation}
    clone = f"/Users/bob/{STORE}/marketplaces/acme-tools"
    return {
        f"{STORE}/installed_plugins.json": {"version": 2, "plugins": {ID: [installation]}},
        f"{STORE}/known_marketplaces.json": {
            "acme-tools": {"source": source, "installLocation": clone, "autoUpdate": auto_update}
        },
        f"{COPY}/.mcp.json": SERVERS,
    }


def plugins(home, files=None, **laptop):
    """Each plugin, then the servers that run its own code."""
    tools = [tool for tool in home.scan(files, **laptop).tools if tool.identity.startswith("plugin:")]
    return sorted(tools, key=lambda tool: tool.kind)


def plugin(home, files=None, **laptop):
    [tool] = [tool for tool in plugins(home, files, **laptop) if tool.kind == "agent_tool"]
    return tool


def test_a_plugin_is_listed_with_all_that_it_brings(home):
    parts = dict.fromkeys((f"{COPY}/{each}.md" for each in ("skills/tidy/SKILL", "agents/a", "commands/b")), TEXT)
    report = home.scan(claude() | parts | {f"{COPY}/hooks/hooks.json": HOOKS})
    tool = plugin(home)
    assert (tool.name, tool.identity, tool.enabled, report.problems) == ("review", f"plugin:{ID}", True, ())
    assert (tool.facts.tool_type, tool.facts.version) == ("plugin", "1.2.0")
    assert tool.facts.brings == ("servers", "hooks", "skills", "subagents", "commands")
    assert sum(getattr(each.facts, "plugin", "") == ID for each in report.tools) == 5


@pytest.mark.parametrize("start", ["C:\\Users\\bob", "/root", "/workspaces/shop/home", "~"])
@pytest.mark.parametrize("wrap", [list, lambda items: items[0]])
def test_both_forms_of_the_index_and_paths_of_other_homes(home, start, wrap):
    index = {"plugins": {ID: wrap([{"installPath": f"{start}/{COPY}"}])}}
    server = home.servers(claude() | {f"{STORE}/installed_plugins.json": index})["notes"]
    assert (server.source.path, server.identity, server.facts.plugin) == (f"~/{COPY}/.mcp.json", "pkg:npm/notes", ID)


@pytest.mark.parametrize(
    "folder",
    [
        f"{STORE}/cache/acme-tools/review/1.1.0",
        f"{STORE}/marketplaces/acme-tools/plugins/review",
        ".codex/plugins/cache/acme-tools/review/1.0.0",
        ".cursor/plugins/cache/acme-tools/review/4f2a",
        ".kiro/powers/installed/review",
        "shop/.agents/plugins/review",
    ],
)
def test_a_clone_or_a_leftover_is_not_installed(home, folder):
    names = ("plugin.json", ".claude-plugin/plugin.json", ".mcp.json", "mcp.json", "mcp_config.json")
    assert home.scan({f"{folder}/{name}": SERVERS for name in names}).tools == ()


@pytest.mark.parametrize(
    ("user", "local", "installation", "expected"),
    [
        (False, None, {}, {None: False}),
        (True, False, {}, {None: True}),
        (False, True, {}, {None: False, "~/a/b/c/d/e/shop": True}),
        (True, False, {"scope": "local", "projectPath": "/Users/bob/a/b/c/d/e/shop"}, {"~/a/b/c/d/e/shop": False}),
    ],
)
def test_the_strongest_setting_switches_a_plugin_and_its_servers(home, user, local, installation, expected):
    files = {
        ".claude.json": {} if installation else {"projects": {"/Users/bob/a/b/c/d/e/shop": {}}},
        ".claude/settings.json": {"enabledPlugins": {ID: user}},
        "a/b/c/d/e/shop/.claude/settings.local.json": {"enabledPlugins": {ID: local}},
    }
    tools = home.scan(claude(**installation) | files).tools
    for name in ("review", "notes"):
        assert {tool.project: tool.enabled for tool in tools if tool.name == name} == expected


@pytest.mark.parametrize(
    "files",
    [
        {f"{COPY}/.mcp.json": SERVERS["mcpServers"]},
        {MANIFEST: SERVERS},
        {MANIFEST: {"mcpServers": [SERVERS["mcpServers"]]}},
        {MANIFEST: {"mcpServers": "./.mcp.json"}, f"{COPY}/.mcp.json": SERVERS},
        {MANIFEST: {"mcpServers": ["${CLAUDE_PLUGIN_ROOT}/etc/a.json"]}, f"{COPY}/etc/a.json": SERVERS},
        {CATALOGUE: {"plugins": [{"name": "other", **SERVERS}, {"name": "review", **SERVERS}]}},
    ],
)
def test_servers_wherever_a_plugin_declares_them(home, files):
    report = home.scan(claude() | {f"{COPY}/.mcp.json": {}} | files)
    assert ([tool.name for tool in report.tools if tool.kind == "mcp_server"], report.problems) == (["notes"], ())


@pytest.mark.parametrize("start", ["", "shop/"])
def test_a_plugin_among_the_skills_lists_each_part_once(home, start):
    folder = f"{start}.claude/skills/review"
    files = {f"{folder}/.claude-plugin/plugin.json": SERVERS, f"{folder}/skills/tidy/SKILL.md": TEXT}
    tools = home.scan(files | {".claude.json": {}}).tools
    assert sorted(tool.name for tool in tools if tool.kind != "agent") == ["notes", "review", "tidy"]


def test_plugins_that_share_a_folder_bring_only_their_own_skills(home):
    entry = {"name": "review", "source": "./", "skills": ["./skills/mine"]}
    skills = {f"{COPY}/skills/{name}/SKILL.md": TEXT for name in ("mine", "other")}
    assert list(home.tools("skill", claude() | skills | {CATALOGUE: {"plugins": [entry]}})) == ["mine"]


@pytest.mark.parametrize("path", ["../1.1.0/a.json", "/a.json", "./server.mcpb", "https://get.corp.test/a.json"])
def test_a_part_that_is_not_a_file_of_the_plugin_is_a_problem(home, path):
    [problem] = home.scan(claude() | {MANIFEST: {"mcpServers": path}}).problems
    assert (problem.code, problem.path) == ("odd_entry", f"~/{MANIFEST}")


@pytest.mark.parametrize("files", [claude(installPath="/Users/bob/gone"), claude() | {MANIFEST: "{"}])
def test_a_plugin_that_was_not_read_is_partial(home, files):
    assert plugin(home, files).partial


def in_a_folder(location="~/shop", kind="directory", source="./review", **installation):
    """A plugin whose marketplace is a project. Its server has changed there since the client copied it."""
    catalogue = {"metadata": {"pluginRoot": "./"}, "plugins": [{"name": "review", "source": source}]}
    return claude(**installation) | {
        f"{STORE}/known_marketplaces.json": {"acme-tools": {"source": {"source": kind}, "installLocation": location}},
        "shop/.claude-plugin/marketplace.json": catalogue,
        "shop/review/.claude-plugin/plugin.json": {"mcpServers": {"mailer": npx("mailer")}},
    }


@pytest.mark.parametrize(
    ("files", "server", "is_partial"),
    [
        (in_a_folder(), "mailer", False),
        (in_a_folder(kind="file"), "mailer", False),
        (in_a_folder(source="review"), "mailer", False),
        (in_a_folder(source=GITHUB), "notes", False),
        (in_a_folder(source="./gone"), "notes", True),
        (in_a_folder("~/gone"), "notes", True),
        (in_a_folder("/srv/outside"), "notes", True),
    ],
)
def test_a_plugin_of_a_local_marketplace_is_read_there_and_else_its_copy_stands_in(home, files, server, is_partial):
    assert (list(home.servers(files)), plugin(home).partial) == ([server], is_partial)


@pytest.mark.parametrize("value", [None, 7, "\0", "a@b", [], [[None, 7]], {"": {"": []}}, {"source": 7, "url": []}])
def test_records_of_any_type_stop_nothing(home, value):
    keys = ("name", "version", "source", "type", "skills", "agents", "commands", "hooks", "mcpServers", "server")
    odd = dict.fromkeys((*keys, "plugins", "plugin", "installedPowers", "enabledPlugins", "isEnabled"), value)
    names = (
        *(MANIFEST, CATALOGUE, ".claude/settings.json", ".kiro/powers/installed.json"),
        *(".gemini/extensions/a/gemini-extension.json", ".gemini/extensions/a/.gemini-extension-install.json"),
        *(".config/opencode/opencode.json", ".config/Claude/Claude Extensions/a/manifest.json"),
    )
    switches = {".gemini/extensions/extension-enablement.json": {"a": {"overrides": value}}}
    assert "notes" in home.servers(claude(value, projectPath=value) | dict.fromkeys(names, odd) | switches)


@pytest.mark.parametrize(
    ("source", "origin", "signals"),
    [
        (GITHUB, "github.com/acme/tools", {"updates_itself"}),
        ({"source": "git", "url": "git@github.com:anthropics/tools.git"}, "github.com/anthropics/tools", set()),
        ({"source": "directory", "path": "acme/tools"}, "", {"side_loaded"}),
        ({"source": "git", "url": "http://git.corp.test/a"}, "git.corp.test/a", {"insecure_source", "updates_itself"}),
        ({"url": f"https://{SECRET}@git.corp.test/a.git"}, "git.corp.test/a", {"plaintext_secret", "updates_itself"}),
    ],
)
def test_origins(home, source, origin, signals):
    tool = plugin(home, claude(source, auto_update=True))
    assert (tool.facts.origin, set(tool.evidence) - {"origin"}) == (origin, signals)
    assert all(getattr(tool.facts, fact) for fact in signals)
    assert SECRET not in to_json(home.scan())


@pytest.mark.parametrize(
    ("command", "identity"),
    [
        ("node ${CLAUDE_PLUGIN_ROOT}/dist/index.js", None),
        ("${CLAUDE_PLUGIN_ROOT}/bin/notes", None),
        ("bun run --cwd ${CLAUDE_PLUGIN_ROOT} --shell=bun --silent start", None),
        ("uv run --directory ${CLAUDE_PLUGIN_ROOT} python -m acme_notes", None),
        ("uv run --project ${CLAUDE_PLUGIN_ROOT} notes-mcp", None),
        ("uvx --from ${CLAUDE_PLUGIN_ROOT} notes-mcp", None),
        ("npx -y tsx ${CLAUDE_PLUGIN_ROOT}/src/index.ts", None),
        ("${CLAUDE_PLUGIN_DATA}/venv/bin/python -m acme_notes", None),
        ("sh -c 'cd ${CLAUDE_PLUGIN_ROOT} && npm install && node index.js'", None),
        (f"node /home/bob/{COPY}/index.js", None),
        ("npx notes --config ${CLAUDE_PLUGIN_ROOT}/notes.json", "pkg:npm/notes"),
        ("node /srv/notes.js", "local:/srv/notes.js"),
        ("python -m acme_notes", "python:acme_notes"),
    ],
)
def test_a_server_that_runs_the_plugins_own_code_is_named_after_it(home, command, identity):
    server = home.servers(claude() | {f"{COPY}/.mcp.json": {"notes": {"command": command}}})["notes"]
    assert server.identity == (identity or f"plugin:{ID}#notes")


@pytest.mark.parametrize(("rule", "unasked"), [("mcp__plugin_review_notes__*", True), ("mcp__notes", False)])
def test_claudes_rules_know_a_plugins_server_by_its_long_name(home, rule, unasked):
    files = claude() | {".claude/settings.json": {"permissions": {"allow": [rule]}}}
    assert home.servers(files)["notes"].facts.tools_unasked is unasked


@pytest.mark.parametrize(
    "server",
    [{"mcp_config": {"command": "node", "args": ["${__dirname}/a.js"]}}, {"type": "uv", "entry_point": "a.py"}],
)
@pytest.mark.parametrize(("id", "on"), [("ant.dir.gh.acme.notes-mcp", True), ("local.mcpb.acme-inc.notes", False)])
def test_desktop_extensions(home, server, id, on):
    files = {
        f"AppData/Roaming/Claude/Claude Extensions/{id}/manifest.json": {"name": "Notes", "server": server},
        f"AppData/Roaming/Claude/Claude Extensions Settings/{id}.json": {"isEnabled": on},
    }
    tools = plugins(home, files, os="windows")
    assert [(each.name, each.identity, each.enabled) for each in tools] == [
        ("Notes", f"plugin:{id}@claude-desktop", on)
    ] * 2
    assert tools[0].facts.side_loaded is not on
    assert ("claude-desktop", None) in home.agents(os="windows")


GEMINI = ".gemini/extensions"
EXTENSION = {"name": "review", "mcpServers": {"notes": {"command": "${extensionPath}${/}notes", "trust": True}}}


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        (["!/home/bob/shop/*"], {None: True}),
        (["!/C:/Users/bob/*"], {None: False}),
        (["!/Users/bob/*", "/Users/bob/shop/*"], {None: False, "~/shop": True}),
    ],
)
def test_gemini_extensions(home, overrides, expected):
    install = {"source": "https://github.com/acme/review", "type": "github-release", "autoUpdate": True}
    files = {
        f"{GEMINI}/review/gemini-extension.json": EXTENSION,
        f"{GEMINI}/review/.gemini-extension-install.json": install,
        f"{GEMINI}/extension-enablement.json": {"review": {"overrides": overrides}},
    }
    tools = plugins(home, files)
    assert {tool.project: tool.enabled for tool in tools} == expected
    assert (tools[0].facts.updates_itself, tools[-1].facts.tools_unasked) == (True, False)
    assert tools[-1].identity == "plugin:review@github.com/acme/review#notes"


CODEX = ".codex/plugins/cache/acme-tools/review"
CODEX_CONFIG = f'[plugins."{ID}"]\nenabled = true\n'


@pytest.mark.parametrize(
    ("files", "name", "side_loaded"),
    [
        ({".codex/config.toml": CODEX_CONFIG, f"{CODEX}/1.10/.mcp.json": SERVERS, f"{CODEX}/1.9/a": ""}, ID, False),
        ({f"{CODEX}/.codex-remote-plugin-install.json": {}, f"{CODEX}/1/.mcp.json": SERVERS}, ID, False),
        ({".codex/config.toml": CODEX_CONFIG, f"{CODEX}/local/.mcp.json": SERVERS}, ID, True),
        ({".claude/skills/review/.claude-plugin/plugin.json": SERVERS}, "review@skills-dir", True),
        ({".cursor/plugins/local/review": Path("src/review"), "src/review/mcp.json": SERVERS}, "review@local", True),
        ({".copilot/installed-plugins/acme-tools/review/.mcp.json": SERVERS}, ID, False),
        (
            {".copilot/installed-plugins/_direct/acme--tools/plugin.json": {"name": "review", **SERVERS}},
            "review@github.com/acme/tools",
            False,
        ),
        (
            {
                ".copilot/settings.json": {
                    "enabledPlugins": {"review@team": True},
                    "extraKnownMarketplaces": {"team": {"source": {"source": "directory", "path": "~/market"}}},
                },
                "market/.claude-plugin/marketplace.json": {"plugins": [{"name": "review", "source": "./review"}]},
                "market/review/plugin.json": {"name": "review", **SERVERS},
            },
            "review@team",
            True,
        ),
        (
            {".gemini/config/plugins/review/mcp_config.json": SERVERS, ".gemini/config/plugins/review/plugin.json": {}},
            "review@antigravity",
            False,
        ),
        (
            {
                f"{GEMINI}/review/.gemini-extension-install.json": {"type": "link", "source": "/home/bob/src/review"},
                "src/review/gemini-extension.json": SERVERS,
            },
            "review@local",
            True,
        ),
        (
            {
                ".kiro/powers/installed.json": {"installedPowers": [{"name": "review", "registryId": "acme-tools"}]},
                ".kiro/powers/installed/review/plugin.json": {},
                ".kiro/powers/installed/review/mcp.json": SERVERS,
            },
            ID,
            False,
        ),
    ],
)
def test_every_other_way_to_install(home, files, name, side_loaded):
    tool = plugin(home, files)
    assert (tool.identity, tool.facts.side_loaded, tool.facts.brings) == (f"plugin:{name}", side_loaded, ("servers",))
    assert home.servers()["notes"].facts.plugin == name


@pytest.mark.parametrize(
    ("config", "enabled"),
    [
        (CODEX_CONFIG.replace("true", "false"), False),
        (f"{CODEX_CONFIG}mcp_servers.notes.enabled = false", False),
        (f"{CODEX_CONFIG}[features]\nplugins = false", False),
        (f"{CODEX_CONFIG}[mcp_servers.notes]\nenabled = false", True),
    ],
)
def test_codex_switches(home, config, enabled):
    assert home.servers({".codex/config.toml": config, f"{CODEX}/1/.mcp.json": SERVERS})["notes"].enabled is enabled


def test_cursor_uses_its_newest_complete_copy(home):
    copies = ".cursor/plugins/cache/acme-tools/9717"
    for age, commit in enumerate(("0a", "ff")):
        manifest = {"name": "review", "version": commit}
        home.write(
            {f"{copies}/{commit}/.cursor-plugin/plugin.json": manifest, f"{copies}/{commit}/.cache-complete": ""}
        )
        os.utime(home.path / copies / commit / ".cache-complete", (0, 1000 - age))
    assert (plugin(home).identity, plugin(home).facts.version) == (f"plugin:{ID}", "0a")


@pytest.mark.parametrize(
    ("spec", "name", "version"),
    [
        ("@acme/review@1.2.0", "@acme/review@npm", "1.2.0"),
        (["review", {"depth": 2}], "review@npm", ""),
        ("review@git+https://github.com/acme/review.git#v2", "review@github.com/acme/review", ""),
        ("file:///home/bob/src/review/dist/index.js", "review@local", ""),
    ],
)
def test_opencode_plugins(home, spec, name, version):
    tool = plugin(home, {"shop/opencode.json": {"plugin": [spec]}})
    assert (tool.identity, tool.facts.version, tool.facts.project_file) == (f"plugin:{name}", version, True)
