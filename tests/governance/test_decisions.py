import re
from datetime import timedelta
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from governance.decisions import MAX_TOOLS
from governance.enforcement.holds import set_hold
from governance.models import Decision
from inventory.digests import tool_digest
from inventory.models import Tool
from tenants.models import Group
from tests.support.company import call
from tests.support.homes import desktop, npx

MAILER = "pkg:npm/%40corp/mailer"
SERVERS = {"mailer": npx("@corp/mailer@1.0.0"), "notes": npx("@corp/notes@1.0.0")}
IN_CLAUDE_CODE = {".claude.json": {"mcpServers": SERVERS}}


class Fleet:
    """Two laptops in Sales and one in no group, each with the same two servers."""

    def __init__(self, company):
        self.company = company
        self.sales = company.call("POST", "/groups", {"name": "Sales"}).json()["id"]
        report = company.scan(IN_CLAUDE_CODE)
        for name in ("one", "two", "three"):
            company.send(name, report)
        company.settle()
        self.ids = {row["name"]: row["id"] for row in company.rows("/laptops")}
        self.mailer, self.notes = (company.tool(name)["id"] for name in SERVERS)
        self.move("one", self.sales)
        self.move("two", self.sales)

    def move(self, laptop, group):
        assert self.company.call("POST", f"/laptops/{self.ids[laptop]}/move", {"group": group}).status_code == 204

    def post(self, path, action, identity=MAILER, **terms):
        body = {"kind": "mcp_server", "identity": identity, "action": action, "reason": "Reviewed"} | terms
        return self.company.call("POST", path, body)

    def decide(self, *args, **terms):
        answer = self.post("/decisions", *args, **terms)
        assert answer.status_code == 201, answer.content
        return answer.json()

    def preview(self, *args, **terms):
        return self.post("/decision-previews", *args, **terms).json()

    def actions(self):
        """Return the action on the mailer, laptop by laptop. The console and the laptop must agree."""
        listed = {row["laptop"]: row["decision"] for row in self.company.rows(f"/installations?tool={self.mailer}")}
        actions = [listed[self.ids[name]] for name in ("one", "two", "three")]
        assert actions == [self._polled(name) for name in ("one", "two", "three")]
        return actions

    def _polled(self, laptop):
        polled = call("GET", "/laptop/decisions", self.company.laptop_token(laptop)).json()["orders"]
        return {each["identity"]: each["action"] for each in polled}.get(MAILER)

    def submit(self, path, role="analyst", **form):
        return self.company.browser(role).post(f"/o/acme/{path}", form, follow=True)


@pytest.fixture
def fleet(acme):
    return Fleet(acme)


def tomorrow():
    return (timezone.now() + timedelta(days=1)).isoformat()


def expire(company, decision):
    with company.inside():
        Decision.objects.filter(pk=decision["id"]).update(expires_at=timezone.now())


class TestWhichWins:
    def test_the_narrowest_scope_unless_a_block_overrides(self, fleet):
        fleet.decide("allow", laptop=fleet.ids["one"])
        fleet.decide("warn", group=fleet.sales)
        fleet.decide("block")
        assert fleet.actions() == ["allow", "warn", "block"]
        fleet.move("two", None)
        fleet.move("three", fleet.sales)
        assert fleet.actions() == ["allow", "block", "warn"]
        override = fleet.decide("block", "pkg:npm/*", overrides=True)
        assert fleet.actions() == ["block"] * 3
        fleet.company.call("DELETE", f"/decisions/{override['id']}")
        assert fleet.actions() == ["allow", "block", "warn"]

    def test_within_a_scope_the_most_exact_name(self, fleet):
        fleet.decide("warn", "pkg:npm/@corp/*")
        fleet.decide("block", "pkg:npm/*")
        assert fleet.actions() == ["warn"] * 3
        fleet.decide("allow")
        fleet.decide("warn", MAILER + "*")
        fleet.decide("block", "pkg:*", group=fleet.sales)
        assert fleet.actions() == ["block", "block", "allow"]

    def test_a_prefix_is_literal_and_of_one_kind(self, fleet):
        with fleet.company.inside():
            for prefix in ("pkg:npm/%40CORP/", "pkg:npm/%40c_rp/", "pkg:npm/%mailer", "pkg:%"):
                Decision.objects.create(kind="mcp_server", identity=prefix, is_prefix=True, action="block")
        fleet.decide("block", "pkg:*", kind="model")
        assert fleet.actions() == [None] * 3

    def test_one_that_expires_only_interrupts_a_longer_one(self, fleet):
        fleet.decide("block")
        fleet.decide("warn", group=fleet.sales)
        trial = fleet.decide("allow", group=fleet.sales, expires_at=tomorrow())
        assert fleet.actions() == ["allow", "allow", "block"]
        expire(fleet.company, trial)
        assert fleet.actions() == ["warn", "warn", "block"]
        expire(fleet.company, fleet.decide("warn", group=fleet.sales, expires_at=tomorrow()))
        assert fleet.actions() == ["block"] * 3
        fleet.decide("block", overrides=True)
        assert fleet.post("/decisions", "allow", expires_at=tomorrow()).status_code == 400


