from django.conf import settings
from django.http import HttpRequest

from inventory.employee_links import employee_page_url
from inventory.models import Laptop


def server_url(request: HttpRequest) -> str:
    """For links that leave the browser. It has no trailing slash."""
    return settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")


def employee_link(request: HttpRequest, laptop: Laptop) -> str:
    """Without `FLEETLENS_URL`, at the address by which the laptop itself reaches this server."""
    return employee_page_url(laptop, server_url(request))
