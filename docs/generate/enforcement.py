"""The page on what is enforced in each client, from the clients' rows."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from docs.generate.markdown import code, section, table
from scanner.clients import CLIENTS
from scanner.decisions import APPROVED_ONLY_TYPES, LaptopDecisions
from scanner.enforcement.additions import Addition
from scanner.enforcement.clients import ENFORCED_CLIENTS, files_of
from scanner.enforcement.environment import PolicyEnvironment
from scanner.enforcement.guardrails.planner import GuardrailPlanner
from scanner.enforcement.guardrails.safe_settings import SAFE_KEYS, SAFE_SETTINGS
from scanner.finders.extensions.hosts import HOSTS
from scanner.host.own_files import ENFORCEMENT_FOLDERS
from scanner.target import ScanTarget

_INTRODUCTION = """\
# Enforcement by client

How each client is made to [block a tool or warn about it](../laptops/enforcement.md) and to apply a guardrail, and the
files that are written. Files with `fleetlens` in their name belong to Fleetlens; it only adds entries to the others. On
Windows, `/` is the system drive.
"""
_GUARDRAILS = """\
## Guardrails

A type of tool stands for keeping that type to what is approved. The settings are those on a Linux laptop where nothing
is approved or blocked yet; extensions and single plugins then use the settings of a block.
"""
_SYSTEMS = {"linux": "Linux", "macos": "macOS", "windows": "Windows"}
_NAMES = {each.id: each.name for each in HOSTS} | {each.id: each.name for each in CLIENTS}


def enforcement_page() -> Iterable[str]:
    yield _INTRODUCTION
    yield from section("Mechanisms", ("Client", "Tool", "A block", "Setting", "Warns"), _merged(_blocks()))
    yield _GUARDRAILS
    yield from table(("Client", "Guardrail", "Effect", "Setting"), _merged(_guardrails()))
    yield from section("Not enforceable", ("Client", "Tool or guardrail", "Why"), _merged(_limits()))
    yield from section("Managed files", ("Client", *_SYSTEMS.values()), dict.fromkeys(_files()))
    for client in ENFORCED_CLIENTS:
        if owner := client.shares_file_of:
            yield f"{_NAMES[client.id]}'s rules for all but its extensions go into {_NAMES[owner.id]}'s file.\n"


def _blocks() -> Iterator[tuple[str, ...]]:
    for client in ENFORCED_CLIENTS:
        for tool, block in client.blocks.items():
            settings = _keys(block.additions("NAME")) if block.additions else ""
            yield client.id, f"`{tool}`", block.detail, settings, "yes" if tool in client.hook.warns else "no"


def _guardrails() -> list[tuple[str, ...]]:
    with TemporaryDirectory() as root:
        environment = PolicyEnvironment(ScanTarget(None, "linux", "", root=Path(root)), Path(root))
        planner = GuardrailPlanner(environment, (), LaptopDecisions())
        return [
            (client.id, f"`{name}`", guardrail.detail, _guardrail_keys(name, client.id, planner))
            for name in (*APPROVED_ONLY_TYPES, *SAFE_SETTINGS)
            for client in ENFORCED_CLIENTS
            if (guardrail := client.guardrails.get(name)) and guardrail.plan
        ]


def _guardrail_keys(name: str, client: str, planner: GuardrailPlanner) -> str:
    if safe_keys := SAFE_KEYS.get(client, {}).get(name):
        return code(safe_keys.values)
    return _keys(planner.rule(name, client).additions)


def _limits() -> Iterator[tuple[str, ...]]:
    for client in ENFORCED_CLIENTS:
        unplanned = {name: each.detail for name, each in client.guardrails.items() if each.plan is None}
        for name, why in (unplanned | dict(client.limits)).items():
            yield client.id, "any other" if name == "*" else f"`{name}`", why


def _files() -> Iterator[tuple[str, ...]]:
    for client in ENFORCED_CLIENTS:
        for by_os in files_of(client):
            yield _NAMES[client.id], *(f"`/{by_os[os].path}`" if os in by_os else "" for os in _SYSTEMS)
    yield "The hook, and the record of added rules", *(f"`/{ENFORCEMENT_FOLDERS[os]}`" for os in _SYSTEMS)


def _merged(rows: Iterable[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Make one row of those that differ only in the client, whose id comes first."""
    clients: dict[tuple[str, ...], list[str]] = {}
    for client, *cells in rows:
        clients.setdefault(tuple(cells), []).append(_NAMES[client])
    return [(", ".join(names), *cells) for cells, names in clients.items()]


def _keys(additions: Iterable[Addition]) -> str:
    return code(".".join(addition.keys) for addition in additions)
