"""Finds credentials in a command's arguments, where a value's name is often the argument before it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from scanner.redaction.names import names_a_secret
from scanner.redaction.text import lone_words, password_options, secrets_in_text
from scanner.redaction.values import Secret, is_credential, is_hex_or_uuid, is_literal, is_placeholder, looks_random

_WORDS_OF_CONTEXT = 12

_OPTION = re.compile(r"--?[\w.-]+")
_WHOLE_ASSIGNMENT = re.compile(r"(?:--?[\w-]+=)??([\w.-]+)(?:=|: )\s*(?:(?:Bearer|Basic|Token) +)?")
_NAMES_AN_ID = re.compile(r"(?i)(rev|ref|commit|sha|sha256|digest|id|tenant|project)[\s=\"']*$")
_HEADER = re.compile(r"[\w-]+: *(\S+)")
_SCRIPT_OPTION = re.compile(r"(?i)-[a-z]*c|/c|-command|--stdio")
_GOES_ON_AS_A_SCRIPT = re.compile(r" (&&|npx|uvx?|node|python3?|docker) ")


def secrets_in_args(args: Sequence[str]) -> list[list[Secret]]:
    """Return the secrets of each argument, in the same order."""
    return [_secrets_in(arg, args[max(0, index - _WORDS_OF_CONTEXT) : index]) for index, arg in enumerate(args)]


def _secrets_in(arg: str, before: Sequence[str]) -> list[Secret]:
    previous = before[-1] if before else ""
    return [*_named(arg, before), *_after_password_option(arg, before), *secrets_in_text(arg), *_unnamed(arg, previous)]


def _after_password_option(arg: str, before: Sequence[str]) -> Iterator[Secret]:
    if arg.startswith("-p") or "-p" in before[-1:]:
        lead = "".join(f"{word[-200:]} " for word in before)
        for secret in password_options(lead + arg):
            if secret.start >= len(lead):
                yield secret._replace(start=0 if "-p" in before[-1:] else 2, end=len(arg))


def _named(arg: str, before: Sequence[str]) -> Iterator[Secret]:
    name, start = _name_before(arg, before), 0
    is_script = (before and _SCRIPT_OPTION.fullmatch(before[-1])) or _GOES_ON_AS_A_SCRIPT.search(arg)
    if not name and not is_script:
        assignment = _WHOLE_ASSIGNMENT.match(arg)
        if assignment and names_a_secret(assignment[1]):
            name, start = assignment[1], assignment.end()
    if name and is_literal(arg[start:]):
        yield Secret(start, len(arg), is_credential(name, arg[start:]), name)


def _name_before(arg: str, before: Sequence[str]) -> str:
    second, last = ["", "", *before][-2:]
    if _OPTION.fullmatch(arg.partition("=")[0]) and not looks_random(arg):
        return ""
    if last in ("-k", "-t") and re.fullmatch(r"(?=.*\d)\w{16,}", arg):
        return "key"
    if last in ("-u", "--user") and re.fullmatch(r"([A-Za-z][^:]*):(?!\1$)[^$]{6,}", arg):
        return "password"
    names_a_value = _OPTION.fullmatch(last) or last == "Bearer" or second in ("-H", "--headers")
    return last if names_a_value and re.fullmatch(r"[\w.-]+", last) and names_a_secret(last) else ""


def _unnamed(arg: str, previous: str) -> Iterator[Secret]:
    """Find a secret with no name before it. Many servers take their key as a bare argument."""
    if previous in ("-H", "--header") and (header := _HEADER.fullmatch(arg)) and looks_random(header[1]):
        yield Secret(*header.span(1), certain=False)
    for word in lone_words(arg):
        lead = arg[max(0, word.start() - 20) : word.start()] or previous[-20:]
        if is_hex_or_uuid(word[0]) and not _NAMES_AN_ID.search(lead):
            yield Secret(*word.span(), certain=False)
    if re.fullmatch(r"\w[\w-]*", arg) and looks_random(arg) and not _NAMES_AN_ID.search(previous[-20:]):
        may_be_an_id = len(arg) < 30 or previous.startswith("-") or ("-" in arg and is_hex_or_uuid(arg))
        yield Secret(0, len(arg), certain=not may_be_an_id and not is_placeholder(arg))
