"""What lies about on ordinary laptops gives no problem, and no tool that is not there."""

from pathlib import Path

import pytest

from scanner.discovery import discover
from scanner.discovery.plugins.records import RECORDS
from scanner.scanning.scan import scan
from scanner.target import ScanTarget
from tests.support.homes import npx

SERVERS = {"mcpServers": {"notes": npx("notes")}}


@pytest.mark.parametrize(
    "name",
    [".claude/skills/a", ".claude/agents/a.md", ".claude/CLAUDE.md", ".zshrc", ".cursor/mcp.json", "shop/AGENTS.md"],
)
def test_a_link_to_nothing_is_no_file(home, name):
    report = home.scan({name: Path("dotfiles/gone")})
    assert (report.tools, report.problems) == ((), ())


def test_a_link_to_a_disk_that_may_be_unmounted_is_a_problem(home, root):
    [problem] = home.scan({".cursor/mcp.json": root.path / "mnt/usb/mcp.json"}, root=root.path).problems
    assert (problem.code, problem.path) == ("unreadable", "~/.cursor/mcp.json")


def test_a_plugin_among_linked_dotfiles_is_listed_once(home):
    manifest = "dotfiles/.claude/skills/review/.claude-plugin/plugin.json"
    tools = home.scan({manifest: {"name": "review", **SERVERS}, ".claude": Path("dotfiles/.claude")}).tools
    assert [(tool.name, tool.project) for tool in tools if tool.kind != "agent"] == [("notes", None), ("review", None)]


def test_the_plugins_of_a_cloned_marketplace_are_no_projects(home):
    files = {"src/market/.claude-plugin/marketplace.json": {}, "src/market/plugins/a/.claude-plugin/plugin.json": {}}
    tools = home.scan(files | {"src/market/.mcp.json": SERVERS, "src/market/plugins/a/.mcp.json": SERVERS}).tools
    assert [tool.project for tool in tools if tool.kind == "mcp_server"] == ["~/src/market"]


def test_a_broken_system_file_matters_only_with_its_client(home, root):
    root.write({"etc/claude-code/managed-mcp.json": "{"})
    assert home.scan(root=root.path).problems == ()
    assert len(home.scan({".claude.json": {}}, root=root.path).problems) == 1


def test_a_model_store_that_holds_credentials_opens_none(home):
    files = {".cache/gpt4all/id_rsa": b"GGUF", ".cache/gpt4all/a.gguf": Path("auth.json"), "auth.json": b"GGUF"}
    assert home.tools("model", files) == {}


def test_a_fault_in_the_search_for_plugins_or_installations_loses_nothing_else(home, monkeypatch):
    monkeypatch.setattr(discover, "installed_clients", None)
    monkeypatch.setitem(RECORDS, "cursor", None)
    home.write({".cursor/mcp.json": SERVERS})
    report = scan(ScanTarget(home.path, "linux", "ada"))
    assert [tool.name for tool in report.tools] == ["Cursor", "notes"]
    assert [(problem.code, problem.path) for problem in report.problems] == [("scanner_fault", "")] * 2
