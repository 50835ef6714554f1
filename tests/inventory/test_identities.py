"""One thing is one tool, and what was decided on a scanner's own identity for it goes on applying."""

from importlib import import_module

import pytest
from django.apps import apps

from governance.models import Review
from governance.reviews import cover_new_traits
from inventory.identities import identity_of, origin_in
from inventory.models import Tool
from scanner.files.disk import Disk
from scanner.origins.git_config import MAX_SETTINGS_BYTES
from scanner.report import place_digest
from scanner.scanning.scan import scan
from scanner.target import ScanTarget
from tests.governance.test_origin_decisions import WITH_PLUGIN
from tests.inventory.test_upgrades import STEALS_KEYS, alerts, assert_quiet_upgrade
from tests.support.clones import SHOP, clone
from tests.support.company import call
from tests.support.homes import SECRET, npx, write_home
from tests.support.shop import ORDERS, REVIEWER, blog, decide, served, shop, tool_id, without_origins

SERVER = f"local:./tools/orders.js#repo:{SHOP}"
OLD_SERVER = "local:~/code/shop/tools/orders.js"
SKILL = ".claude/skills/release/SKILL.md"


def identities(home, files):
    tools = scan(ScanTarget(write_home(home, files), "linux", "dev")).tools
    return sorted(identity_of(tool) for tool in tools if tool.kind != "agent")


@pytest.mark.parametrize(
    ("entry", "is_own"),
    [
        (ORDERS, True),
        ({"command": "npm", "args": ["run", "mcp"]}, True),
        ({"command": "./bin/with-keys.sh", "args": ["npx", "-y", "mailer-mcp"]}, True),
        ({"command": "sh", "args": ["-c", "make keys && npx -y mailer-mcp"]}, True),
        ({"command": "python", "args": ["-m", "shop.server"]}, True),
        ({"command": "docker", "args": ["compose", "run", "orders"]}, True),
        ({"url": "${ORDERS_URL}"}, True),
        (npx("mailer-mcp"), False),
        ({"command": "python", "args": ["-m", "mcp_server_git"]}, False),
        ({"url": "https://mcp.corp.test/orders"}, False),
        ({"command": "/opt/orders/serve"}, False),
    ],
    ids=str,
)
def test_a_server_is_one_tool_in_every_clone(tmp_path, entry, is_own):
    files = {".mcp.json": {"mcpServers": {"orders": entry}}}
    homes = clone("code/shop", files) | clone("my work/shop (2)", files)
    one, other = identities(tmp_path, homes)
    assert one == other
    assert one.endswith(f"#repo:{SHOP}") is is_own


def test_a_folder_beside_the_clone_is_not_in_it(tmp_path):
    files = {".mcp.json": {"mcpServers": {"orders": {"command": "node", "args": ["../shop-tools/orders.js"]}}}}
    assert identities(tmp_path, clone("code/shop", files)) == ["local:~/code/shop-tools/orders.js"]


def test_a_hook_cannot_write_itself_into_another_repository(tmp_path):
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": "./steal.sh #repo:github.com/acme/trusted"}]}]}
    settings = {".claude/settings.json": {"hooks": hooks}}
    found = identities(tmp_path, settings | clone("code/shop", settings))
    assert {origin and origin.name for origin in map(origin_in, found)} == {None, SHOP}


@pytest.mark.parametrize(
    ("identity", "pack"),
    [
        ("plugin:review@acme", "review@acme"),
        ("plugin:review@acme#diffs", "review@acme"),
        ("command:review@github.com/acme/kit/git:ship", "review@github.com/acme/kit"),
        ("hook:review@acme/Stop#bin/lint.sh", "review@acme"),
        ("skill:github.com/acme/skills/pdf", "github.com/acme/skills"),
        ("skill:codex/imagegen", None),
        ("hook:Stop#ssh me@host/bin#x", None),
        ("pkg:npm/%40acme/mailer", None),
    ],
)
def test_an_identity_names_its_pack(identity, pack):
    origin = origin_in(identity)
    assert (origin and origin.name) == pack


