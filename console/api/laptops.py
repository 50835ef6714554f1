from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from console.api.base import TenantView
from console.api.groups import GroupField
from console.api.scores import ArithmeticSerializer, LevelField, ScoreField
from console.api.serializers import StrictSerializer
from console.filters.laptops import LaptopFilter
from console.operations.retention.laptops import delete_laptop
from inventory.models import Laptop
from rollups.queries import selectors
from roster import assignments
from roster.coverage import is_outdated
from roster.groups import set_group


class LaptopSerializer(serializers.ModelSerializer[Laptop]):
    users = serializers.ListField(child=serializers.CharField(), help_text="Those whom its last report covered.")
    owner_email = serializers.CharField(allow_blank=True)
    group_name = serializers.CharField(source="group.name", allow_null=True)
    score = ScoreField()
    level = LevelField()
    tool_count = serializers.IntegerField()
    recommends_block = serializers.BooleanField()
    incomplete = serializers.BooleanField(help_text="Something on it was not read or not evaluated.")
    silent = serializers.BooleanField(source="is_silent", help_text="Not heard from for a week.")
    outdated = serializers.SerializerMethodField(help_text="Its scanner is older than the server's.")
    replaced = serializers.BooleanField(
        source="is_replaced", help_text="A laptop in service that enrolled later gives the same serial number."
    )

    class Meta:
        model = Laptop
        fields = [
            *("id", "name", "host_name", "serial_number", "users", "os", "os_version", "scanner_version"),
            *("owner_name", "owner_email", "group", "group_name", "enrolled_at", "last_seen_at", "retired_at"),
            *("score", "level", "tool_count", "recommends_block", "incomplete", "silent", "outdated", "replaced"),
        ]

    def get_outdated(self, laptop: Laptop) -> bool:
        return is_outdated(laptop)


class ProblemSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    path = serializers.CharField(allow_blank=True, help_text="Empty when it may concern the whole laptop.")
    user = serializers.CharField(allow_null=True, help_text="Whose home `~` is.")
    line = serializers.IntegerField(allow_null=True)
    message = serializers.CharField()


class LaptopDetailSerializer(LaptopSerializer):
    problems = ProblemSerializer(many=True)
    left_out = serializers.ListField(child=serializers.CharField(), help_text="Folders that were not searched.")
    arithmetic = serializers.SerializerMethodField()

    class Meta(LaptopSerializer.Meta):
        fields = [*LaptopSerializer.Meta.fields, "problems", "left_out", "arithmetic"]

    @extend_schema_field(ArithmeticSerializer)
    def get_arithmetic(self, laptop: Laptop) -> dict[str, Any]:
        return ArithmeticSerializer(selectors.laptop_arithmetic(laptop)).data


class MoveSerializer(StrictSerializer):
    group = GroupField(help_text="Null takes it out of any group.")


class OwnerSerializer(StrictSerializer):
    owner_name = serializers.CharField(allow_blank=True, max_length=assignments.MAX_LENGTH)
    owner_email = serializers.CharField(allow_blank=True, max_length=assignments.MAX_LENGTH)


class LaptopView(TenantView, generics.GenericAPIView[Laptop]):
    queryset = Laptop.objects.none()

    def get_queryset(self) -> QuerySet[Laptop]:
        return selectors.laptops()


class LaptopList(LaptopView, generics.ListAPIView[Laptop]):
    """The laptops in service; worst first."""

    serializer_class = LaptopSerializer
    filterset_class = LaptopFilter


class LaptopDetail(LaptopView, generics.RetrieveAPIView[Laptop]):
    """One laptop, with what was not read on it and the arithmetic of its score."""

    serializer_class = LaptopDetailSerializer

    def delete(self, request: Request, pk: int) -> Response:
        """Delete the laptop for good, with its history, which retiring it would keep. For admins."""
        delete_laptop(get_object_or_404(Laptop, pk=pk), actor=self.token.actor)
        return Response(status=204)


class LaptopMove(LaptopView):
    @extend_schema(request=MoveSerializer, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """Move the laptop to another group. For admins."""
        laptop, serializer = self.get_object(), MoveSerializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        set_group(laptop, serializer.validated_data["group"], actor=self.token.actor)
        return Response(status=204)


class LaptopOwner(LaptopView):
    @extend_schema(request=OwnerSerializer, responses={204: None})
    def put(self, request: Request, pk: int) -> Response:
        """Say whose laptop it is. Empty strings clear the owner. For admins."""
        laptop, serializer = self.get_object(), OwnerSerializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        owner = serializer.validated_data
        assignments.set_owner(laptop, owner["owner_name"], owner["owner_email"], actor=self.token.actor)
        return Response(status=204)


class LaptopRetirement(LaptopView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """Revoke the laptop's token and take it out of every total. For admins."""
        self.get_object().retire(actor=self.token.actor)
        return Response(status=204)
