"""Compiling a policy's CEL condition, and refusing one that could cost too much."""

import re
import time
from collections.abc import Container, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, fields
from difflib import get_close_matches
from functools import cache, lru_cache
from itertools import chain
from typing import Any

import re2
from cel_expr_python import cel

from policies.fact_types import POOL, condition_variables, list_fact_names, message_type
from policies.syntax_tree import ExpressionNode, syntax_tree_of
from scanner.report import MAX_LIST_LENGTH

#: Characters of a policy's condition.
MAX_LENGTH = 2000
#: Nested loops in a condition.
MAX_NESTED_LOOPS = 2
# The library counts turns, but not what each turn does.
#: Steps that a condition may take with every list at its longest.
MAX_STEPS = 20_000
# The library enforces this one itself.
#: Turns of all the loops in a condition.
MAX_TURNS = 10_000
#: Memory for one compiled regular expression.
MAX_PATTERN_BYTES = 1024 * 1024
#: Processor time for all the regular expressions of one condition, on one configuration.
MAX_PATTERN_SECONDS = 0.1

# `text.has_match(pattern)` stands in for CEL's own `matches`.
_MATCH_FUNCTION = "has_match"
_pattern_deadline: ContextVar[float] = ContextVar("pattern_deadline")

_STEPS_TO_READ_A_LIST = 10
_FREE_OPERATORS = ("_&&_", "_||_", "!_", "_?_:_")

# Concatenation lets a short rule fill memory, and `matches` compiles its pattern anew at every call.
_REDUCED_LIBRARY = """
stdlib:
  include_macros: [has, exists, all]
  exclude_functions: [{name: "_+_"}, {name: matches}]
"""
_COMPILER_ERROR = re.compile(r"<input>:(\d+):(\d+): (.*?)(?: \(in container ''\))?$", re.MULTILINE)
_ADVICE = {
    "matches": f"use {_MATCH_FUNCTION}(…) for a regular expression",
    "_+_": "addition and concatenation are not offered",
    **dict.fromkeys(("map", "filter", "exists_one"), "the loops are exists(…) and all(…)"),
}


class InvalidCondition(Exception):
    """A condition does not compile, or could cost too much. The message says where and why."""

    def __init__(self, cause: str, line: int = 1, column: int = 1) -> None:
        super().__init__(f"Line {line}, column {column}: {cause}.")


@dataclass(frozen=True)
class CompiledCondition:
    """A condition's program, and the fields of `facts` and `known` that it reads, in the order written."""

    program: cel.Expression
    facts: tuple[str, ...]
    known: tuple[str, ...]


@lru_cache(maxsize=2048)
def compile_condition(kind: str, text: str) -> CompiledCondition:
    """Compile a condition for a kind of tool. Raise InvalidCondition if it is wrong or could cost too much."""
    if len(text) > MAX_LENGTH:
        raise InvalidCondition(f"it has {len(text):,} characters, and the limit is {MAX_LENGTH:,}")
    try:
        program = environment(kind).compile(text)
    except RuntimeError as error:
        raise _explained(str(error), kind) from None
    if program.return_type() != cel.Type.BOOL:
        raise InvalidCondition("the condition must give true or false")
    tree = syntax_tree_of(program)
    for node, cause in chain(_faults(tree, loops=0), _excess(tree, list_fact_names(kind))):
        before = text[: node.offset].split("\n")
        raise InvalidCondition(cause, len(before), len(before[-1]) + 1)
    return CompiledCondition(program, _fields_read(tree, "facts"), _fields_read(tree, "known"))


@cache
def environment(kind: str) -> cel.Env:
    """Return the CEL environment in which conditions on a kind of tool are compiled and run."""
    types = {
        name: cel.Type(message_type(each).DESCRIPTOR.full_name) for name, each in condition_variables(kind).items()
    }
    config = cel.NewEnvConfigFromYaml(_REDUCED_LIBRARY)
    return cel.NewEnv(descriptor_pool=POOL, config=config, variables=types, extensions=[_PATTERNS])


def start_pattern_clock() -> None:
    """Start one condition's time for patterns. It is processor time, so that a busy server causes no errors."""
    _pattern_deadline.set(time.thread_time() + MAX_PATTERN_SECONDS)


@lru_cache(maxsize=256)
def _compiled_pattern(pattern: str) -> Any:
    options = re2.Options()
    options.max_mem, options.log_errors, options.never_capture = MAX_PATTERN_BYTES, False, True
    return re2.compile(pattern, options)


