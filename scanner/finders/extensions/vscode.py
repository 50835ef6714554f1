"""The extensions of VS Code and its forks: which folders are installed, and the facts of the AI tools among them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from scanner.clients import CLIENTS
from scanner.clients.row import Client
from scanner.discovery.result import Discovery, FoundPath
from scanner.facts.extensions import IdeExtensionFacts
from scanner.files.disk import Disk
from scanner.files.document import Document, Node
from scanner.finders.extensions.known import borrowed_brand, names_model_api
from scanner.finders.extensions.manifests import (
    ManifestText,
    evidence_of,
    newest,
    node_or_empty,
    read_json,
    recognised_by_words,
)
from scanner.finders.extensions.wording import Recognition, is_much_of, speaks_of_ai
from scanner.report import Tool

TOOLS = ("languageModelTools", "languageModelToolSets")
MCP_SERVERS = ("mcpServerDefinitionProviders", "modelContextServerCollections")
MODELS = ("languageModelChatProviders", "languageModels")

_FOR_THE_AGENT = (*TOOLS, *MCP_SERVERS, "chatParticipants", "chatAgents", "chatSkills", "chatSessions")
_LOOKS = {"themes", "iconThemes", "productIconThemes", "localizations"}
_PASSIVE = {*_LOOKS, "languages", "grammars", "snippets", "jsonValidation", "configurationDefaults"}

# An extension with one of these has a trade of its own, and a tool for the agent is something that it does on the side.
_TRADE_POINTS = {"languages", "grammars", "debuggers", "taskDefinitions", "customEditors", "notebooks"}
_TRADE_CATEGORIES = {"programming languages", "linters", "formatters", "debuggers", "scm providers", "azure"}
_MOST_COMMANDS_WITHOUT_A_TRADE = 20
# Of more than this, a third would be enough AI for the description to have said so.
_MOST_SETTINGS_JUDGED = 40
_MOST_KEYWORDS_JUDGED = 50

_MODEL_LIBRARIES = (
    *("openai", "ollama", "groq-sdk", "langchain", "@langchain/", "@anthropic-ai/", "@ai-sdk/", "@mistralai/"),
    *("@google/generative-ai", "@google/genai", "@huggingface/", "@modelcontextprotocol/", "@vscode/prompt-tsx"),
)

_SOURCES = {"gallery": "marketplace", "vsix": "vsix", "resource": "folder"}
_VERSION_ONWARDS = r"-\d{1,20}\.\d{1,20}\.\d.*"


def vscode_extensions(discovery: Discovery, found_path: FoundPath) -> Iterator[Tool]:
    editors = [client for client in CLIENTS if found_path.pattern in client.extensions]
    # The folder shows whose it is, even if nothing else of the editor is there.
    found_path = replace(found_path, clients=found_path.clients or (editors[0].id,))
    disk = discovery.disk
    obsolete = read_json(disk, found_path.path / ".obsolete")
    removed = {node.name.lower() for node in obsolete.children() if node.value} if obsolete else set()
    folders = [folder for folder in disk.subfolders(found_path.path) if not folder.name.startswith(".")]
    default = read_json(disk, found_path.path / "extensions.json", object)
    others = (read_json(disk, path, object) for editor in editors for path in _profile_lists(discovery, editor))
    lists = [each for each in (default, *others) if each]
    whole = bool(default and isinstance(default.value, list)) and not any(each.document.unread for each in lists)

    records = [record for each in lists for record in each.children()]
    kept = [folder for folder in folders if folder.name.lower() not in removed]
    for copy in (*_copies(kept, records, whole), *_copies_elsewhere(discovery, found_path.path, records)):
        root = read_json(disk, copy.folder / "package.json")
        if root and root.find("name"):
            manifest = VsCodeManifest(disk, copy.folder, root)
            if recognition := manifest.recognition():
                read = [each.document for each in (*lists, obsolete, root, manifest.messages) if each]
                yield _tool(discovery, found_path, copy, manifest, recognition, read)


class VsCodeManifest:
    """An extension's `package.json`, and whether it is that of an AI tool."""

    def __init__(self, disk: Disk, folder: Path, root: Node) -> None:
        self.root = root
        self.publisher = node_or_empty(root, "publisher").text.lower() or "undefined_publisher"  # the editor's own word
        self.package_name = node_or_empty(root, "name").text.lower()
        self.id = f"{self.publisher}.{self.package_name}"
        nodes = root.find("displayName") or node_or_empty(root, "name"), node_or_empty(root, "description")
        translated = any(node.text.startswith("%") for node in nodes)
        self.messages = read_json(disk, folder / "package.nls.json") if translated else None
        self.name, self._description = map(self._translated, nodes)
        self._points = {node.name: node for node in root.select("contributes", "*") if node.value}

    def contribution(self, *points: str) -> Node | None:
        return next((self._points[point] for point in points if point in self._points), None)

    def recognition(self) -> Recognition | None:
        if self._does_nothing():
            return None
        description = self._description
        if self._points.keys() & _TRADE_POINTS:  # what comes after its first sentence, it does on the side
            description = ManifestText(description.text.partition(". ")[0], description.node)
        if by_words := recognised_by_words(self.id, self.name, description):
            return by_words
        if models := self.contribution(*MODELS):
            return Recognition("contribution", evidence_of(models))
        if by_keywords := self._by_keywords(f"{self.name.text} {description.text}"):
            return by_keywords
        return None if self._has_a_trade() else self._by_purpose() or self._by_settings()

    def _translated(self, node: Node) -> ManifestText:
        key = re.fullmatch(r"%(.+)%", node.text)
        message = self.messages.find(key[1]) if key and self.messages else None
        return ManifestText((message.find("message") or message).text if message else node.text, node)

    def _categories(self) -> dict[str, Node]:
        return {node.text.lower(): node for node in self.root.select("categories", "*")}

    def _does_nothing(self) -> bool:
        """Tell whether it is a theme, a grammar or a pack, and so no AI tool whatever its name."""
        if self._points.keys() & _LOOKS and self._categories().keys() == {"themes"}:
            return True
        has_code = self.root.find("main") or self.root.find("browser")
        declares = self._points or node_or_empty(self.root, "extensionPack").value
        return bool(declares) and not has_code and self._points.keys() <= _PASSIVE

    def _has_a_trade(self) -> bool:
        many_commands = len(self.root.select("contributes", "commands", "*")) > _MOST_COMMANDS_WITHOUT_A_TRADE
        return many_commands or bool(
            self._points.keys() & _TRADE_POINTS or self._categories().keys() & _TRADE_CATEGORIES
        )

    def _by_keywords(self, context: str) -> Recognition | None:
        """Recognise an AI tool by its keywords.

        The context may show that "gemini" is a protocol. A keyword "ai" is no word of another language.
        """
        keywords = self.root.select("keywords", "*")[:_MOST_KEYWORDS_JUDGED]
        telling = [node for node in keywords if speaks_of_ai(f"{node.text.upper()}. {context}")]
        if is_much_of(node in telling for node in keywords) and (len(telling) > 1 or not self._has_a_trade()):
            return Recognition(
                "keywords", node_or_empty(self.root, "keywords").evidence([node.text for node in telling])
            )
        return None

    def _by_purpose(self) -> Recognition | None:
        if point := self.contribution(*_FOR_THE_AGENT):
            return Recognition("contribution", evidence_of(point))
        if category := self._categories().get("ai"):  # not "Chat", where messengers are too
            return Recognition("category", evidence_of(category))
        for library in self.root.select("dependencies", "*"):
            if library.name.startswith(_MODEL_LIBRARIES):
                return Recognition("dependency", evidence_of(library))
        return None

    def _by_settings(self) -> Recognition | None:
        sections = node_or_empty(self.root, "contributes", "configuration")
        settings = sections.select("properties", "*") or sections.select("*", "properties", "*")
        if len(settings) > _MOST_SETTINGS_JUDGED:
            return None
        telling = [node for node in settings if _sets_up_a_model(node)]
        if is_much_of(node in telling for node in settings):
            return Recognition("settings", evidence_of(telling[0]))
        return None


