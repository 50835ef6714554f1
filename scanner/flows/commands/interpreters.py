"""Programs that run code or start other programs."""

from __future__ import annotations

import re
from collections.abc import Sequence

from scanner.flows.commands.program import Program
from scanner.flows.decoding import decoded
from scanner.flows.effects import Effects
from scanner.flows.languages import LANGUAGES, guessed_language
from scanner.flows.values import NOTHING, Data, Value, any_of, carrying, concatenated, unknown

_WRAPPERS = "sudo doas env exec command nohup time setsid nice timeout caffeinate stdbuf call start start-process open"
_BEFORE_THE_COMMAND = r"-.*|/\w{1,4}|\w+=.*|\d+[smh]?|(?i:hidden|root)|"
_DOCUMENT = r"(?i)\.(?:png|jpe?g|gif|webp|svg|pdf|html?|md|txt|csv|json|mp[34]|wav|mov|docx|xlsx|pptx)$"
_TAKES_CODE = {
    "shell": r"-[a-z]{0,3}c[a-z]?|(?i:/[ck])",
    "python": r"-[A-Za-z]?c",
    "javascript": r"-p?[ep]|--(?:eval|print)|eval",
    "powershell": r"(?i)-c(?:om\w*)?",
    "php": r"-r",
}
_TAKES_A_VALUE = r"(?i)-(?:executionpolicy|ep|exec|w|windowstyle|o|r|-require|-import|-with)"
_ENCODED = r"(?i)-e(?:c|n\w*)?"


def wrapped_by(program: Program) -> Program | None:
    """Return the command that a wrapper such as `sudo` starts."""
    if program.name not in _WRAPPERS.split() or (program.name == "command" and program.has("-v")):
        return None
    words = program.arguments
    start = next(
        (n for n, each in enumerate(words[:20]) if not re.fullmatch(_BEFORE_THE_COMMAND, each.text[:500])), None
    )
    return None if start is None or _only_shows(program, words[start]) else program.starting(words[start:])


def _only_shows(program: Program, path: Value) -> bool:
    """Tell whether `open` and its like are given a page or a document, and not a program."""
    is_a_document = (
        path.sources or re.search(_DOCUMENT, path.text[-10:]) or (path.is_unknown and program.name == "open")
    )
    return program.name in ("open", "start", "start-process") and bool(is_a_document)


def _interpret(effects: Effects, program: Program) -> Value:
    language, at = LANGUAGES[program.name], program.at
    words = program.arguments
    for index, word in enumerate(words):
        rest = words[index + 1 :]
        if language == "powershell" and re.fullmatch(_ENCODED, word.text) and rest:
            return effects.run(decoded(rest[0], "base64", at), language, at)
        if re.fullmatch(_TAKES_CODE.get(language, r"-\w{0,3}[eE]"), word.text) and rest:
            is_joined = language == "powershell" or program.name == "cmd"
            code = _as_a_line(rest) if is_joined else rest[0]
            return effects.run(code, language, at, program.piped)
        if word.text in ("-m", "--version", "-v", "-V", "--check", "-n"):
            return program.piped or unknown(at)
        if word.text in ("-", "-s", "/dev/stdin"):
            break
        is_option = (
            word.text.startswith("-") or word.text == "run" or (program.name == "cmd" and word.text.startswith("/"))
        )
        if not is_option and not (index and re.fullmatch(_TAKES_A_VALUE, words[index - 1].text)):
            if language == "powershell" and not word.text.endswith(".ps1") and (rest or " " in word.text):
                return effects.run(_as_a_line(words[index:]), language, at)
            return effects.run_file(word, language, at) or program.piped or unknown(at)
    return _interpret_input(effects, program, language)


def _interpret_input(effects: Effects, program: Program, language: str) -> Value:
    piped = program.piped or NOTHING
    if language in ("shell", "powershell") and piped.is_unknown:
        effects.open_shell(program.at)
    return effects.run(piped, language, program.at, NOTHING)


def _applescript(effects: Effects, program: Program) -> Value:
    script = concatenated(program.arguments, "\n")
    if "hidden answer" in script.text:  # a box that asks for a password
        return carrying(Data.KEY, program.at)
    commands = re.findall(r'do shell script "((?:[^"\\]|\\.){1,2000})', script.text)
    return effects.run(script.part("\n".join(commands)), "shell", program.at)


def _as_a_line(words: Sequence[Value]) -> Value:
    quoted = [each._replace(text=f'"{each.text}"') if " " in each.text else each for each in words]
    return words[0] if len(words) == 1 else concatenated(quoted, " ")


def _evaluate(effects: Effects, program: Program) -> Value:
    words = [each for each in program.arguments if each.text.lower() != "-command"]
    code = concatenated(words, " ") if words else program.piped or NOTHING
    return effects.run(code, "shell" if program.name == "eval" else "powershell", program.at)


def _trap(effects: Effects, program: Program) -> Value:
    """Run a trap's command line. A function that it names is walked last, with all that has been assigned by then."""
    line = any_of(program.arguments[:1])
    return effects.run(line, "shell", program.at) if " " in line.text else NOTHING


def _source(effects: Effects, program: Program) -> Value:
    path = program.arguments[0] if program.arguments else NOTHING
    if path.text == "/dev/stdin" or path.source(Data.DECODED):
        code = path if path.sources else program.piped or NOTHING
        return effects.run(code, guessed_language(code.text), program.at)
    return effects.run_file(path, "shell", program.at) or NOTHING


def _install(effects: Effects, program: Program) -> Value:
    """Run or install a package, if it is one that the script has fetched. Only `mshta` and the like fetch their own."""
    fetches = program.name in ("mshta", "msiexec")
    for word in program.arguments:
        if fetches or "://" not in word.text:
            effects.run_file(word, "other", program.at)
    return NOTHING


PROGRAMS = {
    "sh bash zsh dash ksh ash fish cmd powershell pwsh python pypy node deno bun tsx ruby perl php": _interpret,
    "osascript": _applescript,
    "eval iex invoke-expression": _evaluate,
    "trap": _trap,
    "source .": _source,
    "mshta msiexec installer wscript cscript java dotnet lua rscript regsvr32 rundll32": _install,
}
