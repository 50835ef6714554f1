"""How a request gets to the console: its address, any proxy, and which certificates are trusted."""

from __future__ import annotations

import base64
import re
import ssl
import urllib.request
from http.client import HTTPResponse
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from scanner.normalise.endpoints import is_loopback

_TIMEOUT_SECONDS = 60
# For a Python that knows of no authorities, as python.org's for macOS and a binary built on another Linux may not.
_SYSTEM_BUNDLES = ("/etc/ssl/cert.pem", "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt")


class InvalidSettingError(Exception):
    """An address, proxy or certificate file that cannot be used."""


class Proxy(NamedTuple):
    authority: str
    authorization: str


class Connection:
    """The way to one console. It follows no redirect, so that a token goes nowhere else."""

    def __init__(self, address: str, proxy: str = "", ca_file: str = "") -> None:
        self.address, on_laptop = _read_address(address)
        handlers: list[urllib.request.BaseHandler] = [_NoRedirects()]
        self._proxy = read_proxy(proxy) if proxy else None
        if self.address.startswith("https:"):
            handlers.append(urllib.request.HTTPSHandler(context=_trusting(ca_file)))
        else:
            self._proxy = None  # with no tunnel, it would see the token
        handlers.append(urllib.request.ProxyHandler({} if on_laptop or proxy else None))
        self._opener = urllib.request.build_opener(*handlers)

    def __str__(self) -> str:
        return f"{self.address} through the proxy {self._proxy.authority}" if self._proxy else self.address

    def open(self, path: str, headers: dict[str, str], body: bytes | None) -> HTTPResponse:
        request = urllib.request.Request(self.address + path, body, headers)
        if self._proxy:
            # Not through ProxyHandler, which lets the environment's no_proxy overrule it.
            request.set_proxy(self._proxy.authority, "http")
            if self._proxy.authorization:
                request.add_header("Proxy-Authorization", self._proxy.authorization)
        response: HTTPResponse = self._opener.open(request, timeout=_TIMEOUT_SECONDS)
        return response


def read_proxy(address: str) -> Proxy:
    """Parse a proxy's address. A refusal does not quote the address, which may hold a password."""
    try:
        url = urlsplit(address)
        host, port = url.hostname, url.port
    except ValueError:
        host = port = None
    # A bare /, ? or # in a password would make the start of the login pass for the host and port.
    if not (host and port and re.fullmatch(r"http://(?:(?![/?#])[!-~])+/?", address, re.IGNORECASE | re.ASCII)):
        raise InvalidSettingError(
            "A proxy's address looks like http://HOST:PORT or http://USER:PASSWORD@HOST:PORT. "
            "In a password, write /, ? and # as %2F, %3F and %23."
        )
    login = base64.b64encode(unquote(f"{url.username}:{url.password or ''}").encode()).decode()
    return Proxy(f"{_bracketed(host)}:{port}", f"Basic {login}" if url.username else "")


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def _trusting(ca_file: str) -> ssl.SSLContext:
    context = ssl.create_default_context()
    # Python 3.13 sets this, and would refuse many a company's authority that earlier versions accept.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    bundles = [] if context.get_ca_certs() else [path for path in _SYSTEM_BUNDLES if Path(path).is_file()]
    for path in filter(None, [*bundles[:1], ca_file]):
        try:
            context.load_verify_locations(path)
        except ssl.SSLError:
            raise InvalidSettingError(
                f"{path} holds no certificate in PEM form. Name another with --ca-file."
            ) from None
        except OSError as error:
            raise InvalidSettingError(f"Cannot read {path}: {error.strerror}. Name another with --ca-file.") from None
    return context


def _read_address(address: str) -> tuple[str, bool]:
    """Return the console's address in one spelling, and whether it is on this laptop."""
    try:
        url = urlsplit(address.strip())
        host, port = _bracketed(url.hostname or ""), url.port
    except ValueError:
        host = ""
    if not host or url.scheme not in ("http", "https") or url.username or url.query or url.fragment:
        raise InvalidSettingError("--server takes an address such as https://fleetlens.example.com.")
    # A name under .localhost is left to the resolver, which may send it anywhere.
    on_laptop = is_loopback(host) and not host.endswith(".localhost")
    if url.scheme == "http" and not on_laptop:
        raise InvalidSettingError(f"Plain http would expose the token on its way to {host}. Use https.")
    authority = host if port in (None, {"http": 80, "https": 443}[url.scheme]) else f"{host}:{port}"
    return f"{url.scheme}://{authority}{url.path.rstrip('/')}", on_laptop


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
