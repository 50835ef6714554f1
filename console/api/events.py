from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from alerts import feed
from console.api.base import TenantView
from tenants.models import Event, Role


class FeedQuerySerializer(serializers.Serializer[Any]):
    after = serializers.IntegerField(
        min_value=0, required=False, help_text="The last answer's `cursor`. Without it, from the oldest event kept."
    )
    page_size = serializers.IntegerField(min_value=1, max_value=500, default=100)


class EventSerializer(serializers.ModelSerializer[Event]):
    position = serializers.IntegerField(help_text="Rises by one with each event, and is never given twice.")
    details = serializers.DictField()

    class Meta:
        model = Event
        fields = ["position", "at", "kind", "actor", "subject", "details"]


class FeedPageSerializer(serializers.Serializer[Any]):
    results = EventSerializer(many=True, source="events")
    next = serializers.URLField(allow_null=True, help_text="Null when there is no more for now.")
    cursor = serializers.IntegerField(help_text="Keep it, and send it as `after` next time.")
    missed = serializers.IntegerField(help_text="How many events between `after` and `cursor` are no longer kept.")


class EventFeed(TenantView):
    role_to_read = Role.ADMIN

    @extend_schema(parameters=[FeedQuerySerializer], responses=FeedPageSerializer)
    def get(self, request: Request) -> Response:
        """Everything that happened, oldest first, for a SIEM. For admins."""
        asked = FeedQuerySerializer(data=request.query_params)
        asked.is_valid(raise_exception=True)
        page = feed.read(asked.validated_data.get("after"), asked.validated_data["page_size"])
        following = replace_query_param(request.build_absolute_uri(), "after", page.cursor) if page.has_more else None
        return Response(FeedPageSerializer(vars(page) | {"next": following}).data)
