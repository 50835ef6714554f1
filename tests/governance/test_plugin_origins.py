"""A laptop is told where an approved plugin came from when it was reviewed, and no origin that came later."""

from tests.governance.test_guardrails import enforce, poll
from tests.scanner.enforcement.test_approved_plugins import REVIEW, github, in_claude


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
