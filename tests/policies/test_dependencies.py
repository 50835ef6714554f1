import json

import pytest

from console.cli import main as console
from knowledge.osv import read_records
from policies.advisories import import_advisories
from scanner.cli import main as scanner
from tests.support.dependencies import npx_copy, uv_copy
from tests.support.homes import desktop, npx, write_home
from tests.support.osv import record

SDK = "@modelcontextprotocol/sdk"


def diary(parse="1.0.3", sdk="1.40.0"):
    copy = npx_copy("diary@2.0.0", diary=f"2.0.0 {SDK}", **{SDK: f"{sdk} parse"}, parse=parse)
    return copy | desktop(diary=npx("diary@2.0.0"))


def findings(company):
    company.settle()
    return {each["policy"]: each for each in company.tool("diary")["arithmetic"]["findings"]}


def load(folder, *records):
    (folder / "records.json").write_text(json.dumps(records))
    return import_advisories(read_records(folder / "records.json"), actor="test")


def test_new_malware_reaches_stored_dependencies_and_search_says_who_has_it(acme, rival, tmp_path):
    acme.report("has", diary())
    acme.report("had", diary())
    acme.report("had", diary(parse="1.0.4"))
    acme.report("never-ran", desktop(diary=npx("diary@2.0.0"), hosted={"url": "https://a.test/mcp"}))
    rival.report("other", npx_copy("mail", mail="1.0.0") | desktop(mail=npx("mail")))
    malware = record("parse", id="MAL-2026-1", versions=["1.0.3"])
    assert load(tmp_path, malware).configurations == 2

    [advisory] = findings(acme)["fl.mcp.malware-in-dependency"]["advisories"]
    tool = acme.tool("diary")
    assert (tool["score"], tool["suggested_decision"]) == (6.1, "block")
    assert advisory["path"] == tool["dependencies"]["packages"][1]["path"] == [f"{SDK}@1.40.0", "parse@1.0.3"]
    page = acme.page(f"tools/{tool['id']}")
    assert "--only switch-off" in page
    assert "2 packages, 1 of them direct" in page

    for asked in ("MAL-2026-1", "parse@1.0.3"):
        answer = acme.get(f"/exposures?q={asked}")
        assert [(row["name"], row["state"]) for row in answer["results"]] == [("has", "has"), ("had", "had")]
        assert answer["results"][0]["periods"][0]["path"] == advisory["path"]
    assert answer["dependencies_unread"] == {"servers": 1, "laptops": 1}
    assert acme.names("/laptops?state=dependencies_unread") == ["never-ran"]
    assert "The dependencies of 1 server on" in acme.page("search?q=parse")
    assert rival.rows("/exposures?q=parse") == acme.rows("/exposures?q=pypi:parse") == []

    load(tmp_path, malware | {"withdrawn": "2026-01-01T00:00:00Z"})
    assert findings(acme) == {}


@pytest.mark.sqlite_is_enough
def test_any_number_of_flaws_is_one_remark_that_reopens_no_allow_and_moves_no_pin(acme, tmp_path):
    acme.report("one", diary())
    acme.decide("diary", "allow")
    flaws = [
        record("parse", ("introduced", "0"), ("fixed", "9.0.0"), id=f"T-{n}", severity="CRITICAL") for n in range(8)
    ]
    load(tmp_path, *flaws)
    assert len(findings(acme)["fl.mcp.flaw-in-dependency"]["advisories"]) == 8
    assert acme.tool("diary")["score"] == 2.6
    assert acme.rows("/reviews") == []

    load(tmp_path, record("diary", ("introduced", "0"), ("fixed", "2.0.1"), id="OWN-1", severity="HIGH"))
    assert [each["counted"] for each in findings(acme).values()] == [True, False]
    assert "--to 2.0.1" in acme.page(f"tools/{acme.tool('diary')['id']}")


def test_check_and_fix_judge_dependencies_by_the_built_in_advisories(tmp_path, capsys):
    files = diary(sdk="1.25.3") | uv_copy("a", ["chat"], {"chat-1.0": ["litellm"], "litellm-1.82.8": []})
    home = write_home(
        tmp_path, files | desktop(diary=npx("diary@2.0.0"), chat={"command": "uvx", "args": ["chat@1.0"]})
    )
    console(["check", "--home", str(home), "--os", "linux"])
    said = " ".join(capsys.readouterr().out.split())
    assert f"CVE-2026-25536 in {SDK}@1.25.3" in said
    assert "CVE-2025-66414" not in said
    assert "chat [block recommended]" in said
    scanner(["--home", str(home), "--os", "linux", "--state", str(tmp_path / "state"), "--fix", "--yes"])
    assert "it depends on litellm 1.82.8" in " ".join(capsys.readouterr().out.split())
    assert list(json.loads((home / next(iter(desktop()))).read_text())["mcpServers"]) == ["diary"]
