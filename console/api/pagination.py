"""The API's pages: `results`, and the address of the `next`."""

from typing import Any

from rest_framework import serializers
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param


class PageQuerySerializer(serializers.Serializer[Any]):
    page = serializers.IntegerField(min_value=1, max_value=10**9, default=1)
    page_size = serializers.IntegerField(min_value=1, max_value=500, default=100)


class UncountedPagination(PageNumberPagination):
    """Pages by number, with no total: that costs a pass over the whole list. A list that has shrunk just ends early."""

    page_size_query_param = "page_size"

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        serializer = PageQuerySerializer(data=request.query_params)
        serializer.is_valid(raise_exception=True)
        page, size = serializer.validated_data["page"], serializer.validated_data["page_size"]
        rows = list(queryset[(page - 1) * size : page * size + 1])
        self.next = replace_query_param(request.build_absolute_uri(), "page", page + 1) if rows[size:] else None
        return rows[:size]

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"results": data, "next": self.next})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        properties = {"results": schema, "next": {"type": ["string", "null"], "format": "uri"}}
        return {"type": "object", "required": list(properties), "properties": properties}
