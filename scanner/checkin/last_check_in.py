"""What is kept of the last check-in: the decisions that came, and whether it got to its end."""

from __future__ import annotations

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, TypeVar

from scanner.checkin.state import remove_file, write_privately
from scanner.decisions import ALLOW, BLOCK, WARN, Approval, Guardrails, InstallationRef, LaptopDecision, LaptopDecisions
from scanner.target import ScanTarget

T = TypeVar("T")

_DECISIONS_FILE = "orders.json"  # its name on every enrolled laptop
_FINISHED_FILE = "finished"


def parse_decisions(plain: object) -> LaptopDecisions:
    """Read decisions from parsed JSON, or raise ValueError.

    All must be valid: to skip one would withdraw the rules that it stands for.
    """
    link = _member(plain, "link", str)
    if link and not link.startswith(("https://", "http://")):
        raise ValueError("The link is not a web address.")
    decisions = tuple(map(_parse_decision, _member(plain, "orders", list)))
    revision, enforce = _member(plain, "revision", str), _member(plain, "enforce", bool)
    return LaptopDecisions(revision, enforce, link, decisions, _parse_guardrails(plain))


def load_decisions(folder: Path) -> LaptopDecisions | None:
    """Return the saved decisions, or None if there are none or they are damaged."""
    try:
        return parse_decisions(json.loads((folder / _DECISIONS_FILE).read_bytes()))
    except (OSError, ValueError, RecursionError):
        return None


def with_blocked_extensions(laptop: ScanTarget, folder: Path) -> ScanTarget:
    """Add the browser extensions that the saved decisions block to a scan's target.

    Only the decisions tell the policy that the console exports from a device manager's others.
    """
    blocks = (decision for decision in (load_decisions(folder) or LaptopDecisions()).orders if decision.action == BLOCK)
    identities = frozenset(decision.identity for decision in blocks if decision.kind == "browser_extension")
    return replace(laptop, blocked_extensions=identities)


def save_decisions(folder: Path, decisions: LaptopDecisions) -> None:
    record_unfinished(folder)
    write_privately(folder / _DECISIONS_FILE, json.dumps(asdict(decisions), indent=2))


def delete_decisions(folder: Path) -> None:
    remove_file(folder / _DECISIONS_FILE)


def record_unfinished(folder: Path) -> None:
    remove_file(folder / _FINISHED_FILE)


def record_finished(folder: Path, *, enforcing: bool) -> None:
    write_privately(folder / _FINISHED_FILE, _mode(enforcing))


def is_finished(folder: Path, *, enforcing: bool) -> bool:
    """Tell whether the last check-in got to its end in this mode. One that only reported has not enforced."""
    try:
        return (folder / _FINISHED_FILE).read_text("ascii") == _mode(enforcing)
    except (OSError, ValueError):
        return False


def _mode(enforcing: bool) -> str:
    return "enforcing\n" if enforcing else "reporting\n"


def _parse_decision(plain: Any) -> LaptopDecision:
    kind, identity, action, reason = _texts(plain, "kind", "identity", "action", "reason")
    if action not in (ALLOW, WARN, BLOCK):
        raise ValueError("The action is unknown.")
    only = _member(plain, "only", list) if "only" in plain else []
    return LaptopDecision(
        kind, identity, action, reason, tuple(InstallationRef(*_texts(each, "user", "path", "name")) for each in only)
    )


def _parse_guardrails(decisions: Any) -> Guardrails:
    if "guardrails" not in decisions:  # from an older console, or saved by an older scanner
        return Guardrails()
    plain = _member(decisions, "guardrails", dict)
    approved_only, safe_settings = (_member(plain, name, list) for name in ("approved_only", "safe_settings"))
    if not all(isinstance(name, str) for name in (*approved_only, *safe_settings)):
        raise ValueError("A guardrail's name is not text.")
    approvals = tuple(map(_parse_approval, _member(plain, "approvals", list)))
    return Guardrails(tuple(approved_only), approvals, tuple(safe_settings))


def _parse_approval(plain: object) -> Approval:
    kind, identity, version = _texts(plain, "kind", "identity", "version")
    origins = _member(plain, "origins", list)
    if not all(isinstance(origin, str) for origin in origins):
        raise ValueError("A plugin's origin is not text.")
    return Approval(kind, identity, _member(plain, "is_prefix", bool), version, tuple(origins))


def _texts(plain: object, *names: str) -> list[str]:
    return [_member(plain, name, str) for name in names]


def _member(plain: object, name: str, expected: type[T]) -> T:
    value = plain.get(name) if isinstance(plain, dict) else None
    if not isinstance(value, expected):
        raise ValueError(f"{name} is missing, or of the wrong type.")
    if isinstance(value, str):
        value.encode()  # a lone surrogate could be written to no file
    return value
