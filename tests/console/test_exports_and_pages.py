"""Each export beside the table that offers it: the same rows in the same order, under every filter, and its columns."""

import csv
import io
import re
from datetime import timedelta
from html import unescape
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

import pytest
from django.urls import resolve
from django.utils import timezone

from console.exports.lists import LISTS
from console.ui.urls import in_organisation
from rollups.totals.company import score_company
from tests.console.test_large_ids import path_of
from tests.support.filled_company import FAILED_POLICY, PACKAGE, fill, with_query
from tests.support.homes import FETCH, desktop, npx

LEVELS = {"Critical": "critical", "High": "high", "Medium": "medium", "Low": "low", "No score": "unscored"}
BY_LEVEL = {heading: f"laptops.{level}" for heading, level in LEVELS.items()}
PROGRESS = {
    heading: f"progress.{heading.lower().replace(' ', '_')}" for heading in ("Open", "Overdue", "Fixed", "Set aside")
}
POLICY = {
    "Severity": "level score",
    "Policy": "title id",
    "Kind": "~kind",
    "Risk group": "group",
    "Tools": "tool_count",
    "Laptops": "laptop_count",
}
TOOL = {"Risk": "level score", "Tool": "name ~identity", "Laptops": "laptop_count", "Decision": "decision"}
TOKEN = {"Token": "label prefix", "Made": "~created_at created_by", "Expires (UTC)": "~expires_at", "Status": "status"}
ROSTER = {"Listed as": "serial_number host_name", "Owner": "owner_name owner_email", "Group": "group_name"}
# By page and export: the columns behind each heading. The page words those with a `~` in its own way.
TABLES = {
    ("access_requests", "access-requests"): {
        "Tool and laptop": "name identity laptop_name",
        "Why they need it": "reason",
        "State": "~state",
    },
    ("alerts", "alert-destinations"): {"Destination": "name channel", "Status": "~status"},
    ("api_tokens", "tokens"): TOKEN | {"Role": "role", "Last used": "~last_used_at"},
    ("assessments", "assessments"): {
        "Agent and owner": "name owner",
        "Level": "level score",
        "Red flags": "~controls",
        "Saved": "~saved_at revision",
    },
    ("audit_log", "audit-events"): {"When (UTC)": "~at", "Who": "actor", "Action": "action", "On": "subject ~details"},
    ("blast_radii", "blast-radii"): {
        "Blast radius": "level score",
        "Agent": "name user",
        "Laptop": "laptop_name",
        "Combinations": "~combinations",
        "Sum": "total",
    },
    ("campaign", "campaigns/<int:pk>/groups"): PROGRESS | {"Group": "group_name"},
    ("campaign", "campaigns/<int:pk>/laptops"): {
        "State": "~state",
        "Laptop": "name group_name",
        "Owner": "owner_email ~email",
    },
    ("campaigns", "campaigns"): PROGRESS | {"About": "title author", "Due": "~due_on"},
    ("causes", "causes"): {
        "Severity": "level score",
        "Cause": "title path",
        "Comes from": "~origin ~origin_name",
        "Laptops": "laptop_count",
        "If fixed": "~score_reduction",
    },
    ("decisions", "decisions"): {
        "On": "tool_name identity",
        "Decision": "action reason author group_name laptop_name",
        "State": "~state",
    },
    ("deliveries", "alert-deliveries"): {"Message": "summary destination_name", "Outcome": "~state"},
    ("enforcement", "unenforced-blocks"): {"Tool": "name identity", "Can run on": "laptop_count"},
    ("enrolment", "tokens"): TOKEN | {"Laptops": "laptop_count group_name"},
    ("events", "events"): {"Position": "position", "Event": "kind subject"},
    ("exceptions", "exceptions"): {
        "Tool and policy": "tool_name policy_title advisory",
        "Reason": "reason author",
        "Ends": "~expires_at",
    },
    ("failed_policies", "failed-policies"): POLICY | {"If fixed": "~score_reduction"},
    ("feed", "feed"): {
        "When": "~at",
        "What": "~event",
        "On": "tool.name ~detail",
        "Risk now": "tool.level tool.score",
        "Laptops": "laptop_count",
    },
    ("groups", "risk/groups"): BY_LEVEL
    | {
        "Group": "name",
        "Risk": "level score",
        "Worst laptop": "worst_score",
        "Laptops": "laptops.total",
        "To block": "laptops.block_recommended",
        "Incomplete": "laptops.incomplete",
    },
    ("laptop", "changes"): {"When (UTC)": "~at", "What": "~action", "Tool": "name path"},
    ("laptop", "installations"): {
        "Risk": "level score",
        "Tool": "name ~identity",
        "Kind": "~kind",
        "Where": "path user",
        "Decision": "decision",
    },
    ("laptops", "laptops"): {
        "Risk": "level score",
        "Laptop": "name",
        "Owner or user": "owner_email",
        "Group": "group_name",
        "System": "os scanner_version",
        "Tools": "tool_count",
        "Last seen": "~last_seen_at",
    },
    ("members", "invitations"): {"Address": "email created_by", "Role": "role", "Status": "~delivery"},
    ("members", "members"): {"Member": "email", "Role": "role"},
    ("credential", "credentials/<int:pk>/copies"): {
        "Laptop": "laptop_name",
        "Tool": "tool_name",
        "File": "path line name",
        "Status": "~removed_at ~stale",
    },
    ("credentials", "credentials"): {
        "Name": "name",
        "Kind": "kind",
        "Status": "~status",
        "First seen": "~first_seen_at",
        "Laptops": "laptop_count",
    },
    ("origins", "origins"): {
        "Worst cause": "score",
        "Name": "name",
        "Kind": "kind",
        "Owner": "owner_name",
        "Causes above a remark": "cause_count",
        "Laptops": "laptop_count",
    },
    ("policies", "policies"): POLICY,
    ("retirements", "retirements"): {
        "When (UTC)": "~created_at",
        "Which": "description created_by",
        "Retired": "retired_count",
    },
    ("reviews", "tools"): TOOL | {"Why it is here": "~reasons", "Suggested": "suggestion.step"},
    ("roster", "roster/rows"): ROSTER | {"State": "~reporting", "Laptop": "~laptop"},
    ("roster_preview", "roster/imports/<int:pk>/rows"): ROSTER | {"Line": "line", "Outcome": "~outcome"},
    ("search", "exposures"): {
        "Person": "owner_email",
        "Laptop": "name group_name",
        "State": "state",
        "Versions and dates, in UTC": "versions labels",
        "Credentials to rotate": "credentials",
    },
    ("tool", "installations"): {
        "Risk": "level score",
        "Laptop": "laptop_name user",
        "Where": "path name",
    },
    ("tool_enforcement", "tools/<int:pk>/enforcement"): {
        "State": "~state",
        "Laptop": "name",
        "Decision": "action",
        "In each client": "~clients",
    },
    ("guardrail_laptops", "guardrails/<slug:name>/laptops"): {
        "State": "~state",
        "Laptop": "name",
        "In each client": "~clients",
    },
    ("unapproved", "guardrails/<slug:name>/unapproved"): {
        "Laptop": "laptop_name owner_email",
        "Tool": "name path",
        "When enforced": "~outcomes",
    },
    ("tools", "tools"): TOOL | {"Kind": "~kind", "By level": "~laptops_by_level.high"},
    ("trends", "risk/history"): BY_LEVEL
    | {
        "Day": "~day",
        "Score": "level score",
        "Laptops": "laptops.total",
        "Governed": "tools.governed tools.total",
        "Risky, governed": "tools.risky_governed tools.risky",
        "Enrolments": "marks.enrolments",
        "Retired or deleted": "marks.retirements",
        "Policy edits": "marks.policy_edits",
        "Exceptions": "marks.exceptions",
    },
}
# No page has a table of these.
ONLY_IN_THE_API = {"groups", "reviews"}
CONTROLS = {"Tick", "Actions", "Evidence"}
TOTALS = {"All", "Whole company"}
MOST_CHOICES_TRIED = 4
TYPED = {
    "q": ["acme-1", "mail", "re", "a"],
    "policy": [FAILED_POLICY, "acme-1"],
    "client": ["claude-code"],
    "tag": ["secrets"],
    "cwe": ["CWE-78"],
    "owasp": ["LLM03:2025", "LLM02:2025"],
    "actor": ["test"],
    "action": ["member.added", "warn"],
}


