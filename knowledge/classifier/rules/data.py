"""Rules for `read`, `write` and `delete`."""

from knowledge.classifier import vocabulary as v
from knowledge.classifier.rules.execution import code_run
from knowledge.classifier.rules.queries import query_language
from knowledge.classifier.rules.web import address, is_browsing, is_raw_request, searches_web
from knowledge.classifier.services import ServiceType
from knowledge.classifier.text import first
from knowledge.classifier.vocabulary import Act, words
from knowledge.classifier.wording import Reasons, ToolWording
from scoring.capabilities import Capability as C

_REMOVES_AND_RETURNS = words("pop lpop rpop spop")
_OUTPUT_PARAMETERS = words("output target destination dest save download")
_FILE_WORDS = words("path file dir directory folder filepath attachment")
_PUBLIC_FACTS = words("""documentation docs weather forecast timezone geocode direction elevation calculator thought
    joke guide guidance tutorial ticker candle candlestick kline orderbook ohlcv ohlc supported cheatsheet""")


def access(tool: ToolWording) -> Reasons:
    if verb := tool.does(Act.REMOVE):
        yield C.DELETE, f"It can {verb}."
    if tool.verbs & _REMOVES_AND_RETURNS:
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
    elif (verb := first(tool.verbs & words("validate lint wait calculate"))) and _is_own(tool):
        yield C.READ, f"It can {verb} the caller's own data."


def _is_own(tool: ToolWording) -> bool:
    return tool.outline.is_about_own_data or bool(tool.takes(_FILE_WORDS))


def is_public(tool: ToolWording) -> bool:
    if v.PRIVATE_THINGS.intersection(tool.name):
        return False
    if searches_web(tool) or address(tool):
        return True
    is_in_public = tool.service.is_public or tool.fronts(ServiceType.SOCIAL, ServiceType.BLOCKCHAIN)
    return (is_in_public or is_reference(tool)) and not tool.outline.is_about_own_data


def is_reference(tool: ToolWording) -> bool:
    """Return whether the tool looks up documentation, or a fact that is the same for everyone."""
    # What the server can change is the caller's own: its docs, its sales forecasts.
    changed = tool.service.changed
    facts = _PUBLIC_FACTS - changed - ({"docs"} if changed & {"doc", "document"} else set())
    is_general = tool.objects and set(tool.objects) <= words("current today time date available region")
    return bool((tool.about(facts) if tool.verbs else tool.says(facts)) or tool.ends_in(words("help")) or is_general)


def local_files(tool: ToolWording) -> Reasons:
    paths = [name for name, each in tool.parameters if each.is_open and name[-1] in _FILE_WORDS]
    done = tool.verbs | {tool.opens_with(words("upload download"))}
    sends = "upload" in tool.name or done & {"upload", "send", "transfer", "attach"}
    has_file = paths or (is_browsing(tool) and "file" in tool.name)
    if (sends and has_file) or (tool.does(Act.CHANGE, Act.SEND) and ["attachment"] in paths):
        yield C.READ, "It sends a local file."
    if any(name[0] == "input" for name in paths) or (paths and tool.verbs & words("load import ingest transform")):
        yield C.READ, "It takes in a local file."
    # A tool that only looks is not a writer for being able to keep what it saw.
    is_saved = "export" in done or not (tool.does(Act.LOOK) or is_browsing(tool) or code_run(tool))
    downloads = ("download" in done and paths) or (done & {"download", "export"} and tool.says(words("save")))
    if downloads or (is_saved and any(name[0] in _OUTPUT_PARAMETERS for name in paths)):
        yield C.WRITE, "It saves to a local file."
