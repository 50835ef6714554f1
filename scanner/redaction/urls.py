"""Finds credentials in a URL's login, path and query."""

from __future__ import annotations

import re
from collections.abc import Iterator

from scanner.redaction.names import names_a_secret
from scanner.redaction.values import Secret, is_credential, is_literal, is_placeholder, looks_random

_AFTER_SCHEME = re.compile(r'://((?:(?!://)[^\s"])+)')
_HOST_AND_PORT = re.compile(r"(\[[^\]]*\]|\$\{[^}]*\}[^:/@]*|[^:/@]*)(:(\d+|\$\{[^}]*\}|\$\w+))?[/?#]")
_USER = re.compile(r"(\$\{[^}]*\}|[^:])*")
_ADDRESS = re.compile(r"([^/?#']*)([^?#']*)([^']*)")
_SEGMENT = re.compile(r"(?<=/)[\w+=%~.:-]+(?![^/\\),;])")
_PARAMETER = re.compile(r"(?<=[?&#])([^=&#?]*)=([^&#\\]*)")

# On these hosts, and after these words, a long random segment is a commit or an object's id.
_CODE_HOST = re.compile(r"(^|\.)(github\.com|githubusercontent\.com|gitlab\.com|bitbucket\.org)$")
_BEFORE_AN_ID = re.compile(
    r"(?i)commits?|archive|blob|tree|raw|tenants?|workspaces?|projects?|orgs?|organi[sz]ations?|accounts?|"
    r"subscriptions|environments|servers|spaces|runtimes"
)
# Elsewhere a random segment is hidden too, but is more likely the id of a page or a record.
_MAY_GRANT_ACCESS = re.compile(r"(?i)mcp|\bsse\b|hook|rpc|alchemy|infura|quiknode")
# Composio's access ids are three words and a short suffix, so they do not look random.
_WORDY_ACCESS_ID = re.compile(r"([a-z]+-){3}[\w-]{5,}")


def secrets_in_urls(text: str) -> Iterator[Secret]:
    for url in _AFTER_SCHEME.finditer(text):
        start, end = url.span(1)
        login = login_of(url[1])
        if login:
            yield from _in_login(login, start)
            start += len(login) + 1
        address = _ADDRESS.match(text, start, end)
        if address:
            if not _CODE_HOST.search(address[1]):
                yield from _in_path(text, address)
            yield from _in_query(text, address)


def login_of(address: str) -> str:
    """Return what stands before the host's `@`. People leave `@`, `/` and `#` in passwords unescaped."""
    if _HOST_AND_PORT.match(address):
        return ""
    first = address.find("@")
    if first < 0:
        return ""
    authority = address[:first] + re.split(r"[/?]", address[first:], maxsplit=1)[0]
    login, _, host = authority.rpartition("@")
    host_is_more_password = ":" in login and not re.search(r"[.:]|localhost", host)
    return address.rpartition("@")[0] if host_is_more_password else login


def _in_login(login: str, start: int) -> Iterator[Secret]:
    match = _USER.match(login)
    user = match[0] if match else ""
    password = login[len(user) + 1 :]
    is_token = is_literal(user) and looks_random(user)
    if is_token or is_literal(password):
        yield Secret(start, start + len(login), is_token or is_credential("password", password))


def _in_path(text: str, address: re.Match[str]) -> Iterator[Secret]:
    previous = ""
    may_grant_access = bool(_MAY_GRANT_ACCESS.search(address[1] + address[2]))
    for segment in _SEGMENT.finditer(text, *address.span(2)):
        word = segment[0]
        is_named = previous.lower() in ("key", "token", "secret", "apikey") and is_credential(previous, word)
        is_random = any(map(looks_random, word.split("."))) and not _BEFORE_AN_ID.fullmatch(previous)
        if is_named or is_random or (address[1].endswith("composio.dev") and _WORDY_ACCESS_ID.fullmatch(word)):
            yield Secret(*segment.span(), certain=(is_named or may_grant_access) and not is_placeholder(word))
        previous = word


def _in_query(text: str, address: re.Match[str]) -> Iterator[Secret]:
    for parameter in _PARAMETER.finditer(text, *address.span(3)):
        name, value = parameter.groups()
        if not is_literal(value):
            continue
        if names_a_secret(name) or (name == "code" and len(value) >= 16):
            yield Secret(*parameter.span(2), is_credential(name, value), name)
        elif looks_random(value) and name not in ("rev", "ref", "commit", "sha256"):
            yield Secret(*parameter.span(2), certain=False)
