"""Following one secret across laptops, until it has gone from all."""

import io
import json

import pytest
from django.core.exceptions import ValidationError

from console.cli import build_parser
from console.commands import administration, credentials
from inventory.models import Configuration, Credential, CredentialCopy
from scanner.report import MAX_LIST_LENGTH, MAX_TEXT_LENGTH
from tests.support.homes import SECRET, desktop, npx

OTHER = "ghp_" + "Hn4Vy68GsEk2" * 3
BROKEN = dict.fromkeys(desktop(), "{")


def report(company, laptop, token=SECRET, name="FORGE_TOKEN", files=None):
    files = files or desktop(forge=npx("forge-mcp@1.0.0", env={name: token}))
    return company.report(laptop, files, fingerprint_key=company.fingerprint_key(laptop))


def listed(company, query=""):
    return [(row["name"], row["status"], row["laptop_count"]) for row in company.rows(f"/credentials?{query}")]


def test_a_credential_is_followed_until_it_has_gone_everywhere(acme):
    report(acme, "ann")
    report(acme, "bob", OTHER)
    with acme.inside():
        assert Configuration.objects.filter(tool__kind="mcp_server").count() == 1
    assert report(acme, "bob") == (0, 0, 0)
    report(acme, "cat", name="GH_TOKEN")
    assert listed(acme) == [("FORGE_TOKEN", "shared", 3), ("FORGE_TOKEN", "gone", 0)]
    assert listed(acme, "q=gh_tok") == listed(acme, "status=shared&kind=github") == [("FORGE_TOKEN", "shared", 3)]

    report(acme, "cat", "${FORGE_TOKEN}")
    for name in ("ann", "bob"):
        acme.call(
            "PUT", f"/laptops/{acme.laptop(name)['id']}/owner", {"owner_name": "", "owner_email": "ann@acme.test"}
        )
    assert listed(acme)[0] == ("FORGE_TOKEN", "single", 2)

    report(acme, "bob", files={"notes.txt": ""})
    acme.call("POST", f"/laptops/{(ann := acme.laptop('ann')['id'])}/retire")
    assert listed(acme, "q=GH_") == [("FORGE_TOKEN", "retired", 0)]
    acme.call("DELETE", f"/laptops/{ann}")
    (gone,) = acme.rows("/credentials?q=GH_")
    assert (gone["status"], acme.names(f"/credentials/{gone['id']}/copies")) == ("gone", ["FORGE_TOKEN", "GH_TOKEN"])
    assert gone["gone_at"]


@pytest.mark.sqlite_is_enough
def test_neither_an_unread_file_nor_a_scan_without_the_key_makes_one_look_gone(acme):
    def state():
        (credential,) = acme.rows("/credentials")
        return credential["status"], [row["stale"] for row in acme.rows(f"/credentials/{credential['id']}/copies")]

    report(acme, "ann")
    report(acme, "ann", files=BROKEN)
    assert state() == ("single", [True])
    acme.report("ann", desktop(forge=npx("forge-mcp@1.0.0", env={"FORGE_TOKEN": SECRET})))
    assert state() == ("single", [True])
    assert "1 laptop has sent no fingerprints" in acme.page("credentials")
    report(acme, "ann")
    assert state() == ("single", [False])


@pytest.mark.sqlite_is_enough
def test_a_secret_that_stays_in_its_file_is_not_called_removed(acme):
    report(acme, "ann")
    (credential,) = acme.rows("/credentials")
    (before,) = acme.rows(f"/credentials/{credential['id']}/copies")
    report(acme, "ann", files=desktop(git=npx("git-mcp@1.0.0", env={"GH_TOKEN": SECRET})))
    (after,) = acme.rows(f"/credentials/{credential['id']}/copies")
    assert after == before | {"name": "GH_TOKEN", "tool_name": "git", "tool": after["tool"]}


