"""A laptop is told where an approved plugin came from when it was reviewed, and no origin that came later."""

from tests.governance.test_guardrails import approvals, decide, enforce, poll
from tests.scanner.enforcement.test_approved_plugins import REVIEW, github, in_claude
from tests.support.company import call


def test_a_borrowed_name_is_no_origin_until_the_plugin_is_allowed_again(acme):
    def origins():
        return {each["identity"]: each["origins"] for each in poll(acme)["guardrails"]["approvals"]}

    acme.report("ann", in_claude(github("acme/tools")))
    acme.decide("review", "allow")
    enforce(acme, "plugin")
    acme.report("eve", in_claude(github("eve/tools")))
    assert origins() == {REVIEW: ["github.com/acme/tools"]}

    acme.decide("review", "allow")
    assert origins() == {REVIEW: ["github.com/acme/tools", "github.com/eve/tools"]}


def test_an_origin_reaches_laptops_once_it_is_confirmed_and_only_within_its_allows_scope(acme):
    acme.report("ann", in_claude(github("acme/tools")))
    acme.decide("review", "allow")
    enforce(acme, "plugin")
    acme.report("eve", in_claude(github("eve/tools")))
    decide(acme, REVIEW, kind="agent_tool", laptop=acme.id_of("/laptops", "eve"))
    before = poll(acme)
    assert before["guardrails"]["approvals"][0]["origins"] == ["github.com/acme/tools"]

    [review] = acme.rows("/reviews")
    seen = [each["id"] for each in review["difference"]]
    acme.call("POST", f"/reviews/{review['id']}/confirm", {"seen": seen, "reason": "Her fork"})
    after = call("GET", f"/laptop/decisions?since={before['revision']}", acme.laptop_token("ann"))
    assert after.status_code == 200
    assert after.json()["guardrails"]["approvals"][0]["origins"] == ["github.com/acme/tools", "github.com/eve/tools"]


def test_an_allowed_pack_approves_a_plugin_only_if_it_is_one(acme):
    lock = {"version": 3, "skills": {"notes": {"source": "acme/skills", "sourceType": "github"}}}
    skills = {".agents/skills/notes/SKILL.md": "---\nname: notes\n---\nTake notes.", ".agents/.skill-lock.json": lock}
    acme.report("ann", in_claude(github("acme/tools")) | skills)
    packs = acme.rows("/origins")
    assert len(packs) == 2
    for pack in packs:
        acme.call("POST", "/decisions", {"origin_id": pack["id"], "action": "allow", "reason": "Ours"})
    enforce(acme, "plugin")
    assert approvals(acme) == {REVIEW}
