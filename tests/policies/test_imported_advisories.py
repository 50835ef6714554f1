import json
from argparse import Namespace
from random import Random

import pytest
from django.utils import timezone

from console.commands.advisories import import_files
from inventory.models import Configuration
from jobs.models import Job
from jobs.queue import enqueue
from policies import editing
from policies.models import FindingException
from rollups.organisations import upgrade_organisations
from rollups.pipeline import run_stage
from rollups.stages import configurations
from tests.support.company import exception, policy
from tests.support.homes import desktop, npx
from tests.support.osv import record

BEFORE_2 = (("introduced", "0"), ("fixed", "2.0.0"))


@pytest.fixture
def load(tmp_path, monkeypatch):
    # On PostgreSQL it connects anew as the owner, which would end the test's transaction.
    monkeypatch.setattr("console.commands.advisories.migrate_if_empty", lambda: None)

    def from_a_file(*records):
        (tmp_path / "records.json").write_text(json.dumps(records))
        import_files(Namespace(sources=[tmp_path / "records.json"]))

    return from_a_file


def advisories(company, name):
    company.settle()
    findings = company.tool(name)["arithmetic"]["findings"]
    return [advisory["name"] for finding in findings for advisory in finding["advisories"]]


def test_an_advisory_reaches_every_fleet_with_no_new_scan_and_leaves_when_withdrawn(acme, rival, load, capsys):
    acme.report("one", desktop(notes=npx("notes-mcp@1.0.0"), mail=npx("mail-mcp@1.0.0")))
    rival.report("one", desktop(notes=npx("notes-mcp")))
    malware = record("notes-mcp", ("introduced", "0"), id="MAL-2026-1")
    load(malware, record("libc", *BEFORE_2, ecosystem="Debian:12"))
    assert (
        "stored: 1. Withdrawn, or of other ecosystems: 1. Configurations to evaluate again: 2"
        in capsys.readouterr().out
    )
    for company in (acme, rival):
        assert advisories(company, "notes") == ["MAL-2026-1"]
        assert company.tool("notes")["suggested_decision"] == "block"
    assert "It is made up." in acme.page(f"tools/{acme.tool('notes')['id']}")

    load(malware | {"withdrawn": "2026-01-01T00:00:00Z"})
    assert advisories(acme, "notes") == []


def test_an_exception_covers_one_advisory_and_never_a_later_one(acme, load):
    acme.report("one", desktop(notes=npx("notes-mcp@1.0.0")))
    load(*(record("notes-mcp", *BEFORE_2, id=name, severity="CRITICAL") for name in ("A-1", "A-2")))
    acme.settle()
    [failed] = acme.rows("/failed-policies")
    unnamed = acme.call("POST", "/exceptions", exception(acme.tool("notes")["id"], failed["id"]))
    assert unnamed.json()["error"]["fields"] == {"advisory": ["Name one of: A-1, A-2."]}

    acme.except_finding("notes", failed["id"], advisory="A-1", all_configurations=True)
    assert advisories(acme, "notes") == ["A-2"]
    acme.except_finding("notes", failed["id"], all_configurations=True)
    assert acme.tool("notes")["score"] is None
    load(record("notes-mcp", *BEFORE_2, id="A-3", severity="CRITICAL"))
    assert advisories(acme, "notes") == ["A-3"]


def test_an_exception_for_a_finding_without_an_advisory_covers_none(acme, load):
    acme.report("one", desktop(notes=npx("notes-mcp@1.0.0")))
    acme.add_policy("mixed", 'facts.launcher == "npx" || known.minor_flaws != []')
    acme.except_finding("notes", "mixed")
    load(record("notes-mcp", *BEFORE_2))
    acme.settle()
    assert acme.get("/policies/mixed")["laptop_count"] == 1


def test_a_bad_record_is_named_and_loses_no_other(acme, load, capsys):
    acme.report("one", desktop(notes=npx("notes-mcp@1.0.0")))
    with pytest.raises(SystemExit, match="could not be read: 1"):
        load({"id": 5}, record("notes-mcp", *BEFORE_2))
    assert "records.json: it is not an OSV record" in capsys.readouterr().err
    assert advisories(acme, "notes") == ["TEST-1"]


def test_a_bound_that_is_no_version_fails_no_import(acme, load, capsys):
    acme.report("one", desktop(notes=npx("notes-mcp@1.0.0")))
    load(record("notes-mcp", ("introduced", "soon"), id="TEST-2"), record("notes-mcp", *BEFORE_2))
    assert "TEST-2: a range is left out, since 'soon'" in capsys.readouterr().err
    assert advisories(acme, "notes") == ["TEST-1"]


