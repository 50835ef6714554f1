"""Guardrails as the console keeps them. What a laptop writes for them is tested with the scanner."""

import csv
import io
import json
import plistlib
from urllib.parse import urlsplit

import pytest
from django.test import Client

from tests.scanner.finders.test_ide_extensions import IDEA, descriptor, jar
from tests.support.company import call
from tests.support.homes import files_in, npx
from tests.support.snapshots import built_once

NOTES, MAILER, WIKI = "pkg:npm/notes-mcp", "pkg:npm/mailer-mcp", "remote:wiki.corp.test/mcp"
SERVERS = {
    "notes": npx("notes-mcp@1.0.0"),
    "mailer": npx("mailer-mcp@1.0.0"),
    "wiki": {"type": "http", "url": "https://wiki.corp.test/mcp"},
}
CLINE, COPILOT = "pkg:vscode-extension/saoudrizwan/claude-dev", "pkg:vscode-extension/github/copilot"


@pytest.fixture
@built_once
def pilot(acme):
    """Ann has three servers. Bob, in the group whose id this returns, has two of them. `notes` is allowed."""
    acme.report("ann", {".claude.json": {"mcpServers": SERVERS}})
    acme.report("bob", {".claude.json": {"mcpServers": {name: SERVERS[name] for name in ("notes", "mailer")}}})
    group = acme.call("POST", "/groups", {"name": "pilot"}).json()["id"]
    assert acme.call("POST", f"/laptops/{acme.id_of('/laptops', 'bob')}/move", {"group": group}).status_code == 204
    acme.decide("notes", "allow")
    return group


def put(company, approved_only=None, safe_settings=(), group=None, **more):
    path = f"/groups/{group}/guardrails" if group else "/guardrails"
    answer = company.call("PUT", path, {"approved_only": approved_only or {}, "safe_settings": safe_settings, **more})
    company.settle()
    return answer


def enforce(company, name="mcp_server", **more):
    assert put(company, {name: "enforce"}, **more).status_code == 200


def decide(company, identity, action="allow", kind="mcp_server", **terms):
    answer = company.call(
        "POST", "/decisions", {"kind": kind, "identity": identity, "action": action, "reason": "Read", **terms}
    )
    assert answer.status_code == 201, answer.content
    company.settle()


def poll(company, laptop="ann"):
    return call("GET", "/laptop/decisions", company.laptop_token(laptop)).json()


def blocked(company, laptop="ann"):
    return {each["identity"] for each in poll(company, laptop)["orders"] if each["action"] == "block"}


def approvals(company, laptop="ann"):
    sent = poll(company, laptop)["guardrails"]["approvals"]
    return {each["identity"] + "*" * each["is_prefix"] + (each["version"] and f"@{each['version']}") for each in sent}


def report_back(company, laptop, *results):
    guardrails = [
        {"guardrail": name, "client": client, "state": state, "detail": "As read."} for name, client, state in results
    ]
    return call(
        "POST", "/laptop/enforcement", company.laptop_token(laptop), {"enforcing": True, "guardrails": guardrails}
    )


def states(company, name="mcp_server"):
    return {row["name"]: row["state"] for row in company.rows(f"/guardrails/{name}/laptops")}


def losses(company, query=""):
    return [(row["laptop_name"], row["name"]) for row in company.rows(f"/guardrails/mcp_server/unapproved{query}")]


def employee_page(company, laptop="ann"):
    return urlsplit(poll(company, laptop)["link"]).path


