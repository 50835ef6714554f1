"""Rules for `read`, `write` and `delete`."""

from knowledge.classifier import vocabulary as v
from knowledge.classifier.rules.execution import code_run, query_language
from knowledge.classifier.rules.web import address, is_browsing, is_raw_request, searches_web
from knowledge.classifier.vocabulary import Act, ServiceType, words
from knowledge.classifier.wording import Reasons, ToolWording
from scoring.capabilities import Capability as C


def access(tool: ToolWording) -> Reasons:
    if verb := tool.does(Act.REMOVE):
        yield C.DELETE, f"It can {verb}."
    if tool.verbs & v.REMOVES_AND_RETURNS:
        yield C.READ, "It returns what it removes."
    if is_browsing(tool) or code_run(tool) or query_language(tool):
        return
    if verb := tool.does(Act.CHANGE, Act.SEND):
        yield C.WRITE, f"It can {verb}."
    if is_raw_request(tool):
        yield from ((each, "It sends a request of any method.") for each in (C.WRITE, C.DELETE))
    if tool.looks and not is_public(tool):
        verb = tool.does(Act.LOOK)
        yield C.READ, f"It can {verb}." if verb else "What it does is unknown; it may return data."


def is_public(tool: ToolWording) -> bool:
    if v.PRIVATE_THINGS.intersection(tool.name):
        return False
    if searches_web(tool) or address(tool) or is_reference(tool):
        return True
    is_in_public = tool.is_among_public_data or tool.systems & {ServiceType.SOCIAL, ServiceType.BLOCKCHAIN}
    return bool(is_in_public) and not tool.outline.is_about_own_data


def is_reference(tool: ToolWording) -> bool:
    unnamed = not tool.verbs and tool.says(v.PUBLIC_FACTS)
    return bool(tool.about(v.PUBLIC_FACTS) or unnamed or tool.ends_in(words("time region help")))


def local_files(tool: ToolWording) -> Reasons:
    paths = [name for name, each in tool.parameters if each.is_open and name[-1] in v.FILE_WORDS]
    done = tool.verbs | {tool.opens_with(words("upload download"))}
    sends = "upload" in tool.name or done & {"upload", "send", "transfer", "attach"}
    has_file = paths or (is_browsing(tool) and "file" in tool.name)
    if (sends and has_file) or (tool.does(Act.CHANGE, Act.SEND) and ["attachment"] in paths):
        yield C.READ, "It sends a local file."
    if any(name[0] == "input" for name in paths):
        yield C.READ, "It takes in a local file."
    # A tool that only looks is not a writer for being able to keep what it saw.
    is_saved = "export" in done or not (tool.does(Act.LOOK) or is_browsing(tool) or code_run(tool))
    downloads = ("download" in done and paths) or (done & {"download", "export"} and tool.says(words("save")))
    if downloads or (is_saved and any(name[0] in v.OUTPUT_PARAMETERS for name in paths)):
        yield C.WRITE, "It saves to a local file."
