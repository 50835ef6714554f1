"""Enrolment and API tokens, and the install scripts that carry an enrolment token."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from console.api.base import TenantView
from console.api.groups import GroupField
from console.api.serializers import StrictSerializer
from console.filters.administration import TokenFilter
from console.rollout.install_scripts import (
    MAX_CERTIFICATES_LENGTH,
    MAX_PROXY_LENGTH,
    InstallScript,
    checked_certificates,
    checked_proxy,
    enrolment_commands,
    install_scripts,
    uninstall_scripts,
)
from console.web.links import server_url
from tenants.models import Role, Token
from tenants.tokens import digest_of, issue_token, revoke_token


class TokenSerializer(StrictSerializer, serializers.ModelSerializer[Token]):
    kind = serializers.ChoiceField([kind.value for kind in Token.ISSUED_BY_HAND])
    group = GroupField(required=False, help_text="The group that an enrolment token puts its laptops in.")
    group_name = serializers.CharField(source="group.name", read_only=True, allow_null=True)

    class Meta:
        model = Token
        read_only_fields = [
            *("prefix", "status", "laptop_count", "created_by", "created_at", "revoked_at", "last_used_at"),
        ]
        extra_kwargs = {"last_used_at": {"help_text": "Of an API token, to the minute."}}
        fields = ["id", "kind", "label", "role", "expires_at", "laptop_limit", "group", *read_only_fields, "group_name"]


class IssuedTokenSerializer(TokenSerializer):
    token = serializers.SerializerMethodField(help_text="The secret. It is not stored, and not shown again.")

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "token"]

    def get_token(self, token: Token) -> str:
        return str(self.context["secret"])


class TokenView(TenantView, generics.GenericAPIView[Token]):
    queryset = Token.objects.none()
    serializer_class = TokenSerializer
    role_to_read = Role.ADMIN

    def get_queryset(self) -> QuerySet[Token]:
        return Token.objects.issued_by_hand()


class TokenList(TokenView, generics.ListAPIView[Token]):
    """Enrolment and API tokens, newest first. For admins."""

    filterset_class = TokenFilter

    @extend_schema(responses={201: IssuedTokenSerializer})
    def post(self, request: Request) -> Response:
        """Make a token. For admins."""
        terms = TokenSerializer(data=request.data)
        terms.is_valid(raise_exception=True)
        token, secret = issue_token(**terms.validated_data, actor=self.token.actor)
        return Response(IssuedTokenSerializer(token, context={"secret": secret}).data, status=201)


class TokenRevocation(TokenView, generics.DestroyAPIView[Token]):
    """Revoke a token. Laptops that enrolled with it keep their own. For admins."""

    def perform_destroy(self, instance: Token) -> None:
        revoke_token(instance, actor=self.token.actor)


class ScriptSettingsSerializer(StrictSerializer):
    token = serializers.CharField(help_text="The secret of an enrolment token, which the server does not keep.")
    proxy = serializers.CharField(max_length=MAX_PROXY_LENGTH, allow_blank=True, default="")
    certificates = serializers.CharField(
        max_length=MAX_CERTIFICATES_LENGTH,
        allow_blank=True,
        default="",
        help_text="The company's certificate authority, as PEM.",
    )
    enforce = serializers.BooleanField(default=False)

    def validate_token(self, secret: str) -> str:
        """Accept only an enrolment token: an API token given by mistake would be copied to every laptop."""
        token = Token.objects.issued_by_hand().filter(kind=Token.Kind.ENROL, digest=digest_of(secret)).first()
        if token is None or token.status in ("revoked", "expired"):
            raise serializers.ValidationError("This organisation has no such enrolment token in force.")
        return secret

    def validate_proxy(self, proxy: str) -> str:
        return checked_proxy(proxy)

    def validate_certificates(self, pasted: str) -> str:
        return checked_certificates(pasted)


class ScriptSerializer(serializers.Serializer[Any]):
    os = serializers.SerializerMethodField(help_text="`macos`, `linux` or `windows`.")
    file_name = serializers.CharField()
    text = serializers.CharField()

    def get_os(self, script: InstallScript) -> str:
        return script.platform.name.lower()


class EnrolmentCommandsSerializer(serializers.Serializer[Any]):
    posix = serializers.CharField()
    powershell = serializers.CharField()


class InstallScriptsSerializer(serializers.Serializer[Any]):
    install = ScriptSerializer(many=True)
    uninstall = ScriptSerializer(many=True)
    commands = EnrolmentCommandsSerializer(help_text="To enrol one laptop by hand.")


class InstallScripts(TenantView):
    @extend_schema(request=ScriptSettingsSerializer, responses=InstallScriptsSerializer)
    def post(self, request: Request) -> Response:
        """The scripts with which a device manager installs and removes the scanner. Nothing is stored. For admins."""
        serializer, url = ScriptSettingsSerializer(data=request.data), server_url(request)
        serializer.is_valid(raise_exception=True)
        scripts = {
            "install": install_scripts(url, **serializer.validated_data),
            "uninstall": uninstall_scripts(),
            "commands": enrolment_commands(url, serializer.validated_data["token"]),
        }
        return Response(InstallScriptsSerializer(scripts).data)
