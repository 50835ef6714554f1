import json
import plistlib
import re

import pytest

from governance.decisions import DecisionTarget, DecisionTerms, decide
from tenants.groups import get_or_create_group

CHROME_ID, ADDON = "a" * 32, "writer@acme.test"
BLOCKED = {
    "pkg:vscode-extension/acme/helper": "ide_extension",
    "jetbrains-plugin:acme": "ide_extension",
    f"pkg:chrome-extension/{CHROME_ID}": "browser_extension",
    f"firefox-addon:{ADDON}": "browser_extension",
    'firefox-addon:"]\\': "browser_extension",
}
VSCODE = {"*": True, "acme.helper": False}
FIREFOX = {ADDON: {"installation_mode": "blocked"}}


@pytest.fixture
def sales(acme):
    """The group, which alone has blocks."""
    with acme.inside():
        group = get_or_create_group("Sales", actor="test")
        for identity, kind in BLOCKED.items():
            decide(DecisionTarget(kind, identity), DecisionTerms("block", "Reviewed", group=group), actor="test")
    return f"?group={group.pk}"


def profile(company, query=""):
    return plistlib.loads(company.call("GET", f"/exports/enforcement.mobileconfig{query}").content)


def registry(company, query=""):
    return company.browser("viewer").get(f"/o/acme/exports/enforcement.reg{query}").content.decode("utf-16")


def test_a_profile_holds_each_programs_policy_and_keeps_its_identifier(acme, sales):
    full, empty = profile(acme, sales), profile(acme)
    payloads = {payload["PayloadType"]: payload for payload in full["PayloadContent"]}
    assert json.loads(payloads["com.microsoft.VSCode"]["AllowedExtensions"]) == VSCODE
    assert payloads["com.microsoft.Edge"]["ExtensionInstallBlocklist"] == [CHROME_ID]
    assert payloads["org.mozilla.firefox"]["ExtensionSettings"] == FIREFOX
    assert (full, full["PayloadIdentifier"]) == (profile(acme, sales), empty["PayloadIdentifier"])
    assert [payload["PayloadType"] for payload in empty["PayloadContent"]] == ["fleetlens"]


def test_a_reg_file_sets_each_policy_and_clears_what_an_earlier_one_set(acme, sales):
    full, empty = registry(acme, sales), registry(acme)
    key = r"HKEY_LOCAL_MACHINE\SOFTWARE\Policies\Google\Chrome\ExtensionInstallBlocklist"
    assert full.startswith("Windows Registry Editor Version 5.00\r\n")
    assert f'[-{key}]\r\n\r\n[{key}]\r\n"1"="{CHROME_ID}"\r\n' in full
    assert r'"AllowedExtensions"="{\"*\": true, \"acme.helper\": false}"' in full
    multi_string = bytes.fromhex(re.search(r"hex\(7\):(\S+)", full)[1].replace(",", ""))
    assert multi_string.decode("utf-16-le") == json.dumps(FIREFOX) + "\0\0"
    assert {f"[-{key}]", '"AllowedExtensions"=-', '"ExtensionSettings"=-'} < set(empty.splitlines())


def test_a_group_that_is_not_ours_is_not_found(rival, sales):
    for query in (sales, "?group=x", f"?group={'9' * 30}"):
        assert rival.call("GET", f"/exports/enforcement.reg{query}").status_code == 404
