"""The flags, variables, headers and address that an entry passes to its server, by the catalogue's spellings."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property, lru_cache
from itertools import takewhile
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from scanner.launch.unwrap import unwrap
from scanner.normalise.paths import Paths

_UNREADABLE = re.compile(r"[$%`{<\[\u2026]")


class OptionValue(NamedTuple):
    """An option as it is written in an entry, and its value."""

    text: str
    # None for a reference, or a value that did not leave the laptop.
    value: str | None


class ServerOptions:
    """The options that one configuration passes to its server."""

    def __init__(self, facts: Mapping[str, Any], is_remote: bool) -> None:
        self._facts = facts
        self._is_remote = is_remote
        self.version: str = facts.get("cached_version") or facts.get("version") or ""

    def can_take(self, spelling: str) -> bool:
        """Return whether such an option reaches the server. A remote one sees no flag or variable of its bridge."""
        is_in_request = spelling.startswith(("?", "/")) or ("-" in spelling[1:] and not spelling.startswith("-"))
        return is_in_request == self._is_remote

    def written(self, spellings: Iterable[str], takes_value: bool) -> list[OptionValue]:
        """Return every occurrence of an option, in any of its spellings."""
        return [each for name in filter(self.can_take, spellings) for each in self._find(name, takes_value)]

    def _find(self, spelling: str, takes_value: bool) -> Iterator[OptionValue]:
        match spelling[0]:
            case "-":
                return self._flags(spelling, takes_value)
            case "?":
                query = parse_qsl(self._url.partition("?")[2], keep_blank_values=True)
                return (_written(f"{name}={value}", value) for name, value in query if name == spelling[1:])
            case "/":
                return self._in_path(spelling)
        return self._switches(spelling)

    def _flags(self, flag: str, takes_value: bool) -> Iterator[OptionValue]:
        if flag not in self._command_line:
            return
        words = _own_arguments((self._facts.get("command", ""), *self._facts.get("args", ())))
        if not words and flag.startswith("--"):
            yield OptionValue(flag, None)  # it stands in the command, but nothing shows who is given it
        for index, word in enumerate(words):
            if word.startswith(f"{flag}="):
                yield _written(word, word.partition("=")[2])
            elif word == flag:
                operands = list(takewhile(lambda each: not each.startswith("-"), words[index + 1 :]))
                if not takes_value:
                    operands = [each for each in operands[:1] if _may_be_a_truth(each)]
                elif flag.endswith(("mode", "level")) or any("," in each for each in operands[:1]):
                    operands = operands[:1]
                operands = [each for each in operands if each != "stdio"]
                yield _written(" ".join([flag, *operands]), ",".join(operands) or ("" if takes_value else "true"))

    def _in_path(self, spelling: str) -> Iterator[OptionValue]:
        """Find an option in the address: `/name` is a switch at its end, and `/name/` takes the next segment."""
        path = self._url.partition("?")[0].rstrip("/")
        if path.endswith(spelling):
            yield OptionValue(spelling, "true")
        elif spelling.endswith("/") and (value := path.partition(spelling)[2].partition("/")[0]):
            yield _written(spelling + value, value)

    def _switches(self, name: str) -> Iterator[OptionValue]:
        spell = str.lower if self._is_remote else str
        given = map(spell, self._facts.get("header_names" if self._is_remote else "env_names", ()))
        shown = [each for each in self._facts.get("switches", ()) if spell(each).startswith(spell(f"{name}="))]
        if shown:
            yield from (_written(each, each.partition("=")[2]) for each in shown)
        elif spell(name) in given:
            yield OptionValue(name, None)

    @property
    def _url(self) -> str:
        return str(self._facts.get("url", "")).partition("#")[0]

    @cached_property
    def _command_line(self) -> str:
        return " ".join(self._facts.get("args", ()))


def _written(text: str, value: str) -> OptionValue:
    return OptionValue(text, None if _UNREADABLE.search(value) else value)


def _may_be_a_truth(word: str) -> bool:
    return word.lower() in ("true", "false", "1", "0", "no", "off") or word.startswith(("$", "%", "{"))


@lru_cache(maxsize=1024)
def _own_arguments(command: tuple[str, ...]) -> tuple[str, ...]:
    """Return a server's arguments without those of its launcher: Docker has a `--read-only` too."""
    return tuple(unwrap(list(command), ".", {}, _paths()).arguments)


@cache
def _paths() -> Paths:
    return Paths(None)
