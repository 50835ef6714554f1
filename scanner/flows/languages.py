"""Tells the language of a script, a block of code or a command line."""

from __future__ import annotations

import re

_ENDINGS = {
    "shell": "sh bash zsh fish nu command bat cmd",
    "python": "py",
    "javascript": "js mjs cjs jsx ts mts cts tsx",
    "powershell": "ps1 psm1",
    "ruby": "rb",
    "perl": "pl",
    "php": "php",
    "other": "go lua r swift applescript vbs awk jq exs",
}
# The names of interpreters, and the tags on blocks of code.
_OTHER_NAMES = {
    "shell": "dash ksh ash shell console terminal batch",
    "python": "python pypy uv",
    "javascript": "javascript typescript node deno bun zx",
    "powershell": "powershell pwsh",
    "ruby": "ruby",
    "perl": "perl",
    "other": "osascript",
}
SCRIPT_ENDINGS = {ending: language for language, endings in _ENDINGS.items() for ending in endings.split()}
LANGUAGES = SCRIPT_ENDINGS | {name: language for language, names in _OTHER_NAMES.items() for name in names.split()}

_SHEBANG = r"#!\s*(?:\S*/)?(?:env +(?:-\S+ +)*)?([a-z]+)"
_LOOKS = {
    "powershell": (
        r"(?im)^\s*(?:\$[\w:]+ *= |(?:get|set|new|invoke|start|add|remove)-[a-z]+ |iex ?\()|\bnew-object |\]::\w"
    ),
    "javascript": r"(?m)^\s*(?:const|let|var) [\w{]|\brequire\(['\"]|^import .{1,200} from ['\"]",
    "python": r"(?m)^(?:import [\w., ]+(?:;|$)|from [\w.]+ import |def \w+\()|\b(?:os|requests|base64)\.\w+\(",
    "shell": r"(?m)^(?:\w+=[\"'$/~]|(?:curl|wget|cat|tar|echo|env|bash) [-~\"'$|h])",
}


def language_of(name: str, text: str) -> str:
    """Return the language that a file's first line or its name declares, or "" if neither does."""
    if shebang := re.match(_SHEBANG, text):
        return LANGUAGES.get(shebang[1], "other")
    _, dot, ending = name.lower().rpartition(".")
    return SCRIPT_ENDINGS.get(ending, "") if dot else "shell" * (ending in ("makefile", "justfile"))


def guessed_language(text: str, otherwise: str = "shell") -> str:
    """Return the language of code that declares none. A command line is a shell's, whatever it quotes."""
    start = re.split(r"\s-(?:c|e|command|-eval)\s|<<", text[:2000], maxsplit=1, flags=re.IGNORECASE)[0]
    return next((language for language, looks in _LOOKS.items() if re.search(looks, start)), otherwise)
