from typing import Any

from django.db.models import QuerySet
from rest_framework import generics, serializers

from console.api.base import TenantView
from console.api.scores import LevelField, ScoreField
from console.filters.tools import FeedFilter
from inventory.models import Tool
from rollups.queries import selectors
from rollups.queries.feed import LABELS, FeedEntry


class NamedToolSerializer(serializers.ModelSerializer[Tool]):
    score = ScoreField()
    level = LevelField()

    class Meta:
        model = Tool
        fields = ["id", "kind", "name", "identity", "score", "level"]


class FeedLineSerializer(serializers.Serializer[FeedEntry]):
    at = serializers.DateTimeField(help_text="When it last happened.")
    event = serializers.ChoiceField(list(LABELS), help_text="`feed.cut_short` marks where older ones are left out.")
    subject = serializers.CharField()
    tool = NamedToolSerializer(allow_null=True, help_text="As it is now.")
    laptop_count = serializers.IntegerField(allow_null=True)
    detail = serializers.CharField(allow_blank=True)
    recommends_block = serializers.BooleanField(source="tool.recommends_block", default=False)


class FeedList(TenantView, generics.ListAPIView[Any]):
    """What changed lately, newest first. One tool on many laptops is one line."""

    queryset = Tool.objects.none()
    serializer_class = FeedLineSerializer
    filterset_class = FeedFilter

    def get_queryset(self) -> QuerySet[Tool]:
        return selectors.tools()