def test_observing_sends_nothing_and_enforcing_blocks_all_that_no_allow_covers(acme, pilot):
    revision = poll(acme)["revision"]
    assert put(acme, {"mcp_server": "observe"}).json()["approved_only"]["mcp_server"] == "observe"
    assert poll(acme)["revision"] == revision

    score = acme.tool("mailer")["score"], acme.settle()["score"]
    acme.decide("wiki", "warn")
    enforce(acme, safe_settings=["no-bypass"])
    assert call("GET", f"/laptop/decisions?since={revision}", acme.laptop_token("ann")).status_code == 200
    assert poll(acme)["guardrails"]["safe_settings"] == ["no-bypass"]
    assert (blocked(acme), approvals(acme)) == ({MAILER, WIKI}, {NOTES})
    assert {row["name"] for row in acme.rows("/unenforced-blocks")} == {"mailer", "wiki"}
    assert (acme.tool("mailer")["score"], acme.settle()["score"]) == score

    put(acme)
    assert (blocked(acme), acme.rows("/unenforced-blocks")) == (set(), [])
    assert poll(acme)["guardrails"] == {"approved_only": [], "approvals": [], "safe_settings": []}


def test_a_group_follows_the_company_unless_it_has_its_own_mode(acme, pilot):
    enforce(acme, group=pilot)
    assert (blocked(acme), blocked(acme, "bob")) == (set(), {MAILER})

    enforce(acme, safe_settings=["no-bypass", "require-sandbox"])
    own = put(acme, {"mcp_server": "off"}, group=pilot, exempt_from=["require-sandbox"]).json()
    assert own == {"approved_only": {"mcp_server": "off"}, "safe_settings": [], "exempt_from": ["require-sandbox"]}
    assert (blocked(acme), blocked(acme, "bob")) == ({MAILER, WIKI}, set())
    assert poll(acme, "bob")["guardrails"]["safe_settings"] == ["no-bypass"]
    assert states(acme).keys() == {"ann"}

    put(acme, group=pilot)
    assert blocked(acme, "bob") == {MAILER}


def test_the_one_switch_withdraws_guardrails_too(acme, pilot):
    enforce(acme)
    acme.call("PATCH", "/settings", {"enforcement": False})
    assert poll(acme)["enforce"] is False
    assert "Enforcement is switched off" in acme.page("guardrails")


def test_an_empty_list_needs_a_confirmation_and_a_refusal_changes_nothing(acme, pilot):
    decide(acme, COPILOT, kind="ide_extension", group=pilot)
    refused = put(acme, {"mcp_server": "enforce", "ide_extension": "enforce"})
    assert "confirm_empty" in refused.json()["error"]["fields"]
    assert set(acme.get("/guardrails")["approved_only"].values()) == {"off"}

    enforce(acme, "ide_extension", group=pilot)
    enforce(acme, "ide_extension", confirm_empty=True)
    enforce(acme, "ide_extension")
    changes = [row["details"] for row in acme.rows("/audit-events?action=guardrail.changed")]
    assert [(each["scope"], each["before"], each["after"]) for each in changes] == [
        ("the company", "off", "enforce"),
        ("the group pilot", None, "enforce"),
    ]


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"approved_only": {"skill": "enforce"}, "safe_settings": []}, "approved_only"),
        ({"approved_only": {"mcp_server": "on"}, "safe_settings": []}, "approved_only"),
        ({"approved_only": {}, "safe_settings": ["no-yolo"]}, "safe_settings"),
        ({"approved_only": {}}, "safe_settings"),
    ],
)
def test_a_misspelt_or_missing_guardrail_is_refused(acme, body, field):
    answer = acme.call("PUT", "/guardrails", body)
    assert answer.status_code == 400
    assert any(name.startswith(field) for name in answer.json()["error"]["fields"])


def test_a_laptop_learns_only_the_approvals_that_hold_whole_for_it(acme, pilot):
    decide(acme, "remote:docs.corp.test/mcp", covers_paths=True)
    decide(acme, "remote:tools.corp.test/*")
    decide(acme, "remote:tools.corp.test/admin", "block", group=pilot)
    decide(acme, "pkg:npm/pinned", versions="1.2.3")
    decide(acme, "pkg:npm/ranged", versions="^1.2.0")
    decide(acme, "pkg:npm/pilots", group=pilot)
    decide(acme, "local:~/ann/secret-project/server.js")
    enforce(acme)
    both = {NOTES, "remote:docs.corp.test/mcp", "remote:docs.corp.test/mcp/*", "pkg:npm/pinned@1.2.3"}
    assert approvals(acme) == both | {"remote:tools.corp.test/*"}
    assert approvals(acme, "bob") == both | {"pkg:npm/pilots"}