def test_a_release_that_knows_more_tries_the_policies_that_read_it_again(acme, monkeypatch):
    acme.report("one", desktop(notes=npx("notes-mcp@1.0.0")))
    acme.add_policy("own", "known.malware != []")
    for module in (editing, editing):
        monkeypatch.setattr(module, "knowledge_digest", lambda: "newer")
    upgrade_organisations()
    assert "tried on 0 of 1" in acme.page("policies/own")
    assert "tried on" not in acme.page("policies/fl.mcp.floating-version")


def test_importing_again_evaluates_only_the_news(acme, load, capsys):
    acme.report("one", desktop(notes=npx("notes-mcp@1.0.0"), mail=npx("mail-mcp@1.0.0")))
    old, new = record("notes-mcp", *BEFORE_2), record("mail-mcp", *BEFORE_2, id="TEST-2")
    for records, count in (([old], 1), ([old], 0), ([old, new], 1), ([old | {"affected": new["affected"]}], 2)):
        load(*records)
        assert f"evaluate again: {count}." in capsys.readouterr().out
    assert (advisories(acme, "notes"), advisories(acme, "mail")) == ([], ["TEST-1", "TEST-2"])


def test_the_next_import_finishes_one_that_was_killed(acme, load, monkeypatch):
    acme.report("one", desktop(notes=npx("notes-mcp@1.0.0")))
    flaw = record("notes-mcp", *BEFORE_2)
    for killed, expected in ((flaw, ["TEST-1"]), (flaw | {"withdrawn": "2026-01-01T00:00:00Z"}, [])):
        with monkeypatch.context() as patch:
            patch.setattr("policies.advisories._bring_to_fleets", lambda actor: 0)
            load(killed)
        load(record("other", *BEFORE_2, id="TEST-2"))
        assert advisories(acme, "notes") == expected


def test_a_slow_worker_does_not_overwrite_what_a_faster_one_found(acme, load, monkeypatch):
    acme.send("one", acme.scan(desktop(notes=npx("notes-mcp@1.0.0"), mail=npx("mail-mcp@1.0.0"))))
    evaluate = configurations.evaluate_configurations

    def overtaken(*args):
        verdicts = evaluate(*args)
        monkeypatch.setattr(configurations, "evaluate_configurations", evaluate)
        load(record("notes-mcp", *BEFORE_2))
        run_stage(acme.id, Job.Stage.CONFIGURATION)
        return verdicts

    monkeypatch.setattr(configurations, "evaluate_configurations", overtaken)
    run_stage(acme.id, Job.Stage.CONFIGURATION)
    assert advisories(acme, "notes") == ["TEST-1"]


def test_after_any_order_of_changes_and_stages_evaluating_everything_again_changes_nothing(acme, load):
    random = Random(3)
    packages = ("notes-mcp", "notes-mcp@1.0.0", "notes-mcp@3.0.0", "mail-mcp@1.0.0")
    conditions = ("known.minor_flaws != []", "known.malware == []", "facts.pinned", 'facts.args[2] == ""')

    def report():
        servers = {f"s{number}": npx(package) for number, package in enumerate(random.sample(packages, 2))}
        acme.send(random.choice("wxyz"), acme.scan(desktop(**servers)))

    def advise():
        name, severity = random.choice(["A-1", "A-2", "MAL-1"]), random.choice(["LOW", "CRITICAL"])
        plain = record(random.choice(["notes-mcp", "mail-mcp"]), *BEFORE_2, id=name, severity=severity)
        load(plain | {"withdrawn": random.choice([None, None, "2026-01-01T00:00:00Z"])})

    def write():
        own = policy("own", random.choice(conditions), score=random.choice([2, 8]), enabled=random.random() < 0.8)
        acme.call("POST", "/imports/policies", own)

    def make_exception():
        for failed in acme.rows("/failed-policies"):
            for tool in acme.rows(f"/tools?policy={failed['id']}")[:1]:
                acme.call(
                    "POST", "/exceptions", exception(tool["id"], failed["id"], advisory=random.choice(["", "A-1"]))
                )

    def expire():
        with acme.inside():
            FindingException.objects.update(expires_at=timezone.now())

    def run_one_stage():
        run_stage(acme.id, random.choice(list(Job.Stage)))

    def totals():
        return [acme.settle()["score"], *map(acme.rows, ("/tools", "/laptops", "/failed-policies"))]

    steps = [report, advise, write, make_exception, run_one_stage, run_one_stage] * 2
    steps += [expire, lambda: acme.call("DELETE", "/policies/own")]
    for _ in range(12):
        for step in random.choices(steps, k=10):
            step()
        stored = totals()
        with acme.inside():
            enqueue({Job.Stage.CONFIGURATION: Configuration.objects.values_list("pk", flat=True)})
        assert totals() == stored
