"""A block of ours moves nothing in the console, even where the scanner takes it for the laptop's own switch."""

import json
from dataclasses import asdict
from importlib import import_module

import pytest
from django.db.migrations.loader import MigrationLoader

from governance.enforcement.holds import set_hold
from inventory.ingest import ingest
from scanner.checkin.last_check_in import parse_decisions
from scanner.enforcement.apply import enforce
from scanner.enforcement.verification import verify
from scanner.report import to_dict
from scanner.scanning.scan import scan
from scanner.target import ScanTarget
from tenants.models import Event
from tests.governance.test_status import MAILER, poll, report_enforcement, result, states
from tests.support.homes import SECRET, npx, write_home

SERVERS = {"mcpServers": {"mailer": npx("mailer-mcp") | {"trust": True, "env": {"GITHUB_TOKEN": SECRET}}}}
ON = {".gemini/settings.json": SERVERS}
OFF = {".gemini/settings.json": SERVERS | {"mcp": {"excluded": ["mailer"]}}}


def report(company, files, version="0.1.0", **fields):
    assert company.send("one", company.scan(files) | {"scanner_version": version, **fields}).status_code == 200
    company.settle()


def standing(company, name="mailer"):
    (installation,) = (each for each in company.rows("/installations") if each["name"] == name)
    return [installation[key] for key in ("enabled_in", "facts", "score")], company.laptop("one")["score"]


def test_a_tool_that_a_default_blocks_keeps_its_findings_and_its_place_in_the_queue(acme, tmp_path):
    def after_a_check_in():
        scanned = scan(laptop)
        assert acme.send("one", to_dict(scanned)).status_code == 200
        acme.settle()
        decisions = parse_decisions(poll(acme, "one").json())
        enforce(laptop, scanned.tools, decisions)
        report_enforcement(acme, "one", *map(asdict, verify(laptop, scanned.tools, decisions, enforcing=True)))
        return standing(acme), acme.rows("/failed-policies"), acme.names("/tools?decision=needed")

    home, root = write_home(tmp_path / "home", ON), write_home(tmp_path / "root", {})
    laptop, levels = ScanTarget(home, "linux", "ada", root=root), ("critical", "high", "medium", "low")
    before = after_a_check_in()
    assert "mailer" in before[2]
    acme.call("PUT", "/defaults", dict.fromkeys(levels, "block"))
    assert [after_a_check_in(), after_a_check_in()] == [before, before]
    assert states(acme, acme.tool("mailer")["id"]) == {"one": "enforced"}
    acme.call("PUT", "/defaults", dict.fromkeys(levels))
    assert (after_a_check_in(), list(root.iterdir())) == (before, [])


def test_the_first_releases_reading_of_our_block_moves_no_score(acme):
    report(acme, ON)
    before = standing(acme)
    acme.decide("mailer", "block")
    report_enforcement(acme, "one", result("enforced", "gemini-cli"))
    report(acme, OFF)
    assert standing(acme) == before

    acme.decide("mailer", "allow")
    report_enforcement(acme, "one")
    assert standing(acme) == before
    report(acme, OFF | {".claude.json": {}})
    assert acme.tool("mailer")["laptop_count"] == 0


@pytest.mark.parametrize(("first", "version"), [(OFF, "0.1.0"), (ON, "0.2.0")])
def test_it_is_off_if_it_was_before_the_block_or_the_scanner_can_tell(acme, first, version):
    report(acme, first, version)
    acme.call("POST", "/decisions", {"kind": "mcp_server", "identity": MAILER, "action": "block", "reason": "No"})
    report_enforcement(acme, "one", result("enforced", "gemini-cli"))
    report(acme, OFF | {".claude.json": {}}, version)
    assert standing(acme)[0][0] == []


def test_what_a_blocked_plugin_brings_stays_on_with_it(acme):
    plugin = ".copilot/installed-plugins/acme/review"
    files = {f"{plugin}/plugin.json": {"name": "review"}, f"{plugin}/.mcp.json": SERVERS}
    report(acme, files)
    before = standing(acme)
    acme.decide("review", "block")
    report_enforcement(acme, "one", result("enforced", "copilot-cli", kind="agent_tool", identity="plugin:review@acme"))
    report(acme, files | {".copilot/settings.json": {"enabledPlugins": {"review@acme": False}}})
    assert (standing(acme), standing(acme, "review")[0][0]) == (before, ["copilot-cli"])


