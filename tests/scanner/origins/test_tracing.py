import os
from pathlib import Path

import pytest

from scanner.report import PERSONAL, Origin
from tests.support.clones import SHOP, clone, index_of
from tests.support.homes import FETCH

IN_SHOP = Origin("repository", SHOP, "~/code/shop")
SERVERS = {"mcpServers": {"it": FETCH}}
HOOKS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make lint"}]}]}}
SKILL = "Tidy the imports.\n"


def origins(home, files=None, **laptop):
    return {tool.source.path: tool.origin for tool in home.scan(files, **laptop).tools if tool.kind != "agent"}


def test_what_git_tracks_is_the_repositorys_and_the_rest_is_personal(home):
    tracked = {"web/.mcp.json": SERVERS, ".claude/rules/a.md": "Be brief.", ".claude/settings.local.json": HOOKS}
    files = clone("code/shop", tracked, untracked={".mcp.json": SERVERS, "CLAUDE.local.md": "Call me Ada."})
    private = {".claude.json": {"projects": {f"{home.path}/code/shop": SERVERS}}, "notes/.mcp.json": SERVERS}
    assert origins(home, files | private) == {
        "~/code/shop/web/.mcp.json": IN_SHOP,
        "~/code/shop/.claude/rules": IN_SHOP,
        "~/code/shop/.claude/settings.local.json": IN_SHOP,
        "~/code/shop/.mcp.json": PERSONAL,
        "~/code/shop/CLAUDE.local.md": PERSONAL,
        "~/.claude.json": PERSONAL,
        "~/notes/.mcp.json": PERSONAL,
    }


@pytest.mark.parametrize(
    "index", [None, b"", b"DIRC\0\0\0\2\xff\xff\xff\xff", b"DIRC\0\0\0\x09\0\0\0\0", index_of(["a", "b"])[:100]]
)
def test_without_a_readable_index_only_local_overrides_are_personal(home, index):
    files = {".mcp.json": SERVERS, ".claude/settings.local.json": HOOKS, "AGENTS.override.md": "Be brief."}
    assert origins(home, clone("code/shop", untracked=files | ({} if index is None else {".git/index": index}))) == {
        "~/code/shop/.mcp.json": IN_SHOP,
        "~/code/shop/.claude/settings.local.json": PERSONAL,
        "~/code/shop/AGENTS.override.md": PERSONAL,
    }


def test_a_disk_that_ignores_case_finds_a_file_however_the_index_spells_it(home):
    files = clone("code/shop", untracked={"CLAUDE.md": "Be brief.", ".git/index": index_of(["claude.md"])})
    assert origins(home, files) == {"~/code/shop/CLAUDE.md": PERSONAL}
    files["code/shop/.git/config"] += "[core]\n\tignoreCase\n"
    assert origins(home, files) == {"~/code/shop/CLAUDE.md": IN_SHOP}


@pytest.mark.parametrize(
    "git",
    [
        {".git": "gitdir: ../gone"},
        {".git": "gitdir: //nas/share/shop"},
        {".git": b"\xff\xfe\0"},
        {".git": Path("code/shop/.git")},
        {".git/config/a-folder": ""},
        {".git/config": "[core]\n\tbare = false\n"},
        {".git/config": '[include]\npath = "a\0b"\n[remote "origin\nurl'},
        {".git/config": '[remote "origin"]\nurl = /srv/git/shop.git\n'},
        {".git/commondir": "\0"},
    ],
)
def test_an_odd_git_folder_or_one_without_a_remote_is_personal_and_no_problem(home, git):
    report = home.scan({f"code/shop/{name}": content for name, content in (git | {".mcp.json": SERVERS}).items()})
    assert [tool.origin for tool in report.tools if tool.kind == "mcp_server"] == [PERSONAL]
    assert report.problems == ()


def test_a_pipe_in_place_of_the_index_does_not_hang_the_scan(home):
    home.write(clone("code/shop", untracked={".mcp.json": SERVERS}))
    os.mkfifo(home.path / "code/shop/.git/index")
    assert origins(home) == {"~/code/shop/.mcp.json": IN_SHOP}


def test_gits_files_outside_the_scans_bounds_are_not_read(home, root):
    root.write(clone("elsewhere"))
    files = {"shop/.mcp.json": SERVERS, "shop/.git": "gitdir: ../../root/elsewhere/.git"}
    assert origins(home, files) == {"~/shop/.mcp.json": PERSONAL}


def test_a_fact_from_another_file_has_that_files_origin(home):
    project = {".mcp.json": SERVERS, ".claude/settings.json": {"permissions": {"defaultMode": "acceptEdits"}}}
    user = {".claude/settings.json": {"enableAllProjectMcpServers": True}}
    agent, server = home.agents(user | clone("code/shop", project))["claude-code", "~/code/shop"], home.servers()["it"]

    assert (agent.origin, server.origin) == (IN_SHOP, IN_SHOP)
    assert {fact: agent.evidence[fact].origin for fact in ("edits_unasked", "approves_project_servers", "sandbox")} == {
        "edits_unasked": None,
        "approves_project_servers": PERSONAL,
        "sandbox": Origin("default", "claude-code"),
    }
    assert server.evidence["starts_unasked"].origin == PERSONAL


