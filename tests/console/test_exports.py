import csv
import io
import re
from datetime import timedelta
from html import unescape
from unittest.mock import patch

import pytest
from django.utils import timezone
from django_scopes import get_scope
from hypothesis import given
from hypothesis import strategies as st

from alerts.tasks import sweep as alerts_sweep
from campaigns.tasks import sweep
from console.api.tools import ToolSerializer
from console.exports import csv_files
from console.exports.csv_files import INCOMPLETE, cell
from console.exports.lists import LISTS
from console.ui import listing
from inventory.models import Tool
from rollups.models import ToolRisk
from rollups.totals.company import score_company
from tenants.models import AuditEvent
from tests.support.assessments import SAVED_ASSISTANT
from tests.support.company import call
from tests.support.homes import ENCODED_SERVER, SECRET, desktop, npx


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(csv_files, "BATCH_SIZE", 2)


def rows_of(chunks):
    return list(csv.DictReader(io.StringIO(b"".join(chunks).decode("utf-8-sig"), newline="")))


def export(company, name, query=""):
    answer = company.call("GET", f"/exports/{name}.csv?{query}")
    assert answer.status_code == 200, answer.content
    return rows_of(answer.streaming_content)


def test_every_list_of_the_api_has_an_export_with_the_same_filters():
    schema = call("GET", "/schema").json()
    reads = {path.removeprefix("/api/v1/"): each["get"] for path, each in schema["paths"].items() if "get" in each}

    def is_list(read):
        answer = read["responses"].get("200", {}).get("content", {}).get("application/json", {}).get("schema", {})
        component = schema["components"]["schemas"].get(answer.get("$ref", "").rpartition("/")[2], {})
        return "results" in component.get("properties", {})

    def filters(read):
        return [each for each in read.get("parameters", []) if each["name"] not in ("page", "page_size", "after")]

    lists = {path: filters(read) for path, read in reads.items() if is_list(read)}
    files = {path: read for path, read in reads.items() if path.endswith(".csv")}
    exports = {path.removeprefix("exports/").removesuffix(".csv"): filters(read) for path, read in files.items()}
    assert "tools" in lists
    # The feed is read by a cursor, so only its export can be turned round, as its page is.
    assert [each["name"] for each in exports.pop("events")] == ["ordering"]
    del lists["events"]
    assert exports == lists, "Add the list to console/exports/lists.py"
    assert all(list(read["responses"]["200"]["content"]) == ["text/csv"] for read in files.values())


def test_each_export_holds_its_list_for_those_who_may_read_that(acme, subtests, monkeypatch):
    monkeypatch.setattr(csv_files, "BATCH_SIZE", 40)
    files = desktop(mail=npx("mailer", env={"GITHUB_TOKEN": SECRET}), odd=ENCODED_SERVER)
    for laptop in ("ann", "bob"):
        acme.report(laptop, files, fingerprint_key=acme.fingerprint_key(laptop))
    acme.decide("mail", "block")
    acme.except_finding("odd", "fl.mcp.encoded-command")
    acme.ask_for("mail", "ann")
    acme.call("POST", "/groups", {"name": "Sales"})
    acme.call("POST", "/assessments", SAVED_ASSISTANT)
    terms = {"policy": "fl.mcp.floating-version", "due_on": str(timezone.now().date())}
    ids = {"tools": acme.tool("mail")["id"], "campaigns": acme.call("POST", "/campaigns", terms).json()["id"]}
    sweep()
    alerts_sweep()
    ids["roster"] = acme.call("POST", "/roster/imports", b"Host name,Email\nann,ann@acme.test\n").json()["id"]
    ids["credentials"] = acme.rows("/credentials")[0]["id"]
    viewer = acme.token(role="viewer")
    admins_browser, viewers_browser = acme.browser("admin"), acme.browser("viewer")

    for pattern in LISTS:
        with subtests.test(pattern):
            name = pattern.replace("<int:pk>", str(ids.get(pattern.partition("/")[0])))
            name = name.replace("<slug:name>", "mcp_server")
            query = "q=mailer" if name == "exposures" else ""
            listed, exported = acme.rows(f"/{name}?page_size=500&{query}"), export(acme, name, query)
            assert len(exported) == len(listed)
            for row, line in zip(listed, exported, strict=True):
                assert {column.partition(".")[0] for column in line} == row.keys()
                assert line == {column: cell(row, tuple(column.split("."))) for column in line}
            assert rows_of(admins_browser.get(f"/o/acme/exports/{name}.csv?{query}").streaming_content) == exported

            allowed = call("GET", f"/{name}", viewer).status_code
            assert call("GET", f"/exports/{name}.csv", viewer).status_code == allowed
            assert viewers_browser.get(f"/o/acme/exports/{name}.csv").status_code == allowed


def test_a_file_opens_in_a_spreadsheet_and_stays_in_its_organisation(acme, rival):
    acme.report("ann", desktop(**{"=1+1": npx("sum"), 'café, "noir"': npx("coffee")}))
    answer = call("GET", "/exports/tools.csv?kind=mcp_server&ordering=name", acme.token(), HTTP_ACCEPT="text/csv")
    assert re.fullmatch(r'attachment; filename="tools-[\d-]+\.csv"', answer["Content-Disposition"])
    content = b"".join(answer.streaming_content)
    assert content.startswith(b"\xef\xbb\xbfid,kind,name,")
    assert {row["name"] for row in rows_of([content])} == {"'=1+1", 'café, "noir"'}
    assert export(rival, "tools") == []
    assert rival.browser("admin").get("/o/acme/exports/tools.csv").status_code == 404
    assert call("GET", "/exports/tools.csv").status_code == 401
    assert acme.call("POST", "/exports/groups.csv", {"name": "Sales"}).status_code == 405


