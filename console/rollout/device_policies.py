"""The extensions that are blocked for the company or a group, as the values of each program's own policy.

Blocked extensions as a macOS configuration profile.

Blocked extensions as a .reg file. It sets or deletes each policy whole, so nothing stays of an earlier one.

The downloads for a device manager, as the pages and the API both serve them.
"""

import json
import plistlib
import re
import uuid
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.http import Http404, HttpResponse, QueryDict

from governance.resolution import blocked_identities
from tenants.models import Group, Organisation

# Strict, because a decision may name any text: these policies take `*` for every extension, and Chromium's a bad id
# for an error.
_VSCODE = re.compile(r"pkg:vscode-extension/([\w-]+)/([\w.-]+)", re.ASCII)
_CHROMIUM = re.compile(r"pkg:chrome-extension/([a-p]{32})")
_FIREFOX = re.compile(r"firefox-addon:([\w.-]*@[\w.-]+|\{[0-9a-fA-F-]{36}\})", re.ASCII)


class Browser(NamedTuple):
    macos_domain: str
    registry_key: str


CHROMIUM_BROWSERS = (
    Browser("com.google.Chrome", r"Google\Chrome"),
    Browser("com.microsoft.Edge", r"Microsoft\Edge"),
    Browser("com.brave.Browser", r"BraveSoftware\Brave"),
    Browser("org.chromium.Chromium", "Chromium"),
)


class BlockedExtensions(NamedTuple):
    """Each is empty when its programs have nothing to block."""

    vscode: dict[str, bool]
    chromium: list[str]
    firefox: dict[str, dict[str, str]]


def blocked_extensions(group: Group | None) -> BlockedExtensions:
    identities = [identity for _, identity in blocked_identities(("ide_extension", "browser_extension"), group)]

    def ids(pattern: re.Pattern[str]) -> list[str]:
        return sorted({".".join(match.groups()) for match in map(pattern.fullmatch, identities) if match})

    denied = dict.fromkeys(ids(_VSCODE), False)
    return BlockedExtensions(
        # VS Code blocks whatever its policy does not mention.
        vscode={"*": True, **denied} if denied else {},
        chromium=ids(_CHROMIUM),
        firefox={addon: {"installation_mode": "blocked"} for addon in ids(_FIREFOX)},
    )


def macos_profile(blocked: BlockedExtensions, organisation_slug: str) -> bytes:
    """All of an organisation's profiles have one identifier, so a newer one, or a group's, replaces the other."""
    identifier = f"fleetlens.{organisation_slug}.blocked-extensions"
    payloads = [_payload(domain, f"{identifier}.{domain}") | settings for domain, settings in _settings(blocked)]
    return plistlib.dumps(
        _payload("Configuration", identifier)
        | {
            "PayloadDisplayName": "Fleetlens: blocked extensions",
            "PayloadScope": "System",
            # macOS refuses a profile with no payload, and it takes a profile to replace the last.
            "PayloadContent": payloads or [_payload("fleetlens", f"{identifier}.none") | {"NothingBlocked": True}],
        }
    )


def _settings(blocked: BlockedExtensions) -> Iterator[tuple[str, dict[str, Any]]]:
    if blocked.vscode:
        yield "com.microsoft.VSCode", {"AllowedExtensions": json.dumps(blocked.vscode)}
    if blocked.chromium:
        for browser in CHROMIUM_BROWSERS:
            yield browser.macos_domain, {"ExtensionInstallBlocklist": blocked.chromium}
    if blocked.firefox:
        yield "org.mozilla.firefox", {"EnterprisePoliciesEnabled": True, "ExtensionSettings": blocked.firefox}


def _payload(kind: str, identifier: str) -> dict[str, Any]:
    return {
        "PayloadType": kind,
        "PayloadIdentifier": identifier,
        "PayloadUUID": str(uuid.uuid5(uuid.NAMESPACE_DNS, identifier)).upper(),
        "PayloadVersion": 1,
    }


_POLICIES = r"HKEY_LOCAL_MACHINE\SOFTWARE\Policies"
_DELETED = "-"


def windows_registry(blocked: BlockedExtensions) -> bytes:
    return "".join(["\ufeff", *(f"{line}\r\n" for line in _lines(blocked))]).encode("utf-16-le")


def _lines(blocked: BlockedExtensions) -> Iterator[str]:
    yield from ("Windows Registry Editor Version 5.00", "")

    allowed = _string(json.dumps(blocked.vscode)) if blocked.vscode else _DELETED
    yield from (rf"[{_POLICIES}\Microsoft\VSCode]", f'"AllowedExtensions"={allowed}', "")

    for browser in CHROMIUM_BROWSERS:
        key = rf"{_POLICIES}\{browser.registry_key}\ExtensionInstallBlocklist"
        yield from (f"[{_DELETED}{key}]", "")
        if blocked.chromium:
            values = (f'"{number}"={_string(each)}' for number, each in enumerate(blocked.chromium, start=1))
            yield from (f"[{key}]", *values, "")

    settings = _multi_string(json.dumps(blocked.firefox)) if blocked.firefox else _DELETED
    yield from (rf"[{_POLICIES}\Mozilla\Firefox]", f'"ExtensionSettings"={settings}', "")


def _string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _multi_string(text: str) -> str:
    """REG_MULTI_SZ, the one type in which Firefox takes JSON."""
    return "hex(7):" + f"{text}\0\0".encode("utf-16-le").hex(",")


PROFILE_TYPE = "application/x-apple-aspen-config"
REGISTRY_TYPE = "application/octet-stream"

_MAX_ID_DIGITS = 18


def profile_response(organisation: Organisation, query: QueryDict) -> HttpResponse:
    return _download(macos_profile(_blocked(query), organisation.slug), PROFILE_TYPE, "enforcement.mobileconfig")


def registry_response(query: QueryDict) -> HttpResponse:
    return _download(windows_registry(_blocked(query)), REGISTRY_TYPE, "enforcement.reg")


def _blocked(query: QueryDict) -> BlockedExtensions:
    return blocked_extensions(_group(asked) if (asked := query.get("group")) else None)


def _group(asked: str) -> Group:
    if asked.isdecimal() and len(asked) <= _MAX_ID_DIGITS and (group := Group.objects.filter(pk=int(asked)).first()):
        return group
    raise Http404("This organisation has no such group.")


def _download(content: bytes, media_type: str, name: str) -> HttpResponse:
    return HttpResponse(content, media_type, headers={"Content-Disposition": f'attachment; filename="{name}"'})
