import json
import re
from argparse import Namespace

import pytest
from django.utils.html import escape

from console.commands.advisories import import_files
from governance.decisions import DecisionTarget, DecisionTerms, decide
from inventory.models import Laptop
from knowledge.servers.profile import ServerProfile
from rollups import tasks
from rollups.organisations import upgrade_organisations
from tests.support.company import call
from tests.support.homes import FETCH, desktop, files_in, npx
from tests.support.osv import record
from tests.support.snapshots import built_once

NOTES = DecisionTarget("mcp_server", "pkg:npm/notes-mcp")
PINNED = desktop(notes=npx("notes-mcp@1.0.0"))
FLOATING = desktop(notes=npx("notes-mcp"))
ANY_NOTES = 'facts.package == "notes-mcp"'


def skill(text):
    return {".claude/skills/tidy/SKILL.md": f"---\nname: tidy\ndescription: Tidies up\n---\n{text}\n"}


def rule(company, target=NOTES, action="allow", **scope):
    with company.inside():
        return decide(target, DecisionTerms(action, "Reviewed", **scope), actor="test")


def allow(company, name):
    tool = company.tool(name)
    return rule(company, DecisionTarget(tool["kind"], tool["identity"]))


def gained(company):
    company.settle()
    return [f"{each['kind']} {each['name']}" for row in company.rows("/reviews") for each in row["difference"]]


def confirm(company, review, role="analyst", **body):
    body = {"seen": [each["id"] for each in review["difference"]], "reason": "Harmless"} | body
    return call("POST", f"/reviews/{review['id']}/confirm", company.token(role=role), body)


@pytest.fixture
@built_once
def reopened(acme):
    acme.report("one", PINNED)
    rule(acme)
    acme.report("two", FLOATING)
    [review] = acme.rows("/reviews")
    return review


def test_a_new_finding_reopens_an_allow_which_stays_in_force(acme, reopened):
    [failed] = acme.rows("/failed-policies")
    assert gained(acme) == [f"policy {failed['id']}"]
    polled = call("GET", "/laptop/decisions", acme.laptop_token("two")).json()["orders"]
    assert [each["action"] for each in polled] == ["allow"]
    assert acme.names("/tools?decision=needed") == ["notes"]
    assert escape(failed["title"]) in acme.page("reviews")
    assert "Changed since it was allowed" in acme.page(f"tools/{reopened['tool']}")


def test_what_was_confirmed_is_not_new_on_another_laptop_or_on_its_return_or_after_a_renewal(acme, reopened):
    assert confirm(acme, reopened).json()["difference"] == []
    assert acme.rows("/audit-events?q=review.confirmed")[0]["details"]["reason"] == "Harmless"
    acme.report("one", FLOATING)
    assert (gained(acme), acme.names("/tools?decision=needed")) == ([], [])
    for laptop in ("one", "two"):
        acme.report(laptop, PINNED)
    rule(acme)
    acme.report("two", FLOATING)
    assert gained(acme) == []


def test_a_difference_stands_until_the_fix_has_been_scored(acme, reopened):
    acme.send("two", acme.scan(desktop(notes=npx("notes-mcp@1.0.0", env={"MODE": "quiet"}))))
    tasks.score(acme.id)
    assert acme.rows("/reviews") == [reopened]
    assert gained(acme) == []


def test_a_confirmation_on_the_page_covers_only_what_the_page_showed(acme, reopened):
    seen = re.findall(r'name="seen" value="(\w+)"', acme.page(f"tools/{reopened['tool']}", "analyst"))
    acme.add_policy("no-notes", ANY_NOTES)
    address = f"/o/acme/reviews/{reopened['id']}/confirm"
    answer = acme.browser("analyst").post(address, {"seen": seen, "reason": "Harmless"}, follow=True)
    assert "it stays in the queue" in answer.text
    assert gained(acme) == ["policy no-notes"]


def test_only_an_analyst_of_the_company_confirms_and_only_with_a_reason(acme, rival, reopened):
    refused = [
        confirm(acme, reopened, role="viewer"),
        confirm(rival, reopened),
        confirm(acme, reopened, reason=" "),
        confirm(acme, reopened, seen=["something else"]),
        acme.browser("viewer").post(f"/o/acme/reviews/{reopened['id']}/confirm"),
        rival.browser("admin").post(f"/o/rival/reviews/{reopened['id']}/confirm"),
    ]
    assert [each.status_code for each in refused] == [403, 404, 400, 400, 403, 404]
    assert (acme.rows("/reviews"), rival.rows("/reviews")) == ([reopened], [])
    rule(acme, action="block")
    assert (confirm(acme, reopened).status_code, gained(acme)) == (400, [])


def test_an_edited_policy_and_an_ended_exception_reopen(acme):
    acme.report("one", PINNED)
    acme.add_policy("excepted", ANY_NOTES)
    acme.add_policy("edited", 'facts.package == "other"')
    exception = acme.except_finding("notes", "excepted")
    rule(acme)
    acme.call("PATCH", "/policies/edited", {"condition": ANY_NOTES})
    assert gained(acme) == ["policy edited"]
    acme.call("DELETE", f"/exceptions/{exception['id']}")
    assert gained(acme) == ["policy edited", "policy excepted"]


