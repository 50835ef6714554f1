"""Finds credentials in free text. Every pattern is anchored or bounded, so that time grows only with length."""

from __future__ import annotations

import re
from collections.abc import Iterator

from scanner.redaction.names import names_a_secret
from scanner.redaction.urls import secrets_in_urls
from scanner.redaction.values import (
    REFERENCE,
    Secret,
    is_credential,
    is_hex_or_uuid,
    is_literal,
    is_placeholder,
    looks_random,
)

_VENDOR_TOKEN = re.compile(
    r"(?:(?<![A-Za-z0-9])|(?<=%20)|(?<=%3D))(?:"
    r"(?:gh[pousr]_|github_pat_|glpat-|gl(?:sa|c)_|xox[a-z]-|xapp-|sk-|[sr]k_(?:live|test)_|whsec_|sbp_|sb_secret_|"
    r"npm_|pypi-|hf_|pplx-|tvly-|fc-|ctx7sk-|napi_|ntn_|secret_|lin_api_|fig[du]_|xai-|gsk_|r8_|dop_v1_|shp[a-z]{2}_|"
    r"sntry[su]_|ph[xs]_|pcsk_|nvapi-|apify_api_|e2b_|lsv2_|jina_|dckr_pat_|sq[apu]_|GOCSPX-|ATATT|AIza|NRAK-|PMAK-|"
    r"ya29\.|hv[sb]\.|SG\.[\w-]{22}\.)(?P<body>[\w=-]{16,})"
    r"|(?P<exact>(?:AKIA|ASIA)[A-Z0-9]{16}\b|dapi[0-9a-f]{32}|\d{8,10}:AA[\w-]{33})"
    r"|(?<![\w-])(?P<jwt>eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*))",
    re.ASCII,
)
_TOKEN_BODY = re.compile(r"[A-Za-z0-9]{20}")
# Few texts need the patterns that are left as strings, so those are compiled on first use.
_PRIVATE_KEY = r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----(?:[^-]|-(?!----))*(?:-----END[A-Z ]+-+)?"
_AUTHORIZATION = re.compile(r"\b(?:[Bb]earer|Basic) {1,4}([\w.~+/=|:-]{8,})")
_LOGIN = (
    r"(?<![^\s\"'=])(?:(?:-u|--user)[ =][\"']?[^\s:\"']{1,100}:(?!\d+\b|\$)([^\s\"']+)"
    r"|[\w.-]{1,64}[:/](?!/)([^\s@\"'=]{1,200})@(?=tcp\(|[\w.-]{1,200}:\d{2,5}(?:/|$)))"
)
_USER_AND_GROUP = re.compile(r"[a-z_-]+|[%*].*")
# `-p` is a password only after these. Elsewhere it is a port, a package or a project.
_USER_OPTION = (
    r"(?<!\S)(?:-u ?|--user(?:name)?[ =])[^\s-]\S{0,100}(?<!\.py) (?:--?\w[\w-]{0,30} [^\s-]\S{0,200} ){0,4}?"
)
_NOT_PORTS_OR_PACKAGE = r"(?!(?:\d{1,5}|[\d.-]*:[\d.:-]+)(?:/\w+)?(?!\S)|[@ -])"
_BEFORE_A_PASSWORD = (
    r"\bsshpass +-p *",
    r"\b(?:mysql|mariadb)[\w-]{0,20} (?:[^\s;&|]{1,200} ){0,10}?-p(?!ort\b)",
    rf"{_USER_OPTION}-p(?: +|(?![a-z-]+(?!\S))){_NOT_PORTS_OR_PACKAGE}",
    r"\becho +(?=\S{1,100} *\| *sudo +-S)",
)
_PASSWORD_OPTION = "(?:" + "|".join(_BEFORE_A_PASSWORD) + r""")(?:'([^']+)'|"([^"]+)"|([^\s"'|;]+))"""

_ASSIGNMENT = re.compile(
    r"(?<![\w.-])(?P<name>[\w.-]{1,100})(?P<sign>\\{0,8}[\"']?[ \t]{0,4}(?::-|=(?!=)|:(?!//))[ \t]{0,4}|[ \t]{1,4})"
)
_QUOTED = re.compile(r"(\\{0,8}[\"'])((?:(?!\1)(?:\\.|.)){0,4000})", re.DOTALL)
_BARE = re.compile(
    rf"(?:(?i:bearer|basic|token|api-?key) +)?((?:{REFERENCE.pattern}|<[\w -]{{1,80}}>|[^\s\"';&|}}\\]|\\(?![\"'])|"
    r"[;&|](?![\s&|\"']|[\w ]{1,40}=|$))+)"
)
_TO_SEMICOLON = re.compile(r"([^;\"']+)")
_VERSION = re.compile(r"v?\d+(\.\d+)+\S*")

# Too short for any token, and without the punctuation that would give a value a name.
_SHORT_WORD = re.compile(r"[\w@/.~-]{0,15}")
_LONE_WORD = re.compile(r"(?<![^\s\"'=,(])[\w+/.:~-]{20,}={0,2}(?![^\s\"',;)\\])", re.ASCII)
_LABEL = re.compile(r"[\w-]{1,19}:|-p")
_BASE64 = re.compile(r"[A-Za-z0-9+/]{40,}={0,2}")