def test_the_history_says_what_became_of_each_and_can_be_filtered(fleet, acme):
    fleet.decide("allow")
    acme.call("DELETE", f"/decisions/{fleet.decide('warn')['id']}")
    expire(acme, fleet.decide("allow", expires_at=tomorrow()))
    fleet.decide("block", "pkg:npm/@corp/*", group=fleet.sales)
    fleet.decide("warn", "skill:deploy", kind="skill", laptop=fleet.ids["one"], reason="Ask the platform team")
    states = ["in_force", "in_force", "expired", "withdrawn", "replaced"]
    assert [(row["state"], row["tool"]) for row in acme.rows("/decisions")] == list(
        zip(states, [None, None, *[fleet.mailer] * 3], strict=True)
    )
    counts = {
        "in_force=true": 2,
        "in_force=false": 3,
        "action=allow": 2,
        "kind=skill": 1,
        "q=platform": 1,
        "q=@corp": 4,
        f"tool={fleet.mailer}": 4,
        f"tool={fleet.notes}": 1,
        f"tool={10**30}": 0,
        f"group={fleet.sales}": 1,
        f"laptop={fleet.ids['one']}": 1,
    }
    assert {query: len(acme.rows(f"/decisions?{query}")) for query in counts} == counts
    for path in ("decisions", f"tools/{fleet.mailer}"):
        page = acme.page(path, role="viewer")
        assert all(words in page for words in ("Expired", "Withdrawn", "Replaced", "For the group Sales"))
        assert "/withdraw" not in page


def test_a_decision_waits_for_a_tool_that_no_laptop_has(acme):
    body = {"kind": "mcp_server", "identity": "pkg:pypi/Corp_Mailer", "action": "block", "reason": "Malware"}
    made = acme.call("POST", "/decisions", body).json()
    assert made["tool"] is None
    acme.report("one", desktop(mail={"command": "uvx", "args": ["corp.mailer==1.0"]}))
    assert (acme.tool("mail")["decision"], acme.tool("mail")["id"]) == (
        "block",
        acme.get(f"/decisions/{made['id']}")["tool"],
    )


SPELLINGS = [
    ("mcp_server", " PKG: npm/@corp/Mailer ", "pkg:npm/%40corp/Mailer"),
    ("mcp_server", "pkg:npm/%40corp/ *", "pkg:npm/%40corp/"),
    ("mcp_server", "pkg:docker/docker.io/library/Redis", "pkg:docker/redis"),
    ("mcp_server", "remote:https://MCP.corp.test:443/Notes/?a=1", "remote:mcp.corp.test/Notes"),
    ("mcp_server", "remote:MCP.corp.test/*", "remote:mcp.corp.test/"),
    ("mcp_server", "remote:*", "remote:"),
    ("mcp_server", "git:GitHub.com/Corp/Notes.git", "git:github.com/corp/notes"),
    ("ide_extension", "pkg:vscode-extension/GitHub.Copilot", "pkg:vscode-extension/github/copilot"),
    ("model", "ollama:Llama3.2", "ollama:library/llama3.2"),
    ("agent_tool", "plugin:Review@corp", "plugin:Review@corp"),
    ("mcp_server", "pkg:npm/@corp/mailer@1.2.0", "write pkg:npm/@corp/mailer."),
    ("mcp_server", "pkg:pypi/mailer==1.2", "write pkg:pypi/mailer."),
    ("mcp_server", "pkg:docker/corp/mailer:1", "write pkg:docker/corp/mailer."),
    ("mcp_server", "mailer@1", "write pkg:npm/mailer or pkg:pypi/mailer."),
    ("mcp_server", "https://mcp.corp.test/notes", "as remote:mcp.corp.test/notes."),
    ("mcp_server", "pkg:npm/@corp", "or pkg:npm/@corp/* for all"),
    ("mcp_server", "pkg:npm/*/mailer", "only stand at the end"),
    ("mcp_server", "pkg:npm/mai\u200bler", "cannot be seen"),
    ("skill", "pkg:npm/mailer", "looks like skill:"),
    ("skill", "*", "looks like skill:"),
]


