"""Absolute addresses, for links that leave the browser."""

from django.conf import settings
from django.http import HttpRequest

from inventory.employee_links import employee_page_url
from inventory.models import Laptop


def server_url(request: HttpRequest) -> str:
    """Return `FLEETLENS_URL`, or else the address by which this request came, with no trailing slash."""
    return settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")


def employee_link(request: HttpRequest, laptop: Laptop) -> str:
    """Return the address of a laptop's own page, for its user."""
    return employee_page_url(laptop, server_url(request))
