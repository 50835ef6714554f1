"""The scanner's calls to the console, with retries that keep a whole fleet from trying again in step."""

from __future__ import annotations

import gzip
import json
import random
import re
import ssl
import time
from collections.abc import Callable
from dataclasses import asdict
from email.utils import mktime_tz, parsedate_tz
from functools import partial
from http import HTTPStatus
from http.client import HTTPException
from typing import Any, TypeVar
from urllib.error import HTTPError, URLError
from urllib.parse import urlencode

from scanner import __version__
from scanner.checkin.connection import Connection
from scanner.checkin.last_check_in import parse_decisions
from scanner.decisions import EnforcementReport, LaptopDecisions

#: Attempts at a request after a broken connection, or the status 408, 429, 500, 502, 503 or 504.
ATTEMPTS = 4
#: Longest wait before the first retry. It doubles with each further one.
FIRST_WAIT_SECONDS = 2
#: Longest `Retry-After` that is added to that wait.
MAX_RETRY_AFTER_SECONDS = 120

T = TypeVar("T")

_TEMPORARY_STATUSES = (408, 429, 500, 502, 503, 504)
_MAX_ANSWER_BYTES = 16 * 1024 * 1024
_DECISIONS_PATH = "/api/v1/laptop/decisions"


class TemporaryFailure(Exception):
    """A call to the console that may succeed if it is repeated."""

    def __init__(self, message: str, retry_after: str | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def _with_retries(call: Callable[[], T]) -> T:
    """Repeat a call while it fails temporarily, with growing waits, and raise the last failure."""
    for attempt in range(ATTEMPTS - 1):
        try:
            return call()
        except TemporaryFailure as failure:
            backoff = FIRST_WAIT_SECONDS * 2**attempt * random.uniform(0.5, 1)
            time.sleep(_seconds_asked(failure.retry_after or "") + backoff)
    return call()


def _seconds_asked(retry_after: str) -> float:
    """Return the wait that a Retry-After header asks for, as seconds or a date. Anything else asks for none."""
    try:
        date = parsedate_tz(retry_after)
        seconds = mktime_tz(date) - time.time() if date else int(retry_after)
    except (ValueError, OverflowError, IndexError):
        return 0
    return min(max(seconds, 0), MAX_RETRY_AFTER_SECONDS)


class ConsoleError(Exception):
    """A call to the console that failed for good, with a message for the laptop's user."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class ConsoleApi:
    """The routes of the console's API that a laptop uses."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.address = connection.address

    def enrol(self, enrolment_token: str, name: str, key: str) -> str:
        """Enrol the laptop, and return its own token. By `key` the console knows a request that is repeated."""
        token = self._call("/api/v1/enrol", enrolment_token, json.dumps({"name": name, "key": key})).get("token")
        if not isinstance(token, str) or not token:
            raise self._unexpected()
        return token

    def settings(self, token: str) -> tuple[bool, tuple[str, ...], str]:
        """Return whether a report may hold excerpts, whose repositories it may name, and any key for fingerprints."""
        settings = self._call("/api/v1/laptop/settings", token)
        excerpts, owners = settings.get("excerpts"), settings.get("repository_owners", [])
        if not (isinstance(excerpts, bool) and isinstance(owners, list) and all(isinstance(x, str) for x in owners)):
            raise self._unexpected()
        if not isinstance(key := settings.get("fingerprint_key", ""), str):
            raise self._unexpected()
        return excerpts, tuple(owners), key

    def send(self, token: str, report_json: str) -> dict[str, int]:
        """Send a report, and return how many tools were added, changed and removed."""
        answer = self._request("/api/v1/reports", token, report_json, compress=True) or {}
        try:
            return {change: int(answer[change]) for change in ("added", "changed", "removed")}
        except (KeyError, TypeError, ValueError):
            raise self._unexpected() from None

    def decisions(self, token: str, *, retry: bool = True) -> LaptopDecisions:
        return self._parsed_decisions(self._request(_DECISIONS_PATH, token, retry=retry))

    def decisions_since(self, token: str, revision: str) -> LaptopDecisions | None:
        """Fetch the decisions, or None if they are still at `revision`.

        It tries once: the next poll is the next attempt.
        """
        answer = self._request(f"{_DECISIONS_PATH}?{urlencode({'since': revision})}", token, retry=False)
        return None if answer is None else self._parsed_decisions(answer)

    def send_enforcement_report(self, token: str, enforcement: EnforcementReport) -> None:
        if "stored" not in self._call("/api/v1/laptop/enforcement", token, json.dumps(asdict(enforcement))):
            raise self._unexpected()

    def _parsed_decisions(self, answer: object) -> LaptopDecisions:
        try:
            return parse_decisions(answer)
        except ValueError:
            raise self._unexpected() from None

    def _call(self, path: str, token: str, body: str | None = None) -> dict[str, Any]:
        if answer := self._request(path, token, body):
            return answer
        raise self._unexpected()

    def _request(
        self, path: str, token: str, body: str | None = None, *, retry: bool = True, compress: bool = False
    ) -> dict[str, Any] | None:
        """Make a request and parse the answer: None for "no content", and {} for what is not a JSON object."""
        if not re.fullmatch(r"[!-~]+", token):
            raise ConsoleError("The token has spaces or odd characters in it. Copy it again.")
        headers = {
            "Authorization": f"Bearer {token}",
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": f"fleetlens-scan/{__version__}",
        }
        content = body.encode() if body else None
        if content and compress:
            headers["Content-Encoding"], content = "gzip", gzip.compress(content, mtime=0)
        attempt = partial(self._attempt, path, headers, content)
        try:
            return _with_retries(attempt) if retry else attempt()
        except TemporaryFailure as failure:
            raise ConsoleError(f"{failure} Gave up after {ATTEMPTS} attempts." if retry else str(failure)) from None

    def _attempt(self, path: str, headers: dict[str, str], body: bytes | None) -> dict[str, Any] | None:
        try:
            with self._connection.open(path, headers, body) as response:
                content = response.read(_MAX_ANSWER_BYTES)
                if response.length and len(content) < _MAX_ANSWER_BYTES:
                    raise TemporaryFailure(f"The answer of {self.address} broke off.")
                return None if response.status == HTTPStatus.NO_CONTENT else _json_object(content)
        except HTTPError as error:
            if error.code in _TEMPORARY_STATUSES:
                raise TemporaryFailure(self._refusal(error), error.headers.get("Retry-After")) from None
            raise ConsoleError(self._refusal(error), error.code) from None
        except (OSError, HTTPException, ValueError) as error:
            raise self._unreachable(error.reason if isinstance(error, URLError) else error) from None

    def _unreachable(self, cause: object) -> Exception:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return ConsoleError(
                f"The certificate of {self.address} is not trusted: {cause.verify_message.rstrip('.')}. "
                "If your company issued it, name the file of its certificate authority with --ca-file."
            )
        message = f"Cannot reach {self._connection}: {getattr(cause, 'strerror', None) or cause}."
        # Repeating a login that the proxy refused could lock its account.
        is_final = isinstance(cause, ValueError) or re.search(r"Tunnel connection failed: 40[137]", message)
        return ConsoleError(message) if is_final else TemporaryFailure(message)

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


def _json_object(content: bytes) -> dict[str, Any]:
    try:
        value = json.loads(content)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