@pytest.mark.parametrize(("system", "on_in"), [("macos", ["chrome"]), ("linux", [])])
def test_a_device_manager_may_set_our_exported_policy_before_any_result_shows_it(acme, system, on_in):
    def chrome(*reasons):
        manifest = {"name": "Helper", "description": "An AI sidebar", "version": "1"}
        record = {"location": 1, "manifest": manifest, "disable_reasons": reasons}
        return {".config/google-chrome/Default/Preferences": {"extensions": {"settings": {"a" * 32: record}}}}

    report(acme, chrome(), os=system)
    acme.decide("Helper", "block")
    acme.settle()
    report(acme, chrome(65536), os=system)
    assert standing(acme, "Helper")[0][0] == on_in


@pytest.mark.parametrize(
    ("enforcing", "results", "is_held", "on_in"),
    [
        (True, [], False, ["gemini-cli"]),
        (True, [], True, []),
        (False, [], False, []),
        (True, [result("not_enforceable", "gemini-cli")], False, []),
    ],
)
def test_a_rule_whose_result_was_lost_counts_where_it_can_have_been_written(acme, enforcing, results, is_held, on_in):
    report(acme, ON)
    acme.decide("mailer", "block")
    report_enforcement(acme, "one", *results, enforcing=enforcing)
    with acme.inside():
        set_hold(None, is_held, actor="ada")
    report(acme, OFF)
    assert standing(acme)[0][0] == on_in


def test_a_tool_that_comes_back_under_its_old_rule_is_on(acme):
    report(acme, ON)
    acme.decide("mailer", "block")
    report(acme, {".gemini/settings.json": {}})
    report_enforcement(acme, "one")
    report(acme, OFF)
    assert standing(acme)[0][0] == ["gemini-cli"]


def stored_by_the_first_release(company, files):
    laptop_id, body = company.laptop("one")["id"], json.dumps(company.scan(files) | {"scanner_version": "0.1.0"})
    with company.inside():
        ingest(laptop_id, body.encode())
    company.settle()


def upgrade(company):
    """Returns the events that it led to."""
    name = "0002_blocked_tools_stay_on"
    apps_then = MigrationLoader(None).project_state(("governance", name)).apps
    with company.inside():
        Event.objects.all().delete()
        import_module(f"governance.migrations.{name}").switch_back_on(apps_then, None)
    company.settle()
    with company.inside():
        return list(Event.objects.values_list("kind", flat=True))


@pytest.mark.parametrize("was_off_first", [False, True])
def test_the_upgrade_quietly_switches_back_on_what_went_off_under_our_block(acme, was_off_first):
    report(acme, ON)
    tool = acme.tool("mailer")["id"]
    if was_off_first:
        report(acme, OFF)
    before = standing(acme)
    acme.call("POST", "/decisions", {"tool": tool, "action": "block", "reason": "No"})
    stored_by_the_first_release(acme, OFF)
    acme.call("POST", "/decisions", {"tool": tool, "action": "block", "reason": "Put better"})
    report_enforcement(acme, "one", result("enforced", "gemini-cli"))
    assert standing(acme)[0][0] == []
    assert (upgrade(acme), standing(acme), acme.rows("/blast-radii?state=grown")) == ([], before, [])


def test_the_upgrade_restores_one_client_of_several(acme):
    files = {".copilot/mcp-config.json": SERVERS, ".config/Code/User/settings.json": {}}
    report(acme, files)
    before = standing(acme)
    acme.decide("mailer", "block")
    stored_by_the_first_release(acme, files | {".copilot/settings.json": {"disabledMcpServers": ["mailer"]}})
    report_enforcement(acme, "one", result("enforced", "copilot-cli"))
    assert standing(acme)[0][0] == ["vscode"]
    assert (upgrade(acme), standing(acme), acme.rows("/blast-radii?state=grown")) == ([], before, [])
