from collections import Counter, namedtuple
from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from scoring.fleet_risk import company_score_reduction
from scoring.tool_risk import score_without_each, tool_risk

Policy = namedtuple("Policy", "key group score")
ROWS = [("auto", "approval", "9.0"), ("string", "shell", "7.0"), ("program", "shell", "6.5"), ("floats", "pin", "3.0")]
POLICIES = {key: Policy(key, group, Decimal(score)) for key, group, score in ROWS}


def test_the_reference_example_on_every_laptop():
    left = score_without_each(POLICIES[key] for key in ("auto", "string", "program"))
    gains = {
        policy.key: company_score_reduction({Decimal("7.3"): 40}, shift(Decimal("7.3"), score, 40))
        for policy, score in left
    }
    assert {key: round(float(gain), 6) for key, gain in gains.items()} == {"auto": 2.3, "string": 0.1, "program": 0}


@given(st.frozensets(st.sampled_from(list(POLICIES.values()))))
def test_what_a_fix_leaves_is_what_a_recomputation_without_the_policy_gives(failed):
    assert dict(score_without_each(failed)) == {policy: tool_risk(failed - {policy}).score for policy in failed}


def shift(before, after, laptops):
    moved = Counter({after: laptops})
    moved[before] -= laptops
    return moved
