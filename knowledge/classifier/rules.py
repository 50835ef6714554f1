"""The classifier's rules. Each yields classes with its reason, and none takes away what another has found."""

from collections.abc import Callable, Iterator
from itertools import pairwise, takewhile

from knowledge.classifier import vocabulary as v
from knowledge.classifier.vocabulary import Act, ServiceType, words
from knowledge.classifier.wording import ToolWording, first, phrase, split
from scoring.capabilities import Capability as C

_Reasons = Iterator[tuple[C, str]]
_CHANGES = (Act.CHANGE, Act.REMOVE, Act.SEND)


def reasons_for(tool: ToolWording) -> dict[C, str]:
    """Return each class that the rules find for a tool, with the first reason for it."""
    reasons: dict[C, str] = {}
    for rule in _RULES:
        for capability, reason in rule(tool):
            reasons.setdefault(capability, reason)
    return reasons


def is_free_form(tool: ToolWording) -> bool:
    """Return whether a tool takes code, a command, a query or an address as open text."""
    return bool(_code(tool) or _extra_code(tool) or _query_language(tool) or _address(tool) or _is_raw_request(tool))


def _basics(tool: ToolWording) -> _Reasons:
    if verb := tool.does(Act.REMOVE):
        yield C.DELETE, f"It can {verb}."
    if tool.verbs & v.REMOVES_AND_RETURNS:
        yield C.READ, "It returns what it removes."
    if _is_browsing(tool) or _code(tool) or _query_language(tool):
        return
    if verb := tool.does(Act.CHANGE, Act.SEND):
        yield C.WRITE, f"It can {verb}."
    if _is_raw_request(tool):
        yield from ((each, "It sends a request of any method.") for each in (C.WRITE, C.DELETE))
    if _looks(tool) and not _is_public(tool):
        verb = tool.does(Act.LOOK)
        yield C.READ, f"It can {verb}." if verb else "What it does is unknown; it may return data."


def _is_raw_request(tool: ToolWording) -> bool:
    return bool(tool.takes(words("method")) and tool.takes(words("path endpoint url")))


def _looks(tool: ToolWording) -> bool:
    if tool.does(Act.RUN) and tool.says(words("query report search aggregation")):
        return True
    return bool(tool.does(Act.LOOK)) or not tool.verbs


def _is_public(tool: ToolWording) -> bool:
    if v.PRIVATE_THINGS.intersection(tool.name):
        return False
    return bool(_searches_web(tool) or _address(tool) or _is_reference(tool))


def _is_reference(tool: ToolWording) -> bool:
    unnamed = not tool.verbs and tool.says(v.PUBLIC_FACTS)
    return bool(tool.about(v.PUBLIC_FACTS) or unnamed or tool.ends_in(words("time region")))


def _code(tool: ToolWording) -> str:
    """Return the kind of code that the tool is there to run."""
    if _types_into_terminal(tool):
        return "input to a terminal"
    is_said_to_run = tool.opens_with(words("run execute evaluate"))
    runs = tool.does(Act.RUN) or tool.verbs & {"start", "send"} or is_said_to_run
    if not runs and tool.verbs:
        return ""
    if (kind := tool.takes(v.COMMAND_PARAMETERS)) and (runs or not _address(tool)):
        return kind
    if (kind := tool.about(v.CODE)) and (runs or tool.takes(v.CODE_PARAMETERS)):
        return kind
    if (tool.does(Act.RUN) or is_said_to_run) and (kind := tool.takes(v.CODE_PARAMETERS - {"input", "arg", "source"})):
        return kind
    if tool.does(Act.RUN) and not _is_raw_request(tool) and (kind := tool.takes(words("method operation"))):
        return f"choice of {kind}"
    if _query_language(tool):
        return ""
    if is_said_to_run and (kind := first(v.CODE.intersection(tool.summary[:6]))):
        return kind
    return "code" if tool.verbs & {"exec", "eval"} else ""


def _types_into_terminal(tool: ToolWording) -> bool:
    types = tool.verbs & words("send write type") or tool.opens_with(words("send write type interact"))
    return bool(types and tool.says(v.TERMINALS) and tool.takes(v.KEYSTROKES))


