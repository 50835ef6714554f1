"""Rules for the tools of a browser, where looking brings in outside content and typing sends data out."""

from knowledge.classifier.rules.execution import code_run
from knowledge.classifier.rules.web import address, is_browsing
from knowledge.classifier.text import first
from knowledge.classifier.vocabulary import Act, words
from knowledge.classifier.wording import Reasons, ToolWording
from scoring.capabilities import Capability as C

_TYPING = words("type fill input upload enter paste act")
_ACTING = words("click press select drag check uncheck submit tap handle key")
_VIEWING = words("close resize switch start stop launch new focus record viewport")


def browsing(tool: ToolWording) -> Reasons:
    if tool.ends_in(words("agent")) and "user" not in tool.name and tool.says(words("browser")):
        yield from ((each, "It lets an agent drive a browser.") for each in (C.WRITE, C.COMMUNICATE, C.UNTRUSTED))
    if not is_browsing(tool) or code_run(tool):
        return
    said = tool.verbs.union(tool.name)
    if verb := first(said & _TYPING):
        yield C.WRITE, f"It can {verb} on a page."
        yield C.COMMUNICATE, "What it enters goes to the page's owner."
    elif "list" in tool.verbs and tool.ends_in(words("tab page session")) and not address(tool):
        yield C.READ, "It lists what is open in the browser."
    elif said & {"back", "forward", "reload"} or (tool.looks and not said & (_VIEWING | {"select", "wait"})):
        yield C.UNTRUSTED, "It returns what a web page holds."
    elif said & _ACTING and not said & {"tab", "page"}:
        yield C.WRITE, "It acts on a page."
    elif (verb := tool.does(Act.CHANGE, Act.SEND)) and not said & _VIEWING and not address(tool):
        yield C.WRITE, f"It can {verb}."
    if tool.about(words("network request")) and tool.looks:
        yield C.READ, "It returns the browser's own traffic."
