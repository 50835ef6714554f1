"""The hook's files. All that can be worked out ahead is worked out here, so that each call costs little."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from scanner.decisions import ALLOW, BLOCK, WARN
from scanner.enforcement import hook
from scanner.enforcement.clients import enforced_client
from scanner.enforcement.row import HookProtocol, HookRule

PROGRAM_FILE = "hook.py"

_STRICTEST_FIRST = (BLOCK, WARN, ALLOW)


def hook_files(rules: Iterable[HookRule]) -> dict[str, bytes]:
    """Return the hook's program and its rules, by file name. The same rules in any order give the same bytes."""
    import pkgutil

    program = pkgutil.get_data(hook.__name__, PROGRAM_FILE)
    assert program is not None
    by_client: dict[str, list[dict[str, Any]]] = {}
    for rule in sorted(set(rules), key=lambda rule: (_STRICTEST_FIRST.index(rule.action), rule)):
        protocol = enforced_client(rule.client).hook
        answer = _answer(rule, protocol)
        entry = {
            **rule._asdict(),
            "prefixes": _prefixes(rule, protocol),
            "answer": json.dumps(answer) if answer else "",
        }
        by_client.setdefault(rule.client, []).append(entry)
    return {PROGRAM_FILE: program, hook.RULES_FILE: json.dumps(by_client, indent=1).encode() + b"\n"}


def installed_rules(folder: Path) -> tuple[HookRule, ...]:
    """Read the rules in force in a folder: none, unless both files are just as `hook_files` would write them."""
    try:
        files = {name: (folder / name).read_bytes() for name in (PROGRAM_FILE, hook.RULES_FILE)}
        rules = tuple(
            HookRule(*(entry[field] for field in HookRule._fields))
            for entries in json.loads(files[hook.RULES_FILE]).values()
            for entry in entries
        )
        return rules if hook_files(rules) == files else ()
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return ()


def _prefixes(rule: HookRule, protocol: HookProtocol) -> list[str]:
    if rule.kind == hook.UNKNOWN:
        return [rule.pattern] if rule.pattern else []
    return protocol.tool_prefixes(rule.name) if rule.kind in ("mcp_server", hook.APPROVED) else []


def _answer(rule: HookRule, protocol: HookProtocol) -> dict[str, Any]:
    if rule.action == BLOCK:
        return protocol.denial(rule.message)
    return {"systemMessage": rule.message} if rule.action == WARN and protocol.warns else {}
