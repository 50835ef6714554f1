"""The paths of other scripts that a script or a command line names. They are found by their shape, in any language."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from scanner.flows.languages import SCRIPT_ENDINGS

SCRIPT_ENDING = "|".join(SCRIPT_ENDINGS)

_MAX_REFERENCES = 2000
_COMMENT = r"(?m)^[ \t]*(?:#|//|\* ).*"
_PATH = rf"(?i)(?<![\w./\\@~$-])[\w./\\@~$-]{{1,300}}\.(?:{SCRIPT_ENDING})(?![\w./-])"
_RUNS_IT = r"(?:\b(?:(?:ba|z)?sh|node|python[\d.]*|ruby|perl|tsx|bun|run|source|exec)|^\s*\.) +(?:-\S+ +)*[\"']?\S*$"
_SOURCED = r"(?m)(?:^|[;&|]|\bthen)[ \t]{0,40}(?:source|\.) +[^\n;&|]{0,200}/([\w-]{1,80})[\"']?[ \t]*(?:$|[;&|])"
# A path without an ending is taken for a script only where a shell's command begins.
_STARTED = (
    r"(?m)(?:(?<!\\\n)^|[;&|]|\$\(|\b(?:then|do|exec) )[ \t]{0,40}\"?"
    r"(?:(~/)|(?:\.|\$\{?\w{1,80}\}?|\$\(dirname [^)\n]{1,40}\))\"?/)"
    r"((?:[\w.-]{1,80}/){0,10}[\w-]{1,80})(?![^\s\";&|)])"
)
_NODE_IMPORT = r"""\b(?:require|import|from) ?\(? ?["'](\.\.?/[\w./@-]{1,200})["']"""
_NODE_ENDINGS = (".js", ".cjs", ".mjs", ".ts", "/index.js", "/index.ts")
_PYTHON_IMPORT = r"(?m)^[ \t]{0,40}(?:from (\.{0,4})([\w.]{0,200}) )?import \(?\s{0,40}([\w., ]{1,300})"
_PYTHON_MODULE = r"\bpython[\d.]* (?:-\w )?-m ([\w.]{1,200})"
_HOME = r"\$\{?HOME\}?\"?(?=/)"
_FOLDER_VARIABLE = r"^(?:\$\w+)?/"


class Reference(NamedTuple):
    """A path that may be a script's. It starts with `~`, or is relative to a folder that only running would tell."""

    path: str
    # Otherwise it may be a file of the project that the script only lints or tests.
    is_run: bool


def references_in(code: str) -> tuple[Reference, ...]:
    return tuple(islice(dict.fromkeys(_references(code)), _MAX_REFERENCES))


def _references(code: str) -> Iterator[Reference]:
    code = re.sub(_HOME, "~", re.sub(_COMMENT, "", code))
    for found in re.finditer(_PATH, code):
        before = code[max(0, found.start() - 80) : found.start()].rpartition("\n")[2]
        path = re.sub(_FOLDER_VARIABLE, "", found[0].replace("\\", "/"))
        yield Reference(path, path.endswith("sh") or bool(re.search(_RUNS_IT, before)))
    yield from (Reference(name, False) for name in re.findall(_SOURCED, code))
    yield from (Reference(home + path, True) for home, path in re.findall(_STARTED, code))
    for path in re.findall(_NODE_IMPORT, code):
        yield from (Reference(path.removesuffix(".js") + ending, False) for ending in _NODE_ENDINGS)
    for dots, package, names in re.findall(_PYTHON_IMPORT, code):
        for name in re.findall(r"(?:^|,) *([\w.]+)", names):
            files = _python_files(f"{package}.{name}")
            yield from (Reference("../" * (len(dots) - 1) + path, False) for path in files)
    for module in re.findall(_PYTHON_MODULE, code):
        yield from (Reference(path, True) for path in _python_files(f"{module}.__main__"))


def _python_files(module: str) -> Iterator[str]:
    """Yield the files that importing a module may run: its own, and those of the packages above it."""
    parts = module.strip(".").split(".")
    for depth in range(1, len(parts) + 1):
        stem = "/".join(parts[:depth])
        yield from (f"{stem}.py", f"{stem}/__init__.py")
