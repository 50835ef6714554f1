"""Fleetlens's pre-tool-use hook: `python -I -S hook.py CLIENT`, with the call on standard input.

It finds the rule for the call in the file beside it, and prints that rule's answer. Otherwise, and on any fault of its
own, it prints nothing and exits with 0, which leaves the call to the client's usual checks.

It starts before every call, so it imports next to nothing: `json` alone would cost as much as starting Python.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

RULES_FILE = "hook-rules.json"

# Kinds of rule besides types of tool: an approved server, every server that is not one, and a session's first words.
APPROVED, UNKNOWN, NOTICE = "approved_server", "unknown_server", "notice"

# The client's own tools that run a skill or a subagent, and the argument that says which.
_RUNNERS = {
    ("claude-code", "Skill"): ("skill", "skill"),
    ("claude-code", "Agent"): ("subagent", "subagent_type"),
    ("claude-code", "Task"): ("subagent", "subagent_type"),
    ("gemini-cli", "activate_skill"): ("skill", "name"),
    ("gemini-cli", "invoke_agent"): ("subagent", "agent_name"),
}


def answer(client: str, call: dict[str, Any], rules: list[dict[str, Any]]) -> str:
    """`rules` come strictest first, so a call that could belong to either of two tools gets the stricter answer."""
    tool = call.get("tool_name") or call.get("toolName") or ""
    if call.get("hook_event_name") == "SessionStart":
        found = _notices(call["cwd"], rules)
    elif (servers := _named_servers(client, call)) or client == "cursor":
        found = [rule for rule in rules if rule["kind"] == "mcp_server" and rule["name"] in servers]
        if not (found and found[0]["action"] == "block"):
            found = _refusals(call.get("mcp_context") or call, servers, rules) or found
    elif (client, tool) in _RUNNERS:
        kind, argument = _RUNNERS[client, tool]
        name = call["tool_input"][argument].strip().removeprefix("/")
        found = [rule for rule in rules if (rule["kind"], rule["name"]) == (kind, name)]
    else:
        found = _by_longest_prefix(tool, rules)
    return found[0]["answer"] if found else ""


def admits(approved: dict[str, Any], names: list[str], launch: str) -> bool:
    """Tell whether a call is to an approved server. Where its launch is not known in full, the name must agree too.

    Cursor puts words before some names, and some builds give the name in place of the command.
    """
    is_named = any(f"-{name}".endswith(f"-{approved['name']}") for name in names)
    if launch in ("", *names):
        return is_named
    return matches(approved["pattern"], launch) and (is_named or "*" not in approved["pattern"])


def matches(pattern: str, text: str) -> bool:
    """Match a text against a pattern in which `*` stands for anything."""
    first, *rest = pattern.split("*")
    if not (rest and text.startswith(first)):
        return text == pattern
    text = text[len(first) :]
    for part in filter(None, rest[:-1]):
        _, found, text = text.partition(part)
        if not found:
            return False
    return text.endswith(rest[-1])


def _refusals(server: dict[str, Any], names: list[str], rules: list[dict[str, Any]]) -> list[dict[str, Any]]:
    if not (refusals := [rule for rule in rules if rule["kind"] == UNKNOWN]):
        return []
    address = (server.get("url") or "").strip()
    launch = address or " ".join(map(str, [server.get("command") or "", *(server.get("args") or ())]))
    is_built_in = launch in ("", *names) and any(name.startswith("cursor-") for name in names)
    is_approved = any(admits(rule, names, launch) for rule in rules if rule["kind"] == APPROVED)
    return [] if is_built_in or is_approved else refusals


def _notices(folder: str, rules: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Find the notices for this user in this folder, the innermost project's first."""
    from os.path import expanduser

    home, folder = (each.replace("\\", "/") for each in (expanduser("~"), f"{folder}/"))
    own = (rule for rule in rules if (rule["kind"], rule["name"]) == (NOTICE, home))
    return sorted((rule for rule in own if matches(rule["pattern"], folder)), key=lambda rule: -len(rule["pattern"]))


def _named_servers(client: str, call: dict[str, Any]) -> list[str]:
    name = (
        (call.get("mcp_server") or {}).get("name")
        or (call.get("mcp_context") or {}).get("server_name")
        or call.get("mcp_server_name")
    )
    if name:
        return [name]
    return _cursor_servers(call) if client == "cursor" else []


def _cursor_servers(call: dict[str, Any]) -> list[str]:
    """Older builds give only an address or a command. Those may hold secrets, so no rule does: look up their names."""
    from os.path import expanduser

    target = call.get("url") or call["command"]
    names = []
    for folder in (expanduser("~"), *call.get("workspace_roots", ())):
        try:
            for name, entry in _read(f"{folder}/.cursor/mcp.json")["mcpServers"].items():
                if target == (entry.get("url") or " ".join([entry.get("command", ""), *entry.get("args", ())])):
                    names.append(name)
        except Exception:
            continue
    return names


def _by_longest_prefix(tool: str, rules: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """`mail-eu-send` belongs to `mail-eu` where there is such a server, and otherwise to `mail`."""
    matches = [(len(prefix), rule) for rule in rules for prefix in rule["prefixes"] if tool.startswith(prefix)]
    return [rule for _, rule in sorted(matches, key=lambda match: -match[0])]


class _Dialect:
    """What the scanner behind `json.loads` asks of its caller. Numbers stay text, since Python refuses long ones."""

    strict = False
    object_hook = object_pairs_hook = None
    parse_int = parse_float = parse_constant = str


def _read(file: str | int) -> Any:
    with open(file, "rb") as stream:
        text = stream.read().decode(errors="replace").lstrip("\ufeff \t\r\n")
    try:
        from _json import make_scanner

        return make_scanner(_Dialect)(text, 0)[0]  # type: ignore[arg-type]
    except (ImportError, AttributeError, TypeError):  # that module is private to CPython, and may change
        import json

        return json.loads(text, strict=False, parse_int=str)


def main() -> None:
    try:
        client, call = sys.argv[1], _read(0)
        rules = _read(__file__.removesuffix("hook.py") + RULES_FILE)[client]
        # Not through sys.stdout, whose failure to flush at exit would change the exit code.
        with open(1, "wb", closefd=False) as output:
            output.write(answer(client, call, rules).encode())
    except BaseException:
        return


if __name__ == "__main__":
    main()
