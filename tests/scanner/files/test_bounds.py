import os
from pathlib import Path

import pytest

from scanner.files import disk, places
from tests.support.homes import npx


def project(folder):
    return {f"{folder}/.mcp.json": {"mcpServers": {folder.rpartition("/")[2]: npx("notes")}}}


def problems(report):
    return [(problem.code, problem.path) for problem in report.problems]


def test_folders_can_be_added_to_the_walk_and_left_out(home, root):
    root.write(project("srv/outside"))
    home.write(project(".hidden/added") | project("code/kept") | project("archive/old") | project("a/b/c/d/deep"))
    home.write({".claude.json": {"projects": {"/home/ada/archive/old": {}}}})
    assert set(home.servers()) == {"kept", "old"}

    walk = {"included": ("~/.hidden", "~/a/b", str(root.path)), "excluded": ("~/archive", "~/absent")}
    assert set(home.servers(**walk)) == {"kept", "added", "deep", "outside"}
    report = home.scan(**walk)
    assert (report.covered.left_out, report.problems) == (("~/archive",), ())


@pytest.mark.parametrize("system", ["macos", "windows"])
def test_where_disks_ignore_case_so_does_leaving_out(home, system):
    home.write(project("Private/diary") | project("Work/Cafe\u0301/menu") | project("Privateer/ship"))
    home.write({".claude.json": {"projects": {"~/Private/diary": {}}}})
    excluded = ("~/private", "~/work/CAF\u00c9")
    assert set(home.servers(os=system, excluded=excluded)) == {"ship"}
    assert home.scan(os=system, excluded=excluded).covered.left_out == ("~/Private", "~/Work/Cafe\u0301")


def test_where_case_tells_folders_apart_only_the_named_one_is_left_out(home):
    home.write(project("Private/diary") | project("private/other"))
    if (home.path / "PRIVATE").exists():
        pytest.skip("This disk ignores case.")
    assert set(home.servers(excluded=("~/private",))) == {"diary"}


def test_on_macos_nothing_opens_a_folder_that_raises_a_privacy_prompt(home, monkeypatch):
    home.write(project("Documents/listed") | project("Desktop/unlisted") | project("code/open"))
    home.write({".claude.json": {"projects": {"/Users/ada/Documents/listed": {}}}, "desk": Path("Desktop")})
    home.write({".cursor/mcp.json": Path("Desktop/unlisted/.mcp.json"), "Documents/Cline/Rules/a.md": "Be brief."})
    opened = []
    for name in ("scandir", "open"):
        call = getattr(os, name)
        monkeypatch.setattr(
            os, name, lambda path, *more, call=call: opened.append(os.path.realpath(path)) or call(path, *more)
        )

    report = home.scan(os="macos")
    assert [path for path in opened if "Documents" in path or "Desktop" in path] == []
    assert [tool.name for tool in report.tools if tool.kind == "mcp_server"] == ["open"]
    assert report.covered.left_out == ("~/Desktop", "~/Documents")
    assert problems(report) == [("link_outside", "~/.cursor/mcp.json"), ("folder_not_read", "~/Documents/listed")]

    assert set(home.servers(os="macos", included=("~/Documents",))) == {"open", "listed"}
    assert set(home.servers(os="macos", protected_folders=True)) == {"open", "listed", "unlisted"}


@pytest.mark.parametrize("folder", ["AppData/Local/Packages/TheDebianProject_1/LocalState", "AppData/Local/wsl/{1}"])
def test_a_wsl_distribution_is_reported_as_unread(home, folder):
    home.write({f"{folder}/ext4.vhdx": b"", "AppData/Local/Docker/wsl/main/ext4.vhdx": b""})
    assert problems(home.scan(os="windows")) == [("wsl_not_read", f"~/{folder}")]
    assert problems(home.scan(os="windows", excluded=(f"~/{folder}",))) == []


def test_when_time_is_up_nothing_counts_as_read(home, monkeypatch):
    monkeypatch.setattr(disk, "MAX_SECONDS", -1)
    report = home.scan({".cursor/mcp.json": {"mcpServers": {"a": npx("a")}}})
    assert problems(report) == [("time_limit", "")]
    assert [(tool.name, tool.partial) for tool in report.tools] == [("Cursor", True)]


def test_a_folder_with_too_many_entries_says_so(home, monkeypatch):
    monkeypatch.setattr(disk, "MAX_FOLDER_ENTRIES", 3)
    assert problems(home.scan({f"photos/{number}": "" for number in range(4)})) == [("too_large", "~/photos")]


def test_a_tree_of_commands_ends_at_loops_and_says_when_it_is_too_deep(home):
    home.write(
        {
            ".claude/commands/a/go.md": "Go.",
            ".claude/commands/a/up": Path(".claude"),
            ".claude/commands/self": Path(".claude/commands/self"),
        }
    )
    assert problems(home.scan()) == []
    assert len(home.tools("agent_tool")) == 1
    deep = {".claude/commands/" + "d/" * (places.MAX_TREE_DEPTH + 1) + "x.md": "Go."}
    assert problems(home.scan(deep)) == [("walk_limit", "~/.claude/commands")]


def test_an_endless_path_in_a_file_does_not_stall_the_scan(home):
    report = home.scan({".cursor/plugins/local/a/plugin.json": {"mcpServers": "a/" * 300_000}})
    assert [problem.code for problem in report.problems] == ["unreadable"]
