from collections.abc import Collection
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from console.api.base import TenantView
from console.api.serializers import StrictSerializer
from console.filters.reach import AssessmentFilter
from reach.assessments.evidence import needs_review, new_contradictions, with_new_contradictions
from reach.assessments.models import MAX_NAME_LENGTH, MAX_NOTE_LENGTH, Assessment, AssessmentContent
from reach.models import AgentReach
from scoring.assessment.answers import read_answers
from scoring.assessment.json_schema import CAPABILITIES_SCHEMA, CONTROLS_SCHEMA
from scoring.assessment.red_flags import AssessmentLevel
from scoring.assessment.result import AssessmentResult, assessment_json
from tenants.models import Role

_LEVELS = [str(level) for level in AssessmentLevel]
_LARGEST_ID = 2**63 - 1


@extend_schema_field(CAPABILITIES_SCHEMA)
class CapabilityAnswers(serializers.JSONField):
    pass


@extend_schema_field(CONTROLS_SCHEMA)
class ControlAnswers(serializers.JSONField):
    pass


class AnswersSerializer(StrictSerializer):
    """What the agent can do, and what stops it."""

    capabilities = CapabilityAnswers()
    controls = ControlAnswers()


class RedFlagSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    severity = serializers.ChoiceField(_LEVELS)
    meaning = serializers.CharField()
    closed_by = serializers.ListField(child=serializers.CharField(), help_text="Any one of these controls.")


class ControlToFinishSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    title = serializers.CharField()
    answer = serializers.CharField()
    points = serializers.IntegerField(help_text="What a yes to this one alone takes off the score.")
    closes = serializers.ListField(child=serializers.CharField(), help_text="Red flags.")
    score_after = serializers.IntegerField()
    level_after = serializers.ChoiceField(_LEVELS)


class AssessmentResultSerializer(serializers.Serializer[Any]):
    score = serializers.IntegerField(help_text="0 to 100.")
    level = serializers.ChoiceField(_LEVELS)
    level_by_score = serializers.ChoiceField(_LEVELS, help_text="Before any red flag lifts it.")
    exposure = serializers.IntegerField(help_text="0 to 25.")
    earned_weight = serializers.FloatField()
    counted_weight = serializers.IntegerField()
    coverage = serializers.FloatField(help_text="0 to 1.")
    arithmetic = serializers.CharField()
    red_flags = RedFlagSerializer(many=True)
    not_counted = serializers.ListField(child=serializers.CharField())
    controls_to_finish = ControlToFinishSerializer(many=True)
    caveat = serializers.CharField()


class AnswerSourceSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    identity = serializers.CharField()
    note = serializers.CharField()
    path = serializers.CharField(source="place.path", allow_null=True)
    line = serializers.IntegerField(source="place.line", allow_null=True)


class AnswerFromFilesSerializer(serializers.Serializer[Any]):
    question = serializers.CharField(source="question.key")
    files_say = serializers.CharField(source="answer")
    text = serializers.CharField()
    sources = AnswerSourceSerializer(many=True)


class RevisionSerializer(serializers.Serializer[Any]):
    revision = serializers.IntegerField()
    name = serializers.CharField()
    owner = serializers.CharField()
    note = serializers.CharField()
    score = serializers.IntegerField(help_text="0 to 100.")
    level = serializers.ChoiceField(_LEVELS, source="get_level_display")
    capabilities = CapabilityAnswers(source="stored_answers.capabilities")
    controls = ControlAnswers(source="stored_answers.controls")
    author = serializers.CharField()
    saved_at = serializers.DateTimeField()


class AssessmentSerializer(RevisionSerializer):
    id = serializers.IntegerField()
    agent = serializers.IntegerField(source="agent_id", allow_null=True, help_text="The id of its blast radius.")
    needs_review = serializers.SerializerMethodField()
    review = serializers.SerializerMethodField(help_text="What scans have contradicted since it was last saved.")
    archived_at = serializers.DateTimeField(allow_null=True)

    def get_needs_review(self, assessment: Assessment) -> bool:
        return needs_review(assessment)

    @extend_schema_field(AnswerFromFilesSerializer(many=True))
    def get_review(self, assessment: Assessment) -> Any:
        listed = self.context.get("reviews")
        return AnswerFromFilesSerializer(
            listed[assessment] if listed else new_contradictions(assessment), many=True
        ).data


