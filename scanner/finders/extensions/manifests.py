"""Reads the JSON that describes extensions. None of it is kept: a laptop has hundreds, and some run to megabytes."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from scanner.files.disk import Disk
from scanner.files.document import Node
from scanner.files.jsonc import JsonFile
from scanner.finders.extensions.known import KNOWN_IDS
from scanner.finders.extensions.wording import Recognition, spoken_in
from scanner.normalise.versions import numbers_in
from scanner.report import Evidence


class ManifestText(NamedTuple):
    """A name or a description as people see it, and where the manifest has it or its placeholder."""

    text: str
    node: Node

    @property
    def evidence(self) -> Evidence:
        return self.node.evidence(self.text)


def read_json(disk: Disk, path: Path, holding: type = dict) -> Node | None:
    """Read a JSON file, or return None if there is none. One that cannot be read is empty, and `unread`."""
    document = disk.load(path, JsonFile, holding)
    return document.root if document else None


def node_or_empty(node: Node, *keys: str) -> Node:
    """Follow some keys. What is not there gives a node with no text and no children, where it would stand."""
    return node.find(*keys) or Node(node.document, node.keys, None)


def evidence_of(node: Node) -> Evidence:
    return node.evidence(... if isinstance(node.value, (dict, list)) else node.value)


def is_plain_name(name: str) -> bool:
    """Tell whether a name from a file stays inside the folder that it is joined to."""
    return bool(re.fullmatch(r"\w[\w.+@ -]{0,200}", name))


def newest(folders: Iterable[Path]) -> Path | None:
    return max(folders, key=lambda folder: numbers_in(folder.name), default=None)


def recognised_by_words(extension_id: str, name: ManifestText, description: ManifestText) -> Recognition | None:
    if extension_id.lower() in KNOWN_IDS:
        return Recognition("id", name.evidence)
    by = spoken_in(name.text, description.text)
    return Recognition(by, (name if by == "name" else description).evidence) if by else None
