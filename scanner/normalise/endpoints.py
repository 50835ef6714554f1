"""Network addresses. `urllib.parse` refuses the references and redactions that configured URLs hold."""

from __future__ import annotations

import re
from dataclasses import dataclass

from scanner.redaction import redact_text
from scanner.redaction.urls import login_of

_DEFAULT = re.compile(r"\$\{\w+:-([^{}]*)\}")
_SCHEME = re.compile(r"([A-Za-z][\w+.-]*)://")
_ADDRESS = re.compile(r"(\[[^\]]*\]|(?:\$\{[^}]*\}|[^:/?#])*)(?::([^/?#]*))?([^?#]*)")
_DEFAULT_PORTS = {"http": "80", "ws": "80", "https": "443", "wss": "443"}
_LOOPBACK = re.compile(r"(.+\.)?localhost|127(\.\d{1,3}){3}|\[(::1|(0{1,4}:){7}0{0,3}1)\]")
_THIS_LAPTOP = re.compile(r"0\.0\.0\.0|\[::\]|(host|gateway)\.(docker|containers)\.internal")
_REFERENCE = re.compile(r"[$%{<]")


@dataclass(frozen=True)
class Endpoint:
    """A URL's scheme, host, port and path, redacted and in one spelling."""

    scheme: str
    host: str
    port: str
    path: str

    @classmethod
    def parse(cls, url: str) -> Endpoint:
        """Parse a URL, redacting it first so that no part can hold a credential."""
        url = with_defaults(url.strip())
        prefix = _SCHEME.match(url)
        scheme = prefix[1].lower() if prefix else ""
        address = redact_text("://" + url[prefix.end() if prefix else 0 :]).removeprefix("://")
        if login := login_of(address):
            address = address[len(login) + 1 :]
        parts = _ADDRESS.match(address)
        host, port, path = parts.groups("") if parts else ("", "", "")
        host = host if _REFERENCE.search(host) else host.lower().rstrip(".")
        return cls(scheme, host, "" if port == _DEFAULT_PORTS.get(scheme) else port, path.rstrip("/"))

    @property
    def host_is_unknown(self) -> bool:
        return bool(_REFERENCE.search(self.host))

    @property
    def on_laptop(self) -> bool:
        return is_loopback(self.host) or bool(_THIS_LAPTOP.fullmatch(self.host))

    @property
    def insecure(self) -> bool:
        """Whether traffic leaves the laptop unencrypted. A host that is only a variable may well be the laptop."""
        plain = self.scheme.rpartition("+")[2] in ("http", "ws")
        return plain and not self.on_laptop and not _REFERENCE.match(self.host)

    @property
    def address(self) -> str:
        host = "localhost" if self.host in ("127.0.0.1", "[::1]", "0.0.0.0") else self.host
        return f"{host}:{self.port}{self.path}" if self.port else host + self.path


def is_loopback(host: str) -> bool:
    return bool(_LOOPBACK.fullmatch(host))


def with_defaults(text: str) -> str:
    """Replace each `${NAME:-default}` with its default, as when the variable is not set."""
    return _DEFAULT.sub(r"\1", text)
