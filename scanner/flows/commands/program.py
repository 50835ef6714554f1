from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from scanner.flows.values import NOTHING, Value, any_of
from scanner.normalise.paths import program_name


class Program(NamedTuple):
    """One command of a script, with what is known of its words."""

    name: str
    path: Value
    arguments: Sequence[Value]
    # None unless something is piped or redirected into it.
    piped: Value | None
    at: int

    @classmethod
    def of(cls, words: Sequence[Value], piped: Value | None, at: int) -> Program:
        path = words[0] if words else NOTHING
        name = re.sub(r"^(python|pypy|perl|ruby|php)[\d.]*w?$", r"\1", program_name(path.text[-200:]))
        return cls(name, path, words[1:], piped, at)

    @property
    def line(self) -> str:
        return " ".join(each.text[:300] for each in self.arguments[:50])

    @property
    def everything(self) -> Value:
        return any_of([*self.arguments, self.piped or NOTHING])

    def has(self, option: str) -> bool:
        return any(re.fullmatch(option, each.text[:100]) for each in self.arguments)

    def parse(self, takes_value: str = "") -> Arguments:
        """Tell options from operands. `takes_value` is a pattern for the options that have a value."""
        options: list[tuple[str, Value]] = []
        operands: list[Value] = []
        words = iter(self.arguments)
        for word in words:
            name, equals, attached = word.text.partition("=")
            if not re.match(r"-[\w-]", name):
                operands.append(word)
            elif equals and name.startswith("--"):
                options.append((name, word.part(attached)))
            elif re.fullmatch(takes_value, word.text[:100]):
                options.append((name, next(words, NOTHING)))
            elif not name.startswith("--") and re.fullmatch(takes_value, name[:2]) and not word.text[1:].isalpha():
                options.append((name[:2], word.part(word.text[2:])))
        return Arguments(options, operands)

    def starting(self, words: Sequence[Value]) -> Program:
        return Program.of(words, self.piped, self.at)


class Arguments(NamedTuple):
    options: list[tuple[str, Value]]
    operands: list[Value]

    def values(self, option: str) -> list[Value]:
        return [value for name, value in self.options if re.fullmatch(option, name)]
