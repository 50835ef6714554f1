"""The scanner's three calls to the console."""

from __future__ import annotations

import json
import re
import ssl
import urllib.request
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import urljoin, urlsplit

from scanner import __version__
from scanner.endpoints import is_loopback
from scanner.report import Report, to_json
from scanner.state import Decision

_TIMEOUT_SECONDS = 60
_MAX_ANSWER_BYTES = 16 * 1024 * 1024
_MAX_PAGES = 1000


class ConsoleError(Exception):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Console:
    def __init__(self, address: str) -> None:
        self.address, on_laptop = _checked(address)
        proxies = urllib.request.ProxyHandler({} if on_laptop else None)
        self._opener = urllib.request.build_opener(proxies, _NoRedirects)

    def enrol(self, enrolment_token: str, name: str) -> str:
        """Returns the laptop's own token."""
        token = self._call("/api/v1/enrol", enrolment_token, json.dumps({"name": name})).get("token")
        if not isinstance(token, str) or not token:
            raise self._unexpected()
        return token

    def send(self, token: str, report: Report) -> dict[str, int]:
        """Returns how many tools were added, changed and removed."""
        answer = self._call("/api/v1/reports", token, to_json(report))
        try:
            return {change: int(answer[change]) for change in ("added", "changed", "removed")}
        except (KeyError, TypeError, ValueError):
            raise self._unexpected() from None

    def decisions(self, token: str) -> tuple[Decision, ...]:
        first_page = path = "/api/v1/laptop/decisions"
        decisions: list[Decision] = []
        for _ in range(_MAX_PAGES):
            page = self._call(path, token)
            try:
                decisions += [
                    Decision(str(row["kind"]), str(row["identity"]), str(row["action"]), str(row["reason"] or ""))
                    for row in page["results"]
                ]
                if not page.get("next"):
                    return tuple(decisions)
                # Only its query is used: the token stays with this server, whatever address a proxy wrote there.
                path = f"{first_page}?{urlsplit(urljoin(self.address, page['next'])).query}"
            except (KeyError, TypeError, ValueError):
                break
        raise self._unexpected()

    def _call(self, path: str, token: str, body: str | None = None) -> dict[str, Any]:
        if not re.fullmatch(r"[!-~]+", token):
            raise ConsoleError("The token has spaces or odd characters in it. Copy it again.")
        headers = {
            "Authorization": f"Bearer {token}",
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": f"fleetlens-scan/{__version__}",
        }
        request = urllib.request.Request(self.address + path, body.encode() if body else None, headers)
        try:
            with self._opener.open(request, timeout=_TIMEOUT_SECONDS) as response:
                answer = _json_object(response.read(_MAX_ANSWER_BYTES))
        except HTTPError as error:
            raise ConsoleError(self._refusal(error), error.code) from None
        except (OSError, HTTPException, ValueError) as error:
            cause = error.reason if isinstance(error, URLError) else error
            if isinstance(cause, ssl.SSLCertVerificationError):
                raise ConsoleError(
                    f"The certificate of {self.address} is not trusted: {cause.verify_message.rstrip('.')}. "
                    "If your company issued it, set SSL_CERT_FILE to the file of its certificate authority."
                ) from None
            raise ConsoleError(f"Cannot reach {self.address}: {getattr(cause, 'strerror', None) or cause}.") from None
        if not answer:
            raise self._unexpected()
        return answer

    def _refusal(self, error: HTTPError) -> str:
        if 300 <= error.code < 400:
            target = error.headers.get("Location", "another address")
            return f"{self.address} redirects to {target}. Tokens never follow a redirect: give the final address."
        try:
            with error:
                message = _json_object(error.read(_MAX_ANSWER_BYTES))["error"]["message"]
        except (KeyError, TypeError, OSError, HTTPException):
            message = error.reason
        return f"{self.address} answered {error.code}: {str(message)[:500].rstrip('.')}."

    def _unexpected(self) -> ConsoleError:
        return ConsoleError(f"{self.address} did not answer as a Fleetlens console does. Check the address.")


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def _checked(address: str) -> tuple[str, bool]:
    """The address in one spelling, and whether it is on this laptop."""
    try:
        url = urlsplit(address.strip())
        host, port = url.hostname or "", url.port
    except ValueError:
        host = ""
    if not host or url.scheme not in ("http", "https") or url.username or url.query or url.fragment:
        raise ConsoleError("--server takes an address such as https://fleetlens.example.com.")
    host = f"[{host}]" if ":" in host else host
    # A name under .localhost is left to the resolver, which may send it anywhere.
    on_laptop = is_loopback(host) and not host.endswith(".localhost")
    if url.scheme == "http" and not on_laptop:
        raise ConsoleError(f"Plain http would expose the token on its way to {host}. Use https.")
    authority = host if port in (None, {"http": 80, "https": 443}[url.scheme]) else f"{host}:{port}"
    return f"{url.scheme}://{authority}{url.path.rstrip('/')}", on_laptop


def _json_object(content: bytes) -> dict[str, Any]:
    try:
        value = json.loads(content)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