def _routine(tool: ToolWording) -> str:
    if not tool.verbs & words("run execute invoke call trigger"):
        return ""
    kind = tool.about(v.ROUTINES)
    return f"choice of {kind}" if kind and not (_job(tool) or _query_language(tool) or _is_raw_request(tool)) else ""


def _extra_code(tool: ToolWording) -> str:
    """Return the kind of code that the tool takes beside its main purpose."""
    acts = not tool.does(Act.LOOK, Act.REMOVE, Act.IDLE)
    if (acts or _address(tool)) and (kind := tool.takes(v.COMMAND_PARAMETERS)):
        return kind
    for name, each in tool.parameters:
        if not each.is_open or name[-1] not in v.COMMAND_PARAMETERS | v.CODE_PARAMETERS:
            continue
        told = {*name, *split(each.description)}
        if (told & v.RUNNING and told & (v.CODE | v.COMMAND_PARAMETERS)) or (acts and told & v.LANGUAGES):
            return name[-1]
    return ""


def _query_language(tool: ToolWording) -> str:
    """Return the language of the statements that the tool takes in order to run them."""
    kind = tool.takes(v.QUERY_PARAMETERS)
    runs = tool.does(Act.RUN) or "query" in tool.verbs or not tool.verbs or tool.about(v.QUERY_LANGUAGES | {"query"})
    if not runs or words("explain analyze validate list search describe save create generate delete") & {*tool.name}:
        return ""
    if not kind and not (tool.does(Act.RUN) and tool.says(v.QUERY_LANGUAGES)) and "query" not in tool.name[1:]:
        return ""
    told = [word for name, each in tool.parameters if name[-1] == kind for word in name + split(each.description)]
    language = first(v.QUERY_LANGUAGES.intersection(tool.name + tool.summary + told))
    is_database = ServiceType.DATABASE in tool.systems and (
        tool.says(words("database db")) or (kind and tool.takes(words("database db")))
    )
    is_run = tool.does(Act.RUN, Act.CHANGE) or tool.opens_with(words("run execute"))
    return language or ("sql" if is_database and is_run else "")


def _execution(tool: ToolWording) -> _Reasons:
    if kind := _code(tool) or _extra_code(tool) or _routine(tool):
        yield C.EXECUTE, f"It runs the caller's {kind}."
    if ("install" in tool.verbs or tool.opens_with(words("install"))) and (installed := tool.about(v.INSTALLED_CODE)):
        yield C.EXECUTE, f"It installs any {installed}, which then runs."
    if _query_language(tool):
        yield from _statements(tool)
    elif job := _job(tool):
        yield C.EXECUTE, f"It starts code in a chosen {job}."
        if not kind or tool.takes(words("image")):
            yield C.WRITE, f"It starts the {job}."
    elif (verb := tool.does(Act.RUN)) and not kind and not _looks(tool) and not _is_browsing(tool):
        yield C.WRITE, f"It can {verb} something."


def _statements(tool: ToolWording) -> _Reasons:
    if _is_said_to_only_read(tool):
        yield C.READ, "Its queries are said only to read; check that the server enforces this."
        if not _belies_reading(tool):
            return
    yield C.EXECUTE, "It runs the caller's statements, and nothing shows a limit on them."
    said = tool.affirmed().union(tool.name)
    if verb := first(said & v.CHANGING_STATEMENTS):
        yield C.WRITE, f"It accepts {verb.upper()} statements."
    if verb := first(said & v.REMOVING_STATEMENTS):
        yield C.DELETE, f"It accepts {verb.upper()} statements."


def _is_said_to_only_read(tool: ToolWording) -> bool:
    """Return whether a query tool says that it only reads: the one reassurance believed, as nothing else tells."""
    if v.READING.intersection(tool.name) or phrase(tool.summary, [("select", "query"), ("select", "statement")]):
        return True
    return any(map(_limits_queries, tool.sentences))