def _has_match(text: str, pattern: str) -> bool:
    if time.thread_time() > _pattern_deadline.get():
        raise TimeoutError(f"its patterns took more than {MAX_PATTERN_SECONDS} seconds")
    return _compiled_pattern(pattern).search(text) is not None


_OVERLOAD = cel.Overload(_MATCH_FUNCTION, cel.Type.BOOL, [cel.Type.STRING] * 2, is_member=True, impl=_has_match)
_PATTERNS = cel.CelExtension("patterns", [cel.FunctionDecl(_MATCH_FUNCTION, [_OVERLOAD])])


def _explained(error: str, kind: str) -> InvalidCondition:
    """Turn the compiler's error into advice for the policy's author."""
    found = _COMPILER_ERROR.findall(error)
    if not found:
        return InvalidCondition("it is nested too deeply" if "recursion" in error else error)
    advised = [(each, advice) for each in found for name, advice in _ADVICE.items() if f"to '{name}'" in each[2]]
    (line, column, cause), advice = advised[0] if advised else (found[0], "")
    offered = {
        field.name: f"{name}.{field.name}" for name, each in condition_variables(kind).items() for field in fields(each)
    }
    if (bare := re.match(r"undeclared reference to '(\w+)'", cause)) and bare[1] in offered:
        cause = f"write `{offered[bare[1]]}`"
    elif unknown := re.match(r"undefined field '(\w+)'", cause):
        nearest = map(offered.get, get_close_matches(unknown[1], offered, n=1))
        cause = f"this kind of tool has no fact `{unknown[1]}`" + "".join(f"; the nearest is `{n}`" for n in nearest)
    return InvalidCondition(advice or cause, int(line), int(column))


def _faults(node: ExpressionNode, loops: int) -> Iterator[tuple[ExpressionNode, str]]:
    """Yield each construct that conditions may not use, with the reason."""
    if node.form == "select" and node.operands[0].form == "name":
        return
    if node.form in ("name", "loop") and node.text in ("facts", "known"):
        yield node, f"`{node.text}` may only stand before a dot and a name"
    if node.form == "loop" and loops == MAX_NESTED_LOOPS:
        yield node, f"loops may be nested {MAX_NESTED_LOOPS} deep"
    # Lists that hold lists grow exponentially when they are compared.
    if node.form == "map" or (node.form == "list" and any(each.form != "constant" for each in node.operands)):
        yield node, "maps are not offered, and a list may hold only written-out texts and numbers"
    if node.form == "call" and node.text == _MATCH_FUNCTION:
        yield from _pattern_faults(node.operands[-1])
    for operand in node.operands:
        yield from _faults(operand, loops + (node.form == "loop"))


def _pattern_faults(pattern: ExpressionNode) -> Iterator[tuple[ExpressionNode, str]]:
    if pattern.form != "constant":
        yield pattern, "a pattern must be written out"
        return
    try:
        _compiled_pattern(pattern.text)
    except re2.error as error:
        yield pattern, f"the pattern is refused: {error.args[0].decode(errors='replace')}"


def _excess(tree: ExpressionNode, lists: Container[str]) -> Iterator[tuple[ExpressionNode, str]]:
    """Yield the nodes from which on the condition's worst case is over MAX_STEPS."""
    total = 0
    for node, steps in _steps(tree, lists, turns=1):
        total += steps
        if total > MAX_STEPS:
            yield node, f"on long lists its loops could take over {MAX_STEPS:,} steps; test less inside them"


def _steps(node: ExpressionNode, lists: Container[str], turns: int) -> Iterator[tuple[ExpressionNode, int]]:
    """Yield each node with the most that it can cost, in the order in which they run."""
    if node.form == "loop":
        items, body = node.operands
        if items.form != "select":
            yield from _steps(items, lists, turns)
        length = len(items.operands) if items.form == "list" else MAX_LIST_LENGTH
        yield from _steps(body, lists, min(turns * length, MAX_TURNS))
        return
    for operand in node.operands:
        yield from _steps(operand, lists, turns)
    if node.form == "select" and node.text in lists:
        yield node, turns * _STEPS_TO_READ_A_LIST
    elif node.form == "call" and node.text not in _FREE_OPERATORS:
        yield node, turns


def _fields_read(tree: ExpressionNode, variable: str) -> tuple[str, ...]:
    selections = (each for each in tree.descendants() if each.form == "select")
    return tuple(dict.fromkeys(each.text for each in selections if each.operands[0].text == variable))
