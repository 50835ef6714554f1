"""The extensions of Chrome and the browsers built on it, from each profile's records and `Extensions` folder."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from scanner.discovery.result import Discovery
from scanner.files.disk import Disk, exists
from scanner.files.document import Document, Node
from scanner.finders.extensions.browser_extension import BrowserExtension, ExtensionOrigin, ai_tools, is_store
from scanner.finders.extensions.hosts import ExtensionHost
from scanner.finders.extensions.known import host_of
from scanner.finders.extensions.manifests import ManifestText, is_plain_name, newest, node_or_empty, read_json
from scanner.host.own_files import CHROMIUM_DROP_IN, CHROMIUM_POLICIES
from scanner.report import Tool

_ID = r"[a-p]{32}"
_MESSAGE = r"__MSG_([\w@]{1,200}?)__"
# Weakest first. Which of them holds the records depends on the system.
_PREFERENCES = ("Preferences", "Secure Preferences")
_NOBODYS_PROFILES = ("System Profile", "Guest Profile")

# By a record's `location`.
_SOURCES = {
    "1": "store",
    **dict.fromkeys(("2", "3", "6"), "external"),
    **dict.fromkeys(("7", "9"), "policy"),
    "4": "unpacked",
    "8": "command-line",
}
_LOADED_IN_PLACE = ("4", "8")
_PART_OF_THE_BROWSER = ("5", "10")
_STATE_OFF, _STATE_UNINSTALLED = "0", "2"
# Chromium's DISABLE_BLOCKED_BY_POLICY.
_BLOCKED_BY_POLICY = 1 << 16

_REQUIRED = (("permissions", "*"), ("host_permissions", "*"), ("content_scripts", "*", "matches", "*"))
_ALSO_NAMED = (
    ("optional_permissions", "*"),
    ("optional_host_permissions", "*"),
    ("content_security_policy",),
    ("content_security_policy", "extension_pages"),
    ("chrome_settings_overrides", "search_provider", "search_url"),
)


def chromium_extensions(discovery: Discovery, host: ExtensionHost, folders: list[Path]) -> Iterator[Tool]:
    for folder in folders:
        for profile in _profiles(discovery.disk, folder):
            yield from ai_tools(discovery, host, _Profile(discovery, host, profile).extensions())


def _is_blocked_by_company(discovery: Discovery, host: ExtensionHost, profile: Path, extension_id: str) -> bool:
    """Tell whether the policy that disabled an extension is the company's and not ours. If in doubt, it is.

    A profile records only that some policy did, and that outlasts a withdrawn block until the browser next starts.
    """
    laptop = discovery.laptop
    if host.id not in CHROMIUM_POLICIES:
        return True
    if laptop.os != "linux":
        return f"pkg:chrome-extension/{extension_id}" not in laptop.blocked_extensions
    if laptop.root is None or discovery.disk.label(profile).startswith(("~/.var/app/", "~/snap/")):
        return True
    blocking = {
        path.name
        for path in discovery.places.matching(f"/{CHROMIUM_POLICIES[host.id]}/*")
        if (policy := read_json(discovery.disk, path)) and _blocks(policy, extension_id)
    }
    if blocking:
        return blocking != {CHROMIUM_DROP_IN}
    # The browser keeps the cloud policies of a user and of the machine here.
    return any(exists(folder / "Policy") for folder in (profile, profile.parent))


def _blocks(policy: Node, extension_id: str) -> bool:
    blocked = {each.text for each in policy.select("ExtensionInstallBlocklist", "*")}
    allowed = {each.text for each in policy.select("ExtensionInstallAllowlist", "*")}
    for mode in policy.select("ExtensionSettings", "*", "installation_mode"):
        ids = map(str.strip, str(mode.keys[-2]).split(","))
        (blocked if mode.text in ("blocked", "removed") else allowed).update(ids)
    return extension_id in blocked or ("*" in blocked and extension_id not in allowed)


def _profiles(disk: Disk, folder: Path) -> list[Path]:
    """Find a browser's profiles by their files, since `Local State` holds a key. Opera's own folder is one too."""
    below = (*disk.subfolders(folder), *disk.subfolders(folder / "_side_profiles"))
    inner = (each for each in below if each.name not in _NOBODYS_PROFILES)
    marks = ("Extensions", *_PREFERENCES)
    return [each for each in (folder, *inner) if any(exists(each / mark) is not False for mark in marks)]


class _Profile:
    def __init__(self, discovery: Discovery, host: ExtensionHost, folder: Path) -> None:
        self._discovery = discovery
        self._host = host
        self._disk = discovery.disk
        self._folder = folder
        files = [root for name in _PREFERENCES if (root := read_json(self._disk, folder / name))]
        self._documents = [root.document for root in files]
        # The other file may keep a stub, which says nothing of where the extension is.
        self._records = {
            record.name: record
            for root in files
            for record in root.select("extensions", "settings", "*")
            if any(map(record.find, ("location", "path", "manifest")))
        }
        self._records_are_whole = bool(self._records) and not any(each.unread for each in self._documents)

    def extensions(self) -> Iterator[BrowserExtension]:
        on_disk = (entry.name for entry in self._disk.entries(self._folder / "Extensions"))
        no_record = Document(self._disk.label(self._folder), str(self._folder)).root
        for extension_id in sorted({*self._records, *on_disk}):
            record = self._records.get(extension_id, no_record)
            gone = node_or_empty(record, "state").text == _STATE_UNINSTALLED
            if (
                re.fullmatch(_ID, extension_id)
                and not gone
                and node_or_empty(record, "location").text not in _PART_OF_THE_BROWSER
            ):
                folder = self._folder_of(extension_id, record)
                # The record's copy comes second: it is in its user's language, and so differs between laptops.
                own = read_json(self._disk, folder / "manifest.json") if folder else None
                manifest = own if own and not own.document.unread else record.find("manifest") or own
                if manifest and not manifest.find("theme"):
                    yield self._extension(extension_id, record, manifest, folder)

    def _folder_of(self, extension_id: str, record: Node) -> Path | None:
        written = node_or_empty(record, "path").text
        if node_or_empty(record, "location").text in _LOADED_IN_PLACE:
            return self._discovery.places.on_disk(written, "unpacked extension")
        versions = {each.name: each for each in self._disk.subfolders(self._folder / "Extensions" / extension_id)}
        return versions.get(written.replace("\\", "/").rpartition("/")[2]) or newest(versions.values())

    def _extension(self, extension_id: str, record: Node, manifest: Node, folder: Path | None) -> BrowserExtension:
        messages = self._messages(manifest, folder)
        required = [node for keys in _REQUIRED for node in manifest.select(*keys)]
        recorded = extension_id in self._records
        in_place = node_or_empty(record, "location").text in _LOADED_IN_PLACE
        incognito = node_or_empty(record, "incognito")
        return BrowserExtension(
            id=extension_id,
            identity=f"pkg:chrome-extension/{extension_id}",
            place=self._folder if in_place else self._folder / "Extensions" / extension_id,
            name=_translated(node_or_empty(manifest, "name"), messages),
            description=_translated(node_or_empty(manifest, "description"), messages),
            version=node_or_empty(manifest, "version"),
            manifest_version=node_or_empty(manifest, "manifest_version"),
            # An unpacked extension is never updated, whatever its manifest says.
            update_url=node_or_empty(record if in_place else manifest, "update_url"),
            origin=_origin(record, manifest),
            enabled=self._is_on(record) if recorded else not self._records_are_whole,
            granted=_granted(record, required),
            named=required + [node for keys in _ALSO_NAMED for node in manifest.select(*keys)],
            documents=[*self._documents, manifest.document, *([messages.document] if messages else [])],
            incognito=incognito if incognito.value is True else None,
        )

    def _is_on(self, record: Node) -> bool:
        """Tell whether an extension is on. A block of ours fixes nothing, so it does not count as off."""
        reasons = record.find("disable_reasons")  # a list, and before that a mask of bits
        if reasons and reasons.value in (_BLOCKED_BY_POLICY, [_BLOCKED_BY_POLICY]):
            return not _is_blocked_by_company(self._discovery, self._host, self._folder, record.name)
        return not reasons.value if reasons else node_or_empty(record, "state").text != _STATE_OFF

    def _messages(self, manifest: Node, folder: Path | None) -> Node | None:
        if not folder or not any("__MSG_" in node_or_empty(manifest, key).text for key in ("name", "description")):
            return None
        locales = filter(is_plain_name, (node_or_empty(manifest, "default_locale").text, "en", "en_US"))
        files = (read_json(self._disk, folder / "_locales" / locale / "messages.json") for locale in locales)
        return next(filter(None, files), None)


def _translated(node: Node, messages: Node | None) -> ManifestText:
    if not messages or not isinstance(messages.value, dict):
        return ManifestText(node.text, node)
    keys = {key.lower(): key for key in messages.value}

    def message(match: re.Match[str]) -> str:
        return node_or_empty(messages, keys.get(match[1].lower(), ""), "message").text or match[0]

    return ManifestText(re.sub(_MESSAGE, message, node.text, count=4), node)


def _origin(record: Node, manifest: Node) -> ExtensionOrigin:
    location, from_webstore = node_or_empty(record, "location"), node_or_empty(record, "from_webstore")
    source = _SOURCES.get(location.text, "")
    if source not in ("store", "external"):
        return ExtensionOrigin(source, location.text in _LOADED_IN_PLACE, location)
    # `from_webstore` is false for Edge's and Opera's stores, and for what a browser installs by itself.
    vouched_for = (
        is_store(node_or_empty(manifest, "update_url").text)
        or node_or_empty(record, "was_installed_by_default").value is True
    )
    if from_webstore.value is False and not vouched_for:
        return ExtensionOrigin("file" if source == "store" else source, True, from_webstore)
    return ExtensionOrigin(source, False, location)


def _granted(record: Node, required: list[Node]) -> list[Node]:
    """Return an extension's permissions, with the optional ones that its user gave and without withheld sites."""
    granted = required + record.select("active_permissions", "*", "*")
    if node_or_empty(record, "withholding_permissions").value is not True:
        return granted
    return [node for node in granted if not host_of(node.text)] + record.select("runtime_granted_permissions", "*", "*")
