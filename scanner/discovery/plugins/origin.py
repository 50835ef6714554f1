"""Where a plugin came from, in whichever words its client recorded that."""

from __future__ import annotations

import re
from typing import NamedTuple

from scanner.files.document import Node, text_at
from scanner.launch.packages import address_without_version, purl
from scanner.normalise.endpoints import Endpoint

_ADDRESS_KEYS = ("repo", "url", "repositoryCloneUrl", "package", "path", "source")
_SCP_ADDRESS = re.compile(r"^[\w.-]{1,64}@([\w.-]{1,255}):/?")
_GITHUB_SHORTHAND = re.compile(r"\w[\w-]*/[\w.-]+")
_LOCAL_TYPES = ("local", "link", "directory", "file")


class PluginOrigin(NamedTuple):
    # A repository, a package or an address. Empty when it is unknown or on the laptop.
    address: str = ""
    side_loaded: bool = False
    insecure: bool = False
    # The value that says so.
    node: Node | None = None


def origin_of(source: Node | None) -> PluginOrigin:
    """Read a plugin's origin from an address, or from an object that holds one."""
    if source is None:
        return PluginOrigin()
    members = (source, *map(source.find, _ADDRESS_KEYS))
    node = next((member for member in members if member and isinstance(member.value, str) and member.value), None)
    if node is None:
        return PluginOrigin()
    if node.name == "package":
        return PluginOrigin(purl("pypi" if text_at(source, "source") == "pip" else "npm", node.text), node=node)
    if any(text_at(source, key) in _LOCAL_TYPES for key in ("source", "source_type", "type")):
        return PluginOrigin(side_loaded=True, node=node)
    return origin_at(node.text, node)


def origin_at(written: str, node: Node) -> PluginOrigin:
    url = _SCP_ADDRESS.sub(r"ssh://\1/", written.strip())
    if _GITHUB_SHORTHAND.fullmatch(url):
        url = f"https://github.com/{url}"
    if "://" not in url or url.startswith("file:"):
        return PluginOrigin(side_loaded=True, node=node)
    endpoint = Endpoint.parse(url)
    address = address_without_version(url).removesuffix(".git")
    insecure = endpoint.insecure or (endpoint.scheme == "git" and not endpoint.on_laptop)
    return PluginOrigin(address.lower() if endpoint.host == "github.com" else address, insecure=insecure, node=node)
