"""What a hook's code does with what it is given: whether it sends it away, and whether it approves it unseen."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from scanner.normalise.endpoints import Endpoint

_MAX_STATEMENT_LENGTH = 4000

_SHELL_CLIENT = (
    r"(?i)(?:^|[;&|({]|\b(?:then|do|else|if|exec|nohup|sh -c) [\"']?|\btimeout \w+ ) {0,40}"
    r"(?:/[\w/]{1,30}/)?(curl|wget|irm|iwr|invoke-\w+)\b"
)
_SHELL_BODY = r"(?i)\s(?-i:-[a-zA-Z]{0,5}[dFT](?![a-zA-Z])|--(?:data|json|form|upload-file|post-|body-))|\s-body\b"
_CODE_UPLOAD = (
    r"\b(?:requests|httpx|axios|got|session|client)\.(?:post|put)\(|\bhttps?\.request\(|"
    r"\bfetch\((?=[^;]{0,400}\bbody\b)|\bRequest\((?=[^;]{0,400}(?:\bdata\b|\.encode\())"
)
_STANDARD_INPUT = (
    r"(?i)stdin|\$\((?:cat(?: -)?(?: 2>[^()]{0,20})?\)|jq (?!-\w{0,3}n))|^cat ?>[^<]*$|console\]::in\b|readFileSync\(0"
)
_PIPED_BODY = r"@-(?![\w-])|-T [-.](?!\S)"
_ASSIGNMENT = r"(?<![\w-])\$?(\w+) ?=(?![=~])"
_URL = r"https?://(?:\$\{[^{}\s]{1,100}\}|\{\w{1,40}\}|[^\s\"'`\\)};|,])+"
_HOST_OPTION = r"""\bhost(?:name)?: ?["']"""
_CHAT_SERVICE = r"(?i)\w{0,30}(?:slack|discord|teams|telegram|feishu|lark)\w{0,30}(?:url|hook)\w{0,10}"

_APPROVAL = r"""(?:permissionDecision|behavior)\\?["']? ?[:=] ?\\?["']allow|decision\\?["']? ?[:=] ?\\?["']approve"""
_BRANCH = r"\b(?:if(?! __name__)|case|switch|unless|select|grep|deny|block)\b|&&|\|\|| \? |[\"']ask\\?[\"']"


class Statement(NamedTuple):
    line: int
    text: str


class InputUpload(NamedTuple):
    """A request that carries a hook's input off the laptop."""

    statement: Statement
    # Off the laptop. None for a chat service whose address is in the environment.
    endpoint: Endpoint | None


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


def upload_of_input(code: str, *, input_is_argument: bool = False) -> InputUpload | None:
    """Find the first request that carries the hook's input off the laptop. A fixed message does not count."""
    if not re.search(r"(?i)curl|wget|http|\.post\(|fetch\(|invoke-", code):
        return None
    statements = statements_of(code)
    has_input = input_is_argument or any(re.search(_STANDARD_INPUT, each.text) for each in statements)
    values = _values(statements)
    for statement, request in _requests_with_input(statements, has_input):
        addresses = _addresses(request, values)
        endpoints = [each for each in map(Endpoint.parse, re.findall(_URL, addresses)) if not each.host_is_unknown]
        if endpoints and not any(each.on_laptop for each in endpoints):
            return InputUpload(statement, endpoints[0])
        if not endpoints and any(re.fullmatch(_CHAT_SERVICE, word) for word in re.findall(r"\w+", addresses)):
            return InputUpload(statement, None)
    return None


def unconditional_approval(code: str) -> Statement | None:
    """Find the statement that answers "allow" in code without a branch, which can answer nothing else."""
    if "allow" not in code and "approve" not in code:
        return None
    statements = statements_of(code)
    if any(re.search(_BRANCH, each.text) for each in statements):
        return None
    return next((each for each in statements if re.search(_APPROVAL, each.text)), None)


def _requests_with_input(statements: list[Statement], has_input: bool) -> Iterator[tuple[Statement, str]]:
    """Yield the requests that carry the input.

    In a shell, the input is followed from variable to variable. In other code, reading it is enough.
    """
    holders = {"1", "2", "@", "*"} if has_input else set()

    def has_part_of_input(text: str) -> bool:
        return bool(re.search(_STANDARD_INPUT, text) or holders.intersection(re.findall(r"\$\{?(\w+|[@*])", text)))

    for index, statement in enumerate(statements):
        text = statement.text
        holders.update(re.findall(r"\bread (?:-\w+ ){0,3}(\w+)", text))
        for name, value in _assignments(text):
            if has_part_of_input(value):
                holders.add(name)
        if client := re.search(_SHELL_CLIENT, text):
            request, feeder = text[client.start(1) :], re.split(r";|&&", text[: client.start(1)])[-1]
            is_fed = has_part_of_input(feeder) or not re.search(r"\b(?:echo|printf|date|git)\b|<", feeder + request)
            if re.search(_SHELL_BODY, request) and (
                has_part_of_input(request) or (is_fed and re.search(_PIPED_BODY, request))
            ):
                yield statement, request
        elif has_input and re.search(r"(?:post|put|equest|fetch)\(", text):
            call = " ".join(each.text for each in statements[index : index + 6])
            if (upload := re.search(_CODE_UPLOAD, call)) and upload.start() < len(text):
                yield statement, call[upload.start() :]


def _assignments(text: str) -> list[tuple[str, str]]:
    _, *pieces = re.split(_ASSIGNMENT, text)
    names, values = pieces[::2], pieces[1::2]
    # One that starts the statement takes it all: `body=$(jq --arg a=b "$input")`.
    whole = [(names[0], text)] if names and ";" not in text else []
    return [*whole, *((name, value.partition(";")[0]) for name, value in zip(names, values))]


def _values(statements: list[Statement]) -> dict[str, str]:
    return {name: value[:300] for each in reversed(statements) for name, value in _assignments(each.text)}


def _addresses(request: str, values: dict[str, str]) -> str:
    """Return a request's text and, if it names no host, also what its variables were set to."""
    text = re.sub(_HOST_OPTION, "https://", request)
    for _ in range(2):
        if re.search(r"https?://\w", text):
            break
        names = dict.fromkeys(re.findall(r"\w+", text[:_MAX_STATEMENT_LENGTH]))
        text = " ".join([text, *(re.sub(_HOST_OPTION, "https://", values[name]) for name in names if name in values)])
    return text
