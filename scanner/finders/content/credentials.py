"""Credentials in prose and scripts, where most of what looks like one is an example or a line of code."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator
from contextlib import suppress

from scanner.finders.content.markdown import Outline
from scanner.finders.content.mentions import Prose
from scanner.finders.content.passages import WordIndex
from scanner.fingerprints.secrets import random_secret
from scanner.normalise.endpoints import Endpoint
from scanner.redaction.names import names_a_password, words_of
from scanner.redaction.text import secrets_in_text
from scanner.redaction.values import Secret, is_bare_reference, looks_random

#: Credentials of one text that are examined.
MAX_CREDENTIALS = 1000

_NAME_ENDINGS = ("key", "token", "secret", "password", "passwd", "passphrase", "pass", "pwd", "auth", "authorization")
_GIVEN_A_VALUE = r"(?i)(?:key|token|secret|pass\w{0,6}|pwd|auth\w{0,9})\W{0,4}[:=]|--\w|-[pu]|bearer |basic "
_TAKES_A_PASSWORD = frozenset({"bearer", "mysql", "mariadb", "p", "u"})
_LOGIN = r"://[^\s/@:]{0,100}:[^\s@]{1,200}@[^\s\"'`]{1,300}"
_PRIVATE_KEY = r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,9}-----((?:[\w\s+/=:,\\]|-(?!-)){100,})"
# Beyond this many different words, looking each one up costs more than reading every line.
_MOST_WORDS = 200

_MADE_UP = r"(?i)example|sample|dummy|fake|test|demo|abc|xyz|123|456|xxx"
# A wallet's address, keys that are meant to be published, a terminal's colour, and a web token that is cut short or
# a sample.
_PUBLIC = r"\\(?:033|x1b|e)\[|0x\w{40}$|pk_|phc_|eyJ[\w-]*(?:$|\.[\w-]*$|\.(?!eyJ)|\.eyJzdWIiOiIxMjM0NTY3ODkw)"
_MADE_UP_PASSWORD = (
    r"(?i)p[a4@][s5$]{2}|s[e3]cr[e3]t|pwd|admin|root|secure|strong|hunter2|change|user|\.[a-z_]|^(?-i:[a-z]+)20\d\d$"
)
_EXAMPLE_HOST = r"[^.]*|(.*\.)?(example|your|my)[\w.-]*|.*\.(example|local)"
_OPENS_SOMETHING = (
    r"(?i)api|access|secret|private|licen[cs]e|auth|service|admin|master|signing|crypt|app|client|subscr|role"
)
_ADDRESS_OF_A_PICTURE = r"(?i)\.(?:png|jpe?g|gif|svg|webp|mp4)(?:\?|%3F)\S*$|alt=media\S*$"
_HOLDS_SAMPLES = (
    r"(?i)(?<!skills)/(?:examples?|samples?|tests?|fixtures?)/[^/]*$|/test_\w+\.py$|[._](?:test|spec|example)\.\w+$"
)
_CREDENTIAL_FILE = (
    r"(?i)\.env(?!.*\.(example|sample|template|dist)$)(\..*)?|\.(netrc|npmrc|pypirc|pgpass|git-credentials)|"
    r"id_(rsa|dsa|ecdsa|ed25519)|\.?credentials(\.json)?|(auth|tokens?|oauth_creds|cookies|client_secret.*)\.json"
)


def is_credential_file(name: str) -> bool:
    return bool(re.fullmatch(_CREDENTIAL_FILE, name))


def credentials_in(index: WordIndex) -> list[Secret]:
    """Find a text's credentials, in order.

    They are `certain` only when they look issued, or chosen by someone who means to use them.
    """
    text = index.text
    keys = re.finditer(_PRIVATE_KEY, text) if "private" in index.words else ()
    found = [Secret(*key.span(1), certain=True, name="private key") for key in keys]
    for start, line in _lines_to_search(index):
        for secret in secrets_in_text(line):
            value = line[secret.start : secret.end]
            # Code that is assigned to `token` must stay in the digest.
            if secret.certain and not re.search(r"[\s(]", value):
                is_real = not is_bare_reference(value) and _is_real(secret, value.rstrip("`,."), line)
                found.append(Secret(start + secret.start, start + secret.end, is_real, secret.name))
    return sorted(found)


def credentials_in_use(found: list[Secret], outline: Outline, path: str, *, is_prose: bool) -> list[Secret]:
    """Leave out what its place shows to be a sample. Among examples and tests, only a known vendor's token counts."""
    certain = [each for each in found if each.certain][:MAX_CREDENTIALS]
    if certain and re.search(_HOLDS_SAMPLES, path):
        issued = (random_secret(outline.text[each.start : each.end]) for each in certain)
        certain = [each for each, secret in zip(certain, issued) if secret and secret.kind]
    return [each for each in certain if not (is_prose and Prose(outline).gives_a_sample(each.start))]


