"""The plugins of JetBrains IDEs and Android Studio, from the `plugin.xml` in each one's jar."""

from __future__ import annotations

import os
import re
import struct
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO
from xml.parsers import expat

from scanner.discovery.result import Discovery, FoundPath
from scanner.facts.extensions import IdeExtensionFacts
from scanner.files.disk import Disk, exists, is_folder, may_be_folder
from scanner.files.syntax import UnreadableError, decode
from scanner.finders.extensions.hosts import ExtensionHost
from scanner.finders.extensions.known import KNOWN_IDS, borrowed_brand
from scanner.finders.extensions.wording import spoken_in
from scanner.report import Evidence, Tool

#: Size of the list of files in a JetBrains plugin's jar.
MAX_INDEX_BYTES = 32 * 1024 * 1024
#: Size of a JetBrains plugin's `plugin.xml`.
MAX_MEMBER_BYTES = 2 * 1024 * 1024

# The records at the end, with the longest comment that can follow them.
_TAIL_BYTES = 66 * 1024
_END, _END_64, _ENTRY = b"PK\5\6", b"PK\6\6", b"PK\1\2"
_ENTRY_FIELDS = struct.Struct("<4s6xH8xI4xH12xI")
_STORED = 0

_PRODUCT_AND_VERSION = r"([A-Za-z]+)(\d{4}(?:\.\d+)+)"
_DESCRIPTOR = "META-INF/plugin.xml"
_ELEMENTS = {
    "starts_at_launch": ("postStartupActivity", "backgroundPostStartupActivity"),
    "provides_tools": ("mcpTool", "mcpToolset", "mcpToolsProvider"),
}


def jetbrains_plugins(discovery: Discovery, host: ExtensionHost, folders: list[Path]) -> Iterator[Tool]:
    disk = discovery.disk
    for places in _newest_versions(disk, folders):
        switches = [path for place in places if exists(path := place / "disabled_plugins.txt") is not False]
        texts = [disk.text(path) for path in switches]
        disabled = {line.strip() for text in texts for line in (text or "").splitlines()}
        for plugin in _plugins(disk, places):
            descriptor = _descriptor(disk, plugin)
            if descriptor and (tool := _tool(discovery, FoundPath(plugin, clients=(host.id,)), descriptor, disabled)):
                depends_on = tuple(sorted({descriptor.path, *map(disk.label, switches)}))
                yield replace(tool, depends_on=depends_on, partial=None in texts)


class PluginXml:
    """A plugin's descriptor."""

    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        # The first line of each element, at any depth; and the text of those at the top.
        self.lines: dict[str, int] = {}
        self._texts: defaultdict[str, list[str]] = defaultdict(list)
        self._open: list[str] = []
        self._parser = parser = expat.ParserCreate()
        parser.UseForeignDTD(True)  # so that HTML's entities, which descriptions use, are passed over
        parser.EntityDeclHandler = parser.AttlistDeclHandler = _refuse_declarations
        parser.StartElementHandler = self._start
        parser.EndElementHandler = lambda _: self._open.pop()
        parser.CharacterDataHandler = self._characters
        try:
            parser.Parse(decode(content).lstrip(), True)
        except (expat.ExpatError, UnicodeError):
            raise UnreadableError("invalid_syntax", "The plugin's description is not valid XML.") from None

    def text(self, tag: str) -> str:
        return " ".join("".join(self._texts[tag]).split())

    def evidence(self, tag: str, text: str = "") -> Evidence:
        """Point at an element, without a line inside a jar: lines mean nothing to someone who opens it."""
        line = None if self.path.endswith(".jar") else self.lines.get(tag)
        return Evidence(self.path, line, f"<{tag}>{text}</{tag}>" if text else f"<{tag}/>")

    def _start(self, tag: str, _attributes: object) -> None:
        self._open.append(tag)
        self.lines.setdefault(tag, self._parser.CurrentLineNumber)

    def _characters(self, text: str) -> None:
        if len(self._open) > 1:
            self._texts[self._open[1]].append(text)


def _refuse_declarations(*_: object) -> None:
    raise UnreadableError("invalid_syntax", "The plugin's description declares XML entities, which are not expanded.")


def _read_jar_member(jar: BinaryIO, name: bytes) -> bytes | None:
    """Take one small file out of a jar.

    `zipfile` would first build an object for each of its tens of thousands of classes, with no limit on their number.
    """
    try:
        index = _index(jar)
        position = index.find(name, _ENTRY_FIELDS.size)
        while position != -1:
            mark, method, size, name_length, offset = _ENTRY_FIELDS.unpack_from(index, position - _ENTRY_FIELDS.size)
            if mark == _ENTRY and name_length == len(name):
                return _content(jar, method, size, offset)
            position = index.find(name, position + 1)
    except (struct.error, zlib.error, ValueError, OverflowError):
        raise UnreadableError("invalid_syntax", "It is not a jar, or is damaged.") from None
    return None


