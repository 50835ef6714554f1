import json
from datetime import timedelta

import pytest
from django.utils import timezone

from knowledge.osv import read_records
from policies.advisories import import_advisories
from policies.models import FindingException
from tests.support.company import exception
from tests.support.homes import AUTO_APPROVED, desktop, npx
from tests.support.osv import record

FLOATS = "fl.mcp.floating-version"
STARTS_UNASKED = "fl.mcp.project-server-starts-unasked"


def test_an_exception_takes_a_finding_out_of_the_score_stays_visible_and_ends_by_itself(acme):
    acme.report("one", AUTO_APPROVED)
    acme.except_finding("reports", STARTS_UNASKED, reason="Only\nour own repositories")
    tool = acme.tool("reports")
    assert (tool["score"], tool["incomplete_count"]) == (5.0, 0)
    assert [row["policy"] for row in tool["arithmetic"]["excepted"]] == [STARTS_UNASKED]
    assert STARTS_UNASKED not in [row["id"] for row in acme.rows("/failed-policies")]
    assert "Only<br>our own repositories" in acme.page(f"tools/{tool['id']}", role="viewer")

    with acme.inside():
        FindingException.objects.update(expires_at=timezone.now())
    assert acme.settle()["score"] == 7.3
    assert acme.rows("/exceptions?in_force=true") == []
    assert [row["action"] for row in acme.rows("/audit-events?q=exception.")] == ["exception.expired", "exception.made"]


@pytest.mark.parametrize(("terms", "failing"), [({}, ["changed"]), ({"all_configurations": True}, [])])
def test_it_covers_what_was_reviewed_unless_all_is_chosen(acme, terms, failing):
    acme.report("reviewed", desktop(notes=npx("notes-mcp"), other=npx("other-mcp", disabled=True)))
    acme.except_finding("notes", FLOATS, **terms)
    acme.report("alike", desktop(notes=npx("notes-mcp")))
    acme.report("changed", desktop(notes=npx("notes-mcp@next")))
    assert acme.names(f"/laptops?policy={FLOATS}") == failing
    assert [row["score"] for row in acme.rows("/installations?q=other")] == [2.6]


def test_the_form_excepts_the_configuration_that_was_shown(acme):
    acme.report("one", desktop(notes=npx("notes-mcp")))
    acme.report("two", desktop(notes=npx("notes-mcp@next")))
    [shown] = acme.rows(f"/installations?q=notes&laptop={acme.laptop('two')['id']}")
    address = f"configurations/{shown['configuration']}/except/{FLOATS}"
    assert address in acme.page(f"tools/{shown['tool']}?installation={shown['id']}", role="analyst")
    acme.browser("analyst").post(f"/o/acme/{address}", {"scope": "reviewed", "reason": "Vendored", "days": 30})
    acme.settle()
    assert acme.names(f"/laptops?policy={FLOATS}") == ["one"]
    assert "analyst@acme.test" in acme.page("exceptions")


def test_it_can_be_renewed_and_withdrawn(acme):
    acme.report("one", AUTO_APPROVED)
    first, second = (acme.except_finding("reports", STARTS_UNASKED) for _ in range(2))
    for made, score in ((first, 5.0), (second, 7.3)):
        assert acme.call("DELETE", f"/exceptions/{made['id']}").status_code == 204
        acme.settle()
        assert acme.tool("reports")["score"] == score


def said_after(company, address, form=None):
    answer = company.browser("analyst").post(f"/o/acme/{address}", form, follow=True)
    company.settle()
    [message] = answer.context["messages"]
    return str(message)


def test_ending_one_says_whether_the_finding_counts_again(acme):
    acme.report("one", AUTO_APPROVED)
    first, second = (acme.except_finding("reports", STARTS_UNASKED)["id"] for _ in range(2))
    assert said_after(acme, f"exceptions/{first}/withdraw") == (
        "Exception ended. No score changes. Another exception still covers the finding on 1 configuration."
    )
    assert said_after(acme, f"exceptions/{second}/withdraw") == (
        "Exception ended. The finding counts again on 1 configuration."
    )


def test_making_one_says_whether_the_finding_leaves_the_score(acme, tmp_path):
    def except_advisory(name):
        form = {"advisory": name, "scope": "reviewed", "reason": "Patched here", "days": 30}
        return said_after(acme, f"configurations/{shown['configuration']}/except/{finding['policy']}", form)

    records = [record("files-mcp", ("introduced", "0"), id=name, severity="CRITICAL") for name in ("A-1", "A-2")]
    (tmp_path / "records.json").write_text(json.dumps(records))
    import_advisories(read_records(tmp_path / "records.json"), actor="test")
    acme.report("one", desktop(files=npx("files-mcp@1.0.0")))
    [shown] = acme.rows("/installations?q=files")
    [finding] = acme.tool("files")["arithmetic"]["findings"]
    assert except_advisory("A-1") == "Exception made. The finding still counts, because of A-2."
    assert acme.tool("files")["score"] == shown["score"]
    assert except_advisory("A-2") == "Exception made. The finding leaves the score until it ends."
    assert acme.tool("files")["score"] is None

    acme.report("two", desktop(files=npx("files-mcp@1.0.1")))
    assert "still counts on 1 configuration of this tool" in except_advisory("A-1")


@pytest.mark.parametrize(
    ("terms", "field"),
    [
        ({"reason": " "}, "reason"),
        ({"expires_at": None}, "expires_at"),
        ({"expires_at": "2020-01-01T00:00:00Z"}, "expires_at"),
        ({"expires_at": (timezone.now() + timedelta(days=400)).isoformat()}, "expires_at"),
        ({"policy": FLOATS}, "policy"),
        ({"policy": "absent"}, "policy"),
        ({"configurations": []}, "policy"),
        ({"configurations": ["a"]}, "configurations"),
        ({"configurations": [1], "all_configurations": True}, "configurations"),
        ({"advisory": "CVE-2025-1"}, "advisory"),
    ],
)
def test_a_wrong_exception_is_refused(acme, terms, field):
    acme.report("one", AUTO_APPROVED)
    answer = acme.call("POST", "/exceptions", exception(acme.tool("reports")["id"], STARTS_UNASKED) | terms)
    assert (answer.status_code, list(answer.json()["error"]["fields"])) == (400, [field])