def test_an_identity_is_spelt_as_the_scanner_would_or_refused(acme):
    for kind, typed, answer in SPELLINGS:
        body = {"kind": kind, "identity": typed, "action": "block", "reason": "No"}
        made = acme.call("POST", "/decisions", body).json()
        if " " in answer:
            assert answer in made["error"]["fields"]["identity"][0]
        else:
            assert made["identity"] == answer


def test_terms_that_contradict_or_are_misspelt_are_refused(fleet):
    refused = {
        "laptop": {"group": fleet.sales, "laptop": fleet.ids["one"]},
        "overrides": {"overrides": True},
        "expires_at": {"expires_at": "2020-01-01T00:00Z"},
        "tool": {"tool": fleet.mailer},
        "gruop": {"gruop": fleet.sales},
    }
    for path in ("/decisions", "/decision-previews"):
        for field, terms in refused.items():
            assert list(fleet.post(path, "allow", **terms).json()["error"]["fields"]) == [field]
    assert fleet.company.rows("/decisions") == []


class TestPreview:
    def test_it_counts_where_it_would_win_and_stores_nothing(self, fleet, acme):
        fleet.decide("allow", laptop=fleet.ids["one"])
        override = fleet.decide("block", laptop=fleet.ids["two"], overrides=True)
        before = acme.rows("/decisions"), acme.rows("/audit-events")

        def counts(*args, **terms):
            found = fleet.preview(*args, **terms)
            return found["laptop_count"], found["narrower_count"], found["overridden_count"], found["replaces"]

        assert counts("warn") == (1, 1, 1, [])
        assert counts("warn", group=fleet.sales) == (0, 1, 1, [])
        assert counts("block", overrides=True) == (2, 0, 1, [])
        assert counts("allow", laptop=fleet.ids["two"]) == (1, 0, 0, [override["id"]])
        assert fleet.preview("allow", "pkg:npm/@corp/*")["warnings"] == []
        assert "pkg:npm/@corp/*" in fleet.preview("allow", "pkg:npm/@corp*")["warnings"][0]
        assert (acme.rows("/decisions"), acme.rows("/audit-events")) == before

    def test_it_says_why_not_on_the_rest_in_as_many_queries_for_more_laptops(self, fleet, acme):
        def preview():
            with CaptureQueriesContext(connection) as queries:
                return fleet.preview("block"), len(queries)

        _, few = preview()
        acme.report("four", desktop(**SERVERS))
        acme.report("five", IN_CLAUDE_CODE)
        for name in ("one", "two", "three", "four"):
            call("POST", "/laptop/enforcement", acme.laptop_token(name), {"enforcing": True})
        with acme.inside():
            set_hold(Group.objects.get(), True, actor="test")
        found, more = preview()
        assert (found["laptop_count"], found["enforceable_count"], more) == (5, 1, few)
        held, observing, unsupported = found["obstacles"]
        assert (held["laptop_count"], "observe" in held["reason"]) == (2, True)
        assert (observing["laptop_count"], "--enforce" in observing["reason"]) == (1, True)
        assert (unsupported["laptop_count"], unsupported["client"]) == (1, "claude-desktop")
        with acme.inside():
            set_hold(None, True, actor="test")
        assert fleet.preview("block")["enforceable_count"] == 0


