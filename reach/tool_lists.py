"""Tool lists that analysts supply for servers, and their corrections of the classes proposed."""

from collections.abc import Collection, Mapping

import msgspec
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from inventory.models import Configuration, Installation, Kind, Tool
from jobs.locks import lock_pipeline
from jobs.models import Job
from jobs.queue import enqueue
from jobs.wake_up import wake_pipeline
from knowledge.classifier import InvalidToolList, classify
from knowledge.servers.profile import ServerProfile, server_profile, with_copies
from reach.copies import all_copies_of
from reach.models import ClassifiedTool, ToolList, ToolListChange
from reach.tool_definitions import Definitions, abridged, definition_digest
from scanner.facts.servers import McpServerFacts
from scoring.capabilities import Capability, OfferedTool, sort_capabilities
from tenants import audit
from tenants.events import EventType

_CONFIGURATIONS_COMPARED = 500


class CorrectionsWouldBeLost(Exception):
    """A new list would drop analysts' corrections of these tools."""

    def __init__(self, tools: list[ClassifiedTool]) -> None:
        self.tools = tools


def supplied_tools(tool_ids: Collection[int]) -> dict[int, list[OfferedTool]]:
    """Return the tools in the lists that analysts have supplied for these servers, by the server's id."""
    return {pk: each.offered_tools for pk, each in _lists_of(tool_ids).items()}


def supplied_by_configuration(configuration_ids: Collection[int]) -> dict[int, list[OfferedTool]]:
    return {pk: each.offered_tools for pk, each in lists_by_configuration(configuration_ids).items()}


def lists_by_configuration(configuration_ids: Collection[int]) -> dict[int, ToolList]:
    """Return the supplied lists of these configurations: their server's, or else that of its reported identity."""
    own = ToolList.objects.filter(tool=OuterRef("tool")).values("tool")
    as_reported = ToolList.objects.filter(tool__digest=OuterRef("reported_digest")).values("tool")
    configurations = Configuration.objects.filter(pk__in=configuration_ids, tool__kind=Kind.MCP_SERVER)
    listed = configurations.annotate(listed=Coalesce(Subquery(own), Subquery(as_reported))).exclude(listed=None)
    tool_ids = dict(listed.values_list("pk", "listed"))
    lists = _lists_of(tool_ids.values())
    return {pk: lists[tool_id] for pk, tool_id in tool_ids.items() if tool_id in lists}


def widest_profile(tool: Tool) -> ServerProfile:
    """Return a server's profile in the installed configuration that grants most, with what any laptop's copy adds."""
    in_use = tool.configurations.filter(pk__in=tool.installations.values("configuration")).order_by("-pk")
    compared = list(in_use[:_CONFIGURATIONS_COMPARED])
    if not compared:
        return server_profile(tool.identity, vars(McpServerFacts()), supplied_tools([tool.pk]).get(tool.pk))
    supplied = supplied_by_configuration([each.pk for each in compared])
    profiles = {each: server_profile(each.identity, each.facts, supplied.get(each.pk)) for each in compared}

    def width(configuration: Configuration) -> tuple[int, ...]:
        profile, facts = profiles[configuration], configuration.facts
        left_on = not facts.get("only_tools"), -len(facts.get("disabled_tools", ()))
        return len(profile.classes), profile.tool_count or 0, *left_on

    widest = max(profiles, key=width)
    return with_copies(profiles[widest], widest.identity, widest.facts, all_copies_of(tool))


