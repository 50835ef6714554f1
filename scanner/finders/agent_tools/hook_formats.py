"""Reads hooks in every client's shape.

{"Stop": [{"matcher": …, "hooks": [{"command": …}]}]}     Claude Code, Codex, Gemini CLI and their kin
{"stop": [{"command": …}]}                                Cursor, Copilot, Windsurf, Kiro's agents
{"a name": {"Stop": […]}}                                 Antigravity
{"a name": {"trigger": …, "command": …}}                  Amazon Q
[{"trigger": …, "action": {…}}], {"when": …, "then": …}   Kiro
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from scanner.files.disk import Disk
from scanner.files.document import Node
from scanner.redaction import redact_text

# A hook may have a command for each system. The first names it, so that it is the same tool on all of them.
_COMMAND_KEYS = (
    "command",
    "bash",
    "exec",
    "linux",
    "osx",
    "powershell",
    "windows",
    "command_windows",
    "commandWindows",
)
_KEYS_BY_TYPE = {"command": _COMMAND_KEYS, "http": ("url",), "mcp_tool": ("tool",), "prompt": ("prompt",)}
_SAME_AS = {"agent": "prompt", "askAgent": "prompt"}


class Hook(NamedTuple):
    event: str
    type: str
    # The object that defines it, and the members that hold its commands, address, tool or prompt.
    node: Node
    actions: tuple[Node, ...]
    matcher: str = ""
    name: str = ""
    # It, or an object around it, says that it is off. Not every client listens.
    marked_off: bool = False

    def member(self, key: str) -> str:
        return _text(self.node, key)


def hooks_under(root: Node, key: str, disk: Disk) -> Iterator[Hook]:
    if _own_event(root) and (whole_file := _hook([root], "")):
        yield whole_file
        if not key:
            return
    section = root.find(*filter(None, key.split(".")))
    if section is None and root.document.path.endswith("/hooks.json"):
        section = root  # Factory's may hold the events at its top
    if section is None:
        return
    if isinstance(section.value, list):
        yield from _in_list(section, "", [], disk)
    elif isinstance(section.value, dict):
        for member in section.children():
            yield from _in_member(member, disk)
    elif section.value:
        _note_odd(section, "is not a map of events", disk)


def hook_of_setting(setting: Node) -> Hook | None:
    """Read a setting that names a program as a hook: a command line, a list of words, or a hook's object."""
    if isinstance(setting.value, dict):
        return _hook([setting], setting.name)
    return Hook(setting.name, "command", setting, (setting,)) if _is_filled(setting) else None


def _in_member(member: Node, disk: Disk) -> Iterator[Hook]:
    if isinstance(member.value, list):
        yield from _in_list(member, "" if member.name == "hooks" else member.name, [], disk)
    elif hook := _hook([member], _own_event(member) or member.name):
        yield hook
    else:
        for inner in member.children():
            if isinstance(inner.value, list):
                yield from _in_list(inner, member.name if inner.name == "hooks" else inner.name, [member], disk)


def _in_list(items: Node, event: str, around: list[Node], disk: Disk) -> Iterator[Hook]:
    # Lists of plain words stand among the events too, such as Gemini's `disabled`.
    for item in (each for each in items.children() if isinstance(each.value, dict) and each.value):
        group = item.find("hooks")
        members = group.children() if group and isinstance(group.value, list) else [group] if group else []
        if hook := _hook([item, *around], event):
            yield hook
        elif group is None:
            _note_odd(item, "has an entry with no command, address, tool or prompt", disk)
        for member in members:
            if hook := _hook([member, item, *around], event):
                yield hook
            else:
                _note_odd(member, "has a hook with no command, address, tool or prompt", disk)


def _hook(nesting: list[Node], event: str) -> Hook | None:
    """Read one hook. `nesting` is its entry, then the objects around it."""
    entry = nesting[0]
    bodies = filter(None, (entry, entry.find("then"), entry.find("action")))
    for body in bodies:
        declared = _text(body, "type")
        for kind in sorted(_KEYS_BY_TYPE, key=lambda each: each != _SAME_AS.get(declared, declared)):
            if actions := tuple(node for key in _KEYS_BY_TYPE[kind] if (node := body.find(key)) and _is_filled(node)):
                return Hook(
                    event=redact_text(event or next(filter(None, map(_own_event, nesting)), "unknown")),
                    type="agent" if kind == "prompt" and declared in _SAME_AS else kind,
                    node=body,
                    actions=actions,
                    matcher=next(filter(None, map(_matcher, nesting)), ""),
                    name=_text(entry, "name"),
                    marked_off=any(map(_is_marked_off, nesting)),
                )
    return None


def _own_event(entry: Node) -> str:
    return _text(entry, "when", "type") or _text(entry, "trigger") or _text(entry, "event")


def _matcher(entry: Node) -> str:
    matcher = entry.find("matcher") or entry.find("when", "patterns") or entry.find("when", "toolTypes")
    return "|".join(leaf.text for leaf in matcher.leaves()) if matcher else ""


def _is_marked_off(entry: Node) -> bool:
    return _text(entry, "enabled") == "false" or _text(entry, "disabled") == "true"


def _is_filled(node: Node) -> bool:
    return isinstance(node.value, (str, list)) and any(leaf.text.strip() for leaf in node.leaves())


def _text(node: Node, *keys: str) -> str:
    member = node.find(*keys)
    return member.text.strip() if member else ""


def _note_odd(node: Node, oddity: str, disk: Disk) -> None:
    event = next((key for key in reversed(node.keys) if isinstance(key, str) and key != "hooks"), "hooks")
    disk.note("odd_entry", node.document.path, f"`{event}` {oddity}.", node.line, event)
