from dataclasses import fields
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from console.api.base import TenantView
from console.api.groups import GroupField
from console.api.serializers import StrictSerializer
from console.api.tools import ToolField
from console.filters.governance import DecisionFilter
from governance.decisions import (
    MAX_TOOLS,
    DecisionTarget,
    DecisionTerms,
    chosen_tools,
    decide,
    decide_all,
    widen_to_paths,
    withdraw,
)
from governance.identities import parse_target
from governance.models import MAX_REASON_LENGTH, Decision
from governance.models.decisions import DecisionState
from governance.preview import preview
from inventory.models import Kind, Laptop, Origin
from knowledge.version_ranges import MAX_VERSIONS_LENGTH
from scanner.report import MAX_TEXT_LENGTH
from tenants.models import Role


class LaptopField(serializers.PrimaryKeyRelatedField[Laptop]):
    default_error_messages = {"does_not_exist": "This organisation has no laptop with the id {pk_value}."}

    def __init__(self, **options: Any) -> None:
        super().__init__(queryset=Laptop.objects, pk_field=serializers.IntegerField(), allow_null=True, **options)


class OriginField(serializers.PrimaryKeyRelatedField[Origin]):
    default_error_messages = {"does_not_exist": "This organisation has no repository or pack with the id {pk_value}."}

    def __init__(self, **options: Any) -> None:
        super().__init__(queryset=Origin.objects, pk_field=serializers.IntegerField(), **options)


class DecisionSerializer(serializers.ModelSerializer[Decision]):
    tool = serializers.IntegerField(
        source="tool_id",
        allow_null=True,
        help_text="Null for a prefix, a repository or a pack, and for a tool that no laptop has had.",
    )
    kind = serializers.ChoiceField(
        Kind.choices,
        source="listed_kind",
        read_only=True,
        help_text="`agent_tool` for a repository or a pack, although that covers its tools of every kind.",
    )
    origin_id = serializers.IntegerField(
        allow_null=True,
        help_text="The repository or pack whose tools it covers. `identity` is then `repo:NAME` or `pack:NAME`.",
    )
    origin_name = serializers.CharField(source="origin.name", allow_null=True, default=None)
    covers_paths = serializers.BooleanField(help_text="It also covers every path beneath its address.")
    versions = serializers.CharField(allow_blank=True, help_text="The version or range of an allow. Empty for all.")
    state = serializers.ChoiceField(DecisionState.values)
    tool_name = serializers.CharField(allow_null=True)
    group_name = serializers.CharField(source="group.name", allow_null=True, default=None)
    laptop_name = serializers.CharField(source="laptop.name", allow_null=True, default=None)

    class Meta:
        model = Decision
        fields = [
            *("id", "tool", "kind", "identity", "is_prefix", "group", "laptop", "action", "overrides", "reason"),
            *("author", "state", "created_at", "expires_at", "ended_at", "tool_name", "group_name", "laptop_name"),
            *("origin_id", "origin_name", "covers_paths", "versions"),
        ]
        read_only_fields = fields


class DecisionsMadeSerializer(serializers.Serializer[Any]):
    results = DecisionSerializer(many=True)


