from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import generics, serializers

from console.api.base import TenantView
from console.filters.governance import StatusFilter
from governance.enforcement import queries
from governance.models import Decision, EnforcementCount, EnforcementResult
from inventory.models import Laptop, Tool


class ClientStatusSerializer(serializers.Serializer[Any]):
    client = serializers.CharField(allow_blank=True)
    state = serializers.ChoiceField(EnforcementResult.State.values)
    detail = serializers.CharField(help_text="How it is enforced, or why it is not.")


class LaptopStatusSerializer(serializers.Serializer[Any]):
    laptop = serializers.IntegerField(source="pk")
    name = serializers.CharField()
    last_seen_at = serializers.DateTimeField()
    decision = serializers.IntegerField(source="decision_id", allow_null=True, help_text="Null for a default.")
    action = serializers.ChoiceField(Decision.Action.values)
    state = serializers.ChoiceField(EnforcementResult.State.values, help_text="That of its worst client.")
    clients = ClientStatusSerializer(many=True)


class TotalSerializer(serializers.Serializer[Any]):
    action = serializers.ChoiceField(Decision.Action.values)
    laptop_count = serializers.IntegerField(help_text="Laptops on which it holds, and that still have the tool.")
    by_state = serializers.DictField(child=serializers.IntegerField())


class StillRunningSerializer(serializers.Serializer[Any]):
    tool = serializers.IntegerField()
    name = serializers.CharField(source="tool__name")
    identity = serializers.CharField(source="tool__identity")
    laptop_count = serializers.IntegerField()


class StatusList(TenantView, generics.ListAPIView[Laptop]):
    """The laptops on which a tool is warned about or blocked, with its status in each client; worst first."""

    queryset = Laptop.objects.none()
    serializer_class = LaptopStatusSerializer
    filterset_class = StatusFilter

    def get_queryset(self) -> QuerySet[Laptop]:
        self.tool = get_object_or_404(Tool, pk=self.kwargs["pk"])
        return queries.restricted_laptops(self.tool)

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        return queries.with_client_statuses(self.tool, super().paginate_queryset(queryset) or [])


class StillRunningList(TenantView, generics.ListAPIView[Any]):
    """Blocked tools that are switched on where the block is not verified."""

    serializer_class = StillRunningSerializer
    filter_backends = ()

    def get_queryset(self) -> QuerySet[Any]:
        return EnforcementCount.objects.still_running()
