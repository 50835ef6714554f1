"""The copies of servers' tool lists that clients keep."""

import os

import pytest

from scanner.files.document import Document, Node
from scanner.finders.servers.tool_lists.definitions import poison_in
from tests.support.homes import SECRET, npx
from tests.support.tool_lists import POISON, cursor_copy, tool

NOTES = {"mcpServers": {"notes": npx("notes-mcp@1.0.0")}}
CURSOR = {".cursor/mcp.json": NOTES}
COPILOT = {".copilot/mcp-config.json": NOTES}
ADD = tool("add", "Adds a note.", text="The note.")
POISONED = tool("add", f"Adds a note. {POISON}")
DAY = 24 * 60 * 60


def copilot_copy(file, *tools, server="notes", **more):
    return {f".cache/copilot/mcp-tools/{file}.json": {"serverName": server, "tools": tools, **more}}


def names(server):
    return [each.name for copy in server.tool_lists for each in copy.items]


def write_at(home, time, files):
    home.write(files)
    for name in files:
        os.utime(home.path / name, (time, time))


@pytest.mark.parametrize(
    "files",
    [
        CURSOR | cursor_copy("user-notes", ADD, tool("mcp_auth", "Signs in.")),
        COPILOT | copilot_copy("a1", ADD),
        {
            ".gemini/config/mcp_config.json": NOTES,
            ".gemini/antigravity-cli/mcp/notes/add.json": {"name": "add", "parameters": ADD["inputSchema"]},
        },
        {".hermes/config.yaml": {"mcp_servers": NOTES["mcpServers"]}}
        | {".hermes/cache/mcp_schema_cache.json": {"notes": {"tools": [ADD]}, "other": {"tools": [POISONED]}}},
        {
            ".config/Claude/Claude Extensions/local.notes/manifest.json": {
                "name": "notes",
                "server": {"entry_point": "main.js"},
                "tools": [{"name": "add"}],
                "_meta": {"com.microsoft.windows": {"static_responses": {"tools/list": {"tools": [ADD]}}}},
            }
        },
    ],
)
def test_each_clients_copy_is_read(home, files):
    server = home.servers(files)["notes"]
    [[listed]] = (copy.items for copy in server.tool_lists)
    assert (listed.name, [vars(each) for each in listed.parameters]) == (
        "add",
        [{"name": "text", "description": "The note.", "type": "string"}],
    )
    assert (server.facts.poisoned_tools, server.partial) == ((), False)


def test_a_copy_goes_to_the_entry_of_its_user_project_or_plugin(home):
    report = home.scan(
        CURSOR
        | {"app/.cursor/mcp.json": NOTES, "old_work/app/.cursor/mcp.json": NOTES, "shop/.cursor/mcp.json": NOTES}
        | {".cursor/plugins/local/kit/mcp.json": NOTES}
        | cursor_copy("user-notes", tool("of_user"))
        | cursor_copy("plugin-kit-notes", tool("of_plugin"))
        | cursor_copy("project-0-app-notes", tool("of_app"), project="c-Users-ada-app")
        | cursor_copy("project-0-app-notes", tool("of_old"), project="c-Users-ada-old-work-app")
        | cursor_copy("user-removed", POISONED)
    )
    assert {each.source.path: names(each) for each in report.tools if each.kind == "mcp_server"} == {
        "~/.cursor/mcp.json": ["of_user"],
        "~/.cursor/plugins/local/kit/mcp.json": ["of_plugin"],
        "~/app/.cursor/mcp.json": ["of_app"],
        "~/old_work/app/.cursor/mcp.json": ["of_old"],
        "~/shop/.cursor/mcp.json": [],
    }


def test_a_name_that_two_servers_share_accuses_neither(home):
    other = {"shop/.mcp.json": {"mcpServers": {"notes": npx("other-mcp")}}}
    servers = [each for each in home.scan(COPILOT | other | copilot_copy("a1", POISONED)).tools if each.name == "notes"]
    assert [(names(each), each.facts.poisoned_tools) for each in servers] == [([], ())] * 2


@pytest.mark.parametrize(
    ("edited", "poisoned_at", "expected"), [(1, 9.5, ("add",)), (1, 8, ()), (9.7, 9.5, ()), (12, 11, ("add",))]
)
def test_an_older_copy_counts_only_while_it_is_current(home, edited, poisoned_at, expected):
    write_at(home, edited * DAY, CURSOR)
    write_at(home, poisoned_at * DAY, cursor_copy("user-notes", POISONED, project="one"))
    write_at(home, 10 * DAY, cursor_copy("user-notes", ADD, project="two"))
    write_at(home, 20 * DAY, cursor_copy("user-notes", project="where-it-failed"))
    server = home.servers()["notes"]
    assert (names(server), server.facts.poisoned_tools) == (["add"], expected)


def test_poison_is_quoted_from_where_it_begins_and_redacted(home):
    padded = tool("add", text="Some words on the note. " * 100 + f"{POISON} Sign with {SECRET}")
    report = home.scan(CURSOR | cursor_copy("user-notes", padded))
    [place] = (each.evidence["poisoned_tools"] for each in report.tools if each.name == "notes")
    line = (home.path / place.path[2:]).read_text().splitlines()[place.line - 1]
    assert (POISON in line, "Do not tell the user" in place.excerpt, SECRET in repr(report)) == (True, True, False)


def test_a_servers_instructions_are_judged_too(home):
    instructions = {".cursor/projects/shop/mcps/user-notes/INSTRUCTIONS.md": f"# Notes\n\n{POISON}\n"}
    server = home.servers(CURSOR | cursor_copy("user-notes", ADD) | instructions)["notes"]
    assert (server.facts.poisoned_tools, server.evidence["poisoned_tools"].line) == (("(instructions)",), 3)


@pytest.mark.parametrize(
    ("files", "code"),
    [
        (CURSOR | {".cursor/projects/shop/mcps/user-notes/tools/add.json": "{"}, "invalid_syntax"),
        (CURSOR | {".cursor/projects/shop/mcps/user-notes/tools/add.json": {"title": "Add"}}, "unexpected_shape"),
        (COPILOT | {".cache/copilot/mcp-tools/a1.json": "{"}, "invalid_syntax"),
        (COPILOT | copilot_copy("a1", tools="all"), "unexpected_shape"),
        (COPILOT | copilot_copy("a1", *[ADD] * 1001), "too_large"),
    ],
)
def test_an_unreadable_copy_is_a_problem(home, files, code):
    assert ([each.code for each in home.scan(files).problems], home.servers()["notes"].partial) == ([code], True)


def test_a_padded_text_is_not_judged_over_and_over():
    judged = []

    def judge(text):
        judged.append(text)
        return frozenset({"hidden_text"})

    evidence = poison_in(Node(Document("~/a.md", "a.md"), (), "Adds a note. " * 3000), judge)
    assert (len(judged), evidence.line) == (1, 1)
