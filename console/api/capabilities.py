from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from console.api.base import TenantView
from console.api.bodies import read_body
from console.api.serializers import StrictSerializer
from inventory.models import Kind, Tool
from reach import copies, tool_lists
from reach.models import ClassifiedTool, ToolList, ToolListChange
from scoring.capabilities import Capability, OfferedTool, sort_capabilities
from tenants.models import Role


def _classes(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.ChoiceField([each.value for each in Capability]), **options)


class OfferedToolSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    classes = _classes()
    free_form = serializers.BooleanField()
    proposed = _classes(allow_null=True, help_text="By the classifier, for a list that was supplied.")
    from_copy = serializers.BooleanField(help_text="Only laptops' copies name it.")


class TextChangeSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(help_text="A fact, a file, or a part of a tool's definition.")
    before = serializers.CharField(allow_blank=True)
    after = serializers.CharField(allow_blank=True)


class NamedLaptopSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()


class HoldersSerializer(serializers.Serializer[Any]):
    laptop_count = serializers.IntegerField(source="holders.laptop_count")
    laptops = NamedLaptopSerializer(many=True, source="holders.laptops", help_text="The first five.")
    clients = serializers.ListField(child=serializers.CharField(), source="holders.clients")


class CopiedToolSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    description = serializers.CharField(allow_blank=True, help_text="Redacted and cut. Empty while excerpts are off.")
    classes = _classes(help_text="As the classifier proposes them.")
    signals = serializers.ListField(child=serializers.CharField(), help_text="The signs that it is poisoned.")


class ToolListCopySerializer(HoldersSerializer):
    partial = serializers.BooleanField(help_text="Some laptop could not read all of it.")  # type: ignore[assignment]
    tools = CopiedToolSerializer(many=True)
    differences = TextChangeSerializer(many=True, help_text="`before` is the commonest copy, and `after` this one.")


class CopyChangeSerializer(HoldersSerializer):
    at = serializers.DateTimeField(help_text="When a laptop last reported it.")
    changes = TextChangeSerializer(many=True)


class CapabilitiesSerializer(serializers.Serializer[Any]):
    known_from = serializers.CharField(
        allow_blank=True, help_text="`catalogue`, `analyst`, or `laptop` for laptops' copies alone; empty when unknown."
    )
    classes = _classes(allow_null=True, help_text="Of its widest configuration. Null when unknown.")
    tool_count = serializers.IntegerField(allow_null=True)
    data = serializers.ListField(child=serializers.CharField())  # type: ignore[assignment]
    tools = OfferedToolSerializer(many=True)
    classes_from_copies = _classes(help_text="Those that only laptops' copies show. Each counts for its own laptop.")
    copies = ToolListCopySerializer(many=True, help_text="What clients have cached on laptops, the commonest first.")
    copy_changes = CopyChangeSerializer(many=True, help_text="The latest changes of those copies.")


class CorrectionsSerializer(StrictSerializer):
    classes = serializers.DictField(child=_classes(), help_text="The right classes, by tool name.")


class ToolListChangeSerializer(serializers.ModelSerializer[ToolListChange]):
    before, after = (
        serializers.DictField(
            child=serializers.DictField(child=serializers.CharField()), help_text="Each tool's definition, by part."
        )
        for _ in range(2)
    )
    changes = TextChangeSerializer(many=True)

    class Meta:
        model = ToolListChange
        fields = ["id", "tool", "author", "at", "before", "after", "changes"]


class ToolListChangeView(TenantView, generics.RetrieveAPIView[ToolListChange]):
    """A server's whole tool list before and after a change. The audit log gives the id as `tool_list_change`."""

    queryset = ToolListChange.objects.none()
    serializer_class = ToolListChangeSerializer

    def get_queryset(self) -> QuerySet[ToolListChange]:
        return ToolListChange.objects.all()


class CapabilitiesView(TenantView, generics.GenericAPIView[Tool]):
    queryset = Tool.objects.none()
    serializer_class = CapabilitiesSerializer
    role_to_write = Role.ANALYST

    def get_queryset(self) -> QuerySet[Tool]:
        return Tool.objects.filter(kind=Kind.MCP_SERVER)

    def get(self, request: Request, pk: int) -> Response:
        """What an MCP server lets an agent do."""
        return _capabilities_response(self.get_object())

    @extend_schema(request=OpenApiTypes.OBJECT)
    def put(self, request: Request, pk: int) -> Response:
        """Supply the server's `tools/list` answer. Classes are proposed for each tool."""
        tool = self.get_object()
        tool_lists.supply(tool, read_body(request), actor=self.token.actor)
        return _capabilities_response(tool)

    @extend_schema(request=CorrectionsSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Correct the classes of tools in the supplied list."""
        tool, body = self.get_object(), CorrectionsSerializer(data=request.data)
        body.is_valid(raise_exception=True)
        classes = {name: list(map(Capability, each)) for name, each in body.validated_data["classes"].items()}
        tool_lists.correct(tool, classes, actor=self.token.actor)
        return _capabilities_response(tool)

    def delete(self, request: Request, pk: int) -> Response:
        """Remove the supplied list, so that the catalogue's entry holds again, if there is one."""
        tool_lists.discard(self.get_object(), actor=self.token.actor)
        return Response(status=204)


def _capabilities_response(tool: Tool) -> Response:
    profile, stored = tool_lists.widest_profile(tool), ToolList.objects.filter(tool=tool).first()
    copied = profile.copied_tools
    from_copies = {each.name for each in copied}
    offered: Sequence[ClassifiedTool | OfferedTool] = [*stored.classified_tools, *copied] if stored else profile.tools
    tools = [
        {"name": each.name, "classes": sort_capabilities(set(each.classes)), "free_form": each.free_form}
        | {"proposed": getattr(each, "proposed", None), "from_copy": each.name in from_copies}
        for each in offered
    ]
    classes = sort_capabilities(profile.classes) if profile.source else None
    known = {"known_from": profile.source, "tool_count": profile.tool_count, "data": profile.data}
    on_laptops = {
        "classes_from_copies": sort_capabilities(profile.copied_classes),
        "copies": ToolListCopySerializer(copies.variants_of(tool), many=True).data,
        "copy_changes": CopyChangeSerializer(copies.changes_on_laptops(tool), many=True).data,
    }
    return Response(known | {"classes": classes, "tools": tools} | on_laptops)
