import pytest

from tests.support.homes import ASKS_FIRST, AUTO_APPROVED, desktop, npx

STARTS_UNASKED = "fl.mcp.project-server-starts-unasked"


def fixes(company):
    return {fix["policy"]: fix["score"] for fix in company.tool("reports")["fixes"]}


def test_a_tool_says_what_each_fix_makes_of_its_score(acme):
    acme.report("one", AUTO_APPROVED)
    assert fixes(acme) == {STARTS_UNASKED: 5.0, "fl.mcp.shell-command-string": 7.2, "fl.mcp.program-is-shell": 7.3}
    tool = acme.tool("reports")
    assert [finding["score_if_fixed"] for finding in tool["arithmetic"]["findings"]] == [5.0, 7.2, 7.3]
    page = acme.page(f"tools/{tool['id']}")
    assert '7.3 to</span> <span class="risk medium">Medium <b>5.0</b>' in page
    assert "goes from 7.3 to 5.0" in page


def test_a_fix_leaves_a_tool_at_its_next_worst_installation(acme):
    acme.add_policy("asks", "facts.program_is_shell && !facts.starts_unasked", score=4)
    acme.report("one", AUTO_APPROVED)
    acme.report("two", ASKS_FIRST)
    assert fixes(acme)[STARTS_UNASKED] == 6.1


def test_failed_policies_rank_by_a_block_and_then_by_what_the_company_gains(acme):
    for key, fields in (
        ("rare", {"score": 9}),
        ("common", {"score": 5}),
        ("bad", {"score": 1, "recommends_block": True}),
    ):
        acme.add_policy(key, f'facts.package == "{key}"', group=key, **fields)
    acme.report("odd", desktop(a=npx("rare@1.0.0"), b=npx("bad@1.0.0")))
    for number in range(19):
        acme.report(f"usual-{number}", desktop(a=npx("common@1.0.0")))
    ranked = acme.rows("/failed-policies")
    assert [row["id"] for row in ranked] == ["bad", "common", "rare"]
    overview = acme.page()
    assert sorted(("bad", "common", "rare"), key=lambda key: overview.index(f"policies/{key}")) == [
        "bad",
        "common",
        "rare",
    ]

    def unrounded():
        risk = acme.settle()
        return risk["worst_laptop"]["score"] / 4 + risk["weighted_mean"] * 3 / 4

    before = unrounded()
    acme.call("PATCH", "/policies/common", {"enabled": False})
    assert before - unrounded() == pytest.approx(ranked[1]["score_reduction"], abs=0.001)