class Table(NamedTuple):
    link: str
    rows: list[dict[str, str]]
    next_page: str | None


@pytest.fixture
def ids(acme):
    """With a laptop that differs from the others, and a day long ago, so that filters have something to leave out."""
    ids = fill(acme, (1, 2))
    acme.report("odd", desktop(web=FETCH, post=npx(f"{PACKAGE}@1.0.0")))
    with acme.inside():
        score_company(timezone.now().date() - timedelta(days=60))
    return ids


def cells_in(row):
    cells = []
    for span, html in re.findall(r'<t[hd]\b(?:[^>]*colspan="(\d+)")?[^>]*>(.*?)</t[hd]>', row, re.DOTALL):
        cells += [" ".join(unescape(re.sub("<[^>]*>", " ", html)).split())] * int(span or 1)
    return cells


def tables_on(page):
    """Those that offer an export, by its name."""
    tables = {}
    for section in page.split("<section"):
        if link := re.search(r'href="([^"]*/exports/[^"]*\.csv[^"]*)"', section):
            name = resolve(urlsplit(link[1]).path).route.partition("exports/")[2].removesuffix(".csv")
            headings, *rows = map(cells_in, re.findall("<tr.*?</tr>", section, re.DOTALL) or [""])
            following = re.search(r'href="([^"#]*)[^"]*" rel="next"', section)
            cells = [dict(zip(headings, row, strict=True)) for row in rows if row[0] not in TOTALS and row != headings]
            tables[name] = Table(unescape(link[1]), cells, following and unescape(following[1]))
    return tables


