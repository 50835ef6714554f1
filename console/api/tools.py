from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import generics, serializers

from console.api.base import TenantView
from console.api.enforcement import TotalSerializer
from console.api.installations import ExplanationSerializer
from console.api.scores import LevelCountsSerializer, LevelField, ScoreField
from console.filters.tools import ToolFilter
from governance.enforcement import queries
from governance.models import Decision
from inventory.models import Tool
from inventory.origins import SHARED_KINDS
from policies.explanations import scores_if_fixed
from policies.suggestions import Step, Suggestion
from rollups.queries import selectors
from rollups.queries.dependencies import dependencies_of
from rollups.queries.review_queue import (
    dangerous_capabilities_of,
    reasons_of,
    suggestion_for,
    with_narrower_decisions,
    with_reasons,
)


class ToolField(serializers.PrimaryKeyRelatedField[Tool]):
    default_error_messages = {"does_not_exist": "This organisation has no tool with the id {pk_value}."}

    def __init__(self, **options: Any) -> None:
        super().__init__(queryset=Tool.objects, pk_field=serializers.IntegerField(), **options)


class FixSerializer(serializers.Serializer[Any]):
    policy = serializers.CharField()
    score = ScoreField()


class SuggestionSerializer(serializers.Serializer[Any]):
    step = serializers.ChoiceField([step.value for step in Step])
    reason = serializers.CharField()
    unenforced_in = serializers.ListField(
        child=serializers.CharField(), help_text="Its clients in which the suggested decision would do nothing."
    )

    def get_attribute(self, tool: Any) -> Suggestion | None:
        return suggestion_for(tool)


class ToolSerializer(serializers.ModelSerializer[Tool]):
    score = ScoreField()
    level = LevelField()
    laptop_count = serializers.IntegerField(help_text="Laptops that have it switched on.")
    incomplete_count = serializers.IntegerField(help_text="Laptops on which it was not wholly read or evaluated.")
    laptops_by_level = LevelCountsSerializer(source="risk", allow_null=True)
    recommends_block = serializers.BooleanField()
    suggested_decision = serializers.SerializerMethodField(
        help_text="`allow`, `warn`, `warn or block` or `block`. Null if `suggestion` includes no decision."
    )
    decision = serializers.ChoiceField(Decision.Action.values, allow_null=True)
    has_narrower_decisions = serializers.BooleanField(help_text="One is in force for a group or a laptop.")
    governed = serializers.SerializerMethodField()
    reasons = serializers.SerializerMethodField(
        help_text="Why it may need a decision: what a reopened allow has gained, or else the policies that it fails."
    )
    suggestion = SuggestionSerializer(allow_null=True, help_text="What to do about it, which need not be a decision.")
    dangerous_capabilities = serializers.SerializerMethodField(
        help_text="Those that a server has switched on, on any laptop. Null if unknown, and for other kinds."
    )
    origin = serializers.ChoiceField(
        SHARED_KINDS, source="origin.kind", allow_null=True, help_text="What it belongs to, if its identity says."
    )
    origin_id = serializers.IntegerField(allow_null=True)
    origin_name = serializers.CharField(source="origin.name", allow_null=True)

    class Meta:
        model = Tool
        fields = [
            *("id", "kind", "name", "identity", "first_seen_at", "score", "level", "laptop_count", "laptops_by_level"),
            *("incomplete_count", "recommends_block", "suggested_decision", "decision", "governed"),
            *("has_narrower_decisions", "reasons", "suggestion", "dangerous_capabilities"),
            *("origin", "origin_id", "origin_name"),
        ]

    def get_suggested_decision(self, tool: Any) -> str | None:
        suggestion = suggestion_for(tool)
        return suggestion.decision if suggestion else None

    def get_dangerous_capabilities(self, tool: Any) -> list[str] | None:
        found = dangerous_capabilities_of(tool)
        return None if found is None else list(map(str, found))

    def get_governed(self, tool: Any) -> bool:
        return tool.decision is not None

    def get_reasons(self, tool: Any) -> list[str]:
        return reasons_of(tool)


class DependencySerializer(serializers.Serializer[Any]):
    ecosystem = serializers.CharField()
    name = serializers.CharField()
    version = serializers.CharField()
    path = serializers.ListField(child=serializers.CharField(), help_text="Each `name@version` from the server to it.")


class ServerDependenciesSerializer(serializers.Serializer[Any]):
    status = serializers.CharField(help_text="`read`, `partial`, `no_copy` or `old_scanner`.")
    path = serializers.CharField(allow_blank=True, help_text="The copy or lock file that they were read from.")
    packages = DependencySerializer(many=True)


class ToolDetailSerializer(ToolSerializer):
    dependencies = serializers.SerializerMethodField(
        help_text="Of its worst installation. Null unless that is a server which runs on the laptop."
    )
    arithmetic = serializers.SerializerMethodField(help_text="Of its worst installation.")
    fixes = serializers.SerializerMethodField(help_text="Its score with each policy fixed on every laptop; best first.")
    enforcement = serializers.SerializerMethodField(help_text="Its laptops by state, for a block and for a warning.")

    class Meta(ToolSerializer.Meta):
        fields = [*ToolSerializer.Meta.fields, "arithmetic", "fixes", "enforcement", "dependencies"]

    @extend_schema_field(ServerDependenciesSerializer(allow_null=True))
    def get_dependencies(self, tool: Tool) -> Any:
        worst = selectors.worst_installation(tool.installations.select_related("configuration__dependency_set"), tool)
        found = worst and dependencies_of(worst)
        return found and ServerDependenciesSerializer(found).data

    @extend_schema_field(TotalSerializer(many=True))
    def get_enforcement(self, tool: Tool) -> Any:
        return TotalSerializer(queries.totals(tool), many=True).data

    @extend_schema_field(FixSerializer(many=True))
    def get_fixes(self, tool: Tool) -> Any:
        fixes = [{"policy": policy.key, "score": score} for policy, score in scores_if_fixed(tool).items()]
        return FixSerializer(fixes, many=True).data

    @extend_schema_field(ExplanationSerializer(allow_null=True))
    def get_arithmetic(self, tool: Tool) -> dict[str, Any] | None:
        worst = selectors.worst_installation(selectors.installations(), tool)
        return ExplanationSerializer(worst).data if worst and worst.enabled else None


class ToolListView(TenantView, generics.ListAPIView[Tool]):
    """The tools that at least one laptop has; worst first."""

    queryset = Tool.objects.none()
    serializer_class = ToolSerializer
    filterset_class = ToolFilter

    def get_queryset(self) -> QuerySet[Tool]:
        return with_reasons(with_narrower_decisions(selectors.installed_tools()))


class ToolDetail(TenantView, generics.RetrieveAPIView[Tool]):
    """One tool, with the arithmetic of its score."""

    serializer_class = ToolDetailSerializer

    def get_queryset(self) -> QuerySet[Tool]:
        return with_reasons(with_narrower_decisions(selectors.tools()))
