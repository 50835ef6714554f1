"""Log lines without secrets, as text or JSON. Every process writes through these two formatters."""

import logging
import re
from collections.abc import Iterable
from typing import Any

from celery.signals import setup_logging
from pythonjsonlogger.core import LogData
from pythonjsonlogger.json import JsonFormatter

from scanner.redaction import REDACTED, redact_text

# What the scanner's redaction cannot know: links that admit whoever holds them, and queries, which carry single
# sign-on's codes and what people searched for.
_LINK_KEY = re.compile(r"(?i)((?:/|%2F)(?:me|invitation)(?:/|%2F))[^\s/?'\"]+")
_QUERY = re.compile(r"(\?)[\w.%-]+=[^\s'\"]*")
_REQUEST_FIELDS = ("method", "path", "status", "duration_ms")

logging.captureWarnings(True)


def without_secrets(text: str, own_secrets: Iterable[str]) -> str:
    for secret in own_secrets:
        text = text.replace(secret, REDACTED)
    for pattern in (_LINK_KEY, _QUERY):
        text = pattern.sub(rf"\1{REDACTED}", text)
    return redact_text(text)


class RedactingTextFormatter(logging.Formatter):
    def __init__(self, own_secrets: Iterable[str]) -> None:
        super().__init__("{asctime} {levelname} {name}: {message}", style="{")
        self.own_secrets = list(own_secrets)

    def format(self, record: logging.LogRecord) -> str:
        return without_secrets(super().format(record), self.own_secrets)


class RedactingJsonFormatter(JsonFormatter):
    def __init__(self, own_secrets: Iterable[str]) -> None:
        names = {"levelname": "level", "name": "logger", "exc_info": "exception"}
        super().__init__(["levelname", "name", "process", "message"], rename_fields=names, timestamp="time")
        self.own_secrets = list(own_secrets)

    def process_log_record(self, log_data: LogData) -> LogData:
        # Listed fields only: libraries attach whole requests, and tasks' arguments, to their records.
        fields = ("time", "level", "logger", "process", "message", "exception", *_REQUEST_FIELDS)
        return {name: self._cleaned(log_data[name]) for name in fields if name in log_data}

    def _cleaned(self, value: object) -> object:
        return without_secrets(value, self.own_secrets) if isinstance(value, str) else value


@setup_logging.connect
def keep_our_handler(loglevel: int, **_: Any) -> None:
    """Keep Celery from installing log handlers of its own, as it does unless this signal has a receiver."""
    root = logging.getLogger()
    root.setLevel(min(root.level, loglevel))
