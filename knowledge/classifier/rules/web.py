"""How a tool reaches the web: through a browser, at an address, or by a search."""

from knowledge.classifier import vocabulary as v
from knowledge.classifier.rules.authority import secret
from knowledge.classifier.services import ServiceType
from knowledge.classifier.text import phrase
from knowledge.classifier.vocabulary import Act, words
from knowledge.classifier.wording import ToolWording

_INSTALLED_CODE = words("extension plugin package dependency module chart library addon")
_ADDRESS_PARAMETERS = words("url uri href link endpoint website")
_OPEN_WEB = words("web internet website webpage news online rss youtube wikipedia paper serp")
_SEARCHING = words("search research find ask answer")
_HARVESTING = words("scrape crawl browse navigate visit goto")


def is_browsing(tool: ToolWording) -> bool:
    if not tool.fronts(ServiceType.BROWSER) and "browser" not in tool.name:
        return False
    is_local = tool.about(v.PRIVATE_THINGS - {"message"}) and "upload" not in tool.name
    return not (is_local or secret(tool) or tool.about(v.SETTINGS | _INSTALLED_CODE | {"storage", "route"}))


def is_raw_request(tool: ToolWording) -> bool:
    takes_method = any(
        name in (["method"], ["http", "method"], ["request", "method"]) and each.is_open
        for name, each in tool.parameters
    )
    return bool(takes_method and "list" not in tool.verbs and tool.takes(words("path endpoint url")))


def address(tool: ToolWording) -> str:
    """Return the parameter for an address that the tool requests, as opposed to one that it keeps or parses."""
    # A switch such as `isUrl` turns a path into an address.
    if any(name == ["is", "url"] for name, _ in tool.parameters):
        return "url"
    if not tool.service.has_schema:
        return "url" if _is_said_to_request(tool) else ""
    kind = tool.takes(_ADDRESS_PARAMETERS)
    if not any(name[-1] == kind and len(name) <= 2 and not each.is_nested for name, each in tool.parameters):
        return ""
    if is_browsing(tool) or tool.says(_HARVESTING | {"http"}) or is_raw_request(tool):
        return kind
    is_whole = any(name == [kind] for name, _ in tool.parameters) and kind != "uri"
    fetches = tool.verbs & words("import ingest") or tool.fronts(ServiceType.WEB) or not tool.does(*v.CHANGES)
    return kind if is_whole and fetches else ""


def _is_said_to_request(tool: ToolWording) -> bool:
    """Return whether the words alone show a request of the caller's address, for a list without parameters."""
    if tool.says(words("scrape crawl goto")) or phrase(tool.name, [("navigate", "to")]):
        return not tool.ends_in(v.REPORTS)
    if tool.says(words("http")) and tool.says(words("request")) and not tool.does(Act.LOOK):
        return True
    is_given = phrase(tool.summary, [(word, "url") for word in words("a any from to specified given provided")])
    return bool(is_given and (tool.looks or is_browsing(tool) or tool.says(words("request"))))


def searches_web(tool: ToolWording) -> bool:
    if not tool.looks:
        return False
    if tool.says(_HARVESTING - {"browse", "navigate"}):
        return True
    if tool.fronts(ServiceType.WEB):
        return bool(tool.says(_OPEN_WEB | _SEARCHING))
    return bool(tool.says(_SEARCHING) and tool.says(_OPEN_WEB))
