"""The hook's files. All that can be worked out ahead is worked out here, so that each call costs little."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from scanner.decisions import ALLOW, BLOCK, WARN
from scanner.enforcement import hook

PROGRAM_FILE = "hook.py"

_STRICTEST_FIRST = (BLOCK, WARN, ALLOW)
# The others have no way to show a message without deciding the call.
_SHOW_WARNINGS = ("claude-code", "codex", "gemini-cli")


class HookRule(NamedTuple):
    """An allow grants nothing: it names a server, so that its calls are not taken for those of one named alike."""

    client: str
    kind: str
    # The server's, skill's or subagent's name, as the client knows it.
    name: str
    action: str
    message: str


def hook_files(rules: Iterable[HookRule]) -> dict[str, bytes]:
    """The program and its rules, by file name. The same rules in any order give the same bytes."""
    import pkgutil

    program = pkgutil.get_data(hook.__name__, PROGRAM_FILE)
    assert program is not None
    by_client: dict[str, list[dict[str, Any]]] = {}
    for rule in sorted(set(rules), key=lambda rule: (_STRICTEST_FIRST.index(rule.action), rule)):
        answer = _answer(rule)
        entry = {**rule._asdict(), "prefixes": _prefixes(rule), "answer": json.dumps(answer) if answer else ""}
        by_client.setdefault(rule.client, []).append(entry)
    return {PROGRAM_FILE: program, hook.RULES_FILE: json.dumps(by_client, indent=1).encode() + b"\n"}


def installed_rules(folder: Path) -> tuple[HookRule, ...]:
    """The rules in force in `folder`: none, unless both files are just as `hook_files` would write them."""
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


def _answer(rule: HookRule) -> dict[str, Any]:
    """A denial's reason goes to the model, so the message is given once more, for the person."""
    shown = {"systemMessage": rule.message}
    if rule.action != BLOCK:
        return shown if rule.action == WARN and rule.client in _SHOW_WARNINGS else {}
    denial = {"permissionDecision": "deny", "permissionDecisionReason": rule.message}
    if rule.client == "copilot-cli":
        return denial
    if rule.client == "cursor":
        return {"permission": "deny", "user_message": rule.message, "agent_message": rule.message}
    if rule.client == "gemini-cli":
        return {**shown, "decision": "deny", "reason": rule.message}
    return {**shown, "hookSpecificOutput": {"hookEventName": "PreToolUse", **denial}}


def _prefixes(rule: HookRule) -> list[str]:
    """How the names of a server's tools start, for calls that do not name the server."""
    if rule.kind != "mcp_server":
        return []
    if rule.client == "claude-code":
        return [f"mcp__{re.sub(r'[^A-Za-z0-9_-]', '_', rule.name)}__"]
    if rule.client == "copilot-cli":
        ascii_name = rule.name if rule.name.isascii() else f"xn--{rule.name.encode('punycode').decode()}"
        return [f"{re.sub(r'[^A-Za-z0-9_-]', '-', ascii_name)}-"]
    if rule.client == "codex":
        plain = f"mcp__{re.sub(r'[^A-Za-z0-9_]', '_', rule.name)}"
        # Codex tells servers that it would spell alike apart by a hash of each one's real name.
        digest = hashlib.sha1(f"{rule.name}\0{rule.name}\0".encode(errors="replace"), usedforsecurity=False)
        return [f"{plain}__", f"{plain}_{digest.hexdigest()[:12]}__"]
    return []
