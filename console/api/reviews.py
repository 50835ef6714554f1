from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from console.api.base import TenantView
from console.api.capabilities import TextChangeSerializer
from console.api.serializers import StrictSerializer
from console.filters.reviews import ReviewFilter
from governance.defaults import MILDEST_FIRST, current_defaults, impact_by_level, set_defaults
from governance.models import MAX_REASON_LENGTH, Review
from governance.models.reviews import TraitKind
from governance.reviews import confirm, confirm_all
from rollups.queries import selectors
from scoring.levels import Level
from tenants.models import Role


class TraitSerializer(serializers.Serializer[Any]):
    id = serializers.CharField(help_text="What a confirmation names it by.")
    kind = serializers.ChoiceField(TraitKind.values)
    name = serializers.CharField(
        help_text="A policy's id, an advisory's name, a capability, a version, an origin or a digest."
    )
    detail = serializers.CharField()
    installation = serializers.IntegerField(help_text="One that shows it.")
    subject = serializers.CharField(
        allow_blank=True, help_text="The name of the tool, or of the plugin's part, that has it."
    )
    changes = TextChangeSerializer(
        many=True, help_text="How a version, a tool list or content differs from what was reviewed."
    )


class ReviewSerializer(serializers.ModelSerializer[Review]):
    name = serializers.CharField(source="tool.name")
    identity = serializers.CharField(source="tool.identity")
    scope = serializers.CharField(source="decision.scope", help_text="Whom the allow is for, in words.")
    origin_id = serializers.IntegerField(
        source="tool.origin_id", allow_null=True, help_text="The tool's repository or pack."
    )
    is_of_edit = serializers.BooleanField(
        help_text="The tool is what an allowed hook was edited into. It is undecided, and stays so when confirmed."
    )
    difference = TraitSerializer(many=True, help_text="What the tool has that the allow does not cover.")

    class Meta:
        model = Review
        fields = [
            "id",
            "tool",
            "name",
            "identity",
            "decision",
            "scope",
            "reopened_at",
            "difference",
            "origin_id",
            "is_of_edit",
        ]


class SeenSerializer(StrictSerializer):
    seen = serializers.ListField(
        child=serializers.CharField(), allow_empty=False, help_text="The ids in `difference` that were reviewed."
    )


class ConfirmationSerializer(SeenSerializer):
    reason = serializers.CharField(max_length=MAX_REASON_LENGTH)


class SeenReviewSerializer(SeenSerializer):
    id = serializers.IntegerField(min_value=1, max_value=2**63 - 1)


class BulkConfirmationSerializer(StrictSerializer):
    reviews = SeenReviewSerializer(many=True)
    reason = serializers.CharField(max_length=MAX_REASON_LENGTH)


class ConfirmedSerializer(serializers.Serializer[Any]):
    confirmed = serializers.IntegerField(help_text="How many of the reviews still had some of what was seen.")


class TouchedSerializer(serializers.Serializer[Any]):
    installations = serializers.IntegerField()
    laptops = serializers.IntegerField()
    complete = serializers.BooleanField(help_text="False when counting stopped at 10,000 installations.")


class DefaultsSerializer(StrictSerializer):
    critical, high, medium, low = (
        serializers.ChoiceField([action for action in MILDEST_FIRST if action], allow_null=True) for _ in Level
    )
    touches = serializers.DictField(
        child=TouchedSerializer(), read_only=True, help_text="By level, what a default there applies to now, if set."
    )


class ReviewList(TenantView, generics.ListAPIView[Review]):
    """Allows whose tool has gained something since it was reviewed, the worst tool first. They stay in force."""

    queryset = Review.objects.none()
    serializer_class = ReviewSerializer
    filterset_class = ReviewFilter

    def get_queryset(self) -> QuerySet[Review]:
        return selectors.reviews()


class ReviewConfirmation(TenantView):
    role_to_write = Role.ANALYST

    @extend_schema(request=ConfirmationSerializer, responses=ReviewSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Extend an allow to the difference that was seen. The answer holds whatever still awaits review."""
        review, asked = get_object_or_404(Review, pk=pk), ConfirmationSerializer(data=request.data)
        asked.is_valid(raise_exception=True)
        return Response(ReviewSerializer(confirm(review.pk, **asked.validated_data, actor=self.token.actor)).data)


class BulkReviewConfirmation(TenantView):
    role_to_write = Role.ANALYST

    @extend_schema(
        operation_id="reviews_confirm_many", request=BulkConfirmationSerializer, responses=ConfirmedSerializer
    )
    def post(self, request: Request) -> Response:
        """Confirm many reviews with one reason, such as all that one pull of a pack has reopened."""
        asked = BulkConfirmationSerializer(data=request.data)
        asked.is_valid(raise_exception=True)
        seen = {each["id"]: each["seen"] for each in asked.validated_data["reviews"]}
        return Response({"confirmed": len(confirm_all(seen, asked.validated_data["reason"], actor=self.token.actor))})


@extend_schema(responses=DefaultsSerializer)
class DefaultsView(TenantView):
    def get(self, request: Request) -> Response:
        """What happens to an installation that no decision covers, by the level of its own score. Null is nothing."""
        return Response(DefaultsSerializer({**current_defaults(), "touches": impact_by_level()}).data)

    @extend_schema(request=DefaultsSerializer)
    def put(self, request: Request) -> Response:
        """Set all four levels. No level may be milder than a better one. For admins."""
        asked = DefaultsSerializer(data=request.data)
        asked.is_valid(raise_exception=True)
        set_defaults({level: asked.validated_data[level] for level in Level}, actor=self.token.actor)
        return self.get(request)
