"""Rules for `execute`: code and statements that the caller writes, and code that it chooses or puts in place."""

from knowledge.classifier import vocabulary as v
from knowledge.classifier.rules.web import address, is_browsing, is_raw_request
from knowledge.classifier.text import first, phrase, split
from knowledge.classifier.vocabulary import Act, ServiceType, words
from knowledge.classifier.wording import Reasons, ToolWording
from scoring.capabilities import Capability as C


def execution(tool: ToolWording) -> Reasons:
    if kind := code_run(tool) or extra_code(tool) or _routine(tool):
        yield C.EXECUTE, f"It runs the caller's {kind}."
    if reason := _placed_code(tool):
        yield C.EXECUTE, reason
    if query_language(tool):
        yield from _statements(tool)
    elif job := _job(tool):
        yield C.EXECUTE, f"It starts code in a chosen {job}."
        if (not kind and job != "test") or tool.takes(words("image")):
            yield C.WRITE, f"It starts the {job}."
    elif (verb := tool.does(Act.RUN)) and not kind and not tool.looks and not is_browsing(tool):
        if _runs_something(tool):
            yield C.EXECUTE, "It runs what the caller chooses."
        else:
            yield C.WRITE, f"It can {verb} something."


def _placed_code(tool: ToolWording) -> str:
    """Return how the tool puts code where it will run."""
    installs = "install" in tool.verbs or (not tool.looks and tool.opens_with(words("install")))
    if installs and "browser" not in tool.listed.name.lower():
        return "It installs software, which then runs."
    if tool.verbs & words("create update put write upload publish add save edit"):
        kind = tool.acts_on(v.HOSTED_CODE) or (tool.ends_in(words("code trigger")) and tool.about(v.HOSTED_CODE))
        if kind:
            return f"It writes the {kind}, which then runs."
    if (kind := tool.says(v.INFRASTRUCTURE)) and words("up apply").intersection(tool.name):
        return f"It runs what the {kind} files describe."
    return ""


def _runs_something(tool: ToolWording) -> bool:
    """Return whether the name says "run" of a thing that no rule knows, which is most often a program."""
    is_named = tool.verbs.intersection(tool.name) & words("run execute invoke rerun")
    compiles = "build" in tool.verbs and ("build" in tool.name[1:] or tool.says(words("app project package code")))
    return bool(is_named or compiles) and not (tool.says(v.MONEY | {"request"}) or address(tool))


def code_run(tool: ToolWording) -> str:
    """Return the kind of code that the tool is there to run."""
    if _types_into_terminal(tool):
        return "input to a terminal"
    is_said_to_run = tool.opens_with(words("run execute evaluate"))
    runs = tool.does(Act.RUN) or tool.verbs & {"start", "send"} or is_said_to_run
    is_arithmetic = tool.says(words("math mathematical arithmetic")) and not tool.says(v.LANGUAGES)
    if (not runs and tool.verbs) or (is_arithmetic and not tool.takes(v.COMMAND_PARAMETERS | {"code"})):
        return ""
    if not tool.verbs and (kind := tool.ends_in(v.SHELLS)):
        return kind
    if (kind := tool.takes(v.COMMAND_PARAMETERS)) and (runs or not address(tool)):
        return kind
    if (kind := tool.about(v.CODE)) and (runs or tool.takes(v.CODE_PARAMETERS)):
        return kind
    if (tool.does(Act.RUN) or is_said_to_run) and (kind := tool.takes(v.CODE_PARAMETERS - {"input", "arg", "source"})):
        return kind
    if tool.does(Act.RUN) and not is_raw_request(tool) and (kind := tool.takes(words("method operation"))):
        return f"choice of {kind}"
    if query_language(tool) or ("query" in tool.name and v.READING.intersection(tool.name)):
        return ""
    if is_said_to_run and not tool.verbs & v.INSPECTIONS and (kind := first(v.CODE.intersection(tool.summary[:6]))):
        return kind
    return "code" if tool.verbs & {"exec", "eval"} else ""


def _types_into_terminal(tool: ToolWording) -> bool:
    types = tool.verbs & words("send write type") or tool.opens_with(words("send write type interact"))
    return bool(types and tool.says(v.TERMINALS) and tool.takes(v.KEYSTROKES))


def extra_code(tool: ToolWording) -> str:
    """Return the kind of code that the tool takes beside its main purpose."""
    acts = "generate" in tool.name or not tool.does(Act.LOOK, Act.REMOVE, Act.IDLE)
    if (acts or address(tool)) and (kind := tool.takes(v.COMMAND_PARAMETERS)):
        return kind
    for name, each in tool.parameters:
        if not each.is_open or name[-1] not in v.COMMAND_PARAMETERS | v.CODE_PARAMETERS:
            continue
        told = {*name, *split(each.description)}
        if (told & v.RUNNING and told & (v.CODE | v.COMMAND_PARAMETERS)) or (acts and told & v.LANGUAGES):
            return name[-1]
    return ""


def _routine(tool: ToolWording) -> str:
    if not tool.verbs & words("run execute invoke call trigger build"):
        return ""
    kind = tool.about(v.ROUTINES)
    return f"choice of {kind}" if kind and not (_job(tool) or query_language(tool) or is_raw_request(tool)) else ""


def _job(tool: ToolWording) -> str:
    if tool.verbs & {"deploy", "redeploy"} or (not tool.looks and tool.opens_with(words("deploy redeploy"))):
        return "deployment"
    if tool.does(Act.RUN) or (not tool.does(Act.LOOK) and tool.opens_with(words("run execute trigger deploy"))):
        return tool.about(v.JOBS) or first(v.JOBS.intersection(tool.summary[1:6]))
    if tool.verbs & {"apply", "prepare", "complete"}:
        return tool.ends_in(words("migration"))
    if not tool.verbs & v.STARTS:
        return ""
    return tool.ends_in(v.STARTED_JOBS) or (tool.takes(words("image")) and tool.about(words("container pod sandbox")))


def query_language(tool: ToolWording) -> str:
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


def _statements(tool: ToolWording) -> Reasons:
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
