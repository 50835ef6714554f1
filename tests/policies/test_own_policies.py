import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from jobs.models import Job
from policies import engine
from policies.catalogue import builtin_policies
from policies.models import Finding
from rollups.organisations import upgrade_organisations
from rollups.pipeline import run_stage
from rollups.queries import policy_preview
from rollups.stages import conditions, configurations
from rollups.tasks import sweep
from tests.support.company import policy
from tests.support.homes import AUTO_APPROVED, desktop, npx
from tests.support.snapshots import built_once

REMOTE = 'facts.transport == "remote"'
SHELL = "fl.mcp.shell-command-string"
STARTS_UNASKED = "fl.mcp.project-server-starts-unasked"
WIKI = {"url": "https://wiki.corp.test/mcp"}


@pytest.fixture
@built_once
def fleet(acme):
    acme.report("one", desktop(wiki=WIKI, notes=npx("notes-mcp@1.0.0")))
    acme.report("two", desktop(wiki=WIKI, off={"url": "https://off.corp.test/mcp", "disabled": True}))
    acme.report("three", AUTO_APPROVED)
    return acme


def test_a_policy_reaches_the_fleet_as_previewed_and_leaves_it_again(fleet, rival):
    before = fleet.get("/risk")["score"]
    seen = fleet.call("POST", "/policy-previews", policy("no-remote", REMOTE)).json()
    assert ([(tool["name"], tool["laptop_count"]) for tool in seen["tools"]], seen["laptop_count"]) == (
        [("wiki", 2)],
        2,
    )
    assert fleet.get("/risk")["pending"] == 0

    fleet.add_policy("no-remote", REMOTE)
    assert (seen["score_before"], seen["score_after"]) == (before, fleet.get("/risk")["score"]) != (before, before)
    assert (fleet.tool("wiki")["score"], rival.rows("/policies?state=own")) == (6.1, [])

    assert fleet.call("DELETE", "/policies/no-remote").status_code == 204
    assert (fleet.settle()["score"], fleet.tool("wiki")["score"]) == (before, None)


@pytest.mark.parametrize(
    ("key", "change"),
    [
        (STARTS_UNASKED, {"enabled": False}),
        (SHELL, {"score": 9.5}),
        ("no-remote", {"condition": 'facts.package.has_match("^notes")'}),
        ("no-remote", {"kind": "agent", "condition": "true", "group": "other"}),
    ],
)
def test_the_preview_of_a_change_is_what_then_happens(fleet, key, change):
    fleet.add_policy("no-remote", REMOTE)
    seen = fleet.call("POST", f"/policies/{key}/preview", change).json()
    assert fleet.call("PATCH", f"/policies/{key}", change).status_code == 200
    assert seen["score_before"] != seen["score_after"] == fleet.settle()["score"]
    stored = fleet.get(f"/policies/{key}")
    assert (seen["tool_count"], seen["laptop_count"]) == (stored["tool_count"], stored["laptop_count"])


def test_a_preview_that_runs_out_of_time_says_so(fleet, monkeypatch):
    monkeypatch.setattr(policy_preview, "MAX_SECONDS", -1)
    assert fleet.call("POST", "/policy-previews", policy("no-remote", REMOTE)).json()["complete"] is False


def test_a_change_runs_that_policy_alone_and_only_if_it_must(fleet, monkeypatch):
    run, evaluate = [], engine.evaluate_conditions
    monkeypatch.setattr(engine, "evaluate_conditions", lambda rules, *more: run.extend(rules) or evaluate(rules, *more))
    fleet.add_policy("no-remote", REMOTE)
    assert [policy.key for policy in run] == ["no-remote"] * 4
    changes = ({"title": "Reworded"}, 0), ({"score": 5}, 0), ({"condition": "true"}, 4), ({"enabled": False}, 0)
    for change, count in changes:
        run.clear()
        fleet.call("PATCH", "/policies/no-remote", change)
        fleet.settle()
        assert [policy.key for policy in run] == ["no-remote"] * count


