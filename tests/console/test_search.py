import json
import re
from datetime import timedelta
from importlib import import_module
from urllib.parse import quote

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from inventory.models import Change, Laptop
from knowledge.osv import read_records
from policies.advisories import import_advisories
from rollups.models import ToolWord
from tests.support.homes import FETCH, SECRET, desktop, npx
from tests.support.osv import record

BESIDE = {"command": "uvx", "args": ["--with", "Extra_Lib==1.2.0", "notes-mcp"]}


def tools_found(company, text):
    return [each["name"] for each in company.get(f"/search?q={text}")["tools"]["results"]]


def exposures(company, text, more=""):
    return {row["name"]: row for row in company.rows(f"/exposures?q={quote(text)}{more}")}


def test_a_package_leads_to_who_has_it_and_who_had_it(acme, rival):
    credentials = {"MAIL_TOKEN": SECRET, "DB_PASSWORD": "${DB_PASSWORD}", "REGION": "eu"}
    bad = desktop(mail=npx("@acme/mail@1.0.16", env=credentials))
    for laptop in ("has", "upgraded", "removed", "retired"):
        acme.report(laptop, bad)
    acme.report("upgraded", desktop(mail=npx("@acme/mail@1.0.17", env={"NEW_TOKEN": SECRET})))
    acme.report("removed", desktop())
    acme.call("POST", f"/laptops/{acme.laptop('retired')['id']}/retire")
    acme.report("floating", desktop(other_label=npx("@acme/mail")))
    acme.report("namesake", desktop(mail=npx("@acme/mail-extra@1.0.16")))
    acme.report("unread", {".config/Claude/claude_desktop_config.json": "{"})
    with acme.inside():
        Laptop.objects.filter(name="has").update(owner_name="Ada <b>", last_seen_at=timezone.now() - timedelta(days=8))

    found = exposures(acme, "@acme/mail@1.0.16")
    assert [(name, row["state"], row["versions"], row["unpinned"]) for name, row in found.items()] == [
        ("has", "has", ["1.0.16"], False),
        ("floating", "has", [], True),
        ("upgraded", "had", ["1.0.16"], False),
        ("removed", "had", ["1.0.16"], False),
        ("retired", "had", ["1.0.16"], False),
    ]
    assert found["removed"]["credentials"] == found["upgraded"]["credentials"] == ["DB_PASSWORD", "MAIL_TOKEN"]
    old, new = exposures(acme, "pkg:npm/%40acme/mail")["upgraded"]["periods"]
    assert old["first_seen_at"] < old["ended_at"] == new["first_seen_at"] == found["upgraded"]["ended_at"]
    assert (new["version"], new["ended_at"]) == ("1.0.17", None)
    assert list(exposures(acme, "@acme/mail", "&state=had")) == ["removed", "retired"]
    assert exposures(rival, "@acme/mail") == {}

    page = acme.page("search?q=@acme/mail@1.0.16", "viewer")
    for text in (
        "Ada &lt;b&gt;",
        "MAIL_TOKEN",
        "1 laptop is silent",
        "1 was not wholly read",
        "no copy was there to read",
    ):
        assert text in page
    assert SECRET not in page
    assert "No laptop has reported it" in acme.page("search?q=@acme/other")
    counts = acme.get("/search?q=@acme/mail")
    assert (counts["silent_laptops"], counts["incomplete_laptops"]) == (1, 1)

    def queries(text):
        with CaptureQueriesContext(connection) as captured:
            acme.page(f"search?q={text}", "viewer")
        return len(captured)

    assert queries("@acme/mail@1.0.16") == queries("@acme/mail@1.0.17")

    with acme.inside():
        Change.objects.filter(action="added").delete()
    found = exposures(acme, "@acme/mail")
    assert (bool(found["has"]["first_seen_at"]), found["removed"]["first_seen_at"]) == (True, None)


def test_a_package_is_found_whatever_runs_it(acme, subtests):
    hook = {"Stop": [{"hooks": [{"type": "command", "command": "npx -y @acme/chime@2.0.0"}]}]}
    bridged = {"command": "npx", "args": ["mcp-remote@0.1.15", "https://mcp.corp.test/notes"]}
    wrapped = {"command": "/opt/wrap.sh", "args": ["npx", "inner-mcp@3.0.0"]}
    extension = {"publisher": "GitHub", "name": "copilot", "version": "1.2.3", "engines": {"vscode": "*"}}
    files = {
        ".claude/settings.json": {"hooks": hook},
        ".claude/commands/ship.md": "Status: !`npx -y ship-status@1.4.0`",
        ".vscode/extensions/github.copilot-1.2.3/package.json": extension,
    }
    acme.report("one", files | desktop(fetch=FETCH, notes=bridged, inner=wrapped))
    expected = {
        "@acme/chime": ["2.0.0"],
        "mcp-remote <0.1.16": ["0.1.15"],
        "ship-status": ["1.4.0"],
        "inner-mcp": ["3.0.0"],
        "MCP_Server.Fetch==2025.04.07": ["2025.4.7"],
        "GitHub.copilot": ["1.2.3"],
        "@anthropic-ai/claude-code@1.0.0": [],
    }
    for text, versions in expected.items():
        with subtests.test(text):
            assert exposures(acme, text)["one"]["versions"] == versions
    for text in ("chime", "@acme/chime@2.0.1", "pkg:npm/mcp-server-fetch"):
        assert exposures(acme, text) == {}


