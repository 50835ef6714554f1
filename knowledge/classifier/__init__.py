"""Proposes capability classes for a server's tools, from its `tools/list` answer. It works offline."""

from typing import NamedTuple

from knowledge.classifier.hints import Hints, blanket_hints, hinted
from knowledge.classifier.rules import is_free_form, reasons_for
from knowledge.classifier.tool_list import MAX_BYTES, InvalidToolList, read_tools
from knowledge.classifier.wording import ToolWording, wordings
from scoring.capabilities import OfferedTool, sort_capabilities

__all__ = ["MAX_BYTES", "InvalidToolList", "Proposal", "classify"]

_MAX_DESCRIPTION = 300


class Proposal(NamedTuple):
    tool: OfferedTool
    # The start of the server's own description.
    description: str
    # Why each class was proposed, in a few words.
    reasons: dict[str, str]


def classify(content: bytes) -> list[Proposal]:
    tools = read_tools(content)
    blanket = blanket_hints(tools)
    proposals: dict[str, Proposal] = {}
    for wording in wordings(tools):
        proposal, name = _propose(wording, blanket), wording.listed.name
        proposals[name] = _merge(proposals[name], proposal) if name in proposals else proposal
    return list(proposals.values())


def _propose(tool: ToolWording, blanket: Hints) -> Proposal:
    found = reasons_for(tool)
    reasons = hinted(tool, set(found), blanket) | found
    return Proposal(
        OfferedTool(tool.listed.name, frozenset(reasons), is_free_form(tool)),
        tool.listed.description[:_MAX_DESCRIPTION],
        {each.value: reasons[each] for each in sort_capabilities(set(reasons))},
    )


def _merge(one: Proposal, other: Proposal) -> Proposal:
    tool = OfferedTool(one.tool.name, one.tool.classes | other.tool.classes, one.tool.free_form or other.tool.free_form)
    return Proposal(tool, one.description or other.description, other.reasons | one.reasons)
