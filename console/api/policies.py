from collections.abc import Collection
from decimal import Decimal
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema, extend_schema_field
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from console.api.base import DownloadView, TenantView
from console.api.bodies import read_body
from console.api.guardrail_offers import OFFERS_HELP, GuardrailOfferSerializer
from console.api.scores import LevelField, ScoreField
from console.api.serializers import PREVIEWED_HELP, DigestField, StrictSerializer
from console.exports.policy_file import MEDIA_TYPE, policy_file_response
from console.filters.policies import PolicyFilter
from inventory.models import Kind
from jobs.locks import lock_pipeline
from policies.definitions import POLICY_FIELDS, Examples, PolicyAdjustment, PolicyDefinition, PolicyField, PolicySpec
from policies.editing import create_policy, delete_policy, save_policy
from policies.files import read_policy_file
from policies.importing import RESULTS, import_policies, preview_import
from policies.models import Policy
from rollups.queries import selectors
from rollups.queries.guardrails import offers_for_policy
from rollups.queries.policy_preview import preview_policy


class PolicyBodySerializer(StrictSerializer):
    def ignored_fields(self) -> Collection[str]:
        return PolicyDetailSerializer().fields.keys() - DefinitionSerializer().fields.keys()


class ExamplesSerializer(StrictSerializer):
    match = serializers.ListField(child=serializers.DictField(), required=False)
    no_match = serializers.ListField(child=serializers.DictField(), required=False)


class AdjustmentSerializer(PolicyBodySerializer):
    enabled = serializers.BooleanField(required=False)
    score = serializers.DecimalField(
        None, None, coerce_to_string=False, allow_null=True, required=False, help_text="Null restores the catalogue's."
    )


def _serializer_field(field: PolicyField) -> "serializers.Field[Any, Any, Any, Any]":
    """Return the API's field for one field of a policy. It only shapes the input, which the domain validates."""
    common: dict[str, Any] = {"required": field.required, "help_text": field.help_text}
    if field.attribute != field.name:
        common["source"] = field.attribute
    if field.name == "kind":
        return serializers.ChoiceField(Kind.values, **common)
    if field.type is bool:
        return serializers.BooleanField(**common)
    if field.type is Decimal:
        return serializers.DecimalField(None, None, coerce_to_string=False, **common)
    if field.type is Examples:
        return ExamplesSerializer(**common)
    if field.type == list[str]:
        return serializers.ListField(child=serializers.CharField(), **common)
    return serializers.CharField(allow_blank=not field.required, trim_whitespace=not field.is_code, **common)


class DefinitionSerializer(PolicyBodySerializer):
    def get_fields(self) -> dict[str, Any]:
        return {field.name: _serializer_field(field) for field in POLICY_FIELDS} | super().get_fields()


class PolicySerializer(DefinitionSerializer):
    score = serializers.FloatField(help_text="1 to 9.5.")
    level = LevelField(allow_null=False)
    builtin = serializers.BooleanField(source="is_builtin")
    builtin_score = serializers.FloatField(allow_null=True, help_text="The catalogue's score, for a built-in policy.")
    tool_count = serializers.IntegerField(help_text="Tools that fail it.")
    laptop_count = serializers.IntegerField(help_text="Laptops that fail it.")
    score_reduction = serializers.FloatField(
        allow_null=True, help_text="How far the unrounded company score would fall if it were fixed everywhere."
    )
    has_errors = serializers.BooleanField(help_text="It could not be run on something that a laptop has.")


class PolicyDetailSerializer(PolicySerializer):
    guardrails = serializers.SerializerMethodField(help_text=OFFERS_HELP)

    @extend_schema_field(GuardrailOfferSerializer(many=True))
    def get_guardrails(self, policy: Policy) -> Any:
        return GuardrailOfferSerializer(offers_for_policy(policy), many=True).data


class PreviewedToolSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="tool.pk")
    name = serializers.CharField(source="tool.name")
    identity = serializers.CharField(source="tool.identity")
    laptop_count = serializers.IntegerField()


class PreviewSerializer(serializers.Serializer[Any]):
    tools = PreviewedToolSerializer(many=True, help_text="The 20 that would fail it on the most laptops.")
    tool_count = serializers.IntegerField()
    laptop_count = serializers.IntegerField()
    score_before = ScoreField()
    score_after = ScoreField()
    inconclusive_count = serializers.IntegerField(help_text="Configurations on which it would not pass or fail.")
    first_inconclusive = serializers.CharField(allow_blank=True)
    complete = serializers.BooleanField(help_text="False when time ran out, so that the figures are lower bounds.")


class ImportResultSerializer(serializers.Serializer[Any]):
    created = serializers.IntegerField()
    changed = serializers.IntegerField()
    unchanged = serializers.IntegerField()


class ImportedPolicySerializer(serializers.Serializer[Any]):
    id = serializers.CharField(source="entry.key")
    result = serializers.ChoiceField(RESULTS)
    before = serializers.DictField(help_text="The fields that would change, as they are now.")
    after = serializers.DictField()


class ImportPreviewSerializer(serializers.Serializer[Any]):
    counts = ImportResultSerializer()
    policies = ImportedPolicySerializer(many=True)
    digest = DigestField()


