from django.urls import include, path

from console.health import healthz
from console.scanner_download import FILE_NAME, download_scanner

urlpatterns = [
    path("healthz", healthz),
    path(FILE_NAME, download_scanner),
    path("api/v1/", include("console.api.urls")),
    path("", include("console.ui.urls")),
]

handler404 = "console.error_pages.not_found"
handler500 = "console.error_pages.server_error"
handler400 = "console.error_pages.bad_request"
