"""Parsers that turn code into the trees of `scanner.flows.syntax`. They are lenient: any text gives some tree."""

from __future__ import annotations

from scanner.flows.syntax import Node


def parse(code: str, language: str) -> Node:
    # Each is imported when it is first needed: most laptops need only the shell's.
    if language == "shell":
        from scanner.flows.parsers import shell

        return shell.parse(code)
    if language == "python":
        from scanner.flows.parsers import python

        return python.parse(code)
    from scanner.flows.parsers import powershell, tokens

    return powershell.parse(code) if language == "powershell" else tokens.parse(code, language)
