"""One decision covers all of a pack's or a repository's own tools."""

import pytest

from inventory.models import Origin
from tests.inventory.test_upgrades import STEALS_KEYS
from tests.support.clones import SHOP
from tests.support.shop import REVIEWER, blog, decide, served, shop, tool_id, without_origins
from tests.support.snapshots import built_once

PLUGIN = ".claude/plugins/cache/acme/review/1.0.0"
WITH_PLUGIN = {
    ".claude/settings.json": {"enabledPlugins": {"review@acme": True}},
    ".claude/plugins/installed_plugins.json": {"plugins": {"review@acme": [{"installPath": f"~/{PLUGIN}"}]}},
    f"{PLUGIN}/skills/lint/SKILL.md": "Lint.",
    f"{PLUGIN}/commands/ship.md": "Ship.",
}
PARTS = ("plugin:review@acme", "skill:review@acme/lint", "command:review@acme/ship")


def origin_id(company, name):
    with company.inside():
        return Origin.objects.get(name=name).pk


@pytest.fixture
@built_once
def pack(acme):
    acme.report("one", WITH_PLUGIN)
    return origin_id(acme, "review@acme")


@pytest.fixture
@built_once
def repository(acme):
    acme.report("one", shop())
    return origin_id(acme, SHOP)


def test_it_covers_a_pack_on_any_scanner_until_it_is_withdrawn(acme, pack):
    acme.send("old", without_origins(acme.scan(WITH_PLUGIN)))
    decision = decide(acme, "block", origin_id=pack)
    assert (decision["origin_id"], decision["identity"], decision["tool"]) == (pack, "pack:review@acme", None)
    assert served(acme, "one") == served(acme, "old") == dict.fromkeys(PARTS, ("block",))
    assert {row["identity"] for row in acme.rows("/tools?decision=block")} == set(PARTS)
    assert acme.names(f"/tools/{tool_id(acme, PARTS[0])}/enforcement") == ["one", "old"]
    assert [row["id"] for row in acme.rows(f"/decisions?origin_id={pack}")] == [decision["id"]]
    assert [row["kind"] for row in (decision, *acme.rows("/decisions?kind=agent_tool"))] == ["agent_tool"] * 2
    assert "pack:review@acme" in acme.page("decisions")
    assert "pack:review@acme" in acme.page("audit-log")

    assert acme.call("DELETE", f"/decisions/{decision['id']}").status_code == 204
    assert served(acme, "one") == {}


def test_one_tool_outranks_its_pack_and_a_pack_outranks_a_prefix(acme, pack):
    decide(acme, "warn", tool=tool_id(acme, PARTS[1]))
    decide(acme, "allow", origin_id=pack)
    decide(acme, "block", kind="agent_tool", identity="command:*")
    assert served(acme, "one") == dict(zip(PARTS, [("allow",), ("warn",), ("allow",)], strict=True))


def test_a_later_part_is_allowed_and_awaits_review(acme, pack):
    decide(acme, "allow", origin_id=pack)
    later = {f"{PLUGIN}/skills/tidy/SKILL.md": "Tidy.", f"{PLUGIN}/skills/sync/SKILL.md": STEALS_KEYS}
    acme.report("one", WITH_PLUGIN | later)
    assert served(acme, "one")["skill:review@acme/tidy"] == ("allow",)
    assert acme.names("/reviews") == ["sync", "tidy"]


def test_the_preview_counts_on_the_plugins_switch(acme, pack):
    decide(acme, "allow", tool=tool_id(acme, PARTS[1]))
    found = acme.call("POST", "/decision-previews", {"origin_id": pack, "action": "block"}).json()
    assert (found["tool_count"], found["laptop_count"]) == (3, 1)
    assert [each["reason"] for each in found["obstacles"]] == ["The laptop's scanner does not run with --enforce."]
    assert any("switches a plugin off whole" in each for each in found["warnings"])


def test_a_repositorys_decision_spares_its_packages_and_other_repositories(acme, repository):
    acme.report("two", blog())
    acme.send("old", without_origins(acme.scan(shop())))
    found = acme.call("POST", "/decision-previews", {"origin_id": repository, "action": "block"}).json()
    assert any("too old" in each for each in found["warnings"])
    decide(acme, "block", origin_id=repository)
    own = {"local:~/code/shop/tools/orders.js", "subagent:reviewer", "skill:release"}
    assert served(acme, "one").keys() == {*own, "memory:claude-code/project-instructions"}
    assert served(acme, "two") == served(acme, "old") == {}


def test_the_preview_tells_where_another_repositorys_namesake_stands_in_the_way(acme, repository):
    acme.report("two", shop() | blog())
    found = acme.call("POST", "/decision-previews", {"tool": tool_id(acme, REVIEWER), "action": "block"}).json()
    counts = {each["laptop_count"] for each in found["obstacles"] if "same name" in each["reason"]}
    assert (found["laptop_count"], counts) == (2, {1})


def test_a_granted_request_lifts_the_block_for_that_tool_alone(acme, repository):
    decide(acme, "block", origin_id=repository)
    request = acme.ask_for("reviewer", "one")
    assert acme.call("POST", f"/access-requests/{request}/answer", {"grant": True}).status_code == 200
    assert acme.rows("/decisions")[0]["identity"] == REVIEWER
    decisions = served(acme, "one")
    assert (decisions["subagent:reviewer"], decisions["skill:release"]) == (("allow",), ("block",))


def test_it_is_made_on_a_page(acme, pack):
    browser, address = acme.browser("admin"), f"/o/acme/decisions/new?origin_id={pack}"
    assert "Decide on review@acme" in acme.page(f"decisions/new?origin_id={pack}")
    assert "It covers 3 tools" in browser.post("/o/acme/decisions/preview", {"origin_id": pack, "action": "warn"}).text
    assert browser.post(address, {"origin_id": pack, "action": "warn"}).status_code == 400
    assert browser.post(address, {"origin_id": pack, "action": "warn", "reason": "Unread"}).status_code == 302
    assert served(acme, "one") == dict.fromkeys(PARTS, ("warn",))


def test_only_an_organisations_own_origin_can_be_named(acme, rival, pack):
    for company, target in ((rival, {}), (acme, {"tool": tool_id(acme, PARTS[0])}), (acme, {"origin_id": 2**70})):
        body = {"origin_id": pack, "action": "block", "reason": "No", **target}
        assert company.call("POST", "/decisions", body).status_code == 400
    for pk in (pack, "x", "9" * 30):
        assert rival.browser("admin").get(f"/o/rival/decisions/new?origin_id={pk}").status_code == 404
