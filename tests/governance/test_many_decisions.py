"""SQLite refuses an expression of more than 1,000 terms, so none may grow with the number of decisions or the like."""

from datetime import timedelta

import pytest
from django.utils import timezone

from governance.decisions import MAX_TOOLS
from governance.models import Decision, Hold
from inventory.digests import tool_digest
from inventory.models import Tool
from policies.models import FindingException, Policy
from tenants.models import Group
from tests.console.test_page_access import PAGES
from tests.support.company import call
from tests.support.filled_company import FAILED_POLICY, fill, with_query
from tests.support.homes import AUTO_APPROVED, desktop, npx

MANY = 5000
PAST_THE_LIMIT = 1100
LISTS = ("/tools", "/installations", "/laptops", "/decisions", "/reviews", "/failed-policies", "/policies")


def decide_by_prefix(company, action, prefixes):
    terms = {"kind": "mcp_server", "is_prefix": True, "action": action, "reason": "By scope"}
    with company.inside():
        Decision.objects.bulk_create(Decision(identity=prefix, **terms) for prefix in prefixes)


def add_groups_and_exceptions(company, tool_id):
    names = [f"group{number}" for number in range(PAST_THE_LIMIT)]
    with company.inside():
        tool, policy = Tool.objects.get(pk=tool_id), Policy.objects.get(key=FAILED_POLICY)
        groups = Group.objects.bulk_create(Group(name=name, key=name) for name in names)
        Hold.objects.bulk_create(Hold(group=group) for group in groups)
        named = {"kind": tool.kind, "identity": tool.identity, "tool_digest": tool.digest}
        Decision.objects.bulk_create(Decision(group=group, action="block", **named) for group in groups)
        terms = {"tool": tool, "policy": policy, "expires_at": timezone.now() + timedelta(days=1)}
        FindingException.objects.bulk_create(FindingException(advisory=name, **terms) for name in names)


@pytest.mark.sqlite_is_enough
def test_thousands_of_decisions_groups_and_exceptions_stop_neither_scoring_nor_any_page(acme):
    ids = fill(acme)
    for action in ("allow", "block"):
        decide_by_prefix(acme, action, (f"pkg:npm/{action}{number}-" for number in range(MANY)))
    add_groups_and_exceptions(acme, ids["tool"])
    names = ("allow4999-a", "block4999-a", "block5000-a")
    acme.report("new", AUTO_APPROVED | desktop(**{name: npx(name) for name in names}))

    assert [acme.tool(name)["decision"] for name in names] == ["allow", "block", None]
    assert "block4999-a" in acme.names("/tools?decision=block")
    assert "block5000-a" not in acme.names("/tools?decision=block")
    assert all(acme.rows(path) for path in LISTS)
    assert call("GET", "/laptop/decisions", acme.laptop_token("new")).status_code == 200
    for method, path, _, status in PAGES:
        if (method, status) == ("get", 200) and "{" not in path:
            assert acme.browser("admin").get(f"/o/acme/{with_query(path)}").status_code == 200, path
    for path in ("tools/{tool}", "laptops/{laptop}", "tools/{tool}/enforcement"):
        acme.page(path.format(**ids))


def test_the_largest_decision_in_bulk_can_be_previewed(acme):
    identities = [f"pkg:npm/tool{number}" for number in range(MAX_TOOLS)]
    acme.report("one", desktop(tool0=npx("tool0")))
    with acme.inside():
        seen = Tool.objects.get(name="tool0")
        Tool.objects.bulk_create(
            Tool(digest=tool_digest(seen.kind, each), kind=seen.kind, identity=each, first_seen_at=seen.first_seen_at)
            for each in identities[1:]
        )
        tools = list(Tool.objects.filter(identity__in=identities).values_list("pk", flat=True))
    body = {"tools": tools, "action": "block", "expires_at": "2999-01-01T00:00:00Z"}
    preview = acme.call("POST", "/decision-previews", body).json()
    assert (preview["tool_count"], preview["laptop_count"]) == (MAX_TOOLS, 1)
