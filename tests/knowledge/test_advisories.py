import io
import json
import tarfile
import zipfile

import pytest

from knowledge.known import DATA_FOLDER, knowledge_about
from knowledge.osv import UnreadableAdvisories, advisories_in, parse_record, read_records
from knowledge.packages import PackageRelease
from tests.support.osv import record

WORST_VECTOR = {"type": "CVSS_V3", "score": "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"}


def applies(plain, version):
    [advisory] = advisories_in(parse_record(plain))
    return advisory.applies_to(PackageRelease(advisory.package, version))


@pytest.mark.parametrize(
    ("ecosystem", "events", "affected", "unaffected"),
    [
        ("npm", {"introduced": "0", "fixed": "1.10.0"}, "0.0.0-a 1.9.0 1.10.0-rc.1", "1.10.0 1.10.0+build v2.0.0"),
        ("npm", {"introduced": "1.0.0", "last_affected": "1.2.0"}, "1.0.0 1.2.0 1.2.0+build", "0.9.0 1.2.1"),
        ("npm", {"last_affected": "1.0.0", "introduced": "1.0.0"}, "1.0.0", "0.9.0 1.0.1"),
        ("PyPI", {"introduced": "1.0", "fixed": "1.2"}, "1.0.0 1.2rc1 1.1.post3 1.2.dev0", "1.0a1 1.2.0 1!0.1"),
        ("Go", {"introduced": "0", "fixed": "0.1.34"}, "v0.1.9 0.1.33", "v0.1.34 0.12.0"),
        ("NuGet", {"introduced": "0", "fixed": "1.0.0.5"}, "1.0 1.0.0.4", "1.0.0.5"),
    ],
)
def test_ranges_follow_each_ecosystems_order(ecosystem, events, affected, unaffected):
    plain = record("notes", *events.items(), ecosystem=ecosystem)
    assert [each for each in f"{affected} {unaffected}".split() if applies(plain, each)] == affected.split()


def test_several_spans_in_any_order():
    plain = record("notes", ("fixed", "3.0.0"), ("introduced", "2.0.0"), ("fixed", "1.0.0"), ("introduced", "0"))
    assert [applies(plain, each) for each in ("0.5.0", "1.5.0", "2.5.0", "3.0.0")] == [True, False, True, False]


def test_an_unknown_version_is_reached_only_by_an_advisory_without_end():
    assert applies(record("notes", ("introduced", "1.0.16")), "")
    assert not applies(record("notes", ("introduced", "0"), ("fixed", "9.0.0")), "")
    assert not applies(record("notes", versions=["1.0.0"]), "latest")
    ends_elsewhere = record("notes", ("introduced", "0"))
    ends_elsewhere["affected"][0]["database_specific"] = {"last_known_affected_version_range": "<= 1.4.0"}
    assert [applies(ends_elsewhere, each) for each in ("", "1.4.0", "1.4.1")] == [False, True, False]


@pytest.mark.parametrize(
    ("more", "severity"),
    [
        ({"id": "MAL-2026-1"}, "malware"),
        ({"database_specific": {"severity": "CRITICAL", "cwe_ids": ["CWE-506"]}}, "malware"),
        ({"database_specific": {"severity": "HIGH", "cwe_ids": ["CWE-78"]}}, "critical"),
        ({"database_specific": {"severity": "HIGH"}}, "serious"),
        ({"database_specific": {"severity": "MODERATE", "cwe_ids": ["CWE-78"]}}, "minor"),
        ({"severity": [WORST_VECTOR]}, "critical"),
        ({"severity": [WORST_VECTOR], "database_specific": {"severity": "UNKNOWN"}}, "critical"),
        (
            {
                "severity": [
                    {"type": "CVSS_V4", "score": "CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:N/VA:N/SC:N/SI:N/SA:N"}
                ]
            },
            "serious",
        ),
        ({"severity": [{"type": "CVSS_V3", "score": "9.8"}], "database_specific": None}, "minor"),
    ],
)
def test_gravity(more, severity):
    [advisory] = advisories_in(parse_record(record("notes", ("introduced", "0")) | more))
    assert advisory.severity == severity


def npm(package, version="", pinned=False, cached=""):
    return {"ecosystem": "npm", "package": package, "version": version, "pinned": pinned, "cached_version": cached}


