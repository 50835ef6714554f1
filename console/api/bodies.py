"""Reading request bodies within limits."""

import json
from collections.abc import Mapping
from typing import IO, Any

from django.conf import settings
from rest_framework.exceptions import APIException, ParseError
from rest_framework.parsers import BaseParser
from rest_framework.request import Request

# A client that is still sending sees a broken connection in place of the answer, so some of the excess is read.
_MOST_BYTES_DISCARDED = 64 * 1024 * 1024


class Refusal(APIException):
    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message, code)
        self.status_code = status


def read_body(request: Request) -> bytes:
    if request.headers.get("Content-Encoding", "identity") != "identity":
        raise Refusal(415, "unsupported_encoding", "Send the body uncompressed.")
    if request.stream is None:
        if "Transfer-Encoding" in request.headers:
            raise Refusal(411, "length_required", "Send the body with a Content-Length, not in chunks.")
        return b""
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    body: bytes = request.stream.read(limit + 1)
    if len(body) > limit:
        for _ in range(_MOST_BYTES_DISCARDED // limit):
            request.stream.read(limit)
        raise Refusal(413, "too_large", f"The body is larger than the limit of {limit:,} bytes.")
    return body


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
