"""A form that is sent twice is acted on once, and both requests get the same answer.

Django masks the CSRF token anew for each page that it renders. So two requests with the same address, token and values
come from one copy of a form, while a deliberate repeat, from a page loaded again, has another token.

A new form is covered by itself, and tests/console/test_double_submission.py fails until its route is in that table. Put
a secret that is shown once in the answer to the POST: after a redirect, a second click can discard the one page that
shows it. A form that htmx posts must be swapped by its answer, so that its next use has a new token.
"""

import hashlib
import logging
import time
from collections.abc import Callable, Mapping

import msgspec
from django.conf import settings
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, UnreadablePostError
from django.utils.crypto import salted_hmac

from console.web.errors import still_working
from tenants.models import Submission
from tenants.sealing import seal, unseal

logger = logging.getLogger(__name__)

_SECONDS_TO_WAIT = 30
_SECONDS_BETWEEN_LOOKS = 0.05


class StoredResponse(msgspec.Struct):
    """The response to a form's first copy, kept for its second."""

    status: int
    headers: dict[str, str]
    cookies: list[str]
    content: bytes
    # The sender's cookies before and after it: a second click may come once the browser has taken the new ones.
    senders: list[list[str]]

    @classmethod
    def of(cls, request: HttpRequest, response: HttpResponse) -> "StoredResponse":
        after = request.COOKIES | {name: cookie.value for name, cookie in response.cookies.items()}
        cookies = [cookie.OutputString() for cookie in response.cookies.values()]
        senders = [_sender(request.COOKIES), _sender(after)]
        return cls(response.status_code, dict(response.headers), cookies, response.content, senders)

    def response(self) -> HttpResponse:
        response = HttpResponse(self.content, status=self.status, headers=self.headers)
        for cookie in self.cookies:
            response.cookies.load(cookie)
        return response


class DoubleSubmissionMiddleware:
    """Answers a repeated form with the stored response.

    It stands outside the middleware for sessions, CSRF and messages, whose cookies are part of that response.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if not _is_form(request):
            return self.get_response(request)
        key = _fingerprint(request)
        digest, browser = _digest(key), _digest(request.COOKIES[settings.CSRF_COOKIE_NAME])
        deadline = time.monotonic() + _SECONDS_TO_WAIT
        while True:
            submission, is_first = Submission.objects.claim(digest, browser)
            if is_first:
                return self._act(request, submission, key)
            if submission.sealed_answer:
                return self._repeat(
                    request, msgspec.json.decode(unseal(submission.sealed_answer, key), type=StoredResponse)
                )
            if time.monotonic() >= deadline:
                return still_working(request)
            time.sleep(_SECONDS_BETWEEN_LOOKS)

    def _act(self, request: HttpRequest, submission: Submission, key: str) -> HttpResponse:
        response = self.get_response(request)
        try:
            if response.status_code < 400 and not response.streaming:
                submission.finish(seal(msgspec.json.encode(StoredResponse.of(request, response)).decode(), key))
            else:
                submission.delete()  # what was refused or has failed may be tried again
        except DatabaseError:
            # The form has been acted on, and its answer may be the only sight of a new secret.
            logger.exception("A form's answer could not be kept for a second click.")
        return response

    def _repeat(self, request: HttpRequest, answer: StoredResponse) -> HttpResponse:
        # Only to the same browser. Otherwise a forged copy of someone's sign-in would plant their session in another.
        return answer.response() if _sender(request.COOKIES) in answer.senders else self.get_response(request)


def _is_form(request: HttpRequest) -> bool:
    """Say whether a request is a page's form. One that only shows an effect has the header `Preview`, and is not."""
    if request.method != "POST" or request.path.startswith("/api/") or "Preview" in request.headers:
        return False
    try:
        return settings.CSRF_COOKIE_NAME in request.COOKIES and bool(_csrf_token(request))
    except UnreadablePostError:
        return False  # the second click has cut off the first one's upload


def _csrf_token(request: HttpRequest) -> str:
    return request.POST.get("csrfmiddlewaretoken") or request.headers.get("X-CSRFToken", "")


def _fingerprint(request: HttpRequest) -> str:
    """Digest a form's values and files. Not its bytes: a browser draws a new boundary each time that it sends one."""
    files = []
    for name, uploads in request.FILES.lists():
        for upload in uploads:
            files.append((name, upload.name, [hashlib.sha256(chunk).hexdigest() for chunk in upload.chunks()]))
            upload.seek(0)
    # A preview that arrives between the two clicks changes `previewed`, but not what was asked for.
    values = [(name, each) for name, each in request.POST.lists() if name != "previewed"]
    sent = request.get_full_path(), _csrf_token(request), request.headers.get("HX-Request"), values, files
    return hashlib.sha256(ascii(sent).encode()).hexdigest()


def _digest(secret: str) -> str:
    return salted_hmac("console.double_submission", secret, algorithm="sha256").hexdigest()


def _sender(cookies: Mapping[str, str]) -> list[str]:
    return [cookies.get(name, "") for name in (settings.SESSION_COOKIE_NAME, settings.CSRF_COOKIE_NAME)]
