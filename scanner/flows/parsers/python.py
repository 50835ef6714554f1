"""Python, by its own parser."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterable
from itertools import accumulate

from scanner.flows.parsers import tokens
from scanner.flows.syntax import (
    EMPTY,
    Assignment,
    Block,
    Call,
    Collection,
    Concatenation,
    Discarded,
    Function,
    Member,
    Name,
    Node,
    Pair,
    Return,
    Text,
    constructing,
)

# Before 3.11, a long enough chain of operators overflows the stack of Python's parser.
_MOST_OPERATORS = 20_000


def parse(text: str) -> Node:
    """Parse a script. A fragment, or syntax that is newer than this Python, is read by its tokens."""
    if sum(map(text.count, "+-*/%@&|^<>.([")) > _MOST_OPERATORS:
        return tokens.parse(text, "python")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(text)
    except (SyntaxError, ValueError, MemoryError):
        return tokens.parse(text, "python")
    return _Translator(text).block(tree.body)


class _Translator(ast.NodeVisitor):
    def __init__(self, text: str) -> None:
        self._line_starts = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))

    def block(self, statements: Iterable[ast.AST], *, is_conditional: bool = False) -> Node:
        return Block(self._all(statements), is_conditional)

    def _all(self, nodes: Iterable[ast.AST | None]) -> list[Node]:
        return [self.visit(node) for node in nodes if node]

    def _at(self, node: ast.expr | ast.stmt) -> int:
        return self._line_starts[min(node.lineno, len(self._line_starts)) - 1]

    def generic_visit(self, node: ast.AST) -> Node:
        children = self._all(each for each in ast.iter_child_nodes(node) if each._fields)
        if isinstance(node, ast.expr):
            return children[0] if len(children) == 1 and not hasattr(node, "elts") else Collection(children)
        return Block(children, is_conditional=not isinstance(node, (ast.With, ast.Expr)))

    def visit_Constant(self, node: ast.Constant) -> Node:
        value = node.value
        return Text(value.decode("latin-1") if isinstance(value, bytes) else "" if value is None else str(value))

    def visit_JoinedStr(self, node: ast.JoinedStr) -> Node:
        return Concatenation(self._all(node.values))

    def visit_Name(self, node: ast.Name) -> Node:
        return Name(node.id, self._at(node))

    def visit_Attribute(self, node: ast.Attribute) -> Node:
        return Member(self.visit(node.value), Text(node.attr), self._at(node))

    def visit_Subscript(self, node: ast.Subscript) -> Node:
        owner: Node = self.visit(node.value)
        return owner if isinstance(node.slice, ast.Slice) else Member(owner, self.visit(node.slice), self._at(node))

    def visit_BinOp(self, node: ast.BinOp) -> Node:
        between = Text("/") if isinstance(node.op, ast.Div) else EMPTY
        return Concatenation([self.visit(node.left), between, self.visit(node.right)])

    def visit_Compare(self, node: ast.Compare) -> Node:
        return Discarded(self._all([node.left, *node.comparators]))

    def visit_IfExp(self, node: ast.IfExp) -> Node:
        return Collection([*self._all([node.body, node.orelse]), Discarded([self.visit(node.test)])])

    def visit_Dict(self, node: ast.Dict) -> Node:
        return Collection(
            [
                Pair(str(key.value), self.visit(value))
                if isinstance(key, ast.Constant)
                else Collection(self._all([key, value]))
                for key, value in zip(node.keys, node.values)
            ]
        )

    def visit_Call(self, node: ast.Call) -> Node:
        keywords = [Pair(each.arg or "", self.visit(each.value)) for each in node.keywords]
        return Call(self.visit(node.func), [*self._all(node.args), *keywords], self._at(node))

    def visit_Assign(self, node: ast.Assign) -> Node:
        return Assignment(self._targets(node.targets), self.visit(node.value))

    def _targets(self, targets: list[ast.expr]) -> Node:
        nodes = self._all(targets)
        return nodes[0] if len(nodes) == 1 else Collection(nodes)

    def visit_AnnAssign(self, node: ast.AnnAssign | ast.NamedExpr) -> Node:
        return Assignment(self.visit(node.target), self.visit(node.value)) if node.value else EMPTY

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Node:
        return Collection([self.visit_AnnAssign(node), self.visit(node.target)])

    def visit_AugAssign(self, node: ast.AugAssign) -> Node:
        return Assignment(self.visit(node.target), Concatenation(self._all([node.target, node.value])))

    def visit_withitem(self, node: ast.withitem) -> Node:
        return Assignment(
            self.visit(node.optional_vars) if node.optional_vars else EMPTY, self.visit(node.context_expr)
        )

    def visit_comprehension(self, node: ast.comprehension | ast.For | ast.AsyncFor) -> Node:
        return Assignment(self.visit(node.target), self.visit(node.iter))

    def visit_For(self, node: ast.For | ast.AsyncFor) -> Node:
        return Block([self.visit_comprehension(node), self.block([*node.body, *node.orelse], is_conditional=True)])

    def visit_ListComp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) -> Node:
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        return Block(self._all([*node.generators, *results]))

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> Node:
        return Function(node.name, _parameters(node.args), self.block(node.body))

    def visit_ClassDef(self, node: ast.ClassDef) -> Node:
        return Block([constructing(node.name, each) for each in self._all(node.body)])

    def visit_Lambda(self, node: ast.Lambda) -> Node:
        return Function("", _parameters(node.args), Return(self.visit(node.body)))

    def visit_Return(self, node: ast.Return | ast.Yield) -> Node:
        return Return(self.visit(node.value) if node.value else EMPTY)

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> Node:
        package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
        at = self._at(node)
        aliases = (each for each in node.names if package or each.asname)
        return Block(
            [Assignment(Name(each.asname or each.name, at), Name(package + each.name, at)) for each in aliases]
        )

    visit_AsyncFor = visit_For
    visit_SetComp = visit_GeneratorExp = visit_DictComp = visit_ListComp
    visit_AsyncFunctionDef = visit_FunctionDef
    visit_Yield = visit_Return
    visit_ImportFrom = visit_Import


def _parameters(arguments: ast.arguments) -> list[str]:
    named = (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)
    rest = [f"*{each.arg}" for each in (arguments.vararg, arguments.kwarg) if each]
    return [*(each.arg for each in named if each.arg not in ("self", "cls")), *rest]
