from typing import Any

from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from console.api.base import TenantView
from console.api.feed import NamedToolSerializer
from console.api.scores import LevelField, ScoreField
from jobs.models import Job
from rollups.queries import selectors
from rollups.queries.search import search_everything


class SearchAsked(serializers.Serializer[Any]):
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
    packages = _matches("Packages", FoundPackageSerializer)
    advisories = _matches("Advisories", FoundAdvisorySerializer)
    laptops = _matches("Laptops", FoundLaptopSerializer)
    people = _matches("People", FoundPersonSerializer)
    policies = _matches("Policies", FoundPolicySerializer)
    silent_laptops = serializers.IntegerField(help_text="What they have now is not known.")
    incomplete_laptops = serializers.IntegerField(help_text="They may have more than was read.")


class SearchView(TenantView):
    @extend_schema(parameters=[SearchAsked], responses=FoundSerializer)
    def get(self, request: Request) -> Response:
        """The first ten tools, packages, advisories, laptops, people and policies. `/exposures` lists who has one."""
        asked = SearchAsked(data=request.query_params)
        asked.is_valid(raise_exception=True)
        status = selectors.company_status(Job.objects.backlog())
        unknown = {"silent_laptops": status.silent_laptops, "incomplete_laptops": status.risk.incomplete}
        return Response(FoundSerializer(vars(search_everything(asked.validated_data["q"])) | unknown).data)
