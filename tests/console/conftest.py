import pytest

from governance.models import Review
from tests.support.assessments import SAVED_ASSISTANT
from tests.support.homes import AUTO_APPROVED
from tests.support.snapshots import built_once


@pytest.fixture
@built_once
def ids(acme):
    """One of each thing in acme, by the name that the access tables use for it."""
    acme.report("acme-laptop", AUTO_APPROVED)
    group = acme.call("POST", "/groups", {"name": "acme-group"}).json()["id"]
    acme.add_policy("acme-rule", "facts.elevated", title="acme's rule")
    tool = acme.tool("reports")["id"]
    acme.call("PUT", f"/tools/{tool}/capabilities", {"tools": [{"name": "acme-run_command"}]})
    exception = acme.except_finding("reports", "fl.mcp.program-is-shell")
    acme.decide("Claude Code", "allow")
    acme.settle()
    with acme.inside():
        review = Review.objects.get().pk
    return {
        "group": group,
        "review": review,
        "agent": acme.rows("/blast-radii")[0]["id"],
        "assessment": acme.call("POST", "/assessments", SAVED_ASSISTANT | {"name": "acme-assistant"}).json()["id"],
        "own_policy": "acme-rule",
        "exception": exception["id"],
        "configuration": acme.rows(f"/installations?tool={tool}")[0]["configuration"],
        "tool": tool,
        "laptop": acme.laptop("acme-laptop")["id"],
        "decision": acme.decide("reports", "warn")["id"],
        "request": acme.ask_for("reports", "acme-laptop"),
        "token": acme.call("POST", "/tokens", {"kind": "api", "label": "acme-token"}).json()["id"],
        "policy": "fl.mcp.shell-command-string",
    }
