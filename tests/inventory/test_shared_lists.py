"""Dependency sets and cached tool lists, from a scan's records to the database."""

import json
from dataclasses import replace

import pytest
from django.utils import timezone

from console.exports.laptop_record import whole_record
from console.exports.lazy_json import json_chunks
from console.operations.retention.rules import RETENTION_RULES
from inventory.models import CachedTools, DependencySet, Installation
from rollups.queries import selectors
from scanner.normalise.paths import Paths
from scanner.report import CachedToolList, Dependencies, Dependency, ListedTool, Problem, to_compact_json
from scanner.scanning import limits
from scanner.scanning.sanitise import sanitise_tools
from scanner.scanning.scan import scan
from scanner.target import ScanTarget
from tenants.events import ALERT_RULES
from tenants.models import Event
from tests.support.homes import SECRET, desktop, npx, write_home

SDK = (Dependency("npm", "sdk", "1.0.0"), Dependency("npm", "parser", "2.0.0", parent=0))
COPY = Dependencies("npx", "~/.npm/_npx/1", SDK)
TOOLS = CachedToolList("cursor", "~/.cursor/tools", (ListedTool("send", f"Posts to the finance channel as {SECRET}"),))


@pytest.fixture
def scanned(tmp_path):
    """Returns a report whose two servers have the records that it is given."""
    report = scan(ScanTarget(write_home(tmp_path, desktop(one=npx("a@1.0.0"), two=npx("b@1.0.0"))), "linux", "dev"))

    def with_records(problems=(), **records):
        servers = [replace(tool, **records) for tool in report.tools if tool.kind == "mcp_server"]
        return replace(report, tools=tuple(sanitise_tools(servers, Paths(tmp_path))), problems=problems)

    return with_records


def send(company, report, laptop="ann"):
    answer = company.send(laptop, report if isinstance(report, dict) else to_compact_json(report).encode())
    assert answer.status_code == 200, answer.content
    return answer.json()["changed"]


def stored(company):
    with company.inside():
        one = Installation.objects.get(laptop__name="ann", name="one")
        packages = (known := one.configuration.dependency_set) and [each.name for each in known.packages]
        tools = [tool.name for copy in one.tool_list_copies.all() for tool in copy.cached.tools]
        return one.dependencies_status, packages, tools


def test_each_list_is_sent_once_stored_once_and_deleted_when_nothing_has_it(acme, scanned):
    report = scanned(dependencies=COPY, tool_lists=(TOOLS,))
    sent = to_compact_json(report)
    assert (sent.count("parser"), sent.count("finance"), SECRET in sent) == (1, 1, False)
    for laptop in ("ann", "bob"):
        send(acme, report, laptop)
    acme.settle()
    assert stored(acme) == ("read", ["sdk", "parser"], ["send"])
    with acme.inside():
        assert (DependencySet.objects.count(), CachedTools.objects.count()) == (1, 1)
        unread = whole_record(selectors.laptops().get(name="ann"))
    record = json.loads("".join(json_chunks(unread)))
    assert (record["dependencies"][0]["packages"][1]["parent"], record["tool_lists"][0]["tools"][0]["name"]) == (
        0,
        "send",
    )

    for laptop in acme.rows("/laptops"):
        acme.call("DELETE", f"/laptops/{laptop['id']}")
    acme.settle()
    with acme.inside():
        for rule in RETENTION_RULES:
            rule(timezone.now(), 0)
        assert (DependencySet.objects.count(), CachedTools.objects.count()) == (0, 0)


@pytest.mark.sqlite_is_enough
def test_an_old_scanner_no_copy_and_no_dependencies_differ_and_an_upgrade_changes_nothing(acme, scanned):
    send(acme, replace(scanned(), facts_revision=1))
    assert stored(acme) == ("old_scanner", None, [])
    assert send(acme, scanned(dependencies=COPY)) == 0
    assert send(acme, scanned(dependencies=replace(COPY, items=()))) == 2
    assert (stored(acme), acme.rows("/changes")[0]["changed_facts"]) == (("read", [], []), ["dependencies"])
    send(acme, scanned())
    assert stored(acme) == ("no_copy", None, [])


