"""The catalogue of known MCP servers. The first lines of `data/servers.yaml` explain its keys."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import yaml

from scanner.launch.packages import purl
from scoring.capabilities import Capability

_FILE = Path(__file__).parent.parent / "data" / "servers.yaml"
_ECOSYSTEMS = ("npm", "pypi", "docker", "golang")
_NEXT_IDENTITY = re.compile(r"#(?=(?:pkg|remote|git|url|program|python|smithery|local|container|ssh|inline):)")

# In place of a tool's name: any number of tools that are not named.
UNNAMED_TOOLS = "..."


class CatalogueTool(NamedTuple):
    """One tool of a server, with its capability classes."""

    name: str
    classes: frozenset[Capability]
    free_form: bool = False
    toolset: str = ""
    # Only an allow-list names it, so it is given every class that it might have.
    guessed: bool = False


@dataclass(frozen=True)
class CatalogueSetting:
    """A flag, variable, header or part of an address that narrows or widens a server."""

    spellings: tuple[str, ...]
    # It narrows the server for as long as it is not set.
    opt_in: bool
    # The values that count as set; empty for a plain switch.
    values: tuple[str, ...]
    read_only: bool
    keeps: Mapping[str, frozenset[Capability]]
    removes: frozenset[Capability]
    drops: tuple[str, ...]
    lists: Literal["kept", "added", "dropped", ""]
    default: tuple[str, ...]
    overruled_by: tuple[str, ...]
    since: str
    before: str

    def holds_in(self, version: str) -> bool:
        """Return whether a version has this setting. An unknown one, or a range, is taken to be the newest."""
        if not (numbers := _numbers(version)):
            return not self.before
        return numbers >= _numbers(self.since) and not (self.before and numbers >= _numbers(self.before))


@dataclass(frozen=True)
class CatalogueServer:
    """One entry of the catalogue."""

    title: str
    identities: tuple[str, ...]
    data: tuple[str, ...]
    tools: tuple[CatalogueTool, ...]
    settings: tuple[CatalogueSetting, ...]
    doubtful: bool


class CatalogueMatch(NamedTuple):
    """The catalogue's entry for an identity, and how the identity reaches it."""

    server: CatalogueServer
    is_remote: bool
    behind_unknown_code: bool


def find_server(identity: str) -> CatalogueMatch | None:
    """Return the catalogue's entry for a tool's identity, or None."""
    *in_front, own = _NEXT_IDENTITY.split(identity)
    server = next(filter(None, map(_by_identity().get, _spellings(own))), None)
    return CatalogueMatch(server, own.startswith("remote:"), bool(in_front)) if server else None


def _spellings(identity: str) -> Iterator[str]:
    yield identity
    start, _, selector = identity.partition("#")
    if start.startswith("remote:"):
        # No address in the catalogue is deeper than this.
        segments = start.split("/", 3)[:3]
        yield from ("/".join(segments[:length]) for length in range(len(segments), 0, -1))
    elif start.startswith(("program:", "python:")):
        yield start
    elif start.startswith(("container:", "ssh:")):
        yield f"program:{selector.partition(' ')[0]}"


@cache
def _by_identity() -> dict[str, CatalogueServer]:
    return {identity: server for server in servers() for identity in server.identities}


@cache
def servers() -> tuple[CatalogueServer, ...]:
    """Return every entry of the catalogue."""
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return tuple(map(_server, yaml.load(_FILE.read_bytes(), loader)))


def _server(entry: dict[str, Any]) -> CatalogueServer:
    groups = {"": entry.get("tools", {}), **entry.get("toolsets", {})}
    tools = [tool for toolset, listed in groups.items() for tool in _catalogue_tools(listed, toolset)]
    if "classes" in entry:
        tools.append(CatalogueTool(UNNAMED_TOOLS, _classes(entry["classes"])))
    return CatalogueServer(
        title=entry["title"],
        identities=tuple(map(_identity, entry["is"].split())),
        data=tuple(entry["data"]),
        tools=tuple(tools),
        settings=tuple(map(_setting, entry.get("settings", ()))),
        doubtful=entry.get("doubtful", False),
    )


def _setting(entry: dict[str, Any]) -> CatalogueSetting:
    def words(key: str) -> tuple[str, ...]:
        return tuple(entry.get(key, "").split())

    return CatalogueSetting(
        spellings=words("by") or words("unless"),
        opt_in="unless" in entry,
        values=words("is"),
        read_only=entry.get("read_only", False),
        keeps={tool.name: tool.classes for tool in _catalogue_tools(entry.get("keeps", {}))},
        removes=_classes(entry.get("removes", "none")),
        drops=words("drops"),
        lists=entry.get("lists", ""),
        default=words("default"),
        overruled_by=words("overruled_by"),
        since=entry.get("since", ""),
        before=entry.get("before", ""),
    )


def _numbers(version: str) -> tuple[int, ...]:
    numbered = re.match(r"v?(\d{1,9}(?:\.\d{1,9})+)", version, re.ASCII)
    return tuple(map(int, numbered[1].split("."))) if numbered else ()


def _catalogue_tools(tools: dict[str, str], toolset: str = "") -> Iterator[CatalogueTool]:
    for classes, names in tools.items():
        for name in names.split():
            yield CatalogueTool(name.removesuffix("*"), _classes(classes), name.endswith("*"), toolset)


@cache
def _classes(words: str) -> frozenset[Capability]:
    return frozenset(Capability(word) for word in words.split() if word != "none")


def _identity(written: str) -> str:
    scheme, _, name = written.partition(":")
    return purl(scheme, name) if scheme in _ECOSYSTEMS else written