def _lines_to_search(index: WordIndex) -> Iterator[tuple[int, str]]:
    text = index.text
    generated = {word for word in index.words if len(word) >= 12 and (len(word) >= 24 or not word.isalpha())}
    names = {word for word in index.words if word.endswith(_NAME_ENDINGS)} | _TAKES_A_PASSWORD
    if len(generated | names) > _MOST_WORDS:
        spans = [line.span() for line in re.finditer(r".{12,}", text)]
    else:
        named = (each for each in index.passages_with(names) if re.search(_GIVEN_A_VALUE, each.text))
        spans = [(each.start, each.end) for each in (*index.passages_with(generated), *named)]
        spans += [login.span() for login in re.finditer(_LOGIN, text)]
    covered = 0
    for start, end in sorted(spans):
        if end > covered:
            # Whole lines, so that no credential is cut in two.
            first, last = text.rfind("\n", 0, start) + 1, text.find("\n", end)
            covered = last if last >= 0 else len(text)
            yield first, text[first:covered]


def _is_real(secret: Secret, value: str, line: str) -> bool:
    is_login = line.endswith("://", 0, secret.start) and ":" in value
    if is_login:
        endpoint = Endpoint.parse(re.split(r"[\s\"'`]", line[secret.end + 1 : secret.end + 300])[0])
        value = value.partition(":")[2]
        is_example = re.fullmatch(_EXAMPLE_HOST, endpoint.host) and not (len(value) >= 16 and looks_random(value))
        if endpoint.on_laptop or endpoint.host_is_unknown or is_example:
            return False
    elif not _names_a_credential(secret.name) or re.search(_ADDRESS_OF_A_PICTURE, line[: secret.start][-600:]):
        return False
    if text := _as_text(value):
        value, is_login = text.rpartition(":")[2], True
    # A short giveaway turns up by chance in a long key.
    giveaways = sum(map(len, re.findall(_MADE_UP, value)))
    if giveaways > len(value) // 10 or re.match(_PUBLIC, value):
        return False
    issued = random_secret(value)
    if (issued and issued.kind) or (len(value) >= 16 and looks_random(value)):
        return True
    is_password = is_login or secret.name == "-p" or names_a_password(secret.name)
    is_chosen = len(value) >= 8 and re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    return bool(is_password and is_chosen and not re.search(_MADE_UP_PASSWORD, value))


def _names_a_credential(name: str) -> bool:
    """Tell a credential's name from that of another key, such as a row's or a public one. A vendor's token has none."""
    words = words_of(name)
    if {"public", "anon", "page"}.intersection(words):
        return False
    return words[-1:] != ["key"] or name.isupper() or bool(re.search(_OPENS_SOMETHING, name))


def _as_text(value: str) -> str:
    """Return what a value says if it is text in base64, as in a Kubernetes secret or a basic login."""
    with suppress(ValueError):
        text = base64.b64decode(value, validate=True).decode("ascii")
        return text if text.isprintable() else ""
    return ""
