"""One browser extension, whichever browser holds it: whether it is an AI tool, and its facts."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from scanner.discovery.result import Discovery, FoundPath
from scanner.facts.extensions import BrowserExtensionFacts
from scanner.files.document import Document, Node
from scanner.finders.extensions.hosts import ExtensionHost
from scanner.finders.extensions.known import borrowed_brand, chat_sites, host_of, names_model_api
from scanner.finders.extensions.manifests import ManifestText, evidence_of, recognised_by_words
from scanner.finders.extensions.wording import Recognition, is_much_of
from scanner.normalise.endpoints import Endpoint
from scanner.report import Tool

_STRONG_PERMISSIONS = frozenset(
    {
        *("browsingData", "clipboardRead", "cookies", "debugger", "declarativeNetRequestWithHostAccess"),
        *("desktopCapture", "downloads", "history", "management", "nativeMessaging", "pageCapture", "privacy", "proxy"),
        *("scripting", "tabCapture", "userScripts", "webRequest", "webRequestBlocking"),
    }
)
_BUILT_IN_MODELS = ("aiLanguageModelOriginTrial", "aiAssistantOriginTrial", "trialML")
_STORES = (
    *("clients2.google.com", "edge.microsoft.com", "extensionwebstorebase.edgesv.net", "extension-updates.opera.com"),
    *("extensionupdater.brave.com", "addons.mozilla.org", "versioncheck.addons.mozilla.org"),
)


class ExtensionOrigin(NamedTuple):
    source: str
    side_loaded: bool
    node: Node


class BrowserExtension(NamedTuple):
    id: str
    identity: str
    # It holds no version, so that an update is not a new installation.
    place: Path
    name: ManifestText
    description: ManifestText
    version: Node
    manifest_version: Node
    update_url: Node
    origin: ExtensionOrigin
    enabled: bool
    # Permissions and match patterns: those that it has, and all that its manifest names.
    granted: list[Node]
    named: list[Node]
    documents: list[Document]
    # The settings that say so, if any do.
    unsigned: Node | None = None
    incognito: Node | None = None


def is_store(url: str) -> bool:
    return Endpoint.parse(url).host in _STORES


def ai_tools(discovery: Discovery, host: ExtensionHost, extensions: Iterable[BrowserExtension]) -> Iterable[Tool]:
    """Make a tool of each browser extension that is an AI tool."""
    for extension in extensions:
        by_words = recognised_by_words(extension.id, extension.name, extension.description)
        if recognition := by_words or _recognised_by_reach(extension.named):
            yield _tool(discovery, host, extension, recognition)


def _recognised_by_reach(named: list[Node]) -> Recognition | None:
    for node in named:
        if node.text in _BUILT_IN_MODELS:
            return Recognition("permission", evidence_of(node))
        if names_model_api(node.text):
            return Recognition("hosts", evidence_of(node))
    sites = {host_of(node.text): node for node in named if host_of(node.text) not in ("", "*")}
    if is_much_of(bool(chat_sites(node.text)) for node in sites.values()):
        return Recognition("hosts", evidence_of(next(node for node in sites.values() if chat_sites(node.text))))
    return None


def _tool(discovery: Discovery, host: ExtensionHost, extension: BrowserExtension, recognition: Recognition) -> Tool:
    granted, origin, update_url = extension.granted, extension.origin, extension.update_url
    everywhere = [node for node in granted if host_of(node.text) == "*"]
    on_chat_sites = [node for node in granted if chat_sites(node.text)]
    strong = [node for node in granted if node.text in _STRONG_PERMISSIONS]
    facts = BrowserExtensionFacts(
        id=extension.id,
        version=extension.version.text,
        manifest_version={"2": 2, "3": 3}.get(extension.manifest_version.text, 0),
        recognised_by=recognition.by,
        borrowed_brand=borrowed_brand(extension.name.text, extension.id),
        install_source=origin.source,
        side_loaded=origin.side_loaded,
        update_host="" if is_store(update_url.text) else Endpoint.parse(update_url.text).host,
        unsigned=extension.unsigned is not None,
        all_sites=bool(everywhere),
        ai_sites=tuple(sorted({site for node in on_chat_sites for site in chat_sites(node.text)})),
        strong_permissions=tuple(sorted({node.text for node in strong})),
        incognito=extension.incognito is not None,
    )
    grounds = {
        "version": extension.version,
        "manifest_version": extension.manifest_version,
        "install_source": origin.node,
        "side_loaded": origin.node,
        "unsigned": extension.unsigned,
        "incognito": extension.incognito,
        "all_sites": next(iter(everywhere), None),
        "ai_sites": next(iter(on_chat_sites), None),
    }
    evidence = {fact: evidence_of(node) for fact, node in grounds.items() if node and getattr(facts, fact)}
    evidence["recognised_by"] = recognition.evidence
    if strong:
        holder = replace(strong[0], keys=strong[0].keys[:-1])
        evidence["strong_permissions"] = holder.evidence(facts.strong_permissions)
    if facts.update_host:
        evidence["update_host"] = update_url.evidence(facts.update_host)
    if facts.borrowed_brand:
        evidence["borrowed_brand"] = extension.name.evidence
    return discovery.tool(
        FoundPath(extension.place, clients=(host.id,)),
        "browser_extension",
        extension.name.text or extension.id,
        extension.identity,
        facts,
        evidence,
        enabled=extension.enabled,
        read=extension.documents,
    )