@pytest.mark.sqlite_is_enough
def test_one_that_is_pushed_beyond_the_limit_is_not_gone_and_the_laptop_says_so(acme):
    others = {f"A{number}_TOKEN": f"{OTHER}{number}" for number in range(MAX_LIST_LENGTH)}
    report(acme, "ann")
    report(acme, "ann", files=desktop(forge=npx("forge-mcp@1.0.0", env=others | {"FORGE_TOKEN": SECRET})))
    assert listed(acme, "q=FORGE") == [("FORGE_TOKEN", "single", 1)]
    (problem,) = acme.laptop("ann")["problems"]
    assert problem["message"] == "Only the first 200 credentials of forge are listed."


@pytest.mark.sqlite_is_enough
def test_a_token_in_a_text_goes_by_the_name_that_any_copy_gives_it(acme):
    report(acme, "ann", files={".claude/CLAUDE.md": f"Sign in with {SECRET}."})
    report(acme, "bob", files={".claude/CLAUDE.md": f"export FORGE_TOKEN={SECRET}"})
    assert listed(acme) == [("FORGE_TOKEN", "shared", 2)]


def test_switching_off_erases_them_and_a_key_works_for_one_organisation_until_then(acme, rival):
    key, files = acme.fingerprint_key("ann"), desktop(forge=npx("forge-mcp@1.0.0", env={"TOKEN": SECRET}))
    for company in (acme, rival):
        company.report("ann", files, fingerprint_key=key)
    assert (len(listed(acme)), listed(rival)) == (1, [])
    assert key not in json.dumps(acme.get("/settings"))

    assert acme.call("PATCH", "/settings", {"fingerprints": False}).json()["fingerprints"] is False
    acme.report("ann", files, fingerprint_key=key)
    assert acme.fingerprint_key("ann") == ""
    with acme.inside():
        assert (Credential.objects.count(), CredentialCopy.objects.count()) == (0, 0)
    acme.call("PATCH", "/settings", {"fingerprints": True})
    assert acme.fingerprint_key("ann") not in ("", key)
    actions = [row["action"] for row in acme.rows("/audit-events?q=fingerprints")]
    assert actions == ["fingerprints.switched_on", "fingerprints.switched_off"]


@pytest.mark.sqlite_is_enough
def test_what_is_not_a_fingerprint_is_not_stored(acme):
    sent = acme.scan(desktop(forge=npx("a", env={"TOKEN": SECRET})), fingerprint_key=acme.fingerprint_key("ann"))
    sent["tools"][-1]["credentials"][0]["fingerprint"] = SECRET
    acme.send("ann", sent)
    (problem,) = acme.laptop("ann")["problems"]
    assert (listed(acme), "32 hexadecimal digits" in problem["message"]) == ([], True)


def test_a_name_too_long_for_an_index_does_not_lose_the_report(acme):
    sent = acme.scan(desktop(forge=npx("a", env={"TOKEN": SECRET})), fingerprint_key=acme.fingerprint_key("ann"))
    long = "".join(map(chr, range(0x20000, 0x20000 + 7 * MAX_TEXT_LENGTH, 7)))
    sent["tools"][-1]["credentials"][0] |= {"name": long, "kind": long}
    assert acme.send("ann", sent).status_code == 200
    (name,) = acme.names("/credentials")
    assert long.startswith(name)


@pytest.mark.sqlite_is_enough
def test_the_command_finds_who_has_a_secret(acme, monkeypatch, capsys):
    def find(typed):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
        credentials.find(build_parser().parse_args(["credential", "find", "--org", "acme"]))
        return capsys.readouterr().out

    monkeypatch.setattr(administration, "migrate_if_empty", lambda: None)
    report(acme, "ann")
    assert find(f"Bearer {SECRET}\r\n") == f"ann (dev)  ~/{next(iter(desktop()))}:10  FORGE_TOKEN  Still there\n"
    assert find(f"TOKEN={SECRET}") == find(SECRET)
    assert find(OTHER) == "No laptop has reported this credential.\n"
    with pytest.raises(ValidationError, match="cannot be looked up"):
        find("hunter2")