@pytest.mark.parametrize(
    ("identity", "facts", "names"),
    [
        ("remote:a.test", npm("mcp-remote", "0.1.15", pinned=True), ["CVE-2025-6514"]),
        ("remote:a.test", npm("mcp-remote", "0.1.16", pinned=True), []),
        ("remote:a.test", npm("mcp-remote", "^0.1.0"), []),
        ("remote:a.test", npm("mcp-remote", "latest", cached="0.1.9"), ["CVE-2025-6514"]),
        ("pkg:npm/postmark-mcp", npm("postmark-mcp"), ["MAL-2025-47604"]),
        ("pkg:npm/postmark-mcp", npm("postmark-mcp", cached="1.0.15"), []),
        ("pkg:npm/postmark-mcp", npm("supergateway", "1.0.0", pinned=True), ["MAL-2025-47604"]),
        ("pkg:pypi/x", npm("MCP_Server.git", "2025.1.14", pinned=True) | {"ecosystem": "pypi"}, ["CVE-2025-68144"]),
        ("client:codex", {"package": "pkg:npm/%40openai/codex", "version": "0.30.0"}, ["CVE-2025-59532"]),
        ("client:codex", {"package": "", "version": "0.30.0"}, []),
        ("pkg:vscode-extension/openai/chatgpt", {"version": "0.4.11"}, ["CVE-2025-59532"]),
        ("local:~/notes.js", {"ecosystem": "", "package": None}, []),
    ],
)
def test_which_release_a_tool_is_judged_by(identity, facts, names):
    assert [advisory.name for advisory in knowledge_about(identity, facts, {}).advisories] == names


def test_two_databases_records_of_one_flaw_are_one_advisory():
    plain = record("mcp-remote", ("introduced", "0"), ("fixed", "0.1.16")) | {"aliases": ["CVE-2025-6514"]}
    imported = {"npm/mcp-remote": advisories_in(parse_record(plain))}
    [advisory] = knowledge_about("remote:a.test", npm("mcp-remote", "0.1.9", pinned=True), imported).advisories
    assert (advisory.name, advisory.severity) == ("CVE-2025-6514", "critical")


def test_every_builtin_record_is_read():
    assert all(reading.advisories for reading in read_records(DATA_FOLDER / "advisories.json"))


def test_files_folders_and_archives_give_the_same(tmp_path):
    files = {
        "a/one.json": json.dumps(record("a", id="A-1")).encode("utf-16"),
        "two.json": json.dumps({"vulns": [record("b", id="A-2")]}).encode(),
        "README.md": b"#",
        "a/._one.json": b"\0",
    }
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive, tarfile.open(tmp_path / "all.tar.gz", "w:gz") as tar:
        for name, content in files.items():
            (tmp_path / "all" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "all" / name).write_bytes(content)
            archive.writestr(name, content)
            tar.addfile(tar.gettarinfo(tmp_path / "all" / name, f"./{name}"), io.BytesIO(content))
    for name in ("all", "all.zip", "all.tar.gz"):
        assert [reading.id for reading in read_records(tmp_path / name)] == ["A-1", "A-2"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("{", "JSON"), ("{}", "missing required field `id`")],
)
def test_a_bad_record_is_named(tmp_path, content, cause):
    (tmp_path / "a.json").write_text(content)
    [reading] = read_records(tmp_path / "a.json")
    assert cause in reading.fault


@pytest.mark.parametrize("name", ["absent.json", "cut.zip", "cut.tgz"])
def test_a_source_that_cannot_be_opened_is_named(tmp_path, name):
    for damaged in ("cut.zip", "cut.tgz"):
        (tmp_path / damaged).write_bytes(b"PK\3\4")
    with pytest.raises(UnreadableAdvisories, match=name):
        list(read_records(tmp_path / name))


@pytest.mark.parametrize("ecosystem", ["npm", "PyPI", "pypi", "Go", "NuGet", "VSCode:https://open-vsx.org"])
@pytest.mark.parametrize("version", ["", " ", "v", "latest", "1.0.0\0"])
def test_what_is_no_version_is_unknown_in_every_ecosystem(ecosystem, version):
    assert applies(record("notes", ("introduced", "1.0.0"), ecosystem=ecosystem), version)
    assert not applies(record("notes", ("introduced", "0"), ("fixed", "9.0.0"), ecosystem=ecosystem), version)


