from django.db.models import QuerySet
from rest_framework import generics, serializers

from console.api.base import TenantView
from console.api.scores import LevelField
from console.filters import PolicyFilter
from policies.models import Policy
from rollups import selectors


class PolicySerializer(serializers.ModelSerializer[Policy]):
    id = serializers.CharField(source="key")
    score = serializers.FloatField(help_text="1 to 9.5.")
    severity = LevelField(allow_null=False)
    tags = serializers.ListField(child=serializers.CharField())
    cwe = serializers.ListField(child=serializers.CharField())
    owasp = serializers.ListField(child=serializers.CharField())
    tool_count = serializers.IntegerField(help_text="Tools that fail it.")
    laptop_count = serializers.IntegerField(help_text="Laptops that fail it.")

    class Meta:
        model = Policy
        fields = [
            *("id", "title", "kind", "group", "score", "severity", "recommends_block", "condition", "why", "fix"),
            *("tags", "cwe", "owasp", "tool_count", "laptop_count"),
        ]


class PolicyView(TenantView, generics.GenericAPIView[Policy]):
    queryset = Policy.objects.none()
    serializer_class = PolicySerializer

    def get_queryset(self) -> QuerySet[Policy]:
        return selectors.policies()


class PolicyList(PolicyView, generics.ListAPIView[Policy]):
    """Every policy; most severe first."""

    filterset_class = PolicyFilter


class FailedPolicyList(PolicyList):
    """The policies that a switched-on tool fails. For which, ask `/tools` or `/laptops` with `?policy=ID`."""

    def get_queryset(self) -> QuerySet[Policy]:
        return selectors.failed_policies()


class PolicyDetail(PolicyView, generics.RetrieveAPIView[Policy]):
    """One policy."""

    lookup_field = "key"
    lookup_url_kwarg = "id"
