from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from console.api.base import TenantView
from console.api.serializers import StrictSerializer
from console.filters.governance import AccessRequestFilter
from governance.access_requests import answer_request
from governance.models import MAX_REASON_LENGTH, AccessRequest
from tenants.models import Role


class AccessRequestSerializer(serializers.ModelSerializer[AccessRequest]):
    laptop_name = serializers.CharField(source="laptop.name", read_only=True)

    class Meta:
        model = AccessRequest
        fields = [
            *("id", "laptop", "laptop_name", "kind", "identity", "name", "reason", "created_at"),
            *("state", "answer", "answered_by", "answered_at", "decision"),
        ]
        read_only_fields = fields


class AccessAnswerSerializer(StrictSerializer):
    grant = serializers.BooleanField(help_text="True allows the tool on that laptop. False declines.")
    reason = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=MAX_REASON_LENGTH,
        help_text="The employee reads it. Needed to decline.",
    )
    expires_at = serializers.DateTimeField(required=False, allow_null=True, help_text="When a grant ends.")


class AccessRequestView(TenantView, generics.GenericAPIView[AccessRequest]):
    queryset = AccessRequest.objects.none()
    serializer_class = AccessRequestSerializer
    role_to_write = Role.ANALYST

    def get_queryset(self) -> QuerySet[AccessRequest]:
        return AccessRequest.objects.queue()


class AccessRequestList(AccessRequestView, generics.ListAPIView[AccessRequest]):
    """What employees have asked to use. Open requests come first, the oldest leading."""

    filterset_class = AccessRequestFilter


class AccessRequestAnswer(AccessRequestView):
    @extend_schema(request=AccessAnswerSerializer, responses=AccessRequestSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Grant or decline an open request. A grant is refused where an overriding block would still win."""
        access_request, serializer = self.get_object(), AccessAnswerSerializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        answer_request(access_request, **serializer.validated_data, actor=self.token.actor)
        return Response(self.get_serializer(access_request).data)
