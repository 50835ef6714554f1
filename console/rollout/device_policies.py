"""Blocked extensions as downloads for a device manager: a macOS profile and a Windows .reg file."""

import json
import plistlib
import re
import uuid
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.http import HttpResponse

from governance.guardrails.approvals import unapproved_extensions
from governance.models import Guardrail, GuardrailMode
from governance.resolution import blocked_identities
from scanner.enforcement.clients.browsers import CHROMIUM_EXTENSION_ID, CHROMIUM_FAMILY, FIREFOX
from scanner.enforcement.clients.copilot import VSCODE
from tenants.models import Group, Organisation

PROFILE_TYPE = "application/x-apple-aspen-config"
REGISTRY_TYPE = "application/octet-stream"

# Strict, because a decision may name any text: these policies take `*` for every extension, and Chromium's a bad id
# for an error.
_VSCODE = re.compile(r"pkg:vscode-extension/([\w-]+)/([\w.-]+)", re.ASCII)
_CHROMIUM = re.compile(CHROMIUM_EXTENSION_ID)
_FIREFOX = re.compile(FIREFOX.extension_id, re.ASCII)

# The branded browsers first, as in the files that companies have deployed.
_CHROMIUM_FAMILY = sorted(CHROMIUM_FAMILY, key=lambda browser: browser.id == "chromium")
_POLICIES = r"HKEY_LOCAL_MACHINE\SOFTWARE\Policies"
_DELETED = "-"


class BlockedExtensions(NamedTuple):
    """The blocked extensions, as the value of each program's own policy. Each is empty if it has none."""

    vscode: dict[str, bool]
    chromium: list[str]
    firefox: dict[str, dict[str, str]]


def blocked_extensions(group: Group | None) -> BlockedExtensions:
    """Collect the extensions that are blocked, or lack approval, for a group or, with None, for the whole company."""
    enforced = Guardrail.objects.modes().names(GuardrailMode.ENFORCE, group.pk if group else None)
    blocked = blocked_identities(("ide_extension", "browser_extension"), group)
    identities = [identity for _, identity in (*blocked, *unapproved_extensions(enforced, group=group))]

    def ids(pattern: re.Pattern[str]) -> list[str]:
        return sorted({".".join(match.groups()) for match in map(pattern.fullmatch, identities) if match})

    denied = dict.fromkeys(ids(_VSCODE), False)
    return BlockedExtensions(
        # VS Code blocks whatever its policy does not mention.
        vscode={"*": True, **denied} if denied else {},
        chromium=ids(_CHROMIUM),
        firefox={addon: {"installation_mode": "blocked"} for addon in ids(_FIREFOX)},
    )


def _macos_profile(blocked: BlockedExtensions, organisation_slug: str) -> bytes:
    """Write a configuration profile.

    All of an organisation's profiles have one identifier, so a newer one, or a group's, replaces the other.
    """
    identifier = f"fleetlens.{organisation_slug}.blocked-extensions"
    payloads = [
        _payload(domain, f"{identifier}.{domain}") | settings for domain, settings in _profile_settings(blocked)
    ]
    return plistlib.dumps(
        _payload("Configuration", identifier)
        | {
            "PayloadDisplayName": "Fleetlens: blocked extensions",
            "PayloadScope": "System",
            # macOS refuses a profile with no payload, and it takes a profile to replace the last.
            "PayloadContent": payloads or [_payload("fleetlens", f"{identifier}.none") | {"NothingBlocked": True}],
        }
    )


def _profile_settings(blocked: BlockedExtensions) -> Iterator[tuple[str, dict[str, Any]]]:
    if blocked.vscode:
        yield VSCODE.device_policy.macos_domain, {"AllowedExtensions": json.dumps(blocked.vscode)}
    if blocked.chromium:
        for browser in _CHROMIUM_FAMILY:
            yield browser.device_policy.macos_domain, {"ExtensionInstallBlocklist": blocked.chromium}
    if blocked.firefox:
        settings = {"EnterprisePoliciesEnabled": True, "ExtensionSettings": blocked.firefox}
        yield FIREFOX.device_policy.macos_domain, settings


def _payload(kind: str, identifier: str) -> dict[str, Any]:
    return {
        "PayloadType": kind,
        "PayloadIdentifier": identifier,
        "PayloadUUID": str(uuid.uuid5(uuid.NAMESPACE_DNS, identifier)).upper(),
        "PayloadVersion": 1,
    }


def _windows_registry(blocked: BlockedExtensions) -> bytes:
    """Write a .reg file. It sets or deletes each policy whole, so nothing stays of an earlier one."""
    return "".join(["\ufeff", *(f"{line}\r\n" for line in _registry_lines(blocked))]).encode("utf-16-le")


def _registry_lines(blocked: BlockedExtensions) -> Iterator[str]:
    yield from ("Windows Registry Editor Version 5.00", "")

    allowed = _string(json.dumps(blocked.vscode)) if blocked.vscode else _DELETED
    yield from (rf"[{_POLICIES}\{VSCODE.device_policy.registry_key}]", f'"AllowedExtensions"={allowed}', "")

    for browser in _CHROMIUM_FAMILY:
        key = rf"{_POLICIES}\{browser.device_policy.registry_key}\ExtensionInstallBlocklist"
        yield from (f"[{_DELETED}{key}]", "")
        if blocked.chromium:
            values = (f'"{number}"={_string(each)}' for number, each in enumerate(blocked.chromium, start=1))
            yield from (f"[{key}]", *values, "")

    settings = _multi_string(json.dumps(blocked.firefox)) if blocked.firefox else _DELETED
    yield from (rf"[{_POLICIES}\{FIREFOX.device_policy.registry_key}]", f'"ExtensionSettings"={settings}', "")


def _string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _multi_string(text: str) -> str:
    """Write a REG_MULTI_SZ, the one type in which Firefox takes JSON."""
    return "hex(7):" + f"{text}\0\0".encode("utf-16-le").hex(",")


def profile_response(organisation: Organisation, group: Group | None) -> HttpResponse:
    return _download(
        _macos_profile(blocked_extensions(group), organisation.slug),
        PROFILE_TYPE,
        "enforcement.mobileconfig",
    )


def registry_response(group: Group | None) -> HttpResponse:
    return _download(_windows_registry(blocked_extensions(group)), REGISTRY_TYPE, "enforcement.reg")


def _download(content: bytes, media_type: str, name: str) -> HttpResponse:
    return HttpResponse(content, media_type, headers={"Content-Disposition": f'attachment; filename="{name}"'})