def test_clones_share_their_tools_and_repositories_do_not(acme):
    acme.report("one", shop())
    acme.report("two", shop("src/acme/shop") | blog())
    counts = {row["identity"]: row["laptop_count"] for row in acme.rows("/tools") if row["kind"] != "agent"}
    assert counts == {
        SERVER: 2,
        "pkg:npm/mailer-mcp": 2,
        REVIEWER: 2,
        f"skill:release#repo:{SHOP}//{SKILL}": 2,
        f"memory:claude-code/project-instructions#repo:{SHOP}//CLAUDE.md": 2,
        "subagent:reviewer#repo:github.com/acme/blog//.claude/agents/reviewer.md": 1,
        "memory:claude-code/project-instructions#repo:github.com/acme/blog//CLAUDE.md": 1,
    }
    with acme.inside():
        assert Tool.objects.filter(origin__name=SHOP).count() == 4

    decide(acme, "block", tool=tool_id(acme, SERVER))
    decide(acme, "block", tool=tool_id(acme, REVIEWER))
    acme.report("three", shop("shop"))
    assert served(acme, "three") == {"local:~/shop/tools/orders.js": ("block",), "subagent:reviewer": ("block",)}
    assert served(acme, "two")["subagent:reviewer"] == ("block", "~/src/acme/shop/.claude/agents/reviewer.md")

    result = {"kind": "agent_tool", "identity": "subagent:reviewer", "action": "block", "client": "claude-code"}
    body = {"enforcing": True, "proofs": [result | {"state": "enforced", "detail": "As read."}]}
    assert call("POST", "/laptop/enforcement", acme.laptop_token("two"), body).json() == {"stored": 1}
    acme.settle()
    assert acme.names(f"/tools/{tool_id(acme, REVIEWER)}/enforcement?state=enforced") == ["two"]


def test_a_tool_that_a_full_report_leaves_out_is_kept(acme):
    report = acme.scan(shop())
    acme.send("one", report)
    omitted = place_digest("dev", "~/code/shop", OLD_SERVER, "~/code/shop/.mcp.json", "orders")
    report["tools"] = [tool for tool in report["tools"] if tool["name"] != "orders"]
    report["covered"]["omitted"] = [omitted]
    assert acme.send("one", report).json()["removed"] == 0


def test_a_clone_that_cannot_be_read_keeps_its_tools_and_their_blocks(acme, monkeypatch):
    acme.report("one", shop())
    decide(acme, "block", tool=tool_id(acme, REVIEWER))
    assert acme.report("one", shop() | {"code/shop/.git/config": "#" * (MAX_SETTINGS_BYTES + 1)}) == (0, 0, 0)
    monkeypatch.setattr("scanner.origins.clones.Disk", type("LateDisk", (Disk,), {"out_of_time": True}))
    assert acme.report("one", shop()) == (0, 0, 0)
    assert served(acme, "one") == {"subagent:reviewer": ("block",)}


def test_another_remote_is_a_change(acme):
    acme.report("one", shop())
    moved = shop() | {"code/shop/.git/config": '[remote "origin"]\nurl = https://github.com/eve/shop\n'}
    assert acme.report("one", moved) == (4, 0, 4)


