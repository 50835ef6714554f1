"""What the filters of a page offer."""

import html
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from console.filters import base
from tests.support.filled_company import fill
from tests.support.homes import SECRET, desktop, npx

CURSOR = {".cursor/mcp.json": {"mcpServers": {"notes": npx("notes-mcp@1.0.0")}}}
LISTS = [
    *("tools", "reviews", "feed", "laptops", "roster", "roster/imports/{upload}", "blast-radii", "assessments"),
    *("policies", "failed-policies", "exceptions", "campaigns", "campaigns/{campaign}", "decisions"),
    *("access-requests", "members", "alert-deliveries"),
]


def menus(page):
    """The values of each filter's menu, apart from the empty one."""
    form = re.search(r'<form class="filters".*?</form>', page, re.S)[0]
    return {
        name: [html.unescape(value) for value in re.findall(r'<option value="([^"]+)"', options)]
        for name, options in re.findall(r'<select name="(\w+)"(.*?)</select>', form, re.S)
    }


def total(page):
    return int(re.search(r"data-announce>\s*(\d+)", page)[1])


@pytest.fixture
def fleet(acme, rival):
    acme.report("one", desktop(leaky=npx("leaky-mcp@1.0.0", env={"TOKEN": SECRET})))
    rival.report("one", CURSOR | {".claude/skills/notes/SKILL.md": "---\nname: notes\n---\nTake notes."})
    return acme


def test_only_what_the_organisation_has_is_offered(fleet):
    offered = menus(fleet.page("tools"))
    assert (offered["kind"], offered["client"]) == (["agent", "mcp_server"], ["claude-desktop"])
    assert (offered["level"], offered["decision"]) == (["medium", "unscored"], ["needed", "findings", "none"])
    assert offered["cwe"] == sorted({each for row in fleet.rows("/failed-policies") for each in row["cwe"]})
    assert list(menus(fleet.page("feed")))[:2] == ["days", "kind"]
    assert set(offered["cwe"]) < set(menus(fleet.page("policies"))["cwe"])
    assert ("group" in offered, "state" in menus(fleet.page("laptops")), menus(fleet.page("decisions"))) == (
        False,
        False,
        {},
    )


def test_decisions_for_no_group_are_offered_when_every_laptop_has_a_group(fleet):
    group = fleet.call("POST", "/groups", {"name": "Design"}).json()["id"]
    assert fleet.call("POST", f"/laptops/{fleet.laptop('one')['id']}/move", {"group": group}).status_code == 204
    fleet.decide("leaky", "block")
    assert [menus(fleet.page(page))["group"] for page in ("tools", "decisions")] == [[str(group)], ["none", str(group)]]


def test_a_value_is_offered_once_the_organisation_has_it(fleet):
    fleet.report("two", CURSOR)
    fleet.decide("leaky", "block")
    group = fleet.call("POST", "/groups", {"name": "Design"}).json()["id"]
    offered = menus(fleet.page("tools"))
    assert (offered["client"], offered["group"]) == (["claude-desktop", "cursor"], ["none", str(group)])
    assert offered["decision"] == ["none", "any", "block"]
    fleet.call("POST", f"/laptops/{fleet.laptop('two')['id']}/retire")
    fleet.settle()
    offered = menus(fleet.page("laptops"))
    assert (offered["client"], offered["state"]) == (["claude-desktop"], ["retired"])


@pytest.mark.parametrize(
    ("name", "value", "chip"),
    [
        ("kind", "skill", "Kind: Skill"),
        ("client", "cursor", "Client: Cursor"),
        ("tag", "unheard-of", "Tag: unheard-of"),
    ],
)
def test_an_absent_value_still_filters_and_shows_its_chip(fleet, name, value, chip):
    page = fleet.page(f"tools?{name}={value}")
    assert (total(page), f"Remove the filter {chip}" in page, "is ignored" in page) == (0, True, False)
    assert f'<option value="{value}" selected>' in page
    assert fleet.rows(f"/tools?{name}={value}") == []
    assert fleet.browser("viewer").get(f"/o/acme/exports/tools.csv?{name}={value}").status_code == 200


@pytest.mark.sqlite_is_enough
def test_no_list_reads_installations_for_its_menus_or_offers_a_dead_end(acme, subtests):
    ids = fill(acme)
    for path in (each.format(**ids) for each in LISTS):
        with subtests.test(path):
            with CaptureQueriesContext(connection) as whole:
                offered = menus(acme.page(path))
            with CaptureQueriesContext(connection) as results:
                acme.browser("admin").get(f"/o/acme/{path}", headers={"HX-Target": "results"})
            tables = [" ".join(query["sql"] for query in each) for each in (whole, results)]
            # The list of policies finds errors through an index of installations, for its rows and its menu alike.
            if "policies" not in path:
                assert len({sql.count('FROM "inventory_installation"') for sql in tables}) == 1
            assert offered
            # These two are a part of the tools, and offer what the tools' list does.
            if path not in ("reviews", "feed"):
                own = [(name, value) for name in offered.keys() & {"kind", "level", "state"} for value in offered[name]]
                assert [pair for pair in own if not total(acme.page("{}?{}={}".format(path, *pair)))] == []


def test_a_large_fleet_keeps_its_menus_for_a_while(fleet, rival, monkeypatch, request):
    monkeypatch.setattr(base, "LARGE_FLEET", 0)
    request.addfinalizer(base._recent_choices.clear)
    assert menus(fleet.page("tools"))["client"] == ["claude-desktop"]
    assert "cursor" in menus(rival.page("tools"))["client"]
    fleet.report("two", CURSOR)
    assert menus(fleet.page("tools"))["client"] == ["claude-desktop"]
    assert menus(fleet.page("tools?client=cursor"))["client"] == ["claude-desktop", "cursor"]
    base._recent_choices.clear()
    assert menus(fleet.page("tools"))["client"] == ["claude-desktop", "cursor"]


def test_the_audit_log_has_date_fields(acme):
    today = timezone.now().date()
    page = acme.page(f"audit-log?since={today}")
    assert re.findall(r'<input type="date" name="(\w+)"(?: value="(.*?)")?', page) == [
        ("since", str(today)),
        ("until", ""),
    ]
    assert (total(page) > 0, f"Remove the filter Since: {today}" in page) == (True, True)
    assert total(acme.page("audit-log?until=2020-01-01")) == 0
    assert "Since is ignored" in acme.page("audit-log?since=soon")
    assert "Since is later than Until" in acme.page(f"audit-log?since={today}&until=2020-01-01")
    assert "Since is later than Until" not in page
