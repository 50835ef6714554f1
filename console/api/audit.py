"""The audit log."""

from django.db.models import QuerySet
from rest_framework import generics, serializers

from console.api.base import TenantView
from console.filters.history import AuditFilter
from tenants.models import AuditEvent, Role


class AuditEventSerializer(serializers.ModelSerializer[AuditEvent]):
    class Meta:
        model = AuditEvent
        fields = ["id", "at", "actor", "action", "subject", "details"]


class AuditEventList(TenantView, generics.ListAPIView[AuditEvent]):
    """Who did what, newest first. For admins."""

    queryset = AuditEvent.objects.none()
    serializer_class = AuditEventSerializer
    filterset_class = AuditFilter
    role_to_read = Role.ADMIN

    def get_queryset(self) -> QuerySet[AuditEvent]:
        return AuditEvent.objects.order_by("-pk")
