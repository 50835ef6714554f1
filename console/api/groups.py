from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from console.api.base import TenantView
from console.api.serializers import StrictSerializer
from governance.enforcement.holds import set_hold, with_observe
from rollups.queries import selectors
from roster.groups import delete_group, rename_group
from tenants.groups import get_or_create_group
from tenants.models import Group


class GroupField(serializers.PrimaryKeyRelatedField[Group]):
    default_error_messages = {"does_not_exist": "This organisation has no group with the id {pk_value}."}

    def __init__(self, **options: Any) -> None:
        super().__init__(queryset=Group.objects, pk_field=serializers.IntegerField(), allow_null=True, **options)


class GroupSerializer(StrictSerializer, serializers.ModelSerializer[Group]):
    laptop_count = serializers.IntegerField(read_only=True, help_text="Of those in service.")
    observe = serializers.BooleanField(read_only=True, help_text="Its laptops enforce nothing.")

    class Meta:
        model = Group
        fields = ["id", "name", "laptop_count", "observe"]


class GroupChangeSerializer(StrictSerializer):
    name = serializers.CharField(max_length=Group.MAX_NAME_LENGTH)
    observe = serializers.BooleanField()

    def ignored_fields(self) -> Collection[str]:
        return GroupSerializer.Meta.fields


class GroupList(TenantView, generics.ListCreateAPIView[Group]):
    """Groups of laptops, by name. Admins may add one; a name that is taken gives the group that has it."""

    queryset = Group.objects.none()
    serializer_class = GroupSerializer

    def get_queryset(self) -> QuerySet[Group]:
        return with_observe(selectors.groups())

    def perform_create(self, serializer: serializers.BaseSerializer[Group]) -> None:
        group = get_or_create_group(serializer.validated_data["name"], actor=self.token.actor)
        serializer.instance = self.get_queryset().get(pk=group.pk)


class GroupDetail(TenantView):
    @extend_schema(request=GroupChangeSerializer, responses=GroupSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Rename a group, hold it at observe, or lift the hold. For admins."""
        group, serializer = get_object_or_404(Group, pk=pk), GroupChangeSerializer(data=request.data, partial=True)
        serializer.is_valid(raise_exception=True)
        with transaction.atomic():
            if "observe" in serializer.validated_data:
                set_hold(group, serializer.validated_data["observe"], actor=self.token.actor)
            if "name" in serializer.validated_data:
                rename_group(group, serializer.validated_data["name"], actor=self.token.actor)
        return Response(GroupSerializer(with_observe(selectors.groups()).get(pk=pk)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Delete a group. Refused while a laptop in service, a usable token, the list or a decision refers to it."""
        delete_group(get_object_or_404(Group, pk=pk), actor=self.token.actor)
        return Response(status=204)
