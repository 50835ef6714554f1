"""Follows data through code, from sources such as credential files to sinks such as other hosts. Nothing is run.

`parsers/` turn each language into one `syntax`, which the `interpreter` walks with `values` that stand for what is
known. `commands/` and `libraries/` say what programs and libraries do, in terms of `effects`, which records the flows.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from scanner.flows.screening import may_flow

# These flows matter only if the code is a hook's, which is given a part of the session.
OF_A_HOOK = ("sends_input", "sends_argument")

_Shown = TypeVar("_Shown")


class Code(NamedTuple):
    text: str
    language: str
    # Its offset, if it is a part of a longer text.
    start: int = 0


class Flow(NamedTuple):
    # The name of the fact that it shows.
    fact: str
    # Offsets in the text.
    source: int
    sink: int
    # Where data is sent to, or code is fetched from.
    address: str = ""
    # The command, if it was encoded.
    decoded: str = ""
    # The file that is its source, which that line may name only by a variable.
    path: str = ""


def flows_in(pieces: Sequence[Code], *, runs_unasked: bool = False) -> list[Flow]:
    """Find the flows in a script, or in the pieces of code in one text, which may be run one after another.

    Less is ordinary in code that `runs_unasked`, as a hook's or a server's command does.
    """
    if not pieces:
        return []
    from scanner.flows.interpreter import Interpreter  # only now: many homes need none of it

    return Interpreter(runs_unasked).flows(pieces)


def flows_in_command(line: str) -> list[Flow]:
    return flows_in([Code(line, "shell")] if may_flow(line, "shell", is_hook=True) else [], runs_unasked=True)


def with_weaker_forms(facts: dict[str, _Shown]) -> dict[str, _Shown]:
    """Add `sends_data_out`, which holds wherever something worse is sent."""
    worse = [facts[each] for each in ("sends_credentials", "sends_private_data", "sends_to_drop_site") if each in facts]
    return {"sends_data_out": worse[0], **facts} if worse else facts
