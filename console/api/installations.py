from collections.abc import Iterable
from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import generics, serializers

from console.api.base import TenantView
from console.api.schema import FACTS_SCHEMA
from console.api.scores import ArithmeticSerializer, FindingSerializer, LevelField, ScoreField
from console.filters.tools import ChangeFilter, FleetInstallationFilter
from governance.models import Decision
from inventory.models import Change, Installation, OriginKind
from policies.explanations import explain, policies_in_force
from policies.models import Policy
from rollups.queries import selectors


class EvidenceSerializer(serializers.Serializer[Any]):
    path = serializers.CharField()
    line = serializers.IntegerField(allow_null=True)
    excerpt = serializers.CharField(allow_blank=True)


class AdvisorySerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    summary = serializers.CharField(allow_blank=True)
    fixed_in = serializers.ListField(child=serializers.CharField())
    path = serializers.ListField(
        child=serializers.CharField(),
        default=list,
        help_text="If it is on a dependency, each `name@version` from the server to that.",
    )


class EvidencedFindingSerializer(FindingSerializer):
    detail = serializers.CharField(source="finding.detail", allow_blank=True)
    advisories = AdvisorySerializer(source="finding.advisories", many=True)
    evidence = EvidenceSerializer(many=True)
    fix = serializers.CharField(source="policy.fix", allow_blank=True)
    score_if_fixed = ScoreField()


class ExceptedSerializer(serializers.Serializer[Any]):
    policy = serializers.CharField(source="policy.key")
    advisories = AdvisorySerializer(many=True)


class InconclusiveSerializer(serializers.Serializer[Any]):
    policy = serializers.CharField(source="policy.key")
    outcome = serializers.ChoiceField(["unknown", "error"])
    detail = serializers.CharField()


class ExplanationSerializer(ArithmeticSerializer):
    findings = EvidencedFindingSerializer(source="terms", many=True)
    inconclusive = InconclusiveSerializer(many=True, help_text="Policies that neither passed nor failed.")
    excepted = ExceptedSerializer(many=True, help_text="Findings that an exception leaves out of the score.")

    @cached_property
    def _policies(self) -> Iterable[Policy]:
        return policies_in_force()

    def to_representation(self, instance: Installation) -> dict[str, Any]:
        return super().to_representation(explain(instance, self._policies))


@extend_schema_field(FACTS_SCHEMA)
class FactsField(serializers.JSONField):
    pass


class InstallationSerializer(serializers.Serializer[Installation]):
    id = serializers.IntegerField()
    tool = serializers.IntegerField(source="tool_id")
    kind = serializers.CharField(source="tool.kind")
    laptop = serializers.IntegerField(source="laptop_id")
    configuration = serializers.IntegerField(source="configuration_id", help_text="The same wherever the facts are.")
    name = serializers.CharField()
    user = serializers.CharField()
    project = serializers.SerializerMethodField()
    path = serializers.CharField()
    line = serializers.IntegerField(allow_null=True)
    clients = serializers.ListField(child=serializers.CharField())
    enabled_in = serializers.ListField(child=serializers.CharField())
    enabled = serializers.BooleanField()
    stale = serializers.BooleanField(help_text="The last report could not confirm it.")
    evaluated = serializers.BooleanField(help_text="False until the policies have run on it.")
    first_seen_at = serializers.DateTimeField()
    facts = FactsField(source="configuration.facts")
    score = ScoreField()
    level = LevelField()
    decision = serializers.ChoiceField(Decision.Action.values, allow_null=True, help_text="What holds for it, here.")
    arithmetic = ExplanationSerializer(source="*")
    identity = serializers.CharField(source="tool.identity")
    laptop_name = serializers.CharField(source="laptop.name")
    origin = serializers.SerializerMethodField(help_text="Where its file comes from. Null if its scanner is too old.")
    origin_name = serializers.CharField(allow_blank=True, help_text="The repository, the pack or a default's client.")
    origin_id = serializers.IntegerField(allow_null=True, help_text="Only for a repository or a pack.")

    @extend_schema_field(serializers.ChoiceField(OriginKind.values, allow_null=True))
    def get_origin(self, installation: Installation) -> str | None:
        return installation.origin_kind or None

    def get_project(self, installation: Installation) -> str | None:
        return installation.project or None


class InstallationList(TenantView, generics.ListAPIView[Installation]):
    """Each place where a laptop has a tool, with its facts, findings and evidence.

    Those of one tool or laptop come worst first, and otherwise the newest.
    """

    queryset = Installation.objects.none()
    serializer_class = InstallationSerializer
    filterset_class = FleetInstallationFilter

    def get_queryset(self) -> QuerySet[Installation]:
        return selectors.installations()


class ChangeSerializer(serializers.ModelSerializer[Change]):
    class Meta:
        model = Change
        fields = ["id", "at", "action", "laptop", "tool", "name", "path", "changed_facts"]
        read_only_fields = fields


class ChangeList(TenantView, generics.ListAPIView[Change]):
    """What reports added, changed and removed; newest first."""

    queryset = Change.objects.none()
    serializer_class = ChangeSerializer
    filterset_class = ChangeFilter

    def get_queryset(self) -> QuerySet[Change]:
        return selectors.changes()
