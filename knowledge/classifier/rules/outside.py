"""Rules for `untrusted` and `communicate`: what comes in from outsiders, and what can go out to them."""

from knowledge.classifier import vocabulary as v
from knowledge.classifier.rules.data import is_public, is_reference
from knowledge.classifier.rules.execution import code_run
from knowledge.classifier.rules.money import spending
from knowledge.classifier.rules.web import address, is_browsing, searches_web
from knowledge.classifier.services import ServiceType
from knowledge.classifier.text import before, first, phrase
from knowledge.classifier.vocabulary import Act, phrases, words
from knowledge.classifier.wording import Reasons, ToolWording
from scoring.capabilities import Capability as C

_SENDING = words("send resend reply forward publish comment notify broadcast push tweet respond dial share invite")
_RECIPIENTS = words("recipient attendee cc bcc invitee webhook")
_CONVERSATIONS = words("""message mail email inbox comment issue ticket thread reply chat conversation dm sms tweet post
    discussion review notification mention pr mr gist feedback transcript submission attachment story epic bug voicemail
    announcement""")
_CONVERSATION_PHRASES = phrases("""pull request, merge request, work item, channel history, form response,
    survey response, support case""")
# These show that a list's tasks are a team's, in a tracker, and not one person's to-dos.
_TEAMWORK = words("assignee sprint epic backlog story")
# What is about a conversation, and holds none of its text.
_METADATA = words("""label tag transition type status state link folder count field template setting config reaction
    worklog category priority schema stat statistic configuration description title filter member watcher rule
    participant flag""")
# These move or mark a message, and write none of its text.
_FILING = words("""complete save unsave setup mark move archive unarchive label star unstar pin unpin react merge link
    close reopen lock unlock approve resolve snooze modify copy restore tag sign assign unassign subscribe unsubscribe
    follow unfollow ingest import sync enable disable transfer convert""")
_HOSTED_FILES = words("file code content blob readme diff commit release snippet")
# Public, but written by whoever likes.
_CONTRIBUTIONS = words("headline story video review news article feed readme caption subtitle blog post timeline")


def outside_content(tool: ToolWording) -> Reasons:
    if kind := address(tool):
        yield C.COMMUNICATE, f"It requests any {kind}, which can carry data out."
        yield C.UNTRUSTED, f"It returns what any {kind} holds."
    if searches_web(tool):
        yield C.UNTRUSTED, "It returns content from the web."
    if not tool.looks or is_reference(tool):
        return
    if kind := _conversation(tool) or _described_conversation(tool):
        yield C.UNTRUSTED, f"Outsiders can write the {kind}."
    elif tool.fronts(ServiceType.CODE_HOST) and _is_hosted(tool) and (kind := tool.about(_HOSTED_FILES)):
        yield C.UNTRUSTED, f"Outsiders can write the {kind} on a code host."
    elif kind := _contribution(tool):
        yield C.UNTRUSTED, f"Anyone can write the {kind}."
    elif tool.fronts(ServiceType.MESSAGING) and tool.acts_on(words("history unread file")):
        yield C.UNTRUSTED, "Outsiders can write messages."
    elif _is_about_invitations(tool):
        yield C.UNTRUSTED, "Outsiders can write an invitation."


def _conversation(tool: ToolWording) -> str:
    if tool.ends_in(_METADATA):
        return ""
    task = tool.ends_in(words("task subtask")) if tool.service.terms & _TEAMWORK else ""
    return tool.about(_CONVERSATIONS) or phrase(tool.name, _CONVERSATION_PHRASES) or task


def _described_conversation(tool: ToolWording) -> str:
    """Return the conversation that the summary opens with, as in "Gets the posts that quote another"."""
    if tool.ends_in(_METADATA) or not tool.opens_with(words("get list search read fetch retrieve lookup")):
        return ""
    opening = before(v.PREPOSITIONS - {"for"}, tool.summary[:4])
    is_incidental = (_METADATA | words("commit log error")).intersection(opening)
    return "" if is_incidental else first(_CONVERSATIONS.intersection(opening))


def _is_about_invitations(tool: ToolWording) -> bool:
    is_calendar = tool.fronts(ServiceType.CALENDAR) or "calendar" in tool.name
    return bool(is_calendar and tool.says(words("event")) and tool.about(words("event calendar")))


def _contribution(tool: ToolWording) -> str:
    """Return what the tool fetches that the public wrote, as opposed to the caller's own videos or articles."""
    if not is_public(tool):
        return "" if tool.outline.is_about_own_data else tool.about(_CONTRIBUTIONS - tool.service.changed)
    if kind := first(_CONTRIBUTIONS.intersection(tool.objects + tool.summary[:6])):
        return kind
    return "content" if tool.fronts(ServiceType.SOCIAL) and not tool.ends_in(_METADATA) else ""


def _is_hosted(tool: ToolWording) -> bool:
    return not any(name[-1] == "path" and name[0] in ("repo", "repository") for name, _ in tool.parameters)


def communication(tool: ToolWording) -> Reasons:
    if not tool.does(Act.CHANGE, Act.SEND) or _is_draft(tool):
        return
    if verb := _sending_verb(tool):
        yield C.COMMUNICATE, f"It can {verb}."
    if kind := _written_conversation(tool):
        yield C.COMMUNICATE, f"Others read the {kind} that it writes."
    recipient = first(word for name, each in tool.parameters if each.is_open for word in _RECIPIENTS & {*name})
    if (kind := recipient or tool.about(_RECIPIENTS)) and not spending(tool) and "transfer" not in tool.verbs:
        yield C.COMMUNICATE, f"The caller chooses the {kind}."
    uploads = tool.verbs & {"upload", "transfer"} or tool.opens_with(words("upload"))
    if uploads and any(name[0] == "remote" for name, _ in tool.parameters):
        yield C.COMMUNICATE, "It copies files to another machine."
    is_file = tool.about(words("file release snippet")) or phrase(tool.name, [("create", "commit")])
    if tool.fronts(ServiceType.CODE_HOST) and _is_hosted(tool) and is_file:
        yield C.COMMUNICATE, "It puts the caller's text on a code host."


def _sending_verb(tool: ToolWording) -> str:
    has_nothing_to_send = tool.service.has_schema and not tool.parameters
    if has_nothing_to_send or code_run(tool) or spending(tool) or is_browsing(tool):
        return ""
    verbs = tool.verbs & _SENDING
    if tool.says(words("list array stack")):
        verbs -= {"push"}
    # To publish what is already there carries nothing of the caller's.
    if tool.service.has_schema and not tool.takes(words("message text content body data payload file path")):
        verbs -= {"publish"}
    return first(verbs)


def _written_conversation(tool: ToolWording) -> str:
    """Return the conversation whose own text is written, which `create_email_domain` has not."""
    if tool.verbs <= _FILING or spending(tool):
        return ""
    # `add_issue_to_sprint` and `add_tag_to_issue` only file it.
    if tool.verbs == {"add"} and "to" in tool.objects:
        added = before(v.PREPOSITIONS, tool.objects)
        return _conversation(tool) if words("comment reply message note").intersection(added) else ""
    is_text = tool.acts_on(_CONVERSATIONS | words("request item task subtask body text content note"))
    return (is_text and _conversation(tool)) or tool.ends_in(words("dispute incident"))


def _is_draft(tool: ToolWording) -> bool:
    return "draft" in tool.name and not tool.verbs & {"send", "publish"} and not tool.fronts(ServiceType.CODE_HOST)
