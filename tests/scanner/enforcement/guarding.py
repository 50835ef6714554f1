"""Takes a scratch laptop through a check-in at which one type of tool is kept to what is approved."""

from scanner.decisions import Approval, Guardrails, LaptopDecision
from scanner.enforcement.verification import verify_guardrails


def guard(laptop, tool_type, *sent, allow=(), home=None, root=None):
    """Return the guardrail's state in each client. `sent` are decisions and approvals, and `allow` names plugins."""
    approvals = tuple(each for each in sent if isinstance(each, Approval))
    allows = (LaptopDecision("agent_tool", identity, "allow", "") for identity in allow)
    decisions = (*(each for each in sent if each not in approvals), *allows)
    laptop.check_in(*decisions, home=home, root=root, guardrails=Guardrails((tool_type,), approvals))
    assert not laptop.applied.failures
    results = verify_guardrails(laptop.target, laptop.tools, laptop.decisions, enforcing=True)
    return {result.client: result.state for result in results}
