"""The view that serves the OpenAPI schema. It cannot be in `schema`, which drf-spectacular's views import."""

from typing import Any

from django.http import JsonResponse
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.request import Request


class SchemaView(SpectacularJSONAPIView):
    """One schema, whatever `version` or `lang` the address asks for."""

    @extend_schema(exclude=True)
    def get(self, request: Request, *args: Any, **kwargs: Any) -> JsonResponse:
        return JsonResponse(SchemaGenerator().get_schema(public=True))  # type: ignore[no-untyped-call]