class AssessmentDetailSerializer(AssessmentSerializer):
    result = serializers.SerializerMethodField()
    revisions = RevisionSerializer(many=True, help_text="Newest first.")

    @extend_schema_field(AssessmentResultSerializer)
    def get_result(self, saved: AssessmentContent) -> dict[str, Any]:
        return assessment_json(saved.result)


class SavingSerializer(AnswersSerializer):
    name = serializers.CharField(max_length=MAX_NAME_LENGTH)
    owner = serializers.CharField(max_length=MAX_NAME_LENGTH)
    note = serializers.CharField(max_length=MAX_NOTE_LENGTH, allow_blank=True, required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        answers = read_answers({section: attrs.pop(section) for section in ("capabilities", "controls")})
        return attrs | {"answers": answers}


class NewAssessmentSerializer(SavingSerializer):
    agent = serializers.IntegerField(
        min_value=1, max_value=_LARGEST_ID, allow_null=True, default=None, help_text="The id of a blast radius."
    )

    def validate_agent(self, pk: int | None) -> AgentReach | None:
        agent = AgentReach.objects.filter(pk=pk).first() if pk else None
        if pk and not agent:
            raise serializers.ValidationError("This organisation has no agent with that id.")
        return agent


class NewRevisionSerializer(SavingSerializer):
    revision = serializers.IntegerField(required=False, help_text="As read, so that no later one is replaced unseen.")

    def ignored_fields(self) -> Collection[str]:
        return AssessmentDetailSerializer().fields.keys()


class AssessmentScore(TenantView):
    role_to_write = Role.VIEWER

    @extend_schema(request=AnswersSerializer, responses=AssessmentResultSerializer)
    def post(self, request: Request) -> Response:
        """Score a set of answers. Nothing is stored."""
        return Response(assessment_json(AssessmentResult(read_answers(request.data))))


class AssessmentView(TenantView, generics.GenericAPIView[Assessment]):
    queryset = Assessment.objects.none()
    role_to_write = Role.ANALYST

    def get_queryset(self) -> QuerySet[Assessment]:
        return Assessment.objects.worst_first()


class AssessmentList(AssessmentView, generics.ListAPIView[Assessment]):
    """The register of saved assessments, worst first."""

    serializer_class = AssessmentSerializer
    filterset_class = AssessmentFilter

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        page = self.paginate_queryset(self.filter_queryset(self.get_queryset())) or []
        rows = AssessmentSerializer(page, many=True, context={"reviews": dict(with_new_contradictions(page))})
        return self.get_paginated_response(rows.data)

    @extend_schema(request=NewAssessmentSerializer, responses={201: AssessmentDetailSerializer})
    def post(self, request: Request) -> Response:
        """Save an assessment. With an `agent`, later scans are held against its answers."""
        body = NewAssessmentSerializer(data=request.data)
        body.is_valid(raise_exception=True)
        values = body.validated_data
        saved = Assessment(agent=values.pop("agent")).save_revision(**values, actor=self.token.actor)
        return Response(AssessmentDetailSerializer(saved).data, status=201)


class AssessmentDetail(AssessmentView, generics.RetrieveAPIView[Assessment]):
    """One assessment, with its result and every revision."""

    serializer_class = AssessmentDetailSerializer

    @extend_schema(request=NewRevisionSerializer)
    def put(self, request: Request, pk: int) -> Response:
        """Save its next revision, which ends a review or an archiving. What `GET` gave can be sent back."""
        assessment, body = self.get_object(), NewRevisionSerializer(data=request.data)
        body.is_valid(raise_exception=True)
        saved = assessment.save_revision(**body.validated_data, actor=self.token.actor)
        return Response(self.get_serializer(saved).data)


class AssessmentArchive(AssessmentView):
    serializer_class = AssessmentDetailSerializer

    @extend_schema(request=None)
    def post(self, request: Request, pk: int) -> Response:
        """Take it out of the register. Its revisions are kept, and saving another brings it back."""
        assessment = self.get_object()
        assessment.archive(actor=self.token.actor)
        return Response(self.get_serializer(assessment).data)
