"""What keeps a laptop with very many tools from filling the server's memory. `benchmarks.memory` measures that."""

import json
import re
from collections import Counter
from html import unescape

import pytest
from django.db import connection
from django.db.models.signals import post_init
from django.test import Client
from django.test.utils import CaptureQueriesContext

from console.exports.lazy_json import LazyList, json_chunks
from inventory.models import Tool
from rollups.models import Cause
from rollups.tasks import sweep
from tests.support.company import call
from tests.support.filled_company import fill
from tests.support.heavy_laptop import enforcement_report_for, heavy_report, reads, restrict_everything
from tests.support.homes import desktop, npx

TOOLS, PROBLEMS = 600, 60


def make_heavy(company, name, tools):
    """Returns the link to its employee's page."""
    token = company.laptop_token(name)
    report = heavy_report(company.new_folder(), tools=tools, problems=PROBLEMS, mix="even")
    assert company.send(name, report).status_code == 200
    restrict_everything(company)
    finish_all_work(company)
    orders = call("GET", "/laptop/decisions", token).json()
    assert call("POST", "/laptop/enforcement", token, enforcement_report_for(orders)).status_code == 200
    finish_all_work(company)
    return orders["link"]


def finish_all_work(company):
    """A stage gives way after some seconds, so on a slow machine one sweep is too few."""
    for _ in range(50):
        if not company.get("/risk")["pending"]:
            break
        sweep()
    company.settle()


def observe(read):
    """Its content, the statements that it made, and how many instances of each model."""
    instances = Counter()

    def count(sender, **_):
        instances[sender.__name__] += 1

    post_init.connect(count)
    with CaptureQueriesContext(connection) as queries:
        content = read().getvalue().decode(errors="replace")
    post_init.disconnect(count)
    return content, [each["sql"] for each in queries], instances


def repeats_a_large_field(sql):
    """Selects one for what may be many rows. `get` is told by its limit."""
    columns = sql.partition(" FROM ")[0]
    return bool(re.search(r'\."(problems|left_out)"(,| AS|$)', columns)) and not re.search(
        r"LIMIT (1|21)( FOR .*)?$", sql
    )


@pytest.mark.sqlite_is_enough
def test_no_address_repeats_a_large_field_and_no_page_holds_the_whole_laptop(acme, subtests):
    ids = fill(acme)
    link = make_heavy(acme, "acme-1", TOOLS)
    (ids["agent"],) = [each["id"] for each in acme.rows("/blast-radii") if each["name"] == "Claude Code"]
    for path, read in reads(acme, ids, link):
        with subtests.test(path):
            content, statements, instances = observe(read)
            assert not list(filter(repeats_a_large_field, statements)), "Defer `unread_fields`"
            if content.lstrip().startswith("<"):
                assert len(set(re.findall(r"work/project-\d+", content))) < PROBLEMS / 2
                assert len(set(re.findall(r"service-n\d+-\d", content))) < TOOLS / 4, "A third are servers"
                # A graph reads each server in passing, and an assessment's page makes two graphs.
                assert max(instances[name] for name in ("Installation", "Change", "EnforcementResult")) < TOOLS * 2 / 3


def pages_of(link, parameter):
    """Follows one list's own Next."""
    query = "?"
    while query:
        page = unescape(Client().get(link + query).text)
        yield page
        following = re.findall(r'href="(\?[^"#]*)#?[^"]*" rel="next"', page)
        number = int(re.search(r"\d*$", query)[0] or 1) + 1
        query = next((each for each in following if each == f"?{parameter}={number}"), None)


def test_the_employee_can_page_through_all_of_it_and_download_it(acme):
    link = make_heavy(acme, "ann", 90)
    record = json.loads(Client().get(f"{link}/record.json").getvalue())
    assert (len(record["installations"]), len(record["laptop"]["problems"])) == (90, PROBLEMS)
    with acme.inside():
        causes = Cause.objects.count()
    lists = {"own": r'id="findings".*?</section>', "shared": r'id="shared".*?id="restrictions"'}
    lists["remarks"] = r'id="remarks".*?id="record"'
    pages = [re.search(part, page, re.DOTALL) for name, part in lists.items() for page in pages_of(link, name)]
    assert len({each for page in pages if page for each in re.findall(r'id="cause-\d+"', page[0])}) == causes > 20

    for parameter, section, row, count in [
        ("restrictions", r'id="restrictions".*?</section>', "Ask for access", len(record["enforcement"]["proofs"])),
        ("problems", r'id="not-read".*?</section>', "work/project-", PROBLEMS),
        ("page", r'id="tools".*?</section>', "<details", 90),
        ("proofs", r'id="proofs".*?</section>', "By a deny rule", len(record["enforcement"]["proofs"])),
    ]:
        rows = [re.search(section, page, re.DOTALL)[0].count(row) for page in pages_of(link, parameter)]
        assert (sum(rows), len(rows) > 1) == (count, True), parameter

    assert Client().get(link, {"q": "SERVICE-n3-1"}).text.count("Ask for access") == 1
    assert "No tool of that name is blocked" in " ".join(Client().get(link, {"q": "absent"}).text.split())


def test_the_api_cuts_a_radius_lists_and_says_so_but_counts_all(acme, monkeypatch):
    acme.report("ann", desktop(**{name: npx(name) for name in "abcde"}))
    path = f"/blast-radii/{acme.rows('/blast-radii')[0]['id']}"
    whole = acme.get(path)
    monkeypatch.setattr("console.api.reach.MAX_LISTED", 2)
    cut = acme.get(path)
    assert (whole["cut_short"], len(whole["worst"]["systems"])) == (False, 5)
    assert (cut["cut_short"], cut["worst"]["systems"]) == (True, whole["worst"]["systems"][:2])
    assert max(len(each["sources"]) for each in cut["worst"]["contributors"] + cut["worst"]["dimensions"]) == 2
    assert (cut["worst"]["total"], cut["worst"]["contributors"][0]["reason"]) == (whole["total"], "5 servers")


def test_a_lazy_list_is_read_a_batch_at_a_time(acme):
    acme.report("ann", desktop(**{name: npx(name) for name in "abcde"}))
    read = []
    with acme.inside():
        servers = Tool.objects.filter(kind="mcp_server").order_by("-name")
        names = LazyList(servers, lambda tool: read.append(tool.name) or {"name": f"{tool.name}\n"}, batch_size=2)
        document = {"within": {"names": names, "none": LazyList(servers.none(), vars)}, "plain": [{"é": None}]}
    assert (next(names.stream()), read) == ({"name": "e\n"}, ["e", "d"])
    within = {"names": [{"name": f"{name}\n"} for name in "edcba"], "none": []}
    assert json.loads("".join(json_chunks(document))) == {"within": within, "plain": [{"é": None}]}
