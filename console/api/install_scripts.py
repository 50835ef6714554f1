from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from console.api.base import TenantView
from console.api.strict import StrictSerializer
from console.rollout import install_scripts as script_settings
from console.rollout.install_scripts import InstallScript, enrolment_commands, install_scripts, uninstall_scripts
from console.server_url import server_url
from tenants.models import Token
from tenants.tokens import digest_of, tokens_issued_by_hand


class ScriptSettingsSerializer(StrictSerializer):
    token = serializers.CharField(help_text="The secret of an enrolment token, which the server does not keep.")
    proxy = serializers.CharField(max_length=script_settings.MAX_PROXY_LENGTH, allow_blank=True, default="")
    certificates = serializers.CharField(
        max_length=script_settings.MAX_CERTIFICATES_LENGTH,
        allow_blank=True,
        default="",
        help_text="The company's certificate authority, as PEM.",
    )
    enforce = serializers.BooleanField(default=False)

    def validate_token(self, secret: str) -> str:
        """An API token given by mistake would be copied to every laptop."""
        token = tokens_issued_by_hand().filter(kind=Token.Kind.ENROL, digest=digest_of(secret)).first()
        if token is None or token.status in ("revoked", "expired"):
            raise serializers.ValidationError("This organisation has no such enrolment token in force.")
        return secret

    def validate_proxy(self, proxy: str) -> str:
        return script_settings.checked_proxy(proxy)

    def validate_certificates(self, pasted: str) -> str:
        return script_settings.checked_certificates(pasted)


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
        asked, url = ScriptSettingsSerializer(data=request.data), server_url(request)
        asked.is_valid(raise_exception=True)
        scripts = {
            "install": install_scripts(url, **asked.validated_data),
            "uninstall": uninstall_scripts(),
            "commands": enrolment_commands(url, asked.validated_data["token"]),
        }
        return Response(InstallScriptsSerializer(scripts).data)
