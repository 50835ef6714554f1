"""Parsing an identity as a person types it, and spelling it as the scanner would: any other matches nothing."""

import re
from collections.abc import Callable
from typing import NoReturn
from urllib.parse import unquote

from django.core.exceptions import ValidationError

from governance.decisions import DecisionTarget
from inventory.digests import tool_digest
from inventory.models import Kind, Tool
from scanner.launch.packages import purl
from scanner.normalise.endpoints import Endpoint

EXAMPLES = {
    Kind.AGENT: "client:claude-code",
    Kind.MCP_SERVER: "pkg:npm/@example/mailer",
    Kind.SKILL: "skill:release-notes",
    Kind.AGENT_TOOL: "plugin:review@example",
    Kind.MEMORY_STORE: "memory:mem0/database",
    Kind.IDE_EXTENSION: "pkg:vscode-extension/publisher/name",
    Kind.BROWSER_EXTENSION: "pkg:chrome-extension/ID",
    Kind.MODEL: "ollama:library/llama3.2",
}
# How each kind's identities begin. The first two are offered to someone who typed a bare name.
_STARTS = {
    Kind.AGENT: ("client:",),
    Kind.MCP_SERVER: (
        *("pkg:npm/", "pkg:pypi/", "pkg:docker/", "pkg:jsr/", "pkg:golang/", "pkg:nuget/", "remote:", "git:", "url:"),
        *("local:", "python:", "program:", "container:", "ssh:", "inline:", "plugin:", "smithery:"),
        *("zed-extension:", "continue-hub:"),
    ),
    Kind.SKILL: ("skill:",),
    Kind.AGENT_TOOL: ("plugin:", "subagent:", "command:", "hook:"),
    Kind.MEMORY_STORE: ("memory:",),
    Kind.IDE_EXTENSION: ("pkg:vscode-extension/", "jetbrains-plugin:"),
    Kind.BROWSER_EXTENSION: ("pkg:chrome-extension/", "firefox-addon:"),
    Kind.MODEL: ("ollama:", "pkg:huggingface/", "file:"),
}
_BOUNDARIES = ("/", ":", "#", "@")
_FORGES = ("github.com/", "gitlab.com/", "bitbucket.org/")
_PACKAGE_VERSION = re.compile(r"(?<=[^/])(@|[=<>~!]=|[<>]).*|:[^/]*$")
_VERSION_IN_ADDRESS = re.compile(r"(?<=\w)@[^/]*$")


def parse_target(kind: str, typed: str, *, is_prefix: bool = False) -> DecisionTarget:
    """Parse a typed identity, or raise a ValidationError that shows the right form. A trailing `*` makes a prefix."""
    text = typed.strip()
    if text.endswith("*"):
        text, is_prefix = text.rstrip("*").rstrip(), True
    if not is_prefix and Tool.objects.filter(digest=tool_digest(kind, text)).exists():
        return DecisionTarget(kind, text)
    if not text.isprintable():
        _refuse("It holds a character that cannot be seen. Type it afresh.")
    if is_prefix and text.lower() == "pkg:":
        return DecisionTarget(kind, "pkg:", is_prefix)

    start, rest = _split(Kind(kind), text)
    if "*" in rest and start != "hook:":
        _refuse("A * can only stand at the end, where it makes a prefix.")
    if not (rest or is_prefix):
        _refuse(f"Add a name after {start}, or write {start}* for all of them.")
    # What follows # is spelt by whatever the first part starts.
    name, separator, selector = rest.partition("#")
    spell = _SPELLINGS.get(start, _package if start.startswith("pkg:") else _as_typed)
    return DecisionTarget(kind, spell(start, name, is_prefix and not separator) + separator + selector, is_prefix)


def prefix_warning(target: DecisionTarget) -> str | None:
    """Return a warning if a prefix ends inside a name, and so covers more than it seems to."""
    if not target.is_prefix or target.identity.endswith(_BOUNDARIES):
        return None
    shown = target.identity.replace("/%40", "/@", 1)
    return (
        f"This prefix ends inside a name, so it also covers {shown}-other, which may be anybody's. "
        f"For only what lies beneath it, write {shown}/*."
    )


def _split(kind: Kind, text: str) -> tuple[str, str]:
    scheme, colon, rest = text.partition(":")
    tidy = scheme.strip() + colon + rest.strip()
    for start in _STARTS[kind]:
        if tidy.lower().startswith(start):
            return start, tidy[len(start) :].strip()
    raise ValidationError({"identity": _right_form(kind, text)})


def _right_form(kind: Kind, text: str) -> str:
    if kind == Kind.MCP_SERVER and "://" in text:
        return f"Write a server's address as remote:{Endpoint.parse(text).address}."
    if text and ":" not in text:
        name = _PACKAGE_VERSION.sub("", text)
        forms = " or ".join(start + (name if start.startswith("pkg:") else text) for start in _STARTS[kind][:2])
        return f"An identity starts with its scheme: write {forms}."
    return f"For this kind, an identity looks like {EXAMPLES[kind]}, and starts with {', '.join(_STARTS[kind])}"


def _package(start: str, typed: str, is_open: bool) -> str:
    ecosystem, name = start.removeprefix("pkg:").rstrip("/"), unquote(typed)
    _refuse_version(start, name, _PACKAGE_VERSION)
    if " " in name:
        _refuse("A package's name holds no space.")
    if ecosystem not in ("npm", "jsr", "golang"):
        name = name.lower()
    if ecosystem == "pypi":
        name = re.sub(r"[-_.]+", "-", name)
    elif ecosystem == "docker":
        name = re.sub(r"^((index\.|registry-1\.)?docker\.io/)?(library/)?", "", name)
    elif ecosystem == "vscode-extension" and "/" not in name:
        name = name.replace(".", "/", 1)
    has_owner = name.startswith("@") or ecosystem in ("vscode-extension", "huggingface")
    if not is_open and (name.endswith("/") or (has_owner and "/" not in name)):
        owner = start + name.rstrip("/")
        _refuse(f"That names no single package. Write {owner}/NAME, or {owner}/* for all of them.")
    return purl(ecosystem, name)


def _address(start: str, typed: str, is_open: bool) -> str:
    address = Endpoint.parse(typed).address
    if start != "remote:":
        _refuse_version(start, address, _VERSION_IN_ADDRESS)
    if start == "git:":
        address = (address.lower() if address.startswith(_FORGES) else address).removesuffix(".git")
    if typed and not address:
        _refuse(f"Write the host, and then any path: {start}example.com/notes.")
    if is_open and typed.endswith(("/", ":", ".")) and not address.endswith(typed[-1]):
        address += typed[-1]
    return start + address


def _ollama(start: str, typed: str, is_open: bool) -> str:
    _refuse_version(start, typed, _PACKAGE_VERSION)
    return start + ("library/" if "/" not in typed and not is_open else "") + typed.lower()


def _lower_case(start: str, typed: str, is_open: bool) -> str:
    return start + typed.lower()


def _as_typed(start: str, typed: str, is_open: bool) -> str:
    return start + typed


_SPELLINGS: dict[str, Callable[[str, str, bool], str]] = {
    **dict.fromkeys(("remote:", "git:", "url:"), _address),
    **dict.fromkeys(("client:", "file:", "ssh:"), _lower_case),
    "ollama:": _ollama,
}


def _refuse_version(start: str, name: str, version: re.Pattern[str]) -> None:
    if version.search(name):
        _refuse(
            f"An identity holds no version: write {start}{version.sub('', name)}. An allow can name versions apart."
        )


def _refuse(message: str) -> NoReturn:
    raise ValidationError({"identity": message})
