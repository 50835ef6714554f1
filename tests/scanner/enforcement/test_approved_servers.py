"""Approved only, for MCP servers: what each client's list holds, and what is reported of it."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from scanner.checkin import summary
from scanner.decisions import Approval, EnforcementReport, Guardrails, InstallationRef, LaptopDecision
from scanner.enforcement.apply import ApplyResult, unenforce
from scanner.enforcement.row import STOPS_APPROVED
from scanner.enforcement.servers.messages import NOT_ON_THE_LIST, THEIR_LIST, WOULD_STOP_APPROVED
from scanner.enforcement.verification import verify_guardrails
from scanner.report import to_compact_json, to_json
from scanner.scanning.scan import scan
from scanner.target import OPERATING_SYSTEMS
from tests.scanner.enforcement.laptops import (
    CLAUDE,
    CODEX,
    COMPANY,
    COPILOT,
    GEMINI,
    MAILER,
    OWN,
    PLUGIN,
    claude,
    everywhere,
)
from tests.support.homes import npx

NOTES = LaptopDecision("mcp_server", "pkg:npm/notes-mcp", "allow", "")
NOTES_ENTRY = {"serverCommand": ["npx", "-y", "notes-mcp"]}
LINK = "https://console.test/me/abc"


def guard(laptop, *decisions, approvals=(), **files):
    """Check in under the guardrail, and return its result in each client."""
    laptop.check_in(*decisions, guardrails=Guardrails(("mcp_server",), approvals), **files)
    return results_of(laptop)


def guard_all(laptop, home):
    laptop.check_in(home=home)
    return guard(laptop, *(LaptopDecision(tool.kind, tool.identity, "allow", "") for tool in laptop.tools))


def results_of(laptop):
    return {
        each.client: each for each in verify_guardrails(laptop.target, laptop.tools, laptop.decisions, enforcing=True)
    }


def what_is_scored(laptop):
    return [(tool.identity, tool.facts, tool.clients, tool.enabled_in) for tool in scan(laptop.target).tools]


def listed(laptop, file=CLAUDE):
    return [entry for entry in laptop.read(file)["allowedMcpServers"] if "fleetlens" not in str(entry)]


def codex(file=".codex/config.toml", **servers):
    tables = (
        f"[mcp_servers.{name}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in entry.items())
        for name, entry in servers.items()
    )
    return {file: "".join(tables)}


def ask(laptop, client, **call):
    command = [sys.executable, "-I", "-S", laptop.root.path / OWN / "hook.py", client]
    environment = {"HOME": str(laptop.home.path)}
    return subprocess.run(command, input=json.dumps(call), env=environment, capture_output=True, text=True).stdout


@pytest.mark.parametrize("system", OPERATING_SYSTEMS)
def test_it_holds_steadily_moves_no_score_and_leaves_no_trace(laptop, system):
    laptop.target = replace(laptop.target, os=system)
    laptop.root.write(COMPANY)
    laptop.check_in(home=everywhere())
    before, scored = laptop.disk(), what_is_scored(laptop)
    assert {each.state for each in guard(laptop, NOTES, MAILER).values()} == {"enforced"}
    assert set(laptop.states().values()) == {"enforced"}
    assert what_is_scored(laptop) == scored
    guard(laptop, NOTES, MAILER)
    assert laptop.applied == ApplyResult()
    assert {each.state for each in guard(laptop, NOTES, MAILER, on=False).values()} == {"pending"}
    assert laptop.disk() == before


def test_each_list_has_the_approved_server_alone(laptop):
    guard(laptop, NOTES, MAILER, home=everywhere() | codex(notes=npx("notes-mcp"), mailer=npx("mailer-mcp")))
    assert laptop.read(CLAUDE)["allowedMcpServers"] == listed(laptop, COPILOT) == [NOTES_ENTRY]
    assert laptop.read(CLAUDE)["allowManagedMcpServersOnly"] is True
    assert "allowManagedMcpServersOnly" not in laptop.read(COPILOT)
    assert laptop.read(GEMINI)["mcp"]["allowed"] == ["notes", "fleetlens-approved-only"]
    assert set(laptop.read(CODEX)["mcp_servers"]) == {"notes", "fleetlens-approved-only"}
    assert [each.detail for each in laptop.results if each.client == "codex"] == [NOT_ON_THE_LIST]
    enforcement = EnforcementReport(True, laptop.results, tuple(results_of(laptop).values()))
    printed = "\n".join(summary.of_decisions(laptop.tools, laptop.decisions, enforcement))
    assert "Only approved MCP servers\n    Enforced in claude-code." in printed
    assert LINK in printed


def test_a_launch_is_listed_as_written_and_never_sent(laptop):
    words = [f"{laptop.home.path}/bin/notes", "~/notes", "${HOME}/a", "./b", ""]
    servers = claude(notes={"command": words[0], "args": words[1:]}, wiki={"url": "https://Wiki.test:443?a=1"})
    guard_all(laptop, servers)
    assert listed(laptop) == [
        {"serverCommand": words},
        *({"serverUrl": f"https://wiki.test/{end}"} for end in ("", "?*")),
    ]
    report = scan(laptop.target)
    assert str(laptop.home.path) not in to_json(report) + to_compact_json(report)


def with_plugin(kind="git", market="~/.market"):
    server = {"command": "${CLAUDE_PLUGIN_ROOT}/notes", "args": ["${CLAUDE_PLUGIN_DATA}"]}
    return {
        ".claude/plugins/installed_plugins.json": {"plugins": {"review@acme": [{"installPath": f"~/{PLUGIN}"}]}},
        ".claude/plugins/known_marketplaces.json": {"acme": {"source": {"source": kind}, "installLocation": market}},
        ".market/.claude-plugin/marketplace.json": {"plugins": [{"name": "review", "source": "./review/"}]},
        **{f"{each}/.mcp.json": {"mcpServers": {"notes": server}} for each in (PLUGIN, ".market/review")},
    }


@pytest.mark.parametrize(("kind", "folder"), [("directory", ".market/review"), ("git", PLUGIN)])
def test_a_plugins_server_is_listed_where_claude_code_runs_it(laptop, kind, folder):
    guard_all(laptop, with_plugin(kind))
    words = [f"{laptop.home.path}/{each}" for each in (f"{folder}/notes", ".claude/plugins/data/review-acme")]
    assert listed(laptop) == [{"serverCommand": words}]


def test_the_path_of_a_plugins_copy_is_not_listed_for_a_folder_that_is_out_of_reach(laptop):
    assert guard_all(laptop, with_plugin("directory", "/elsewhere"))["claude-code"].detail == WOULD_STOP_APPROVED


def test_every_users_servers_are_listed(laptop):
    for user in ("ada", "bo"):
        laptop.root.write({f"Users/{user}/.claude.json": {"mcpServers": {"x": {"command": f"/Users/{user}/notes"}}}})
    laptop.target = replace(laptop.target, os="macos", home=None, all_users=True)
    guard_all(laptop, {})
    entries = listed(laptop, "Library/Application Support/ClaudeCode/managed-settings.d/90-fleetlens.json")
    assert entries == [{"serverCommand": [f"/Users/{user}/notes"]} for user in ("ada", "bo")]


@pytest.mark.parametrize(
    ("client", "file", "folder"),
    [
        ("claude-code", ".claude.json", "ClaudeCode/managed-settings.d/90-fleetlens.json"),
        ("copilot-cli", ".copilot/mcp-config.json", "GitHubCopilot/managed-settings.json"),
        ("gemini-cli", ".gemini/settings.json", "GeminiCli/settings.json"),
    ],
)
def test_a_server_that_no_list_can_name_does_not_lift_the_list_for_other_users(laptop, client, file, folder):
    theirs = {"ada": {"notes": npx("notes-mcp")}, "bo": {"$my db": {"command": "db", "args": ["swordfish"]}}}
    laptop.root.write({f"Users/{user}/{file}": {"mcpServers": servers} for user, servers in theirs.items()})
    laptop.target = replace(laptop.target, os="macos", home=None, all_users=True)
    result = guard_all(laptop, {})[client]
    assert (result.state, STOPS_APPROVED in result.detail) == ("enforced", True)
    settings = laptop.read(f"Library/Application Support/{folder}")
    assert (
        "notes" in settings["mcp"]["allowed"]
        if client == "gemini-cli"
        else NOTES_ENTRY in settings["allowedMcpServers"]
    )


@pytest.mark.parametrize("action", ["allow", "block"])
def test_no_secret_is_written_anywhere(laptop, action):
    servers = {
        "db": {"command": "npx", "args": ["db-mcp", "admin", "swordfish1"]},
        "path": {"url": "https://a.test/s/swordfish2/mcp"},
        "query": {"url": "https://b.test/mcp?ticket=swordfish3"},
        "login": {"url": "https://swordfish4@c.test/mcp"},
        "bridge": {"command": "npx", "args": ["mcp-remote", "https://d.test/Swordfish5/sse"]},
    }
    laptop.check_in(home={name: {"mcpServers": servers} for name in everywhere()} | codex(**servers))
    decisions = [LaptopDecision(tool.kind, tool.identity, action, "") for tool in laptop.tools if tool.launch]
    approvals = tuple(Approval(each.kind, each.identity) for each in decisions if action == "allow")
    assert {each.state for each in guard(laptop, *decisions, approvals=approvals).values()} == {"enforced"}
    assert not any(b"wordfish" in content for content in laptop.disk().values() if content)


@pytest.mark.parametrize(
    "more", [claude(notes=npx("notes-mcp"), db={"command": "db", "args": ["swordfish"]}), {}], ids=["secret", "setting"]
)
def test_one_command_that_cannot_be_written_has_local_servers_go_by_name(laptop, more):
    home = claude(notes=npx("notes-mcp"), db={"command": "db", "args": ["${DSN}"]})
    result = guard_all(laptop, home | {".claude/settings.json": {"env": {"DSN": "x"}}} | more)["claude-code"]
    assert listed(laptop) == [{"serverName": "db"}, {"serverName": "notes"}]
    assert [next(iter(entry)) for entry in laptop.read(CLAUDE)["allowedMcpServers"]][2:] == ["serverUrl"]
    assert (result.state, "only by name" in result.detail) == ("enforced", True)


@pytest.mark.parametrize(
    ("url", "entry"),
    [
        ("https://${HOST}/mcp", {"serverName": "wiki"}),
        ("https://wiki.test/a/../mcp", {"serverName": "wiki"}),
        ("https://wiki.test:${PORT}/mcp", {"serverUrl": "https://wiki.test:${PORT}/mcp"}),
    ],
)
def test_an_address_that_claude_code_would_not_match_goes_by_name(laptop, url, entry):
    guard_all(laptop, claude(wiki={"url": url}))
    assert listed(laptop) == [entry]


@pytest.mark.parametrize(("argument", "is_open"), [("${workspaceFolder}", True), ("/srv/notes", False)])
def test_the_hook_says_that_it_leaves_a_variable_open(laptop, argument, is_open):
    home = {".cursor/mcp.json": {"mcpServers": {"notes": {"command": "notes", "args": [argument]}}}}
    assert ("left open" in guard_all(laptop, home)["cursor"].detail) is is_open


def test_vs_code_has_a_name_for_a_variable_and_copilot_keeps_its_commands(laptop):
    results = guard_all(
        laptop,
        {
            ".config/Code/User/mcp.json": {"servers": {"db": {"command": "db", "args": ["${input:dsn}"]}}},
            ".copilot/mcp-config.json": {"mcpServers": {"notes": npx("notes-mcp")}},
        },
    )
    assert listed(laptop, COPILOT) == [NOTES_ENTRY, {"serverName": "db"}]
    assert ["only by name" in results[client].detail for client in ("vscode", "copilot-cli")] == [True, False]


@pytest.mark.parametrize(
    ("client", "files"),
    [
        ("claude-code", claude(**{"my db": {"command": "db", "args": ["swordfish"]}})),
        ("copilot-cli", {".copilot/mcp-config.json": {"mcpServers": {"my db": {"command": "db", "args": [""]}}}}),
        ("gemini-cli", {".gemini/settings.json": {"mcpServers": {"$db": npx("db-mcp")}}}),
        ("codex", codex(db=npx("db-mcp")) | codex("shop/.codex/config.toml", db={"url": "https://db.test"})),
    ],
)
def test_no_list_is_written_that_would_stop_an_approved_server(laptop, client, files):
    result = guard_all(laptop, files)[client]
    assert (result.state, result.detail.startswith(WOULD_STOP_APPROVED)) == ("not_enforceable", True)


def test_codex_admits_each_approved_launch_of_one_name(laptop):
    home = codex(notes=npx("notes-mcp")) | codex("shop/.codex/config.toml", notes=npx("notes-mcp@2.0"))
    guard_all(laptop, home)
    assert laptop.read(CODEX)["mcp_servers"]["notes"]["identity"]["command"]["args"] == [
        {"match": "exact", "value": "-y"},
        {"match": "regex", "expression": r"notes\-mcp|notes\-mcp@2\.0"},
    ]


def test_no_name_of_a_plugins_folder_keeps_codexs_rules_from_being_written(laptop):
    folder = ".codex/plugins/cache/acme/a\x7fb"
    home = {f"{folder}/.codex-remote-plugin-install.json": {}, f"{folder}/1/.mcp.json": {"notes": npx("notes-mcp")}}
    assert guard(laptop, NOTES, home=home | codex())["codex"].state == "enforced"
    assert "a\x7fb@acme" in laptop.read(CODEX)["plugins"]


def test_an_approved_server_outlasts_an_unreadable_file_but_not_its_allow(laptop):
    guard(laptop, NOTES, home=claude(notes=npx("notes-mcp")))
    guard(laptop, NOTES, MAILER, home={".claude.json": "{", "shop/.mcp.json": {"notes": npx("mailer-mcp")}})
    assert listed(laptop) == [NOTES_ENTRY]
    assert {"serverName": "notes"} not in laptop.read(CLAUDE)["deniedMcpServers"]
    guard(laptop)
    assert laptop.read(CLAUDE)["allowedMcpServers"] == []


def test_a_list_that_still_admits_a_server_whose_allow_has_ended_is_pending(laptop):
    guard(laptop, NOTES, home=everywhere() | codex(notes=npx("notes-mcp")))
    laptop.decisions = replace(laptop.decisions, orders=())
    assert {each.state for each in results_of(laptop).values()} == {"pending"}


def test_a_block_spares_an_approved_namesake_and_counts_on_the_list(laptop):
    secret = {"command": "npx", "args": ["mailer-mcp", "swordfish"]}
    guard(laptop, NOTES, MAILER, home=claude(notes=npx("notes-mcp")) | {"shop/.mcp.json": {"notes": secret}})
    assert "deniedMcpServers" not in laptop.read(CLAUDE)
    assert [(each.state, each.detail) for each in laptop.results] == [("enforced", NOT_ON_THE_LIST)]


def test_a_block_that_the_list_cannot_tell_from_an_allow_is_not_enforced(laptop):
    home = claude(notes=npx("notes-mcp")) | {"shop/.mcp.json": {"notes": npx("notes-mcp")}}
    allow = replace(NOTES, only=(InstallationRef("ada", "~/.claude.json", "notes"),))
    results = guard(
        laptop,
        allow,
        replace(NOTES, action="block", only=(InstallationRef("ada", "~/shop/.mcp.json", "notes"),)),
        home=home,
    )
    assert laptop.states() == {"claude-code": "not_enforceable"}
    assert results["claude-code"].state == "not_enforceable"
    assert "a tool on this laptop that is not approved still runs" in results["claude-code"].detail


@pytest.mark.parametrize(
    ("identity", "more", "entries"),
    [
        ("remote:a.test/mcp", {}, ["https://a.test/mcp", "https://a.test/mcp?*"]),
        ("remote:a.test/mcp/", {"is_prefix": True}, ["https://a.test/mcp/*"]),
        ("remote:a.test", {"is_prefix": True}, ["https://a.test/", "https://a.test/*", "https://a.test/?*"]),
        ("remote:${HOST}/mcp#~", {}, []),
        ("remote:*.test/mcp", {}, []),
        ("remote:taken.test/", {"is_prefix": True}, []),
        ("pkg:npm/%40acme/a", {"version": "1.2.0"}, ["npx -y @acme/a@1.2.0", "npx @acme/a@1.2.0"]),
        ("pkg:pypi/a", {}, ["uvx a", "uvx a@latest"]),
        ("pkg:npm/a", {"is_prefix": True}, []),
        ("pkg:npm/--call", {}, []),
    ],
)
def test_an_approval_admits_its_usual_launches_and_no_unapproved_installation(laptop, identity, more, entries):
    home = claude(other={"url": "https://taken.test/other"})
    guard(laptop, approvals=(Approval("mcp_server", identity, **more),), home=home)
    assert sorted(each.get("serverUrl") or " ".join(each["serverCommand"]) for each in listed(laptop)) == entries


def test_copilots_file_never_grows_to_a_size_that_stops_every_server(laptop):
    approvals = tuple(Approval("mcp_server", f"pkg:npm/a{number}") for number in range(300))
    assert guard(laptop, NOTES, approvals=approvals, home=everywhere())["copilot-cli"].state == "enforced"
    assert NOTES_ENTRY in listed(laptop, COPILOT)
    assert len(listed(laptop, COPILOT)) < len(listed(laptop)) == 1201
    full = json.dumps({"note": "x" * 65_400})
    assert "65,536 bytes" in guard(laptop, NOTES, root={COPILOT: full})["copilot-cli"].detail
    assert (laptop.root.path / COPILOT).read_text() == full


THEIRS = {"allowedMcpServers": [NOTES_ENTRY]}
CLOUD = {"signed_payload": {"bundle": {"requirements_toml": {"enterprise_managed": [{"contents": "[mcp_servers]"}]}}}}


@pytest.mark.parametrize(
    ("client", "name", "content"),
    [
        ("claude-code", "etc/claude-code/managed-settings.json", {"allowedMcpServers": []}),
        ("claude-code", "etc/claude-code/managed-settings.d/10-it.json", THEIRS),
        ("copilot-cli", COPILOT, THEIRS),
        ("copilot-cli", COPILOT, {"allowManagedMcpServersOnly": True}),
        ("codex", CODEX, "[mcp_servers]\n"),
        ("gemini-cli", GEMINI, {"mcp": {"allowed": ["notes"]}}),
        ("gemini-cli", "etc/gemini-cli/system-defaults.json", {"mcp": {"allowed": ["other"]}}),
    ],
)
def test_ours_gives_way_to_a_list_of_the_companys(laptop, client, name, content):
    ours = {"claude-code": CLAUDE, "copilot-cli": COPILOT, "codex": CODEX, "gemini-cli": GEMINI}[client]
    guard(laptop, NOTES, home=everywhere())
    laptop.root.write({name: content})
    written = (laptop.root.path / name).read_bytes()
    result = guard(laptop, NOTES)[client]
    assert (result.state, result.detail) == ("not_enforceable", THEIR_LIST)
    assert (laptop.root.path / name).read_bytes() == written
    assert name == ours or not (laptop.root.path / ours).exists()


@pytest.mark.parametrize("more", [{}, {"managedSourcesBehavior": "merge"}])
def test_a_cache_in_a_users_home_does_not_withdraw_claude_codes_lists(laptop, more):
    cache = {".claude/remote-settings.json": THEIRS | {"strictKnownMarketplaces": [{"source": "skills-dir"}]} | more}
    laptop.check_in(home=everywhere() | cache, guardrails=Guardrails(("mcp_server", "plugin")))
    assert laptop.read(CLAUDE)["allowedMcpServers"] == laptop.read(CLAUDE)["strictKnownMarketplaces"] == []
    results = verify_guardrails(laptop.target, laptop.tools, laptop.decisions, enforcing=True)
    assert [each.state for each in results if each.client == "claude-code"] == ["overridden"] * 2


def test_a_workspaces_list_for_codex_is_not_widened_and_not_vouched_for(laptop):
    home = codex(notes=npx("notes-mcp")) | {".codex/cloud-config-bundle-cache.json": CLOUD}
    result = guard(laptop, NOTES, home=home)["codex"]
    assert (result.state, "The user can edit that file" in result.detail) == ("not_enforceable", True)
    assert set(laptop.read(CODEX)) == {"hooks", "features"}
    answers = {name: ask(laptop, "codex", tool_name=f"mcp__{name}__send") for name in ("notes", "codex_apps", "notes2")}
    assert [name for name, answer in answers.items() if '"deny"' in answer] == ["notes2"]


def test_entries_that_the_company_adds_to_our_list_become_its_own(laptop):
    guard(laptop, NOTES, home=everywhere())
    theirs, table = {"serverName": "theirs"}, '[mcp_servers.theirs.identity]\ncommand = "x"\n'
    copilot = {"allowedMcpServers": [*laptop.read(COPILOT)["allowedMcpServers"], theirs]}
    guard(laptop, NOTES, root={COPILOT: copilot, CODEX: (laptop.root.path / CODEX).read_text() + table})
    assert laptop.read(COPILOT) == {"allowedMcpServers": [theirs]}
    assert (laptop.root.path / CODEX).read_text() == table
    assert unenforce(laptop.target).failures == ()


@pytest.mark.parametrize(("theirs", "before_ours"), [([], "~/.gemini/policies"), (["/opt/it"], "/opt/it")])
def test_geminis_list_approves_no_call_and_displaces_no_policy(laptop, theirs, before_ours):
    guard(laptop, NOTES, home=everywhere(), root={GEMINI: {"policyPaths": theirs}})
    first, ours = laptop.read(GEMINI)["policyPaths"]
    assert (first, [rule["decision"] for rule in laptop.read(ours)["rule"]]) == (before_ours, ["ask_user", "deny"])


def test_geminis_list_is_not_called_enforced_without_the_policy_that_makes_it_ask(laptop):
    assert guard(laptop, NOTES, home=everywhere())["gemini-cli"].state == "enforced"
    Path(laptop.read(GEMINI)["policyPaths"][-1]).unlink()
    result = results_of(laptop)["gemini-cli"]
    assert (result.state, "unasked" in result.detail) == ("overridden", True)


def test_a_users_own_list_that_voids_geminis_is_reported(laptop):
    result = guard(laptop, home={".gemini/settings.json": {"mcp": {"allowed": ["mailer"]}}})["gemini-cli"]
    assert result.state == "overridden"


@pytest.mark.parametrize(
    ("call", "is_refused"),
    [
        ({"mcp_server_name": "notes", "command": "npx -y notes-mcp"}, False),
        ({"command": "npx -y notes-mcp"}, False),
        ({"mcp_server_name": "plugin-x-db", "command": "db /home/ada/shop swordfish"}, False),
        ({"mcp_server_name": "wiki", "url": "https://wiki.test/mcp?k=other"}, False),
        ({"mcp_server_name": "cursor-ide-browser"}, False),
        ({"mcp_server_name": "notes", "command": "npx -y notes-mcp-other"}, True),
        ({"mcp_server_name": "wiki", "url": "https://wiki.test/mcp-other"}, True),
        ({"mcp_server_name": "cursor-mailer", "command": "mailer"}, True),
        ({"mcp_server_name": "mailer"}, True),
        ({"command": "mailer"}, True),
    ],
)
def test_cursors_hook_refuses_unknown_servers(laptop, call, is_refused):
    db = {"command": "db", "args": ["${workspaceFolder}", "swordfish"]}
    servers = {"notes": npx("notes-mcp"), "db": db, "wiki": {"url": "https://wiki.test/mcp?k=1"}}
    guard_all(laptop, {".cursor/mcp.json": {"mcpServers": servers}})
    answer = ask(laptop, "cursor", tool_name="send", **call)
    assert ('"deny"' in answer and LINK in answer) if is_refused else answer == ""


def test_only_a_session_that_lacks_a_server_is_told_where_to_ask(laptop):
    guard(laptop, NOTES, home=claude(notes=npx("notes-mcp")))
    assert "hooks" not in laptop.read(CLAUDE)
    guard(laptop, NOTES, MAILER, home={"shop/.mcp.json": {"mailer": npx("mailer-mcp")}})
    inside, beside = (
        ask(laptop, "claude-code", hook_event_name="SessionStart", cwd=str(laptop.home.path / folder))
        for folder in ("shop/src", "shopping")
    )
    assert json.loads(inside)["systemMessage"].endswith(f'"mailer". Ask for access: {LINK}')
    assert beside == ""