class TermsSerializer(StrictSerializer):
    """Validates to `targets` and `terms`."""

    action = serializers.ChoiceField(Decision.Action.values)
    reason = serializers.CharField(max_length=MAX_REASON_LENGTH)
    group = GroupField(default=None, help_text="With neither this nor `laptop`, it holds for the whole company.")
    laptop = LaptopField(default=None)
    overrides = serializers.BooleanField(default=False, help_text="A block that no narrower decision can lift.")
    expires_at = serializers.DateTimeField(default=None, allow_null=True)
    versions = serializers.CharField(
        max_length=MAX_VERSIONS_LENGTH,
        default="",
        allow_blank=True,
        help_text="For an allow: a version, or a range like `1.x`, `^1.2.0`, `~=1.2` or `>=1.2 <2`. Empty for all.",
    )
    covers_paths = serializers.BooleanField(
        default=False,
        help_text="For a remote server: also every path beneath its address. Among `tools`, the remote ones take it.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        terms = DecisionTerms(**{term.name: attrs.pop(term.name) for term in fields(DecisionTerms)})
        covers_paths, targets = attrs.pop("covers_paths"), self.targets(attrs)
        return {"targets": widen_to_paths(targets) if covers_paths else targets, "terms": terms}

    def targets(self, named: dict[str, Any]) -> list[DecisionTarget]:
        if named.keys() == {"tool"}:
            return [DecisionTarget.of(named["tool"])]
        if named.keys() == {"tools"}:
            return [DecisionTarget.of(tool) for tool in chosen_tools(named["tools"])]
        if named.keys() == {"origin_id"}:
            return [DecisionTarget.all_of(named["origin_id"])]
        if named.keys() - {"is_prefix"} == {"kind", "identity"}:
            return [parse_target(named["kind"], named["identity"], is_prefix=named.get("is_prefix", False))]
        raise serializers.ValidationError({"tool": "Give either this, or `origin_id`, or `kind` and `identity`."})


class NewDecisionSerializer(TermsSerializer):
    tool = ToolField(required=False, help_text="Or else `origin_id`, or `kind` and `identity`.")
    origin_id = OriginField(required=False, help_text="A repository or pack: all its own tools, and any that it gains.")
    kind = serializers.ChoiceField(Kind.values, required=False)
    identity = serializers.CharField(
        max_length=MAX_TEXT_LENGTH, required=False, help_text="No laptop need have it. A trailing `*` makes a prefix."
    )
    is_prefix = serializers.BooleanField(required=False)


class BulkDecisionSerializer(TermsSerializer):
    tools = serializers.ListField(child=serializers.IntegerField(), max_length=MAX_TOOLS)


class DraftDecisionSerializer(NewDecisionSerializer):
    reason = serializers.CharField(max_length=MAX_REASON_LENGTH, default="", allow_blank=True)
    tools = serializers.ListField(child=serializers.IntegerField(), max_length=MAX_TOOLS, required=False)


class TargetSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField()
    identity = serializers.CharField(help_text="As it would be stored.")
    is_prefix = serializers.BooleanField()
    covers_paths = serializers.BooleanField()
    origin_id = serializers.IntegerField(allow_null=True)


class ObstacleSerializer(serializers.Serializer[Any]):
    client = serializers.CharField(allow_blank=True)
    reason = serializers.CharField()
    laptop_count = serializers.IntegerField()


class DecisionPreviewSerializer(serializers.Serializer[Any]):
    targets = TargetSerializer(many=True)
    tool_count = serializers.IntegerField(help_text="Tools that it names, of those that a laptop has ever had.")
    laptop_count = serializers.IntegerField(help_text="Laptops that have one on or blocked, and where it would win.")
    enforceable_count = serializers.IntegerField(help_text="Those of them where it can be enforced in every client.")
    obstacles = ObstacleSerializer(many=True, help_text="Why not on the rest. A laptop may have several.")
    narrower_count = serializers.IntegerField(help_text="Laptops in its scope that keep a narrower decision.")
    overridden_count = serializers.IntegerField(help_text="Laptops in its scope that keep an overriding block.")
    switched_off_count = serializers.IntegerField(help_text="Laptops in its scope that have it only switched off.")
    replaces = serializers.SerializerMethodField(help_text="The ids of the decisions that it would end.")
    warnings = serializers.ListField(child=serializers.CharField())

    def get_replaces(self, found: Any) -> list[int]:
        return [decision.pk for decision in found.replaces]


class DecisionView(TenantView, generics.GenericAPIView[Decision]):
    queryset = Decision.objects.none()
    serializer_class = DecisionSerializer
    role_to_write = Role.ANALYST

    def get_queryset(self) -> QuerySet[Decision]:
        return Decision.objects.history()

    def targets_and_terms(self, serializer_class: type[TermsSerializer]) -> tuple[list[DecisionTarget], DecisionTerms]:
        serializer = serializer_class(data=self.request.data)
        serializer.is_valid(raise_exception=True)
        return serializer.validated_data["targets"], serializer.validated_data["terms"]


class DecisionList(DecisionView, generics.ListAPIView[Decision]):
    """Decisions, newest first, with those that have ended."""

    filterset_class = DecisionFilter

    @extend_schema(request=NewDecisionSerializer, responses={201: DecisionSerializer})
    def post(self, request: Request) -> Response:
        """Decide. It replaces the decisions with the same target and scope, except those on other versions or paths."""
        (target,), terms = self.targets_and_terms(NewDecisionSerializer)
        decision = decide(target, terms, actor=self.token.actor)
        return Response(DecisionSerializer(Decision.objects.history().get(pk=decision.pk)).data, status=201)


class BulkDecision(DecisionView):
    @extend_schema(request=BulkDecisionSerializer, responses={201: DecisionsMadeSerializer})
    def post(self, request: Request) -> Response:
        """Make the same decision on several tools: on all of them, or none."""
        made = decide_all(*self.targets_and_terms(BulkDecisionSerializer), actor=self.token.actor)
        results = Decision.objects.history().filter(pk__in=[decision.pk for decision in made]).order_by("pk")
        return Response(DecisionsMadeSerializer({"results": results}).data, status=201)


class DecisionPreviewView(DecisionView):
    @extend_schema(request=DraftDecisionSerializer, responses=DecisionPreviewSerializer)
    def post(self, request: Request) -> Response:
        """What a decision, or one in bulk, would do. Nothing is stored."""
        return Response(DecisionPreviewSerializer(preview(*self.targets_and_terms(DraftDecisionSerializer))).data)


class DecisionDetail(DecisionView, generics.RetrieveDestroyAPIView[Decision]):
    """One decision. Deleting withdraws it, and it stays in the history."""

    def perform_destroy(self, instance: Decision) -> None:
        withdraw(instance, actor=self.token.actor)
