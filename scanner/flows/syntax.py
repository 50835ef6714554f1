"""One small syntax tree for all languages. It keeps only what moves data. `at` is an offset in the parsed text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Union


class Text(NamedTuple):
    text: str


class Name(NamedTuple):
    name: str
    at: int


class Member(NamedTuple):
    """`owner.key` or `owner[key]`."""

    owner: Node
    key: Node
    at: int


class Concatenation(NamedTuple):
    parts: Sequence[Node]


class Collection(NamedTuple):
    """A list, a map, or the operands of an operator that may give any of them."""

    items: Sequence[Node]


class Pair(NamedTuple):
    """A keyword argument, or an entry of a map."""

    key: str
    value: Node


class Call(NamedTuple):
    callee: Node
    arguments: Sequence[Node]
    at: int


class Command(NamedTuple):
    words: Sequence[Node]
    at: int


class Redirection(NamedTuple):
    body: Node
    # `>` for output, `<` for input from a file, and `<<` for input that is written out.
    operator: str
    target: Node
    at: int


class Pipeline(NamedTuple):
    stages: Sequence[Node]


class Assignment(NamedTuple):
    target: Node
    value: Node


class Function(NamedTuple):
    # Empty for a callback.
    name: str
    # One that starts with `*` takes the arguments that are left.
    parameters: Sequence[str]
    body: Node


class Return(NamedTuple):
    value: Node


class Block(NamedTuple):
    """Statements, whose value is all that they put out."""

    statements: Sequence[Node]
    # It may not run, so what it assigns does not replace what a variable held.
    is_conditional: bool = False


class Discarded(NamedTuple):
    """Expressions that run, and whose data goes no further, such as the sides of a comparison."""

    items: Sequence[Node]


Node = Union[
    Text,
    Name,
    Member,
    Concatenation,
    Collection,
    Pair,
    Call,
    Command,
    Redirection,
    Pipeline,
    Assignment,
    Function,
    Return,
    Block,
    Discarded,
]

EMPTY = Text("")


def concatenation(parts: Sequence[Node]) -> Node:
    return parts[0] if len(parts) == 1 else Concatenation(parts)


def constructing(kind: str, member: Node) -> Node:
    """Name a class's constructor after the class, which is how it is called."""
    is_constructor = isinstance(member, Function) and member.name in ("__init__", "constructor")
    return Function(kind, *member[1:]) if is_constructor else member


def dotted_name(node: Node) -> str:
    """Return the variable that a node names, such as `self.token`, or "" if it names none."""
    if isinstance(node, Member) and isinstance(node.key, Text) and (owner := dotted_name(node.owner)):
        return f"{owner}.{node.key.text}"
    return node.name if isinstance(node, Name) else ""
