"""What is known of a value without running anything: some of its text, and where its data came from."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

# Stands in a text for the data that it carries. Any other part that is not known is written as a variable, `$name`.
CARRIED = "\ue000"

_LONGEST_LIST = 60
_LONGEST_TEXT_OF_A_LIST = 2000
_LONGEST_TEXT = 100_000
_UNKNOWN = re.compile(r"(?:\$[\w@*]+)?")


class Data(Enum):
    """The kinds of data that are followed."""

    # A whole store, such as an SSH key or a browser's logins.
    CREDENTIALS = auto()
    # A project's file of settings and keys, such as `.env`.
    ENV_FILE = auto()
    ENVIRONMENT = auto()
    # One value from any of those three.
    KEY = auto()
    # What a client gives a hook: on its standard input, or as an argument.
    INPUT = auto()
    ARGUMENT = auto()
    # A session's transcript, a shell's history, the clipboard, or a whole folder of the user's.
    PRIVATE = auto()
    # The whole of the project that is being worked on.
    PROJECT = auto()
    # Other files of the laptop that no service needs.
    LOCAL = auto()
    DOWNLOAD = auto()
    # What arrives on a raw socket.
    CONNECTION = auto()
    DECODED = auto()


class Source(NamedTuple):
    data: Data
    at: int
    # For a credential, a pattern for the hosts that it is meant for. For a download or a connection, its address.
    host: str = ""
    # For a file, the part of its path that gave it away.
    path: str = ""


class Value(NamedTuple):
    text: str = ""
    # At most one for each kind of data and host.
    sources: tuple[Source, ...] = ()
    # How it was reached, in lower case, such as `requests.session.post`.
    name: str = ""
    # Its keyword in a call, or its key in a map.
    key: str = ""
    items: tuple[Value, ...] = ()
    # The interpreter's own record, if it is a function.
    function: Any = None

    @property
    def is_unknown(self) -> bool:
        return bool(_UNKNOWN.fullmatch(self.text))

    def source(self, *kinds: Data) -> Source | None:
        return next((each for each in self.sources if each.data in kinds), None)

    def without(self, *kinds: Data) -> Value:
        sources = tuple(each for each in self.sources if each.data not in kinds)
        return self._replace(text=self.text if sources else self.text.replace(CARRIED, "$_"), sources=sources)

    def name_of(self, member: str) -> str:
        return f"{self.name}.{member[:40].lower()}"[-100:]

    def part(self, text: str) -> Value:
        """Return a piece of this value's text, which carries the data only if it holds its place."""
        return Value(text, self.sources if CARRIED in text else ())


NOTHING = Value()


def carrying(data: Data, at: int, host: str = "") -> Value:
    return Value(CARRIED, (Source(data, at, host),))


def unknown(at: int) -> Value:
    return Value(f"$_{at}")


def concatenated(values: Sequence[Value], between: str = "") -> Value:
    return Value(between.join(each.text for each in values)[:_LONGEST_TEXT], _sources(values))


def any_of(values: Iterable[Value]) -> Value:
    """Return a value that may be, or may hold, any of some values."""
    values = [each for each in values if each.text or each.sources or each.function]
    if len(values) < 2:
        return values[0] if values else NOTHING
    known = dict.fromkeys(each.text[:_LONGEST_TEXT_OF_A_LIST] for each in values if not each.is_unknown)
    name = next((each.name for each in reversed(values) if each.name), "")
    return Value(" ".join(known)[:_LONGEST_TEXT_OF_A_LIST] or values[0].text, _sources(values), name)


def listed(values: Sequence[Value]) -> Value:
    return any_of(values)._replace(key="", items=tuple(values[-_LONGEST_LIST:]))


def _sources(values: Iterable[Value]) -> tuple[Source, ...]:
    first: dict[tuple[Data, str], Source] = {}
    for source in (source for value in values for source in value.sources):
        first.setdefault((source.data, source.host), source)
    return tuple(first.values())[:_LONGEST_LIST]
