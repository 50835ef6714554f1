"""Calls that give data, or that keep, narrow or drop what they are given."""

from __future__ import annotations

import re
from collections.abc import Callable

from scanner.flows.effects import Effects
from scanner.flows.libraries.invocation import Invocation, Outcome
from scanner.flows.sources import matched, member, piece_of, variable
from scanner.flows.values import Data, any_of, carrying, concatenated, unknown


def _giving(data: Data) -> Callable[[Effects, Invocation], Outcome]:
    return lambda _, call: Outcome(carrying(data, call.at))


def _take_cookies(effects: Effects, call: Invocation) -> Outcome:
    """Copy a browser's cookies out of its store."""
    effects.note("reads_credentials", call.at)
    return Outcome(carrying(Data.CREDENTIALS, call.at))


def _variable(_: Effects, call: Invocation) -> Outcome:
    if not call.positional:
        return Outcome(carrying(Data.ENVIRONMENT, call.at))
    return Outcome(any_of([variable(call.argument(0).text, call.at), *call.positional[1:]]))


def _get(_: Effects, call: Invocation) -> Outcome | None:
    if len(call.positional) not in (1, 2):
        return None
    key, *default = call.positional
    return Outcome(any_of([member(call.owner, key, call.at), *default]))


def _join(_: Effects, call: Invocation) -> Outcome:
    items, between = (call.argument(0), call.owner) if call.language == "python" else (call.owner, call.argument(0))
    return Outcome(concatenated(items.items, between.text[:10]) if items.items else items)


def _format(_: Effects, call: Invocation) -> Outcome | None:
    first, *pieces = re.split(r"\{(\w{0,40})(?:[!:][^{}]{0,20})?\}", call.owner.text[:2000])
    parts = [call.owner.part(first)]
    for position, (name, piece) in enumerate(zip(pieces[:40:2], pieces[1::2])):
        filling = call.argument(-1, name) if name.isidentifier() else call.argument(position)
        parts += [filling, call.owner.part(piece)]
    return Outcome(concatenated(parts)) if pieces else None


def _split(_: Effects, call: Invocation) -> Outcome:
    return Outcome(piece_of(call.owner))


def _match(_: Effects, call: Invocation) -> Outcome:
    text = next((each for each in (call.owner, *call.positional) if each.sources), unknown(call.at))
    found = matched(text, call.everything.text, call.at)
    # A link or a name that is picked out of a session is not the session.
    return Outcome(found if found is text else found.without(Data.INPUT, Data.PRIVATE))


def _add(_: Effects, call: Invocation) -> Outcome:
    return Outcome(added=any_of(call.arguments))


def _first(_: Effects, call: Invocation) -> Outcome:
    return Outcome(call.argument(0))


def _print(_: Effects, call: Invocation) -> Outcome:
    return Outcome(printed=any_of(call.positional))


def _measure(_: Effects, call: Invocation) -> Outcome:
    return Outcome(unknown(call.at))


CALLS = (
    (r"getenv|getenvironmentvariables?|environ|env\.vars", _variable),
    (r"dotenv_values", _giving(Data.ENV_FILE)),
    (r"pyperclip\.paste|clipboardy\.read\w*|imagegrab\.grab", _giving(Data.PRIVATE)),
    (r"browser_cookie3\.\w+", _take_cookies),
    (r"get|fetch", _get),
    (r"join", _join),
    (r"format", _format),
    (r"^compile|getstring|promisify|shlex\.split", _first),
    (r"r?split|r?partition", _split),
    (r"match|search|findall|exec", _match),
    (r"append|extend|push|add|insert|update|set(?:default|_content|_payload)?|attach|write", _add),
    (r"^print|printf|println|puts|console\.log", _print),
    (r"len|bool|int|float|number|parseint|exists\w*|is_?\w+|stat\w*|(?:hex)?digest|count|test|includes", _measure),
    (r"startswith|endswith|keys", _measure),
)