def test_a_long_trial_goes_on_in_turns_and_starts_again_when_edited(fleet, monkeypatch):
    monkeypatch.setattr(conditions, "SECONDS_PER_TURN", -1)
    fleet.call("POST", "/policies", policy("no-remote", "false"))
    sweep()
    sweep()
    assert "tried on 2 of 4 configurations" in fleet.page("policies/no-remote")
    fleet.call("PATCH", "/policies/no-remote", {"condition": "true"})
    while fleet.get("/risk")["pending"]:
        sweep()
    assert fleet.get("/policies/no-remote")["tool_count"] == 3


def test_an_edit_during_an_evaluation_is_not_lost(acme, monkeypatch):
    acme.add_policy("no-remote", REMOTE)
    acme.send("one", acme.scan(desktop(wiki=WIKI)))
    evaluate = configurations.evaluate_configurations

    def then_switch_off(*args):
        verdicts = evaluate(*args)
        acme.call("PATCH", "/policies/no-remote", {"enabled": False})
        return verdicts

    with monkeypatch.context() as patch:
        patch.setattr(configurations, "evaluate_configurations", then_switch_off)
        run_stage(acme.id, Job.Stage.CONFIGURATION)
    assert acme.settle()["score"] is None


def test_what_was_chosen_for_a_builtin_policy_outlasts_an_upgrade_and_can_be_undone(fleet):
    fleet.call("PATCH", f"/policies/{STARTS_UNASKED}", {"enabled": False})
    fleet.call("PATCH", f"/policies/{SHELL}", {"score": 8})
    fleet.add_policy("no-remote", REMOTE)
    upgrade_organisations()
    assert (fleet.get("/risk")["pending"], fleet.tool("reports")["score"]) == (0, 5.5)
    assert len(fleet.rows("/policies?page_size=500")) == len(builtin_policies()) + 1

    fleet.call("PATCH", f"/policies/{STARTS_UNASKED}", {"enabled": True})
    fleet.call("PATCH", f"/policies/{SHELL}", {"score": None})
    fleet.settle()
    assert (fleet.tool("reports")["score"], fleet.rows("/policies?state=rescored")) == (7.3, [])


def test_every_change_is_audited(acme):
    acme.add_policy("no-remote", REMOTE)
    for _ in range(2):
        acme.call("PATCH", "/policies/no-remote", {"score": 5})
    acme.call("DELETE", "/policies/no-remote")
    deleted, changed, created = acme.rows("/audit-events?q=policy.")
    assert changed["details"] == {"before": {"score": 9.5}, "after": {"score": 5}}
    assert created["details"]["after"]["condition"] == deleted["details"]["before"]["condition"] == REMOTE


@pytest.mark.parametrize(
    ("fields", "field", "cause"),
    [
        ({"id": "fl.mine"}, "id", "built-in"),
        ({"id": "taken"}, "id", "already"),
        ({"id": "No Remote"}, "id", "small letters"),
        ({"score": 10}, "score", "1 to 9.5"),
        ({"score": 5.25}, "score", "one decimal"),
        ({"score": "1e400"}, "score", "1 to 9.5"),
        ({"kind": "plugin"}, "kind", "not a valid choice"),
        ({"condition": "true &&\n facts.trnsport"}, "condition", "Line 2, column 7"),
        ({"condition": "'\ud800' == ''"}, "condition", "urrogate"),
        ({"owasp": ["LLM01"]}, "owasp", "year"),
        ({"tags": [None]}, "tags", "null"),
        ({"titel": "x"}, "titel", "cannot be set"),
        ({"examples": {"match": [{"transport": "stdio"}]}}, "examples", "does not match"),
        ({"examples": {"match": [{"transprot": "remote"}]}}, "examples", "no fact"),
        ({"examples": {"no_match": [{"url": "a" * 2001}]}}, "examples", "at most"),
        ({"examples": {"no_match": [{"args": [""] * 201}]}}, "examples", "at most"),
        ({"examples": {"no_match": [{"url": "a" * 2000}] * 6}}, "examples", "Together"),
        ({"examples": {"no_match": [{"\ud800": ""}]}}, "examples", "no fact"),
        ({"\ud800": 1}, "\ufffd", "cannot be set"),
        ({"examples": {"no_match": [{"url": "\0"}]}}, "examples", "cannot be stored"),
    ],
)
def test_a_wrong_policy_is_refused_with_its_cause(acme, fields, field, cause):
    acme.add_policy("taken", "false")
    for route in ("/policies", "/policy-previews"):
        answer = acme.call("POST", route, policy("no-remote", REMOTE) | fields)
        assert answer.status_code == 400
        assert cause in answer.json()["error"]["fields"][field][0]


