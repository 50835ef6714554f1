"""Compiling a policy's CEL condition, and refusing one that could cost too much."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, fields
from difflib import get_close_matches
from functools import cache, lru_cache
from itertools import chain

from cel_expr_python import cel

from policies import patterns
from policies.fact_types import POOL, condition_variables, list_fact_names, message_type
from policies.syntax_tree import ExpressionNode, syntax_tree_of
from scanner.report import MAX_LIST_LENGTH

MAX_LENGTH = 2000
MAX_NESTED_LOOPS = 2
# In the worst case, with every list at its longest. The library counts turns, but not what each turn does.
MAX_STEPS = 20_000
# The library's own budget, for all loops together.
MAX_TURNS = 10_000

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
    "matches": f"use {patterns.FUNCTION}(…) for a regular expression",
    "_+_": "addition and concatenation are not offered",
    **dict.fromkeys(("map", "filter", "exists_one"), "the loops are exists(…) and all(…)"),
}


class InvalidCondition(Exception):
    def __init__(self, cause: str, line: int = 1, column: int = 1) -> None:
        super().__init__(f"Line {line}, column {column}: {cause}.")


@dataclass(frozen=True)
class CompiledCondition:
    program: cel.Expression
    # The fields that it reads, in the order written.
    facts: tuple[str, ...]
    known: tuple[str, ...]


@lru_cache(maxsize=2048)
def compile_condition(kind: str, text: str) -> CompiledCondition:
    if len(text) > MAX_LENGTH:
        raise InvalidCondition(f"it has {len(text):,} characters, and the limit is {MAX_LENGTH:,}")
    try:
        program = environment(kind).compile(text)
    except RuntimeError as error:
        raise _explained(str(error), kind) from None
    if program.return_type() != cel.Type.BOOL:
        raise InvalidCondition("the condition must give true or false")
    tree = syntax_tree_of(program)
    for branch, cause in chain(_faults(tree, loops=0), _excess(tree, list_fact_names(kind))):
        before = text[: branch.offset].split("\n")
        raise InvalidCondition(cause, len(before), len(before[-1]) + 1)
    return CompiledCondition(program, _fields_read(tree, "facts"), _fields_read(tree, "known"))


@cache
def environment(kind: str) -> cel.Env:
    types = {
        name: cel.Type(message_type(each).DESCRIPTOR.full_name) for name, each in condition_variables(kind).items()
    }
    config = cel.NewEnvConfigFromYaml(_REDUCED_LIBRARY)
    return cel.NewEnv(descriptor_pool=POOL, config=config, variables=types, extensions=[patterns.EXTENSION])


def _explained(error: str, kind: str) -> InvalidCondition:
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


def _faults(branch: ExpressionNode, loops: int) -> Iterator[tuple[ExpressionNode, str]]:
    if branch.form == "select" and branch.operands[0].form == "name":
        return
    if branch.form in ("name", "loop") and branch.text in ("facts", "known"):
        yield branch, f"`{branch.text}` may only stand before a dot and a name"
    if branch.form == "loop" and loops == MAX_NESTED_LOOPS:
        yield branch, f"loops may be nested {MAX_NESTED_LOOPS} deep"
    # Lists that hold lists grow exponentially when they are compared.
    if branch.form == "map" or (branch.form == "list" and any(each.form != "constant" for each in branch.operands)):
        yield branch, "maps are not offered, and a list may hold only written-out texts and numbers"
    if branch.form == "call" and branch.text == patterns.FUNCTION:
        yield from _pattern_faults(branch.operands[-1])
    for operand in branch.operands:
        yield from _faults(operand, loops + (branch.form == "loop"))


def _pattern_faults(pattern: ExpressionNode) -> Iterator[tuple[ExpressionNode, str]]:
    if pattern.form != "constant":
        yield pattern, "a pattern must be written out"
        return
    try:
        patterns.compiled_pattern(pattern.text)
    except patterns.InvalidPattern as error:
        yield pattern, f"the pattern is refused: {error}"


def _excess(tree: ExpressionNode, lists: Container[str]) -> Iterator[tuple[ExpressionNode, str]]:
    total = 0
    for branch, steps in _steps(tree, lists, turns=1):
        total += steps
        if total > MAX_STEPS:
            yield branch, f"on long lists its loops could take over {MAX_STEPS:,} steps; test less inside them"


def _steps(branch: ExpressionNode, lists: Container[str], turns: int) -> Iterator[tuple[ExpressionNode, int]]:
    """The most that each part can cost, in the order in which they run."""
    if branch.form == "loop":
        items, body = branch.operands
        if items.form != "select":
            yield from _steps(items, lists, turns)
        length = len(items.operands) if items.form == "list" else MAX_LIST_LENGTH
        yield from _steps(body, lists, min(turns * length, MAX_TURNS))
        return
    for operand in branch.operands:
        yield from _steps(operand, lists, turns)
    if branch.form == "select" and branch.text in lists:
        yield branch, turns * _STEPS_TO_READ_A_LIST
    elif branch.form == "call" and branch.text not in _FREE_OPERATORS:
        yield branch, turns


def _fields_read(tree: ExpressionNode, variable: str) -> tuple[str, ...]:
    selections = (each for each in tree.descendants() if each.form == "select")
    return tuple(dict.fromkeys(each.text for each in selections if each.operands[0].text == variable))
