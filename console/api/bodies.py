"""Reads request bodies within limits."""

import json
import zlib
from collections.abc import Mapping
from typing import IO, Any

from django.conf import settings
from rest_framework.exceptions import APIException, ParseError
from rest_framework.parsers import BaseParser
from rest_framework.request import Request

from tenants.limits import TooLarge

_MOST_BYTES_DISCARDED = 64 * 1024 * 1024
_BYTES_PER_READ = 64 * 1024
_GZIP_FORMAT = zlib.MAX_WBITS | 16


class BodyRefused(APIException):
    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message, code)
        self.status_code = status


def read_body(request: Request, limit: int | None = None) -> bytes:
    """Return a request's body, inflated if it is gzip. Raise `TooLarge` if it is over the limit either way."""
    limit = limit or settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    encoding = request.headers.get("Content-Encoding", "identity").lower()
    if encoding not in ("identity", "gzip"):
        discard_body(request)
        raise BodyRefused(415, "unsupported_encoding", "Send the body uncompressed, or compressed with gzip.")
    if request.stream is None:
        if "Transfer-Encoding" in request.headers:
            message = f"Send the body with a Content-Length of up to {limit:,} bytes, not in chunks."
            raise BodyRefused(411, "length_required", message)
        return b""
    if _declared_length(request) > limit:
        discard_body(request)
        raise TooLarge(f"The body is larger than the limit of {limit:,} bytes.")
    body: bytes = request.stream.read()
    return _inflated(body, limit) if encoding == "gzip" else body


def discard_body(request: Request) -> None:
    """Read a refused body, up to some size: a client that is still sending would see only a broken connection."""
    if request.stream is not None and _declared_length(request) <= _MOST_BYTES_DISCARDED:
        while request.stream.read(_BYTES_PER_READ):
            pass


def _declared_length(request: Request) -> int:
    """Return the length of a request that has a stream. Django reads no further, whatever is sent."""
    return int(request.META["CONTENT_LENGTH"])


def _inflated(body: bytes, limit: int) -> bytes:
    inflater = zlib.decompressobj(_GZIP_FORMAT)
    try:
        inflated = inflater.decompress(body, max_length=limit + 1)
    except zlib.error:
        raise ParseError("The body is not gzip, as its Content-Encoding says.") from None
    if len(inflated) > limit:
        raise TooLarge(f"Decompressed, the body is larger than the limit of {limit:,} bytes.")
    if not inflater.eof or inflater.unused_data:
        raise ParseError("The body is not one whole gzip stream.")
    return inflated


class BoundedJSONParser(BaseParser):
    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        try:
            return json.loads(read_body((parser_context or {})["request"]))
        except RecursionError:
            raise ParseError("The body is nested too deeply.") from None
        except ValueError as error:
            raise ParseError(f"The body is not JSON: {error}.") from None
