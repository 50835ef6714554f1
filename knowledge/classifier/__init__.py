"""Proposing capability classes for a server's tools, from its `tools/list` answer. It works offline."""

from typing import NamedTuple

from knowledge.classifier.rules import is_free_form, reasons_for
from knowledge.classifier.services import ServiceType
from knowledge.classifier.tool_list import MAX_BYTES, DeclaredTool, InvalidToolList, read_tools
from knowledge.classifier.vocabulary import Act
from knowledge.classifier.wording import ToolWording, wordings
from scoring.capabilities import Capability, OfferedTool, sort_capabilities

__all__ = ["MAX_BYTES", "InvalidToolList", "Proposal", "classify"]

_MAX_DESCRIPTION = 300
_ENOUGH_TO_COMPARE = 3

_Hints = frozenset[tuple[str, bool]]


class Proposal(NamedTuple):
    """The classes proposed for one tool, and why."""

    tool: OfferedTool
    # The start of the server's own description.
    description: str
    # Why each class was proposed, in a few words.
    reasons: dict[str, str]
    definition: dict[str, str]


def classify(content: bytes) -> list[Proposal]:
    """Propose classes for each tool in a `tools/list` answer. Raise InvalidToolList if it cannot be read."""
    tools = read_tools(content)
    blanket = _blanket_hints(tools)
    proposals: dict[str, Proposal] = {}
    for wording in wordings(tools):
        proposal, name = _propose(wording, blanket), wording.listed.name
        proposals[name] = _merge(proposals[name], proposal) if name in proposals else proposal
    return list(proposals.values())


def _propose(tool: ToolWording, blanket: _Hints) -> Proposal:
    found = reasons_for(tool)
    reasons = _hinted(tool, set(found), blanket) | found
    return Proposal(
        OfferedTool(tool.listed.name, frozenset(reasons), is_free_form(tool)),
        tool.listed.description[:_MAX_DESCRIPTION],
        {each.value: reasons[each] for each in sort_capabilities(set(reasons))},
        tool.listed.definition,
    )


def _merge(one: Proposal, other: Proposal) -> Proposal:
    tool = OfferedTool(one.tool.name, one.tool.classes | other.tool.classes, one.tool.free_form or other.tool.free_form)
    both = (one.definition, other.definition)
    definition = {part: "\n".join(sorted({each[part] for each in both if part in each})) for part in both[0] | both[1]}
    return Proposal(tool, one.description or other.description, other.reasons | one.reasons, definition)


def _blanket_hints(tools: list[DeclaredTool]) -> _Hints:
    """Return the hints that are on every tool: an SDK's defaults, which tell nothing of any one."""
    if len(tools) < _ENOUGH_TO_COMPARE:
        return frozenset()
    return tools[0].hints.intersection(*(tool.hints for tool in tools))


def _hinted(tool: ToolWording, found: set[Capability], blanket: _Hints) -> dict[Capability, str]:
    """Return the classes that a server's own hints add. They can only add to what the rules `found`."""
    hints, added = tool.listed.hints - blanket, {}
    # Servers give these hints to whatever moves a browser, even to another page.
    is_explained = bool(found & {Capability.WRITE, Capability.DELETE, Capability.EXECUTE}) or tool.fronts(
        ServiceType.BROWSER
    )
    if ("destructiveHint", True) in hints and (not is_explained or "manage" in tool.verbs):
        added[Capability.DELETE] = "The server marks it as destructive."
    if ("readOnlyHint", False) in hints and not is_explained:
        added[Capability.WRITE] = "The server marks it as not read-only."
    if ("openWorldHint", True) in hints and (
        not tool.verbs or (tool.does(Act.LOOK) and not found - {Capability.READ} and "search" in tool.verbs)
    ):
        added[Capability.UNTRUSTED] = "The server marks it as reaching the open world."
    return added