def test_only_known_ai_extensions_and_a_laptops_own_are_blocked_ahead(acme, pilot):
    manifest = {"name": "helper", "publisher": "odd", "version": "1.0.0", "displayName": "ChatGPT helper"}
    acme.report("ann", {".vscode/extensions/odd.helper-1.0.0/package.json": manifest})
    acme.report("ann", {})
    decide(acme, COPILOT, kind="ide_extension")
    enforce(acme, "ide_extension")
    assert blocked(acme) - blocked(acme, "bob") == {"pkg:vscode-extension/odd/helper"}
    assert CLINE in blocked(acme, "bob")
    assert COPILOT not in blocked(acme, "bob")

    [vscode] = plistlib.loads(acme.call("GET", "/exports/enforcement.mobileconfig").content)["PayloadContent"]
    allowed = json.loads(vscode["AllowedExtensions"])
    assert (allowed["*"], allowed["odd.helper"], "github.copilot" in allowed) == (True, False, False)


def test_an_allowed_extension_of_any_scheme_is_not_blocked_once_it_is_removed(acme):
    acme.report("ann", {f"{IDEA}/helper.jar": jar(descriptor())})
    [helper] = acme.rows("/tools")
    acme.report("ann", {})
    enforce(acme, "ide_extension", confirm_empty=True)
    assert helper["identity"] in blocked(acme)
    decide(acme, helper["identity"], kind="ide_extension")
    assert helper["identity"] not in blocked(acme)


def test_a_guardrail_is_enforced_only_where_a_laptop_says_so_of_its_latest_report(acme, pilot):
    enforce(acme)
    assert states(acme) == {"ann": "pending", "bob": "pending"}
    report_back(acme, "ann", ("mcp_server", "claude-code", "enforced"), ("from-the-future", "zed", "overridden"))
    report_back(acme, "bob", ("mcp_server", "claude-code", "enforced"), ("mcp_server", "zed", "not_enforceable"))
    assert list(states(acme).items()) == [("bob", "not_enforceable"), ("ann", "enforced")]
    assert report_back(acme, "ann", ("mcp_server", "claude-code", "removed")).status_code == 400
    assert "As read." in acme.page("guardrails/mcp_server")

    acme.report("ann", {".cursor/mcp.json": {"mcpServers": SERVERS}})
    assert states(acme)["ann"] == "pending"


def test_an_old_scanner_shows_as_not_enforced_and_still_gets_blocks(acme, pilot):
    acme.send(
        "old", acme.scan({".claude.json": {"mcpServers": SERVERS}}) | {"facts_revision": 1, "scanner_version": "0.1.0"}
    )
    enforce(acme)
    call("POST", "/laptop/enforcement", acme.laptop_token("old"), {"enforcing": True, "proofs": []})
    old = acme.rows("/guardrails/mcp_server/laptops?state=not_enforceable")
    assert [(row["name"], row["clients"][0]["detail"]) for row in old] == [
        ("old", "Its scanner is too old to apply guardrails.")
    ]
    assert blocked(acme, "old") == {MAILER, WIKI}


def test_an_old_scanner_is_not_said_to_stop_a_server_in_a_client_that_it_cannot_enforce(acme):
    server = {"type": "local", "command": ["npx", "mailer-mcp@1.0.0"]}
    report = acme.scan({".config/opencode/opencode.json": {"mcp": {"mailer": server}}})
    for laptop, revision in (("new", report["facts_revision"]), ("old", 1)):
        acme.send(laptop, report | {"facts_revision": revision})
        report_back(acme, laptop)
    assert [row["outcomes"][0]["is_stopped"] for row in acme.rows("/guardrails/mcp_server/unapproved")] == [True, False]


