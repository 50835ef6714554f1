"""Managed settings that Claude Code introduced, and that Copilot reads too."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from scanner.enforcement.additions import Addition, is_contradicted, list_item
from scanner.enforcement.row import ON_THE_DENY_LIST, SWITCHED_OFF, Block

if TYPE_CHECKING:
    from scanner.enforcement.rules import EnforcementRule

DENY_LIST = "deniedMcpServers"
SWITCHED_ON = "A stronger source of managed settings says otherwise."

DENY_SERVER = Block(ON_THE_DENY_LIST, lambda name: [list_item(DENY_LIST, {"serverName": name})])
DENY_LAUNCH = Block(
    "Its command or address is on the deny list in the client's managed settings, so it does not start.",
    lambda launch: [list_item(DENY_LIST, launch)],
)
DISABLE_PLUGIN = Block(SWITCHED_OFF, lambda name: [Addition(("enabledPlugins", name), False)])


def is_switched_on(rule: EnforcementRule, stronger: dict[str, Any]) -> bool:
    """Tell whether a stronger source undoes a rule. Deny lists add up across sources; other values do not."""
    return any(is_contradicted(stronger, addition) for addition in rule.additions if not addition.listed)
