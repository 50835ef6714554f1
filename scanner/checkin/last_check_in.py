"""What is kept of the last round: the orders that came, and whether the round got to its end."""

from __future__ import annotations

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, TypeVar

from scanner.checkin.state import remove_file, write_privately
from scanner.decisions import ALLOW, BLOCK, WARN, InstallationRef, LaptopDecision, LaptopDecisions
from scanner.target import ScanTarget

T = TypeVar("T")

_ORDERS_FILE = "orders.json"
_FINISHED_FILE = "finished"


def parse_decisions(plain: object) -> LaptopDecisions:
    """Raises ValueError unless all of it is valid: to skip a part would withdraw the rules that it stands for."""
    link = _member(plain, "link", str)
    if link and not link.startswith(("https://", "http://")):
        raise ValueError("The link is not a web address.")
    orders = tuple(map(_order_from, _member(plain, "orders", list)))
    return LaptopDecisions(_member(plain, "revision", str), _member(plain, "enforce", bool), link, orders)


def load_decisions(folder: Path) -> LaptopDecisions | None:
    try:
        return parse_decisions(json.loads((folder / _ORDERS_FILE).read_bytes()))
    except (OSError, ValueError, RecursionError):
        return None


def with_blocked_extensions(laptop: ScanTarget, folder: Path) -> ScanTarget:
    """Only the orders tell the policy that the console exports from a device manager's others."""
    blocks = (order for order in (load_decisions(folder) or LaptopDecisions()).orders if order.action == BLOCK)
    identities = frozenset(order.identity for order in blocks if order.kind == "browser_extension")
    return replace(laptop, blocked_extensions=identities)


def save_decisions(folder: Path, orders: LaptopDecisions) -> None:
    record_unfinished(folder)
    write_privately(folder / _ORDERS_FILE, json.dumps(asdict(orders), indent=2))


def delete_decisions(folder: Path) -> None:
    remove_file(folder / _ORDERS_FILE)


def record_unfinished(folder: Path) -> None:
    remove_file(folder / _FINISHED_FILE)


def record_finished(folder: Path, *, enforcing: bool) -> None:
    write_privately(folder / _FINISHED_FILE, _mark(enforcing))


def is_finished(folder: Path, *, enforcing: bool) -> bool:
    """A round that only looked has not done the work of one that enforces."""
    try:
        return (folder / _FINISHED_FILE).read_text("ascii") == _mark(enforcing)
    except (OSError, ValueError):
        return False


def _mark(enforcing: bool) -> str:
    return "enforcing\n" if enforcing else "reporting\n"


def _order_from(plain: Any) -> LaptopDecision:
    kind, identity, action, reason = _texts(plain, "kind", "identity", "action", "reason")
    if action not in (ALLOW, WARN, BLOCK):
        raise ValueError("The action is unknown.")
    only = _member(plain, "only", list) if "only" in plain else []
    return LaptopDecision(
        kind, identity, action, reason, tuple(InstallationRef(*_texts(each, "user", "path", "name")) for each in only)
    )


def _texts(plain: object, *names: str) -> list[str]:
    return [_member(plain, name, str) for name in names]


def _member(plain: object, name: str, expected: type[T]) -> T:
    value = plain.get(name) if isinstance(plain, dict) else None
    if not isinstance(value, expected):
        raise ValueError(f"{name} is missing, or of the wrong type.")
    if isinstance(value, str):
        value.encode()  # a lone surrogate could be written to no file
    return value
