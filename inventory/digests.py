"""The digests under which tools, configurations and installations are stored. The server computes them all itself."""

import hashlib
import json
from dataclasses import fields
from functools import cache
from typing import Any

from inventory.identities import identity_of
from inventory.models import Kind
from scanner.facts import FACTS_BY_KIND
from scanner.report import Dependency, Tool, to_compact_json


def origin_digest(kind: str, name: str) -> str:
    return _digest(kind, name)


def tool_digest(kind: str, identity: str) -> str:
    return _digest(kind, identity)


def configuration_digest(tool: Tool, revision: int) -> str:
    """Return the digest of a tool's identity, as reported and as stored, of its facts, and of any dependencies.

    The 1 is part of every stored digest. A revision counts only through the facts that it adds to this kind.
    """
    stored_as = {identity_of(tool)} - {tool.identity}
    packages = known_packages(tool)
    brought = [] if packages is None else [{"dependencies": list_digest(packages)}]
    return _digest(tool.kind, tool.identity, 1, facts_at(tool, revision), *stored_as, *brought)


def known_packages(tool: Tool) -> tuple[Dependency, ...] | None:
    """Return a server's dependencies, or None if nothing of them was read, which is not the same as having none."""
    read = tool.dependencies
    return read.items if read and (read.items or not read.partial) else None


def list_digest(items: tuple[Any, ...]) -> str:
    """Return the digest of a dependency set or a tool list. Defaults are left out, so a new field changes none."""
    return hashlib.sha256(to_compact_json(items).encode()).hexdigest()


def installation_key(tool: Tool) -> str:
    """Return the key by which a laptop's installation is recognised from one report to the next."""
    # An agent is spread over files that come and go, so no one of them places it.
    place = None if tool.kind == Kind.AGENT else (tool.source.path, tool.entry, tool.name)
    return _digest(tool.user, tool.project, tool.kind, tool.identity, place)


def facts_at(tool: Tool, revision: int) -> dict[str, Any]:
    """Return the facts that a scanner of this revision knew, so that upgrading the server changes no digest."""
    return {name: getattr(tool.facts, name) for name in _facts_known(tool.kind, revision)}


@cache
def _facts_known(kind: str, revision: int) -> list[str]:
    return [fact.name for fact in fields(FACTS_BY_KIND[kind]) if fact.metadata["since"] <= revision]


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
