"""Tells from the name of a variable, header or option whether it holds a credential."""

from __future__ import annotations

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PASSWORD = re.compile(r"\w*(password|passwd|passphrase)|pass|pwd|pw|mnemonic")
_ANYWHERE = re.compile(r"\w*(password|passwd|passphrase|token|secret|(api|access|private|auth|license)key)")
_AT_THE_END = re.compile(
    r"key|apikeys|pat|pass|pwd|pw|auth|authorization|bearer|cookies?|credentials?|creds|jwt|sig|signature|mnemonic"
)
_TWO_WORDS = re.compile(
    r"\b((api|access|private|secret|service|license|subscription|auth) keys?|api hash|session string)\b"
)
_NOT_A_SECRET_KEY = re.compile(
    r"project|space|public|publishable|sort|partition|primary|cache|issue|board|env|host|hot"
)
_SWITCH = re.compile(r"no|use|enable|disable|skip|allow|require|with|without|ignore|max|min|has|is|ask|prompt")
# TOKEN_FILE and SECRET_NAME say where the credential is, or what it is like.
_ABOUT_A_SECRET = re.compile(
    r"file|filename|path|dir|directory|folder|url|uri|endpoint|host|port|name|id|arn|env|var|variable|header|prefix|"
    r"type|mode|method|format|scopes?|ttl|expiry|expires|expiration|lifetime|timeout|limit|budget|count|length|size|"
    r"helper|command|cmd|store|storage|cache|provider|source|region|enabled|required|stdin|address|threshold|usage|"
    r"ms|seconds|minutes|server|mcp|manager|model|encoding|policy|contract|symbol|field"
)


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


@lru_cache(maxsize=1024)
def names_a_secret(name: str) -> bool:
    words = words_of(name[-100:].removesuffix("_MCP"))
    if not words or _SWITCH.fullmatch(words[0]) or _ABOUT_A_SECRET.fullmatch(words[-1]):
        return False
    if words[-1] == "key":
        return len(words) == 1 or not _NOT_A_SECRET_KEY.fullmatch(words[-2])
    return bool(
        _AT_THE_END.fullmatch(words[-1])
        or any(_ANYWHERE.fullmatch(word) for word in words)
        or _TWO_WORDS.search(" ".join(words))
    )


def names_a_password(name: str) -> bool:
    """Tell whether a name is a password's. People choose those, so a short or ordinary word may be a real one."""
    return any(_PASSWORD.fullmatch(word) for word in words_of(name[-100:]))
