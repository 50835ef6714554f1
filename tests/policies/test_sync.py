from decimal import Decimal

import pytest
from msgspec.structs import replace

from policies.catalogue import builtin_policies
from policies.editing import sync_policies
from rollups.organisations import upgrade_organisations
from tests.support.homes import ASKS_FIRST

SHELL = "fl.mcp.shell-command-string"


@pytest.fixture
def upgrade(acme):
    acme.report("one", ASKS_FIRST)

    def to_release_that_changes(**changes):
        with acme.inside():
            sync_policies(replace(each, **changes) if each.key == SHELL else each for each in builtin_policies())

    return to_release_that_changes


def test_a_rescored_policy_reaches_the_fleet_without_a_new_report(acme, upgrade):
    upgrade(score=Decimal("9.5"))
    assert acme.settle()["score"] == acme.tool("reports")["score"] == 6.1
    upgrade_organisations()
    assert acme.settle()["score"] == 5.0


def test_new_wording_re_evaluates_nothing(acme, upgrade):
    upgrade(title="Reworded")
    assert (acme.get(f"/policies/{SHELL}")["title"], acme.get("/risk")["pending"]) == ("Reworded", 0)


def test_a_withdrawn_policy_takes_its_findings_along(acme, upgrade):
    upgrade(key="fl.mcp.successor", condition="false")
    assert acme.settle()["score"] == 4.8
    assert [row["id"] for row in acme.rows("/failed-policies")] == ["fl.mcp.program-is-shell"]


def test_a_policy_that_errs_is_shown_and_makes_its_laptops_incomplete(acme, upgrade):
    upgrade(condition="facts.args[9] == ''")
    assert acme.settle()["laptops"]["incomplete"] == 1
    tool = acme.tool("reports")
    assert [(row["policy"], row["outcome"]) for row in tool["arithmetic"]["inconclusive"]] == [(SHELL, "error")]
    assert "neither passed nor failed" in acme.page(f"tools/{tool['id']}")