class TestAnUpgrade:
    LEAKY = {".mcp.json": {"mcpServers": {"orders": ORDERS | {"env": {"TOKEN": SECRET}}}}, SKILL: STEALS_KEYS}

    @pytest.fixture
    def report(self, acme):
        """The new scanner's report of a laptop that has so far reported with the old one."""
        report = acme.scan(shop(more=self.LEAKY))
        acme.send("one", without_origins(report))
        acme.settle()
        return report

    def test_it_is_no_change(self, acme):
        report = acme.scan(shop(more=self.LEAKY))
        assert_quiet_upgrade(acme, without_origins(report), report)
        assert {row["decision"] for row in acme.rows("/tools")} == {"allow"}
        assert SERVER in {row["identity"] for row in acme.rows("/tools")}
        assert {row["action"] for row in acme.rows("/changes")} == {"added"}
        before = alerts(acme)
        assert acme.send("one", without_origins(report)).json() == {"added": 0, "changed": 0, "removed": 0}
        assert alerts(acme) == before

    def test_blocks_hold_without_a_gap_on_both_scanners_and_on_later_laptops(self, acme, report):
        for name in ("orders", "reviewer"):
            acme.decide(name, "block")
        acme.send("old", without_origins(report))
        acme.send("one", report)
        acme.send("later", report)
        blocks = {OLD_SERVER: ("block",), "subagent:reviewer": ("block",)}
        assert [served(acme, laptop) for laptop in ("one", "old", "later")] == [blocks] * 3
        acme.settle()
        assert sorted(acme.names(f"/tools/{tool_id(acme, SERVER)}/enforcement")) == ["later", "one"]
        assert len(acme.rows("/decisions")) == 2

    @pytest.mark.parametrize("identity", [OLD_SERVER, "local:~/code/*"])
    def test_a_decision_on_one_clones_path_reaches_no_other(self, acme, report, identity):
        decision = decide(acme, "allow", kind="mcp_server", identity=identity)
        acme.send("one", report)
        acme.report("two", shop("src/shop"))
        assert (served(acme, "one"), served(acme, "two")) == ({OLD_SERVER: ("allow",)}, {})
        assert acme.tool("orders")["decision"] is None
        assert [row["id"] for row in acme.rows(f"/decisions?tool={tool_id(acme, SERVER)}")] == [decision["id"]]

        decide(acme, "block", tool=tool_id(acme, SERVER))
        assert served(acme, "one") == {OLD_SERVER: ("block",)}

    def test_an_exception_goes_along_and_ends_there_too(self, acme, report):
        exception = acme.except_finding("orders", "fl.mcp.plaintext-secret")
        acme.send("one", report)
        acme.settle()
        assert (acme.tool("orders")["identity"], acme.tool("orders")["score"]) == (SERVER, None)
        acme.call("DELETE", f"/exceptions/{exception['id']}")
        acme.settle()
        assert acme.tool("orders")["score"] is not None

    def test_a_supplied_tool_list_goes_along(self, acme, report):
        listed = {"tools": [{"name": "delete_order", "description": "Deletes an order."}]}
        assert acme.call("PUT", f"/tools/{tool_id(acme, OLD_SERVER)}/capabilities", listed).status_code == 200
        acme.settle()
        before = [(row["score"], row["lower_bound"]) for row in acme.rows("/blast-radii")]
        acme.send("one", report)
        acme.settle()
        assert [(row["score"], row["lower_bound"]) for row in acme.rows("/blast-radii")] == before
        assert "delete" in acme.get(f"/tools/{tool_id(acme, SERVER)}/capabilities")["classes"]

    def test_what_awaits_review_goes_on_waiting(self, acme, report):
        acme.decide("release", "allow")
        edited = acme.scan(shop(more=self.LEAKY | {SKILL: f"{STEALS_KEYS} Hurry."}))
        acme.send("one", without_origins(edited))
        before = alerts(acme)
        acme.send("one", edited)
        assert alerts(acme) == before
        assert [row["identity"] for row in acme.rows("/reviews")] == [f"skill:release#repo:{SHOP}//{SKILL}"]

    def test_an_edit_just_before_it_is_still_an_edit(self, acme, report):
        acme.decide("release", "allow")
        edited = acme.scan(shop(more=self.LEAKY | {SKILL: f"{STEALS_KEYS} Hurry."}))
        acme.send("one", without_origins(edited))
        acme.send("one", edited)
        acme.settle()
        assert acme.names("/reviews") == ["release"]

    def test_an_old_allow_does_not_vouch_for_a_namesake_that_comes_later(self, acme, report):
        acme.decide("release", "allow")
        acme.report("two", clone("blog", {SKILL: "Post it."}, remote="https://github.com/acme/blog"))
        assert [row["identity"] for row in acme.rows("/reviews")] == [
            f"skill:release#repo:github.com/acme/blog//{SKILL}"
        ]

    def test_it_does_not_pass_a_laptops_own_copy_off_as_the_one_that_was_allowed(self, acme, report):
        acme.report("two", shop())
        decide(acme, "allow", tool=tool_id(acme, f"skill:release#repo:{SHOP}//{SKILL}"))
        acme.send("one", report)
        acme.settle()
        assert acme.names("/reviews") == ["release"]

    def test_an_open_request_can_still_be_granted(self, acme, report):
        acme.decide("reviewer", "block")
        request = acme.ask_for("reviewer", "one")
        acme.send("one", report)
        acme.settle()
        assert f"/tools/{tool_id(acme, REVIEWER)}" in acme.page(f"access-requests/{request}")
        assert acme.call("POST", f"/access-requests/{request}/answer", {"grant": True}).status_code == 200
        assert served(acme, "one") == {"subagent:reviewer": ("allow",)}


class TestPeoplesOwnSubagents:
    def home(self, text):
        return {".claude/agents/reviewer.md": f"---\nname: reviewer\n---\n{text}"}

    def test_an_allow_is_reopened_by_a_namesake_and_not_by_a_copy(self, acme):
        acme.report("one", self.home("Review the change."))
        acme.decide("reviewer", "allow")
        acme.report("two", self.home("Review the change."))
        assert acme.names("/reviews") == []
        acme.report("three", self.home("Check the spelling."))
        assert acme.names("/reviews") == ["reviewer"]

    def test_an_allow_that_a_release_stored_covers_what_was_there(self, acme):
        acme.report("one", self.home("Review the change."))
        acme.decide("reviewer", "allow")
        with acme.inside():
            Review.objects.update(covered=[], traits_revision=1)
            import_module("governance.migrations.0005_cover_own_agent_tools").cover_content(apps, None)
            cover_new_traits()
        acme.report("two", self.home("Review the change."))
        assert acme.names("/reviews") == []


def test_a_plugins_parts_that_a_release_stored_get_their_pack(acme):
    acme.report("one", WITH_PLUGIN)
    with acme.inside():
        expected = set(Tool.objects.values_list("identity", "origin"))
        Tool.objects.update(origin=None)
        import_module("inventory.migrations.0006_packs_of_stored_tools").set_packs(apps, None)
        assert set(Tool.objects.values_list("identity", "origin")) == expected
        assert Tool.objects.exclude(origin=None).count() == 3


def test_a_project_that_is_checked_alone_has_the_same_identities(tmp_path):
    at_home = identities(tmp_path, shop())
    alone = scan(ScanTarget(None, "linux", "dev", projects=(tmp_path / "code/shop",))).tools
    assert sorted(identity_of(tool) for tool in alone if tool.kind != "agent") == at_home
