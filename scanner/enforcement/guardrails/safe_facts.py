"""How safe settings change a tool's facts. The console works from this where it has no new scan to go by."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from scanner.enforcement.guardrails.safe_settings import SAFE_KEYS, SAFE_SETTINGS

GUARDRAIL_FACTS = frozenset(setting.fact for setting in SAFE_SETTINGS.values())

_SOME_OF_THE_OTHERS = ("by_default", "in_several_files")
_DERIVED_FACTS = ("auto_approve", "approval_in_project", "sandbox", *_SOME_OF_THE_OTHERS)
# The facts of a server that follow from each of its agents'.
_SERVER_FACTS = {
    "approval_off": ("tools_unasked", "asks_in", "by_default"),
    "approves_project_servers": ("starts_unasked", "approval_in_project"),
}


def facts_changed_by(name: str, kind: str) -> set[str]:
    """Return the facts of a kind of tool that a setting can change, in any client."""
    ended = {fact for by_name in SAFE_KEYS.values() if name in by_name for fact in by_name[name].ends}
    if kind == "agent":
        return {*ended, *_DERIVED_FACTS, *GUARDRAIL_FACTS}
    of_servers = (fact for of_agent in ended for fact in _SERVER_FACTS.get(of_agent, ()))
    return {SAFE_SETTINGS[name].fact, *(of_servers if kind == "mcp_server" else ())}


def agent_facts_under(name: str, client: str, facts: Mapping[str, Any]) -> dict[str, Any]:
    """Return the facts that a scan would give of an agent, once a setting is in force."""
    by_name = SAFE_KEYS.get(client, {})
    if (keys := by_name.get(name)) is None:
        return dict(facts)
    left = {**facts, **{fact: _without(facts[fact], keys.ends[fact]) for fact in facts.keys() & keys.ends}}
    for fact in facts.keys() & _SOME_OF_THE_OTHERS:
        left[fact] = [each for each in facts[fact] if left.get(each)]
    is_chosen = left.get("approval_off") and "approval_off" not in left.get("by_default", ())
    left["auto_approve"] = bool(is_chosen or left.get("approves_project_servers"))
    left["approval_in_project"] = bool(left.get("approval_in_project") and left.get("approves_project_servers"))
    if keys.sandboxes:
        left["sandbox"] = "on"
    # One setting's keys can include all of another's.
    held = (other for other in by_name if by_name[other].values.items() <= keys.values.items())
    return left | {SAFE_SETTINGS[other].fact: True for other in held}


def _without(value: object, pattern: str) -> object:
    """Take what matches a pattern out of a fact. One that is yes or no becomes no."""
    if isinstance(value, (list, tuple)):
        return [each for each in value if not re.fullmatch(pattern, each)]
    if isinstance(value, str):
        return "" if re.fullmatch(pattern, value) else value
    return False
