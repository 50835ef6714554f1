"""Members and invitations."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from console.api.base import TenantView
from console.api.serializers import StrictSerializer
from console.filters.administration import MemberFilter
from console.web.links import server_url
from tenants.invitations import invite, revoke_invitations
from tenants.members import change_role, remove_member
from tenants.models import Invitation, Membership, Role


class MemberSerializer(StrictSerializer, serializers.ModelSerializer[Membership]):
    email = serializers.CharField(source="user.email", read_only=True)
    accepts_password = serializers.BooleanField(
        read_only=True, help_text="False for one who joined through the provider."
    )
    has_totp = serializers.BooleanField(read_only=True)
    has_sso = serializers.SerializerMethodField(help_text="Has signed in through the provider.")

    class Meta:
        model = Membership
        fields = ["id", "email", "role", "accepts_password", "has_totp", "has_sso", "created_at"]
        read_only_fields = ["created_at"]

    def get_has_sso(self, member: Membership) -> bool:
        return bool(member.sso_subject)


class MemberView(TenantView, generics.GenericAPIView[Membership]):
    queryset = Membership.objects.none()
    serializer_class = MemberSerializer
    role_to_read = Role.ADMIN

    def get_queryset(self) -> QuerySet[Membership]:
        return Membership.objects.by_email()


class MemberList(MemberView, generics.ListAPIView[Membership]):
    """The members, by address. For admins."""

    filterset_class = MemberFilter


class MemberDetail(MemberView, generics.DestroyAPIView[Membership]):
    """Remove a member, which also revokes the API tokens and invitations that they made. For admins."""

    def patch(self, request: Request, pk: int) -> Response:
        """Change a member's role. API tokens of theirs with a higher one are revoked. For admins."""
        member, serializer = self.get_object(), MemberSerializer(data=request.data, partial=True)
        serializer.is_valid(raise_exception=True)
        change_role(member.user.email, serializer.validated_data.get("role", member.role), actor=self.token.actor)
        return Response(MemberSerializer(self.get_object()).data)

    def perform_destroy(self, instance: Membership) -> None:
        remove_member(instance.user.email, actor=self.token.actor)


class InvitationSerializer(StrictSerializer, serializers.ModelSerializer[Invitation]):
    class Meta:
        model = Invitation
        read_only_fields = ["delivery", "created_by", "created_at", "expires_at"]
        fields = ["id", "email", "role", *read_only_fields]


class NewInvitationSerializer(InvitationSerializer):
    link = serializers.SerializerMethodField(help_text="Null when it is emailed. It is not shown again.")

    class Meta(InvitationSerializer.Meta):
        fields = [*InvitationSerializer.Meta.fields, "link"]

    def get_link(self, invitation: Invitation) -> str | None:
        link: str | None = self.context["link"]
        return link


class InvitationView(TenantView, generics.GenericAPIView[Invitation]):
    queryset = Invitation.objects.none()
    serializer_class = InvitationSerializer
    role_to_read = Role.ADMIN

    def get_queryset(self) -> QuerySet[Invitation]:
        return Invitation.objects.open()


class InvitationList(InvitationView, generics.ListAPIView[Invitation]):
    """Invitations that were neither accepted nor revoked, newest first. For admins."""

    @extend_schema(responses={201: NewInvitationSerializer})
    def post(self, request: Request) -> Response:
        """Invite someone, in place of any earlier invitation to that address. For admins."""
        serializer = InvitationSerializer(data=request.data)
        serializer.is_valid(raise_exception=True)
        invitation, link = invite(**serializer.validated_data, server_url=server_url(request), actor=self.token.actor)
        return Response(NewInvitationSerializer(invitation, context={"link": link}).data, status=201)


class InvitationRevocation(InvitationView, generics.DestroyAPIView[Invitation]):
    """Revoke an invitation. For admins."""

    def perform_destroy(self, instance: Invitation) -> None:
        revoke_invitations(Invitation.objects.open().filter(pk=instance.pk), actor=self.token.actor)
