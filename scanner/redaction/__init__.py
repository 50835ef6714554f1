"""Replaces credentials before anything is hashed, printed or sent. The server runs it again on all that it receives."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from scanner.redaction.arguments import secrets_in_args
from scanner.redaction.names import names_a_secret
from scanner.redaction.text import secrets_in_text
from scanner.redaction.values import REDACTED, Secret, is_bare_reference, is_credential

__all__ = ["REDACTED", "credentials_in_args", "holds_credential", "redact_args", "redact_text"]

# Hiding one secret can bare the edge of another. Text that has not settled by then is hidden whole.
_MAX_PASSES = 4
# What a permission rule says of the command, path or tool that is its key.
_VERDICTS = frozenset(
    {"allow", "ask", "deny", "approve", "confirm", "prompt", "reject", "block", "forbidden", "always", "never"}
)


def redact_text(text: str) -> str:
    for _ in range(_MAX_PASSES):
        previous, text = text, _hide(text, secrets_in_text(text))
        if text == previous:
            return text
    return REDACTED


def redact_args(args: Sequence[str]) -> tuple[str, ...]:
    current = tuple(args)
    for _ in range(_MAX_PASSES):
        previous, current = current, tuple(map(_hide, current, secrets_in_args(current)))
        if current == previous:
            return current
    return (REDACTED,) * len(current)


def holds_credential(name: str, value: str) -> bool:
    """Tell whether a variable, header or setting holds a literal credential, not a reference or a placeholder."""
    if value.lower() in _VERDICTS:
        return bool(_alarming(name, secrets_in_text(name)))
    is_plain = not value.lstrip().startswith("{") and not is_bare_reference(value)
    if is_plain and names_a_secret(name) and is_credential(name, value):
        return True
    return bool(_alarming(value, secrets_in_text(value)))


def credentials_in_args(args: Sequence[str]) -> dict[int, str]:
    """Map the position of each argument that holds a literal credential to its name, if it has one."""
    return {
        index: next((secret.name for secret in secrets if secret.name), "")
        for index, secrets in enumerate(map(_alarming, args, secrets_in_args(args)))
        if secrets
    }


def _alarming(text: str, secrets: Iterable[Secret]) -> list[Secret]:
    return [each for each in secrets if each.certain and not is_bare_reference(text[each.start : each.end])]


def _hide(text: str, secrets: Iterable[Secret]) -> str:
    pieces: list[str] = []
    position = 0
    for secret in sorted(secrets):
        if not pieces or secret.start > position:
            pieces += text[position : secret.start], REDACTED
        position = max(position, secret.end)
    return "".join(pieces) + text[position:]
