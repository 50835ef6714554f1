from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from rest_framework import generics, serializers

from console.api.base import TenantView
from console.filters.laptops import ExposureFilter, QueryField
from inventory.models import Laptop
from rollups.queries import selectors
from rollups.queries.exposure import ExposurePeriod, Query, exposure_of


class ExposurePeriodSerializer(serializers.Serializer[ExposurePeriod]):
    tool = serializers.IntegerField(source="tool.pk")
    labels = serializers.ListField(child=serializers.CharField(), help_text="What this laptop calls the tool.")
    package = serializers.CharField(source="use.package")
    version = serializers.CharField(source="use.version", allow_blank=True, help_text="If not pinned, the one cached.")
    pinned = serializers.BooleanField(source="use.pinned")
    first_seen_at = serializers.DateTimeField(allow_null=True, help_text="Null if older than the history.")
    ended_at = serializers.DateTimeField(allow_null=True)


class ExposureSerializer(serializers.Serializer[Any]):
    laptop = serializers.IntegerField(source="laptop.pk")
    name = serializers.CharField(source="laptop.name")
    owner_name = serializers.CharField(source="laptop.owner_name", allow_blank=True)
    owner_email = serializers.CharField(source="laptop.owner_email", allow_blank=True)
    users = serializers.ListField(source="laptop.users", child=serializers.CharField())
    group = serializers.IntegerField(source="laptop.group_id", allow_null=True)
    group_name = serializers.CharField(source="laptop.group.name", allow_null=True, default=None)
    state = serializers.ChoiceField(["has", "had"])
    switched_off = serializers.BooleanField(source="is_switched_off")
    versions = serializers.ListField(child=serializers.CharField(), help_text="Those that are known.")
    unpinned = serializers.BooleanField(source="is_unpinned", help_text="It may have run other versions too.")
    first_seen_at = serializers.DateTimeField(allow_null=True)
    ended_at = serializers.DateTimeField(allow_null=True, help_text="When it was seen gone, or the laptop retired.")
    credentials = serializers.ListField(child=serializers.CharField(), help_text="The names of those it was given.")
    last_seen_at = serializers.DateTimeField(source="laptop.last_seen_at", help_text="The laptop's last report.")
    retired_at = serializers.DateTimeField(source="laptop.retired_at", allow_null=True)
    periods = ExposurePeriodSerializer(many=True, help_text="For each tool and version.")
    labels = serializers.ListField(child=serializers.CharField(), help_text="What this laptop calls those tools.")

    @cached_property
    def query(self) -> Query:
        return QueryField().clean(self.context["request"].query_params["q"])

    def to_representation(self, instance: Laptop) -> dict[str, Any]:
        return super().to_representation(exposure_of(instance, self.query))


class ExposureList(TenantView, generics.ListAPIView[Laptop]):
    """The laptops that have a package, or a version that an advisory may apply to, then those that had it.

    Tools' own dependencies are not searched.
    `/search` counts the laptops that are silent or were not wholly read, and so may be missing here.
    """

    queryset = Laptop.objects.none()
    serializer_class = ExposureSerializer
    filterset_class = ExposureFilter

    def get_queryset(self) -> QuerySet[Laptop]:
        return selectors.laptops()
