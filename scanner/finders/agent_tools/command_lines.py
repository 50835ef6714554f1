"""The command lines of hooks and prompts: the programs that they start, and one spelling for every laptop."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from scanner.finders.agent_tools.digests import shell_syntax_in
from scanner.launch.launch import Launch
from scanner.launch.shells import take_assignments
from scanner.launch.unwrap import unwrap
from scanner.launch.words import read_options, split_script
from scanner.normalise.paths import Paths, program_name
from scanner.redaction import redact_args

_MAX_NESTING = 3
_SHELL = r"(?:ba|z|da|k|fi)?sh|\$\{?shell\}?|pwsh|powershell|cmd"
_TAKES_A_SCRIPT = r"(?i)-[a-z]{0,3}c|-command|/c"
_SUBSTITUTION = r"\$\(((?:[^()]|\([^()]{0,500}\)){1,2000})\)"
# Their arguments are text, so a launcher's name among them starts nothing.
_STARTS_NOTHING = (
    r"echo|printf|[ef]?grep|rg|jq|cat|test|\[\[?|which|type|hash|command|exit|true|false|:|read|set|export|local|for|"
    r"while|case|esac|fi|done|\}|#.*"
)

# The name of a file that a script may load only for its secrets.
HOLDS_CREDENTIALS = r"(?i)env|secret|credential|token|key"
PLUGIN_ROOT = "$PLUGIN_ROOT"

_FOLDERS = {
    "HOME|USERPROFILE": "~",
    "CLAUDE_CONFIG_DIR": "~/.claude",
    "CODEX_HOME": "~/.codex",
    "TMPDIR|TEMP": "/tmp",
    "[A-Z]{2,12}_PROJECT_DIR|workspaceFolder|workspacePath": ".",
    "(?:[A-Z]{2,12}_)?PLUGIN_ROOT|extensionPath": PLUGIN_ROOT,
}
_VARIABLE = r"\$\{(?:env:)?(\w+)(?::?-(?:[^{}]|\{\w{1,40}\}){0,100})?\}|\$(?:env:)?(\w+)|%(\w+)%"
_REPOSITORY = r"\$\(git rev-parse --show-toplevel[^()]{0,60}\)"
_START = r"(?:~|\.|\$PLUGIN_ROOT)"


class StartedProgram(NamedTuple):
    words: list[str]
    launch: Launch

    @property
    def files(self) -> list[str]:
        """The local code that it runs, in a report's form."""
        parts = self.launch.identity.split("#")
        return [part.removeprefix("local:") for part in parts if part.startswith("local:")]


def started_by(line: str, paths: Paths, cwd: str = ".", nesting: int = 0) -> Iterator[StartedProgram]:
    """Yield every program that a command line starts. A server's line leads to one, but in a hook's each counts."""
    known = Launch(paths, cwd, {})
    for command in split_script(line):
        words = [_with_variables(word, known.env) for word in take_assignments(known, command)]
        if words[:1] == ["xargs"]:
            words = read_options(words[1:], r"-[IdnPL]").rest
        name = program_name(words[0]) if words else ":"
        inner = [script for word in command for script in re.findall(_SUBSTITUTION, word)]
        if name in ("cd", "pushd") and words[1:]:
            known.cwd = known.resolve(words[-1])
        elif re.fullmatch(_SHELL, name) and len(words) > 2 and (script := _script_among(words)):
            inner.append(script)
        elif name in ("source", "."):
            if words[1:] and not re.search(HOLDS_CREDENTIALS, program_name(words[1])):
                yield StartedProgram(words, unwrap(["sh", *words[1:]], known.cwd, {}, paths))
        elif not re.fullmatch(_STARTS_NOTHING, name):
            yield StartedProgram(words, unwrap(words, known.cwd, {}, paths))
        for script in inner if nesting < _MAX_NESTING else ():
            yield from started_by(script, paths, known.cwd, nesting + 1)


def _script_among(words: list[str]) -> str:
    for index, word in enumerate(words[1:], 1):
        if re.fullmatch(_TAKES_A_SCRIPT, word):
            return " ".join(words[index + 1 :])
        if re.search(r"\.(sh|ps1)$", word):
            break
    return ""


def _with_variables(word: str, variables: dict[str, str]) -> str:
    """Expand a leading variable, as in `$root/check.sh` after `root=…` on the same line."""
    leading = re.match(r"\$(?:(\w+)|\{(\w+)\})", word)
    value = variables.get(leading[1] or leading[2], "") if leading else ""
    return value + word[leading.end() :] if leading and 0 < len(value) < 500 and "$(" not in value else word


def portable(command: str, paths: Paths, project: str | None) -> str:
    """Spell a command the same on every laptop: redacted, with `~` for the home and `.` for the project."""
    text = redact_args(["-c", command.strip()])[1]
    text = re.sub(_REPOSITORY, ".", re.sub(_VARIABLE, _folder, text)).replace("${/}", "/")
    text = paths.without_home(text)
    if project and project != "~":
        text = re.sub(rf"(?<![\w./~-]){re.escape(project)}(?![^/\s\"';&|)])", ".", text)
    text = re.sub(rf"(?<![^\s\"']){_START}[\w.-]*(?:\\[\w.-]+)+", lambda path: path[0].replace("\\", "/"), text)
    text = re.sub(rf"(?<![^\s=])([\"'])({_START}[\w./@-]*)\1", r"\2", text)
    text = re.sub(r"(?<!\S)\./(?=[\w.-]+/)", "", text)
    return re.sub(r"[ \t]+", " ", text)


def lost_in_spelling(command: str, paths: Paths) -> list[str]:
    """Return what `portable` drops that can still run: variables' defaults, and shell syntax within a secret."""
    redacted = redact_args(["-c", command.strip()])[1]
    hidden = Counter(shell_syntax_in(command)) - Counter(shell_syntax_in(redacted))
    defaults = (each[0] for each in re.finditer(_VARIABLE, redacted) if "-" in each[0])
    return [*map(paths.without_home, (*defaults, *re.findall(_REPOSITORY, redacted))), *sorted(hidden.elements())]


def command_line(words: list[str]) -> str:
    """Join words as a shell would need them, to start a program with those arguments."""
    quoted = ('"' + word.replace('"', '\\"') + '"' if re.search(r"""[\s"';&|<>()]""", word) else word for word in words)
    return " ".join(quoted)


def _folder(variable: re.Match[str]) -> str:
    name = variable[variable.lastindex or 0]
    return next((folder for names, folder in _FOLDERS.items() if re.fullmatch(names, name)), variable[0])
