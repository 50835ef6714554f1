from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from console.api.base import TenantView
from console.api.feed import NamedToolSerializer
from console.api.origins import OriginSerializer
from console.api.pagination import UncountedPagination
from console.api.scores import LevelField, ScoreField
from console.filters.laptops import ExposureFilter, QueryField
from inventory.models import Laptop
from jobs.models import Job
from rollups.queries import selectors
from rollups.queries.dependencies import Unsearched, count_unsearched
from rollups.queries.exposure import ExposurePeriod, ExposureQuery, exposure_of
from rollups.queries.search import search_everything


class SearchParameters(serializers.Serializer[Any]):
    q = serializers.CharField(max_length=200, help_text="The beginnings of words, a package or an advisory's id.")


class FoundPackageSerializer(serializers.Serializer[Any]):
    registry = serializers.CharField()
    name = serializers.CharField()
    purl = serializers.CharField(help_text="`/exposures?q=` takes it.")


class FoundAdvisorySerializer(serializers.Serializer[Any]):
    id = serializers.CharField(help_text="Of its record. `/exposures?q=` takes it.")
    name = serializers.CharField(help_text="As findings name it: its CVE, if it has one.")
    package = serializers.CharField()
    summary = serializers.CharField(allow_blank=True)
    fixed_in = serializers.ListField(child=serializers.CharField())


class FoundLaptopSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    score = ScoreField()
    level = LevelField()
    retired_at = serializers.DateTimeField(allow_null=True)


class FoundPersonSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(allow_blank=True, help_text="An owner's name, or else a user name on the laptop.")
    email = serializers.CharField(allow_blank=True)
    laptops = FoundLaptopSerializer(many=True)


class FoundPolicySerializer(serializers.Serializer[Any]):
    id = serializers.CharField(source="key")
    title = serializers.CharField()
    score = serializers.FloatField()
    laptop_count = serializers.IntegerField()


def _matches(name: str, row: type[serializers.Serializer[Any]]) -> Any:
    return inline_serializer(f"Matching{name}", {"results": row(many=True), "more": serializers.BooleanField()})


class FoundSerializer(serializers.Serializer[Any]):
    tools = _matches("Tools", NamedToolSerializer)
    origins = _matches("Origins", OriginSerializer)
    packages = _matches("Packages", FoundPackageSerializer)
    advisories = _matches("Advisories", FoundAdvisorySerializer)
    laptops = _matches("Laptops", FoundLaptopSerializer)
    people = _matches("People", FoundPersonSerializer)
    policies = _matches("Policies", FoundPolicySerializer)
    silent_laptops = serializers.IntegerField(help_text="What they have now is not known.")
    incomplete_laptops = serializers.IntegerField(help_text="They may have more than was read.")


class SearchView(TenantView):
    @extend_schema(parameters=[SearchParameters], responses=FoundSerializer)
    def get(self, request: Request) -> Response:
        """The first ten results of each sort. `/exposures` lists who has a package."""
        asked = SearchParameters(data=request.query_params)
        asked.is_valid(raise_exception=True)
        status = selectors.company_status(Job.objects.backlog())
        unknown = {"silent_laptops": status.silent_laptops, "incomplete_laptops": status.risk.incomplete}
        return Response(FoundSerializer(vars(search_everything(asked.validated_data["q"])) | unknown).data)


class ExposurePeriodSerializer(serializers.Serializer[ExposurePeriod]):
    tool = serializers.IntegerField(source="tool.pk")
    labels = serializers.ListField(child=serializers.CharField(), help_text="What this laptop calls the tool.")
    package = serializers.CharField(source="use.package")
    version = serializers.CharField(source="use.version", allow_blank=True, help_text="If not pinned, the one cached.")
    pinned = serializers.BooleanField(source="use.pinned")
    first_seen_at = serializers.DateTimeField(allow_null=True, help_text="Null if older than the history.")
    ended_at = serializers.DateTimeField(allow_null=True)
    path = serializers.ListField(
        source="use.path",
        child=serializers.CharField(),
        help_text="For a dependency, each `name@version` from the server to it. Empty if the tool names it itself.",
    )


class ExposureSerializer(serializers.Serializer[Any]):
    laptop = serializers.IntegerField(source="laptop.pk")
    name = serializers.CharField(source="laptop.name")
    owner_name = serializers.CharField(source="laptop.owner_name", allow_blank=True)
    owner_email = serializers.CharField(source="laptop.owner_email", allow_blank=True)
    users = serializers.ListField(source="laptop.users", child=serializers.CharField())
    group = serializers.IntegerField(source="laptop.group_id", allow_null=True)
    group_name = serializers.CharField(source="laptop.group.name", allow_null=True, default=None)
    state = serializers.ChoiceField(["has", "had"])
    switched_off = serializers.BooleanField(source="is_switched_off")
    versions = serializers.ListField(child=serializers.CharField(), help_text="Those that are known.")
    unpinned = serializers.BooleanField(source="is_unpinned", help_text="It may have run other versions too.")
    first_seen_at = serializers.DateTimeField(allow_null=True)
    ended_at = serializers.DateTimeField(allow_null=True, help_text="When it was seen gone, or the laptop retired.")
    credentials = serializers.ListField(child=serializers.CharField(), help_text="The names of those it was given.")
    last_seen_at = serializers.DateTimeField(source="laptop.last_seen_at", help_text="The laptop's last report.")
    retired_at = serializers.DateTimeField(source="laptop.retired_at", allow_null=True)
    periods = ExposurePeriodSerializer(many=True, help_text="For each tool and version.")
    labels = serializers.ListField(child=serializers.CharField(), help_text="What this laptop calls those tools.")

    @cached_property
    def query(self) -> ExposureQuery:
        return QueryField().clean(self.context["request"].query_params["q"])

    def to_representation(self, instance: Laptop) -> dict[str, Any]:
        return super().to_representation(exposure_of(instance, self.query))


class ExposurePagination(UncountedPagination):
    """Says on each page what could not be searched, since an empty list would say that nobody has the package."""

    def get_paginated_response(self, data: Any) -> Response:
        return Response(
            {**super().get_paginated_response(data).data, "dependencies_unread": count_unsearched()._asdict()}
        )

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        page = super().get_paginated_response_schema(schema)
        page["properties"]["dependencies_unread"] = {
            "type": "object",
            "description": "Local servers with no copy to read, or an old scanner, and the laptops that have one.",
            "required": list(Unsearched._fields),
            "properties": {name: {"type": "integer"} for name in Unsearched._fields},
        }
        return page


class ExposureList(TenantView, generics.ListAPIView[Laptop]):
    """The laptops that have a package, or a version that an advisory may apply to, then those that had it.

    MCP servers' dependencies are searched where a laptop had a copy or a lock file to read.
    `/search` counts the laptops that are silent or were not wholly read, and so may be missing here.
    """

    queryset = Laptop.objects.none()
    serializer_class = ExposureSerializer
    filterset_class = ExposureFilter
    pagination_class = ExposurePagination

    def get_queryset(self) -> QuerySet[Laptop]:
        return selectors.laptops()
