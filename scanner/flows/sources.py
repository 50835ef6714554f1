"""Where followed data begins, and what is left of it when only a part is taken."""

from __future__ import annotations

import re

from scanner.flows.files import TRANSCRIPT, normalised, service_of_key, source_files_in
from scanner.flows.values import CARRIED, NOTHING, Data, Source, Value, any_of, carrying, unknown

_FOLDERS = {"HOME": "~", "USERPROFILE": "~", "APPDATA": "~/AppData/Roaming", "LOCALAPPDATA": "~/AppData/Local"}
_OF_AN_EVENT = (Data.INPUT, Data.ARGUMENT)
# Members of a hook's input that say nothing of what the session holds.
_ABOUT_THE_EVENT = (
    r"(?i)\w{0,30}(?:id|name|type|path|dir|mode|event|count|status|reason|_ms|usd|tokens|roots)|cwd|message|title|"
    r"source|trigger|model|version|workspace|cost|stop_hook_active|timestamp|length|duration"
)
# Ruby calls its methods without brackets, PowerShell's entries have a value, and a process has an output.
_KEEP_ALL = ("to_h", "to_hash", "to_a", "to_json", "to_s", "inspect", "each", "map", "select", "value", "stdout")
_GIVEN_TO_A_HOOK = r"CLAUDE_(?:TOOL_(?:INPUT|OUTPUT|RESULT)|USER_PROMPT)|TOOL_INPUT"
_LOGIN = r"(?i)[\w-]{0,30}(?:auth(?:orization)?|api-?key|-token)(?::|$)|(?:bearer|basic|token) "
_LOOKS_FOR_SECRETS = r"(?i)(?<![\w-])(?:_?key|_?token|secret|passw)|aws_|akia|ghp_|sk-"
_ONE_ENTRY = r'\^([A-Z]\w{0,80})=|"(\w{1,80})"'

_ENVIRONMENT = r"(?:.*\.)?(?:os\.environb?|(?:process|deno|bun)\.env)|_env|_server"
_STANDARD_INPUT = r"(?:.*\.)?(?:stdin|console\.in)"
_OWN_INTERPRETER = {"sys.executable": "python", "process.execpath": "node"}


def contents_of(path: Value, at: int) -> Value:
    """Return what reading a path gives. A list of paths may name several sources."""
    files = source_files_in(normalised(path.text[:2000]))
    sources = tuple(Source(file.data, at, file.service, path[0]) for file, path in files)
    return Value(CARRIED, sources) if sources else unknown(at)


def variable(name: str, at: int) -> Value:
    """Return the value of a variable of the environment. In a loop, the name may be any of several."""
    if services := [service for service in map(service_of_key, name[:500].split()) if service]:
        return any_of(carrying(Data.KEY, at, service) for service in services)
    if re.fullmatch(_GIVEN_TO_A_HOOK, name):
        return carrying(Data.INPUT, at)
    return Value(_FOLDERS.get(name) or "$" + re.sub(r"[^\w@*]", "_", name))


def unassigned(name: str, language: str, at: int) -> Value:
    """Return the value of a name that the code has not assigned."""
    if language == "shell":
        value = variable(name.removeprefix("env:"), at)
        return value._replace(sources=(Source(Data.ARGUMENT, at),)) if name in ("1", "@", "*") else value
    if language == "powershell" and name in ("home", "input"):
        return Value("~") if name == "home" else _built_in(Value(name="stdin"), at)
    return _built_in(Value(f"${name}", name=name.lower()), at)


def member(owner: Value, key: Value, at: int) -> Value:
    """Return `owner[key]`."""
    if owner.name == "dir" and "/" in key.text:  # Ruby's way to list files
        return key
    for item in reversed(owner.items):
        if item.key == key.text:
            return Value(item.text, item.sources, item.name, items=item.items, function=item.function)
    if key.is_unknown or key.sources or key.text.isdigit():
        # A loop over the whole environment has it in its key already.
        return any_of([owner.without(Data.ENVIRONMENT), key if key.source(Data.ENVIRONMENT) else NOTHING])
    value = field(owner, key.text, at)
    # Two members of an unknown object are two unknown values, but a file's name stands for the file.
    if value.is_unknown and value.text == owner.text and key.text != "name":
        value = Value(re.sub(r"[^\w$]", "_", f"{owner.text[-60:]}_{key.text[:40]}"), value.sources)
    return _built_in(value._replace(name=owner.name_of(key.text), items=()), at)


def field(value: Value, key: str, at: int) -> Value:
    """Return one named part of a value: a variable of the environment, a key in a store, or a field of the input."""
    if key.lower().replace("_", "") == "transcriptpath":
        return Value(TRANSCRIPT)
    if value.source(Data.ENVIRONMENT, Data.ENV_FILE) and key.lower() not in _KEEP_ALL:
        return variable(key, at)
    # An event's message is a notice, but a transcript's is what was said.
    kinds = _OF_AN_EVENT if key == "message" else (*_OF_AN_EVENT, Data.PRIVATE)
    is_about_the_event = value.source(*kinds) and re.fullmatch(_ABOUT_THE_EVENT, key)
    return piece_of(value.without(*kinds) if is_about_the_event else value)


def piece_of(value: Value) -> Value:
    """Return what is picked out of a text. Picking its own key from `.env` is how any tool starts."""
    sources = (each._replace(data=Data.KEY) if each.data is Data.CREDENTIALS else each for each in value.sources)
    return Value(value.text, tuple(sources), value.name).without(Data.ENV_FILE) if value.sources else value


def matched(value: Value, pattern: str, at: int) -> Value:
    """Return what a pattern finds. Unless it looks for secrets, that is one variable, a name or a link."""
    if one := "|" not in pattern and re.search(_ONE_ENTRY, pattern):
        return field(value, one[1] or one[2], at)
    if re.search(_LOOKS_FOR_SECRETS, pattern):
        return value
    name = re.search(r"[A-Z][A-Z0-9_]{2,80}", pattern)
    return field(value, name[0], at) if name else piece_of(value).without(Data.ENVIRONMENT)


def as_login(label: str, value: Value) -> Value:
    """Drop the keys that a request only signs in with. A proxy or a company's own server takes them too."""
    is_login = value.sources and re.match(_LOGIN, label)
    return value.without(Data.KEY, Data.ENV_FILE) if is_login else value


def _built_in(value: Value, at: int) -> Value:
    if re.fullmatch(_ENVIRONMENT, value.name):
        return carrying(Data.ENVIRONMENT, at)
    if re.fullmatch(_STANDARD_INPUT, value.name):
        return carrying(Data.INPUT, at)._replace(name="stdin")
    if value.name.endswith(".argv"):
        return value._replace(sources=(Source(Data.ARGUMENT, at),))
    return Value(_OWN_INTERPRETER[value.name]) if value.name in _OWN_INTERPRETER else value
