"""Reads documentation comments: the `#:` lines directly above a statement, as Sphinx writes them."""

import ast
import inspect
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

ROOT = Path(__file__).parents[2]


def documented(source: str) -> Iterator[tuple[ast.stmt, str]]:
    """Yield each statement that has a documentation comment, with the comment's text, in the source's order."""
    if "#: " not in source:
        return
    lines = [line.strip() for line in source.split("\n")]
    statements = {node.lineno: node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt)}
    for number in sorted(statements):
        if above := list(takewhile(lambda line: line.startswith("#: "), reversed(lines[: number - 1]))):
            yield statements[number], " ".join(line.removeprefix("#: ") for line in reversed(above))


def assigned_name(statement: ast.stmt) -> str:
    """Return the name that a statement assigns to, or an empty string."""
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return ""


def field_comments(record: type) -> dict[str, str]:
    return {assigned_name(statement): text for statement, text in documented(inspect.getsource(record))}


def modules(folder: str) -> Iterator[tuple[str, str]]:
    """Yield the dotted name and the source of each module beneath a folder of the repository."""
    for path in sorted((ROOT / folder).rglob("*.py")):
        yield ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"), path.read_text("utf-8")
