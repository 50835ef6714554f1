from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from console.api.base import TenantView
from console.api.strict import StrictSerializer
from console.operations.retention.period import MAX_DAYS, MIN_DAYS, history_days, keep_history_for
from governance.holds import enforcement_is_on, set_hold
from inventory.excerpts import collects_excerpts, switch_excerpts
from tenants.models import Role


class LaptopSettingsSerializer(serializers.Serializer[Any]):
    excerpts = serializers.BooleanField(help_text="Whether evidence quotes laptops' files.")


class SettingsSerializer(StrictSerializer, LaptopSettingsSerializer):
    enforcement = serializers.BooleanField(help_text="False withdraws every warning and block from every laptop.")
    history_days = serializers.IntegerField(
        min_value=MIN_DAYS, max_value=MAX_DAYS, help_text="History that is older than this is deleted for good."
    )


@extend_schema(responses=SettingsSerializer)
class SettingsView(TenantView):
    role_to_read = Role.ADMIN

    def get(self, request: Request) -> Response:
        """The organisation's settings. For admins."""
        settings = {"excerpts": collects_excerpts(), "enforcement": enforcement_is_on(), "history_days": history_days()}
        return Response(SettingsSerializer(settings).data)

    @extend_schema(request=SettingsSerializer)
    def patch(self, request: Request) -> Response:
        """Change the settings that are named. Switching excerpts off erases those that are stored. For admins."""
        asked = SettingsSerializer(data=request.data, partial=True)
        asked.is_valid(raise_exception=True)
        if "history_days" in asked.validated_data:
            keep_history_for(asked.validated_data["history_days"], actor=self.token.actor)
        if "excerpts" in asked.validated_data:
            switch_excerpts(asked.validated_data["excerpts"], actor=self.token.actor)
        if "enforcement" in asked.validated_data:
            set_hold(None, not asked.validated_data["enforcement"], actor=self.token.actor)
        return self.get(request)
