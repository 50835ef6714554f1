"""The extensions of Firefox and the browsers built on it, from each profile's `extensions.json`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from scanner.discovery.result import Discovery
from scanner.files.bounds import real
from scanner.files.document import Node
from scanner.finders.extensions.browser_extension import BrowserExtension, ExtensionOrigin, ai_tools, is_store
from scanner.finders.extensions.hosts import ExtensionHost
from scanner.finders.extensions.manifests import ManifestText, node_or_empty, read_json
from scanner.report import Tool

_PART_OF_THE_BROWSER = ("app-builtin", "app-system-defaults", "app-system-addons", "app-system-profile")
# Broken, by an unknown signer, and missing.
_BAD_SIGNATURES = ("-2", "-1", "0")


def firefox_extensions(discovery: Discovery, host: ExtensionHost, folders: list[Path]) -> Iterator[Tool]:
    profiles = {real(each): (each, told_by) for folder in folders for each, told_by in _profiles(discovery, folder)}
    for profile, told_by in profiles.values():
        if listing := read_json(discovery.disk, path := profile / "extensions.json"):
            addons = filter(_is_users_extension, listing.select("addons", "*"))
            tools = ai_tools(discovery, host, (_extension(addon, path) for addon in addons))
            yield from (replace(tool, depends_on=told_by) for tool in tools)


def _profiles(discovery: Discovery, folder: Path) -> Iterator[tuple[Path, tuple[str, ...]]]:
    """Find a browser's profiles. `profiles.ini` names those kept elsewhere, but not the newer profile manager's."""
    index = folder / "profiles.ini"
    for written in re.findall(r"(?m)^Path ?=([^\0\n]+)", discovery.disk.text(index) or ""):
        written = written.strip().replace("\\", "/")
        is_absolute = re.match(r"/|[A-Za-z]:", written)
        if profile := discovery.places.on_disk(written, "browser profile") if is_absolute else folder / written:
            yield profile, (discovery.disk.label(index),)
    for parent in (folder, folder / "Profiles"):
        yield from ((profile, ()) for profile in discovery.disk.subfolders(parent))


def _is_users_extension(addon: Node) -> bool:
    built_in = node_or_empty(addon, "location").text.startswith(_PART_OF_THE_BROWSER)
    # One that is not visible is overridden by another copy.
    in_use = bool(node_or_empty(addon, "id").text) and node_or_empty(addon, "visible").value is not False
    return node_or_empty(addon, "type").text == "extension" and in_use and not built_in


def _extension(addon: Node, path: Path) -> BrowserExtension:
    addon_id, signature = node_or_empty(addon, "id").text, node_or_empty(addon, "signedState")
    name, description = (
        node_or_empty(addon, "defaultLocale", "name"),
        node_or_empty(addon, "defaultLocale", "description"),
    )
    granted = addon.select("userPermissions", "*", "*")
    switched_off = any(node_or_empty(addon, key).value is True for key in ("userDisabled", "appDisabled"))
    return BrowserExtension(
        id=addon_id,
        identity=f"firefox-addon:{addon_id}",
        place=path,
        name=ManifestText(name.text, name),
        description=ManifestText(description.text, description),
        version=node_or_empty(addon, "version"),
        manifest_version=node_or_empty(addon, "manifestVersion"),
        update_url=node_or_empty(addon, "updateURL"),
        origin=_origin(addon),
        enabled=node_or_empty(addon, "active").value is not False and not switched_off,
        granted=granted,
        named=granted + addon.select("optionalPermissions", "*", "*"),
        documents=[],
        unsigned=signature if signature.text in _BAD_SIGNATURES else None,
    )


def _origin(addon: Node) -> ExtensionOrigin:
    installer, address = node_or_empty(addon, "installTelemetryInfo", "source"), node_or_empty(addon, "sourceURI")
    foreign = node_or_empty(addon, "foreignInstall")
    if installer.text == "enterprise-policy":
        return ExtensionOrigin("policy", False, installer)
    # A download link may hold a token, so only its start is evidence.
    start = Node(address.document, address.keys, "/".join(address.text.split("/")[:3]))
    if is_store(address.text):
        return ExtensionOrigin("store", False, start)
    if foreign.value is True:
        return ExtensionOrigin("external", True, foreign)
    if address.text:
        return ExtensionOrigin("file", True, start)
    method = node_or_empty(addon, "installTelemetryInfo", "method")
    if method.text in ("install-from-file", "drag-and-drop"):
        return ExtensionOrigin("file", True, method)
    return ExtensionOrigin("store" if installer.text == "amo" else "", False, installer)
