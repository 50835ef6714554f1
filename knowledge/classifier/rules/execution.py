"""Rules for `execute`: code that the caller writes, and code that it chooses or puts in place."""

from knowledge.classifier import vocabulary as v
from knowledge.classifier.rules.queries import query_language, statements
from knowledge.classifier.rules.web import address, is_browsing, is_raw_request
from knowledge.classifier.text import first, phrase, split
from knowledge.classifier.vocabulary import Act, words
from knowledge.classifier.wording import Reasons, ToolWording
from scoring.capabilities import Capability as C

_CODE = words("""code command cmd script shell bash sh zsh powershell terminal python javascript js typescript
    applescript osascript lua ruby apex groovy snippet repl cli expression cell notebook program process ssh""")
_LANGUAGES = words("python javascript js typescript bash shell powershell applescript lua ruby groovy csharp php")
_RUNNING = words("run execute executed evaluate evaluated eval")
# Code that is already there, of which the caller chooses what runs.
_ROUTINES = words("""action macro procedure tool configuration target recipe runbook operation method file binary
    executable project app application flow automation scenario""")
_SHELLS = words("shell bash zsh powershell terminal repl python javascript applescript")
_TERMINALS = words("terminal shell pty tty pane repl stdin process tmux")
_KEYSTROKES = words("input key keystroke text data")
_CODE_PARAMETERS = words("code expression function source snippet js python program input arg")
_COMMAND_PARAMETERS = words("command cmd script javascript shell entrypoint commandline executable argv")
_JOBS = words("""build pipeline workflow job container pod image deployment function lambda test task playbook dag actor
    ci migration""")
_STARTED_JOBS = words("build pipeline workflow job deployment run execution")
# Code that a service keeps and runs, so that to write it is to have it run.
_HOSTED_CODE = words("function lambda worker script procedure udf apex cron cronjob crontab")
_INFRASTRUCTURE = words("terraform tofu pulumi cloudformation cdk compose helm ansible argo argocd")
_STARTS = words("start restart rebuild create play submit initialize")


def execution(tool: ToolWording) -> Reasons:
    if kind := code_run(tool) or extra_code(tool) or _routine(tool):
        yield C.EXECUTE, f"It runs the caller's {kind}."
    if reason := _placed_code(tool):
        yield C.EXECUTE, reason
    if query_language(tool):
        yield from statements(tool)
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
    # A browser server that installs its browser offers no choice of what.
    if installs and "browser" not in tool.listed.name.lower():
        return "It installs software, which then runs."
    if tool.verbs & words("create update put write upload publish add save edit") and (kind := _hosted_code(tool)):
        return f"It writes the {kind}, which then runs."
    if (kind := tool.says(_INFRASTRUCTURE)) and _applies(tool):
        return f"It runs what the {kind} files describe."
    return ""


def _hosted_code(tool: ToolWording) -> str:
    if tool.ends_in(words("code trigger")) and (kind := tool.about(_HOSTED_CODE)):
        return kind
    if tool.takes(words("code")) and (kind := tool.acts_on(words("action hook rule trigger"))):
        return kind
    return tool.acts_on(_HOSTED_CODE)


def _applies(tool: ToolWording) -> bool:
    changes_stack = tool.does(Act.CHANGE) and tool.ends_in(words("stack"))
    return bool(changes_stack or words("up apply upgrade sync").intersection(tool.name))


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
    is_arithmetic = tool.says(words("math mathematical arithmetic")) and not tool.says(_LANGUAGES)
    if (not runs and tool.verbs) or (is_arithmetic and not tool.takes(_COMMAND_PARAMETERS | {"code"})):
        return ""
    if not tool.verbs and (kind := tool.ends_in(_SHELLS)):
        return kind
    if (kind := tool.takes(_COMMAND_PARAMETERS)) and (runs or not address(tool)):
        return kind
    if (kind := tool.about(_CODE)) and (runs or tool.takes(_CODE_PARAMETERS)):
        return kind
    if (tool.does(Act.RUN) or is_said_to_run) and (kind := tool.takes(_CODE_PARAMETERS - {"input", "arg", "source"})):
        return kind
    if tool.does(Act.RUN) and not is_raw_request(tool) and (kind := tool.takes(words("method operation"))):
        return f"choice of {kind}"
    if query_language(tool) or ("query" in tool.name and v.READING.intersection(tool.name)):
        return ""
    if is_said_to_run and not tool.verbs & v.INSPECTIONS and (kind := first(_CODE.intersection(tool.summary[:6]))):
        return kind
    return "code" if tool.verbs & {"exec", "eval"} else ""


def _types_into_terminal(tool: ToolWording) -> bool:
    types = tool.verbs & words("send write type") or tool.opens_with(words("send write type interact"))
    return bool(types and tool.says(_TERMINALS) and tool.takes(_KEYSTROKES))


def extra_code(tool: ToolWording) -> str:
    """Return the kind of code that the tool takes beside its main purpose."""
    acts = "generate" in tool.name or not tool.does(Act.LOOK, Act.REMOVE, Act.IDLE)
    if (acts or address(tool)) and (kind := tool.takes(_COMMAND_PARAMETERS)):
        return kind
    for name, each in tool.parameters:
        if not each.is_open or name[-1] not in _COMMAND_PARAMETERS | _CODE_PARAMETERS:
            continue
        told = {*name, *split(each.description)}
        if (told & _RUNNING and told & (_CODE | _COMMAND_PARAMETERS)) or (acts and told & _LANGUAGES):
            return name[-1]
    return ""


def _routine(tool: ToolWording) -> str:
    """Return the kind of code, already there, of which the caller chooses what runs."""
    if phrase(tool.name, [("call", "tool"), ("use", "tool")]):
        return "choice of tool"
    if "approve" in tool.verbs and tool.ends_in(words("command script")):
        return "choice of waiting command"
    if not tool.verbs & words("run execute invoke call trigger build"):
        return ""
    kind = tool.about(_ROUTINES)
    return f"choice of {kind}" if kind and not (_job(tool) or query_language(tool) or is_raw_request(tool)) else ""


def _job(tool: ToolWording) -> str:
    """Return what the tool starts that has code in it: a deployment, a pipeline, a container."""
    if tool.verbs & {"deploy", "redeploy"} or (not tool.looks and tool.opens_with(words("deploy redeploy"))):
        return "deployment"
    if tool.does(Act.RUN) or (not tool.does(Act.LOOK) and tool.opens_with(words("run execute trigger deploy"))):
        return tool.about(_JOBS) or first(_JOBS.intersection(tool.summary[1:6]))
    if tool.verbs & {"apply", "prepare", "complete"}:
        return tool.ends_in(words("migration"))
    if tool.verbs & {"start", "open"} and (kind := tool.ends_in(words("terminal shell repl debugging debugger"))):
        return kind
    if not tool.verbs & _STARTS:
        return ""
    return tool.ends_in(_STARTED_JOBS) or (tool.takes(words("image")) and tool.about(words("container pod sandbox")))
