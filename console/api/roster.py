from io import BytesIO
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from console.api.base import TenantView
from console.api.serializers import DigestField, PreviewedField, StrictSerializer
from console.filters.laptops import ListedRowFilter, PreviewRowFilter
from roster import importing
from roster.models import Coverage, RosterRow, RosterUpload
from tenants.models import Role

_ROW_FIELDS = ["line", "serial_number", "host_name", "owner_name", "owner_email", "group_name", "laptop"]


class RosterSerializer(serializers.Serializer[Any]):
    expected = serializers.IntegerField(help_text="The laptops on the list; 0 if there is none.")
    reporting = serializers.IntegerField(help_text="Those of them that were heard from in the last week.")


class ListedRowSerializer(serializers.ModelSerializer[RosterRow]):
    reporting = serializers.BooleanField(source="is_reporting")

    class Meta:
        model = RosterRow
        fields = [*_ROW_FIELDS, "reporting", "group_waits_since"]


class PreviewRowSerializer(serializers.ModelSerializer[RosterRow]):
    class Meta:
        model = RosterRow
        fields = [*_ROW_FIELDS, "outcome", "note"]


class PreviewCountsSerializer(serializers.Serializer[Any]):
    by_serial = serializers.IntegerField()
    by_host_name = serializers.IntegerField()
    unmatched = serializers.IntegerField(help_text="Kept, and matched when their laptops report.")
    ignored = serializers.IntegerField(help_text="Phones, repeated rows and remarks.")
    unfit = serializers.IntegerField()
    noted = serializers.IntegerField(help_text="Rows with a note, whatever their outcome.")
    new_owners = serializers.IntegerField()
    moves = serializers.IntegerField(help_text="Laptops that would change group.")


class RosterPreviewSerializer(serializers.ModelSerializer[RosterUpload]):
    columns = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField()), help_text="The headings read for each field."
    )
    counts = PreviewCountsSerializer()
    new_groups = serializers.ListField(child=serializers.CharField())
    digest = DigestField()

    class Meta:
        model = RosterUpload
        fields = ["id", "columns", "counts", "new_groups", "digest"]


class RosterApplySerializer(StrictSerializer):
    replace = serializers.BooleanField(default=False, help_text="Take laptops that the file lacks off the list.")
    skip_unfit = serializers.BooleanField(default=False, help_text="Without it, one unfit row refuses the file.")
    previewed = PreviewedField()


class GroupConfirmationSerializer(StrictSerializer):
    matched_before = serializers.DateTimeField(write_only=True, help_text="When you read the rows that wait.")
    moves = serializers.IntegerField(read_only=True)


def _coverage_response() -> Response:
    return Response(RosterSerializer(Coverage.objects.first() or {"expected": 0, "reporting": 0}).data)


class RosterView(TenantView):
    @extend_schema(responses=RosterSerializer)
    def get(self, request: Request) -> Response:
        """How many of the laptops on the company's list are reporting."""
        return _coverage_response()

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        """Remove the list. Laptops keep their owners and groups. For admins."""
        importing.remove_roster(actor=self.token.actor)
        return Response(status=204)


class ListedRows(TenantView, generics.ListAPIView[RosterRow]):
    """The company's list of laptops; the missing first."""

    queryset = RosterRow.objects.none()
    serializer_class = ListedRowSerializer
    filterset_class = ListedRowFilter

    def get_queryset(self) -> QuerySet[RosterRow]:
        return RosterRow.objects.listed().order_by("is_reporting", "pk")


class RosterPreview(TenantView):
    @extend_schema(request={"text/csv": OpenApiTypes.BINARY}, responses={201: RosterPreviewSerializer})
    def post(self, request: Request) -> Response:
        """Read and match a CSV file, sent as the body. Nothing changes until it is applied. For admins."""
        upload = importing.preview(request.stream or BytesIO(), actor=self.token.actor)
        return Response(RosterPreviewSerializer(upload).data, status=201)


class PreviewRows(TenantView, generics.ListAPIView[RosterRow]):
    """What became of each line of a file that has not been applied. For admins."""

    role_to_read = Role.ADMIN
    queryset = RosterRow.objects.none()
    serializer_class = PreviewRowSerializer
    filterset_class = PreviewRowFilter

    def get_queryset(self) -> QuerySet[RosterRow]:
        return get_object_or_404(RosterUpload.objects.previews(), pk=self.kwargs["pk"]).rows.order_by("line")


class RosterApply(TenantView):
    @extend_schema(request=RosterApplySerializer, responses=RosterSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Apply a preview: all of it, or none. If it would now do anything else, upload the file again. For admins."""
        upload, serializer = get_object_or_404(RosterUpload, pk=pk), RosterApplySerializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        importing.apply(upload, **serializer.validated_data, actor=self.token.actor)
        return _coverage_response()


class GroupConfirmation(TenantView):
    @extend_schema(request=GroupConfirmationSerializer, responses=GroupConfirmationSerializer)
    def post(self, request: Request) -> Response:
        """Put the laptops that were matched after the import in their rows' groups. For admins."""
        serializer = GroupConfirmationSerializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        return Response({"moves": importing.confirm_groups(**serializer.validated_data, actor=self.token.actor)})
