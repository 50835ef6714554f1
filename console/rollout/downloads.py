"""Serving the scanner and its checksum. Neither is secret, so neither needs a token."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from console.rollout.zipapp import FILE_NAME, checksum, zipapp


@require_safe
@never_cache
def download_scanner(request: HttpRequest) -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{FILE_NAME}"'}
    return HttpResponse(zipapp(), content_type="application/zip", headers=headers)


@require_safe
@never_cache
def download_checksum(request: HttpRequest) -> HttpResponse:
    """Serve the scanner's checksum, as `sha256sum --check` reads it."""
    return HttpResponse(f"{checksum()}  {FILE_NAME}\n", content_type="text/plain")