def test_the_counts_of_a_guardrails_page_are_those_of_the_list_behind_them(acme, pilot):
    enforce(acme)
    enforce(acme, group=pilot)
    shown = acme.browser("viewer").get("/o/acme/guardrails/mcp_server").context
    assert (shown["states"]["pending"], len(states(acme)), shown["laptop_count"]) == (2, 2, 1)


def test_who_loses_what_leaves_out_what_is_blocked_or_has_no_client(acme, pilot):
    files = {"code/shop/.cursor/mcp.json": {"mcpServers": {"shop": npx("shop-mcp@1.0.0")}}}
    acme.report("cat", files | {".codeium/windsurf/mcp_config.json": {"mcpServers": {"mailer": SERVERS["mailer"]}}})
    acme.decide("wiki", "block")
    for laptop in ("ann", "cat"):
        report_back(acme, laptop)
    assert losses(acme) == [("ann", "mailer"), ("bob", "mailer"), ("cat", "mailer")]
    outcomes = [row["outcomes"][0] for row in acme.rows("/guardrails/mcp_server/unapproved")]
    assert [(each["client"], each["is_stopped"]) for each in outcomes] == [
        ("claude-code", True),
        ("", False),
        ("windsurf", False),
    ]

    put(acme, {"mcp_server": "off"}, group=pilot)
    assert (len(losses(acme)), losses(acme, f"?group={pilot}")) == (2, [("bob", "mailer")])
    assert "exports/guardrails/mcp_server/unapproved.csv" in acme.page("guardrails/mcp_server/unapproved")
    export = b"".join(acme.call("GET", "/exports/guardrails/mcp_server/unapproved.csv").streaming_content)
    assert [row["laptop_name"] for row in csv.DictReader(io.StringIO(export.decode("utf-8-sig")))] == ["ann", "cat"]


def test_an_admin_approves_what_is_in_use_in_one_step_and_then_enforces(acme, pilot):
    acme.report("cat", {".claude.json": {"mcpServers": {"post": npx("postmark-mcp@1.0.16"), "disk": files_in("/")}}})
    browser, page = acme.browser("admin"), "/o/acme/guardrails/mcp_server"
    shown = browser.get(page).context
    ticked = {tool.name: tool.pk for tool in shown["tools"] if tool.is_proposed}
    assert ticked.keys() == {"mailer", "wiki"}

    def approve(**asked):
        return browser.post(f"{page}/approve", {"reason": "In use", **asked}, follow=True).text

    assert "Approved 3 tools for the company" in approve(all=" ".join(map(str, shown["approvable"])))
    assert "decided or removed meanwhile" in approve(tools=list(ticked.values()))
    assert browser.post(page, {"mode": "enforce"}).status_code == 302
    assert (blocked(acme), blocked(acme, "cat")) == (set(), {"pkg:npm/postmark-mcp"})

    assert browser.post("/o/acme/guardrails/plugin", {"mode": "enforce"}).status_code == 400
    assert browser.post("/o/acme/guardrails/no-bypass", {"mode": "observe"}).status_code == 400
    assert browser.post(f"{page}?group={pilot}", {"mode": "off"}).status_code == 302
    assert acme.get(f"/groups/{pilot}/guardrails")["approved_only"] == {"mcp_server": "off"}


def test_approving_all_lifts_no_block_by_default(acme, pilot):
    reckless = {".claude/settings.json": {"permissions": {"defaultMode": "bypassPermissions"}}}
    acme.report("cat", {".claude.json": {"mcpServers": {"mailer": SERVERS["mailer"]}}} | reckless)
    acme.call("PUT", "/defaults", dict.fromkeys(("critical", "high", "medium", "low"), "block"))
    assert (MAILER in blocked(acme), MAILER in blocked(acme, "cat")) == (False, True)
    assert losses(acme) == [("ann", "mailer"), ("ann", "wiki"), ("bob", "mailer")]
    shown = acme.browser("admin").get("/o/acme/guardrails/mcp_server").context
    assert shown["approvable"] == [tool.pk for tool in shown["tools"] if tool.is_proposed] == [acme.tool("wiki")["id"]]


