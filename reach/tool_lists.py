"""Tool lists that analysts supply for servers, and their corrections of the classes proposed."""

from collections.abc import Collection, Mapping

import msgspec
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from inventory.models import Installation, Kind, Tool
from jobs.locks import lock_pipeline
from jobs.models import Job
from jobs.queue import enqueue
from jobs.wake_up import wake_pipeline
from knowledge.classifier import InvalidToolList, classify
from knowledge.servers.profile import ServerProfile, server_profile
from reach.models import ToolList
from scanner.facts.servers import McpServerFacts
from scoring.capabilities import Capability, OfferedTool, sort_capabilities
from tenants import audit

_CONFIGURATIONS_COMPARED = 500


class ClassifiedTool(msgspec.Struct):
    name: str
    description: str
    free_form: bool
    proposed: list[Capability]
    reasons: dict[str, str]
    classes: list[Capability]

    @property
    def corrected(self) -> bool:
        return self.classes != self.proposed


class CorrectionsWouldBeLost(Exception):
    def __init__(self, tools: list[ClassifiedTool]) -> None:
        self.tools = tools


def listed_tools(tool_list: ToolList) -> list[ClassifiedTool]:
    return msgspec.convert(tool_list.tools, list[ClassifiedTool])


def supplied_tools(tool_ids: Collection[int]) -> dict[int, list[OfferedTool]]:
    return {
        row.tool_id: [OfferedTool(each.name, frozenset(each.classes), each.free_form) for each in listed_tools(row)]
        for row in ToolList.objects.filter(tool__in=tool_ids)
    }


def widest_profile(tool: Tool) -> ServerProfile:
    """Of the configurations that laptops have, the one that grants most."""
    supplied = supplied_tools([tool.pk]).get(tool.pk)
    in_use = tool.configurations.filter(pk__in=tool.installations.values("configuration")).order_by("-pk")
    variants = list(in_use.values_list("facts", flat=True)[:_CONFIGURATIONS_COMPARED]) or [vars(McpServerFacts())]
    profiles = (server_profile(tool.identity, facts, supplied) for facts in variants)
    return max(profiles, key=lambda profile: (len(profile.classes), profile.tool_count or 0))


@transaction.atomic
def supply(tool: Tool, content: bytes, *, actor: str, may_drop: Collection[str] | None = None) -> None:
    """Replaces an earlier list. A correction stays while its tool's description and proposal are the same.

    With `may_drop`, it raises CorrectionsWouldGo rather than drop the correction of a tool that is not named there.
    """
    if tool.kind != Kind.MCP_SERVER:
        raise ValidationError("Only an MCP server has a tool list.")
    try:
        proposals = classify(content)
    except InvalidToolList as error:
        raise ValidationError(str(error)) from None
    if not proposals:
        raise ValidationError("The list has no tool. A server that has none is of no use, so this is likely a mistake.")
    earlier = {each.name: each for each in _locked(tool)}
    tools = []
    for offered, description, reasons in proposals:
        proposed, known = sort_capabilities(offered.classes), earlier.get(offered.name)
        unchanged = known and (known.description, known.proposed) == (description, proposed)
        classes = known.classes if known and unchanged else proposed
        tools.append(ClassifiedTool(offered.name, description, offered.free_form, proposed, reasons, classes))
    now = {each.name: each.classes for each in tools}
    dropped = [each for each in earlier.values() if each.corrected and now.get(each.name) != each.classes]
    if may_drop is not None and any(each.name not in may_drop for each in dropped):
        raise CorrectionsWouldBeLost(dropped)
    details: dict[str, object] = {"before": _union(earlier.values()), "after": _union(tools), "tools": len(tools)}
    if dropped:
        details["dropped_corrections"] = {each.name: msgspec.to_builtins(each.classes) for each in dropped}
    _store(tool, tools, actor, "tool_list.supplied", **details)


@transaction.atomic
def correct(tool: Tool, classes: Mapping[str, Collection[Capability]], *, actor: str) -> int:
    """Sets the classes of the tools named. Returns how many that changed."""
    tools = {each.name: each for each in _locked(tool)}
    if unknown := classes.keys() - tools.keys():
        raise ValidationError(f"The server's list has no tool {min(unknown)!r}.")
    asked = {name: sort_capabilities(set(each)) for name, each in classes.items()}
    after = {name: each for name, each in asked.items() if each != tools[name].classes}
    before = {name: tools[name].classes for name in after}
    for name, each in after.items():
        tools[name].classes = each
    if after:
        _store(
            tool,
            list(tools.values()),
            actor,
            "tool_list.corrected",
            **msgspec.to_builtins({"before": before, "after": after}),
        )
    return len(after)


@transaction.atomic
def discard(tool: Tool, *, actor: str) -> None:
    if earlier := _locked(tool):
        ToolList.objects.filter(tool=tool).delete()
        _announce(tool, actor, "tool_list.removed", before=_union(earlier))


def _locked(tool: Tool) -> list[ClassifiedTool]:
    lock_pipeline()
    stored = ToolList.objects.filter(tool=tool).first()
    return listed_tools(stored) if stored else []


def _union(tools: Collection[ClassifiedTool]) -> str:
    return ", ".join(sort_capabilities({each for tool in tools for each in tool.classes}))


def _store(tool: Tool, listed: list[ClassifiedTool], actor: str, action: str, **details: object) -> None:
    values = {"tools": msgspec.to_builtins(listed), "author": actor, "updated_at": timezone.now()}
    ToolList.objects.update_or_create(tool=tool, defaults=values)
    _announce(tool, actor, action, **details)


def _announce(subject: Tool, actor: str, action: str, **details: object) -> None:
    audit.record(actor, action, subject, tool=subject.pk, **details)
    enqueue({Job.Stage.REACH: Installation.objects.filter(tool=subject).values_list("laptop", flat=True)})
    wake_pipeline()
