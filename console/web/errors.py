"""Errors that no view handled: the API's one shape under /api/, and a page anywhere else."""

import sys
from collections.abc import Iterable

from django.conf import settings
from django.core.exceptions import DisallowedHost, RequestDataTooBig, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from console.api.errors import error_body
from tenants.limits import DISK_FULL, is_disk_full


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig):
        return _error(request, 413, "too_large", f"A form may hold {settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes.")
    if isinstance(exception, TooManyFilesSent):
        return _error(request, 413, "too_large", "A page takes one file at a time.")
    message = "The request could not be understood."
    if isinstance(exception, DisallowedHost):
        message = "This server does not answer to that host name. Set FLEETLENS_URL to its public address."
    return _error(request, 400, "bad_request", message)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = f"The form was refused, so nothing was saved. {reason} Go back, reload the page and try again."
    return _error(request, 403, "csrf", message)


def still_working(request: HttpRequest) -> HttpResponse:
    """Answer a form's second copy while its first is still being acted on."""
    message = (
        "This form was sent twice, and the first is still being acted on. Reloading this page could act again."
        " Open the console in a minute to see the outcome."
    )
    return _error(request, 409, "still_working", message)


def method_not_allowed(request: HttpRequest, allowed: Iterable[str]) -> HttpResponse:
    message = f"This address takes no {request.method} request, so nothing was changed."
    response = _error(request, 405, "method_not_allowed", message)
    response["Allow"] = ", ".join(allowed)
    return response


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return _error(request, 404, "not_found", "There is no such route. Routes have no trailing slash.")
    return _error(request, 404, "not_found", "There is no such page, or it belongs to another organisation.")


def server_error(request: HttpRequest) -> HttpResponse:
    if is_disk_full(sys.exception()):
        return _error(request, 503, "disk_full", DISK_FULL)
    return _error(request, 500, "server_error", "The server failed. Its log has the cause.")


def _error(request: HttpRequest, status: int, code: str, message: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse(error_body(code, message), status=status)
    return HttpResponse(render_to_string("error.html", {"status": status, "message": message}), status=status)
