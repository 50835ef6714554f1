from typing import Any

from django.db.models import BigIntegerField, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from console.api.base import TenantView
from console.api.serializers import DigestField, PreviewedField, StrictSerializer
from inventory.models import Laptop
from roster import retirements
from roster.models import Retirement, RetirementRule
from tenants.models import Role, Token

_MOST_LAPTOPS_SHOWN = 50
_DAYS: dict[str, Any] = {"min_value": retirements.MIN_SILENT_DAYS, "max_value": retirements.MAX_SILENT_DAYS}


class RetirementSelectionSerializer(StrictSerializer):
    """The laptops in service that meet all that is given. Give at least one."""

    laptops = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=BigIntegerField.MAX_BIGINT),
        min_length=1,
        max_length=retirements.MAX_SELECTED,
        required=False,
    )
    enrolment_token = serializers.IntegerField(required=False, help_text="The id of the token that enrolled them.")
    silent_days = serializers.IntegerField(required=False, **_DAYS)

    def validate_laptops(self, ids: list[int]) -> list[int]:
        if unknown := set(ids) - set(Laptop.objects.filter(pk__in=ids).values_list("pk", flat=True)):
            raise serializers.ValidationError(f"This organisation has no laptop with the id {min(unknown)}.")
        return ids

    def validate_enrolment_token(self, pk: int) -> Token:
        if token := retirements.enrolment_tokens().filter(pk=pk).first():
            return token
        raise serializers.ValidationError(f"This organisation has no enrolment token with the id {pk}.")

    def selection(self) -> retirements.LaptopSelection:
        self.is_valid(raise_exception=True)
        criteria = self.validated_data
        return retirements.LaptopSelection(
            criteria.get("laptops", ()), criteria.get("enrolment_token"), criteria.get("silent_days")
        )


class SelectedLaptopSerializer(serializers.ModelSerializer[Laptop]):
    class Meta:
        model = Laptop
        fields = ["id", "name", "last_seen_at"]


class RetirementPreviewSerializer(serializers.Serializer[Any]):
    count = serializers.IntegerField()
    digest = DigestField()
    laptops = SelectedLaptopSerializer(
        many=True, help_text=f"The {_MOST_LAPTOPS_SHOWN} last heard from, among which a mistake would show."
    )


class NewRetirementSerializer(RetirementSelectionSerializer):
    count = serializers.IntegerField(min_value=0, help_text="From the preview. If there are more, none is retired.")
    previewed = PreviewedField()


class RetirementSerializer(serializers.ModelSerializer[Retirement]):
    class Meta:
        model = Retirement
        fields = ["id", "description", "created_by", "created_at", "finished_at", "laptop_count", "retired_count"]


class RetirementRuleSerializer(StrictSerializer):
    silent_days = serializers.IntegerField(allow_null=True, help_text="Null when there is no rule.", **_DAYS)
    held_count = serializers.IntegerField(
        read_only=True, help_text="How many laptops it last found, if that was too many to retire unasked; else 0."
    )


class RetirementPreview(TenantView):
    @extend_schema(request=RetirementSelectionSerializer, responses=RetirementPreviewSerializer)
    def post(self, request: Request) -> Response:
        """Which laptops would be retired. Nothing is stored. For admins."""
        selection = RetirementSelectionSerializer(data=request.data).selection()
        digest, laptops = selection.digest(), selection.laptops()
        latest = laptops.order_by("-last_seen_at")[:_MOST_LAPTOPS_SHOWN]
        preview = {"count": laptops.count(), "digest": digest, "laptops": latest}
        return Response(RetirementPreviewSerializer(preview).data)


class RetirementList(TenantView, generics.ListAPIView[Retirement]):
    """Retirements in bulk, with their progress; newest first. For admins."""

    role_to_read = Role.ADMIN
    queryset = Retirement.objects.none()
    serializer_class = RetirementSerializer

    def get_queryset(self) -> QuerySet[Retirement]:
        return Retirement.objects.order_by("-pk")

    @extend_schema(request=NewRetirementSerializer, responses={201: RetirementSerializer})
    def post(self, request: Request) -> Response:
        """Revoke the laptops' tokens at once. A task takes them out of the totals. It cannot be undone. For admins."""
        serializer = NewRetirementSerializer(data=request.data)
        selection = serializer.selection()
        count, previewed = serializer.validated_data["count"], serializer.validated_data.get("previewed")
        retirement = retirements.start_retirement(selection, count=count, previewed=previewed, actor=self.token.actor)
        return Response(RetirementSerializer(retirement).data, status=201)


@extend_schema(responses=RetirementRuleSerializer)
class RetirementRuleView(TenantView):
    role_to_read = Role.ADMIN

    def get(self, request: Request) -> Response:
        """After how many silent days laptops are retired. For admins."""
        rule = RetirementRule.objects.first() or {"silent_days": None, "held_count": 0}
        return Response(RetirementRuleSerializer(rule).data)

    @extend_schema(request=RetirementRuleSerializer)
    def put(self, request: Request) -> Response:
        """Set the rule, which first runs an hour later, or switch it off. For admins."""
        serializer = RetirementRuleSerializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        retirements.set_rule(serializer.validated_data["silent_days"], actor=self.token.actor)
        return self.get(request)
