from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import generics, serializers

from console.api.base import TenantView
from console.api.guardrail_offers import OFFERS_HELP, GuardrailOfferSerializer
from console.api.installations import EvidenceSerializer
from console.api.scores import LevelField
from console.filters.causes import CauseFilter
from inventory.models import OriginKind
from rollups.models import Cause
from rollups.queries.causes import example_findings
from rollups.queries.guardrails import offers_for_cause


class CauseSerializer(serializers.ModelSerializer[Cause]):
    policy = serializers.CharField(source="policy.key", help_text="The worst that it makes fail.")
    title = serializers.CharField(source="policy.title")
    score = serializers.FloatField(help_text="That policy's. At 4 or less, the cause is a remark.")
    level = LevelField(allow_null=False)
    origin = serializers.ChoiceField(OriginKind.choices, source="origin_kind")
    origin_name = serializers.CharField(
        source="origin_label", help_text="The repository or pack, the laptop of an own file, or a default's client."
    )
    origin_id = serializers.IntegerField(allow_null=True, help_text="Of a repository or pack.")
    path = serializers.CharField(
        allow_blank=True, help_text="Within its repository or pack, else from `~`. Empty if no file makes the setting."
    )
    laptop = serializers.IntegerField(source="laptop_id", allow_null=True, help_text="The one that has an own file.")
    user = serializers.CharField(allow_blank=True, help_text="Whose home `~` is.")
    score_reduction = serializers.FloatField(
        allow_null=True, help_text="How far the company score falls without its findings. Null until worked out."
    )

    class Meta:
        model = Cause
        fields = [
            *("id", "policy", "title", "group", "score", "level", "recommends_block"),
            *("origin", "origin_name", "origin_id", "path", "laptop", "user"),
            *("laptop_count", "tool_count", "score_reduction", "first_seen_at"),
        ]


class CauseFindingSerializer(serializers.Serializer[Any]):
    policy = serializers.CharField(source="policy.key")
    laptop = serializers.IntegerField(source="installation.laptop_id")
    tool = serializers.IntegerField(source="installation.tool_id")
    name = serializers.CharField(source="installation.name")
    evidence = EvidenceSerializer(many=True)


class CauseDetailSerializer(CauseSerializer):
    findings = serializers.SerializerMethodField(help_text="On one of the laptops where it is worst.")
    guardrails = serializers.SerializerMethodField(help_text=OFFERS_HELP)

    class Meta(CauseSerializer.Meta):
        fields = [*CauseSerializer.Meta.fields, "findings", "guardrails"]

    @extend_schema_field(CauseFindingSerializer(many=True))
    def get_findings(self, cause: Cause) -> Any:
        return CauseFindingSerializer(example_findings(cause), many=True).data

    @extend_schema_field(GuardrailOfferSerializer(many=True))
    def get_guardrails(self, cause: Cause) -> Any:
        return GuardrailOfferSerializer(offers_for_cause(cause), many=True).data


class CauseView(TenantView, generics.GenericAPIView[Cause]):
    queryset = Cause.objects.none()

    def get_queryset(self) -> QuerySet[Cause]:
        return Cause.objects.worst_first()


class CauseList(CauseView, generics.ListAPIView[Cause]):
    """What one edit each would fix: recommended blocks first, then by severity, then by what the company gains."""

    serializer_class = CauseSerializer
    filterset_class = CauseFilter


class CauseDetail(CauseView, generics.RetrieveAPIView[Cause]):
    """One cause with its evidence, until it is fixed everywhere. `/laptops?cause=` lists who has it."""

    serializer_class = CauseDetailSerializer
