from collections import namedtuple

import pytest

from policies.engine import evaluate

Rule = namedtuple("Rule", "condition kind", defaults=["mcp_server"])


def verdicts(*conditions, revision=1, **facts):
    return evaluate(map(Rule, conditions), "mcp_server", facts, revision)


def outcomes(*conditions, **facts):
    return [verdict.outcome for verdict in verdicts(*conditions, **facts)]


def test_true_fails_and_false_passes():
    assert outcomes('facts.package == "notes"', "facts.elevated", package="notes") == ["failed", "passed"]


def test_null_is_told_from_false():
    assert outcomes("has(facts.pinned)", pinned=None) + outcomes("has(facts.pinned)", pinned=False) == [
        "passed",
        "failed",
    ]


@pytest.mark.parametrize(
    ("condition", "cause"),
    [
        ("facts.trnsport == 'remote'", "trnsport"),
        ("facts.elevated == 'yes'", "overload"),
        ("facts.args[5] == 'x'", "Index"),
        ("facts.command", "no true or false"),
        ("facts.command + facts.command == ''", "_+_"),
        ("facts.command.matches('a+')", "matches"),
        ("facts.args.all(a, facts.env_names.all(b, facts.env_names.all(c, c != '')))", "budget"),
    ],
)
def test_a_rule_that_cannot_run_is_an_error_and_stops_no_other(condition, cause):
    broken, sound = verdicts(condition, "true", args=["a"], env_names=["x"] * 200)
    assert (broken.outcome, sound.outcome) == ("error", "failed")
    assert cause in broken.detail


def test_a_fact_newer_than_the_scanner_is_unknown_not_passed():
    (verdict,) = verdicts("facts.elevated", revision=0)
    assert (verdict.outcome, verdict.detail) == ("unknown", "The scanner is too old to report elevated.")


def test_only_policies_of_the_tools_kind_run():
    assert evaluate([Rule("true", "agent")], "mcp_server", {}, 1) == []
