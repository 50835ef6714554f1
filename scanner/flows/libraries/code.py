"""Calls that load, decode and run code, or start programs."""

from __future__ import annotations

import re

from scanner.flows.commands import run_program
from scanner.flows.commands.program import Program
from scanner.flows.decoding import decoded
from scanner.flows.effects import Effects
from scanner.flows.hosts import Address
from scanner.flows.libraries.invocation import Invocation, Outcome
from scanner.flows.values import Data, Value, concatenated

_STARTS_PROGRAMS = r"child_process|subprocess|\bos\.|shelljs|\bcp\."
_ENCODINGS = {"base64|b64|atob": "base64", "hex": "hex", "rot.?13": "rot13", "compress|gunzip|inflate": "compressed"}


def _import(effects: Effects, call: Invocation) -> Outcome | None:
    path = call.argument(0)
    module = path.text.removeprefix("node:").replace("/", ".")
    if re.fullmatch(r"\w[\w.-]*(?:::\w+)*", module) and not call.name.endswith("run_path"):
        return Outcome(Value(f"${module}", name=module.lower()))
    # Browsers and Deno take their libraries from websites.
    is_a_library = not effects.runs_unasked and Address.first_in(path.text).is_website
    printed = None if is_a_library else effects.run_file(path, call.language, call.at)
    return printed and Outcome(printed=printed)


def _evaluate(effects: Effects, call: Invocation) -> Outcome | None:
    if call.name == "exec" and call.language != "python":
        return None
    code = call.argument(len(call.positional) - 1 if call.name == "function" else 0)
    return Outcome(printed=effects.run(code, call.language, call.at))


def _start(effects: Effects, call: Invocation) -> Outcome | None:
    is_ambiguous = call.name.endswith((".exec", ".run", ".call"))
    words = [word for each in call.positional for word in each.items or [each] if word.text and not word.key]
    if not words or (is_ambiguous and not re.search(_STARTS_PROGRAMS, call.name)):
        return None
    given = call.argument(-1, "input", "stdin")
    piped = given if given.text else None
    if len(words) == 1 and not call.argument(0).items:
        return Outcome(effects.run(words[0], "shell", call.at, piped))
    return Outcome(run_program(effects, Program.of(words, piped, call.at)))


def _duplicate(effects: Effects, call: Invocation) -> Outcome:
    """Put a socket in place of the standard input, for the shell that follows."""
    if call.argument(0).source(Data.CONNECTION):
        effects.run_unseen(call.argument(0), call.at)
    return Outcome()


def _decode(_: Effects, call: Invocation) -> Outcome | None:
    if call.name.endswith("fromcharcode"):
        return Outcome(decoded(concatenated(call.positional, " "), "codes", call.at))
    signs = f"{call.name} {call.argument(1).text[:20].lower()}"
    encoding = next((each for sign, each in _ENCODINGS.items() if re.search(sign, signs)), None)
    return Outcome(decoded(call.argument(0), encoding, call.at)) if encoding else None


CALLS = (
    (r"require|__import__|import_module|import|run_path|dofile|fork", _import),
    (r"^(?:eval|exec|function|loadstring)|\w+_eval(?<!literal_eval)|runin\w+context|scriptblock\.create", _evaluate),
    (r"(?:pickle|marshal)\.loads|assembly\.load|vm\.script|(?:globalthis|window|builtins)\.(?:eval|exec)", _evaluate),
    (r"system|popen|run|call|check_(?:call|output)|getoutput|exec(?:sync|a|file(?:sync)?|[lv]p?e?)?", _start),
    (r"spawn(?:sync)?|shell_exec|passthru|exec\.command|process\.start|startfile|os\.execute", _start),
    (r"create_subprocess_(?:shell|exec)", _start),
    (r"dup2", _duplicate),
    (r"\w*b64decode|decode(?:bytes|64|_base64|string)?|atob|buffer\.from|frombase64string|base64_decode", _decode),
    (r"fromhex|unhexlify|fromcharcode|decompress|(?:gunzip|inflate)sync", _decode),
)