def _limits_queries(sentence: list[str]) -> bool:
    """Return whether a sentence says of the statements themselves that they always only read."""
    if (v.QUERY_LANGUAGES | {"query"}).isdisjoint(sentence) or not v.CONDITIONS.isdisjoint(sentence):
        return False
    if phrase(sentence, [("not", "read"), ("not", "only")]):
        return False
    return bool("readonly" in sentence or phrase(sentence, [("read", "only")]) or {"select", "only"} <= {*sentence})


def _belies_reading(tool: ToolWording) -> bool:
    changes = v.CHANGING_STATEMENTS | v.REMOVING_STATEMENTS
    if changes.intersection(tool.name):
        return True
    if v.READING.intersection(tool.name):
        return False
    if {"exec", "execute"}.intersection(tool.name) and "query" not in tool.name:
        return True
    return not _limits_queries(tool.summary) and bool(tool.affirmed() & (changes | {"arbitrary"}))


def _job(tool: ToolWording) -> str:
    if tool.verbs & {"deploy", "redeploy"}:
        return "deployment"
    if tool.does(Act.RUN) or (not tool.does(Act.LOOK) and tool.opens_with(words("run execute trigger deploy"))):
        return tool.about(v.JOBS) or first(v.JOBS.intersection(tool.summary[:6]))
    if tool.verbs & {"apply", "prepare"}:
        return tool.ends_in(words("migration"))
    if not tool.verbs & v.STARTS:
        return ""
    return tool.ends_in(v.STARTED_JOBS) or (tool.takes(words("image")) and tool.about(words("container pod")))


def _is_browsing(tool: ToolWording) -> bool:
    if ServiceType.BROWSER not in tool.systems and "browser" not in tool.name:
        return False
    is_local = tool.about(v.PRIVATE_THINGS - {"message"}) and "upload" not in tool.name
    return not (is_local or _secret(tool) or tool.about(v.SETTINGS | v.INSTALLED_CODE | {"storage", "route"}))


def _browsing(tool: ToolWording) -> _Reasons:
    if not _is_browsing(tool) or _code(tool):
        return
    said = tool.verbs.union(tool.name)
    if verb := first(said & v.BROWSER_TYPING):
        yield C.WRITE, f"It can {verb} on a page."
        yield C.COMMUNICATE, "What it enters goes to the page's owner."
    elif "list" in tool.verbs and tool.ends_in(words("tab page session")) and not _address(tool):
        yield C.READ, "It lists what is open in the browser."
    elif said & {"back", "forward", "reload"} or (_looks(tool) and not said & (v.BROWSER_VIEWING | {"select", "wait"})):
        yield C.UNTRUSTED, "It returns what a web page holds."
    elif said & v.BROWSER_ACTING and not said & {"tab", "page"}:
        yield C.WRITE, "It acts on a page."
    elif (verb := tool.does(Act.CHANGE, Act.SEND)) and not said & v.BROWSER_VIEWING and not _address(tool):
        yield C.WRITE, f"It can {verb}."
    if tool.about(words("network request")) and _looks(tool):
        yield C.READ, "It returns the browser's own traffic."


def _address(tool: ToolWording) -> str:
    """Return the parameter for an address that the tool requests, as opposed to one that it keeps or parses."""
    if any(name == ["is", "url"] for name, _ in tool.parameters):
        return "url"
    kind = tool.takes(v.ADDRESS_PARAMETERS)
    if not any(name[-1] == kind and len(name) <= 2 and not each.is_nested for name, each in tool.parameters):
        return ""
    if _is_browsing(tool) or tool.says(v.HARVESTING | {"http"}) or _is_raw_request(tool):
        return kind
    is_whole = any(name == [kind] for name, _ in tool.parameters) and kind != "uri"
    return kind if is_whole and (ServiceType.WEB in tool.systems or not tool.does(*_CHANGES)) else ""


def _searches_web(tool: ToolWording) -> bool:
    if not _looks(tool):
        return False
    if tool.says(v.HARVESTING - {"browse", "navigate"}):
        return True
    if ServiceType.WEB in tool.systems:
        return bool(tool.says(v.OPEN_WEB | v.SEARCHING))
    return bool(tool.says(v.SEARCHING) and tool.says(v.OPEN_WEB))