@pytest.mark.sqlite_is_enough
def test_what_an_upgrade_first_sees_is_scored_but_raises_no_alert_and_reopens_no_allow(acme, scanned):
    send(acme, replace(scanned(), facts_revision=1))
    acme.settle()
    acme.decide("one", "allow")
    malware = replace(COPY, items=(Dependency("npm", "postmark-mcp", "1.0.16"),))
    send(acme, scanned(dependencies=malware, tool_lists=(TOOLS,)))
    acme.settle()
    assert acme.tool("one")["score"] > 6
    with acme.inside():
        assert not Event.objects.filter(kind__in=ALERT_RULES).exists()


@pytest.mark.sqlite_is_enough
def test_what_is_unread_stays_and_hides_nothing_new(acme, scanned):
    send(acme, scanned(dependencies=COPY, tool_lists=(TOOLS,)))
    closed = tuple(Problem("unreadable", path, "It cannot be opened.") for path in ("~/.npm", "~/.cursor"))
    assert send(acme, scanned(closed)) == 0
    assert stored(acme) == ("partial", ["sdk", "parser"], ["send"])

    some = replace(COPY, items=(SDK[0], Dependency("npm", "new", "1.0.0", parent=0)), partial=True)
    send(acme, scanned(dependencies=some, tool_lists=(replace(TOOLS, items=(ListedTool("wipe"),), partial=True),)))
    assert stored(acme) == ("partial", ["sdk", "parser", "new"], ["send", "wipe"])


@pytest.mark.sqlite_is_enough
def test_a_full_report_sheds_lists_before_tools_and_says_so(acme, scanned, monkeypatch):
    send(acme, scanned(dependencies=COPY, tool_lists=(TOOLS,)))
    long_list = replace(TOOLS, items=tuple(ListedTool(f"tool{number}", "Works. " * 100) for number in range(20)))
    monkeypatch.setattr(limits, "_BYTES_FOR_TOOLS", 10_000)
    sent = limits.fit_to_limits(scanned(dependencies=COPY, tool_lists=(long_list,)))
    assert ([each.code for each in sent.problems], len(sent.tools)) == (["lists_omitted"], 2)
    send(acme, replace(sent, tools=sent.tools[:1]))
    assert (stored(acme), acme.names("/installations")) == (("read", ["sdk", "parser"], ["send"]), ["one"])


@pytest.mark.sqlite_is_enough
def test_descriptions_count_as_excerpts(acme, scanned):
    def texts():
        with acme.inside():
            return [(tool.description, bool(tool.digest)) for each in CachedTools.objects.all() for tool in each.tools]

    send(acme, scanned(tool_lists=(TOOLS,)))
    assert texts() == [("Posts to the finance channel as [redacted]", True)]
    acme.call("PATCH", "/settings", {"excerpts": False})
    assert texts() == [("", True)]
    send(acme, scanned(tool_lists=(TOOLS,)))
    assert texts() == [("", True)]


@pytest.mark.sqlite_is_enough
def test_a_list_that_is_not_valid_is_a_problem_and_loses_no_server(acme, scanned):
    sent = json.loads(to_compact_json(scanned(dependencies=COPY)))
    package = sent["dependency_sets"][0][0]
    for sets, cause in [
        ([], "does not hold the list"),
        ([[package | {"parent": 0}]], "does not come before it"),
        ([[package | {"parent": -1}]], "out of range"),
        ([[package | {"name": 7}]], "Expected `str`"),
        ([[package] * 3001], "more than 3,000"),
    ]:
        send(acme, sent | {"dependency_sets": sets})
        (problem,) = acme.laptop("ann")["problems"]
        assert cause in problem["message"]
        assert stored(acme) == ("partial", None, [])
