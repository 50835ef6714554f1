from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from inventory import ingest
from inventory.models import Laptop
from scanner.report import MAX_REPORT_BYTES, MAX_REPORT_VALUES, MAX_TOOLS
from tests.support.homes import ASKS_FIRST, desktop, npx

EMPTY = {"version": 1, "tools": [], "problems": []}


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        pytest.param(b"", 400, "not JSON", id="empty"),
        pytest.param(b'{"version": 1, "tools": [', 400, "not JSON", id="cut short"),
        pytest.param(b'{"version": "\xff"}', 400, "not JSON", id="not text"),
        pytest.param(b"[" * 100_000, 413, "nested too deeply", id="deep"),
        pytest.param([], 400, "JSON object", id="a list"),
        pytest.param({}, 400, "`version`", id="no version"),
        pytest.param(EMPTY | {"version": 2}, 400, "upgrade this server", id="newer"),
        pytest.param({"version": 1, "problems": []}, 400, "`tools`", id="no tools"),
        pytest.param(EMPTY | {"tools": {}}, 400, "$.tools", id="wrong type"),
        pytest.param(EMPTY | {"tools": [{}] * (MAX_TOOLS + 1)}, 413, "the limit is 20,000", id="too many"),
        pytest.param(EMPTY | {"padding": "x" * MAX_REPORT_BYTES}, 413, "25,165,824 bytes", id="too large"),
        pytest.param(EMPTY | {"padding": [[]] * MAX_REPORT_VALUES}, 413, "1,200,000 values", id="too dense"),
    ],
)
def test_a_bad_report_is_refused_with_its_cause_and_changes_nothing(acme, body, status, cause):
    acme.report("one", ASKS_FIRST)
    before = acme.laptop("one"), acme.rows("/installations")
    answer = acme.send("one", body)
    assert answer.status_code == status
    assert cause in answer.json()["error"]["message"]
    assert (acme.laptop("one"), acme.rows("/installations"), acme.get("/risk")["pending"]) == (*before, 0)


def test_a_report_past_a_limit_is_refused_by_its_name_and_changes_nothing(acme, monkeypatch):
    report = acme.scan(desktop(notes=npx("notes-mcp")))
    deep = []
    for _ in range(31):
        deep = [deep, 1]
    assert acme.send("one", report | {"extra": deep}).status_code == 200
    monkeypatch.setattr(ingest, "MAX_NEW_CONFIGURATIONS_A_DAY", 3)
    more = acme.scan(desktop(a=npx("a-mcp"), b=npx("b-mcp")))
    refusals = [
        (report | {"extra": [deep]}, 413, "32 levels"),
        (report | {"tools": [{}] * 20_001}, 413, "the limit is 20,000"),
        (more, 429, "at most 3 new configurations a day"),
    ]
    for body, status, words in refusals:
        answer = acme.send("one", body)
        assert (answer.status_code, words in answer.json()["error"]["message"]) == (status, True)
    assert 0 < int(answer["Retry-After"]) <= 24 * 3600
    acme.settle()
    assert sorted(acme.names("/tools")) == ["Claude Desktop", "notes"]
    with acme.inside():
        Laptop.objects.update(novelty_day=date(2020, 1, 1))
    assert acme.send("one", more).status_code == 200


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"kind": "hologram"}, "hologram"),
        ({"identity": "no scheme"}, "scheme:value"),
        ({"facts": {"pinned": "yes"}}, "pinned"),
        ({"facts": None}, "object"),
        ({"facts": {"args": {"identity": "a:b", "facts": {}}}}, "args"),
        ({"facts": {"args": ["x"] * 201}}, "`args` has more than 200"),
        ({"facts": {"command": "x" * 2001}}, "`command` is longer"),
        ({"source": {"path": "~/.config/Claude/claude_desktop_config.json", "line": 2**40}}, "`line`"),
        ({"source": None}, "source"),
    ],
)
def test_one_odd_entry_loses_no_other_nor_what_it_was(acme, damage, cause):
    acme.report("one", desktop(odd=npx("odd-mcp")))
    report = acme.scan(desktop(odd=npx("odd-mcp"), new=npx("new-mcp")))
    report["tools"] = [tool | damage if tool["name"] == "odd" else tool for tool in report["tools"]]
    assert acme.send("one", report).json() == {"added": 1, "changed": 0, "removed": 0}
    (problem,) = acme.laptop("one")["problems"]
    assert cause in problem["message"]


def test_a_tool_listed_twice_with_other_facts_is_a_problem(acme):
    report = acme.scan(desktop(notes=npx("notes-mcp")))
    report["tools"] += [tool | {"enabled": False} for tool in report["tools"] if tool["name"] == "notes"]
    assert acme.send("one", report).json()["added"] == 2
    assert [problem["code"] for problem in acme.laptop("one")["problems"]] == ["duplicate_entry"]


def test_characters_that_no_database_stores_do_not_lose_the_tool(acme):
    acme.report("one", desktop(**{"a\x00b\ud800c": npx("notes-mcp")}))
    assert "pkg:npm/notes-mcp" in [tool["identity"] for tool in acme.rows("/tools")]


def places(value, path=()):
    yield path
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield from places(child, (*path, key))


def with_value(document, path, value):
    if not path:
        return value
    copy = document.copy()
    copy[path[0]] = with_value(document[path[0]], path[1:], value)
    return copy


odd_text = st.text(st.sampled_from("a:/~ \x00\ud800é"), max_size=6)
odd_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | odd_text,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(odd_text, inner, max_size=2),
    max_leaves=3,
)


def test_no_value_anywhere_in_a_report_fails_the_server(acme):
    report = acme.scan(ASKS_FIRST | {".cursor/mcp.json": "{"})
    acme.laptop_token("one")

    @settings(max_examples=150, suppress_health_check=list(HealthCheck))
    @given(st.sampled_from(list(places(report))), odd_values)
    def send(path, value):
        assert acme.send("one", with_value(report, path, value)).status_code in (200, 400)

    send()
    assert acme.settle()["failed"] == 0
