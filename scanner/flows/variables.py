"""The variables of the code that is being followed."""

from __future__ import annotations

import re

from scanner.flows.syntax import Member, Node, dotted_name
from scanner.flows.values import NOTHING, Value, any_of, listed

_OF_THE_OBJECT = r"(?:self|this)\.\w+"


class Variables:
    def __init__(self, outer: Variables | None = None, *, is_shared: bool = False) -> None:
        """`is_shared` is for a scope that has only its parameters to itself."""
        self._own: dict[str, Value] = {}
        self._scopes: list[dict[str, Value]] = [self._own, *(outer._scopes if outer else ())]
        self._home: dict[str, Value] = outer._home if outer and is_shared else self._own

    def get(self, name: str) -> Value | None:
        return next((scope[name] for scope in self._scopes if name in scope), None)

    def bind(self, parameters: dict[str, Value]) -> None:
        """Give names their values in this scope alone."""
        self._own.update(parameters)

    def set(self, name: str, value: Value, *, is_conditional: bool) -> None:
        """Assign to a variable. Where that may not happen, or others assign to it too, its old data stays."""
        scope = self._scope_of(name)
        if (old := scope.get(name)) and (is_conditional or "." in name):
            better_known = old if value.is_unknown and not old.is_unknown else value
            value = better_known._replace(sources=any_of([value, old]).sources)
        scope[name] = value

    def add_to(self, holder: Node, value: Value) -> None:
        """Put a value into a list, a map or an object, however deep in it."""
        while isinstance(holder, Member) and not is_of_the_object(holder):
            holder = holder.owner
        name = dotted_name(holder)
        old = self.get(name)
        if name and (old or value.sources):
            old = old or NOTHING
            whole = listed([*(old.items or [old]), value])
            self._scope_of(name)[name] = whole._replace(name=old.name, sources=any_of([old, value]).sources)

    def _scope_of(self, name: str) -> dict[str, Value]:
        # All objects share their attributes, which is close enough for a script.
        return next((scope for scope in self._scopes if name in scope), self._scopes[-1] if "." in name else self._home)


def is_of_the_object(node: Node) -> bool:
    return bool(re.fullmatch(_OF_THE_OBJECT, dotted_name(node)))
