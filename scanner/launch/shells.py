"""Shells, and the wrappers that only prepare the way for another command.

Like all readers of a layer, each takes the launch and a command, and returns the command inside it, if any.
"""

from __future__ import annotations

import re

from scanner.launch.launch import Launch
from scanner.launch.words import join_script, read_options, split_script
from scanner.normalise.paths import program_name

_ASSIGNMENT = re.compile(r"(?:\$env:)?([A-Za-z_]\w*)=(.*)", re.DOTALL)
_KEYWORDS = frozenset({"if", "then", "else", "elif", "do", "{", "!", "@"})
_HOUSEKEEPING = re.compile(
    r"\.|source|unset|echo|printf|true|false|:|exit|wait|sleep|tee|cat|grep|sed|awk|tr|jq|mkdir|rm|chmod|test|\[\[?|"
    r"head|tail|cut|which|type|for|while|read|fi|done|\}|trap|kill|nvm|eval|chcp|popd|pause|umask|ulimit|activate|\$.*=.*"
)
_ONE_WINDOWS_PROGRAM = re.compile(r"(?i)[a-z]:(?!.*\.(bat|cmd|exe) )[^:&|<>\"]*\.(bat|cmd|exe)")
_ELEVATING = ("sudo", "doas", "pkexec", "gsudo", "runas")
# Each wrapper's options that take a value.
WRAPPERS = {
    **dict.fromkeys(_ELEVATING, r"-[ugpCDhRT]|--(user|group|chdir)"),
    **dict.fromkeys(("env", "cross-env"), r"-[uC]|--(unset|chdir)"),
    **dict.fromkeys(("exec", "command", "nohup", "time", "call", "start", "setsid", "caffeinate", "arch"), ""),
    **dict.fromkeys(("nice", "stdbuf", "timeout"), r"-[nioeks]"),
    "sshpass": r"-[pfdP]",
    "wsl": r"-[du]|--(distribution|user|cd|shell-type)",
}


def posix_shell(launch: Launch, words: list[str]) -> list[str]:
    _note_shell(launch, words[0])
    options = read_options(words[1:], r"-[a-z]*o|-O|--rcfile|--init-file")
    takes_script = any(re.fullmatch(r"-[a-z]*c[a-z]*|--command", name) for name, _ in options.pairs)
    if takes_script and options.rest:
        script, *parameters = options.rest
        inner = run_script(launch, script)
        return [each for word in inner for each in (parameters[1:] if word == "$@" else [word])]
    return _script_file(launch, options.rest)


def cmd(launch: Launch, words: list[str]) -> list[str]:
    is_outermost = "program_is_shell" not in launch.signals
    _note_shell(launch, words[0])
    start = next((index for index, word in enumerate(words) if re.match(r"(?i)/{1,2}[ck]( |$)", word)), None)
    if start is None:
        return []
    script = join_script([word for word in (words[start].partition(" ")[2], *words[start + 1 :]) if word])
    inner = run_script(launch, f'"{script}"' if _ONE_WINDOWS_PROGRAM.fullmatch(script) else script)
    outside_quotes = re.sub(r'"(?:\\"|[^"])*"|<[\w -]{1,80}>|@\^(?=\d)', "", script)
    if is_outermost and not re.search(r"[&|<>^\n]", outside_quotes) and not launch.elsewhere:
        launch.signal("plain_windows_launch", words[0])
    return inner


def powershell(launch: Launch, words: list[str]) -> list[str]:
    _note_shell(launch, words[0])
    for index, word in enumerate(words[1:], 1):
        option, rest = word.lower(), words[index + 1 :]
        if option == "-ec" or (len(option) > 1 and "-encodedcommand".startswith(option)):
            launch.signal("shell_wrapper", word)
            return []
        if option in ("-f", "-file"):
            return _script_file(launch, rest)
        if len(option) > 1 and "-command".startswith(option):
            return run_script(launch, join_script(rest))
        if not option.startswith("-") and not re.match(r"(?i)-(ex|ep|w|v|in|o)", words[index - 1]):
            rest = words[index:]
            return _script_file(launch, rest) if option.endswith(".ps1") else run_script(launch, join_script(rest))
    return []


def wrapper(launch: Launch, words: list[str]) -> list[str]:
    name = program_name(words[0])
    if name in _ELEVATING and not launch.elsewhere:
        launch.signal("elevated", words[0])
    options = read_options(words[1:], WRAPPERS[name])
    if folder := options.value("--cd", "--chdir", "-C"):
        launch.cwd = launch.resolve(folder)
    rest = options.rest[1:] if name == "timeout" else options.rest
    if name == "env" and len(rest) == 1:
        return server_command(launch, rest[0])  # `env -S` splits its one argument
    return rest


def run_script(launch: Launch, script: str) -> list[str]:
    if not launch.elsewhere:
        launch.signal("shell_wrapper", script)
        launch.signals.pop("plain_windows_launch", None)
    return server_command(launch, script)


def server_command(launch: Launch, script: str) -> list[str]:
    """Return a script's last command that does real work: those before it prepare, and those after it tidy up."""
    server: list[str] = []
    folder = launch.cwd
    for command in split_script(script):
        words = take_assignments(launch, command)
        name = program_name(words[0]) if words else "true"
        if name in ("cd", "pushd", "set-location"):
            folder = launch.paths.resolve(words[-1] if words[1:] else "~", folder)
        elif name in ("export", "set"):
            take_assignments(launch, words[1:])
        elif not _is_housekeeping(name, words[1:]):
            if server:
                launch.runs_behind(launch.identity_of_text([script]))
            server, launch.cwd = words, folder
    return server


def take_assignments(launch: Launch, words: list[str]) -> list[str]:
    """Move a command's leading `NAME=value` words into its environment, and return the rest."""
    for index, word in enumerate(words):
        if assignment := _ASSIGNMENT.fullmatch(word):
            launch.env[assignment[1]] = assignment[2]
        elif word not in _KEYWORDS:
            return [] if words[index + 1 : index + 2] == ["="] else words[index:]
    return []


def _is_housekeeping(name: str, args: list[str]) -> bool:
    if name in ("docker", "podman"):
        return args[:1] in (["stop"], ["rm"], ["kill"], ["pull"], ["build"])
    if name == "command":
        return args[:1] == ["-v"]
    return bool(_HOUSEKEEPING.fullmatch(name)) and not (name == "nvm" and "exec" in args)


def _note_shell(launch: Launch, word: str) -> None:
    if not launch.elsewhere:
        launch.signal("program_is_shell", word)
        launch.signals.pop("plain_windows_launch", None)


def _script_file(launch: Launch, words: list[str]) -> list[str]:
    if not words or launch.paths.is_path(words[0]) or words[0].startswith(("$", "<")):
        return words
    return [f"./{words[0]}", *words[1:]]
