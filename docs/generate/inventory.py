"""The pages on what is found and checked: the clients, their tools' facts and the built-in policies."""

import inspect
from collections.abc import Iterable
from dataclasses import fields

from docs.generate.markdown import code, section, table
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

_FACTS = """\
# Facts

What the scanner can say about each kind of tool. A [policy's](../using/policies.md) condition reads a fact as
`facts.NAME`, and tells null from false or empty with `has(facts.NAME)`. *Since* is the facts revision that added it.
"""
_COVERAGE = """\
# Coverage

The clients that the scanner looks for, and where. The places come from vendors' documentation and source, from other
tools that read the same files, or, for a few, from general knowledge. None was tried against a running client, and the
macOS and Windows ones only as folders on Linux.
"""
_PLACES = """\
`~` is the home, `.` a project and `/` the system. `APP` is `~/.config`, `~/Library/Application Support` or
`~/AppData/Roaming`; `LOCAL` is `~/.local/share`, `~/Library/Application Support` or `~/AppData/Local`. A `$VARIABLE`
counts only when neither `--home` nor `--all-users` is given. Of each file's places, the first is shown.
"""
_CATALOGUE = """\
# Built-in policies

There are {count} built-in policies. [Scores](../using/scores.md#policy-scores) says what a score means. Each policy's
page in the console has its condition, why it matters and the fix. **Block** marks those that recommend one.
"""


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
        yield from section(f"`{kind}`", ("Score", "Policy", "Id", "Risk group", "References"), rows)


def _facts() -> Iterable[str]:
    yield _FACTS
    for kind, facts in (FACTS_BY_KIND | {"known": Known}).items():
        rows = (
            (f"`{fact.name}`", type_name(facts, fact.name), str(fact.metadata["since"]), fact.metadata["meaning"])
            for fact in fields(facts)
        )
        yield from (f"## `{kind}`", "", inspect.getdoc(facts) or "", "")
        yield from table(("Fact", "Type", "Since", "Meaning"), rows)


def _coverage() -> Iterable[str]:
    yield _COVERAGE
    clients = sorted(CLIENTS, key=lambda client: (client.agent_type, client.name.lower()))
    rows = [(each.name, f"`{each.id}`", each.agent_type, _what_is_read(each)) for each in clients]
    yield from section(f"{len(clients)} agents", ("Agent", "Id", "Type", "Read, beside its installation"), rows)
    hosts = [(each.name, ", ".join(os for os in ("linux", "macos", "windows") if each.folders(os))) for each in HOSTS]
    yield from section("Other hosts of extensions", ("Browser or IDE", "Layouts"), hosts)
    yield from ("## Places", "", _PLACES)
    files = [(each.name, code(row.paths[0] for row in each.files)) for each in clients if each.files]
    yield from table(("Agent", "Settings"), files)
    yield from table(("Model store", "Folders"), [(store.name, code(store.folders)) for store in STORES])
    stores = [(f"`memory:{each.owner}/{each.role}`", code(each.paths[:1])) for each in SERVER_MEMORY]
    yield from table(("Memory server's store", "Place"), stores)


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


PAGES = {"catalogue.md": _catalogue, "coverage.md": _coverage, "facts.md": _facts}