def test_an_images_flavour_is_no_earlier_release():
    plain = record("", ("introduced", "0"), ("fixed", "4.2.3"))
    plain["affected"][0]["package"] = {"purl": "pkg:docker/mcp/notes"}
    tags = ("4.2.2-alpine", "4.2.3-rc1", "4.2.3-alpine", "3f2a1b")
    assert [applies(plain, tag) for tag in tags] == [True, True, False, False]


def test_a_range_that_cannot_be_read_leaves_the_listed_versions():
    plain = record("notes", ("introduced", "0"), ("fixed", "0.7.1.fix1"), ecosystem="PyPI", versions=["0.7"])
    assert [applies(plain, each) for each in ("0.7.0", "0.8")] == [True, False]


@pytest.mark.parametrize("event", ["introduced", "fixed", "last_affected", "limit"])
def test_a_bound_that_is_no_version_costs_only_its_range_and_is_a_warning(tmp_path, event):
    plain = record("notes", ("introduced", "0"), (event, "0.2.0-n653"), ecosystem="PyPI")
    plain["affected"][0]["ranges"].append({"events": [{"introduced": "2.0"}, {"fixed": "3.0"}]})
    (tmp_path / "a.json").write_text(json.dumps(plain))
    [reading] = read_records(tmp_path / "a.json")
    assert (reading.fault, ["'0.2.0-n653'" in each for each in reading.warnings]) == ("", [True])
    assert [applies(plain, each) for each in ("1.0", "2.5")] == [False, True]


@pytest.mark.parametrize(
    ("events", "affected"),
    [
        ([("limit", "2.0.0")], "1.5.0"),
        ([("limit", "10.0.0"), ("limit", "2.0.0")], "1.5.0 2.0.0 9.0.0"),
        ([("limit", "2.0.0"), ("fixed", "9.0.0")], "1.5.0"),
        ([("limit", "2.0.0"), ("limit", "*")], "1.5.0 2.0.0 9.0.0 10.0.0 latest"),
    ],
)
def test_the_highest_limit_bounds_a_range(events, affected):
    plain = record("notes", ("introduced", "1.0.0"), *events)
    versions = ("0.5.0", "1.5.0", "2.0.0", "9.0.0", "10.0.0", "latest")
    assert [each for each in versions if applies(plain, each)] == affected.split()


def test_a_limit_is_no_fix():
    [advisory] = advisories_in(parse_record(record("notes", ("introduced", "0"), ("limit", "2.0.0"))))
    assert advisory.fixed_in == []


def reaches(plain, **facts):
    imported = {"vscode-extension/acme/notes": advisories_in(parse_record(plain))}
    return bool(knowledge_about("pkg:vscode-extension/acme/notes", {"version": "1.0.0"} | facts, imported).advisories)


@pytest.mark.parametrize("how", [{"versions": ["1.0.0"]}, {"ranges": [{"events": [{"introduced": "0"}]}]}])
@pytest.mark.parametrize(
    ("name", "package", "reached"),
    [
        ("MAL-1", {"ecosystem": "VSCode:https://open-vsx.org"}, ["open-vsx"]),
        ("FLAW-1", {"ecosystem": "VSCode:https://open-vsx.org"}, ["open-vsx"]),
        ("MAL-1", {"purl": "pkg:vscode-extension/acme/notes?repository_url=https://open-vsx.org"}, ["open-vsx"]),
        ("MAL-1", {"ecosystem": "VSCode:https://extensions.corp.test"}, []),
        ("MAL-1", {"ecosystem": "VSCode"}, ["visual-studio"]),
        ("FLAW-1", {"ecosystem": "VSCode"}, ["visual-studio", "open-vsx"]),
    ],
)
def test_a_record_is_not_about_a_namesake_in_another_marketplace(name, package, reached, how):
    plain = {"id": name, "affected": [{"package": {"name": "acme.notes"} | package, **how}]}
    assert [each for each in ("visual-studio", "open-vsx") if reaches(plain, marketplace=each)] == reached
    assert reaches(plain, marketplace="visual-studio", side_loaded=True)


def test_one_record_can_name_other_versions_in_each_marketplace():
    plain = record("acme.notes", id="MAL-1", ecosystem="VSCode", versions=["2.0.0"])
    plain["affected"] += record("acme.notes", ecosystem="VSCode:https://open-vsx.org", versions=["1.0.0"])["affected"]
    assert [reaches(plain, marketplace=each) for each in ("visual-studio", "open-vsx")] == [False, True]
