"""Tells a credential from a reference to one, a placeholder and an ordinary word."""

from __future__ import annotations

import re
from typing import NamedTuple

from scanner.redaction.names import names_a_password, words_of

REDACTED = "[redacted]"

REFERENCE = re.compile(
    r"\$\{\{[^{}]{0,200}\}\}|\$\{[^{}]{0,200}\}|\$\([^()]{0,400}\)|`[^`]{0,400}`|\{(?:env|file):[^{}]{0,200}\}"
    r"|\$env:\w+|(?<![\w$])\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+)\b|%[A-Za-z_]{2}\w{0,80}%"
)
# These raise no alarm, but are still hidden: identities and digests are made from what is left after hiding.
_BARE_REFERENCE = re.compile(r"(?:\w{1,10} |[\w.-]{1,30}:)?\$(?i:env|input):[\w.-]+[\"'`,]*")
_DEFAULT = re.compile(r"\$\{\w{1,100}:?[-=]([^{}]{0,2000})\}")
_KEPT_ELSEWHERE = re.compile(
    r"(op|vault|keychain|keyring|file|env|secret)://|(env|process\.env|os\.environ)[.:\[]|__encr"
)
_SCHEME = re.compile(r"(?i)(bearer|basic|token|api-?key|bot)(\s+|$)")
_SETTING = re.compile(
    r"(?i)true|false|yes|no|on|off|null|none|undefined|auto|oauth2?|optional|required|enabled|disabled|[01]"
)
_PATH = re.compile(
    r"(~|\.{1,2}|[A-Za-z]:)[\\/]|/[a-zA-Z.][a-z._-]*(/|$)|[\w./\\-]{1,200}\.(json|pem|key|p8|p12|txt|env)$|"
    r"(\.ssh/)?id_(rsa|ecdsa|ed25519)"
)

_TEMPLATE = re.compile(
    r"<.*>|\[.*\]|\{.*\}|\(.*\)|__.*__|@@.*@@|[A-Z][A-Z0-9]*(_[A-Z]+[0-9]?)+(_[0-9])?|(.)\2*", re.DOTALL
)
_ELISION = re.compile(r"[xX]{5}|EXAMPLE|[\u3040-\u9fff\uac00-\ud7af]|\*{3}|\.{3}|\u2026|\u2022|<[a-zA-Z][\w -]{2,80}>")
_INVITATION = re.compile(
    r"your\w*|here|example|placeholder|replace\w*|change(me|it)?|insert|enter|paste|todo|tbd|dummy|fake|sample|redacted|"
    r"removed|hidden|masked|xxx+|tu|seu|sua|votre|dein|aqui|needed"
)
_FILLER = re.compile(
    r"(my|the|a|some|api|access|auth|personal|client|db|user|bot|app|key|token|secret|password|passwd|pass|pwd|"
    r"value|string|foo|bar|sk){1,6}"
)
_COUNTING = re.compile(r"(?i)1234567|abcdefg|abc123|0{8}")
# Nobody issues a key that is a phrase, or says that it is made up.
_PHRASE = re.compile(
    r"[a-z]{1,14}([_-][a-z]{1,14})+|([A-Z][a-z]{2,14}){2,}|(test|mock|invalid|demo)([_-][a-z]+)*[_-]\d{1,6}"
)
_CODE = re.compile(r"[a-z_]+((\.\w+)+[(\[]|\(\))")

_UUID = re.compile(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_HEX = re.compile(r"[0-9a-f]{24,}|[0-9A-F]{24,}")
_RUN = re.compile(r"[A-Za-z0-9]+")
_PIECE = re.compile(r"([A-Z][a-z]{2,})|[A-Z]+|[a-z]+|[0-9]+")


class Secret(NamedTuple):
    """A stretch of text to hide. Hiding is generous; only what is `certain` raises an alarm."""

    start: int
    end: int
    certain: bool
    name: str = ""


def is_literal(value: str) -> bool:
    """Tell whether a value under a secret's name could be the secret itself, and so must be hidden."""
    own_text = _own_text(value)
    if REFERENCE.search(value) and not _DEFAULT.search(value):
        return any(len(run) >= 8 for run in _RUN.findall(own_text)) and not _PATH.match(own_text)
    harmless = _SETTING.fullmatch(own_text) or _PATH.match(own_text) or _KEPT_ELSEWHERE.match(own_text)
    return bool(own_text) and own_text != REDACTED and not harmless


def is_reference(value: str) -> bool:
    """Tell whether a value under a secret's name says where the secret is kept: in a variable, a file or a vault."""
    own_text = _own_text(value)
    if default := _DEFAULT.search(value):
        return not default[1] or not is_placeholder(default[1])
    return bool(REFERENCE.search(value) or _PATH.match(own_text) or _KEPT_ELSEWHERE.match(own_text))


def is_bare_reference(value: str) -> bool:
    """Tell whether a value is `$input:NAME` or `$Env:NAME`, alone or after a scheme or a login's name."""
    return bool(_BARE_REFERENCE.fullmatch(value.strip(" \"'")))


def is_credential(name: str, value: str) -> bool:
    """Tell whether a value under a secret's name is worth an alarm: a stricter test than `is_literal`."""
    own_text = _own_text(value)
    if not is_literal(value) or is_placeholder(own_text, name):
        return False
    if _CODE.match(own_text) or not any(map(str.isalnum, own_text)):
        return False
    if names_a_password(name):
        return True
    if not own_text.isascii() or "://" in own_text or (" " in own_text and "=" not in own_text):
        return False
    has_digit = any(char.isdigit() for char in own_text)
    return len(own_text) >= (8 if has_digit else 16) and not (_COUNTING.search(own_text) or _PHRASE.fullmatch(own_text))


def is_placeholder(value: str, name: str = "") -> bool:
    if _TEMPLATE.fullmatch(value) or _ELISION.search(value):
        return True
    if looks_random(value):
        return False
    words = words_of(value)
    if any(_INVITATION.fullmatch(word) for word in words):
        return True
    if any(char.isdigit() for char in value) or not words:
        return False
    ends_in_filler = bool(_FILLER.fullmatch(words[-1]))
    return ends_in_filler and (value.islower() or value.isupper() or set(words) <= {*words_of(name), "my", words[-1]})


def is_hex_or_uuid(word: str) -> bool:
    return bool(_HEX.fullmatch(word) or _UUID.fullmatch(word))


def looks_random(word: str) -> bool:
    """Tell whether a word looks generated: it switches between digits and cases far more often than a name does."""
    if len(word) < 12:
        return False
    runs = _RUN.findall(word)
    switches = sum(not capitalised for run in runs for capitalised in _PIECE.findall(run)[1:])
    long_and_mixed = switches >= 4 and any(len(run) >= 28 for run in runs)
    return switches >= max(5, len(word) / 4) or long_and_mixed or is_hex_or_uuid(word)


def _own_text(value: str) -> str:
    """Strip a value of references and a leading `Bearer`. A reference's default is the file's own text."""
    value = value.replace("${/}", "/").replace("${pathSeparator}", "/")
    text = REFERENCE.sub("", _DEFAULT.sub(r"\1", value)).strip(" \t\r\n\"'\\")
    scheme = _SCHEME.match(text)
    return text[scheme.end() :] if scheme else text