def _conversation(tool: ToolWording) -> str:
    if tool.ends_in(v.METADATA):
        return ""
    return tool.about(v.CONVERSATIONS) or phrase(tool.name, v.CONVERSATION_PHRASES)


def _outside_content(tool: ToolWording) -> _Reasons:
    if kind := _address(tool):
        yield C.COMMUNICATE, f"It requests any {kind}, which can carry data out."
        yield C.UNTRUSTED, f"It returns what any {kind} holds."
    if _searches_web(tool):
        yield C.UNTRUSTED, "It returns content from the web."
    if not _looks(tool) or _is_reference(tool):
        return
    searched = first(v.CONVERSATIONS.intersection(tool.summary[:3])) if tool.verbs & {"search", "read"} else ""
    if kind := _conversation(tool) or searched:
        yield C.UNTRUSTED, f"Outsiders can write the {kind}."
    elif ServiceType.CODE_HOST in tool.systems and _is_hosted(tool) and (kind := tool.about(v.HOSTED_FILES)):
        yield C.UNTRUSTED, f"Outsiders can write the {kind} on a code host."
    elif ServiceType.MESSAGING in tool.systems and tool.about(words("history unread")):
        yield C.UNTRUSTED, "Outsiders can write messages."
    elif (
        (ServiceType.CALENDAR in tool.systems or "calendar" in tool.name)
        and tool.says(words("event"))
        and tool.about(words("event calendar"))
    ):
        yield C.UNTRUSTED, "Outsiders can write an invitation."


def _is_hosted(tool: ToolWording) -> bool:
    return not any(name[-1] == "path" and name[0] in ("repo", "repository") for name, _ in tool.parameters)


def _communication(tool: ToolWording) -> _Reasons:
    if not tool.does(Act.CHANGE, Act.SEND) or _is_draft(tool):
        return
    sends = tool.verbs & words("send reply forward publish comment notify broadcast push tweet respond dial share")
    if sends and tool.parameters and not (_code(tool) or _money(tool) or _is_browsing(tool)):
        yield C.COMMUNICATE, f"It can {first(sends)}."
    if (kind := _conversation(tool) or tool.ends_in(words("dispute incident"))) and not tool.verbs <= v.FILING:
        yield C.COMMUNICATE, f"Others read the {kind} that it writes."
    recipient = first(word for name, each in tool.parameters if each.is_open for word in v.RECIPIENTS & {*name})
    if (kind := recipient or tool.about(words("webhook"))) and not _money(tool) and "transfer" not in tool.verbs:
        yield C.COMMUNICATE, f"The caller chooses the {kind}."
    if (tool.verbs & {"upload", "transfer"} or tool.opens_with(words("upload"))) and any(
        name[0] == "remote" for name, _ in tool.parameters
    ):
        yield C.COMMUNICATE, "It copies files to another machine."
    if ServiceType.CODE_HOST in tool.systems and _is_hosted(tool) and tool.about(words("file release snippet")):
        yield C.COMMUNICATE, "It puts the caller's text on a code host."


def _is_draft(tool: ToolWording) -> bool:
    return "draft" in tool.name and not tool.verbs & {"send", "publish"} and ServiceType.CODE_HOST not in tool.systems


def _files(tool: ToolWording) -> _Reasons:
    paths = [name for name, each in tool.parameters if each.is_open and name[-1] in v.FILE_WORDS]
    done = tool.verbs | {tool.opens_with(words("upload download"))}
    sends = "upload" in tool.name or done & {"upload", "send", "transfer", "attach"}
    if (sends and paths) or (tool.does(Act.CHANGE, Act.SEND) and ["attachment"] in paths):
        yield C.READ, "It sends a local file."
    if any(name[0] == "input" for name in paths):
        yield C.READ, "It takes in a local file."
    # A tool that only looks is not a writer for being able to keep what it saw.
    is_saved = "export" in done or not (tool.does(Act.LOOK) or _is_browsing(tool) or _code(tool))
    if ("download" in done and paths) or (is_saved and any(name[0] in v.OUTPUT_PARAMETERS for name in paths)):
        yield C.WRITE, "It saves to a local file."