def _index(jar: BinaryIO) -> bytes:
    jar.seek(max(0, jar.seek(0, os.SEEK_END) - _TAIL_BYTES))
    tail = jar.read(_TAIL_BYTES)
    size, offset = struct.unpack_from("<12xII", tail, tail.rindex(_END))
    if 0xFFFFFFFF in (size, offset):
        size, offset = struct.unpack_from("<40xQQ", tail, tail.rindex(_END_64))
    if size > MAX_INDEX_BYTES:
        raise UnreadableError("too_large", f"Its list of files is larger than {MAX_INDEX_BYTES // 2**20} MiB.")
    jar.seek(offset)
    index = jar.read(size)
    if size and not index.startswith(_ENTRY):
        raise ValueError
    return index


def _content(jar: BinaryIO, method: int, size: int, offset: int) -> bytes:
    jar.seek(offset)
    jar.seek(sum(struct.unpack("<26xHH", jar.read(30))), os.SEEK_CUR)  # past its name and extra fields
    content = jar.read(min(size, MAX_MEMBER_BYTES + 1))
    if method != _STORED:
        content = zlib.decompressobj(-zlib.MAX_WBITS).decompress(content, MAX_MEMBER_BYTES + 1)
    if len(content) > MAX_MEMBER_BYTES:
        raise UnreadableError("too_large", f"The plugin's description is larger than {MAX_MEMBER_BYTES // 2**20} MiB.")
    return content


def _newest_versions(disk: Disk, folders: list[Path]) -> Iterator[list[Path]]:
    """Yield each product's newest folders. An upgrade copies the plugins, and leaves the old folders behind."""
    products: defaultdict[str, defaultdict[tuple[int, ...], list[Path]]] = defaultdict(lambda: defaultdict(list))
    for entry in (entry for folder in folders for entry in disk.entries(folder)):
        if match := re.fullmatch(_PRODUCT_AND_VERSION, entry.name):
            products[match[1]][tuple(map(int, match[2].split(".")))].append(Path(entry))
    return (versions[max(versions)] for versions in products.values())


def _plugins(disk: Disk, places: list[Path]) -> Iterator[Path]:
    """Yield a product's plugins. On Linux they lie in its folder of data itself."""
    for folder in (folder for place in places for folder in (place, place / "plugins")):
        yield from (Path(entry) for entry in disk.entries(folder) if may_be_folder(entry) or _is_jar(entry.name))


def _is_jar(name: str) -> bool:
    return name.endswith(".jar") and not name.startswith("._")


def _descriptor(disk: Disk, plugin: Path) -> PluginXml | None:
    for path in _candidates(disk, plugin):
        with disk.opened(path) as file:
            if file:
                content = (
                    _read_jar_member(file, _DESCRIPTOR.encode()) if _is_jar(path.name) else file.read(MAX_MEMBER_BYTES)
                )
                if content is not None:
                    return PluginXml(disk.label(path), content)
    return None


def _candidates(disk: Disk, plugin: Path) -> list[Path]:
    """List where a plugin's descriptor may be. The jar named like it comes first: a library may have one too."""
    if not is_folder(plugin):
        return [plugin]
    jars = [Path(entry) for entry in disk.entries(plugin / "lib") if _is_jar(entry.name)]
    jars.sort(key=lambda jar: (plugin.name.lower() not in jar.name.lower(), len(jar.name)))
    return [plugin / _DESCRIPTOR, *jars]


def _tool(discovery: Discovery, found_path: FoundPath, xml: PluginXml, disabled: set[str]) -> Tool | None:
    plugin_id = xml.text("id") or xml.text("name")
    name = xml.text("name") or plugin_id
    description = " ".join(re.sub(r"<[^<>]*>", " ", xml.text("description")).split())
    by = "id" if plugin_id.lower() in KNOWN_IDS else spoken_in(name, description)
    if not plugin_id or not by:
        return None
    grounds = {fact: tag for fact, tags in _ELEMENTS.items() for tag in tags if tag in xml.lines}
    facts = IdeExtensionFacts(
        id=plugin_id,
        version=xml.text("version"),
        publisher=xml.text("vendor"),
        marketplace="jetbrains",
        recognised_by=by,
        borrowed_brand=borrowed_brand(name, plugin_id),
        provides_tools="provides_tools" in grounds,
        starts_at_launch="starts_at_launch" in grounds,
    )
    evidence = {fact: xml.evidence(tag) for fact, tag in grounds.items()}
    evidence["recognised_by"] = xml.evidence(by, description if by == "description" else xml.text(by))
    if facts.version:
        evidence["version"] = xml.evidence("version", facts.version)
    if facts.borrowed_brand:
        evidence["borrowed_brand"] = xml.evidence("name", name)
    identity = f"jetbrains-plugin:{plugin_id}"
    return discovery.tool(
        found_path, "ide_extension", name, identity, facts, evidence, enabled=plugin_id not in disabled
    )
