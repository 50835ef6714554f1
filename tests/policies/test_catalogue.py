import re
from dataclasses import asdict

import pytest

from inventory.models import Kind
from policies.catalogue import BUILTIN_FOLDER, builtin_policies
from policies.engine import evaluate
from scanner.facts import FACTS_BY_KIND, FACTS_REVISION

each_policy = pytest.mark.parametrize("policy", builtin_policies(), ids=lambda policy: policy.key)


def outcome(policy, example):
    (verdict,) = evaluate([policy], policy.kind, asdict(FACTS_BY_KIND[policy.kind](**example)), FACTS_REVISION)
    return verdict.outcome


@each_policy
def test_examples(policy):
    assert {outcome(policy, example) for example in policy.examples.match} == {"failed"}
    assert {outcome(policy, example) for example in policy.examples.no_match} == {"passed"}


@each_policy
def test_default_facts_are_harmless(policy):
    assert outcome(policy, {}) == "passed"


@each_policy
def test_form(policy):
    assert re.fullmatch(r"fl\.[a-z]+\.[a-z-]+", policy.key)
    assert (BUILTIN_FOLDER / f"{policy.key}.yaml").exists()
    assert all(re.fullmatch(r"CWE-\d+", reference) for reference in policy.cwe)
    assert all(re.fullmatch(r"(LLM|ASI|MCP)\d\d:20\d\d", reference) for reference in policy.owasp)


def test_every_kind_that_the_scanner_reports_is_stored_and_has_policies():
    assert {policy.kind for policy in builtin_policies()} == set(FACTS_BY_KIND) == set(Kind.values)