def test_what_a_client_ships_and_an_agent_that_nobody_set_up_are_its_default(home):
    files = {".codex/config.toml": "", ".codex/skills/.system/plan/SKILL.md": SKILL}
    agents = home.agents(files | clone("code/shop", {".cursor/mcp.json": SERVERS}))
    assert (agents["codex", None].origin, agents["cursor", None].origin) == (PERSONAL, Origin("default", "cursor"))
    assert home.tools("skill")["plan"].origin == Origin("default", "codex", "~/.codex/skills/.system")


@pytest.mark.parametrize(
    "link",
    [
        {".claude": Path("setup/claude")},
        {".claude/settings.json": Path("setup/claude/settings.json")},
        {".claude/skills": Path("setup/claude/skills")},
        {".zshrc": Path("setup/zshrc")},
    ],
)
def test_a_clone_that_the_homes_settings_link_into_is_personal_throughout(home, link):
    files = {"claude/settings.json": HOOKS, "claude/skills/tidy/SKILL.md": SKILL, "zshrc": "", ".mcp.json": SERVERS}
    found = origins(home, clone("setup", files) | link)
    assert "~/setup/.mcp.json" in found
    assert set(found.values()) == {PERSONAL}


@pytest.mark.parametrize(
    ("folder", "remote"), [(".", SHOP), (".claude", SHOP), ("code/copied", "github.com/ada/.dotfiles")]
)
def test_a_home_or_clients_folder_that_is_a_work_tree_and_copied_dotfiles_are_personal(home, folder, remote):
    files = {"CLAUDE.md": "Be brief.", "notes/.mcp.json": SERVERS}
    assert set(origins(home, clone(folder, files, remote=f"https://{remote}")).values()) == {PERSONAL}


def test_one_skill_or_build_setting_linked_from_a_project_leaves_the_project_shared(home):
    files = clone("code/shop", {".claude/skills/tidy/SKILL.md": SKILL, ".mcp.json": SERVERS})
    links = {".claude/skills/tidy": Path("code/shop/.claude/skills/tidy"), ".bazelrc": Path("code/shop/.bazelrc")}
    assert origins(home, files | links) == {
        "~/.claude/skills/tidy/SKILL.md": PERSONAL,
        "~/code/shop/.mcp.json": IN_SHOP,
    }


def test_a_link_in_a_project_is_the_repositorys_if_what_it_leads_to_is_committed(home):
    links = {".mcp.json": Path("code/shop/servers.json"), "CLAUDE.md": Path("private.md")}
    files = clone("code/shop", {"servers.json": SERVERS, **links}) | {"private.md": "Call me Ada."}
    assert origins(home, files) == {"~/code/shop/.mcp.json": IN_SHOP, "~/code/shop/CLAUDE.md": PERSONAL}


@pytest.mark.parametrize("version", ["1.0.0", "2.0.0"])
def test_a_plugin_and_all_that_it_brings_are_one_pack_even_if_its_copy_is_a_clone(home, version):
    folder = f".claude/plugins/cache/tools/review/{version}"
    parts = {".mcp.json": SERVERS, "hooks/hooks.json": HOOKS, "skills/tidy/SKILL.md": SKILL, "agents/a.md": SKILL}
    listed = {"plugins": {"review@tools": [{"installPath": f"{home.path}/{folder}"}]}}
    found = origins(home, clone(folder, parts) | {".claude/plugins/installed_plugins.json": listed})
    assert len(found) == 5
    assert set(found.values()) == {Origin("pack", "review@tools", f"~/{folder}")}


def test_a_plugin_that_runs_in_a_projects_own_marketplace_stays_a_pack(home):
    catalogue = {"plugins": [{"name": "review", "source": "./review"}]}
    files = clone("code/shop", {".claude-plugin/marketplace.json": catalogue, "review/agents/a.md": SKILL}) | {
        ".claude/plugins/installed_plugins.json": {"plugins": {"review@tools": [{"projectPath": "~/code/shop"}]}},
        ".claude/plugins/known_marketplaces.json": {
            "tools": {"source": {"source": "directory"}, "installLocation": "~/code/shop"}
        },
    }
    assert origins(home, files)["~/code/shop/review/agents/a.md"] == Origin(
        "pack", "review@tools", "~/code/shop/review"
    )


def test_an_installed_skill_is_its_sources_pack_unless_a_repository_has_committed_it(home):
    source = {"sourceType": "github", "source": "acme/skills"}
    lock = {"skills": dict.fromkeys(("tidy", "plan"), source)}
    user = {".agents/.skill-lock.json": lock, ".agents/skills/tidy/SKILL.md": SKILL}
    tracked = {"skills-lock.json": lock, ".agents/skills/tidy/SKILL.md": SKILL}
    assert origins(home, user | clone("code/shop", tracked, untracked={".agents/skills/plan/SKILL.md": SKILL})) == {
        "~/.agents/skills/tidy/SKILL.md": Origin("pack", "github.com/acme/skills", "~/.agents/skills"),
        "~/code/shop/.agents/skills/plan/SKILL.md": Origin(
            "pack", "github.com/acme/skills", "~/code/shop/.agents/skills"
        ),
        "~/code/shop/.agents/skills/tidy/SKILL.md": IN_SHOP,
    }