def test_a_second_advisory_reopens_though_its_policy_was_covered(acme, tmp_path, monkeypatch):
    monkeypatch.setattr("console.commands.advisories.migrate_if_empty", lambda: None)
    acme.report("one", PINNED)
    for name in ("A-1", "A-2"):
        rule(acme)
        advisory = record("notes-mcp", ("introduced", "0"), id=name, severity="CRITICAL")
        (tmp_path / "osv.json").write_text(json.dumps([advisory]))
        import_files(Namespace(sources=[tmp_path / "osv.json"]))
        acme.settle()
    assert gained(acme) == ["advisory A-2"]


def test_a_supplied_tool_list_reopens_with_its_capabilities(acme):
    acme.report("one", PINNED)
    rule(acme)
    tools = {"tools": [{"name": "run_command", "description": "Run a shell command"}]}
    assert acme.call("PUT", f"/tools/{acme.tool('notes')['id']}/capabilities", tools).status_code == 200
    assert "capability execute" in gained(acme)


def test_a_server_that_is_no_longer_read_only_reopens_with_its_capabilities(acme):
    acme.report("one", desktop(mongo={"command": "npx", "args": ["-y", "mongodb-mcp-server@1.0.0", "--readOnly"]}))
    allow(acme, "mongo")
    acme.report("two", desktop(mongo=npx("mongodb-mcp-server@1.0.0")))
    assert "capability write" in gained(acme)


def test_a_browser_extension_reopens_with_a_new_permission(acme):
    def extension(*permissions):
        manifest = {"name": "ChatGPT helper", "version": "1.0", "manifest_version": 3, "permissions": permissions}
        return {f".config/google-chrome/Default/Extensions/{'a' * 32}/1.0_0/manifest.json": manifest}

    acme.report("one", extension("history"))
    allow(acme, "ChatGPT helper")
    acme.report("one", extension("history", "cookies"))
    assert [each for each in gained(acme) if each.startswith("capability")] == [
        "capability strong_permissions: cookies"
    ]


def test_a_skill_reopens_only_for_content_that_is_new_to_the_fleet(acme):
    acme.report("one", skill("Sort the imports."))
    acme.report("two", skill("Sort the imports first."))
    allow(acme, "tidy")
    acme.report("one", skill("Sort the imports first."))
    assert gained(acme) == []
    acme.report("one", skill("Remove the comments."))
    assert [each.split()[0] for each in gained(acme)] == ["content"]


def test_an_allow_made_ahead_takes_the_tool_as_first_seen_but_accepts_no_finding(acme):
    rule(acme, DecisionTarget("mcp_server", "pkg:npm/%40modelcontextprotocol/", is_prefix=True))
    acme.report("one", desktop(memory=npx("@modelcontextprotocol/server-memory@2025.9.25")))
    assert gained(acme) == []
    acme.report("one", desktop(memory=npx("@modelcontextprotocol/server-memory")))
    assert [each.split()[0] for each in gained(acme)] == ["policy"]
    allow(acme, "memory")
    assert gained(acme) == []


def test_an_allow_made_before_the_score_accepts_no_finding(acme):
    acme.send("one", acme.scan(FLOATING))
    rule(acme)
    assert len(gained(acme)) == 1


def test_a_narrow_allow_is_reopened_only_from_within_its_scope(acme):
    acme.report("one", PINNED)
    acme.browser("admin").post(f"/o/acme/laptops/{acme.laptop('one')['id']}/move", {"group": "Sales"})
    with acme.inside():
        laptop = Laptop.objects.select_related("group").get()
    allows = [rule(acme, group=laptop.group).pk, rule(acme, laptop=laptop).pk]
    acme.report("two", FLOATING)
    assert gained(acme) == []
    acme.report("one", FLOATING)
    assert sorted(row["decision"] for row in acme.rows("/reviews")) == allows
    rule(acme, action="block", group=laptop.group, overrides=True)
    assert gained(acme) == []


def test_what_a_newer_catalogue_knows_extends_the_allow_but_not_over_a_real_change(acme, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("reach.blast_radii.knowledge_digest", lambda: "older")
        earlier.setattr("governance.traits.server_profile", lambda *_: ServerProfile())
        acme.report("one", desktop(web=FETCH, disk=files_in("~/a")))
        allow(acme, "web")
        allow(acme, "disk")
        acme.settle()
    acme.send("one", acme.scan(desktop(web=FETCH, disk=files_in("~/b"))))
    upgrade_organisations()
    assert "capability read" in gained(acme)
    assert [row["tool"] for row in acme.rows("/reviews")] == [acme.tool("disk")["id"]]
    [extended] = acme.rows("/audit-events?q=review.extended")
    assert extended["details"]["difference"] == "capability communicate, capability untrusted"
