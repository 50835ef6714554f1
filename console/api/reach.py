from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from console.api.assessments import AnswerFromFilesSerializer
from console.api.base import TenantView
from console.api.serializers import StrictSerializer
from console.filters.reach import STATES, ReachFilter, project_asked
from reach.as_json import blast_radius_json, growth_json, projects_json, reductions_json
from reach.assessments.evidence import answers_from_files
from reach.baselines import MAX_REASON_LENGTH, accept_growth
from reach.blast_radii import setup_digest
from reach.graph import MAX_LISTED
from reach.models import AgentReach
from reach.stored_graphs import load_graph
from scoring.blast.combinations import COMBINATION_MEANINGS
from scoring.blast.growth import growth_since
from scoring.blast.systems import BlastLevel
from tenants.models import Role

LEVELS = [str(level) for level in BlastLevel]


def _texts(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **options)


class SourceSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    identity = serializers.CharField(help_text="A server's; or `own:shell`, `own:edit` or `own:web`.")
    path = serializers.CharField()
    line = serializers.IntegerField(allow_null=True)


class SystemSerializer(SourceSerializer):
    own = serializers.BooleanField(help_text="One of the agent's own tools, which runs without a prompt.")
    capabilities = _texts(allow_null=True, help_text="Null when unknown.")
    unasked = _texts()
    tool_count = serializers.IntegerField(allow_null=True)
    known_from = serializers.CharField(
        allow_blank=True, help_text="`catalogue`, `analyst`, or `laptop` for its own copy of the server's tool list."
    )
    capabilities_from_copy = _texts(help_text="Those that only that copy shows. Nobody has reviewed them.")
    may_have_more = serializers.BooleanField(help_text="Its capabilities are unknown, or known only in part.")
    shaped_by = _texts(help_text="The settings that narrowed or widened it.")


class ContributorSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    points = serializers.IntegerField()
    reason = serializers.CharField()
    sources = SourceSerializer(many=True)


class FloorSerializer(serializers.Serializer[Any]):
    level = serializers.ChoiceField(LEVELS)
    name = serializers.CharField()
    reason = serializers.CharField()


class NotedSourceSerializer(SourceSerializer):
    note = serializers.CharField()


class DimensionSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    answer = serializers.CharField()
    sources = NotedSourceSerializer(many=True)


class HeadlineSerializer(serializers.Serializer[Any]):
    score = serializers.IntegerField(help_text="0 to 100.")
    total = serializers.IntegerField(help_text="The sum before it is clamped.")
    level = serializers.ChoiceField(LEVELS)
    runs_unasked = serializers.BooleanField(help_text="A dangerous path asks nobody.")
    combinations = _texts()


class ProjectSerializer(HeadlineSerializer):
    project = serializers.CharField(allow_null=True, help_text="Null for the user-wide servers alone.")


class RadiusSerializer(ProjectSerializer):
    contributors = ContributorSerializer(many=True)
    floors = FloorSerializer(many=True)
    systems = SystemSerializer(many=True)
    dimensions = DimensionSerializer(many=True)


class ReductionStepSerializer(serializers.Serializer[Any]):
    path = serializers.CharField(help_text="The file to edit, which may have to be made.")
    line = serializers.IntegerField(allow_null=True)
    text = serializers.CharField(help_text="The edit, with its key and value between backticks.")


class ReductionSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    title = serializers.CharField()
    effort = serializers.CharField()
    systems = _texts()
    steps = ReductionStepSerializer(many=True)
    result = HeadlineSerializer(help_text="What a scan gives after all the steps.")


class GrowthSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField()
    text = serializers.CharField()
    capabilities = _texts()
    sources = SourceSerializer(many=True)


class AgentReachSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField(source="tool.name")
    tool = serializers.IntegerField(source="tool_id")
    laptop = serializers.IntegerField(source="laptop_id")
    laptop_name = serializers.CharField(source="laptop.name")
    user = serializers.CharField()
    score = serializers.IntegerField(source="setup.score", help_text="0 to 100, in its worst project.")
    total = serializers.IntegerField(source="setup.total", help_text="The sum before it is clamped.")
    level = serializers.ChoiceField(LEVELS, source="setup.get_level_display")
    runs_unasked = serializers.BooleanField(source="setup.runs_unasked")
    combinations = _texts(source="setup.combination_names", help_text="User-wide, or in any one project.")
    lower_bound = serializers.BooleanField(help_text="A server is unknown, or something was not read.")
    dormant = serializers.BooleanField(help_text="Only projects' files name the client. Pages leave these out.")
    baseline_at = serializers.DateTimeField()
    grown_at = serializers.DateTimeField(allow_null=True)