def test_in_bulk_all_are_decided_or_none(fleet, acme):
    body = {"tools": [fleet.mailer, fleet.notes, fleet.mailer], "action": "block", "reason": "Unsafe"}
    for wrong in ([fleet.mailer, 10**30], []):
        assert acme.call("POST", "/decisions/bulk", body | {"tools": wrong}).status_code == 400
    assert acme.rows("/decisions") == []
    found = acme.call("POST", "/decision-previews", body).json()
    assert (found["tool_count"], found["laptop_count"]) == (2, 3)
    made = acme.call("POST", "/decisions/bulk", body)
    assert (made.status_code, [row["tool"] for row in made.json()["results"]]) == (201, [fleet.mailer, fleet.notes])


def test_the_largest_bulk_can_be_previewed(acme):
    with acme.inside():
        seen = {"kind": "skill", "first_seen_at": timezone.now()}
        tools = Tool.objects.bulk_create(
            Tool(identity=f"skill:{n}", digest=tool_digest("skill", f"skill:{n}"), **seen) for n in range(MAX_TOOLS)
        )
    body = {"tools": [tool.pk for tool in tools], "action": "warn", "expires_at": tomorrow()}
    assert acme.call("POST", "/decision-previews", body).json()["tool_count"] == MAX_TOOLS


def test_the_pages_preview_and_decide(fleet, acme):
    both = {"tools": [fleet.mailer, fleet.notes], "action": "warn", "group": fleet.sales}
    assert re.search(r">\s+for 2 laptops\s*<", fleet.submit("decisions/preview", **both).text)
    assert "saved on 2 tools: warn for the group Sales" in fleet.submit("decisions/bulk", **both, reason="Mind").text
    assert "Tick the tools" in fleet.submit("decisions/bulk").text

    typed = {"kind": "mcp_server", "action": "block", "reason": "Unsafe"}
    for path in ("decisions/preview", "decisions/new"):
        assert "write pkg:npm/mailer" in fleet.submit(path, **typed, identity="mailer").text
    assert "ends inside a name" in fleet.submit("decisions/new", **typed, identity="pkg:npm/@corp*").text

    page, trial = f"tools/{fleet.mailer}", {"action": "allow", "reason": "Trial", "laptop": "ONE"}
    assert "That time has passed" in fleet.submit(page, **trial, expires_at="2020-01-01").text
    assert "until 31 Dec 9999, 23:59 UTC" in fleet.submit(page, **trial, expires_at="9999-12-31").text
    assert fleet.actions() == ["allow", "warn", "block"]

    call("POST", "/enrol", acme.token("enrol"), {"name": "one"})
    assert f"one #{fleet.ids['one']} (last seen" in unescape(fleet.submit(page, **trial).text)
    fleet.submit(page, **trial | {"action": "block", "laptop": f"one #{fleet.ids['one']}"})
    assert fleet.actions()[0] == "block"


def test_only_an_analyst_of_the_same_organisation_decides(fleet, acme, rival):
    made = fleet.decide("warn")
    for path in ("/decisions", "/decisions/bulk", "/decision-previews"):
        assert call("POST", path, acme.token(role="viewer"), {}).status_code == 403
    for path in ("new", "bulk", "preview", f"{made['id']}/withdraw"):
        assert fleet.submit(f"decisions/{path}", role="viewer").status_code == 403

    terms, named = {"action": "block", "reason": "No"}, {"kind": "mcp_server", "identity": MAILER}
    for theirs in ({"tool": fleet.mailer}, named | {"group": fleet.sales}, named | {"laptop": fleet.ids["one"]}):
        assert rival.call("POST", "/decisions", terms | theirs).status_code == 400
    assert rival.call("POST", "/decisions/bulk", terms | {"tools": [fleet.mailer]}).status_code == 400
    assert rival.call("GET", f"/decisions/{made['id']}").status_code == 404
    found = rival.call("POST", "/decision-previews", terms | named).json()
    assert (found["tool_count"], found["laptop_count"], found["replaces"]) == (0, 0, [])
    assert rival.call("POST", "/decisions", terms | named).json()["tool"] is None
    assert fleet.actions() == ["warn"] * 3