@transaction.atomic
def supply(tool: Tool, content: bytes, *, actor: str, may_drop: Collection[str] | None = None) -> None:
    """Classify a server's `tools/list` answer, and store it in place of any earlier one.

    A correction stays while its tool's definition, or its description and proposal, are the same. With `may_drop`,
    raise CorrectionsWouldBeLost rather than drop the correction of a tool that is not named there.
    """
    if tool.kind != Kind.MCP_SERVER:
        raise ValidationError("Only an MCP server has a tool list.")
    try:
        proposals = classify(content)
    except InvalidToolList as error:
        raise ValidationError(str(error)) from None
    if not proposals:
        raise ValidationError("The list has no tool. A server that has none is of no use, so this is likely a mistake.")
    earlier = {each.name: each for each in _lock_and_load(tool)}
    tools = []
    for offered, description, reasons, definition in proposals:
        proposed, known = sort_capabilities(offered.classes), earlier.get(offered.name)
        digest = definition_digest(offered.name, definition)
        unchanged = known and (known.description, known.proposed) == (description, proposed)
        # A newer classifier may propose otherwise for the very same tool.
        is_same_tool = known and known.corrected and known.digest == digest
        classes = known.classes if known and (unchanged or is_same_tool) else proposed
        tools.append(ClassifiedTool(offered.name, description, offered.free_form, proposed, reasons, classes, digest))
    now = {each.name: each.classes for each in tools}
    dropped = [each for each in earlier.values() if each.corrected and now.get(each.name) != each.classes]
    if may_drop is not None and any(each.name not in may_drop for each in dropped):
        raise CorrectionsWouldBeLost(dropped)
    details: dict[str, object] = {
        "before": _all_classes(earlier.values()),
        "after": _all_classes(tools),
        "tools": len(tools),
    }
    if dropped:
        details["dropped_corrections"] = {each.name: msgspec.to_builtins(each.classes) for each in dropped}
    definitions = {each.tool.name: each.definition for each in proposals}
    details |= _record_change(tool, definitions, actor)
    _store(tool, tools, actor, stored_definitions=definitions)
    _audit_and_enqueue(tool, actor, EventType.TOOL_LIST_SUPPLIED, **details)


@transaction.atomic
def correct(tool: Tool, classes: Mapping[str, Collection[Capability]], *, actor: str) -> int:
    """Set the classes of the tools named, and return how many of them changed."""
    tools = {each.name: each for each in _lock_and_load(tool)}
    if unknown := classes.keys() - tools.keys():
        raise ValidationError(f"The server's list has no tool {min(unknown)!r}.")
    asked = {name: sort_capabilities(set(each)) for name, each in classes.items()}
    after = {name: each for name, each in asked.items() if each != tools[name].classes}
    before = {name: tools[name].classes for name in after}
    for name, each in after.items():
        tools[name].classes = each
    if after:
        _store(tool, list(tools.values()), actor)
        details = msgspec.to_builtins({"before": before, "after": after})
        _audit_and_enqueue(tool, actor, EventType.TOOL_LIST_CORRECTED, **details)
    return len(after)


@transaction.atomic
def discard(tool: Tool, *, actor: str) -> None:
    """Remove a server's supplied list, so that the catalogue's entry holds again."""
    if earlier := _lock_and_load(tool):
        details = _record_change(tool, {}, actor)
        ToolList.objects.filter(tool=tool).delete()
        _audit_and_enqueue(tool, actor, EventType.TOOL_LIST_REMOVED, before=_all_classes(earlier), **details)


def _lists_of(tool_ids: Collection[int]) -> dict[int, ToolList]:
    return {each.tool_id: each for each in ToolList.objects.filter(tool__in=tool_ids).defer("stored_definitions")}


def _lock_and_load(tool: Tool) -> list[ClassifiedTool]:
    """Lock the pipeline, and return the tools of the server's stored list."""
    lock_pipeline()
    stored = _lists_of([tool.pk]).get(tool.pk)
    return stored.classified_tools if stored else []


def _record_change(tool: Tool, after: Definitions, actor: str) -> dict[str, object]:
    """Keep the stored list beside the one that replaces it, and return what the audit log says of the two."""
    stored = ToolList.objects.filter(tool=tool).first()
    if (before := stored.definitions if stored else {}) == after:
        return {"changes": []}
    change = ToolListChange.objects.create(tool=tool, before=before, after=after, author=actor)
    shown = list(abridged(change.changes))
    left_out = len(change.changes) - len(shown)
    return {"changes": msgspec.to_builtins(shown), "changes_left_out": left_out, "tool_list_change": change.pk}


def _all_classes(tools: Collection[ClassifiedTool]) -> str:
    return ", ".join(sort_capabilities({each for tool in tools for each in tool.classes}))


def _store(tool: Tool, listed: list[ClassifiedTool], actor: str, **more: object) -> None:
    values = {"tools": msgspec.to_builtins(listed), "author": actor, "updated_at": timezone.now()}
    ToolList.objects.update_or_create(tool=tool, defaults=values | more)


def _audit_and_enqueue(subject: Tool, actor: str, action: EventType, **details: object) -> None:
    """Audit a change of a server's list, and enqueue the blast radii of the laptops that have it."""
    audit.record(actor, action, subject, tool=subject.pk, **details)
    installations = Installation.objects.filter(configuration__in=subject.configurations_covered())
    enqueue({Job.Stage.REACH: installations.values_list("laptop", flat=True)})
    wake_pipeline()
