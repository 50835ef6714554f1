from __future__ import annotations

from typing import NamedTuple

from scanner.flows.values import NOTHING, Value, any_of, unknown


class Outcome(NamedTuple):
    result: Value = NOTHING
    # What the call puts into the object that it is made on.
    added: Value | None = None
    printed: Value | None = None


class Invocation(NamedTuple):
    """One call of a function or a method, with what is known of its arguments."""

    # In lower case, with the names that lead to it: `requests.session.post`.
    name: str
    owner: Value
    arguments: list[Value]
    at: int
    language: str

    @property
    def positional(self) -> list[Value]:
        return [each for each in self.arguments if not each.key]

    @property
    def everything(self) -> Value:
        return any_of([self.owner, *self.arguments])

    def argument(self, position: int, *keywords: str) -> Value:
        """Return an argument by its keyword, which may be in a map of options, or else by its position."""
        named = (each for argument in self.arguments for each in (argument, *argument.items) if each.key in keywords)
        return next(named, self.positional[position] if 0 <= position < len(self.positional) else NOTHING)

    def passed_through(self) -> Outcome:
        """Give back all that was given, as `json.dumps` or `strip` would. It is the guess for an unknown call."""
        result = self.everything._replace(text=self.owner.text) if self.owner.sources else self.everything
        text = unknown(self.at).text if result.is_unknown else result.text
        return Outcome(result._replace(text=text, name=self.name, key="", function=None))
