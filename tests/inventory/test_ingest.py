import json

from inventory.models import Configuration, Installation
from jobs.models import Job
from tests.support.homes import ASKS_FIRST, SECRET, desktop, npx


def history(company):
    return [(row["action"], row["name"], row["changed_facts"]) for row in reversed(company.rows("/changes"))]


def test_a_report_is_stored_as_what_it_adds_changes_and_removes(acme):
    assert acme.report("one", desktop(mail=npx("mail-mcp"), notes=npx("notes-mcp"))) == (3, 0, 0)
    assert acme.report("one", desktop(notes=npx("notes-mcp@1.0.0"), wiki=npx("wiki-mcp"))) == (1, 1, 1)
    assert history(acme)[3:] == [
        ("changed", "notes", ["args", "pinned", "version"]),
        ("added", "wiki", []),
        ("removed", "mail", []),
    ]


def test_an_unchanged_report_only_notes_that_the_laptop_is_alive(acme, django_assert_max_num_queries):
    report = acme.scan(ASKS_FIRST)
    acme.send("one", report)
    acme.settle()
    seen = acme.laptop("one")["last_seen_at"]
    with django_assert_max_num_queries(7):
        assert acme.send("one", report).json() == {"added": 0, "changed": 0, "removed": 0}
    assert acme.get("/risk")["pending"] == 0
    assert acme.laptop("one")["last_seen_at"] > seen


def test_an_entry_that_moves_down_its_file_is_the_same_installation(acme):
    acme.report("one", desktop(notes=npx("notes-mcp")))
    (before,) = acme.rows(f"/installations?tool={acme.tool('notes')['id']}")
    assert acme.report("one", desktop(mail=npx("mail-mcp"), notes=npx("notes-mcp"))) == (1, 0, 0)
    (after,) = acme.rows(f"/installations?tool={before['tool']}")
    assert (after["id"], after["first_seen_at"]) == (before["id"], before["first_seen_at"])
    assert after["line"] > before["line"]


def test_an_entry_that_only_moves_is_not_evaluated_again(acme):
    notes, mail = npx("notes-mcp"), npx("mail-mcp")
    acme.report("one", desktop(notes=notes, mail=mail))
    acme.send("one", acme.scan(desktop(mail=mail, notes=notes)))
    with acme.inside():
        assert [mark.stage for mark in Job.objects.all()] == [Job.Stage.LAPTOP, Job.Stage.REACH]


def test_another_package_under_the_same_label_is_another_tool(acme):
    acme.report("one", desktop(notes=npx("notes-mcp")))
    acme.decide("notes", "allow")
    assert acme.report("one", desktop(notes=npx("n0tes-mcp"))) == (1, 0, 1)
    assert (acme.tool("notes")["identity"], acme.tool("notes")["decision"]) == ("pkg:npm/n0tes-mcp", None)


def test_laptops_that_differ_only_in_a_secret_or_a_label_share_a_configuration(acme):
    acme.report("one", desktop(git=npx("git-mcp", env={"TOKEN": SECRET})))
    acme.report("two", desktop(repos=npx("git-mcp", env={"TOKEN": SECRET[:-4] + "Zk41"})), user="other")
    with acme.inside():
        assert Configuration.objects.filter(tool__kind="mcp_server").count() == 1


def test_the_server_redacts_what_a_careless_scanner_sends(acme):
    report = acme.scan(desktop(notes=npx("notes-mcp")))
    tool = next(tool for tool in report["tools"] if tool["name"] == "notes")
    tool["facts"] |= {"args": ["--password", "Winter-2931q"], "url": f"https://a.test/?key={SECRET}", "more": SECRET}
    tool |= {"name": SECRET, "evidence": {"args": {"path": "~/x", "excerpt": SECRET}}}
    report["problems"] = [{"code": "x", "path": "~/x", "message": f"near {SECRET}"}]
    assert acme.send("one", report).json()["added"] == 2
    with acme.inside():
        stored = repr([list(Configuration.objects.values()), list(Installation.objects.values())])
    stored += repr([acme.laptop("one"), acme.rows("/changes")])
    assert SECRET not in stored
    assert "Winter-2931q" not in stored


def test_a_laptop_cannot_score_itself(acme):
    report = acme.scan(ASKS_FIRST)
    report["tools"] = [tool | {"score": 0.1, "findings": []} for tool in report["tools"]]
    acme.send("one", report | {"facts_revision": 99, "from_the_future": True})
    assert acme.settle()["score"] == 5.0


def test_a_report_that_a_shell_saved_as_utf16_is_read(acme):
    assert acme.send("one", json.dumps(acme.scan(ASKS_FIRST)).encode("utf-16")).json()["added"] == 2


def test_a_retired_laptop_leaves_every_total_and_keeps_its_history(acme):
    acme.report("one", ASKS_FIRST)
    laptop = acme.laptop("one")["id"]
    assert acme.call("POST", f"/laptops/{laptop}/retire").status_code == 204
    risk = acme.settle()
    assert (risk["score"], risk["worst_laptop"], risk["laptops"]["total"]) == (None, None, 0)
    assert [acme.rows(path) for path in ("/laptops", "/tools", "/failed-policies")] == [[], [], []]
    assert acme.names("/laptops?state=retired") == ["one"]
    assert [action for action, name, _ in history(acme) if name == "reports"] == ["added", "retired"]
    assert acme.send("one", acme.scan(ASKS_FIRST)).status_code == 401
