"""The page on which a server's classes are corrected."""

import json

import pytest

from console.ui.capabilities import TOOLS_SHOWN
from scoring.capabilities import Capability
from tests.support.forms import form_on
from tests.support.homes import desktop, npx
from tests.support.snapshots import built_once

TOOLS = [{"name": name} for name in ("read_a", "read_b", "read_c")]
SAVE = "Save all corrections"


@pytest.fixture
@built_once
def route(acme):
    acme.report("one", desktop(odd=npx("odd-mcp")))
    route = f"/tools/{acme.tool('odd')['id']}/capabilities"
    acme.call("PUT", route, TOOLS)
    return route


@pytest.fixture
def analyst(acme):
    return acme.browser("analyst")


def classes(company, route):
    return {each["name"]: each["classes"] for each in company.get(route)["tools"]}


def test_saving_keeps_every_row_that_was_changed_and_a_colleagues(acme, analyst, route):
    form = form_on(analyst.get(f"/o/acme{route}"), SAVE, **{"classes-0": ["read", "admin"], "classes-1": []})
    acme.call("PATCH", route, {"classes": {"read_c": ["secrets"]}})
    assert "Corrected 2 tools." in form.send(analyst, follow=True).text
    assert classes(acme, route) == {"read_a": ["read", "admin"], "read_b": [], "read_c": ["secrets"]}


def test_a_long_list_can_have_every_box_ticked(acme, analyst, route):
    acme.call("PUT", route, [{"name": f"read_{number}"} for number in range(2 * TOOLS_SHOWN)])
    ticks = {f"classes-{row}": list(Capability) for row in range(TOOLS_SHOWN)}
    assert form_on(analyst.get(f"/o/acme{route}?page=2"), SAVE, **ticks).send(analyst).url.endswith("?page=2")
    assert [len(each) for each in classes(acme, route).values()] == [1] * TOOLS_SHOWN + [len(Capability)] * TOOLS_SHOWN


@pytest.mark.parametrize("as_file", [False, True])
def test_replacing_a_list_asks_about_each_correction_that_would_go(acme, analyst, route, as_file):
    acme.call("PATCH", route, {"classes": {"read_a": ["admin"], "read_b": ["admin"]}})
    before, text = classes(acme, route), json.dumps([TOOLS[0], {"name": "read_é"}], ensure_ascii=False)
    question = analyst.post(f"/o/acme{route}", {"pasted": text})
    if as_file:
        question = form_on(analyst.get(f"/o/acme{route}"), "Propose", file=text.encode("utf-16")).send(analyst)
    assert ("drop 1 correction?" in question.text, "read_b" in question.text) == (True, True)
    assert classes(acme, route) == before

    acme.call("PATCH", route, {"classes": {"read_c": []}})
    again = form_on(question, "Replace the list").send(analyst)
    assert "drop 2 corrections?" in again.text
    assert form_on(again, "Replace the list", replacement="cut off").send(analyst).status_code == 400
    form_on(again, "Replace the list").send(analyst)
    assert classes(acme, route) == {"read_a": ["admin"], "read_é": ["read"]}
    assert acme.rows("/audit-events")[0]["details"]["dropped_corrections"] == {"read_b": ["admin"], "read_c": []}


def test_replacing_a_list_that_drops_nothing_does_not_ask(acme, analyst, route):
    acme.call("PATCH", route, {"classes": {"read_a": ["admin"]}})
    assert analyst.post(f"/o/acme{route}", {"pasted": json.dumps(TOOLS[:1])}).status_code == 302
    assert classes(acme, route) == {"read_a": ["admin"]}
