"""Every page and every route that reads, in one organisation: first with few rows, then with more."""

import re
from collections import Counter

from django.db import connection
from django.test.utils import CaptureQueriesContext

from console.api.urls import urlpatterns
from console.ui.urls import in_organisation
from tests.support.filled_company import fill, with_query

# What a route's id names, by the word before it.
THINGS = {
    "tools": "tool",
    "laptops": "laptop",
    "causes": "cause",
    "origins": "origin",
    "credentials": "credential",
    "groups": "group",
    "blast-radii": "agent",
    "assessments": "assessment",
    "policies": "own_policy",
    "except": "policy",
    "configurations": "configuration",
    "decisions": "decision",
    "exceptions": "exception",
    "reviews": "review",
    "tool-list-changes": "tool_list_change",
    "guardrails": "guardrail",
    "access-requests": "request",
    "tokens": "token",
    "imports": "upload",
    "campaigns": "campaign",
    "members": "member",
    "invitations": "invitation",
    "alert-destinations": "destination",
    "alert-deliveries": "delivery",
}
# Fewer than a full page has rows, since a list that is full both times cannot show growth.
MOST_QUERIES = 49


def queries_of(read, pattern, ids):
    path = re.sub(r"([\w-]+)/<.*?>", lambda found: f"{found[1]}/{ids[THINGS[found[1]]]}", pattern)
    with CaptureQueriesContext(connection) as captured:
        answer = read(with_query(path))
        content = answer.getvalue()
    assert answer.status_code in (200, 302, 405), (path, content)
    # A token notes its use once a minute, whatever it asks for.
    asked = [query["sql"] for query in captured if not query["sql"].startswith('UPDATE "tenants_token"')]
    assert not [sql for sql in asked if sql.startswith(("INSERT", "UPDATE", "DELETE"))], "It would fail on a full disk"
    rows = len(answer.json()["results"]) if content.startswith(b'{"results":') else None
    return Counter(re.sub(r"\d+|'.*?'", "?", sql)[:300] for sql in asked), rows


def test_no_list_makes_more_queries_for_more_rows(acme, subtests):
    browser = acme.browser("admin")
    api = [url for url in urlpatterns if getattr(url.callback.cls, "token_kind", None) == "api"]
    readers = [
        ("API", lambda path: acme.call("GET", f"/{path}"), api),
        # A page's exports are the API's views.
        ("page", lambda path: browser.get(f"/o/acme/{path}"), [url for url in in_organisation if url.name]),
    ]

    def measure(ids):
        return {
            f"{side} /{url.pattern}": queries_of(read, str(url.pattern), ids)
            for side, read, urls in readers
            for url in urls
        }

    few, more = measure(fill(acme, [1])), measure(fill(acme, [2, 3, 4]))
    for route, (queries, rows) in more.items():
        with subtests.test(route):
            earlier_queries, earlier_rows = few[route]
            assert rows is None or rows > min(earlier_rows, MOST_QUERIES), "Give it rows in filled_company.py"
            assert queries.total() <= min(earlier_queries.total(), MOST_QUERIES), queries - earlier_queries