def _spec_from(body: Any, stored: Policy | None = None) -> PolicySpec:
    """Return the new definition in a request's body or, with `stored`, that policy with the fields that it sets."""
    current = stored.spec if stored else None
    serializer_class = AdjustmentSerializer if isinstance(current, PolicyAdjustment) else DefinitionSerializer
    serializer = serializer_class(data=_without_unchanged(body, stored), partial=current is not None)
    serializer.is_valid(raise_exception=True)
    values = dict(serializer.validated_data)
    if "examples" in values:
        values["examples"] = Examples(**values["examples"])
    if current and values.get("key", current.key) != current.key:
        raise serializers.ValidationError({"id": ["A policy's id cannot be changed."]})
    return msgspec.structs.replace(current, **values) if current else PolicyDefinition(**values)


def _without_unchanged(body: Any, stored: Policy | None) -> Any:
    """Drop a body's unchanged fields, so that a built-in policy, too, can be sent back as it was read."""
    if stored is None or not isinstance(body, dict):
        return body
    current = PolicySerializer(stored).data
    return {name: value for name, value in body.items() if name not in current or current[name] != value}


class PolicyView(TenantView, generics.GenericAPIView[Policy]):
    queryset = Policy.objects.none()
    serializer_class = PolicySerializer
    lookup_field = "key"
    lookup_url_kwarg = "id"

    def get_queryset(self) -> QuerySet[Policy]:
        return selectors.policies()


class PolicyList(PolicyView, generics.ListAPIView[Policy]):
    """Every policy; most severe first."""

    filterset_class = PolicyFilter

    @extend_schema(request=DefinitionSerializer, responses={201: PolicySerializer})
    def post(self, request: Request) -> Response:
        """Add a policy of the organisation's own. It reaches the fleet with no new scan."""
        definition = _spec_from(request.data)
        create_policy(definition, actor=self.token.actor)
        return Response(self.get_serializer(self.get_queryset().get(key=definition.key)).data, status=201)


class FailedPolicyList(PolicyView, generics.ListAPIView[Policy]):
    """The policies that a switched-on tool fails, in the order to fix them: a recommended block, then by
    `score_reduction`. For which tools, ask `/tools` or `/laptops` with `?policy=ID`."""

    filterset_class = PolicyFilter

    def get_queryset(self) -> QuerySet[Policy]:
        return selectors.failed_policies()


class PolicyDetail(PolicyView, generics.RetrieveDestroyAPIView[Policy]):
    """One policy. Only the organisation's own can be deleted."""

    serializer_class = PolicyDetailSerializer

    @extend_schema(request=DefinitionSerializer)
    def patch(self, request: Request, **_: str) -> Response:
        """Change a policy. Of a built-in one, only `enabled` and `score`; a null score restores the catalogue's."""
        body = request.data  # read before the lock, which must not wait for a slow client
        # From reading to writing, so that two changes to different fields both hold.
        with transaction.atomic():
            lock_pipeline()
            spec = _spec_from(body, self.get_object())
            save_policy(spec, actor=self.token.actor)
            saved = self.get_object()
        return Response(self.get_serializer(saved).data)

    def perform_destroy(self, instance: Policy) -> None:
        delete_policy(instance, actor=self.token.actor)


class NewPolicyPreview(TenantView):
    @extend_schema(request=DefinitionSerializer, responses=PreviewSerializer)
    def post(self, request: Request) -> Response:
        """What adding this policy would do. Nothing is stored."""
        return Response(PreviewSerializer(preview_policy(_spec_from(request.data), is_new=True)).data)


class PolicyChangePreview(PolicyView):
    @extend_schema(request=DefinitionSerializer(partial=True), responses=PreviewSerializer)
    def post(self, request: Request, **_: str) -> Response:
        """What this change to a policy would do. Nothing is stored."""
        return Response(PreviewSerializer(preview_policy(_spec_from(request.data, self.get_object()))).data)


class PolicyExport(DownloadView):
    @extend_schema(responses={(200, MEDIA_TYPE): OpenApiResponse(str)})
    def get(self, request: Request) -> HttpResponse:
        """The organisation's own policies, and its changes to built-in ones, as YAML."""
        return policy_file_response()


class PolicyImportPreview(TenantView):
    @extend_schema(request={MEDIA_TYPE: str}, responses=ImportPreviewSerializer)
    def post(self, request: Request) -> Response:
        """What importing this YAML file would change. Nothing is stored."""
        return Response(ImportPreviewSerializer(preview_import(read_policy_file(read_body(request), "The file"))).data)


class PolicyImport(TenantView):
    @extend_schema(
        parameters=[OpenApiParameter("previewed", description=PREVIEWED_HELP)],
        request={MEDIA_TYPE: str},
        responses=ImportResultSerializer,
    )
    def post(self, request: Request) -> Response:
        """Add or replace the policies in a YAML file: all of them, or none. One that is switched off stays so,
        unless the file says `enabled: true`."""
        file, previewed = read_policy_file(read_body(request), "The file"), request.query_params.get("previewed")
        return Response(import_policies(file, previewed=previewed, actor=self.token.actor))
