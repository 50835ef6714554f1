"""Keeping a tool switched on when an old scanner takes a block of ours for the laptop's own switch."""

from collections import defaultdict
from dataclasses import replace

from governance.enforcement.holds import is_held
from governance.models import Decision, EnforcementResult, EnforcementStatus, LaptopMode
from governance.models.enforcement import MISREAD_CLIENTS, MISREADING_VERSION
from inventory.digests import installation_key
from inventory.models import Installation, Kind
from scanner.enforcement.support import needs_device_manager, support
from scanner.report import Evidence, Report, Tool

# A scan gives these only for the clients that have the server on.
_APPROVALS = ("starts_unasked", "tools_unasked", "by_default")


def with_blocked_tools_on(laptop_id: int, report: Report) -> Report:
    """Correct an old scanner's report: switch on the tools that it read as off only because we block them.

    A tool that was last read as off in a client stays off there: its user switched it off before the block.
    """
    if report.scanner_version != MISREADING_VERSION or not any(map(_off_in, report.tools)):
        return report
    blocked_in = _blocked_in(laptop_id, report.os)
    doubted = {
        installation_key(tool): clients
        for tool in report.tools
        if (clients := _off_in(tool) & (blocked_in[tool.identity] | blocked_in[_plugin_of(tool)]))
    }
    if not doubted:
        return report
    rows = Installation.objects.filter(laptop=laptop_id, key__in=doubted).select_related("configuration")
    stored = {each.key: each for each in rows}
    keyed = ((installation_key(tool), tool) for tool in report.tools)
    tools = (_switched_on(tool, doubted[key], stored.get(key)) if key in doubted else tool for key, tool in keyed)
    return replace(report, tools=tuple(tools))


def _off_in(tool: Tool) -> set[str]:
    return {*MISREAD_CLIENTS.intersection(tool.clients).difference(tool.enabled_in)}


def _plugin_of(tool: Tool) -> str:
    return f"plugin:{getattr(tool.facts, 'plugin', '')}"


def _blocked_in(laptop_id: int, os: str) -> defaultdict[str, set[str]]:
    """Return, by identity, the clients in which the scan may have met a block of ours."""
    clients = defaultdict(set)
    for identity, client in (
        EnforcementResult.objects.blocks_on_disk().filter(laptop=laptop_id).values_list("tool__identity", "client")
    ):
        clients[identity].add(client)

    # A rule can be there unverified: its result was lost, its tool is back, or a device manager has just set it.
    mode = LaptopMode.objects.filter(laptop=laptop_id, enforcing=True).values_list("laptop__group")
    writes_rules = any(not is_held(group_id) for (group_id,) in mode)
    blocks = EnforcementStatus.objects.filter(laptop=laptop_id, action=Decision.Action.BLOCK)
    for kind, identity, state in blocks.values_list("tool__kind", "tool__identity", "state"):
        is_unverified = writes_rules and state in (EnforcementResult.State.PENDING, EnforcementResult.State.REMOVED)
        clients[identity].update(
            client
            for client in MISREAD_CLIENTS
            if needs_device_manager(kind, client, os)
            or (is_unverified and support(kind, client, os, Decision.Action.BLOCK, identity).enforceable)
        )
    return clients


def _switched_on(tool: Tool, clients: set[str], stored: Installation | None) -> Tool:
    if stored:
        clients = clients - set(stored.clients).difference(stored.enabled_in)
    if not clients:
        return tool
    tool = replace(tool, enabled=True, enabled_in=tuple(sorted(clients.union(tool.enabled_in))))
    if not (stored and tool.kind == Kind.MCP_SERVER):
        return tool
    held = {name: value for name in _APPROVALS if (value := stored.configuration.facts.get(name))}
    evidence = {name: Evidence(**place) for name, place in stored.evidence.items() if name in held}
    return replace(tool, facts=replace(tool.facts, **held), evidence=tool.evidence | evidence)
