from collections import namedtuple

import pytest

from policies.conditions import InvalidCondition, compile_condition
from policies.engine import evaluate_conditions

Rule = namedtuple("Rule", "condition kind", defaults=["mcp_server"])


def verdicts(*conditions, revision=1, **facts):
    return evaluate_conditions(map(Rule, conditions), "mcp_server", facts, revision)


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
        ("facts.args[5] == 'x'", "Index"),
        ("facts.env_names.all(a, facts.env_names.all(b, b != ''))", "budget"),
    ],
)
def test_a_rule_that_cannot_run_is_an_error_and_stops_no_other(condition, cause):
    broken, sound = verdicts(condition, "true", args=["a"], env_names=["x"] * 200)
    assert (broken.outcome, sound.outcome) == ("error", "failed")
    assert cause in broken.detail


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("facts.elevated &&\n  facts.trnsport == 'remote'", "Line 2, column 8: .* the nearest is `facts.transport`"),
        ("facts.malware == []", "the nearest is `known.malware`"),
        ("facts.elevated == 'yes'", "column 16: .*overload"),
        ("facts.elevated &&", "column 18: Syntax error"),
        ("", "Syntax error"),
        ("facts.command", "true or false"),
        ("facts.command + facts.command == ''", "concatenation"),
        ("facts.command.matches('a+')", "use has_match"),
        ("size(facts.args.filter(a, a == '')) > 0", "the loops are"),
        ("facts.args.all(a, facts.args.all(b,\nfacts.args.all(c, c != '')))", "Line 2, .* nested 2 deep"),
        ("facts.args.exists(a, facts.args.exists(b,\nfacts.args == facts.env_names))", "Line 2, .* 20,000 steps"),
        (f"facts.args.exists(a, facts.args.exists(b, {' || '.join(['a.contains(b)'] * 3)}))", "steps"),
        (f"facts.args.exists(a, {' || '.join(['a in facts.env_names'] * 20)})", "steps"),
        ("transport == 'remote'", "column 1: write `facts.transport`"),
        ("[[facts.args, facts.args]].exists(a, a == a)", "only written-out"),
        ("{'a': facts.args} == {}", "maps are not offered"),
        ("dyn(facts).elevated == true", "before a dot"),
        ("'é' == '' || facts.url.has_match('(')", "column 34: the pattern is refused: missing"),
        (r"facts.url.has_match(r'\pL{150}x')", "too large"),
        ("facts.url.has_match(facts.command)", "written out"),
        ("(" * 40 + "true" + ")" * 40, "nested too deeply"),
        ("true" + " || true" * 300, "the limit is 2,000"),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_or_costly_condition_is_refused_with_its_place(condition, message):
    with pytest.raises(InvalidCondition, match=message):
        compile_condition("mcp_server", condition)


@pytest.mark.parametrize(
    "condition",
    [
        "facts.args.exists(a, facts.env_names.exists(b, a.contains(b) && b != ''))",
        "facts.args.exists(a, ['x', 'y'].exists(b, a.startsWith(b) || a.endsWith(b) || a in facts.env_names))",
    ],
)
def test_ordinary_nested_loops_are_allowed(condition):
    assert outcomes(condition, args=["xy"], env_names=["y"]) == ["failed"]


def test_what_a_condition_reads_is_told_from_what_it_quotes():
    condition = compile_condition(
        "mcp_server", "facts . url == 'facts.args' || has(facts.pinned) || known.malware != []"
    )
    assert (condition.facts, condition.known) == (("url", "pinned"), ("malware",))


def test_patterns_match_anywhere_and_stop_when_their_time_is_up(monkeypatch):
    conditions = ("facts.args.exists(a, a.has_match('(?i)PROD$'))", "facts.url.has_match('.')")
    assert outcomes(*conditions, args=["a", "db-prod"]) == ["failed", "passed"]
    monkeypatch.setattr("policies.conditions.MAX_PATTERN_SECONDS", -1)
    assert outcomes(*conditions, "true", args=["a"]) == ["error", "error", "failed"]


def test_a_fact_newer_than_the_scanner_is_unknown_not_passed():
    (verdict,) = verdicts("facts.elevated", revision=0)
    assert (verdict.outcome, verdict.detail) == ("unknown", "The scanner is too old to report elevated.")


def test_only_policies_of_the_tools_kind_run():
    assert evaluate_conditions([Rule("true", "agent")], "mcp_server", {}, 1) == []
