"""Writes the pages of the manual that follow from the product's own data."""

from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path

from knowledge.known import Known
from policies.catalogue import builtin_policies
from policies.fact_types import type_name
from scanner.clients import CLIENTS
from scanner.clients.row import Client
from scanner.discovery.plugins.layouts import LAYOUTS
from scanner.facts import FACTS_BY_KIND
from scanner.finders.content.memory import SERVER_MEMORY
from scanner.finders.extensions.hosts import HOSTS
from scanner.finders.models.stores import STORES

FOLDER = Path(__file__).parent

_FACTS = """\
# Facts

What the scanner can say about a tool. A policy's condition reads them as `facts.NAME`, and tells null from false or
empty with `has(facts.NAME)`. *Since* is the facts revision that added each. `generate.py` writes this page.
"""
_COVERAGE = """\
# Coverage

What the scanner looks for, from its own rows; `generate.py` writes this page. The places come from vendors'
documentation and source, from other tools that read the same files, or, for a few, from general knowledge.
None was tried against a running client, and the macOS and Windows ones only as folders on Linux.
"""
_PLACES = """\
`~` is the home, `.` a project and `/` the system. `APP` is `~/.config`, `~/Library/Application Support` or
`~/AppData/Roaming`; `LOCAL` is `~/.local/share`, `~/Library/Application Support` or `~/AppData/Local`. A `$VARIABLE`
counts only when neither `--home` nor `--all-users` is given. Of each file's places, the first is shown.
"""
_CATALOGUE = """\
# Catalogue

The {count} built-in policies; `generate.py` writes this page. [Scoring](scoring.md#policies) says what a score means.
Each one's page in the console has its condition, why it matters and the fix. **Block** marks those that recommend one.
"""


def pages() -> dict[str, str]:
    writers = {"facts.md": _facts, "coverage.md": _coverage, "catalogue.md": _catalogue}
    return {name: "\n".join(write()) for name, write in writers.items()}


def _catalogue() -> Iterable[str]:
    yield _CATALOGUE.format(count=len(builtin_policies()))
    for kind in FACTS_BY_KIND:
        policies = sorted((each for each in builtin_policies() if each.kind == kind), key=lambda each: -each.score)
        rows = (
            (
                str(each.score),
                each.title + (" **Block**" if each.recommends_block else ""),
                f"`{each.key}`",
                each.group,
                ", ".join([*each.cwe, *each.owasp]),
            )
            for each in policies
        )
        yield from _section(f"`{kind}`", ("Score", "Policy", "Id", "Risk group", "References"), rows)


def _facts() -> Iterable[str]:
    yield _FACTS
    for kind, facts in (FACTS_BY_KIND | {"known": Known}).items():
        rows = (
            (f"`{fact.name}`", type_name(facts, fact.name), str(fact.metadata["since"]), fact.metadata["meaning"])
            for fact in fields(facts)
        )
        yield from (f"## `{kind}`", "", facts.__doc__ or "", "", *_table(("Fact", "Type", "Since", "Meaning"), rows))


def _coverage() -> Iterable[str]:
    yield _COVERAGE
    clients = sorted(CLIENTS, key=lambda client: (client.agent_type, client.name.lower()))
    rows = [(each.name, f"`{each.id}`", each.agent_type, _what_is_read(each)) for each in clients]
    yield from _section(f"{len(clients)} agents", ("Agent", "Id", "Type", "Read, beside its installation"), rows)
    hosts = [(each.name, ", ".join(os for os in ("linux", "macos", "windows") if each.folders(os))) for each in HOSTS]
    yield from _section("Other hosts of extensions", ("Browser or IDE", "Layouts"), hosts)
    yield from ("## Places", "", _PLACES)
    files = [(each.name, _code(row.paths[0] for row in each.files)) for each in clients if each.files]
    yield from _table(("Agent", "Settings"), files)
    yield from _table(("Model store", "Folders"), [(store.name, _code(store.folders)) for store in STORES])
    stores = [(f"`memory:{each.owner}/{each.role}`", _code(each.paths[:1])) for each in SERVER_MEMORY]
    yield from _table(("Memory server's store", "Place"), stores)


def _what_is_read(client: Client) -> str:
    parts = {
        "MCP servers": any(row.servers for row in client.files),
        "settings": client.agent_rules,
        "skills": client.skills,
        "hooks": client.hook_scripts or any(row.hooks is not None for row in client.files),
        "subagents": client.subagents,
        "commands": client.commands,
        "plugins": client.id in LAYOUTS,
        "memory": client.memory,
        "extensions": client.extensions,
        "models": any(store.id == client.id for store in STORES),
    }
    return ", ".join(name for name, is_read in parts.items() if is_read)


def _code(texts: Iterable[str]) -> str:
    return ", ".join(f"`{text}`" for text in dict.fromkeys(texts))


def _section(title: str, header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> list[str]:
    return [f"## {title}", "", *_table(header, rows)]


def _table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> list[str]:
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in (header, *rows)]
    return [lines[0], "|" + "---|" * len(header), *lines[1:], ""]


if __name__ == "__main__":
    for name, text in pages().items():
        (FOLDER / name).write_text(text)
