"""The routes under `exports/`: each list as CSV, and the blocks that only a device manager can set."""

from collections.abc import Callable
from typing import Any

from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework.request import Request

from console.api.base import DownloadView
from console.exports.csv_files import csv_response
from console.filters.fields import group_asked_for
from console.rollout.device_policies import PROFILE_TYPE, REGISTRY_TYPE, profile_response, registry_response

_GROUP = OpenApiParameter("group", int, description="A group's id. Without it, the company's blocks.")


def export_view(list_view: Any) -> Callable[..., HttpResponseBase]:
    """Return a list's own view, with its role and filters, answering in CSV."""

    class Export(DownloadView, list_view):  # type: ignore[misc]
        http_method_names = ["get", "head", "options"]
        pagination_class = None

        @extend_schema(filters=True, responses={(200, "text/csv"): str})
        def get(self, request: Request, **_: Any) -> StreamingHttpResponse:
            """The whole list of this name as a CSV file, with the list's own role, filters, order and fields."""
            return csv_response(self)

    view: Callable[..., HttpResponseBase] = Export.as_view()
    return view


class ProfileExport(DownloadView):
    @extend_schema(parameters=[_GROUP], responses={(200, PROFILE_TYPE): OpenApiResponse(bytes)})
    def get(self, request: Request) -> HttpResponse:
        """The blocked extensions of VS Code, Chromium browsers and Firefox, as a macOS configuration profile."""
        return profile_response(self.token.organisation, group_asked_for(request.query_params))


class RegistryExport(DownloadView):
    @extend_schema(parameters=[_GROUP], responses={(200, REGISTRY_TYPE): OpenApiResponse(bytes)})
    def get(self, request: Request) -> HttpResponse:
        """The blocked extensions of VS Code, Chromium browsers and Firefox, as a Windows .reg file."""
        return registry_response(group_asked_for(request.query_params))
