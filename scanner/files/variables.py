"""Files that set environment variables. They often hold credentials, so only a few named variables are taken."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from scanner.files.plist import plist_members
from scanner.files.syntax import Keys, UnreadableError

_NAMES = (
    *("OLLAMA_HOST", "OLLAMA_ORIGINS", "OLLAMA_MODELS", "LLAMA_ARG_HOST", "LLAMA_CACHE"),
    *("HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"),
)
_MAX_LINE_LENGTH = 4000


class _Variables:
    def __init__(self, text: str) -> None:
        self._set: dict[str, str] = {}
        self._lines: dict[str, int] = {}
        self.value: object = self._set
        if _names_any(text):
            self._read(text)

    def line_of(self, keys: Keys) -> int | None:
        return self._lines.get(str(keys[0])) if keys else None

    def show(self, key: str, value: str) -> str:
        return f"{key}={value}"

    def _read(self, text: str) -> None:
        for number, line in _lines(text):
            if _names_any(line):
                self._assign(line, number)

    def _assign(self, line: str, number: int) -> None:
        name, _, value = line.partition("=")
        self._keep(name.strip(), value.strip().strip("\"'"), number)

    def _keep(self, name: str, value: str, line: int) -> None:
        if name in _NAMES:
            default = re.fullmatch(rf"\$\{{{name}:?[-=](.*)\}}", value)
            self._set[name], self._lines[name] = default[1] if default else value, line


class EnvironmentFile(_Variables):
    """A file with `NAME=value` on each line."""


class SystemdUnit(_Variables):
    def _read(self, text: str) -> None:
        for number, line in _lines(text):
            key, _, value = line.partition("=")
            if key.strip() == "Environment":
                if not value.strip():
                    self._set.clear()
                for word in _words(value):
                    self._assign(word, number)


class ShellFile(_Variables):
    """What a start-up file of sh, fish, csh or PowerShell exports. Conditions and functions are not worked out."""

    def _read(self, text: str) -> None:
        self._unexported: dict[str, str] = {}
        for number, line in _lines(text):
            if powershell := re.match(r"(?i)\$env:(\w+) *= *[\"']([^\"']*)", line):
                self._keep(powershell[1], powershell[2], number)
            elif _names_any(line):
                for command in _commands(line):
                    self._run(command, number)

    def _run(self, words: list[str], line: int) -> None:
        if words[0] == "launchctl":
            words = words[1:] or [""]
        operands = [word for word in words[1:] if not word.startswith("-")]
        options = "".join(word for word in words[1:] if word.startswith("-"))
        if words[0] in ("unset", "unsetenv") or (words[0] == "set" and re.match(r"-\w*e$|--erase", options)):
            for name in operands:
                self._set.pop(name, None)
        elif len(operands) > 1 and (words[0] == "setenv" or (words[0] == "set" and "x" in options)):
            self._keep(operands[0], operands[1], line)
        elif words[0] == "export" or (words[0] in ("declare", "typeset") and "x" in options):
            for word in operands:
                if assignment := word if "=" in word else self._unexported.get(word):
                    self._assign(assignment, line)
        elif len(words) == 1 and (name := words[0].partition("=")[0]) in _NAMES:
            self._unexported[name] = words[0]
            if name in self._set:
                self._assign(words[0], line)


class LaunchdJob(ShellFile):
    """A job's own variables, or those that it sets for the whole session. `serves` says that it starts a server."""

    def _read(self, text: str) -> None:
        if text.startswith("bplist"):
            raise UnreadableError("invalid_encoding", "It is a binary property list, whose variables were not read.")
        job = plist_members(text.encode(errors="replace"))
        variables, arguments = job.get("EnvironmentVariables"), job.get("ProgramArguments")
        if job.get("Disabled") is True:
            return
        words = [each for each in arguments if isinstance(each, str)] if isinstance(arguments, list) else []
        script = words[-1] if "-c" in words else " ".join(words)
        super()._read(script.replace("/bin/launchctl", "launchctl"))
        for name, value in variables.items() if isinstance(variables, dict) else ():
            self._keep(name, value if isinstance(value, str) else "", 1)
        self._lines = {name: text.count("\n", 0, text.find(name)) + 1 for name in self._set}
        if "serve" in script.split():
            self._set["serves"] = "true"


def _names_any(text: str) -> bool:
    return any(name in text for name in _NAMES)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield numbered lines, with those that a backslash continues joined under the number of the first."""
    parts: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        if not line.lstrip().startswith("#"):
            parts.append(line.removesuffix("\\"))
            if not line.endswith("\\"):
                yield number - len(parts) + 1, " ".join(parts).strip()[:_MAX_LINE_LENGTH]
                parts = []


def _words(line: str) -> list[str]:
    import shlex

    lexer = shlex.shlex(line, posix=True, punctuation_chars=";&|")
    lexer.whitespace_split = True
    words: list[str] = []
    with suppress(ValueError):  # a quotation that goes on in the next line
        words.extend(lexer)
    return words


def _commands(line: str) -> list[list[str]]:
    commands: list[list[str]] = [[]]
    for word in _words(line):
        if word in (";", "&&", "||", "&", "|"):
            commands.append([])
        elif commands[-1] or word not in ("then", "else", "and", "or"):
            commands[-1].append(word)
    return [command for command in commands if command]
