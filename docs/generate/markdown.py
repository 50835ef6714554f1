"""Markdown building blocks. Tables and sections are lists of lines that end in a blank one."""

from collections.abc import Iterable, Sequence


def code(texts: Iterable[str]) -> str:
    """Format each distinct text as code, with commas between them."""
    return ", ".join(f"`{text}`" for text in dict.fromkeys(texts))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in (header, *rows)]
    return [lines[0], "|" + "---|" * len(header), *lines[1:], ""]


def section(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    """Make a table under a heading of its own."""
    return [f"## {title}", "", *table(header, rows)]
