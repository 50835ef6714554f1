"""Guardrails: their modes, whom they would stop, and how far they are enforced."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from console.api.base import TenantView
from console.api.enforcement import ClientStatusSerializer
from console.api.serializers import StrictSerializer
from console.filters.guardrails import GuardedLaptopFilter, UnapprovedFilter, unapproved_for
from governance.guardrails import statuses, unapproved
from governance.guardrails.changes import set_guardrails
from governance.models import EnforcementResult, Guardrail, GuardrailMode
from governance.models.guardrails import GUARDRAILS
from inventory.models import Installation, Laptop
from scanner.decisions import APPROVED_ONLY_TYPES
from scanner.enforcement.guardrails.safe_settings import SAFE_SETTINGS
from tenants.models import Group


class ApprovedOnlySerializer(StrictSerializer):
    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        return {name: serializers.ChoiceField(GuardrailMode.values, required=False) for name in APPROVED_ONLY_TYPES}


class GuardrailsSerializer(StrictSerializer):
    approved_only = ApprovedOnlySerializer(help_text="By type of tool. One that is left out is off.")
    safe_settings = serializers.ListField(child=serializers.ChoiceField(list(SAFE_SETTINGS)), help_text="Those on.")
    confirm_empty = serializers.BooleanField(
        default=False, write_only=True, help_text="Start enforcing a list although nothing is approved."
    )


class GroupGuardrailsSerializer(GuardrailsSerializer):
    approved_only = ApprovedOnlySerializer(help_text="By type of tool. One that is left out follows the company.")
    exempt_from = serializers.ListField(
        child=serializers.ChoiceField(list(SAFE_SETTINGS)),
        default=list,
        help_text="The safe settings that are off. Those in neither list follow the company.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if both := sorted(set(attrs["safe_settings"]).intersection(attrs["exempt_from"])):
            raise serializers.ValidationError({"exempt_from": f"{both[0]} is in safe_settings too."})
        return attrs


class GuardedLaptopSerializer(serializers.Serializer[Any]):
    laptop = serializers.IntegerField(source="pk")
    name = serializers.CharField()
    last_seen_at = serializers.DateTimeField()
    state = serializers.ChoiceField(EnforcementResult.State.values, help_text="That of its worst client.")
    clients = ClientStatusSerializer(many=True)


class OutcomeSerializer(serializers.Serializer[Any]):
    client = serializers.CharField(allow_blank=True, help_text="Empty if it concerns the whole laptop.")
    is_stopped = serializers.BooleanField()
    reason = serializers.CharField(allow_blank=True, help_text="Why it would still run.")


class UnapprovedSerializer(serializers.Serializer[Any]):
    laptop = serializers.IntegerField(source="laptop_id")
    laptop_name = serializers.CharField(source="laptop.name")
    owner_email = serializers.CharField(source="laptop.owner_email", allow_blank=True)
    user = serializers.CharField()
    tool = serializers.IntegerField(source="tool_id")
    name = serializers.CharField()
    identity = serializers.CharField(source="tool.identity")
    path = serializers.CharField()
    outcomes = OutcomeSerializer(many=True)


@extend_schema(responses=GuardrailsSerializer)
class GuardrailsView(TenantView):
    def get(self, request: Request) -> Response:
        """The company's guardrails."""
        modes = dict.fromkeys(APPROVED_ONLY_TYPES, GuardrailMode.OFF.value) | Guardrail.objects.modes().own(None)
        return Response(GuardrailsSerializer(_as_fields(modes)).data)

    @extend_schema(request=GuardrailsSerializer)
    def put(self, request: Request) -> Response:
        """Replace the company's guardrails. For admins."""
        _replace(GuardrailsSerializer(data=request.data), None, self.token.actor)
        return self.get(request)


@extend_schema(responses=GroupGuardrailsSerializer)
class GroupGuardrailsView(TenantView):
    def get(self, request: Request, pk: int) -> Response:
        """The guardrails that a group has in place of the company's."""
        modes = Guardrail.objects.modes().own(get_object_or_404(Group, pk=pk).pk)
        return Response(GroupGuardrailsSerializer(_as_fields(modes)).data)

    @extend_schema(request=GroupGuardrailsSerializer)
    def put(self, request: Request, pk: int) -> Response:
        """Replace a group's own guardrails. For admins."""
        _replace(GroupGuardrailsSerializer(data=request.data), get_object_or_404(Group, pk=pk), self.token.actor)
        return self.get(request, pk)


class GuardedLaptopList(TenantView, generics.ListAPIView[Laptop]):
    """The laptops that are to enforce a guardrail, with its status in each client; worst first.

    `name` is a key of `approved_only`, or a safe setting.
    """

    queryset = Laptop.objects.none()
    serializer_class = GuardedLaptopSerializer
    filterset_class = GuardedLaptopFilter

    def get_queryset(self) -> QuerySet[Laptop]:
        if self.kwargs["name"] not in GUARDRAILS:
            raise Http404
        return statuses.guarded_laptops(self.kwargs["name"], Guardrail.objects.modes())

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        return statuses.with_client_statuses(self.kwargs["name"], super().paginate_queryset(queryset) or [])


class UnapprovedList(TenantView, generics.ListAPIView[Installation]):
    """Who would lose what: the installations that are in use, and that no decision allows or blocks.

    `name` is a key of `approved_only`.
    """

    queryset = Installation.objects.none()
    serializer_class = UnapprovedSerializer
    filterset_class = UnapprovedFilter

    def get_queryset(self) -> QuerySet[Installation]:
        if self.kwargs["name"] not in APPROVED_ONLY_TYPES:
            raise Http404
        return unapproved_for(self.kwargs["name"], self.request.query_params)

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        return unapproved.with_outcomes(self.kwargs["name"], super().paginate_queryset(queryset) or [])


def _as_fields(modes: dict[str, str]) -> dict[str, Any]:
    return {
        "approved_only": {name: modes[name] for name in APPROVED_ONLY_TYPES if name in modes},
        "safe_settings": [name for name in SAFE_SETTINGS if modes.get(name) == GuardrailMode.ENFORCE],
        "exempt_from": [name for name in SAFE_SETTINGS if modes.get(name) == GuardrailMode.OFF],
    }


def _replace(asked: GuardrailsSerializer, group: Group | None, actor: str) -> None:
    asked.is_valid(raise_exception=True)
    fields = asked.validated_data
    modes = {
        **dict.fromkeys(GUARDRAILS),
        **fields["approved_only"],
        **dict.fromkeys(fields["safe_settings"], GuardrailMode.ENFORCE.value),
        **dict.fromkeys(fields.get("exempt_from", ()), GuardrailMode.OFF.value),
    }
    set_guardrails(modes, group, confirm_empty=fields["confirm_empty"], actor=actor)
