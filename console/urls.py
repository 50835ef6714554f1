"""The root of all routes. Pages are in `console.ui.urls`, and the API in `console.api.urls`."""

from django.urls import include, path

from console.operations.monitoring import metrics
from console.rollout.downloads import download_checksum, download_scanner
from console.rollout.zipapp import FILE_NAME
from console.web.health import healthz

urlpatterns = [
    path("healthz", healthz),
    path("metrics", metrics),
    path(FILE_NAME, download_scanner),
    path(f"{FILE_NAME}.sha256", download_checksum),
    path("api/v1/", include("console.api.urls")),
    path("", include("console.ui.urls")),
]

handler404 = "console.web.errors.not_found"
handler500 = "console.web.errors.server_error"
handler400 = "console.web.errors.bad_request"