def secrets_in_text(text: str) -> list[Secret]:
    if _SHORT_WORD.fullmatch(text):
        return []
    by_shape = (_vendor_tokens, _private_keys, _random_words)
    by_place = (_authorizations, _logins, password_options, secrets_in_urls, _assignments)
    return [secret for find in (*by_shape, *by_place) for secret in find(text)]


def password_options(text: str) -> Iterator[Secret]:
    if "-S" not in text and not ("-p" in text and any(word in text for word in ("-u", "sshpass", "mysql", "mariadb"))):
        return
    for option in re.finditer(_PASSWORD_OPTION, text):
        group = option.lastindex or 0
        if is_literal(option[group]):
            yield Secret(*option.span(group), is_credential("password", option[group]), "-p")


def lone_words(text: str) -> Iterator[re.Match[str]]:
    """Find the long words that stand alone, and are no part of a path or an address."""
    return _LONE_WORD.finditer(text)


def _vendor_tokens(text: str) -> Iterator[Secret]:
    for token in _VENDOR_TOKEN.finditer(text):
        body = token["body"]
        if body is None:
            yield Secret(*token.span(), certain="EXAMPLE" not in token[0])
        elif looks_random(body) or _TOKEN_BODY.search(body):
            yield Secret(*token.span(), certain=not is_placeholder(body) and "1234567890" not in body)


def _private_keys(text: str) -> Iterator[Secret]:
    keys = re.finditer(_PRIVATE_KEY, text) if "-----BEGIN" in text else ()
    return (Secret(*key.span(), certain=len(key[0]) > 120) for key in keys)


def _authorizations(text: str) -> Iterator[Secret]:
    for header in _AUTHORIZATION.finditer(text):
        is_prose = header[1].rstrip(".:").isalpha() and not looks_random(header[1])
        if is_literal(header[1]) and not is_prose:
            yield Secret(*header.span(1), is_credential("token", header[1]))


def _logins(text: str) -> Iterator[Secret]:
    if "-u" not in text and not ("@" in text and (":" in text or "@tcp(" in text)):
        return
    for login in re.finditer(_LOGIN, text):
        group = 1 if login[1] else 2
        if is_literal(login[group]):
            # Many programs have a `-u`, and few of them take a login there.
            is_other = group == 1 and _USER_AND_GROUP.fullmatch(login[1]) and "curl " not in text
            yield Secret(*login.span(group), is_credential("password", login[group]) and not is_other)


def _assignments(text: str) -> Iterator[Secret]:
    """Find secrets in `NAME=value`, `"name": "value"`, `Name: value` and `--name value`."""
    position = 0
    while assignment := _ASSIGNMENT.search(text, position):
        position = assignment.end()
        value = _assigned_value(text, assignment)
        if value:
            start, position = value
            if is_literal(text[start:position]):
                name, literal = assignment["name"], text[start:position]
                # A word of a sentence, or what follows the closing quote of `grep "password="`.
                is_prose = literal[0] == " " or (
                    assignment["sign"] == text[start - 2 : start] == ": " and literal.isalpha()
                )
                yield Secret(start, position, is_credential(name, literal) and not is_prose, name)


def _assigned_value(text: str, assignment: re.Match[str]) -> tuple[int, int] | None:
    name, sign, start = assignment["name"], assignment["sign"], assignment.end()
    if sign.isspace() and (not name.startswith("-") or text.startswith("-", start)):
        return None
    before = text[max(0, assignment.start() - 2) : assignment.start()]
    is_windows_option = before.lstrip() == "/" and not text.startswith("/", start)
    in_path_or_identity = sign == ":" and before.endswith(("/", "\\", ":", "#")) and not is_windows_option
    is_set_to_nothing = sign == "= " and name.isupper() and re.match(r"[a-z]+(?!\S)", text[start : start + 20])
    if in_path_or_identity or is_set_to_nothing or not names_a_secret(name):
        return None
    if quoted := _QUOTED.match(text, start):
        return quoted.span(2)
    in_connection_string = (
        text[assignment.start() - 1 : start].lower() in (";password=", ";pwd=") and not name.isupper()
    )
    bare = (_TO_SEMICOLON if in_connection_string else _BARE).match(text, start)
    if not bare:
        return None
    # Prose, image tags and labels have colons too.
    if sign.strip() == ":" and (len(bare[1]) < 8 or _VERSION.fullmatch(bare[1])):
        return None
    return bare.span(1)


def _random_words(text: str) -> Iterator[Secret]:
    for word in lone_words(text):
        if _is_random_word(word[0]):
            label = _LABEL.match(word[0])
            yield Secret(word.start() + (label.end() if label else 0), word.end(), certain=False)


def _is_random_word(word: str) -> bool:
    """Tell whether a lone word looks like a secret.

    Hex and UUIDs do not: alone in a text they are digests and ids. Paths and hosts have few capitals.
    """
    if "/" in word:
        return bool(_BASE64.fullmatch(word)) and _is_mixed_case(word) and looks_random(word.replace("/", "-"))
    if "." in word or ":" in word:
        return any(len(part) >= 20 and _is_mixed_case(part) and looks_random(part) for part in re.split("[.:]", word))
    return looks_random(word) and not is_hex_or_uuid(word)


def _is_mixed_case(word: str) -> bool:
    return min(sum(map(str.isupper, word)), sum(map(str.islower, word))) >= len(word) / 6
