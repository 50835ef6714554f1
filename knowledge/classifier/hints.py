"""What a server says of its own tools. It is heard only after the rules, and can only add to what they found."""

from knowledge.classifier.tool_list import DeclaredTool
from knowledge.classifier.vocabulary import Act, ServiceType
from knowledge.classifier.wording import ToolWording
from scoring.capabilities import Capability as C

Hints = frozenset[tuple[str, bool]]
_ENOUGH_TO_COMPARE = 3


def blanket_hints(tools: list[DeclaredTool]) -> Hints:
    """Those on every tool: an SDK's defaults, which tell nothing of any one."""
    if len(tools) < _ENOUGH_TO_COMPARE:
        return frozenset()
    return tools[0].hints.intersection(*(tool.hints for tool in tools))


def hinted(tool: ToolWording, found: set[C], blanket: Hints) -> dict[C, str]:
    hints, added = tool.listed.hints - blanket, {}
    # Servers give these hints to whatever moves a browser, even to another page.
    is_explained = bool(found & {C.WRITE, C.DELETE, C.EXECUTE}) or ServiceType.BROWSER in tool.systems
    if ("destructiveHint", True) in hints and (not is_explained or "manage" in tool.verbs):
        added[C.DELETE] = "The server marks it as destructive."
    if ("readOnlyHint", False) in hints and not is_explained:
        added[C.WRITE] = "The server marks it as not read-only."
    if ("openWorldHint", True) in hints and (
        not tool.verbs or (tool.does(Act.LOOK) and not found - {C.READ} and "search" in tool.verbs)
    ):
        added[C.UNTRUSTED] = "The server marks it as reaching the open world."
    return added