def test_of_a_builtin_policy_only_the_score_and_the_switch_can_change(acme):
    assert acme.call("PATCH", f"/policies/{SHELL}", {"condition": "false"}).status_code == 400
    assert acme.call("DELETE", f"/policies/{SHELL}").status_code == 400


def test_a_rule_that_fails_as_it_runs_is_shown_and_stops_no_other(fleet):
    broken = policy("broken", 'facts.args[1] == ""')
    assert fleet.call("POST", "/policy-previews", broken).json()["inconclusive_count"] == 1
    fleet.add_policy("broken", broken["condition"])
    fleet.add_policy("no-remote", REMOTE)
    assert (fleet.tool("wiki")["score"], fleet.get("/risk")["laptops"]["incomplete"]) == (6.1, 2)
    assert [row["id"] for row in fleet.rows("/policies?state=errors")] == ["broken"]
    assert "It could not be run" in fleet.page("policies/broken")


def test_policies_move_between_organisations_as_yaml(acme, rival):
    examples = {"match": [{"transport": "remote"}]}
    acme.add_policy("no-remote", f"{REMOTE}\n  && true", title="Café: «no»", tags=["on"], examples=examples, score=7.1)
    acme.call("PATCH", f"/policies/{SHELL}", {"score": 8, "enabled": False})
    exported = acme.call("GET", "/exports/policies.yaml").content

    saved_on_windows = exported.decode().replace("\n", "\r\n").encode("utf-16")
    assert rival.call("POST", "/imports/policies", saved_on_windows).json() == {
        "created": 1,
        "changed": 1,
        "unchanged": 0,
    }
    assert rival.call("POST", "/imports/policies", exported).json()["unchanged"] == 2
    assert rival.call("POST", "/imports/policies", exported.decode().encode("cp1252")).json()["unchanged"] == 2
    assert rival.call("GET", "/exports/policies.yaml").content == exported


GOOD = "id: a\ntitle: A\nkind: agent\ngroup: a\nscore: 5\ncondition: 'true'\n---\n"


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        (GOOD.replace("id: a", "id: b").replace("'true'", "facts.nope"), "policy at line 8: condition: Line 1"),
        (GOOD, "the id a twice"),
        ("id: fl.mcp.absent\nenabled: false", "no built-in policy"),
        ("id: b\ntitle: [", "line 9, column 9"),
        (GOOD.replace("'true'", "! facts.auto_approve"), "line 13, column 12: it is not valid YAML: put quotes"),
        (GOOD.replace("---\n", "") * 2, "line 14, column 1: it is not valid YAML: `id` is given twice"),
        ("id: !!bool b", "put quotes"),
        ('"\\ud800": 1', "cannot be stored"),
        ("- 5", "Expected `object`"),
        ("a: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("a0: &a0 {a: b}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(40)), "aliases"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_with_one_fault_imports_nothing(acme, rest, cause):
    upload = SimpleUploadedFile("ours.yaml", (GOOD + rest).encode())
    answer = acme.browser("admin").post("/o/acme/imports/policies", {"file": upload})
    assert cause in str(answer.context["error"])
    assert acme.rows("/policies?state=own") == []