def _sets_up_a_model(setting: Node) -> bool:
    default = node_or_empty(setting, "default").text
    return names_model_api(default) or speaks_of_ai(
        f"{setting.name} {default} {node_or_empty(setting, 'description').text}"
    )


class _ExtensionCopy(NamedTuple):
    folder: Path
    # Its entry in a profile's list.
    record: Node | None
    enabled: bool = True


def _profile_lists(discovery: Discovery, editor: Client) -> list[Path]:
    user_folders = sorted({place.partition("/User/")[0] for place in editor.places if "/User/" in place})
    patterns = (f"{folder}/User/profiles/*/extensions.json" for folder in user_folders)
    return [path for pattern in patterns for path in discovery.places.matching(pattern)]


def _copies(folders: list[Path], records: list[Node], lists_are_whole: bool) -> Iterator[_ExtensionCopy]:
    """Yield the versions of each extension that profiles list.

    Failing that, the newest: off, if no profile can have it.
    """
    listed = {_location(record).rpartition("/")[2].lower(): record for record in reversed(records)}
    versions = defaultdict(list)
    for folder in folders:
        versions[re.sub(_VERSION_ONWARDS, "", folder.name.lower())].append(folder)
    for group in versions.values():
        copies = [
            _ExtensionCopy(folder, listed[folder.name.lower()]) for folder in group if folder.name.lower() in listed
        ]
        yield from copies or [_ExtensionCopy(newest(group) or group[0], None, enabled=not lists_are_whole)]


