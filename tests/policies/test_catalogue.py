import re
from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inventory.models import Kind
from policies.catalogue import BUILTIN_FOLDER, builtin_policies
from policies.definitions import example_inputs, validate_definition
from policies.engine import evaluate_conditions
from scanner.clients import CLIENTS
from scanner.facts import FACTS_BY_KIND, FACTS_REVISION
from scoring.tool_risk import tool_risk

each_policy = pytest.mark.parametrize("policy", builtin_policies(), ids=lambda policy: policy.key)
# Taking these away is no fix.
MITIGATING = {"approval_in_project", "sandbox", "by_default"}


def failed(kind, example):
    facts, known = example_inputs(kind, example)
    verdicts = evaluate_conditions(builtin_policies(), kind, facts, FACTS_REVISION, known)
    assert {verdict.outcome for verdict in verdicts} <= {"failed", "passed"}
    return [verdict.policy for verdict in verdicts if verdict.outcome == "failed"]


def score(kind, example):
    return tool_risk(failed(kind, example)).raw


@each_policy
def test_it_is_whole_and_its_examples_hold(policy):
    validate_definition(policy)
    assert all((policy.examples.match, policy.examples.no_match, policy.why, policy.fix, policy.tags, policy.owasp))
    assert re.fullmatch(r"fl\.[a-z]+\.[a-z-]+", policy.key)
    assert (BUILTIN_FOLDER / f"{policy.key}.yaml").exists()
    assert all(re.fullmatch(r"(LLM|MCP)(0[1-9]|10):2025|ASI(0[1-9]|10):2026", each) for each in policy.owasp)


def test_every_kind_that_the_scanner_reports_is_stored_and_scored():
    assert set(FACTS_BY_KIND) == set(Kind.values) == {policy.kind for policy in builtin_policies()}


@pytest.mark.parametrize("kind", FACTS_BY_KIND)
def test_default_facts_are_harmless(kind):
    assert failed(kind, {}) == []


@pytest.mark.parametrize("agent_type", sorted({client.agent_type for client in CLIENTS}))
def test_every_agent_type_can_be_scored_and_its_presence_is_at_most_a_remark(agent_type):
    scores = [policy.score for policy in failed("agent", {"agent_type": agent_type})]
    assert bool(scores) == (agent_type in ("saas", "browser"))
    assert max(scores, default=0) <= 4
    assert score("agent", {"agent_type": agent_type, "plaintext_secret": True}) >= 6


def test_policies_of_one_name_share_a_group_across_kinds():
    groups = defaultdict(set)
    for policy in builtin_policies():
        groups[policy.key.rpartition(".")[2]].add(policy.group)
    assert {name: each for name, each in groups.items() if len(each) > 1} == {}


def test_little_but_malware_recommends_a_block():
    names = {policy.key.rpartition(".")[2] for policy in builtin_policies() if policy.recommends_block}
    assert names == {"known-malware", "malware-in-dependency", "encoded-command", "reverse-shell"}


@pytest.mark.parametrize(
    ("kind", "example"),
    [
        *(
            ("agent", {fact: True, "by_default": [fact], "sandbox": "default-off"})
            for fact in ("approval_off", "shell_unasked", "edits_unasked", "web_unasked", "mcp_tools_unasked")
        ),
        ("skill", {"install_line": True}),
        ("ide_extension", {"borrowed_brand": "Claude"}),
        ("browser_extension", {"borrowed_brand": "Claude"}),
    ],
)
def test_what_is_ordinary_is_a_remark(kind, example):
    assert max(policy.score for policy in failed(kind, example)) <= 4


@st.composite
def failing_facts(draw, kind):
    """Several policies' matching examples at once."""
    examples = [example for each in builtin_policies() if each.kind == kind for example in each.examples.match]
    chosen = draw(st.lists(st.sampled_from(examples), min_size=1, max_size=6))
    return {name: value for example in chosen for name, value in example.items()}


@pytest.mark.parametrize("kind", FACTS_BY_KIND)
@given(data=st.data())
def test_undoing_a_risky_setting_never_raises_a_score(kind, data):
    facts = data.draw(failing_facts(kind))
    before = score(kind, facts)
    for name in facts.keys() - MITIGATING:
        assert score(kind, {other: value for other, value in facts.items() if other != name}) <= before


@given(failing_facts("agent"), st.sets(st.sampled_from(["approval_off", "shell_unasked", "web_unasked"])))
def test_a_default_never_scores_worse_than_the_same_choice(facts, defaults):
    facts |= dict.fromkeys(defaults, True)
    assert score("agent", facts | {"by_default": sorted(defaults)}) <= score("agent", facts | {"by_default": []})


@given(failing_facts("agent"), st.sampled_from(["off", "default-off"]))
def test_a_sandbox_with_holes_never_scores_worse_than_none(facts, none):
    holed = {"sandbox": "on", "sandbox_network": True, "sandbox_weakeners": ["excludedCommands"]}
    without = {"sandbox": none, "sandbox_network": False, "sandbox_weakeners": []}
    assert score("agent", facts | holed) <= score("agent", facts | without)