def test_the_editor_previews_then_saves_and_keeps_text_as_text(fleet):
    browser, form = fleet.browser("admin"), policy("no-remote", REMOTE, title="<b>x\u202e", enabled="on", tags="a, b")
    form["examples"] = "match: [{transport: remote}]"
    assert "wiki.corp.test" in browser.post("/o/acme/new-policy", form).text
    assert "Line 2, column 6" in browser.post("/o/acme/new-policy", form | {"condition": "true &&\r\nfacts.a"}).text
    assert fleet.rows("/policies?state=own") == []

    assert "&lt;b&gt;x\\u202e" in browser.post("/o/acme/new-policy", form | {"save": ""}, follow=True).text
    shown = browser.get("/o/acme/policies/no-remote/edit").context["form"]
    browser.post("/o/acme/policies/no-remote/edit", {field.name: field.value() for field in shown} | {"save": ""})
    assert [row["action"] for row in fleet.rows("/audit-events?q=policy.")] == ["policy.created"]


def test_references_filter(acme):
    acme.add_policy("a", "false", tags=["house"], cwe=["CWE-7"], owasp=["XYZ01:2025"])
    acme.add_policy("b", "false", tags=["house-rules"], cwe=["CWE-71"])
    for query in ("tag=house", "cwe=cwe-7", "owasp=XYZ01:2025", "q=XYZ01"):
        assert [row["id"] for row in acme.rows(f"/policies?{query}")] == ["a"]


@pytest.mark.parametrize("key", [SHELL, "no-remote"])
def test_a_policy_can_be_sent_back_as_it_was_read(acme, key):
    acme.add_policy("no-remote", REMOTE, examples={"match": [{"transport": "remote"}]})
    read = acme.get(f"/policies/{key}")
    assert acme.call("PATCH", f"/policies/{key}", read).json() == read
    assert acme.call("PATCH", f"/policies/{key}", read | {"enabled": False}).json() == read | {"enabled": False}


@pytest.mark.parametrize("key", [SHELL, "no-remote"])
def test_the_editor_does_not_silently_undo_a_change_made_since_it_was_opened(acme, key):
    acme.add_policy("no-remote", REMOTE)
    browser, address = acme.browser("admin"), f"/o/acme/policies/{key}/edit"

    def save(page):
        return browser.post(
            address, {each.name: each.value() for each in page.context["form"]} | {"score": 2, "save": ""}
        )

    opened = browser.get(address)
    acme.call("PATCH", f"/policies/{key}", {"score": 8})
    refused = save(opened)
    assert ("Someone changed" in refused.text, acme.get(f"/policies/{key}")["score"]) == (True, 8)
    assert (save(refused).status_code, acme.get(f"/policies/{key}")["score"]) == (302, 2)


def test_an_edit_does_not_mark_a_backlog_again(acme):
    acme.send("one", acme.scan(desktop(wiki=WIKI)))
    pending = acme.get("/risk")["pending"]
    acme.call("PATCH", f"/policies/{SHELL}", {"score": 8})
    assert acme.get("/risk")["pending"] == pending


def test_a_policy_deleted_during_an_evaluation_leaves_no_finding(acme, monkeypatch):
    acme.add_policy("no-remote", REMOTE)
    acme.send("one", acme.scan(desktop(wiki=WIKI)))
    evaluate = configurations.evaluate_configurations
    monkeypatch.setattr(
        configurations,
        "evaluate_configurations",
        lambda *args: [evaluate(*args), acme.call("DELETE", "/policies/no-remote")][0],
    )
    run_stage(acme.id, Job.Stage.CONFIGURATION)
    with acme.inside():
        assert not Finding.objects.exists()
