"""Calls that make requests and open sockets."""

from __future__ import annotations

import re

from scanner.flows.effects import Effects
from scanner.flows.hosts import URL
from scanner.flows.libraries.invocation import Invocation, Outcome
from scanner.flows.sources import as_login
from scanner.flows.values import NOTHING, Data, any_of

_CLIENTS = (
    r"\b(?:requests|httpx|axios|got|ky|urllib3?|aiohttp|https?|superagent|needle|undici|webclient|lwp|faraday)\b|"
    r"(?<!\.)fetch$|urlopen$|sendbeacon$|websocket$"
)
# A jar of cookies gives a site only its own.
_NOT_SENT = ("timeout", "cookies")


def _request(effects: Effects, call: Invocation) -> Outcome | None:
    if call.owner.source(Data.DOWNLOAD) and call.owner.name.endswith("connection"):
        return Outcome(effects.send(call.owner, any_of(call.arguments), call.at))
    addresses = (each for each in (*call.positional[:3], call.owner) if re.match(URL, each.text))
    to = next(addresses, None) or call.argument(0, "url", "hostname", "host")
    is_on_an_answer = call.owner.source(Data.DOWNLOAD)
    if not re.match(URL, to.text) and (is_on_an_answer or not re.search(_CLIENTS, call.name)):
        return None
    if call.name.endswith(("urlretrieve", "downloadfile")):
        effects.write(call.argument(1, "filename"), effects.send(to, NOTHING, call.at), call.at)
        return Outcome(call.argument(1, "filename"))
    payload = any_of(each for each in call.arguments if each is not to and each.key not in _NOT_SENT)
    if call.name.endswith("uploadfile"):
        payload = effects.read(call.argument(len(call.positional) - 1), call.at)
    return Outcome(effects.send(to, payload, call.at)._replace(name=call.name))


def _set_option(effects: Effects, call: Invocation) -> Outcome:
    """Add to one of PHP's requests, which is given as the first argument."""
    option = as_login(call.argument(2).text, any_of(call.positional[1:]))
    return Outcome(effects.send(call.argument(0), option, call.at))


def _connect(effects: Effects, call: Invocation) -> Outcome | None:
    to = any_of(call.arguments)
    if not to.text or not re.search(r"sock|net\.|tls\.|tcp|smtp|^connect$", call.name) or "unix" in call.name:
        return None
    connection = effects.connect(to, call.at)._replace(name=call.name)
    return Outcome(connection, added=connection)


def _write(effects: Effects, call: Invocation) -> Outcome | None:
    is_piped = call.name.endswith("pipe")
    target, content = (call.argument(0), call.owner) if is_piped else (call.owner, any_of(call.arguments))
    is_open = target.source(Data.CONNECTION, Data.DOWNLOAD) and target.name not in ("file", "archive")
    return Outcome(effects.send(target, content, call.at)) if is_open else None


def _look_up(effects: Effects, call: Invocation) -> Outcome:
    effects.send(call.argument(0), NOTHING, call.at)
    return Outcome()


CALLS = (
    (
        r"get|post(?:_form|form|async)?|put|patch|(?:new)?request|fetch|urlopen|urlretrieve|sendbeacon|axios|got",
        _request,
    ),
    (r"(?:down|up)load(?:string|data|file|values)|get(?:_response|stringasync)|https?connection|websocket", _request),
    (r"curl_init|file_get_contents|uri\.open", _request),
    (r"curl_setopt(?:_array)?", _set_option),
    (r"connect|create_?connection|tcpclient|tcpsocket\.(?:new|open)|dial|fsockopen|smtp(?:_ssl)?|inet\.new", _connect),
    (r"write|pipe|end|send(?:all|to|mail|_message)?|puts", _write),
    (r"gethostbyname|getaddrinfo|dns\.(?:lookup|resolve\w*)", _look_up),
)