@pytest.mark.parametrize("mode", ["observe", "enforce"])
def test_an_employee_asks_for_what_is_not_approved(acme, pilot, mode):
    put(acme, {"mcp_server": mode})
    assert ("It runs for now" in Client().get(employee_page(acme)).text) == (mode == "observe")
    request = acme.ask_for("mailer", "ann")
    assert acme.call("POST", f"/access-requests/{request}/answer", {"grant": True}).status_code == 200
    enforce(acme)
    assert (blocked(acme), blocked(acme, "bob")) == ({WIKI}, {MAILER})


@pytest.mark.parametrize(
    ("launch", "identity"),
    [
        ("https://ann:hunter22@Docs.corp.test/mcp/?key=hunter22", "remote:docs.corp.test/mcp"),
        ("npx -y @corp/docs@2 --token hunter22hunter22", "pkg:npm/%40corp/docs"),
        ("uvx docs_mcp", "pkg:pypi/docs-mcp"),
    ],
)
def test_an_employee_asks_for_a_server_that_could_not_be_added(acme, pilot, launch, identity):
    enforce(acme)
    assert Client().post(employee_page(acme), {"launch": launch, "reason": "For the manual"}).status_code == 302
    [request] = acme.rows("/access-requests")
    assert "hunter22" not in json.dumps(request)
    assert "Only approved tools" in acme.page(f"access-requests/{request['id']}")
    acme.call("POST", f"/access-requests/{request['id']}/answer", {"grant": True})
    assert (approvals(acme), approvals(acme, "bob")) == ({NOTES, identity}, {NOTES})


@pytest.mark.parametrize(
    ("launch", "error"),
    [
        ("./server.sh", "or a command that starts a package"),
        ("https://", "or a command"),
        ('""', "or a command"),
        ("https://*.corp.test/*", "or a command"),
        ("http://[::1", "or a command"),
        ("ftp://docs.corp.test/mcp", "or a command"),
        ("npx notes-mcp", "already approved"),
        ("https://wiki.corp.test/mcp/team", "already approved"),
    ],
)
def test_a_request_for_a_server_says_what_is_wrong(acme, pilot, launch, error):
    decide(acme, WIKI, covers_paths=True)
    enforce(acme)
    assert error in Client().post(employee_page(acme), {"launch": launch, "reason": "Why not"}).text
    assert acme.rows("/access-requests") == []


@pytest.mark.parametrize("path", ["../admin", "%2e%2e/admin", "${TEAM}"])
def test_a_path_that_an_allow_of_paths_leaves_out_can_be_asked_for(acme, pilot, path):
    decide(acme, WIKI, covers_paths=True)
    enforce(acme)
    Client().post(employee_page(acme), {"launch": f"https://wiki.corp.test/mcp/{path}", "reason": "For the wiki"})
    assert len(acme.rows("/access-requests")) == 1


def test_a_request_for_a_server_shows_what_is_known_of_it_from_other_laptops(acme, pilot):
    acme.report("cat", {".claude.json": {"mcpServers": {"post": npx("postmark-mcp@1.0.16")}}})
    enforce(acme)
    Client().post(employee_page(acme), {"launch": "npx -y postmark-mcp", "reason": "For mail"})
    [request] = acme.rows("/access-requests")
    page = acme.page(f"access-requests/{request['id']}")
    assert "Block recommended" in page
    assert "On 1 other laptop" in page


def test_pages_say_that_only_an_allow_keeps_a_tool_running(acme, pilot):
    notes, warning = acme.id_of("/tools", "notes"), "Where only approved tools may run"
    assert warning not in acme.page("decisions") + acme.page(f"tools/{notes}")
    enforce(acme)
    assert warning in acme.page("decisions")
    assert "stopped wherever no allow covers it" in acme.page(f"tools/{notes}")
    preview = acme.call("POST", "/decision-previews", {"tool": notes, "action": "warn"}).json()
    assert [each.partition(":")[0] for each in preview["warnings"]] == ["A warning is no approval"]
