from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from console.api.base import TenantView
from console.api.scores import LevelCountsSerializer, LevelField, ScoreField
from console.filters.history import HistoryFilter
from jobs.models import Job
from policies.advisory_sources import advisory_age
from rollups.models import CompanyRisk
from rollups.queries import selectors
from rollups.queries.selectors import groups_worst_first
from rollups.trends.selectors import TrendDay, days_of


class FleetCountsSerializer(LevelCountsSerializer):
    total = serializers.IntegerField(source="laptop_count")
    incomplete = serializers.IntegerField(help_text="Laptops on which something was not read or not evaluated.")
    block_recommended = serializers.IntegerField(help_text="Laptops with a finding that recommends a block.")


class WorstLaptopSerializer(serializers.Serializer[CompanyRisk]):
    id = serializers.IntegerField(source="worst_laptop.pk")
    name = serializers.CharField(source="worst_laptop.name")
    score = ScoreField(source="worst_score")
    level = LevelField(source="worst_score")

    def to_representation(self, instance: CompanyRisk) -> Any:
        return super().to_representation(instance) if instance.worst_laptop else None


class CompanyRiskSerializer(serializers.Serializer[Any]):
    score = ScoreField()
    level = LevelField()
    worst_laptop = WorstLaptopSerializer(source="*", allow_null=True)
    weighted_mean = serializers.FloatField(allow_null=True, help_text="The score is ¼ × worst laptop + ¾ × this.")
    laptops = FleetCountsSerializer(source="*")


class ToolCountSerializer(serializers.Serializer[Any]):
    total = serializers.IntegerField(help_text="Tools that a laptop has.")
    governed = serializers.IntegerField(help_text="Those with a decision for the whole company.")
    risky = serializers.IntegerField(help_text="Those at Medium or above, or recommended for a block.")
    risky_governed = serializers.IntegerField()


class TrendMarksSerializer(serializers.Serializer[Any]):
    enrolments = serializers.IntegerField()
    retirements = serializers.IntegerField(help_text="Laptops that were retired, or deleted while in service.")
    policy_edits = serializers.IntegerField(help_text="Policies created, changed or deleted.")
    exceptions = serializers.IntegerField(help_text="Exceptions made, withdrawn or expired.")
    rule_changes = serializers.IntegerField(help_text="Upgrades that changed how scores are worked out.")


class DayCountsSerializer(serializers.Serializer[Any]):
    day = serializers.DateField(source="date")
    tools = ToolCountSerializer(allow_null=True, help_text="Null until that day's tools are counted.")
    marks = TrendMarksSerializer(source="annotations")


class DailyRiskSerializer(CompanyRiskSerializer, DayCountsSerializer):
    def to_representation(self, instance: TrendDay) -> dict[str, Any]:
        return {**CompanyRiskSerializer(instance.risk).data, **DayCountsSerializer(instance).data}


class FreshnessSerializer(serializers.Serializer[Any]):
    silent_laptops = serializers.IntegerField(help_text="Not heard from for a week. They still count.")
    computed_at = serializers.DateTimeField(source="backlog.computed_at", help_text="All before then is reflected.")
    pending = serializers.IntegerField(source="backlog.pending", help_text="0 only when everything is reflected.")
    failed = serializers.IntegerField(source="backlog.failed", help_text="Pending work that was set aside.")


class AdvisorySourceSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(help_text="The end of its address, such as `npm/all.zip`.")
    refreshed_at = serializers.DateTimeField(allow_null=True, help_text="When it was last stored or found unchanged.")
    newest_record_at = serializers.DateTimeField(allow_null=True)
    error = serializers.CharField(allow_blank=True, help_text="What the last attempt could not do.")
    overdue = serializers.BooleanField(source="is_overdue", help_text="Two refreshes have been missed.")


class AdvisoryAgeSerializer(serializers.Serializer[Any]):
    built_in_at = serializers.DateTimeField(help_text="The date of this release's own advisories.")
    imported_at = serializers.DateTimeField(allow_null=True, help_text="The last `fleetlens advisory import`.")
    newest_record_at = serializers.DateTimeField(allow_null=True, help_text="Among those imported or fetched.")
    sources = AdvisorySourceSerializer(many=True, help_text="Empty unless the operator has named an address.")


class CurrentRiskSerializer(CompanyRiskSerializer, FreshnessSerializer):
    advisories = AdvisoryAgeSerializer(help_text="How old the advisories behind the scores are.")

    def to_representation(self, instance: Any) -> dict[str, Any]:
        advisories = {"advisories": AdvisoryAgeSerializer(advisory_age()).data}
        return {**CompanyRiskSerializer(instance.risk).data, **FreshnessSerializer(instance).data, **advisories}


class GroupRiskSerializer(serializers.Serializer[Any]):
    group = serializers.IntegerField(source="group.pk", allow_null=True, help_text="Null for laptops in no group.")
    name = serializers.CharField(source="group.name", allow_null=True)
    score = ScoreField(source="risk.score")
    level = LevelField(source="risk.score")
    worst_score = ScoreField(source="risk.worst_score")
    laptops = FleetCountsSerializer(source="risk")


class RiskView(TenantView):
    @extend_schema(responses=CurrentRiskSerializer)
    def get(self, request: Request) -> Response:
        """The company's risk now."""
        return Response(CurrentRiskSerializer(selectors.company_status(Job.objects.backlog())).data)


class RiskHistoryView(TenantView, generics.ListAPIView[CompanyRisk]):
    """The company's risk at the end of each day, in UTC, newest first."""

    queryset = CompanyRisk.objects.none()
    serializer_class = DailyRiskSerializer
    filterset_class = HistoryFilter

    def get_queryset(self) -> QuerySet[CompanyRisk]:
        return CompanyRisk.objects.history()

    def paginate_queryset(self, queryset: Any) -> Any:
        return days_of(list(super().paginate_queryset(queryset) or ()))


class GroupRiskList(TenantView, generics.ListAPIView[Any]):
    """Each group, scored as the company is. Those with a recommended block lead, then the worst."""

    queryset = CompanyRisk.objects.none()
    serializer_class = GroupRiskSerializer

    def get_queryset(self) -> Any:
        return groups_worst_first()
