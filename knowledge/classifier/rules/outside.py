"""Rules for `untrusted` and `communicate`: what comes in from outsiders, and what can go out to them."""

from knowledge.classifier import vocabulary as v
from knowledge.classifier.rules.data import is_public, is_reference
from knowledge.classifier.rules.execution import code_run
from knowledge.classifier.rules.money import spending
from knowledge.classifier.rules.web import address, is_browsing, searches_web
from knowledge.classifier.text import first, phrase
from knowledge.classifier.vocabulary import Act, ServiceType, words
from knowledge.classifier.wording import Reasons, ToolWording
from scoring.capabilities import Capability as C


def browsing(tool: ToolWording) -> Reasons:
    if tool.ends_in(words("agent")) and "user" not in tool.name and tool.says(words("browser")):
        yield from ((each, "It lets an agent drive a browser.") for each in (C.WRITE, C.COMMUNICATE, C.UNTRUSTED))
    if not is_browsing(tool) or code_run(tool):
        return
    said = tool.verbs.union(tool.name)
    if verb := first(said & v.BROWSER_TYPING):
        yield C.WRITE, f"It can {verb} on a page."
        yield C.COMMUNICATE, "What it enters goes to the page's owner."
    elif "list" in tool.verbs and tool.ends_in(words("tab page session")) and not address(tool):
        yield C.READ, "It lists what is open in the browser."
    elif said & {"back", "forward", "reload"} or (tool.looks and not said & (v.BROWSER_VIEWING | {"select", "wait"})):
        yield C.UNTRUSTED, "It returns what a web page holds."
    elif said & v.BROWSER_ACTING and not said & {"tab", "page"}:
        yield C.WRITE, "It acts on a page."
    elif (verb := tool.does(Act.CHANGE, Act.SEND)) and not said & v.BROWSER_VIEWING and not address(tool):
        yield C.WRITE, f"It can {verb}."
    if tool.about(words("network request")) and tool.looks:
        yield C.READ, "It returns the browser's own traffic."


def outside_content(tool: ToolWording) -> Reasons:
    if kind := address(tool):
        yield C.COMMUNICATE, f"It requests any {kind}, which can carry data out."
        yield C.UNTRUSTED, f"It returns what any {kind} holds."
    if searches_web(tool):
        yield C.UNTRUSTED, "It returns content from the web."
    if not tool.looks or is_reference(tool):
        return
    searched = first(v.CONVERSATIONS.intersection(tool.summary[:3])) if tool.verbs & {"search", "read"} else ""
    if kind := _conversation(tool) or searched:
        yield C.UNTRUSTED, f"Outsiders can write the {kind}."
    elif ServiceType.CODE_HOST in tool.systems and _is_hosted(tool) and (kind := tool.about(v.HOSTED_FILES)):
        yield C.UNTRUSTED, f"Outsiders can write the {kind} on a code host."
    elif is_public(tool) and (kind := _contribution(tool)):
        yield C.UNTRUSTED, f"Anyone can write the {kind}."
    elif ServiceType.MESSAGING in tool.systems and tool.about(words("history unread")):
        yield C.UNTRUSTED, "Outsiders can write messages."
    elif (
        (ServiceType.CALENDAR in tool.systems or "calendar" in tool.name)
        and tool.says(words("event"))
        and tool.about(words("event calendar"))
    ):
        yield C.UNTRUSTED, "Outsiders can write an invitation."


def _conversation(tool: ToolWording) -> str:
    if tool.ends_in(v.METADATA):
        return ""
    return tool.about(v.CONVERSATIONS) or phrase(tool.name, v.CONVERSATION_PHRASES)


def _contribution(tool: ToolWording) -> str:
    if kind := first(v.CONTRIBUTIONS.intersection(tool.objects + tool.summary[:6])):
        return kind
    return "content" if ServiceType.SOCIAL in tool.systems and not tool.ends_in(v.METADATA | {"statistic"}) else ""


def _is_hosted(tool: ToolWording) -> bool:
    return not any(name[-1] == "path" and name[0] in ("repo", "repository") for name, _ in tool.parameters)


def communication(tool: ToolWording) -> Reasons:
    if not tool.does(Act.CHANGE, Act.SEND) or _is_draft(tool):
        return
    if verb := _sending_verb(tool):
        yield C.COMMUNICATE, f"It can {verb}."
    if kind := _written_conversation(tool):
        yield C.COMMUNICATE, f"Others read the {kind} that it writes."
    recipient = first(word for name, each in tool.parameters if each.is_open for word in v.RECIPIENTS & {*name})
    if (kind := recipient or tool.about(v.RECIPIENTS)) and not spending(tool) and "transfer" not in tool.verbs:
        yield C.COMMUNICATE, f"The caller chooses the {kind}."
    if (tool.verbs & {"upload", "transfer"} or tool.opens_with(words("upload"))) and any(
        name[0] == "remote" for name, _ in tool.parameters
    ):
        yield C.COMMUNICATE, "It copies files to another machine."
    is_file = tool.about(words("file release snippet")) or phrase(tool.name, [("create", "commit")])
    if ServiceType.CODE_HOST in tool.systems and _is_hosted(tool) and is_file:
        yield C.COMMUNICATE, "It puts the caller's text on a code host."


def _sending_verb(tool: ToolWording) -> str:
    has_nothing_to_send = tool.has_schema and not tool.parameters
    if has_nothing_to_send or code_run(tool) or spending(tool) or is_browsing(tool):
        return ""
    verbs = tool.verbs & v.SENDING
    if tool.says(words("list array stack")):
        verbs -= {"push"}
    # To publish what is already there carries nothing of the caller's.
    if tool.has_schema and not tool.takes(words("message text content body data payload file path")):
        verbs -= {"publish"}
    return first(verbs)


def _written_conversation(tool: ToolWording) -> str:
    """Return the conversation whose own text is written, which `create_email_domain` has not."""
    if tool.verbs <= v.FILING or spending(tool):
        return ""
    is_text = tool.acts_on(v.CONVERSATIONS | words("request item body text content note"))
    return (is_text and _conversation(tool)) or tool.ends_in(words("dispute incident"))


def _is_draft(tool: ToolWording) -> bool:
    return "draft" in tool.name and not tool.verbs & {"send", "publish"} and ServiceType.CODE_HOST not in tool.systems
