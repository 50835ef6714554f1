"""The marketplaces on a laptop: where each comes from, and what it offers. Sources are in Claude Code's form."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import PurePosixPath, PureWindowsPath
from typing import NamedTuple

from scanner.clients import CLIENTS
from scanner.clients.claude import claude_files
from scanner.clients.codex import codex_files
from scanner.clients.copilot import copilot_files
from scanner.discovery.plugins.origin import origin_of
from scanner.enforcement.guardrails.homes import Home
from scanner.enforcement.names import is_as_written
from scanner.enforcement.servers.public import public_address
from scanner.files.document import Node, node_at, text_at
from scanner.redaction import redact_text

Source = dict[str, str]

# What a client's rules can take as the name of a plugin or of a marketplace.
NAME = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}"

_REPOSITORY = r"[\w-]+/[\w.-]+"
_URL = r"(?:https?://|ssh://(?:[\w.-]+@)?)[\w.-]+(?::\d+)?/[\w.~%/-]+|git@[\w.-]+:[\w.~/-]+"
# Of each kind of source: the member that says where it is, and what that may look like.
_PLACES = {
    "github": ("repo", _REPOSITORY),
    "git": ("url", _URL),
    "url": ("url", _URL),
    "npm": ("package", r"(?:@[\w.-]+/)?[\w.-]+"),
    "file": ("path", r".+"),
    "directory": ("path", r".+"),
}
_LOGIN = re.compile(r"(?<=^https://)[^/]*@|(?<=^http://)[^/]*@")
# Redaction can miss a token that stands in a path.
_LIKE_A_TOKEN = re.compile(r"(?=[a-z]*\d)[a-z\d]{20}|[a-f\d]{8}(?:-[a-f\d]{4}){3}", re.IGNORECASE)

_CLAUDE_STORES = (*claude_files("plugins"), "$CLAUDE_CODE_PLUGIN_CACHE_DIR")
_CLONES = (
    *(f"{store}/marketplaces/*" for store in _CLAUDE_STORES),
    *(f"{cache}/copilot/marketplaces/*" for cache in ("~/.cache", "~/Library/Caches", "~/AppData/Local")),
    *copilot_files(".cache/copilot/marketplaces/*"),
    *codex_files(".tmp/marketplaces/*"),
    *codex_files(".tmp/plugins"),
)
_CATALOGUES = (
    *(f"{folder}marketplace.json" for folder in ("", ".claude-plugin/", ".github/plugin/", ".plugin/")),
    *(f".agents/plugins/{name}.json" for name in ("marketplace", "api_marketplace")),
)


class Marketplace(NamedTuple):
    """One client's record of a marketplace, for one user."""

    name: str
    user: str
    # As a plugin's fact `origin` would have it.
    address: str
    # Without its login. None if it cannot stand in a file that every user reads.
    source: Source | None
    has_login: bool


def marketplaces(client: str, home: Home, os: str) -> Iterator[Marketplace]:
    for name, written, source in _records(client, home):
        without_login = {key: _LOGIN.sub("", value) for key, value in source.items()}
        public = without_login if _is_public(without_login, os) else None
        yield Marketplace(name, home.user, origin_of(written).address, public, without_login != source)


def offered(client: str, home: Home) -> Iterator[tuple[str, str]]:
    """Yield each plugin in a user's catalogues, as its name and its marketplace's. Any client's copy will do."""
    paths = (source.get("path", "") for *_, source in _records(client, home) if source["source"] == "directory")
    places = [*home.matching(_CLONES), *filter(None, map(home.places.on_disk, paths))]
    # Claude Code keeps a catalogue that it has downloaded as a file in place of a clone.
    files = (
        file for place in places for file in ([place / each for each in _CATALOGUES] if place.is_dir() else [place])
    )
    for catalogue in home.read(files):
        names = ((each.text, text_at(catalogue, "name")) for each in catalogue.select("plugins", "*", "name"))
        yield from (pair for pair in names if all(re.fullmatch(NAME, name) for name in pair))


def sources_at(address: str) -> list[Source]:
    """Spell a repository's address in the ways that people add a marketplace."""
    host, _, path = address.partition("/")
    sources = [{"source": "git", "url": url} for url in (f"https://{address}.git", f"git@{host}:{path}.git")]
    if host == "github.com":
        sources.insert(0, {"source": "github", "repo": path})
    return [source for source in sources if _is_public(source, "") and not path.endswith(".json")]


def is_plain_address(address: str) -> bool:
    """Tell whether an origin is a host and a path that every user may read."""
    return _is_public({"source": "git", "url": f"https://{address}"}, "")


def is_plain_folder(path: str, os: str) -> bool:
    return _is_public({"source": "directory", "path": path}, os)


def _records(client: str, home: Home) -> Iterator[tuple[str, Node | None, Source]]:
    """Yield each marketplace's name, the value that says where it comes from, and that as a source."""
    files = next(row.files for row in CLIENTS if row.id == client)
    settings = home.read(home.matching(path for file in files if file.settings for path in file.paths))
    if client == "codex":
        for record in (each for root in settings for each in root.select("marketplaces", "*")):
            yield record.name, record, _codex_source(record)
        return
    records = [each for root in settings for each in root.select("extraKnownMarketplaces", "*")]
    if client == "claude-code":
        known = home.read(home.matching(f"{store}/known_marketplaces.json" for store in _CLAUDE_STORES))
        records += (each for root in known for each in root.children())
    for record in records:
        written = node_at(record, "source")
        kind = text_at(written, "source")
        keys = (_PLACES[kind][0], *(("ref", "path") if kind in ("github", "git") else ())) if kind in _PLACES else ()
        yield record.name, written, {"source": kind, **{key: text for key in keys if (text := text_at(written, key))}}


def _codex_source(record: Node) -> Source:
    place = text_at(record, "source")
    if text_at(record, "source_type") == "local":
        return {"source": "directory", "path": place}
    return {"source": "github", "repo": place} if re.fullmatch(_REPOSITORY, place) else {"source": "git", "url": place}


def _is_public(source: Source, os: str) -> bool:
    """Tell whether a source is well formed and holds no secret. A client may reject a whole file for one entry."""
    if source["source"] not in _PLACES:
        return False
    key, pattern = _PLACES[source["source"]]
    place = source.get(key, "")
    if key == "path":
        is_plain = (PureWindowsPath if os == "windows" else PurePosixPath)(place).is_absolute()
    elif source["source"] == "url":
        is_plain = public_address(place) == place and not _LIKE_A_TOKEN.search(place)
    else:
        is_plain = not _LIKE_A_TOKEN.search(place)
    is_literal = all(len(each) < 500 and is_as_written(each) and redact_text(each) == each for each in source.values())
    return is_plain and is_literal and bool(re.fullmatch(pattern, place, re.ASCII))
