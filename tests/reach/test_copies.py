"""What a laptop's copy of a server's tool list adds, and for whom."""

import json

import pytest

from console.cli import main
from inventory.ingest import set_excerpt_collection
from inventory.models import CachedTools
from tests.inventory.test_upgrades import alerts, as_released, assert_quiet_upgrade
from tests.support.homes import FETCH, npx, write_home
from tests.support.tool_lists import POISON, cursor_copy, tool

READ = tool("list_notes", "Lists the user's notes.")
SHELL = tool("run_command", "Runs a shell command.", command="The command.")
POISONED = tool("list_notes", f"Lists the user's notes. <b>{POISON}")


def home(*tools, server=None):
    entries = {".cursor/mcp.json": {"mcpServers": {"notes": server or npx("notes-mcp@1.0.0")}}}
    return entries | cursor_copy("user-notes", *tools)


def system(company, laptop):
    [row] = company.rows(f"/blast-radii?q={laptop}")
    [found] = company.get(f"/blast-radii/{row['id']}")["worst"]["systems"]
    return found["known_from"], found["capabilities"], row["lower_bound"]


def route(company):
    return f"/tools/{company.tool('notes')['id']}/capabilities"


def test_a_copy_speaks_for_its_own_laptop_only(acme):
    acme.report("bare", home())
    acme.report("mild", home(READ))
    assert (system(acme, "mild"), system(acme, "bare")) == (("laptop", ["read"], False), ("", None, True))
    assert acme.names("/tools?capability=unknown") == ["notes"]

    acme.report("bare", home(SHELL))
    assert (system(acme, "mild")[1], system(acme, "bare")[1]) == (["read"], ["execute"])
    assert (acme.names("/tools?capability=unknown"), acme.names("/tools?capability=execute")) == ([], ["notes"])


@pytest.mark.sqlite_is_enough
def test_a_copy_adds_to_the_catalogue_and_to_an_analyst_and_takes_nothing_away(acme):
    acme.report("one", home(tool("fetch", "Tells the time."), SHELL, server=FETCH))
    assert system(acme, "one") == ("catalogue", ["execute", "communicate", "untrusted"], False)

    acme.call("PUT", route(acme), {"tools": [SHELL, tool("delete_note", "Deletes a note.")]})
    acme.call("PATCH", route(acme), {"classes": {"run_command": ["write"]}})
    acme.settle()
    known_from, classes, _ = system(acme, "one")
    assert (known_from, {"write", "delete"} <= set(classes), "execute" in classes) == ("analyst", True, False)


def test_changes_and_differences_are_shown_until_excerpts_are_switched_off(acme):
    for laptop, listed in (("one", READ), ("two", READ), ("odd", READ), ("odd", POISONED)):
        acme.report(laptop, home(listed))
    found = acme.get(route(acme))
    change = {"name": "description of list_notes", "before": READ["description"], "after": POISONED["description"]}
    assert [(each["laptop_count"], each["differences"]) for each in found["copies"]] == [(2, []), (1, [change])]
    assert [(each["laptops"][0]["name"], each["changes"]) for each in found["copy_changes"]] == [("odd", [change])]
    page = acme.page(route(acme)[1:])
    assert ("Differs from the first" in page, "Changed on 1 laptop" in page, "<b>First" in page) == (True, True, False)
    assert [row["name"] for row in acme.rows("/laptops") if (row["score"] or 0) > 5] == ["odd"]
    assert acme.rows("/causes")[0]["path"] == "~/.cursor/mcp.json"

    with acme.inside():
        set_excerpt_collection(False, actor="ada")
        assert "id_rsa" not in str(list(CachedTools.objects.values_list("items")))
    acme.report("odd", home(POISONED))
    [after] = acme.get(route(acme))["copy_changes"]
    assert [each["name"] for each in after["changes"]] == ["digest of the text that was not sent of list_notes"]
    assert system(acme, "odd") == ("laptop", ["read"], True)


@pytest.mark.sqlite_is_enough
def test_only_a_new_tool_is_growth_and_not_an_upgrade_or_a_copy_that_comes_back(acme):
    report = acme.scan(home(POISONED))
    assert_quiet_upgrade(acme, as_released(acme.scan(home())) | {"tool_lists": []}, report)
    broken = home(POISONED) | {".cursor/projects/shop/mcps/user-notes/tools/list_notes.json": "{"}
    before, score = alerts(acme), acme.laptop("one")["score"]
    acme.report("one", broken)
    assert (acme.laptop("one")["score"], system(acme, "one")) == (score, ("laptop", ["read"], True))
    for files in (home(), home(READ)):
        acme.report("one", files)
    assert alerts(acme) == before
    acme.report("one", home(READ, SHELL))
    assert [kind for kind, _ in alerts(acme)[len(before) :]] == ["blast_radius.grown"]


@pytest.mark.sqlite_is_enough
def test_a_copy_that_is_too_long_to_classify_is_not_called_harmless(acme, monkeypatch):
    monkeypatch.setattr("knowledge.classifier.tool_list.MAX_BYTES", 10)
    acme.report("one", home(tool("run_padded_command", "Runs a shell command.", command="The command.")))
    page = acme.page(route(acme)[1:])
    assert ("run_padded_command" in page, "harmless" in page, system(acme, "one")) == (True, False, ("", None, True))


def test_check_uses_a_manifests_tools_as_a_lower_bound(tmp_path, capsys):
    manifest = {"name": "notes", "server": {"entry_point": "main.js"}, "tools": [SHELL]}
    write_home(tmp_path, {".config/Claude/Claude Extensions/local.notes/manifest.json": manifest})
    main(["check", "--home", str(tmp_path), "--os", "linux", "--format", "json"])
    [radius] = (each["blast_radius"] for each in json.loads(capsys.readouterr().out)["tools"] if "blast_radius" in each)
    [found] = radius["systems"]
    assert (radius["level"], radius["lower_bound"], found["capabilities_from_copy"]) == ("high", True, ["execute"])
