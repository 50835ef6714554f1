"""How often a token or an employee's link may call, and how much of an uploaded file is kept."""

import math
import threading
import time
from collections import Counter
from typing import Any, NamedTuple

from django.conf import settings
from django.core.files.uploadhandler import TemporaryFileUploadHandler

from roster import spreadsheet
from tenants.limits import TooMany
from tenants.models import Token

_SECONDS_PER_WINDOW = 60


class Rate(NamedTuple):
    caller: str
    per_minute: int


#: Requests to each web process, multiplied by `FLEETLENS_RATE_FACTOR`.
TOKEN_RATES: dict[str, Rate] = {
    Token.Kind.LAPTOP: Rate("A laptop", 120),
    Token.Kind.ENROL: Rate("An enrolment token", 10_000),
    Token.Kind.API: Rate("An API token", 3_000),
}
#: Requests to each web process for one employee's page, multiplied likewise.
EMPLOYEE_RATE = Rate("A laptop's page", 120)


class RateLimiter:
    """Counts each caller's requests in the current minute. Each process has its own, so it costs no query.

    It starts afresh each minute, so it holds no more callers than one process can serve in a minute.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._counts: Counter[tuple[Rate, int]] = Counter()
        self._window_ends = -math.inf

    def count(self, rate: Rate, caller_id: int) -> None:
        """Count a request, and raise `TooMany` if it is over the rate.

        Count only callers who are authenticated, or a stranger could use up their rate.
        """
        if settings.RATE_FACTOR is None:
            return
        now = time.monotonic()
        with self._lock:
            if now >= self._window_ends:
                self._counts, self._window_ends = Counter(), now + _SECONDS_PER_WINDOW
            self._counts[rate, caller_id] += 1
            count, wait = self._counts[rate, caller_id], math.ceil(self._window_ends - now)
        if count > (limit := rate.per_minute * settings.RATE_FACTOR):
            raise TooMany(f"{rate.caller} has a limit of {limit:,} requests a minute. Try again in {wait} s.", wait)


rate_limiter = RateLimiter()


class BoundedUpload(TemporaryFileUploadHandler):
    """Stores no more of an upload than any page takes, since Django stores it before a view has checked its sender.

    It keeps one byte more than the largest limit, so that each page refuses the file by its own.
    """

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        remaining = spreadsheet.MAX_BYTES + 1 - start
        if remaining > 0:
            super().receive_data_chunk(raw_data[:remaining], start)

    def file_complete(self, file_size: int) -> Any:
        return super().file_complete(min(file_size, spreadsheet.MAX_BYTES + 1))
