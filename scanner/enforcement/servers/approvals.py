"""The entries by which someone can add an approved server that the laptop does not have yet."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from scanner.decisions import Approval
from scanner.enforcement.servers.public import public_address

# For each ecosystem: the usual ways to start a package, to ask for a version, and to ask for the newest.
_LAUNCHES = {
    "npm": (("npx -y", "npx"), ("@",), "@latest"),
    "pypi": (("uvx",), ("@", "=="), "@latest"),
    "docker": (("docker run -i --rm", "docker run --rm -i"), (":",), ":latest"),
}


def entries_for(approval: Approval, os: str) -> Iterator[dict[str, Any]]:
    scheme, _, place = approval.identity.partition(":")
    if scheme == "remote" and not approval.version:
        yield from ({"serverUrl": url} for url in _addresses(place, is_prefix=approval.is_prefix))
    elif scheme == "pkg" and not approval.is_prefix:
        yield from ({"serverCommand": words} for words in _commands(place, approval.version, os))


def _addresses(place: str, *, is_prefix: bool) -> Iterator[str]:
    """Yield an address with any query and, for a prefix, the paths beneath it: never a host that only starts alike."""
    host, _, path = place.partition("/")
    if not re.fullmatch(r"[a-z0-9][a-z0-9.-]*(:\d+)?", host):
        return
    is_local = host.partition(":")[0] == "localhost"
    loopback = (f"http://{host}", f"http://{host.replace('localhost', '127.0.0.1')}") if is_local else ()
    for url in (f"{origin}/{path}" for origin in (f"https://{host}", *loopback)):
        if public_address(url) == url and not re.search(r"[*?#]", url):
            yield from (url, f"{url}?*") if not place.endswith("/") else ()
            yield from (f"{url.rstrip('/')}/*",) if is_prefix else ()


def _commands(place: str, version: str, os: str) -> Iterator[list[str]]:
    ecosystem, _, name = unquote(place).partition("/")
    if ecosystem not in _LAUNCHES or not re.fullmatch(r"[@\w][\w@./:-]* [\w.+-]*", f"{name} {version}", re.ASCII):
        return
    runners, separators, newest = _LAUNCHES[ecosystem]
    packages = [name + separator + version for separator in separators] if version else [name, name + newest]
    shells = ("", "cmd /c") if (os, ecosystem) == ("windows", "npm") else ("",)
    yield from (f"{shell} {runner} {package}".split() for shell in shells for runner in runners for package in packages)
