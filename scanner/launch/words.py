"""Splits command lines into words, leniently: they come from POSIX shells, cmd and PowerShell alike."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

_SUBSTITUTION = r"[$<]\((?:[^()]|\([^()]{0,500}\)){0,2000}\)|\$\{[^{}]{0,200}\}|`[^`]{0,2000}`"
_QUOTED = r""""((?:\\"|[^"])*)"?|'([^']*)'?"""
_TOKEN = re.compile(
    r"(?P<redirection>(?:\d|&)?(?:>>?|<(?![(\w-]{1,80}>|\())(?:&[\d-]|[ \t]*[^\s;&|]*))"
    r"|(?P<operator>&&|\|\||[;&|\n()])"
    rf"|(?P<word>(?:{_SUBSTITUTION}|{_QUOTED}|<[\w-]{{1,80}}>|\\ |\(x86\)|[^\s;&|()<>])+)"
)
_UNQUOTE = re.compile(rf"{_QUOTED}|\\( )")
_SPACED = re.compile(rf"(?:{_SUBSTITUTION}|{_QUOTED}|\\ |\S)+")
_EXECUTABLE = re.compile(r"(?i).*(\.(exe|cmd|bat|sh|py|js|ps1)|[\\/](s?bin|shims)[\\/][^\\/]+)")


class ParsedOptions(NamedTuple):
    pairs: list[tuple[str, str]]
    # From the first word that is no option.
    rest: list[str]

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.pairs if name in names]

    def value(self, *names: str) -> str:
        return next(iter(self.values(*names)), "")


def split_words(line: str) -> list[str]:
    return [_unquote(word[0]) for word in _SPACED.finditer(line)]


def split_command(command: str) -> list[str]:
    """Split a `command` with spaces, which is a whole command line, a path with spaces in it, or both."""
    command = command.strip()
    words = split_words(command)
    if len(words) < 2 or command[0] in "\"'" or not re.search(r"[\\/]", words[0]) or "=" in words[0]:
        return words
    for count in range(1, min(len(words), 10)):
        program = " ".join(words[:count])
        if _EXECUTABLE.fullmatch(program) or re.match(r"--?\w|[/~.$]|\w:", words[count]):
            return [program, *words[count:]]
    return [command]


def split_script(script: str) -> list[list[str]]:
    """Split a shell script into its simple commands, without their redirections."""
    commands: list[list[str]] = [[]]
    for token in _TOKEN.finditer(script.replace("\\\n", " ")):
        if token["operator"]:
            commands.append([])
        elif token["word"]:
            commands[-1].append(_unquote(token["word"]))
    return [command for command in commands if command]


def join_script(words: Sequence[str]) -> str:
    """Join arguments into the script that cmd and the like make of them."""
    if len(words) == 1:
        return words[0]
    first = split_command(words[0]) if words else []
    return " ".join(map(_as_one_word, [*first, *words[1:]]))


def as_script(words: Sequence[str]) -> str:
    """Join a program and its arguments into a shell's command. A word that is an operator stays one."""
    return " ".join(word if re.fullmatch(r"""[^\s'"()]+""", word) else shlex.quote(word) for word in words)


def read_options(args: Sequence[str], takes_value: str) -> ParsedOptions:
    """Read the options before the first other word. `takes_value` is a pattern for those that have a value."""
    pairs: list[tuple[str, str]] = []
    position = 0
    while position < len(args) and args[position].startswith("-"):
        name, equals, value = args[position].partition("=")
        position += 1
        if name == "--":
            break
        value_follows = position < len(args) and not args[position].startswith("-")
        if not equals and " " in name:
            name, value = name.split(" ", 1)
        elif not equals and value_follows and re.fullmatch(takes_value, name):
            value = args[position]
            position += 1
        pairs.append((name, value))
    return ParsedOptions(pairs, list(args[position:]))


def _unquote(word: str) -> str:
    return _UNQUOTE.sub(lambda match: (match[1] or "").replace('\\"', '"') or match[2] or match[3] or "", word)


def _as_one_word(word: str) -> str:
    if re.search(r"""[\s"'(]|://""", word):
        return '"' + word.replace('"', '\\"').rstrip("\\") + '"'
    # A folder's closing backslash would join it to the next word.
    return f"'{word}'" if re.fullmatch(r"[^;&|<>)]*\\", word) else word