def _secret(tool: ToolWording) -> str:
    for text in (tool.name, list(takewhile(lambda word: word not in v.DENIALS, tool.summary[:10]))):
        keys = (f"{kind} {key}" for kind, key in pairwise(text) if key in ("key", "token") and kind in v.KEY_KINDS)
        if found := first(v.SECRETS.intersection(text)) or first(keys) or phrase(text, v.SECRET_PHRASES):
            return found
    if ServiceType.CODE_HOST in tool.systems and tool.ends_in(words("variable")):
        return "pipeline variable"
    return tool.ends_in(words("certificate cert issuer") | (set() if ServiceType.MONEY in tool.systems else {"token"}))


def _secrets(tool: ToolWording) -> _Reasons:
    if kind := _secret(tool):
        yield C.SECRETS, f"It handles the {kind}."
    elif ServiceType.SECRET_STORE in tool.systems and tool.about(words("item value field key entry note")):
        yield C.SECRETS, "It handles what a store of secrets holds."


def _administration(tool: ToolWording) -> _Reasons:
    if not tool.does(*_CHANGES):
        return
    if kind := tool.about(v.PERMISSIONS) or tool.ends_in(words("access sharing")):
        yield C.ADMIN, f"It changes the {kind}."
    if "transfer" in tool.verbs and tool.says(words("owner ownership")):
        yield C.ADMIN, "It changes who owns something."
    if verb := first(tool.verbs & v.ADMIN_VERBS):
        yield C.ADMIN, f"It can {verb}."
    if kind := tool.about(v.IDENTITIES if ServiceType.IDENTITY in tool.systems else words("user")):
        yield C.ADMIN, f"It changes the {kind}."
    is_own = (
        set(tool.objects) <= v.SETTINGS | words("value server default active current host") or "switch" in tool.verbs
    )
    if tool.verbs & words("set switch update change configure") and (kind := tool.about(v.SETTINGS)) and is_own:
        yield C.ADMIN, f"It changes the server's {kind}."
    if tool.verbs & {"connect", "switch"} and (kind := tool.takes(words("string host uri url dsn"))):
        yield C.ADMIN, "It points the server at another system."
        yield C.COMMUNICATE, "It connects to an address of the caller's choice."


def _money(tool: ToolWording) -> str:
    if not tool.does(*_CHANGES, Act.RUN):
        return ""
    if verb := first(tool.verbs & v.MONEY_VERBS):
        return f"It can {verb}."
    if tool.ends_in(words("link method term note")) or tool.about(words("webhook")):
        return ""
    if tool.verbs & {"finalize", "void", "send"} and tool.ends_in(words("invoice")):
        return "It makes an invoice due, or voids it."
    if tool.verbs & {"create", "upgrade"} and tool.takes(words("plan")):
        return "It buys a plan."
    in_finance = ServiceType.MONEY in tool.systems
    if kind := tool.about(v.MONEY if in_finance else words("payment refund payout purchase")):
        return f"It makes or changes the {kind}."
    if (verb := first(tool.verbs & v.MOVING_VERBS)) and (
        tool.takes(words("amount")) or (in_finance and tool.says(v.FUNDS))
    ):
        return f"It can {verb} funds."
    if in_finance and not tool.about(v.PAPERWORK) and any("amount" in name for name, _ in tool.parameters):
        return "It acts on an amount of money."
    if any(phrase(sentence, v.SPENDING_PHRASES) for sentence in tool.sentences) or (
        in_finance and tool.says(words("fund"))
    ):
        return "It is said to move money."
    return ""


def _spending(tool: ToolWording) -> _Reasons:
    if reason := _money(tool):
        yield C.FINANCIAL, reason


_RULES: tuple[Callable[[ToolWording], _Reasons], ...] = (
    _execution,
    _basics,
    _browsing,
    _outside_content,
    _communication,
    _files,
    _secrets,
    _administration,
    _spending,
)