def _copies_elsewhere(discovery: Discovery, home: Path, records: list[Node]) -> Iterator[_ExtensionCopy]:
    """Yield the extensions that were installed from a location, and stay there."""
    elsewhere = {
        _location(each): each for each in records if node_or_empty(each, "metadata", "source").text == "resource"
    }
    for written, record in elsewhere.items():
        folder = discovery.places.on_disk(re.sub(r"^/(?=[A-Za-z]:)", "", written), "extension")
        if folder and folder.parent != home:
            yield _ExtensionCopy(folder, record)


def _location(record: Node) -> str:
    return node_or_empty(record, "relativeLocation").text or node_or_empty(record, "location", "path").text


def _is_microsofts_build(found_path: FoundPath) -> bool:
    return "vscode" in found_path.clients and not re.search("-oss|codium", found_path.pattern)


def _tool(
    discovery: Discovery,
    found_path: FoundPath,
    copy: _ExtensionCopy,
    manifest: VsCodeManifest,
    recognition: Recognition,
    read: list[Document],
) -> Tool:
    root = manifest.root
    source = copy.record.find("metadata", "source") if copy.record else None
    install_source = _SOURCES.get(source.text, "") if source else ""
    untrusted = node_or_empty(root, "capabilities", "untrustedWorkspaces", "supported")
    at_launch = (event for event in root.select("activationEvents", "*") if event.text in ("*", "onStartupFinished"))
    grounds = {
        "side_loaded": source if install_source in ("vsix", "folder") else None,
        "provides_tools": manifest.contribution(*TOOLS),
        "provides_mcp_servers": manifest.contribution(*MCP_SERVERS),
        "provides_models": manifest.contribution(*MODELS),
        "starts_at_launch": next(at_launch, None),
        "runs_untrusted": untrusted if untrusted.value is True else None,
    }
    facts = IdeExtensionFacts(
        id=manifest.id,
        version=node_or_empty(root, "version").text,
        publisher=manifest.publisher,
        marketplace="visual-studio" if _is_microsofts_build(found_path) else "open-vsx",
        recognised_by=recognition.by,
        borrowed_brand=borrowed_brand(manifest.name.text, manifest.id),
        install_source=install_source,
        **{fact: node is not None for fact, node in grounds.items()},
    )
    evidence = {fact: evidence_of(node) for fact, node in {**grounds, "version": root.find("version")}.items() if node}
    evidence["recognised_by"] = recognition.evidence
    if facts.borrowed_brand:
        evidence["borrowed_brand"] = manifest.name.evidence
    identity = f"pkg:vscode-extension/{manifest.publisher}/{manifest.package_name}"
    name = manifest.name.text or manifest.id
    # Its source is the editor's folder: its own is named for its version, and an update is not a new installation.
    return discovery.tool(found_path, "ide_extension", name, identity, facts, evidence, enabled=copy.enabled, read=read)