def test_a_filter_that_does_not_fit_is_refused(acme, subtests):
    for query in ("level=severe", "levle=high", "q=%00", "ordering=secret", "%00=1"):
        with subtests.test(query):
            assert acme.call("GET", f"/exports/tools.csv?{query}").json()["error"]["code"] == "invalid"
            answer = acme.browser("viewer").get(f"/o/acme/exports/tools.csv?{query}")
            assert (answer.status_code, "Nothing was exported" in answer.text) == (400, True)
    assert acme.call("GET", f"/exports/tools/{10**30}/enforcement.csv").status_code == 404


def test_rows_that_change_places_meanwhile_are_neither_lost_nor_doubled(acme):
    acme.report("ann", desktop(**{name: npx(name) for name in "abcdef"}))
    before = [str(row["id"]) for row in acme.rows("/tools")]
    chunks = []
    for chunk in acme.call("GET", "/exports/tools.csv").streaming_content:
        chunks.append(chunk)
        assert "organisation" not in get_scope()
        with acme.inside():
            ToolRisk.objects.filter(tool=before[0]).update(score=0.1)
            ToolRisk.objects.filter(tool=before[-1]).update(score=9.9)
            Tool.objects.filter(pk=before[-1]).update(name="renamed")
    assert [row["id"] for row in rows_of(chunks)] == before
    assert rows_of(chunks)[-1]["name"] == "renamed"


def test_a_failure_midway_ends_the_file_with_a_warning_and_breaks_the_transfer(acme):
    acme.report("ann", desktop(**{name: npx(name) for name in "abc"}))
    stream, chunks = acme.call("GET", "/exports/tools.csv").streaming_content, []
    with patch.object(ToolSerializer, "to_representation", side_effect=OSError), pytest.raises(OSError):  # noqa: PT011
        chunks.extend(stream)
    assert [row["id"] for row in rows_of(chunks)][2:] == [INCOMPLETE]


def test_values_become_cells(subtests):
    for value, expected in [
        *[(-5, "-5"), (7.3, "7.3"), ("-0.50", "-0.50"), (None, ""), (False, "false"), (0, "0")],
        *[("-1+1", "'-1+1"), ("@scope/x", "'@scope/x"), (" +1", "' +1"), ("\uff1d1", "'\uff1d1"), ("a-b", "a-b")],
        *[("a;=1", "a;'=1"), ("a\r\n=1", "a\n'=1"), ("\t=1", "\\u0009=1"), ("\ud800\u202e", "\\ud800\\u202e")],
        *[(["=a", "b"], "'=a, b"), ({"é": [1]}, '{"é": [1]}'), ("😀" * 20_000, "😀" * 16_000 + "… [cut]")],
    ]:
        with subtests.test(ascii(value)[:20]):
            assert cell({"value": value}, ("value",)) == expected


@given(st.text("=+-@;,\"' \t\r\na"))
def test_no_cell_begins_a_formula_whichever_the_separator(text):
    file = io.StringIO()
    csv.writer(file).writerow(["1", cell({"text": text}, ("text",))])
    for separator in ",;\t":
        for row in csv.reader(io.StringIO(file.getvalue(), newline=""), delimiter=separator):
            assert not any(each.lstrip().startswith(("=", "+", "-", "@")) for each in row)


def test_list_pages_link_to_their_export_with_their_filters(acme):
    acme.report("ann", desktop(mail=npx("mailer")))
    acme.report("bob", desktop(odd=ENCODED_SERVER))
    acme.call("POST", "/groups", {"name": "Sales"})
    acme.decide("mail", "block")
    tool = acme.tool("mail")["id"]

    def link(page):
        return unescape(re.search(r'href="/o/acme/exports/([^"]+)">Export CSV', acme.page(page))[1])

    assert link("tools?q=mail&level=&page=1&ordering=-name") == "tools.csv?q=mail&ordering=-name"
    assert (link("policies"), link("failed-policies")) == ("policies.csv", "failed-policies.csv")
    assert link("reviews?kind=mcp_server") == "tools.csv?decision=findings&kind=mcp_server"
    assert link("tools?level=severe&kind=agent") == "tools.csv?kind=agent"
    assert link("groups") == "risk/groups.csv"
    assert link("audit-log") == "audit-events.csv"
    assert link(f"tools/{tool}/enforcement?action=block") == f"tools/{tool}/enforcement.csv?action=block"


def test_the_history_is_whole_unless_a_period_is_asked_for(acme):
    acme.report("ann", desktop(mail=npx("mailer")))
    with acme.inside():
        score_company(timezone.now().date() - timedelta(days=380))
    assert [len(export(acme, "risk/history", query)) for query in ("", "days=365")] == [2, 1]
    assert acme.call("GET", "/exports/risk/history.csv?days=5").status_code == 400


def test_counting_stops_and_paging_goes_on(acme, monkeypatch):
    monkeypatch.setattr(listing, "MOST_COUNTED", 100)
    acme.browser("admin")
    with acme.inside():
        AuditEvent.objects.bulk_create(AuditEvent(actor="filler", action="a", subject="s") for _ in range(210))

    def footer(page):
        text = acme.page(f"audit-log?q=filler&page={page}")
        return *re.search(r"(\d+)\u2013\d+ of ([\d+]+)", text).groups(), 'rel="next"' in text

    assert footer(1) == footer("junk") == footer(-1) == ("1", "100+", True)
    assert footer(2) == ("51", "100+", True)
    assert footer(4) == ("151", "200+", True)
    assert footer(5) == footer(10**30) == ("201", "210", False)
