"""A compiled condition as a tree. The CEL library gives it only as the bytes of a `cel.expr.CheckedExpr`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from cel_expr_python import cel
from google.protobuf.any_pb2 import Any as AnyMessage
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet

# For each form of `Expr`, by its field number: its name, the field that holds its text, and those that hold operands.
_FORMS = {
    3: ("constant", 6, ()),
    4: ("name", 1, ()),
    5: ("select", 2, (1,)),
    6: ("call", 2, (1, 3)),
    7: ("list", None, (1,)),
    8: ("map", None, ()),
    9: ("loop", 1, (2, 6)),
}
_CHECKED_EXPRESSION, _CHECKED_SOURCE, _SOURCE_POSITIONS, _EXPRESSION_ID = 4, 5, 4, 2


@dataclass(frozen=True)
class ExpressionNode:
    """One node of a condition: a constant, name, select, call, list, map or loop."""

    form: str
    # A name, field, function, loop variable or string.
    text: str
    # A call's receiver comes first. A loop has its list, then its body.
    operands: tuple["ExpressionNode", ...]
    # In characters from the start of the condition.
    offset: int

    def descendants(self) -> Iterator["ExpressionNode"]:
        """Yield this node and all below it."""
        yield self
        for operand in self.operands:
            yield from operand.descendants()


def syntax_tree_of(expression: cel.Expression) -> ExpressionNode:
    checked = _Fields(AnyMessage.FromString(expression.serialize()).value)
    positions = map(_Fields, _Fields(checked.parts(_CHECKED_SOURCE)[0]).parts(_SOURCE_POSITIONS))
    offsets = {position.number(1): position.number(2) for position in positions}
    return _node(checked.parts(_CHECKED_EXPRESSION)[0], offsets)


def _node(serialized: bytes, offsets: dict[int, int]) -> ExpressionNode:
    expression = _Fields(serialized)
    number = next(number for number in _FORMS if expression.parts(number))
    form, text_field, operand_fields = _FORMS[number]
    inner = _Fields(expression.parts(number)[0])
    return ExpressionNode(
        form,
        text=b"".join(inner.parts(text_field)).decode(),
        operands=tuple(_node(part, offsets) for field in operand_fields for part in inner.parts(field)),
        offset=offsets.get(expression.number(_EXPRESSION_ID), 0),
    )


class _Fields:
    """A protobuf message read by field number, since no Python package ships CEL's definitions."""

    def __init__(self, serialized: bytes) -> None:
        fields: Any = UnknownFieldSet(Empty.FromString(serialized))
        self._fields = [(each.field_number, each.data) for each in fields]

    def parts(self, number: int | None) -> list[bytes]:
        return [data for field, data in self._fields if field == number]

    def number(self, number: int) -> int:
        return next((data for field, data in self._fields if field == number), 0)
