from collections.abc import Collection
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from alerts import feed
from alerts.deliveries import send_again, send_test
from alerts.destinations import add_destination, change_destination, delete_destination, replace_secret
from alerts.models import ALERT_CHOICES, Delivery, Destination
from console.api.base import TenantView
from console.api.serializers import StrictSerializer
from console.filters.history import DeliveryFilter
from tenants.models import Event, Role


class DestinationChangeSerializer(StrictSerializer):
    name = serializers.CharField(max_length=Destination.MAX_NAME_LENGTH)
    url = serializers.CharField(
        max_length=Destination.MAX_URL_LENGTH, required=False, help_text="For a webhook or Slack. Never shown again."
    )
    recipients = serializers.ListField(
        child=serializers.CharField(), max_length=Destination.MAX_RECIPIENTS, required=False, help_text="For email."
    )
    kinds = serializers.ListField(
        child=serializers.ChoiceField(ALERT_CHOICES), min_length=1, required=False, help_text="At first, all."
    )
    enabled = serializers.BooleanField(required=False, help_text="What happens during a pause is not sent later.")

    def ignored_fields(self) -> Collection[str]:
        return DestinationSerializer.Meta.fields


class NewDestinationSerializer(DestinationChangeSerializer):
    channel = serializers.ChoiceField(Destination.Channel.choices)


class DestinationSerializer(serializers.ModelSerializer[Destination]):
    recipients = serializers.ListField(child=serializers.CharField())
    kinds = serializers.ListField(child=serializers.ChoiceField(ALERT_CHOICES))
    status = serializers.ChoiceField(["untried", "working", "failing", "paused", "no_mail_server"])

    class Meta:
        model = Destination
        fields = [
            *("id", "name", "channel", "recipients", "kinds", "enabled", "status", "last_attempt_at", "last_error"),
            *("created_by", "created_at"),
        ]


class DestinationWithSecretSerializer(DestinationSerializer):
    secret = serializers.SerializerMethodField(help_text="A webhook's signing secret. It is not shown again.")

    class Meta(DestinationSerializer.Meta):
        fields = [*DestinationSerializer.Meta.fields, "secret"]

    def get_secret(self, destination: Destination) -> str | None:
        return destination.secret or None


class DeliverySerializer(serializers.ModelSerializer[Delivery]):
    type = serializers.CharField(help_text="The kind of its alert, `digest` or `test`.")
    destination_name = serializers.CharField(source="destination.name")
    delivered_to = serializers.ListField(child=serializers.CharField(), help_text="Of an email: who has it so far.")

    class Meta:
        model = Delivery
        fields = [
            *("id", "destination", "message_id", "type", "summary", "state", "attempts", "error"),
            *("created_at", "last_attempt_at", "due_at", "delivered_to", "destination_name"),
        ]
        read_only_fields = fields


class DestinationView(TenantView, generics.GenericAPIView[Destination]):
    queryset = Destination.objects.none()
    serializer_class = DestinationSerializer
    role_to_read = Role.ADMIN

    def get_queryset(self) -> QuerySet[Destination]:
        return Destination.objects.all()


class DestinationList(DestinationView, generics.ListAPIView[Destination]):
    """Where alerts go, by name. For admins."""

    @extend_schema(request=NewDestinationSerializer, responses={201: DestinationWithSecretSerializer})
    def post(self, request: Request) -> Response:
        """Add a signed webhook, a Slack incoming webhook or email recipients. For admins."""
        terms = NewDestinationSerializer(data=request.data)
        terms.is_valid(raise_exception=True)
        destination = add_destination(**terms.validated_data, actor=self.token.actor)
        return Response(DestinationWithSecretSerializer(destination).data, status=201)


class DestinationDetail(DestinationView, generics.RetrieveDestroyAPIView[Destination]):
    """One destination. Deleting it deletes its deliveries too. For admins."""

    @extend_schema(request=DestinationChangeSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Change, pause or resume a destination. For admins."""
        destination, terms = self.get_object(), DestinationChangeSerializer(data=request.data, partial=True)
        terms.is_valid(raise_exception=True)
        change_destination(destination, **terms.validated_data, actor=self.token.actor)
        return Response(DestinationSerializer(destination).data)

    def perform_destroy(self, instance: Destination) -> None:
        delete_destination(instance, actor=self.token.actor)


class DestinationTest(DestinationView):
    @extend_schema(request=None, responses={202: DeliverySerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Queue a test message, which is tried once. The log of deliveries tells how it went. For admins."""
        return Response(DeliverySerializer(send_test(self.get_object(), actor=self.token.actor)).data, status=202)


class DestinationSecret(DestinationView):
    @extend_schema(request=None, responses=DestinationWithSecretSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Replace a webhook's signing secret, at once. For admins."""
        destination = self.get_object()
        replace_secret(destination, actor=self.token.actor)
        return Response(DestinationWithSecretSerializer(destination).data)


class DeliveryList(TenantView, generics.ListAPIView[Delivery]):
    """Messages and how sending them went, newest first. For admins."""

    queryset = Delivery.objects.none()
    serializer_class = DeliverySerializer
    filterset_class = DeliveryFilter
    role_to_read = Role.ADMIN

    def get_queryset(self) -> QuerySet[Delivery]:
        return Delivery.objects.log()


class DeliveryRetry(TenantView):
    @extend_schema(request=None, responses={202: DeliverySerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Queue a message that has failed again, with its attempts counted anew. For admins."""
        delivery = get_object_or_404(Delivery, pk=pk)
        send_again(delivery, actor=self.token.actor)
        return Response(DeliverySerializer(delivery).data, status=202)


class FeedQuerySerializer(serializers.Serializer[Any]):
    after = serializers.IntegerField(
        min_value=0, required=False, help_text="The last answer's `cursor`. Without it, from the oldest event kept."
    )
    page_size = serializers.IntegerField(min_value=1, max_value=500, default=100)


class EventSerializer(serializers.ModelSerializer[Event]):
    position = serializers.IntegerField(help_text="Rises by one with each event, and is never given twice.")
    details = serializers.DictField()

    class Meta:
        model = Event
        fields = ["position", "at", "kind", "actor", "subject", "details"]


class FeedPageSerializer(serializers.Serializer[Any]):
    results = EventSerializer(many=True, source="events")
    next = serializers.URLField(allow_null=True, help_text="Null when there is no more for now.")
    cursor = serializers.IntegerField(help_text="Keep it, and send it as `after` next time.")
    missed = serializers.IntegerField(help_text="How many events between `after` and `cursor` are no longer kept.")


class EventFeed(TenantView):
    role_to_read = Role.ADMIN

    @extend_schema(parameters=[FeedQuerySerializer], responses=FeedPageSerializer)
    def get(self, request: Request) -> Response:
        """Everything that happened, oldest first, for a SIEM. For admins."""
        serializer = FeedQuerySerializer(data=request.query_params)
        serializer.is_valid(raise_exception=True)
        page = feed.read(serializer.validated_data.get("after"), serializer.validated_data["page_size"])
        following = replace_query_param(request.build_absolute_uri(), "after", page.cursor) if page.has_more else None
        return Response(FeedPageSerializer(vars(page) | {"next": following}).data)