def compare(browser, path, table, name, columns):
    shown, exported = [*table.rows], browser.get(table.link)
    while table.next_page:
        table = tables_on(browser.get(path + table.next_page).text)[name]
        shown += table.rows
    assert exported.status_code == 200
    lines = list(csv.DictReader(io.StringIO(exported.getvalue().decode("utf-8-sig"), newline="")))
    assert len(lines) == len(shown), table.link
    for row, line in zip(shown, lines, strict=True):
        assert row.keys() - CONTROLS == columns.keys()
        for heading, names in columns.items():
            for column in names.split():
                value = line[column.removeprefix("~")]
                assert column.startswith("~") or value.lower() in row[heading].lower(), column


def values_to_try(page, ids):
    """By each filter of the page, the values to try until one leaves some rows."""
    if "periods" in page.context:
        return [("days", [period.value]) for period in page.context["periods"]]
    typed = TYPED | dict.fromkeys(("since", "until"), (timezone.now().date(),))
    tries = []
    for name, field in page.context["listing"].form.fields.items() if "listing" in page.context else ():
        choices = [value for value, _ in getattr(field.widget, "choices", ()) if value]
        if name in ("ordering", "decision", "state"):
            tries += [(name, [each]) for each in choices if not each.startswith("-")]
        else:
            tries.append((name, typed.get(name) or choices[:MOST_CHOICES_TRIED] or [ids[name.removesuffix("_id")]]))
    return [*tries, ("level", ["no such level"])]


def test_no_export_is_left_out():
    assert {name for _, name in TABLES} == LISTS.keys() - ONLY_IN_THE_API


@pytest.mark.sqlite_is_enough
def test_every_export_holds_what_its_page_shows(acme, ids, subtests):
    browser, offered = acme.browser("admin"), set()
    for url in (url for url in in_organisation if url.name and not url.name.startswith("export")):
        path, _, query = with_query(f"/o/acme/{path_of(url, ids)}").partition("?")
        page = browser.get(f"{path}?{query}")
        tables = tables_on(page.text)
        offered |= {(url.name, name) for name in tables}
        for name, table in tables.items():
            with subtests.test(f"{url.name}: {name}"):
                compare(browser, path, table, name, TABLES[url.name, name])
        with acme.inside():
            tries = values_to_try(page, ids) if tables else ()
        for field, values in tries:
            pages = (browser.get(f"{path}?{query}&{urlencode({field: value})}") for value in values)
            for name, table in next(filter(None, (tables_on(each.text) for each in pages)), {}).items():
                with subtests.test(f"{url.name}: {name} by {field} {values}"):
                    compare(browser, path, table, name, TABLES[url.name, name])
    assert offered == TABLES.keys()
