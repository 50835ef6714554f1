"""What the libraries of Python, JavaScript, .NET and others do with their arguments.

Each module's `CALLS` pairs a pattern for the end of a call's name with a handler. Names are shared, as `write` is by
files and sockets, so a handler returns None for a call that is not its own.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Optional

from scanner.flows.effects import Effects
from scanner.flows.libraries import code, data, files, network
from scanner.flows.libraries.invocation import Invocation, Outcome

_Handler = Callable[[Effects, Invocation], Optional[Outcome]]

_CALLS: list[tuple[str, _Handler]] = [*network.CALLS, *files.CALLS, *code.CALLS, *data.CALLS]
_ANY_CALL = re.compile(rf"(?<!\w)(?:{'|'.join(pattern for pattern, _ in _CALLS)})$")


def call_library(effects: Effects, call: Invocation) -> Outcome | None:
    """Apply a call. Return None if it is not known."""
    return next(filter(None, (handler(effects, call) for handler in _handlers_of(call.name))), None)


@lru_cache(maxsize=4096)
def _handlers_of(name: str) -> list[_Handler]:
    calls = _CALLS if _ANY_CALL.search(name) else ()
    return [handler for pattern, handler in calls if re.search(rf"(?<!\w)(?:{pattern})$", name)]
