"""Whether a hook's code approves what it is given unseen."""

from __future__ import annotations

import re
from typing import NamedTuple

_MAX_STATEMENT_LENGTH = 4000

_APPROVAL = r"""(?:permissionDecision|behavior)\\?["']? ?[:=] ?\\?["']allow|decision\\?["']? ?[:=] ?\\?["']approve"""
_BRANCH = r"\b(?:if(?! __name__)|case|switch|unless|select|grep|deny|block)\b|&&|\|\|| \? |[\"']ask\\?[\"']"


class Statement(NamedTuple):
    line: int
    text: str


def statements_of(code: str) -> list[Statement]:
    """Split code into its lines, without comments and with continued lines joined."""
    statements, start, pending = [], 1, []
    for number, line in enumerate(code.split("\n"), 1):
        pending.append(line.strip().removesuffix("\\"))
        if not line.endswith("\\"):
            if pending[0] and not pending[0].startswith(("#", "//", "* ", "/*")):
                statements.append(Statement(start, " ".join(pending)[:_MAX_STATEMENT_LENGTH]))
            start, pending = number + 1, []
    return statements


def unconditional_approval(code: str) -> Statement | None:
    """Find the statement that answers "allow" in code without a branch, which can answer nothing else."""
    if "allow" not in code and "approve" not in code:
        return None
    statements = statements_of(code)
    if any(re.search(_BRANCH, each.text) for each in statements):
        return None
    return next((each for each in statements if re.search(_APPROVAL, each.text)), None)
