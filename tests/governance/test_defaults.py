import pytest

from governance.decisions import DecisionTarget, DecisionTerms, decide
from tests.support.company import call
from tests.support.homes import desktop, npx

OFF = dict.fromkeys(("critical", "high", "medium", "low"))
STRICT = OFF | {"critical": "block", "high": "block", "medium": "warn", "low": "warn"}


def poll(company, laptop):
    answer = call("GET", "/laptop/decisions", company.laptop_token(laptop)).json()
    return {each["identity"]: each["action"] for each in answer["orders"]}


def levels(company):
    return {level: action for level, action in company.get("/defaults").items() if level in OFF}


@pytest.fixture
def fleet(acme):
    acme.add_policy("old-notes", 'facts.version == "0.1.0"')
    acme.report("careless", desktop(notes=npx("notes-mcp@0.1.0"), again=npx("notes-mcp@0.1.0")))
    acme.report("floating", desktop(notes=npx("notes-mcp")))
    acme.report("unscored", desktop(notes=npx("notes-mcp@1.0.0")))


def test_each_laptop_gets_the_default_for_its_own_score_and_none_without_one(acme, fleet):
    assert (levels(acme), poll(acme, "careless")) == (OFF, {})
    assert acme.get("/defaults")["touches"]["high"] == {"installations": 2, "laptops": 1, "complete": True}
    assert "2 installations on 1 laptop" in acme.page("defaults")
    acme.call("PUT", "/defaults", STRICT)
    assert [poll(acme, laptop) for laptop in ("careless", "floating", "unscored")] == [
        {"pkg:npm/notes-mcp": "block"},
        {"pkg:npm/notes-mcp": "warn"},
        {},
    ]
    acme.call("PUT", "/defaults", OFF)
    assert poll(acme, "careless") == {}


def test_any_decision_beats_a_default(acme, fleet):
    acme.call("PUT", "/defaults", STRICT)
    with acme.inside():
        decide(
            DecisionTarget("mcp_server", "pkg:npm/", is_prefix=True), DecisionTerms("allow", "Trusted"), actor="test"
        )
    assert poll(acme, "careless") == {"pkg:npm/notes-mcp": "allow"}
    assert acme.get("/defaults")["touches"]["high"] == {"installations": 0, "laptops": 0, "complete": True}


def test_a_milder_action_at_a_worse_level_is_refused_and_so_is_a_partial_or_unknown_one(acme):
    for body in (STRICT | {"critical": "warn"}, OFF | {"high": "warn"}, OFF | {"critical": "allow"}, {"high": None}):
        assert "critical" in acme.call("PUT", "/defaults", body).json()["error"]["fields"]
    refused = acme.browser("admin").post("/o/acme/defaults", STRICT | {"critical": "off"})
    assert "Critical cannot be treated more mildly than High" in refused.text
    assert levels(acme) == OFF


def test_only_an_admin_sets_them_for_one_company_and_it_is_audited(acme, rival):
    assert call("PUT", "/defaults", acme.token(role="analyst"), STRICT).status_code == 403
    assert acme.browser("analyst").post("/o/acme/defaults", STRICT).status_code == 403
    acme.browser("admin").post("/o/acme/defaults", STRICT)
    assert (levels(acme), levels(rival)) == (STRICT, OFF)
    [event] = acme.rows("/audit-events?q=defaults")
    assert event["details"]["after"] == "block at critical, block at high, warn at medium, warn at low"
