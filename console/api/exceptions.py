from typing import Any

from django.db.models import QuerySet
from rest_framework import generics, serializers

from console.api.base import TenantView
from console.api.serializers import StrictSerializer
from console.api.tools import ToolField
from console.filters.policies import ExceptionFilter
from policies.exceptions import end_exception, make_exception
from policies.models import MAX_REASON_LENGTH, FindingException, Policy
from rollups.queries import selectors
from tenants.models import Role

_LARGEST_ID = 2**63 - 1
_MAX_CONFIGURATIONS = 10_000


class PolicyIdField(serializers.CharField):
    def to_internal_value(self, data: str) -> Policy:  # type: ignore[override]
        key = super().to_internal_value(data)
        policy = Policy.objects.filter(key=key).first() if key.isprintable() else None
        if policy is None:
            raise serializers.ValidationError("This organisation has no policy with that id.")
        return policy


class ExceptionSerializer(StrictSerializer, serializers.ModelSerializer[FindingException]):
    tool = ToolField()
    policy = PolicyIdField()
    advisory = serializers.CharField(
        required=False, allow_blank=True, help_text="Needed when the finding rests on more than one."
    )
    configurations = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=_LARGEST_ID),
        max_length=_MAX_CONFIGURATIONS,
        required=False,
        allow_null=True,
        help_text="The reviewed ones; by default, those that fail now. Null in an answer means all.",
    )
    all_configurations = serializers.BooleanField(
        required=False, write_only=True, help_text="Cover every configuration of the tool, later ones too."
    )
    reason = serializers.CharField(max_length=MAX_REASON_LENGTH)
    tool_name = serializers.CharField(source="tool.name", read_only=True)
    policy_title = serializers.CharField(source="policy.title", read_only=True)

    class Meta:
        model = FindingException
        fields = [
            *("id", "tool", "policy", "advisory", "configurations", "all_configurations", "reason", "author"),
            *("created_at", "expires_at", "ended_at", "tool_name", "policy_title"),
        ]
        read_only_fields = ["author", "created_at", "ended_at"]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.get("all_configurations") and attrs.get("configurations") is not None:
            raise serializers.ValidationError({"configurations": "Give these or `all_configurations`, not both."})
        return attrs


class ExceptionView(TenantView, generics.GenericAPIView[FindingException]):
    queryset = FindingException.objects.none()
    serializer_class = ExceptionSerializer
    role_to_write = Role.ANALYST

    def get_queryset(self) -> QuerySet[FindingException]:
        return selectors.exceptions()


class ExceptionList(ExceptionView, generics.ListCreateAPIView[FindingException]):
    """Findings that are held to be wrong for a tool. Those in force come first.

    A finding that rests on several advisories counts until each has an exception.
    """

    filterset_class = ExceptionFilter

    def perform_create(self, serializer: serializers.BaseSerializer[FindingException]) -> None:
        serializer.instance = make_exception(**serializer.validated_data, actor=self.token.actor)


class ExceptionWithdrawal(ExceptionView, generics.DestroyAPIView[FindingException]):
    """End an exception now. It stays in the history."""

    def perform_destroy(self, instance: FindingException) -> None:
        end_exception(instance, actor=self.token.actor)