class AgentReachDetailSerializer(AgentReachSerializer):
    worst = RadiusSerializer()
    shown = RadiusSerializer(help_text="Of the project that the query picks, else of the worst.")
    projects = ProjectSerializer(many=True, help_text="Worst first.")
    reductions = ReductionSerializer(many=True)
    growth = GrowthSerializer(many=True)
    answers = AnswerFromFilesSerializer(many=True, help_text="What its files say to an assessment's questions.")
    cut_short = serializers.BooleanField(help_text=f"Lists may stop at {MAX_LISTED} entries. Scores count all.")
    setup = serializers.CharField(source="seen", help_text="Names the set-up that this answer describes.")


class ProjectQuerySerializer(serializers.Serializer[Any]):
    project = serializers.CharField(required=False, allow_blank=True, help_text="Empty for the user-wide servers.")
    combination = serializers.ChoiceField(
        list(COMBINATION_MEANINGS), required=False, help_text="The worst project that has it."
    )
    state = serializers.ChoiceField(list(STATES), required=False, help_text="The worst project that shows it.")


class AcceptanceSerializer(StrictSerializer):
    setup = serializers.CharField(write_only=True, help_text="As read, so that later growth is not accepted unseen.")
    reason = serializers.CharField(write_only=True, max_length=MAX_REASON_LENGTH)
    alike = serializers.BooleanField(write_only=True, default=False, help_text="Also agents with the very same change.")
    accepted = serializers.IntegerField(read_only=True)


class ReachView(TenantView, generics.GenericAPIView[AgentReach]):
    queryset = AgentReach.objects.none()
    role_to_write = Role.ANALYST

    def get_queryset(self) -> QuerySet[AgentReach]:
        return AgentReach.objects.worst_first(dormant=None)


class RadiusList(ReachView, generics.ListAPIView[AgentReach]):
    """Each agent on each laptop: by level, then by whether a dangerous path runs unasked, then by `total`."""

    serializer_class = AgentReachSerializer
    filterset_class = ReachFilter


class RadiusDetail(ReachView):
    serializer_class = AgentReachDetailSerializer

    @extend_schema(parameters=[ProjectQuerySerializer])
    def get(self, request: Request, pk: int) -> Response:
        """One agent's radius with its evidence, its reductions, and its growth since the baseline."""
        agent: Any = self.get_object()
        ProjectQuerySerializer(data=request.query_params).is_valid(raise_exception=True)
        if (graph := load_graph(agent)) is None:
            raise Http404
        agent.seen, agent.reductions = setup_digest(graph), reductions_json(graph, MAX_LISTED)
        growth = growth_since(agent.baseline.footprint, graph.footprint)
        agent.answers, agent.projects = (
            list(answers_from_files(agent, graph).values()),
            projects_json(graph, MAX_LISTED),
        )
        agent.growth = [growth_json(graph, each, MAX_LISTED) for each in growth[:MAX_LISTED]]
        agent.worst = blast_radius_json(graph, graph.worst_project, MAX_LISTED)
        agent.shown = blast_radius_json(graph, project_asked(request.query_params, graph, growth), MAX_LISTED)
        agent.cut_short = max(len(graph.systems), len(graph.radii), len(growth)) > MAX_LISTED
        return Response(self.get_serializer(agent).data)


class GrowthAcceptance(ReachView):
    @extend_schema(request=AcceptanceSerializer, responses=AcceptanceSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Make an agent's present set-up its baseline."""
        agent, body = self.get_object(), AcceptanceSerializer(data=request.data)
        body.is_valid(raise_exception=True)
        values = body.validated_data
        count = accept_growth(agent, values["setup"], values["reason"], alike=values["alike"], actor=self.token.actor)
        return Response({"accepted": count})