def test_each_laptop_is_found_and_shown_by_its_own_label(acme):
    for laptop, label in (("ann", "mail"), ("bob", "mail"), ("cy", "postbox"), ("di", "letters")):
        acme.report(laptop, desktop(**{label: npx("@acme/smtp@1.0.0")}))
    acme.report("di", desktop())

    labels = {name: row["labels"] for name, row in exposures(acme, "@acme/smtp").items()}
    assert labels == {"ann": ["mail"], "bob": ["mail"], "cy": ["postbox"], "di": ["letters"]}
    assert re.findall("as “(.*?)”", acme.page("search?q=@acme/smtp")) == ["mail", "mail", "postbox", "letters"]
    for label in ("mail", "postb", "letters"):
        assert tools_found(acme, label) == acme.names(f"/tools?q={label}") == ["mail"]
    assert "by whatever any laptop has called it" in acme.page("search?q=postbox")


def test_a_package_that_is_installed_beside_a_server_is_found(acme):
    acme.report("one", desktop(beside=BESIDE))
    assert exposures(acme, "extra-lib==1.2.0")["one"]["versions"] == ["1.2.0"]
    assert exposures(acme, "extra-lib==1.3.0") == {}
    assert tools_found(acme, "extra") == ["beside"]
    assert [each["purl"] for each in acme.get("/search?q=extra")["packages"]["results"]] == ["pkg:pypi/extra-lib"]


def test_an_advisorys_id_or_alias_leads_to_those_whom_it_may_affect(acme, rival):
    for laptop, version in (("old", "@0.14.0"), ("fixed", "@0.14.1"), ("floating", "")):
        acme.report(laptop, desktop(look=npx(f"@modelcontextprotocol/inspector{version}")))
    acme.report("other", desktop(beside=BESIDE))
    for text in ("CVE-2025-49596", "ghsa-7f8r-222p-6f5g"):
        assert list(exposures(acme, text)) == ["old", "floating"]
        assert tools_found(acme, text) == acme.names(f"/tools?q={text}") == ["look"]
        assert [each["name"] for each in acme.get(f"/search?q={text}")["advisories"]["results"]] == ["CVE-2025-49596"]
        assert "Fixed in 0.14.1" in acme.page(f"search?q={text}", "viewer")
    assert exposures(rival, "CVE-2025-49596") == {}

    alias = "GHSA-aaaa-bbbb-cccc"
    assert acme.call("GET", f"/exposures?q={alias}").status_code == 400
    assert "No advisory here has the id" in acme.page(f"search?q={alias}")
    own = record("extra-lib", ("introduced", "0"), id="ACME-7", ecosystem="PyPI") | {"aliases": [alias]}
    (file := acme.new_folder() / "own.json").write_text(json.dumps(own))
    import_advisories(read_records(file), actor="test")
    assert list(exposures(acme, alias)) == list(exposures(acme, "acme-7")) == ["other"]


def test_an_upgrade_adds_the_words_that_the_first_release_left_out(acme):
    for laptop, label in (("ann", "mail"), ("bob", "mail"), ("cy", "postbox"), ("di", "letters")):
        acme.report(laptop, desktop(beside=BESIDE, **{label: npx("smtp")}))
    acme.report("di", desktop())
    migration = ("rollups", "0002_index_labels_and_packages")
    with acme.inside():
        whole = set(ToolWord.objects.values_list("tool", "word"))
        new = ["postbox", "letters", "extra", "lib", "=pypi/extra-lib"]
        assert ToolWord.objects.filter(word__in=new).delete()[0] == len(new)
        models = MigrationLoader(None).project_state(migration).apps
        import_module(".migrations.".join(migration)).add_words(models, None)
        assert set(ToolWord.objects.values_list("tool", "word")) == whole


def test_one_search_finds_each_sort_of_thing_and_refuses_what_it_cannot_read(acme, rival):
    acme.report("shelley-mac", desktop(terminal=npx("shell-mcp@1.0.0")), user="sheldon")
    acme.report("owned", desktop(), user="shelf")
    with acme.inside():
        Laptop.objects.filter(name="owned").update(owner_name="Mary Shelley", owner_email="mary@acme.test")

    found = {name: each["results"] for name, each in acme.get("/search?q=shel").items() if isinstance(each, dict)}
    assert [each["name"] for each in found["tools"]] == ["terminal"]
    assert [each["purl"] for each in found["packages"]] == ["pkg:npm/shell-mcp"]
    assert {each["name"] for each in found["laptops"]} == {"shelley-mac", "owned"}
    people = {each["name"]: each["laptops"][0]["name"] for each in found["people"]}
    assert people == {"sheldon": "shelley-mac", "Mary Shelley": "owned"}
    assert "fl.mcp.shell-command-string" in [each["id"] for each in found["policies"]]
    page = acme.page("search?q=shel", "viewer")
    assert ("mary@acme.test" in page, "Who has or had" in page) == (True, False)
    assert "Who has or had" in acme.page("search?q=shell-mcp", "viewer")
    assert rival.get("/search?q=shelley")["laptops"]["results"] == []

    assert "Nothing matches" in acme.page("search?q=no such thing", "viewer")
    assert "What can be found" in acme.page("search", "viewer")
    for path in ("/search", "/search?q=%00", "/exposures", "/exposures?q=two words", "/exposures?q=%00"):
        assert acme.call("GET", path).status_code == 400, path
    assert acme.browser("viewer").get("/o/acme/search?q=%00").status_code == 400
    for text in ("%25", "pkg:npm/a@%2500", "x@1." + "9" * 190, "_", "pkg:x/y", "pkg:npm/a@%25ff"):
        acme.page(f"search?q={text}", "viewer")
